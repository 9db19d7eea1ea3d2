// Several events in one run.
#include "base/json.h"
#include "tests/support/report.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(events);

static double samples_of(const cJSON *report, const char *event)
{
    return hp_json_number(row_named(hp_json_get(report, "events"), event), "samples");
}

Test(events, flags_lists_and_groups_record_each)
{
    build_workload("halves.c", "");
    static const char *const forms[] = {"-e cpu-clock -e page-faults",
                                        "-e 'cpu-clock, page-faults'",
                                        "-e '{cpu-clock,page-faults}'"};
    for (size_t i = 0; i < HP_COUNT(forms); i++) {
        const cJSON *report = shell_json("hotprof --json -o - %s ./app 200", forms[i]);
        assert_near(samples_of(report, "cpu-clock"), 200, 30);
        cr_assert_gt(samples_of(report, "page-faults"), 0, "%s", forms[i]);
        assert_near(total_pct(report, "heavy"), 60, 8);
        report = shell_json("hotprof report -e page-faults --json");
        cr_assert_str_eq(hp_json_text(report, "event"), "page-faults");
        cr_assert_eq(self_pct(report, "light"), 0);
    }
}

Test(events, a_bad_list_is_refused_before_the_program_runs)
{
    static const char *const lists[] = {"cpu-clock,nonesuch", "{cpu-clock", "cpu-clock,,",
                                        "cpu-clock}"};
    for (size_t i = 0; i < HP_COUNT(lists); i++) {
        cr_assert_eq(shell("hotprof -e '%s' touch ran", lists[i]).status, 125, "%s", lists[i]);
        cr_assert_neq(shell("test -e ran").status, 0);
    }
}

Test(events, a_tracepoint_is_sampled_where_it_fires)
{
    require_root();
    // Events are sampled, so a single sleep may fall between two samples.
    write_file("naps.py", "import time\nfor _ in range(100):\n    time.sleep(0.003)\n");
    const cJSON *report =
        shell_json("unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing;"
                   "hotprof --json --top 0 -o - -e sched:sched_switch python3 naps.py'");
    cr_assert_str_eq(hp_json_text(report, "event"), "sched:sched_switch");
    cr_assert_gt(total_pct(report, "do_nanosleep"), 0);
}
