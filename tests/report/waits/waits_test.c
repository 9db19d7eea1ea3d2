// Where threads wait, for what, and who holds it.
#include <math.h>

#include "base/json.h"
#include "base/text.h"
#include "tests/support/report.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(waits);

static const char *const users[] = {"", "$AS_USER"};
static const double nap_seconds = 0.2;

static void build_reference(void)
{
    require_reference();
    shell_ok("gcc -O2 -g -pthread \"$REFERENCE/waits/waits.c\" -o app");
}

// The program's output goes to ./said.
static const cJSON *record(const char *user, const char *arguments)
{
    return shell_json("rm -f said guard journal.log report.json; %s hotprof --no-store -o "
                      "report.json ./app %s >said && cat report.json",
                      user, arguments);
}

static const cJSON *wait_in(const cJSON *report, const char *function, const char *kind)
{
    HP_EACH_JSON (row, hp_json_get(report, "waits"))
        if (hp_equal(hp_json_text(row, "function"), function) &&
            hp_equal(hp_json_text(row, "kind"), kind))
            return row;
    HP_AUTO_FREE char *text = hp_json_print(hp_json_get(report, "waits"), false);
    cr_assert_fail("%s has no wait of kind %s in %s", function, kind, text);
    return NULL;
}

static bool is_idle(const cJSON *row)
{
    return cJSON_IsTrue(hp_json_get(row, "idle"));
}

static const cJSON *check_wait(const cJSON *report, const char *function, const char *kind,
                               bool idle)
{
    const cJSON *row = wait_in(report, function, kind);
    double own = hp_json_number(shell_json("cat said"), function), found = 0, preempted = 0;
    HP_EACH_JSON (each, hp_json_get(report, "waits")) {
        const char *name = hp_json_text(each, "function"), *its_kind = hp_json_text(each, "kind");
        if (hp_equal(name, function) && hp_equal(its_kind, kind))
            found += hp_json_number(each, "seconds");
        // The program also counts being preempted while it reads its clocks.
        if (hp_equal(name, "thread_ms") && hp_equal(its_kind, "cpu"))
            preempted += hp_json_number(each, "seconds");
    }
    cr_assert(found <= own * 1.1 + 0.01 && found + preempted >= own * 0.9 - 0.01,
              "%s waited %.3f s, not %.3f", function, found, own);
    cr_assert_eq(is_idle(row), idle, "%s", function);
    return row;
}

Test(waits, each_kind_has_its_function_and_time)
{
    build_reference();
    for (size_t i = 0; i < HP_COUNT(users); i++) {
        const cJSON *report = record(users[i], "mixed");
        check_wait(report, "back_off", "sleep", false);
        check_wait(report, "read_reply", "pipe", false);
        check_wait(report, "reap", "child", false);
        // On a file system in memory, fsync does not block.
        if (hp_json_number(shell_json("cat said"), "save") > 0.15)
            assert_contains(hp_json_text(wait_in(report, "save", "disk"), "object"),
                            "/journal.log");
        cr_assert_str_eq(hp_json_text(report, "limited_by"), "waiting");
    }
}

Test(waits, a_lock_comes_first_with_its_holder_and_an_idle_pool_last)
{
    build_reference();
    for (size_t i = 0; i < HP_COUNT(users); i++) {
        const cJSON *report = record(users[i], "lock"), *waits = hp_json_get(report, "waits");
        const cJSON *lock = check_wait(report, "look_up", "lock", false);
        cr_assert_eq(lock, waits->child);
        cr_assert_str_eq(hp_json_text(lock, "object"), "index_lock");
        cr_assert_str_eq(hp_json_text(lock, "holder"), "rebuild");
        cr_assert_str_eq(hp_json_text(hp_json_get(lock, "holder_was"), "state"), "running");
        cr_assert_eq(hp_json_number(lock, "threads"), 3);
        const cJSON *pool = check_wait(report, "await_job", "condition", true);
        cr_assert_str_eq(hp_json_text(pool, "object"), "job_ready");
        for (; pool; pool = pool->next)
            cr_assert(is_idle(pool));
    }
}

Test(waits, many_short_waits_weigh_what_they_last)
{
    build_reference();
    const cJSON *report = record("$AS_USER", "brief");
    check_wait(report, "poll_seldom", "sleep", false);
    double own = hp_json_number(shell_json("cat said"), "poll_often");
    double found = hp_json_number(wait_in(report, "poll_often", "sleep"), "seconds");
    // A sleep that ends at once and then queues for a CPU is long, and yet cannot be looked at.
    double queued = 0;
    HP_EACH_JSON (row, hp_json_get(report, "waits"))
        if (hp_json_get(row, "no_stack") || hp_equal(hp_json_text(row, "kind"), "cpu"))
            queued += hp_json_number(row, "seconds");
    cr_assert(found > queued && found + queued > own * 0.9 && found < own * 1.1 + 0.01,
              "%.3f s and %.3f queued, not %.3f", found, queued, own);
}

Test(waits, those_of_tens_of_microseconds_get_a_stack_without_privilege)
{
    write_file("blink.c", "#include <sys/prctl.h>\n#include <unistd.h>\n"
                          "int main(void) { prctl(PR_SET_TIMERSLACK, 1);\n"
                          "    for (int i = 0; i < 20000; i++) usleep(27); }\n");
    shell_ok("gcc -g blink.c -o app");
    const cJSON *report = record("$AS_USER", "");
    cr_assert_gt(hp_json_number(wait_in(report, "main", "sleep"), "count"), 10000);
}

static const cJSON *check_nap(const cJSON *report, const char *function, const char *kind,
                              bool idle)
{
    const cJSON *row = wait_in(report, function, kind);
    cr_assert_gt(hp_json_number(row, "seconds"), nap_seconds / 2, "%s", function);
    cr_assert_eq(is_idle(row), idle, "%s", function);
    return row;
}

Test(waits, sockets_and_polls_name_their_peer_and_a_server_without_work_is_idle)
{
    build_workload("waiter.c", "");
    const cJSON *report = record("$AS_USER", "socket");
    cr_assert_str_eq(hp_json_text(check_nap(report, "ask", "socket", false), "object"),
                     shell_ok("cat said"));
    cr_assert(is_idle(wait_in(report, "serve", "socket")));
    assert_contains(
        hp_json_text(check_nap(record("$AS_USER", "epoll"), "await_events", "poll", false),
                     "object"),
        "pipe:");
    check_nap(record("$AS_USER", "server"), "await_events", "poll", true);
}

Test(waits, a_holder_that_sleeps_is_named_whatever_the_kind_of_lock)
{
    static const char *const cases[][3] = {{"file", "take_file", "/guard"},
                                           {"rwlock", "read_table", "table_lock"},
                                           {"ownerless", "take_plain_lock", "plain_lock"}};
    build_workload("waiter.c", "");
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        const cJSON *row = check_nap(record("$AS_USER", cases[i][0]), cases[i][1], "lock", false);
        assert_contains(hp_json_text(row, "object"), cases[i][2]);
        cr_assert_str_eq(hp_json_text(row, "holder"), "dawdle");
        cr_assert_str_eq(hp_json_text(hp_json_get(row, "holder_was"), "kind"), "sleep");
    }
}

Test(waits, callers_are_right_without_the_frame_pointer_and_over_stale_return_addresses)
{
    static const char *const builds[] = {"-O0", "-fno-omit-frame-pointer", ""};
    for (size_t i = 0; i < HP_COUNT(builds); i++) {
        build_workload("waiter.c", builds[i]);
        const cJSON *row =
            check_nap(record("$AS_USER", "litter"), "sleep_over_litter", "sleep", false);
        HP_AUTO_FREE char *callers = hp_json_print(hp_json_get(row, "callers"), false);
        cr_assert_str_eq(callers, "[\"leave_litter\",\"main\"]");
    }
}

Test(waits, a_deadlock_in_an_attached_process_is_a_cycle)
{
    build_workload("waiter.c", "");
    const char *text = shell_ok("./app deadlock & until [ -e stuck ]; do sleep 0.01; done;"
                                "hotprof -p $! -d 0.3s --json; kill $!");
    const char *note = warning_with(parse_json(text), "Deadlock");
    assert_contains(note, "for left_fork, held by");
    assert_contains(note, "for right_fork, held by");
    assert_contains(note, "in dine (waiter.c:");
}

Test(waits, time_without_a_stack_stays_a_row_with_its_cause)
{
    require_root();
    build_workload("waiter.c", "");
    const cJSON *report = record("$AS_USER", "secret"),
                *row = check_nap(report, "", "other", false);
    cr_assert_str_eq(hp_json_text(row, "no_stack"), "not_dumpable");
    assert_contains(warning_with(report, "has no stack"), "non-dumpable");
    assert_contains(shell("$AS_USER hotprof --no-store ./app secret").err,
                    "waiting without a stack");
}

Test(waits, wait_and_wall_work_wherever_an_event_does)
{
    build_reference();
    assert_contains(shell("hotprof --repeat 2 ./app phases").err, "hiccup");
    const cJSON *report = shell_json("hotprof report --json --event wait");
    double slept = hp_json_number(wait_in(report, "hiccup", "sleep"), "seconds");
    cr_assert(slept >= 0.2 && slept < 0.3);
    assert_near(
        hp_json_number(row_named(hp_json_get(report, "functions"), "[sleep]"), "self_seconds"),
        slept, 1e-5);
    report = shell_json("hotprof report --json --event WALL --from 0.8 --to 0.88");
    cr_assert_gt(total_pct(report, "hiccup"), 99);
    assert_near(hp_json_number(wait_in(report, "hiccup", "sleep"), "seconds"), 0.08, 1e-3);
    assert_near(total_pct(shell_json("hotprof report --json --event wall"), "load"), 20, 4);
    assert_contains(shell_ok("hotprof report -e wait --tree"), "hiccup");
    assert_contains(shell_ok("hotprof report -e wait --function usleep"), "hiccup");
    assert_contains(shell_ok("hotprof annotate -e wait --function hiccup"), "usleep(200000)");
    assert_contains(shell_ok("hotprof report -e wait --format folded"), ";[sleep] 2");
    assert_contains(shell_ok("hotprof report -o page.html 2>/dev/null; cat page.html"),
                    "\"function\":\"hiccup\"");
    assert_contains(shell_ok("hotprof threads --from 0.8 --to 0.88"), "in hiccup");
}

Test(waits, a_comparison_names_the_function_whose_waiting_changed)
{
    build_workload("waiter.c", "");
    shell_ok("hotprof ./app epoll && hotprof ./app litter");
    const char *text =
        shell_ok("hotprof compare -e wait --csv $(hotprof list --csv | sed 1d | cut -d, -f1)");
    assert_contains(text, "await_events");
    assert_contains(text, "sleep_over_litter");
}

Test(waits, they_can_be_left_out)
{
    cr_assert_null(hp_json_get(shell_json("hotprof --no-waits --json -o - sleep 0.1"), "waits"));
    assert_contains(shell("hotprof report --event wait").err, "has no waits");
}

Test(waits, imported_switches_give_the_same)
{
    static const char *const options[] = {
        "-e cpu-clock -e context-switches/period=1/ --switch-events", "-a -e sched:sched_switch"};
    require_root();
    require_tool("perf");
    build_workload("waiter.c", "");
    for (size_t i = 0; i < HP_COUNT(options); i++) {
        shell_ok("unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing;"
                 "perf record -q --no-bpf-event --call-graph dwarf -m 2048 %s -- ./app litter'",
                 options[i]);
        check_nap(shell_json("hotprof import --json perf.data"), "sleep_over_litter", "sleep",
                  false);
    }
}
