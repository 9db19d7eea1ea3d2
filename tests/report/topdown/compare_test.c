#include "tests/report/topdown/fixture.h"

TestSuite(compare, .init = legacy_enter, .fini = scratch_leave);

#define COMPARE "hotprof compare --db legacy.db "
#define COMPARE_AB COMPARE RUN_A " " RUN_B " "

Test(compare, judges_only_shares_of_slots)
{
    const cJSON *rows = shell_json(COMPARE_AB "--json");
    // L3_Bound is in other units in the two runs, and Core_Bound is in only one.
    cr_assert_str_eq(column(rows, "metric_name"),
                     "Light_Operations Backend_Bound Retiring Heavy_Operations Frontend_Bound "
                     "Machine_Clears Memory_Bound DRAM_Bound");
    cr_assert_str_eq(column(rows, "delta"), "12 -10 7 -5 3 2 1 -40");
    cr_assert_str_eq(column(rows, "direction"),
                     "changed improved improved improved regressed regressed regressed changed");
    const cJSON *frontend = row_for(rows, "Frontend_Bound");
    cr_assert_eq(hp_json_number(frontend, "value_a"), 15);
    cr_assert_eq(hp_json_number(frontend, "value_b"), 18);
    cr_assert_eq(hp_json_number(frontend, "delta_percent"), 20);
    cr_assert(cJSON_IsNull(
        hp_json_get(row_for(rows, "Bad_Speculation.Machine_Clears"), "delta_percent")));
}

Test(compare, the_threshold_selects_rows)
{
    cr_assert_str_eq(column(shell_json(COMPARE_AB "--threshold 10 --json"), "delta"), "12 -10 -40");
    const cJSON *all = shell_json(COMPARE_AB "--threshold 0 --json");
    cr_assert_str_eq(hp_json_text(row_for(all, "Frontend_Bound.Fetch_Latency"), "direction"),
                     "unchanged");
    assert_contains(shell_ok(COMPARE_AB "--threshold 50"), "No significant differences");
}

Test(compare, takes_labels_and_writes_every_format)
{
    const char *by_labels = COMPARE "--label-a branch=main --label-b branch=fix -p redis";
    cr_assert_str_eq(shell_ok("%s --json", by_labels), shell_ok(COMPARE_AB "--json"));
    assert_contains(shell_ok("%s | tr -s ' '", by_labels),
                    "Backend_Bound 45.0% 35.0% -10.0 of slots improved");
    const char *csv = shell_ok("%s --csv", by_labels);
    assert_contains(csv, "metric_name,value_a,value_b,delta,delta_percent,direction,unit,level\n");
    assert_contains(csv, "\nFrontend_Bound,15,18,3,20,regressed,% Slots,1\n");
}

Test(compare, fails_on_a_regression_beyond_the_limit)
{
    cr_assert_eq(shell(COMPARE_AB "--fail-above 3").status, 0);
    cr_assert_eq(shell(COMPARE_AB "--fail-above 2.5 --threshold 50").status, 1);
    assert_fails(shell(COMPARE RUN_OLD " " RUN_C), 1, "no measured node in common");
}

Test(compare, dram_bound_and_l3_miss_bound_are_one_node)
{
    const char *before = shell_ok(COMPARE_AB "--json");
    assert_contains(before, "DRAM_Bound");
    shell_ok(
        "sqlite3 legacy.db \"UPDATE samples SET metric_name = replace(metric_name, 'DRAM_Bound', "
        "'L3_Miss_Bound') WHERE run_id = '" RUN_B "'\"");
    assert_contains(shell_ok("hotprof query --db legacy.db -t -r " RUN_B), "L3_Miss_Bound");
    cr_assert_str_eq(shell_ok(COMPARE_AB "--json"), before);
}
