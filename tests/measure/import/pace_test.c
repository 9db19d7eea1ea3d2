// Samples that come unevenly: from a period that is still climbing, or throttled.
#include "profile/selection.h"
#include "tests/measure/import/recording.h"
#include "tests/support/report.h"

SCRATCH_SUITE(pace);

Test(pace, throttled_time_is_missing_and_not_shared_out)
{
    const uint64_t ms = 1000000;
    HP_AUTO_VEC byte_vec file = {0};
    put_pipe_header(&file);
    put_event(&file, 0,
              (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .sample_period = 1000});
    for (uint64_t i = 1; i <= 3000; i++)
        put_sample(&file, (struct sample){.time_ns = i * 1000});
    // The second pause was mostly spent asleep, and counts as a tick.
    const uint64_t times_ns[] = {4 * ms, 6 * ms, 7 * ms, 900 * ms};
    for (size_t i = 0; i < HP_COUNT(times_ns); i++) {
        byte_vec body = {0};
        put_bytes(&body, (uint64_t[]){times_ns[i], FIRST_ID, 7}, 24);
        put_side_record(&file, i % 2 ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE, 0, PID,
                        times_ns[i], &body);
    }
    save_bytes("throttled.data", &file);
    assert_contains(shell_ok("hotprof import throttled.data"), "80.0% throttled");
    const cJSON *report = shell_json("hotprof report --json");
    assert_near(quality_pct(report, "throttled_pct"), 80, 0.01);
    assert_contains(warning_with(report, "throttled"), "perf_event_max_sample_rate");
}

Test(pace, light_samples_do_not_make_a_comparison_surer)
{
    // Either side has 200 samples that weigh nothing, and 8 or 12 that weigh all.
    for (int heavy = 8; heavy <= 12; heavy += 4)
        shell_ok("for i in $(seq %d); do printf 'app 1 1.%%06d: %%d cycles:\\n\\t1000 work+0x1 "
                 "(/app)\\n\\n' "
                 "$i $((i > 200 ? 1000000 : 1)); done >%d.txt",
                 200 + heavy, heavy);
    const cJSON *a = shell_json("hotprof import --json 8.txt"),
                *b = shell_json("hotprof import --json 12.txt");
    assert_contains(warning_with(a, "unequal"), "worth 8,");
    const cJSON *total =
        hp_json_get(shell_json("hotprof compare --json %s %s", hp_json_text(a, "run_id"),
                               hp_json_text(b, "run_id")),
                    "total");
    cr_assert_str_neq(hp_json_text(total, "verdict"), "regressed");
    cr_assert_gt(hp_json_number(total, "margin_pct"), 50);
}
