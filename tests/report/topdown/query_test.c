// `query` on runs that have nothing but metrics.
#include "tests/report/topdown/fixture.h"

TestSuite(query, .init = legacy_enter, .fini = scratch_leave);

#define QUERY "hotprof query --db legacy.db "
#define QUERY_A QUERY "-r " RUN_A " "

static const char *names(const char *options)
{
    return column(shell_json(QUERY "--json %s", options), "metric_name");
}

Test(query, ranks_slots_and_then_other_units)
{
    const cJSON *rows = shell_json(QUERY_A "-b --json");
    cr_assert_str_eq(column(rows, "metric_name"),
                     "Backend_Bound Memory_Bound Frontend_Bound Core_Bound Fetch_Latency "
                     "Heavy_Operations Bad_Speculation Microcode_Sequencer "
                     "DRAM_Bound L3_Bound ICache_Misses");
    cr_assert_str_eq(column(rows, "value"), "45 31.3 15 13.7 11 9 7 6 60 8 70");
    cr_assert_str_eq(column(rows, "kind"),
                     "slot slot slot slot slot slot slot slot detail detail detail");
    const cJSON *dram = row_for(rows, "Backend_Bound.Memory_Bound.DRAM_Bound");
    cr_assert_str_eq(hp_json_text(dram, "path"), "Backend_Bound -> Memory_Bound -> DRAM_Bound");
    cr_assert_str_eq(hp_json_text(dram, "unit"), "% Stalls");
    cr_assert_str_eq(hp_json_text(dram, "slot_ancestor"), "Backend_Bound.Memory_Bound");
    cr_assert_eq(hp_json_number(dram, "slot_ancestor_value"), 31.3);
    cr_assert_eq(hp_json_number(dram, "level"), 3);
}

Test(query, the_default_view_follows_each_branch_down)
{
    cr_assert_str_eq(names("-r aaaa"), "Memory_Bound Core_Bound Fetch_Latency Bad_Speculation "
                                       "Microcode_Sequencer DRAM_Bound L3_Bound ICache_Misses");
    cr_assert_str_eq(names("-r aaaa --min-pct 9"),
                     "Memory_Bound Core_Bound Fetch_Latency Heavy_Operations DRAM_Bound "
                     "ICache_Misses");
    cr_assert_str_eq(names("-r aaaa -b --top-n 1"), "Backend_Bound DRAM_Bound");
    cr_assert_str_eq(names("-r aaaa -b -l 1"), "Backend_Bound Frontend_Bound Bad_Speculation");
    assert_contains(shell_ok(QUERY_A), "hotprof explain Memory_Bound");
    assert_contains(shell_ok(QUERY_A "--min-pct 99"), "No bottleneck");
}

static const cJSON *child(const cJSON *node, const char *name)
{
    return hp_json_get(hp_json_get(node, "children"), name);
}

Test(query, the_tree_marks_its_critical_path)
{
    const cJSON *root = shell_json(QUERY_A "--tree --json");
    cr_assert_str_eq(hp_json_text(root, "name"), "Pipeline Slots");
    cr_assert_eq(hp_json_number(root, "value"), 100);
    cr_assert_str_eq(column(hp_json_get(root, "children"), "name"),
                     "Backend_Bound Retiring Frontend_Bound Bad_Speculation");
    const cJSON *dram = child(child(child(root, "Backend_Bound"), "Memory_Bound"), "DRAM_Bound");
    cr_assert_str_eq(hp_json_text(dram, "full_path"), "Backend_Bound.Memory_Bound.DRAM_Bound");
    cr_assert(hp_json_bool(dram, "critical"));
    cr_assert_not(hp_json_bool(child(root, "Frontend_Bound"), "critical"));

    assert_contains(
        shell_ok(QUERY_A "-t"),
        "Critical path (<==): Backend_Bound -> Memory_Bound -> DRAM_Bound -> MEM_Latency");
    assert_contains(shell_ok(QUERY "-t"), "(<==): Backend_Bound"); // though Retiring is larger
    assert_lacks(shell_ok(QUERY_A "-t -l 2"), "DRAM_Bound");
}

Test(query, what_a_run_lacks_is_null)
{
    const cJSON *backend = child(shell_json(QUERY "-p nginx -t --json"), "Backend_Bound");
    cr_assert(cJSON_IsNull(hp_json_get(backend, "value")));
    cr_assert_str_eq(hp_json_text(backend, "reason"), "not in this run");
    const cJSON *funnel = shell_json(QUERY "-p nginx -f --json");
    cr_assert(cJSON_IsNull(hp_json_get(funnel, "useful_work_pct")));
    cr_assert(cJSON_IsNull(hp_json_get(funnel, "wasted_pct")));
    assert_contains(shell_ok(QUERY "-p nginx -f"), "not measured [1]");
}

Test(query, the_funnel_has_three_levels_and_wins_over_the_tree)
{
    const cJSON *funnel = shell_json(QUERY_A "-t -f -b --json");
    cr_assert_eq(hp_json_number(funnel, "total_slots"), 100);
    cr_assert_eq(hp_json_number(funnel, "useful_work_pct"), 33);
    cr_assert_eq(hp_json_number(funnel, "wasted_pct"), 67);
    const cJSON *entries = hp_json_get(funnel, "entries");
    cr_assert_str_eq(column(entries, "level"), "1 2 3 3 2 1 2 3 2 3 3 1 2 3 2 1 2 2");
    const cJSON *light = row_for(entries, "Retiring.Light_Operations");
    cr_assert_str_eq(hp_json_text(light, "path"), "Light_Operations");
    cr_assert(hp_json_bool(light, "is_useful"));
    cr_assert_not(hp_json_bool(row_for(entries, "Retiring.Heavy_Operations"), "is_useful"));
    assert_contains(shell_ok(QUERY_A "-f | grep ' DRAM_Bound  '"), "of Stalls");
    assert_contains(shell_ok(QUERY_A "-f -l 4"), "MEM_Latency");
}

static const char *retiring(const char *options)
{
    return column(shell_json(QUERY "-f --json %s | sed '1s/^/[/; $s/$/]/'", options),
                  "useful_work_pct");
}

Test(query, filters_choose_the_newest_exact_match)
{
    cr_assert_str_eq(retiring(""), "40");
    cr_assert_str_eq(retiring("-p redis -L branch=main"), "33");
    cr_assert_str_eq(retiring("-L branch=old --last 7d"), "10");
    cr_assert_str_eq(retiring("--run-id " RUN_OLD), "10");
    const char *misses[] = {"-L branch=old", "-p red", "-p 'redis*'", "-p nginx -L branch=main"};
    for (size_t i = 0; i < HP_COUNT(misses); i++) {
        assert_contains(shell_ok(QUERY "%s", misses[i]), "No runs found");
        cr_assert_str_eq(shell_ok(QUERY "%s --json", misses[i]), "[]\n");
    }
}

Test(query, finds_the_runs_that_hit_a_bottleneck)
{
    const cJSON *rows = shell_json(QUERY "-B memory_bound -f --json");
    cr_assert_str_eq(column(rows, "run_id"), RUN_B " " RUN_A " " RUN_C);
    cr_assert_str_eq(column(rows, "avg_value"), "32.3 31.3 25");
    cr_assert_str_eq(column(rows, "match"), "exact exact exact");
    cr_assert_str_eq(column(rows, "level"), "4 4 4");
    cr_assert_str_eq(hp_json_text(hp_json_get(rows->child, "labels"), "branch"), "fix");
    cr_assert(cJSON_IsFalse(hp_json_get(rows->child, "truncated")));

    cr_assert_str_eq(names("-B 'tma_dram-bound'"), "DRAM_Bound DRAM_Bound L3_Miss_Bound");
    cr_assert_str_eq(names("-B DRAM_Bound --min-pct 20 -L branch=fix"), "DRAM_Bound");
    cr_assert_str_eq(names("-B Backend_Bound --min-pct 50"), "");
    cr_assert_str_eq(names("-B Backend_Bound --min-pct 50 --last 1w"), "Backend_Bound");
    cr_assert_str_eq(names("-B MUX"), "");
    assert_contains(shell_ok(QUERY "-B Memory_Bound -p nginx"), RUN_C);
    assert_contains(shell_ok(QUERY "-B Memroy_Bound"), "did you mean Memory_Bound");
}

Test(query, a_substring_matches_only_if_no_node_has_the_name)
{
    const cJSON *rows = shell_json(QUERY "-B latenc -L branch=main --json");
    cr_assert_str_eq(column(rows, "metric_name"), "Fetch_Latency ICache_Misses MEM_Latency");
    cr_assert_str_eq(column(rows, "match"), "substring substring substring");
    cr_assert_str_eq(names("-B DSB"), ""); // it is there but low, so DSB_Switches is not offered
}

Test(query, a_long_list_of_runs_says_that_it_is_cut)
{
    shell_ok(
        "sqlite3 legacy.db \"INSERT INTO runs SELECT 'run' || value, started_at, NULL, 1, 'x', 1,"
        " 0, '{}' FROM generate_series(1, 250), runs WHERE process_name = 'nginx';"
        " INSERT INTO samples (run_id, metric_name, value)"
        " SELECT 'run' || value, 'Backend_Bound', value / 2.5 FROM generate_series(1, 250)\"");
    const cJSON *rows = shell_json(QUERY "-B Backend_Bound --json");
    cr_assert_eq(cJSON_GetArraySize(rows), 200);
    cr_assert_eq(hp_json_number(rows->child, "avg_value"), 100);
    cr_assert(hp_json_bool(rows->child, "truncated"));
    assert_contains(shell_ok(QUERY "-B Backend_Bound"), "the first 200");
}

Test(query, a_share_above_its_parent_is_called_unreliable)
{
    assert_lacks(shell_ok(QUERY_A), "Unreliable");
    shell_ok("sqlite3 legacy.db \"UPDATE samples SET value = 60 WHERE metric_name LIKE "
             "'%%.Core_Bound'\"");
    assert_contains(shell_ok(QUERY_A), "Unreliable: Core_Bound exceeds its parent");
    assert_contains(shell_ok(QUERY_A " --json"), "Core_Bound exceeds its parent");
    assert_contains(shell_ok(QUERY_A " --tree --json"), "\"unreliable\"");
}

Test(query, the_page_has_the_funnel)
{
    assert_contains(shell_ok(QUERY_A "-o page.html; cat page.html"),
                    "Backend_Bound.Memory_Bound.DRAM_Bound");
}

Test(query, csv_has_the_keys_of_the_json)
{
    cr_assert_str_eq(shell_ok(QUERY_A "-b --top-n 1 -l 1 --csv"),
                     "metric_name,path,value,unit,level,kind,slot_ancestor,slot_ancestor_value\n"
                     "Backend_Bound,Backend_Bound,45,% Slots,1,slot,,\n");
    const char *csv = shell_ok(QUERY "-B Memory_Bound -p nginx --csv");
    assert_contains(csv, "run_id,started_at,process_name,labels,level,metric_name,avg_value,unit,"
                         "match,truncated\n" RUN_C);
    assert_contains(csv, "}\",4,Backend_Bound.Memory_Bound,25,%,exact,false\n");
}

Test(query, failures_name_their_cause)
{
    assert_fails(shell(QUERY "--tree --csv"), 2, "no CSV form");
    assert_fails(shell(QUERY "--funnel --csv -p absent"), 2, "no CSV form");
    assert_fails(shell(QUERY "-B ''"), 2, "not the name of a node");
    assert_fails(shell(QUERY "-l 7"), 2, "from 1 to 6");
    assert_fails(shell(QUERY "-r dddd"), 1, "dddd");
    shell_ok("sqlite3 legacy.db \"DELETE FROM samples WHERE run_id = '" RUN_A "'\"");
    assert_fails(shell(QUERY_A), 1, "no top-down values");
}

Test(query, stored_text_cannot_steer_the_terminal)
{
    shell_ok("sqlite3 legacy.db \"UPDATE runs SET process_name = char(27) || '[2J';"
             " UPDATE samples SET metric_name = metric_name || char(27), unit = unit || char(27)"
             " WHERE metric_name LIKE '%%Memory_Bound'\"");
    const char *views[] = {"", "-t", "-f", "-B memory"};
    for (size_t i = 0; i < HP_COUNT(views); i++) {
        const char *text = shell_ok(QUERY "%s", views[i]);
        assert_contains(text, "\\x1b[2J");
        assert_lacks(text, "\033");
    }
}

Test(query, a_node_out_of_range_is_marked_everywhere_and_never_leads)
{
    shell_ok("sqlite3 legacy.db \"UPDATE samples SET value = 140 WHERE metric_name = "
             "'Frontend_Bound' AND run_id = '" RUN_A "'\"");
    const cJSON *rows = shell_json(QUERY_A " -b --json");
    cr_assert_str_eq(hp_json_text(rows->child, "metric_name"), "Backend_Bound");
    assert_contains(hp_json_string(row_for(rows, "Frontend_Bound"), "unreliable"),
                    "outside 0 to 100%");
    assert_contains(shell_ok(QUERY_A " -t"), "Critical path (<==): Backend_Bound");
    static const char *const views[] = {QUERY_A " -b",
                                        QUERY_A " -t",
                                        QUERY_A " -f",
                                        "hotprof report --db legacy.db " RUN_A,
                                        "hotprof query --db legacy.db -B Frontend_Bound",
                                        "hotprof compare --db legacy.db " RUN_B " " RUN_A};
    for (size_t i = 0; i < HP_COUNT(views); i++) {
        assert_contains(shell_ok("%s | grep 140.0%%", views[i]), "unreliable");
        assert_contains(shell_ok("%s --json", views[i]), "\"unreliable\"");
    }
    rows = shell_json("hotprof compare --db legacy.db " RUN_B " " RUN_A " --json");
    cr_assert_str_neq(hp_json_text(rows->child, "metric_name"), "Frontend_Bound");
    cr_assert_str_eq(hp_json_text(row_for(rows, "Frontend_Bound"), "direction"), "changed");
}
