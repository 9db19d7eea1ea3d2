// The agent, under the simulated PMU.
#include "base/timestamp.h"
#include "tests/report/topdown/fixture.h"

SCRATCH_SUITE(agent);

// Runs steps from agent.sh, and returns the summary of the last agent.
static const cJSON *scenario(const char *steps)
{
    HP_AUTO_FREE char *script =
        hp_format(". \"$SOURCE\"/tests/report/topdown/agent.sh\n%s\n", steps);
    write_file("scenario", script);
    shell_ok("%s bash scenario", pmusim("--cpu spr"));
    return shell_json("cat summary");
}

static void assert_all_stored(const cJSON *summary, const cJSON *runs)
{
    cr_assert_eq(cJSON_GetArraySize(runs), hp_json_number(summary, "collected"));
    cr_assert_eq(hp_json_number(summary, "stored"), hp_json_number(summary, "collected"));
    cr_assert_str_eq(shell_ok("find . -name '*.hprun'"), "");
}

#define LIST "hotprof list --limit 0 --json"

Test(agent, collects_with_labels_on_a_schedule)
{
    const cJSON *summary = scenario("start_target; date +%s.%N >began\n"
                                    "start_agent -l 3 -e 600ms -d 300ms -L team=db --count 3\n"
                                    "wait $agent");
    const cJSON *runs = shell_json(LIST " -L team=db");
    assert_all_stored(summary, runs);
    cr_assert_str_eq(column(runs, "level"), "3 3 3");
    const cJSON *hits = shell_json("hotprof query -B Backend_Bound --json");
    cr_assert_eq(cJSON_GetArraySize(hits), 3);
    HP_EACH_JSON (hit, hits)
        assert_near(hp_json_number(hit, "avg_value"), 40, 2);
    // A busy machine can delay a start, but never bring one forward.
    double began = strtod(shell_ok("cat began"), NULL);
    cr_assert_geq(hp_timestamp_parse(hp_json_text(runs->child, "started_at")) / 1e9 - began, 1.2);
}

Test(agent, waits_for_its_target_and_follows_a_restart)
{
    const cJSON *summary = scenario("start_agent -e 100ms -d 50ms; await 1 Skipped\n"
                                    "start_target; await 1 \"Stored.*pid $target\"\n"
                                    "stop_target; await $(($(grep -c Skipped log) + 1)) Skipped\n"
                                    "start_target; await 1 \"Stored.*pid $target\"\n"
                                    "stop_agent");
    cr_assert_geq(hp_json_number(summary, "skipped"), 2);
    cr_assert_geq(hp_json_number(summary, "collected"), 2);
    assert_all_stored(summary, shell_json(LIST));
}

Test(agent, a_signal_ends_a_collection_and_keeps_it)
{
    const cJSON *summary = scenario("start_target; start_agent -e 1h -d 1h; sleep 0.3; stop_agent");
    cr_assert_eq(hp_json_number(summary, "collected"), 1);
    assert_all_stored(summary, shell_json(LIST));
}

Test(agent, a_signal_ends_the_sleep)
{
    scenario("start_target\n"
             "for signal in TERM INT; do\n"
             "    start_agent -e 1h -d 50ms; await 1 Stored; stop_agent $signal\n"
             "done");
    cr_assert_eq(cJSON_GetArraySize(shell_json(LIST)), 2);
}

// It spends this test looking for the process, so that is where the signals land.
Test(agent, no_signal_is_missed)
{
    const cJSON *summary =
        scenario("for _ in {1..20}; do start_agent -e 10ms; stop_agent; done\n"
                 "for _ in {1..10}; do\n"
                 "    : >log; hotprof agent --json -p $name -e 1h >summary 2>>log &\n"
                 "    agent=$!; until [[ -s log ]]; do :; done; stop_agent\n"
                 "done");
    cr_assert_eq(hp_json_number(summary, "collected"), 0);
}

Test(agent, loses_no_run_while_sqlite_cannot_be_written)
{
    const cJSON *summary = scenario("touch disk; start_target\n"
                                    "start_agent -e 100ms -d 50ms --db disk/runs.db\n"
                                    "await 1 '3 waiting'; rm disk; await 4 Stored; stop_agent");
    assert_all_stored(summary, shell_json(LIST " --db disk/runs.db"));
}

Test(agent, the_next_agent_on_that_database_stores_what_waits)
{
    const cJSON *summary = scenario(
        "touch disk; start_target\n"
        "start_agent -e 100ms -d 50ms --db disk/runs.db --count 3; wait $agent; cp summary first\n"
        "start_agent -d 50ms --db other.db --count 1; wait $agent\n"
        "echo damaged >\"$(find . -name '*.hprun' | head -1)\"; rm disk\n"
        "start_agent -d 50ms --db disk/runs.db --count 1; wait $agent");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(shell_json("cat first"), "waiting_files")), 3);
    cr_assert_eq(cJSON_GetArraySize(shell_json(LIST " --db other.db")), 1);
    cr_assert_eq(cJSON_GetArraySize(shell_json(LIST " --db disk/runs.db")), 3);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(summary, "waiting_files")), 1);
    assert_contains(shell_ok("cat log"), ".hprun");
}

Test(agent, loses_no_run_while_postgresql_cannot_be_reached)
{
    require_that(shell("ls /usr/lib/postgresql/*/bin/initdb").status == 0, "postgresql");
    const cJSON *summary = scenario(
        "start_postgres; start_target; start_agent -e 200ms -d 50ms; await 1 Stored\n"
        "mv pg/.s.PGSQL.5432 pg/away; await 1 '2 waiting'; before=$(grep -c Stored log)\n"
        "mv pg/away pg/.s.PGSQL.5432; await $((before + 3)) Stored; stop_agent\n" LIST " >runs");
    assert_all_stored(summary, shell_json("cat runs"));
}

Test(agent, refuses_what_can_never_work)
{
    assert_fails(shell("hotprof agent"), 2, "nothing to measure");
    assert_fails(shell("hotprof agent -p x -e 0"), 2, "every");
    assert_fails(shell("hotprof agent -p x --db mysql://x"), 2, "not supported");
    assert_fails(shell("HOTPROF_CPUID=GenuineIntel-5-1-0 timeout 20 hotprof agent -p x"), 1,
                 "hotprof record");
}
