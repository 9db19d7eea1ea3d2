// `annotate` on real recordings.
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(annotate);

static const char program[] = "static inline __attribute__((always_inline)) long mix(long x)\n"
                              "{\n"
                              "\tfor (long i = 0; i < 30; i++) x = x * x / (i + 3) + i; // hot\n"
                              "\treturn x;\n"
                              "}\n"
                              "__attribute__((noinline)) long work(long x)\n"
                              "{\n"
                              "    return mix(x); // inlines\n"
                              "}\n"
                              "int main(int argc, char **argv)\n"
                              "{\n"
                              "    volatile long sum = argc;\n"
                              "    for (int i = 0; i < 400000; i++)\n"
                              "        sum = work(sum); // calls\n"
                              "}\n";

static void record_program(const char *compiler)
{
    write_file("app.c", program);
    shell_ok("%s -O1 app.c -o app && hotprof -F 5000 ./app", compiler);
}

static const cJSON *hottest(const cJSON *answer, const char *key)
{
    const cJSON *best = NULL;
    HP_EACH_JSON (row, hp_json_get(answer, key))
        if (!best || hp_json_number(row, "share_pct") > hp_json_number(best, "share_pct"))
            best = row;
    cr_assert_not_null(best, "no %s", key);
    return best;
}

static void check_lines_and_instructions(const char *compiler)
{
    record_program(compiler);
    const cJSON *mix = shell_json("hotprof annotate -f mix --json");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(mix, "warnings")), 0, "%s",
                 hp_json_print(mix, true));
    assert_contains(hp_json_text(hottest(mix, "lines"), "text"), "    for (long i");
    assert_near(hp_json_number(hottest(mix, "instructions"), "line"), 3, 0);

    const cJSON *work = shell_json("hotprof annotate -f work --json");
    assert_contains(hp_json_text(hottest(work, "lines"), "text"), "// inlines");
    cr_assert_lt(hp_json_number(hottest(work, "lines"), "self_share_pct"), 50);
    double share = 0;
    HP_EACH_JSON (row, hp_json_get(work, "instructions"))
        share += hp_json_number(row, "share_pct");
    assert_near(share, 100, 0.2);
    cr_assert_str_eq(shell_ok("hotprof annotate -f work --csv | cut -d, -f3 | grep ^0x"),
                     shell_ok("objdump --disassemble=work --no-show-raw-insn app | sed -En 's/^ "
                              "+([0-9a-f]+):.*/0x\\1/p'"));

    const cJSON *caller = shell_json("hotprof annotate -f main --json");
    assert_contains(hp_json_text(hottest(caller, "lines"), "text"), "// calls");
    cr_assert_str_eq(hp_json_text(hottest(caller, "instructions"), "target"), "work");
    assert_contains(shell_ok("hotprof annotate -f mix"), "idiv");
    assert_lacks(shell_ok("hotprof annotate -f mix --no-instructions"), "address");
}

Test(annotate, gcc_output_has_lines_and_the_instructions_that_objdump_finds)
{
    check_lines_and_instructions("gcc -g");
}

Test(annotate, a_fixed_address_program_does_too)
{
    check_lines_and_instructions("gcc -g -no-pie -fno-pie");
}

Test(annotate, a_changed_or_missing_source_is_said)
{
    record_program("clang -g");
    assert_lacks(shell_ok("hotprof annotate -f mix"), "changed");
    shell_ok("mkdir moved && cp -p app.c moved/ && echo >>app.c");
    assert_contains(shell_ok("hotprof annotate -f mix | xargs -d'\\n' | tr -s ' '"),
                    "app.c' has changed since the run");
    shell_ok("touch -d 2001-01-01 app.c");
    cr_assert(warning_with(shell_json("hotprof annotate -f mix --json"), "was replaced"));

    shell_ok("rm app.c");
    const cJSON *answer = shell_json("hotprof annotate -f mix --json");
    cr_assert(warning_with(answer, "--source-dir"));
    assert_near(hp_json_number(hottest(answer, "lines"), "line"), 3, 0);
    const char *clean = shell_ok("hotprof annotate -f mix --source-dir moved --top 0");
    assert_contains(clean, "// hot  ← division\n");
    shell_ok("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' moved/app.c");
    cr_assert_str_eq(shell_ok("hotprof annotate -f mix --source-dir moved --top 0"), clean);
}

Test(annotate, a_changed_binary_is_said_and_never_disassembled)
{
    const char *compilers[] = {"gcc -g", "gcc -g -Wl,--build-id=none"};
    for (size_t i = 0; i < HP_COUNT(compilers); i++) {
        record_program(compilers[i]);
        hottest(shell_json("hotprof annotate -f mix --json"), "instructions");
        shell_ok("%s -O2 app.c -o app", compilers[i]);
        const cJSON *answer = shell_json("hotprof annotate -f mix --json");
        cr_assert(warning_with(answer, "app' has changed since the run"));
        cr_assert_eq(cJSON_GetArraySize(hp_json_get(answer, "instructions")), 0);
        assert_contains(hp_json_text(hottest(answer, "lines"), "text"), "// hot");
    }
    cr_assert(warning_with(shell_json("rm app; hotprof annotate -f mix --json"), "is gone"));
}

Test(annotate, without_debug_information_there_are_still_instructions)
{
    record_program("gcc");
    const char *text = shell_ok("hotprof annotate -f work");
    assert_contains(text, "build with -g");
    assert_contains(text, "idiv");
}

Test(annotate, lines_have_their_exact_shares)
{
    fixture_store_sample();
    cr_assert_str_eq(
        shell_ok("hotprof annotate -f parse --csv | cut -d, -f2,5-8 | xargs"),
        "line,self_share_pct,share_pct,self_pct,total_pct 21,0,75,0,30 22,25,25,10,10\n");
}
