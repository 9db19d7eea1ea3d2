// Attaching to many threads, within a limit on open files.
#include "tests/support/report.h"

SCRATCH_SUITE(big_targets);

// The stranger does all that the target does, under other names.
static const char *const start =
    "$AS_USER ./app 300 & p=$!; (cd other; exec ./stranger 0) & s=$!; trap 'kill $p $s' EXIT; "
    "echo $s >other/pid; until [ -e ready ] && [ -e other/ready ]; do sleep 0.02; done; "
    "cpus=$(nproc --all);";

static void build_both(void)
{
    build_workload("crowd.c", "&& mkdir other && mv app other/stranger");
    build_workload("crowd.c", "");
}

static void check_crowd(const cJSON *report)
{
    assert_near(total_pct(report, "new_thread"), 33, 9);
    assert_near(total_pct(report, "new_process"), 33, 9);
    assert_near(self_pct(report, "old_thread"), 33, 9);
    const cJSON *threads = hp_json_get(hp_json_get(report, "utilisation"), "threads");
    double run_seconds = 0;
    HP_EACH_JSON (thread, threads)
        run_seconds += hp_json_number(thread, "run_seconds");
    assert_near(run_seconds / hp_json_number(report, "cpu_seconds"), 1, 0.15);
    cr_assert_gt(cJSON_GetArraySize(threads), 302);
    // A child that ends as we attach may never tell its name.
    double stranger = strtod(shell_ok("cat other/pid"), NULL);
    int nameless = 0;
    HP_EACH_JSON (process, hp_json_get(report, "processes")) {
        cr_assert(hp_json_number(process, "pid") != stranger &&
                  hp_json_number(process, "parent") != stranger);
        nameless += !hp_equal(hp_json_text(process, "name"), "app");
    }
    cr_assert_leq(nameless, 1);
    HP_AUTO_FREE char *text = cJSON_PrintUnformatted(report);
    assert_lacks(text, "stranger");
    assert_contains(text, "\"function\":\"doze\"");
    assert_contains(text, "\"function\":\"sleep_for_good\"");
}

Test(big_targets, with_privilege_files_do_not_grow_with_threads)
{
    require_root();
    build_both();
    check_crowd(shell_json("%s ulimit -n $((100 + 6 * cpus)); hotprof -p $p -d 0.8 --json", start));
}

Test(big_targets, without_it_a_refusal_names_a_limit_that_is_enough)
{
    require_that(shell("$AS_USER hotprof -a --no-store true").status,
                 "a user who may not sample whole CPUs");
    build_both();
    check_crowd(shell_json("%s limit=$(ulimit -n 200; $AS_USER hotprof -p $p -d 0.1 2>&1 | grep -o "
                           "'ulimit -n [0-9]*')\n"
                           "[ \"${limit##* }\" -lt $((305 * cpus + 400)) ] && $limit && "
                           "$AS_USER hotprof -p $p -d 0.8 --json",
                           start));
}
