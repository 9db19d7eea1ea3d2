// Python programs show their own functions, under the system's Python and under each of those that
// HOTPROF_TEST_PYTHONS lists.
#include "tests/support/report.h"

SCRATCH_SUITE(python);

static void for_each_python(void (*check)(const char *python))
{
    shell_ok("cp \"$WORKLOADS\"/python/*.py . && "
             "gcc -O2 -g -shared -fPIC -o burners.so \"$WORKLOADS/python/burners.c\"");
    const char *more = getenv("HOTPROF_TEST_PYTHONS");
    HP_AUTO_FREE char *all = hp_format("/usr/bin/python3 %s", more ? more : "");
    for (char *rest = all, *python; (python = strsep(&rest, " "));)
        if (*python)
            check(python);
}

// Of the weight of the last run's stacks that match `whole`, the part that matches `part`.
static double pct_of_stacks(const char *whole, const char *part)
{
    return strtod(shell_ok("hotprof report --format folded | awk '/%s/ { whole += $NF; "
                           "if (/%s/) part += $NF } END { print 100 * part / whole }'",
                           whole, part),
                  NULL);
}

static void assert_stacks(const char *python, const char *whole, const char *part, double least)
{
    double pct = pct_of_stacks(whole, part);
    cr_assert_geq(pct, least, "%s: %.0f%% of %s is %s\n%s", python, pct, whole, part,
                  shell_ok("hotprof report --format folded | grep -E '%s' | head -20", whole));
}

static void assert_shares(const cJSON *report)
{
    double main = total_pct(report, "main");
    cr_assert_gt(main, 80);
    assert_near(100 * total_pct(report, "parse") / main, 50, 5);
    assert_near(100 * total_pct(report, "encode") / main, 30, 5);
    assert_near(100 * total_pct(report, "Report.tally") / main, 20, 5);
    cr_assert_lt(quality_pct(report, "truncated_pct") + quality_pct(report, "frames_unread_pct"),
                 5);
}

static void check_launched(const char *python)
{
    const cJSON *report = shell_json("hotprof --json --top 0 -o report.json %s shares.py 200 "
                                     ">/dev/null && cat report.json",
                                     python);
    assert_shares(report);
    const cJSON *parse = row_named(hp_json_get(report, "functions"), "parse");
    assert_contains(hp_json_string(parse, "file"), "/shares.py");
    assert_near(hp_json_number(parse, "line"), strtod(shell_ok("grep -n HOT shares.py"), NULL), 0);
    assert_stacks(python, "iterencode", "<module>;main;encode;dumps;JSONEncoder.encode;", 95);
    assert_stacks(python, ";parse", "main;parse[; ]", 98);
    assert_lacks(shell_ok("hotprof report --format folded | grep ';parse'"), "_PyEval");
    assert_contains(shell_ok("hotprof annotate -f tally"), "counts.get(i & 63, 0)");
    assert_contains(shell_ok("hotprof report"), "← encode");
}

Test(python, a_launched_script_has_its_shares_lines_and_library_callers)
{
    for_each_python(check_launched);
}

Test(python, an_ordinary_user_attaches)
{
    assert_shares(shell_json("cp \"$WORKLOADS/python/shares.py\" . && $AS_USER bash -c '"
                             "exec 3< <(exec /usr/bin/python3 shares.py 1000); read -ru 3; "
                             "hotprof --no-store --json --top 0 -p $! -d 1.2; kill $!'"));
}

static void check_brief_calls(const char *python)
{
    shell_ok("hotprof %s calls.py brief", python);
    assert_stacks(python, "burn_red", ";repeat;red;", 95);
    assert_stacks(python, "burn_green", ";repeat;green;", 95);
    assert_stacks(python, "burn_blue", ";repeat;blue;", 95);
}

Test(python, each_sample_lies_under_the_function_that_was_running)
{
    for_each_python(check_brief_calls);
}

static void check_indirect_calls(const char *python)
{
    shell_ok("hotprof %s calls.py indirect", python);
    assert_stacks(python, "burn_red", ";repeat;consume;numbers;number;", 90);
    assert_stacks(python, "burn_green", ";Handle._run;.*task;leaf;", 90);
    assert_stacks(python, "burn_blue", ";repeat;through_c;.*call_back;.*größe;", 90);
    shell_ok("hotprof %s calls.py workers", python);
    assert_stacks(python, "burn_blue", ";BaseProcess.run;child;repeat;long_blue;", 90);
    assert_stacks(python, "burn_green", ";Thread.run;repeat;long_green;", 90);
}

Test(python, generators_coroutines_callbacks_threads_and_children)
{
    for_each_python(check_indirect_calls);
}

static void check_late_callers(const char *python)
{
    shell_ok("hotprof %s calls.py unwatched", python);
    assert_stacks(python, "burn_blue", ";main;unwatched;repeat;through_c;", 95);
}

Test(python, callers_that_are_first_seen_later_are_filled_in)
{
    for_each_python(check_late_callers);
}

static const cJSON *wait_in(const cJSON *report, const char *function, const char *kind)
{
    HP_EACH_JSON (row, hp_json_get(report, "waits"))
        if (hp_equal(hp_json_text(row, "function"), function) &&
            hp_equal(hp_json_text(row, "kind"), kind))
            return row;
    cr_assert_fail("no %s in %s:\n%s", kind, function, shell_ok("hotprof report --event wait"));
    return NULL;
}

static void check_waits(const char *python)
{
    const cJSON *report = shell_json("hotprof --json -o - %s calls.py gil", python);
    assert_near(hp_json_number(wait_in(report, "nap", "sleep"), "seconds"), 0.3, 0.05);
    const cJSON *gil = wait_in(report, "starved", "lock");
    cr_assert_str_eq(hp_json_text(gil, "object"), "the GIL");
    cr_assert_str_eq(hp_json_text(gil, "holder"), "hog");
    cr_assert_gt(hp_json_number(gil, "seconds"), 0.1);
}

Test(python, waits_have_python_stacks_and_the_gil_its_holder)
{
    for_each_python(check_waits);
}

static void check_shared_helper(const char *python)
{
    const cJSON *report = shell_json("hotprof --json --top 0 -o - %s calls.py shared", python);
    // Before 3.11 each caller has a native frame.
    if (shell("%s -c 'import sys; sys.exit(sys.version_info < (3, 11))'", python).status) {
        assert_near(quality_pct(report, "callers_inferred_pct"), 0, 0);
        return;
    }
    cr_assert_gt(quality_pct(report, "callers_inferred_pct"), 50);
    cr_assert(warning_with(report, "inferred"));
}

Test(python, callers_that_cannot_be_told_apart_count_as_inferred)
{
    for_each_python(check_shared_helper);
}

Test(python, the_interpreter_is_shown_on_request)
{
    shell_ok("hotprof --interpreter-frames /usr/bin/python3 \"$WORKLOADS/python/shares.py\" 30");
    assert_stacks("python3", ";parse", "Py_BytesMain;.*;main;parse;", 90);
}

Test(python, functions_match_between_runs)
{
    shell_ok("hotprof /usr/bin/python3 \"$WORKLOADS/python/shares.py\" 20");
    const char *first = hp_json_text(shell_json("hotprof report --json"), "run_id");
    shell_ok("hotprof /usr/bin/python3 \"$WORKLOADS/python/shares.py\" 60");
    assert_contains(shell_ok("hotprof compare %s last", first), "Report.tally");
}

Test(python, a_function_is_one_across_the_runs_of_a_pair)
{
    write_file("app.py", "def parse():\n    for _ in range(2000000): pass\nparse()\n");
    shell_ok("hotprof compare --max-time 0.1s --run-a '/usr/bin/python3 app.py' "
             "--run-b '/usr/bin/python3 app.py'");
    const char *text = shell_ok("hotprof annotate -f parse"),
               *note = strstr(text, "No instructions");
    assert_lacks(text, "functions have this name");
    cr_assert(note && !strstr(note + 1, "No instructions"), "%s", text);
}

Test(python, a_program_that_embeds_the_library_keeps_its_own_frames)
{
    write_file("host.c", "#include <Python.h>\n"
                         "int main(int argc, char **argv) {\n"
                         "    return Py_BytesMain(argc, argv) + !PyCode_Type.tp_name; }\n");
    shell_ok("gcc -g -no-pie host.c -o host $(/usr/bin/python3-config --includes --ldflags --embed)"
             " && hotprof ./host \"$WORKLOADS/python/shares.py\" 30");
    assert_stacks("libpython", ";parse", "main;<module>;main;parse", 95);
}

Test(python, an_unknown_version_is_not_guessed_at)
{
    write_file("future.c", "const unsigned long Py_Version = 0x036300f0;\n"
                           "char _PyRuntime[4096] = {1}, PyCode_Type[512] = {1};\n"
                           "void _PyEval_EvalFrameDefault(void) {\n"
                           "    for (volatile int i = 0; i < 200000000; i++); }\n"
                           "int main(void) { _PyEval_EvalFrameDefault(); }\n");
    const cJSON *report =
        shell_json("gcc -g -rdynamic future.c -o python3.99 && hotprof --json -o - ./python3.99");
    cr_assert_gt(self_pct(report, "_PyEval_EvalFrameDefault"), 80);
    cr_assert_gt(quality_pct(report, "frames_unread_pct"), 80);
    cr_assert(warning_with(report, "[Python 3.99], a build whose layout"));
}

Test(python, memory_that_may_not_be_read_is_said_to_be)
{
    write_file("shy.py", "import ctypes, time\n"
                         "ctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE\n"
                         "exec('while time.thread_time() < 0.4: sum(range(9999))')\n");
    const cJSON *report =
        shell_json("$AS_USER hotprof --no-store --json -o - /usr/bin/python3 shy.py");
    cr_assert(warning_with(report, "its memory may not be read"));
}
