#include "store/tables.h"

#include "base/text.h"

#define MEMBERS(row, ...)                                                                          \
    (struct hp_layout)                                                                             \
    {                                                                                              \
#row, sizeof(struct row), .members = { __VA_ARGS__ }                                       \
    }
#define COLUMNS(name, type, columns)                                                               \
    (struct hp_layout)                                                                             \
    {                                                                                              \
        name, sizeof(type), columns, .column_count = HP_COUNT(columns)                             \
    }
#define TIME(member, coding) HP_COLUMN(hp_span, member, coding, .limit = HP_LATEST_TIME_NS)

struct stored_note {
    const char *code, *cause, *fix;
};

static const struct hp_member note_members[] = {
    HP_MEMBER(stored_note, code), HP_MEMBER(stored_note, cause), HP_MEMBER(stored_note, fix), {0}};
static const struct hp_column span_columns[] = {
    TIME(start_ns, DELTA),     TIME(length_ns, PLAIN),  TIME(run_ns, PLAIN),
    TIME(preempted_ns, PLAIN), TIME(blocked_ns, PLAIN), TIME(slices, PLAIN),
    TIME(longest_ns, PLAIN),
};
#define FINDING(member, coding, ...) HP_COLUMN(hp_finding, member, coding, __VA_ARGS__)
static const struct hp_column finding_columns[] = {
    FINDING(kind, PLAIN, .limit = HP_FINDING_KIND_COUNT),
    FINDING(function, INTERNED),
    FINDING(file, OPTIONAL),
    FINDING(line, PLAIN),
    FINDING(callee, OPTIONAL),
    FINDING(samples, PLAIN),
    FINDING(accesses, PLAIN),
    FINDING(cache_lines, PLAIN),
    FINDING(pages, PLAIN),
    FINDING(spread_bytes, PLAIN),
    FINDING(cache_bytes, PLAIN),
    FINDING(bytes_per_second, PLAIN),
    FINDING(pattern, PLAIN, .limit = HP_PATTERN_COUNT),
    FINDING(stores, PLAIN, .limit = 2),
    FINDING(data_kind, PLAIN, .limit = HP_DATA_KIND_COUNT),
    FINDING(data, OPTIONAL),
    FINDING(call_bytes, PLAIN),
    FINDING(contended, PLAIN),
    FINDING(threads, PLAIN),
    FINDING(writers, PLAIN),
    FINDING(line_offset, DELTA),
    FINDING(written_offsets, PLAIN),
    FINDING(read_offsets, PLAIN),
    FINDING(measured, PLAIN),
    FINDING(missed, PLAIN),
    FINDING(mean_cycles, PLAIN),
};
static const struct hp_column cpu_columns[] = {{.size = sizeof(unsigned)}};
static const struct hp_column series_columns[] = {{.size = sizeof(double)}};

static void transfer_notes(struct hp_codec *codec, hp_notes *notes)
{
    HP_AUTO_VEC HP_VEC(struct stored_note) rows = {0};
    HP_EACH (note, *notes)
        HP_PUSH(rows, {hp_note_names[note->code], note->cause, note->fix});
    HP_CODEC_TABLE(codec, MEMBERS(stored_note, note_members), rows);
    for (size_t i = 0; !codec->out && i < HP_MIN(rows.count, HP_MOST_STORED_NOTES); i++) {
        const struct stored_note *row = &rows.items[i];
        size_t code = hp_text_index(row->code ? row->code : "", hp_note_names, HP_NOTE_CODE_COUNT);
        HP_PUSH(*notes,
                {code < HP_NOTE_CODE_COUNT ? code : HP_NOTE_OTHER,
                 hp_strdup(row->cause ? row->cause : ""), row->fix ? hp_strdup(row->fix) : NULL});
    }
}

static void transfer_utilisation(struct hp_codec *codec, struct hp_utilisation **pointer)
{
    if (!hp_codec_row(codec, &MEMBERS(hp_utilisation, hp_utilisation_members), pointer))
        return;
    struct hp_utilisation *utilisation = *pointer;
    HP_CODEC_TABLE(codec, MEMBERS(hp_process_use, hp_process_use_members), utilisation->processes);
    HP_CODEC_TABLE(codec, MEMBERS(hp_frequency_use, hp_frequency_use_members),
                   utilisation->frequencies);
    HP_CODEC_TABLE(codec, MEMBERS(hp_thread_use, hp_thread_use_members), utilisation->threads);
    HP_EACH (thread, utilisation->threads) {
        HP_CODEC_TABLE(codec, COLUMNS("CPUs", unsigned, cpu_columns), thread->cpus);
        HP_CODEC_TABLE(codec, COLUMNS("spans", struct hp_span, span_columns), thread->spans);
    }
}

static void transfer_topdown(struct hp_codec *codec, struct hp_topdown **topdown)
{
    if (!hp_codec_row(codec, &MEMBERS(hp_topdown, hp_topdown_members), topdown))
        return;
    HP_CODEC_TABLE(codec, MEMBERS(hp_topdown_tree, hp_topdown_tree_members), (*topdown)->trees);
    HP_EACH (tree, (*topdown)->trees)
        HP_CODEC_TABLE(codec, MEMBERS(hp_topdown_metric, hp_topdown_metric_members), tree->metrics);
}

static void transfer_memory(struct hp_codec *codec, hp_memory_tables *tables)
{
    struct hp_column columns[2 + HP_MEMORY_COUNTER_COUNT] = {
        HP_COLUMN(hp_memory_row, tid, DELTA), HP_COLUMN(hp_memory_row, location, DELTA)};
    for (size_t i = 0; i < HP_MEMORY_COUNTER_COUNT; i++)
        columns[2 + i] =
            (struct hp_column){offsetof(struct hp_memory_row, counts) + i * sizeof(uint64_t),
                               .size = sizeof(uint64_t)};
    HP_CODEC_TABLE(codec, MEMBERS(hp_memory_table, hp_memory_table_members), *tables);
    HP_EACH (table, *tables)
        HP_CODEC_TABLE(codec, COLUMNS("memory counts", struct hp_memory_row, columns), table->rows);
}

static void transfer_benchmarks(struct hp_codec *codec, struct hp_bench_results **results)
{
    if (!hp_codec_row(codec, &MEMBERS(hp_bench_results, hp_bench_results_members), results))
        return;
    HP_CODEC_TABLE(codec,
                   MEMBERS(hp_bench_result, hp_bench_outcome_members, hp_bench_figure_members),
                   (*results)->rows);
    const struct hp_layout series = COLUMNS("repetitions", double, series_columns);
    HP_EACH (row, (*results)->rows) {
        hp_codec_row(codec, &MEMBERS(hp_bench_counters, hp_bench_counters_members), &row->counters);
        transfer_topdown(codec, &row->topdown);
        HP_CODEC_TABLE(codec, series, row->by_repetition.time_ns);
        HP_CODEC_TABLE(codec, series, row->by_repetition.cpu_ns);
        HP_CODEC_TABLE(codec, series, row->by_repetition.iterations);
    }
}

static void transfer_waits(struct hp_codec *codec, struct hp_waits **waits)
{
    static const struct hp_column head[] = {
        HP_COLUMN(hp_waits, seconds_per_weight, PLAIN),
        HP_COLUMN(hp_waits, moments.tick_ns, PLAIN, .limit = HP_LATEST_TIME_NS)};
    static const struct hp_column causes[] = {
        HP_COLUMN(hp_wait_cause, kind, PLAIN, .limit = HP_WAIT_KIND_COUNT),
        HP_COLUMN(hp_wait_cause, gap, PLAIN, .limit = HP_WAIT_GAP_COUNT),
        HP_COLUMN(hp_wait_cause, object, INTERNED),
        HP_COLUMN(hp_wait_cause, awaits_work, PLAIN, .limit = 2),
        HP_COLUMN(hp_wait_cause, holder, DELTA),
        HP_COLUMN(hp_wait_cause, holder_inferred, PLAIN, .limit = 2),
        HP_COLUMN(hp_wait_cause, outside_holder, INTERNED),
    };
    static const struct hp_column samples[] = {
        HP_COLUMN(hp_sample, thread, DELTA), HP_COLUMN(hp_sample, stack, DELTA),
        HP_COLUMN(hp_sample, count, PLAIN), HP_COLUMN(hp_sample, weight, PLAIN)};
    static const struct hp_column moments[] = {
        HP_COLUMN(hp_moment, sample, DELTA), HP_COLUMN(hp_moment, tick, DELTA),
        HP_COLUMN(hp_moment, count, PLAIN), HP_COLUMN(hp_moment, weight, PLAIN),
        HP_COLUMN(hp_moment, more_ticks, PLAIN)};
    if (!hp_codec_row(codec, &COLUMNS("waits", struct hp_waits, head), waits))
        return;
    HP_CODEC_TABLE(codec, COLUMNS("causes of waits", struct hp_wait_cause, causes),
                   (*waits)->causes);
    HP_CODEC_TABLE(codec, COLUMNS("stacks of waits", struct hp_sample, samples), (*waits)->samples);
    HP_CODEC_TABLE(codec, COLUMNS("times of waits", struct hp_moment, moments),
                   (*waits)->moments.rows);
}

static void transfer_topdown_samples(struct hp_codec *codec, struct hp_topdown *topdown)
{
    static const struct hp_column hits[] = {
        HP_COLUMN(hp_topdown_hit, source, PLAIN), HP_COLUMN(hp_topdown_hit, tid, DELTA),
        HP_COLUMN(hp_topdown_hit, location, DELTA), HP_COLUMN(hp_topdown_hit, count, PLAIN)};
    if (!topdown)
        return;
    HP_CODEC_TABLE(codec, MEMBERS(hp_topdown_source, hp_topdown_source_members), topdown->sources);
    HP_CODEC_TABLE(codec, COLUMNS("top-down samples", struct hp_topdown_hit, hits), topdown->hits);
}

void hp_tables_transfer(struct hp_codec *codec, struct hp_run *run)
{
    transfer_notes(codec, &run->notes);
    HP_CODEC_TABLE(codec, MEMBERS(hp_repeat, hp_repeat_members), run->repeats);
    transfer_utilisation(codec, &run->utilisation);
    transfer_topdown(codec, &run->topdown);
    transfer_memory(codec, &run->memory);
    transfer_benchmarks(codec, &run->benchmarks);
    transfer_waits(codec, &run->waits);
    HP_CODEC_TABLE(codec, COLUMNS("findings", struct hp_finding, finding_columns), run->findings);
    transfer_topdown_samples(codec, run->topdown);
}

static bool utilisation_is_sound(const struct hp_utilisation *utilisation)
{
    bool sound = utilisation->first_recorded_ns < HP_LATEST_TIME_NS;
    HP_EACH (thread, utilisation->threads)
        sound &= thread->process == HP_NO_PROCESS ||
                 (size_t)thread->process < utilisation->processes.count;
    return sound;
}

const char *hp_tables_find_fault(const struct hp_run *run)
{
    const struct hp_profile *profile = run->profile;
    HP_EACH (repeat, run->repeats)
        if (!profile || repeat->thread_end > profile->threads.count)
            return "repeats";
    if (run->waits && (!profile || !hp_waits_are_sound(run->waits, profile)))
        return "waits";
    HP_EACH (table, run->memory)
        HP_EACH (row, table->rows)
            if (!profile || row->location >= profile->locations.count)
                return "memory counts";
    HP_EACH (finding, run->findings)
        if (finding->line && !finding->file)
            return "findings";
    for (size_t i = 0; profile && i < profile->samples.count; i++)
        if (profile->samples.items[i].finding > run->findings.count)
            return "findings";
    for (size_t i = 0; run->benchmarks && i < run->benchmarks->rows.count; i++) {
        const struct hp_bench_result *row = &run->benchmarks->rows.items[i];
        if (!row->name || !row->status || (row->topdown && !hp_topdown_is_sound(row->topdown)))
            return "benchmarks";
    }
    if (run->topdown && !hp_topdown_is_sound(run->topdown))
        return "top-down values";
    for (size_t i = 0; run->topdown && i < run->topdown->hits.count; i++)
        if (!profile || run->topdown->hits.items[i].location >= profile->locations.count)
            return "top-down samples";
    return run->utilisation && !utilisation_is_sound(run->utilisation) ? "thread times" : NULL;
}
