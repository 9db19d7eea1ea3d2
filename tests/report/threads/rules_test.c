// trace_processor's rules, each on a trace of a few events.
#include "tests/report/threads/traces.h"

#define TREE(time, entries) AT(time, "2{" entries "}")
#define SNAPSHOT(fields) PACKET("10:2 6{" fields "}")
#define CLOCK(id, time) "1{1:" #id " 2:" #time "} "
#define INSTANT "11{9:3}"

static int64_t window_of(const char *notation)
{
    return read_trace(notation)->window_ns;
}

static const char *process_of_5(const char *notation, const char *name)
{
    const struct hp_utilisation *trace = read_trace(notation);
    return process_of(trace, thread_called(trace, 5, name));
}

Test(slices, the_first_compact_switch_opens_none)
{
    const struct hp_utilisation *trace =
        read_trace(BUNDLE(0, "4{5'a' 5'b' 1[1000 100 200] 2[0 0 1] 3[5 6 5] 6[0 1 0]}"));
    cr_assert_eq(thread_called(trace, 6, "b")->run_ns, 200);
    cr_assert_eq(thread_called(trace, 5, "a")->slices, 1);
    cr_assert_eq(thread_called(trace, 5, "a")->open_slices, 1);
    cr_assert_eq(trace->window_ns, 200);
}

Test(slices, a_switch_from_the_wrong_thread_leaves_one_open_and_counts_as_a_loss)
{
    const struct hp_utilisation *trace = read_trace(BUNDLE(0, SWITCH(10, 0, 5) SWITCH(20, 7, 6)));
    cr_assert_eq(thread_called(trace, 5, "t5")->run_ns, 0);
    cr_assert_eq(thread_called(trace, 5, "t5")->open_slices, 1);
    cr_assert_eq(trace->lost_events, 1);
}

Test(slices, the_state_divides_waiting_into_preempted_and_blocked)
{
    // 1024 marks preemption in old kernels, as 256 does in new ones.
    const struct hp_thread_use *thread = thread_called(
        read_trace(BUNDLE(0, "4{5'a' 1[1 1 10 20 10 40 10 80 10 160] 2[0 0 256 0 1024 0 2 0 32 0] "
                             "3[0 5 0 5 0 5 0 5 0 6] 6[0 0 0 0 0 0 0 0 0 0]}")),
        5, "a");
    cr_assert_eq(thread->run_ns, 40);
    cr_assert_eq(thread->preempted_ns, 60);
    cr_assert_eq(thread->blocked_ns, 80);
}

Test(start, events_before_tracing_started_are_dropped_unless_the_buffer_was_kept)
{
    cr_assert_eq(window_of(TWO_SLICES AT(1500, "69{2:1}")), 1000);
    cr_assert_eq(window_of(TWO_SLICES AT(1500, "69{2:1}") PACKET("34{1:1 8:1}")), 2000);
}

Test(start, events_before_every_cpu_was_recorded_make_no_slices)
{
    static const char *const traces[] = {
        TWO_SLICES BUNDLE(1, "9:1500" EVENT(500, 0, "11{1:9 2:1}")) BUNDLE(1, "9:2500"),
        TWO_SLICES BUNDLE(1, "10:1500" EVENT(500, 0, "11{1:9 2:1}")),
    };
    for (size_t i = 0; i < HP_COUNT(traces); i++) {
        const struct hp_utilisation *trace = read_trace(traces[i]);
        cr_assert_eq(trace->threads.count, 2); // 6 and the idle task
        cr_assert_eq(thread_called(trace, 6, "t6")->run_ns, 1000);
        cr_assert_eq(trace->frequencies.count, 0);
        cr_assert_eq(trace->window_ns, 2500);
    }
}

Test(length, is_right_for_more_events_than_are_kept)
{
    HP_AUTO_FREE char *wakings = hp_alloc(300000, 2);
    for (size_t i = 0; i < 2 * 300000 - 1; i++)
        wakings[i] = "1 "[i % 2];
    HP_AUTO_FREE char *trace =
        hp_format(TWO_SLICES BUNDLE(0, "4{7[5000 %s]}")
                      BUNDLE(1, EVENT(400, 5, "17{}") EVENT(600, 5, "17{}")) AT(500, "69{2:1}"),
                  wakings);
    cr_assert_eq(window_of(trace), 305000 - 600);
}

Test(length, unknown_fields_are_skipped_at_every_level)
{
    cr_assert_eq(window_of(TWO_SLICES "7'new' 8:1 " PACKET("999{1:1} 998:2")
                               BUNDLE(0, "99'new' " SWITCH(4000, 0, 5))),
                 3000);
}

Test(clocks, a_packet_is_converted_by_the_latest_snapshot_before_it)
{
#define TWO_SNAPSHOTS SNAPSHOT(CLOCK(3, 100) CLOCK(6, 5100)) SNAPSHOT(CLOCK(3, 200) CLOCK(6, 7200))
    cr_assert_eq(window_of(TWO_SNAPSHOTS TWO_SLICES AT(50, "58:3 " INSTANT)), 4050);
    cr_assert_eq(window_of(TWO_SNAPSHOTS TWO_SLICES AT(199, "58:3 " INSTANT)), 4199);
    cr_assert_eq(window_of(TWO_SNAPSHOTS TWO_SLICES AT(200, "10:2 59{58:3} " INSTANT)), 6200);
}

Test(clocks, ftrace_is_converted_to_another_primary_clock)
{
    cr_assert_eq(window_of(SNAPSHOT(CLOCK(3, 10000) CLOCK(6, 0) "2:3")
                               TWO_SLICES AT(14000, "58:3 " INSTANT)),
                 3000);
}

Test(clocks, a_sequence_has_its_own_incremental_clock)
{
    cr_assert_eq(window_of(SNAPSHOT(CLOCK(3, 0) CLOCK(6, 1000))
                               SNAPSHOT(CLOCK(3, 2000) "1{1:64 2:7 3:1 4:1000}")
                                   TWO_SLICES AT(1, "10:2 58:64 " INSTANT)
                                       AT(2, "10:2 58:64 " INSTANT) AT(9, "10:3 58:64 " INSTANT)),
                 5000);
}

Test(clocks, bundles_on_the_global_clock_carry_their_own_snapshot)
{
    cr_assert_eq(window_of(BUNDLE(0, "5:2 6:0 7:5000" SWITCH(1000, 0, 5)) AT(6500, INSTANT)), 500);
}

Test(length, spans_data_but_not_bookkeeping)
{
    static const struct {
        const char *trace;
        int64_t window_ns;
    } cases[] = {
        {TWO_SLICES AT(9000, "7{1{1:1 2:5}}"), 8000},
        {TWO_SLICES AT(9000, "7{9:9000}"), 2000},
        {TWO_SLICES AT(9000, "9{1{1:5 2:5}}"), 8000},
        {TWO_SLICES AT(9000, "38{1:5}"), 8000},
        {TWO_SLICES AT(9000, "40{2{2:1}}"), 999000},
        {TWO_SLICES AT(9000, "66{2:7 3:5 4:1}"), 8000},
        {TWO_SLICES AT(9000, "66{18:1}"), 2000},
        {TWO_SLICES AT(9000, "10:2 13:2 " INSTANT), 2000},
        {TWO_SLICES TREE(9000, PROCESS(5, 1, "a")), 2000},
        {TWO_SLICES AT(900, "69{2:1}") AT(500, "76{1{1:1 2:2 3:7}}"), 2500},
        {TWO_SLICES AT(500, "76{5{1:1}}"), 2000},
        {TWO_SLICES AT(1, "39{1{5:9000}}") SNAPSHOT(CLOCK(1, 200) CLOCK(6, 100)), 7900},
        {TWO_SLICES BUNDLE(1, EVENT(9000, 5, "17{}")), 8000},
        {TWO_SLICES BUNDLE(0, "4{7[9000]}"), 8000},
        {TWO_SLICES BUNDLE(1, "4{7[9000]}"), 2000},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        cr_assert_eq(window_of(cases[i].trace), cases[i].window_ns, "%s", cases[i].trace);
}

Test(processes, a_late_link_of_any_kind_covers_earlier_slices)
{
    static const char *const traces[] = {
        TWO_SLICES TREE(9000, "2{1:5 3:7}"),
        TWO_SLICES AT(9000, "60{1:1 4{1:7 2:5}}"),
        TWO_SLICES AT(9000, "66{2:7 3:5}"),
        TWO_SLICES AT(9000, "39{1{2:7 3:5}}"),
        TWO_SLICES BUNDLE(1, EVENT(9000, 5, "3{2'B|7|draw'}")),
        TWO_SLICES BUNDLE(1, EVENT(9000, 5, "3{2'E|7\n'}")),
        TWO_SLICES BUNDLE(1, EVENT(9000, 5, "331{1:1 3:7}")),
        TWO_SLICES BUNDLE(1, EVENT(9000, 5, "348{1:7 5:66}")),
        TWO_SLICES BUNDLE(1, EVENT(10, 8, "235{1:5 3:0x10000}")) TREE(9000, "2{1:8 3:7}"),
    };
    for (size_t i = 0; i < HP_COUNT(traces); i++)
        cr_assert_str_eq(process_of_5(traces[i], "t5"), "7 ?", "%s", traces[i]);
    cr_assert_str_eq(process_of_5(TWO_SLICES BUNDLE(1, EVENT(9, 5, "3{2'C|7|n|1'}")), "t5"),
                     "none");
}

Test(processes, a_tid_under_another_pid_is_a_new_thread)
{
    const struct hp_utilisation *trace = read_trace(TWO_SLICES TREE(10, "2{1:5 2'old' 3:7}") TREE(
        3500, "2{1:5 2'new' 3:8}") BUNDLE(0, SWITCH(4000, 0, 5)));
    cr_assert_str_eq(process_of(trace, thread_called(trace, 5, "old")), "7 ?");
    cr_assert_str_eq(process_of(trace, thread_called(trace, 5, "new")), "8 ?");
}

Test(processes, a_pid_under_another_parent_is_a_new_process)
{
#define FIRST TWO_SLICES TREE(10, PROCESS(5, 1, "first"))
    cr_assert_str_eq(process_of_5(FIRST TREE(3500, PROCESS(5, 1, "second")), "t5"), "5 second");
    cr_assert_str_eq(process_of_5(FIRST TREE(3500, PROCESS(5, 9, "second")), "t5"), "5 first");
}

Test(processes, are_named_by_their_first_argument)
{
    static const char *const cases[][2] = {
        {TWO_SLICES TREE(1, "1{1:5 2:1 3'/my bin/a' 3'-v'}"), "5 /my bin/a"},
        {TWO_SLICES TREE(1, PROCESS(5, 1, "nginx: worker")), "5 nginx:"},
        {TWO_SLICES TREE(1, PROCESS(5, 2, "kworker/1:2-events")), "5 kworker/1:2"},
        {TWO_SLICES TREE(1, "1{1:5 2:1}"), "none"},
        {FIRST AT(20, "60{1:1 3{1:5 6'described'}}"), "5 first"},
        {TWO_SLICES AT(20, "60{1:1 3{1:5 6'described'}}"), "5 described"},
        {FIRST BUNDLE(1, EVENT(20, 5, "236{1:5 3'renamed'}")), "5 renamed"},
        {FIRST BUNDLE(1, EVENT(20, 5, "236{3'renamed'}")), "5 renamed"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        cr_assert_str_eq(process_of_5(cases[i][0], "t5"), cases[i][1]);
}

Test(threads, a_name_gives_way_only_to_a_better_source)
{
#define LISTED TREE(20, "2{1:5 2'listed' 3:5}")
    thread_called(read_trace(TWO_SLICES LISTED), 5, "listed");
    thread_called(read_trace(TWO_SLICES LISTED AT(10, "60{1:1 4{1:5 2:5 5'own'}}")), 5, "own");
    thread_called(read_trace(TWO_SLICES BUNDLE(1, EVENT(9000, 0, "20{1'woken' 2:5}"))), 5, "woken");
}

Test(frequency, is_also_weighted_by_time)
{
    const struct hp_utilisation *trace =
        read_trace(TWO_SLICES BUNDLE(0, EVENT(1000, 0, "11{1:100 2:1}")) AT(2500, "7{11[7 500]}"));
    const struct hp_frequency_use *frequency = &trace->frequencies.items[1];
    assert_near(frequency->sum_khz / frequency->readings, 300, 0);
    assert_near(hp_frequency_mean_khz(frequency), 200, 1e-9);
}

Test(losses, are_the_kernels_count_over_the_trace)
{
    cr_assert_eq(read_trace(TWO_SLICES BUNDLE(1, "3:1"))->lost_events, 1);
    cr_assert_eq(read_trace(TWO_SLICES PACKET("34{1:1 2{3:10}}") PACKET("34{1:2 2{3:40} 2{8:2}}"))
                     ->lost_events,
                 32);
}
