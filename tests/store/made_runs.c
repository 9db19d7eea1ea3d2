#include "tests/store/made_runs.h"

#include <math.h>

#include "store/filter.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

struct maker {
    uint64_t state;
    unsigned size;
    struct hp_profile *profile;
};

// Of any magnitude, so that varints of every length occur.
static uint64_t number(struct maker *maker)
{
    unsigned shift = random_below(&maker->state, 64);
    return random_next(&maker->state) >> shift;
}

static uint64_t below(struct maker *maker, uint64_t limit)
{
    return random_below(&maker->state, limit);
}

static const char *text(struct maker *maker)
{
    char bytes[12];
    random_fill(&maker->state, bytes, sizeof(bytes));
    return hp_intern_bytes(&maker->profile->strings, bytes, below(maker, sizeof(bytes)));
}

static void add_code(struct maker *m)
{
    struct hp_profile *profile = m->profile;
    for (unsigned i = 0; i < m->size; i++) {
        HP_PUSH(profile->modules,
                {text(m),
                 text(m),
                 text(m),
                 number(m),
                 number(m),
                 below(m, HP_MODULE_UNKNOWN + 1),
                 below(m, HP_GAP_COUNT),
                 {below(m, HP_RUNTIME_COUNT), number(m), below(m, HP_DEBUG_GAP_COUNT),
                  below(m, HP_DEBUG_ROLE_COUNT), text(m), .pid = 0}});
        HP_PUSH(profile->functions, {text(m), text(m), text(m), number(m), below(m, m->size),
                                     below(m, 2), .folded = text(m)});
        HP_PUSH(profile->frames, {text(m), number(m), below(m, m->size)});
        unsigned first = below(m, m->size);
        HP_PUSH(profile->locations, {below(m, m->size), number(m), first,
                                     1 + below(m, HP_MIN(3, m->size - first)), HP_DOUBT_NONE});
    }
}

static void add_samples(struct maker *m)
{
    struct hp_profile *profile = m->profile;
    for (unsigned i = 0; i < m->size; i++) {
        HP_PUSH(profile->events,
                {text(m), 1 / (number(m) + 1.0), number(m), number(m) / 3.0, number(m) / 3.0,
                 number(m) / 3.0, number(m) / 3.0, number(m) / 3.0, .skids = below(m, 2)});
        HP_PUSH(profile->stacks, {below(m, profile->stacks.count), below(m, m->size)});
        HP_PUSH(profile->threads, {number(m), number(m), text(m), text(m), below(m, m->size + 1)});
        HP_PUSH(profile->processes, {number(m), number(m), text(m), below(m, 2) ? text(m) : NULL,
                                     number(m) / 4, number(m) / 4});
        HP_PUSH(profile->samples,
                {below(m, 2) ? 0 : below(m, m->size), below(m, m->size),
                 HP_STACK_ROOTS + below(m, m->size), number(m), number(m),
                 below(m, 2) ? 0 : HP_STACK_ROOTS + below(m, m->size), below(m, m->size + 1)});
    }
}

static void add_findings(struct maker *m, struct hp_run *run)
{
    for (unsigned i = 0; i < m->size; i++)
        HP_PUSH(run->findings, {below(m, HP_FINDING_KIND_COUNT), hp_intern(&run->strings, text(m)),
                                hp_intern(&run->strings, text(m)), number(m),
                                .data = below(m, 2) ? hp_intern(&run->strings, text(m)) : NULL,
                                .spread_bytes = number(m), .pattern = below(m, HP_PATTERN_COUNT),
                                .line_offset = -number(m), .written_offsets = number(m),
                                .mean_cycles = number(m)});
}

static void add_times(struct maker *m, struct hp_run *run)
{
    m->profile->moments.tick_ns = HP_FINEST_TICK_NS << below(m, 4);
    struct hp_utilisation *sums = run->utilisation = HP_NEW(struct hp_utilisation);
    sums->resolution_ns = HP_FINEST_SPAN_NS;
    for (unsigned i = 0; i < m->size; i++) {
        const struct hp_sample *sample = &m->profile->samples.items[i];
        HP_PUSH(m->profile->moments.rows, {i, below(m, 1 << 20), sample->count, sample->weight, 0});
        HP_PUSH(sums->threads,
                {number(m), HP_NO_PROCESS, .name = hp_intern(&sums->names, text(m))});
        int64_t run_ns = 1 + below(m, 1 << 30);
        hp_utilisation_add(sums, &sums->threads.items[i],
                           (struct hp_span){below(m, 1 << 30), run_ns, run_ns, .slices = 1});
    }
}

static void add_waits(struct maker *m, struct hp_run *run)
{
    struct hp_profile *profile = m->profile;
    struct hp_waits *waits = run->waits = HP_NEW(struct hp_waits);
    waits->seconds_per_weight = 1 / (number(m) + 1.0);
    waits->moments.tick_ns = HP_FINEST_TICK_NS << below(m, 4);
    uint32_t module =
        HP_PUSH(profile->modules, {text(m), text(m), text(m), .kind = HP_MODULE_WAIT});
    for (unsigned i = 0; i < m->size; i++) {
        HP_PUSH(waits->causes,
                {below(m, HP_WAIT_KIND_COUNT), below(m, HP_WAIT_GAP_COUNT),
                 hp_intern(&run->strings, text(m)), below(m, 2), below(m, profile->stacks.count),
                 below(m, 2), hp_intern(&run->strings, text(m))});
        uint32_t location =
            HP_PUSH(profile->locations, {module, i, below(m, m->size), .frame_count = 1});
        uint32_t stack = HP_PUSH(profile->stacks, {below(m, m->size), location});
        HP_PUSH(waits->samples, {.thread = below(m, m->size), stack, number(m), number(m)});
        HP_PUSH(waits->moments.rows,
                {i, below(m, 1 << 20), number(m), number(m), below(m, 1 << 20)});
    }
}

struct hp_run *random_run(uint64_t seed, unsigned size)
{
    struct maker maker = {seed, size, hp_profile_create()}, *m = &maker;
    struct hp_run *run = hp_run_create(text(m), text(m), text(m));
    run->profile = m->profile;
    run->started_ns = number(m) >> 2;
    run->wall_seconds = number(m) / 7.0;
    run->cpu_seconds = below(m, 2) ? NAN : number(m) / 7.0;
    run->system_wide = below(m, 2);
    run->ending = below(m, HP_ENDING_INTERRUPTED + 1);
    run->ending_code = number(m);
    run->rate_hz = number(m);
    run->stack_bytes = number(m);
    for (int i = 0; i < 3; i++) {
        hp_json_add_string(run->labels, text(m), text(m));
        struct hp_note *note = hp_warn(&run->notes, below(m, HP_NOTE_CODE_COUNT), "%s", text(m));
        if (i)
            hp_fix(note, "{top=0} %s", text(m));
        HP_PUSH(run->repeats, {number(m) / 7.0, number(m) / 7.0, number(m), below(m, size + 1),
                               number(m), number(m), number(m), number(m)});
        hp_run_add_metric(run, text(m), i ? number(m) / 7.0 : NAN, text(m));
    }
    add_code(m);
    add_samples(m);
    add_times(m, run);
    add_findings(m, run);
    add_waits(m, run);
    return run;
}

struct hp_run *plain_run(const char *id, const char *process, double hours_ago, const char *labels)
{
    struct hp_run *run = hp_run_create("record", process, process);
    if (id)
        snprintf(run->id, sizeof(run->id), "%s", id);
    run->started_ns = hp_time_ago_ns(3600 * hours_ago);
    cJSON_Delete(run->labels);
    run->labels = hp_allocated(cJSON_Parse(labels));
    return run;
}

// By bits, so that NaN equals NaN.
static bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

#define SAME(field) cr_assert(same_bits(&a->field, &b->field, sizeof(a->field)), #field)
#define SAME_OPTIONAL(field)                                                                       \
    cr_assert_str_eq(a->field ? a->field : "(none)", b->field ? b->field : "(none)")
#define SAME_TEXT(field) cr_assert(hp_equal(a->field, b->field), #field)

// Runs the checks with `a` and `b` as each pair of rows.
#define SAME_ROWS(left, right, table, ...)                                                         \
    do {                                                                                           \
        cr_assert_eq((left)->table.count, (right)->table.count, #table);                           \
        for (size_t i = 0; i < (left)->table.count; i++) {                                         \
            __auto_type a = &(left)->table.items[i];                                               \
            __auto_type b = &(right)->table.items[i];                                              \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

static void assert_same_profile(const struct hp_profile *p, const struct hp_profile *q)
{
    SAME_ROWS(p, q, events, SAME_TEXT(name); SAME(seconds_per_weight); SAME(lost_samples);
              SAME(lost_weight); SAME(kernel_unseen_weight); SAME(unsampled_weight);
              SAME(too_deep_weight); SAME(skids));
    SAME_ROWS(p, q, modules, SAME_TEXT(name); SAME_TEXT(path); SAME_TEXT(build_id); SAME(mtime_ns);
              SAME(size); SAME(kind); SAME(gap); SAME(evidence.runtime); SAME(evidence.traits);
              SAME(evidence.debug_gap); SAME(evidence.debug_role);
              SAME_OPTIONAL(evidence.debug_path));
    SAME_ROWS(p, q, functions, SAME_TEXT(name); SAME_TEXT(signature); SAME_TEXT(file); SAME(line);
              SAME(module); SAME(unnamed); SAME_OPTIONAL(folded));
    SAME_ROWS(p, q, frames, SAME_TEXT(file); SAME(line); SAME(function));
    SAME_ROWS(p, q, locations, SAME(module); SAME(address); SAME(first_frame); SAME(frame_count));
    SAME_ROWS(p, q, stacks, SAME(parent); SAME(location));
    SAME_ROWS(p, q, threads, SAME(pid); SAME(tid); SAME_TEXT(name); SAME_TEXT(process_name);
              SAME(life));
    SAME_ROWS(p, q, processes, SAME(pid); SAME(parent); SAME_TEXT(name);
              cr_assert(a->command ? hp_equal(a->command, b->command) : !b->command);
              SAME(started_ns); SAME(ended_ns));
    cr_assert_eq(p->moments.tick_ns, q->moments.tick_ns);
    SAME_ROWS(p, q, moments.rows, SAME(sample); SAME(tick); SAME(count); SAME(weight));
    SAME_ROWS(p, q, samples, SAME(event); SAME(thread); SAME(stack); SAME(count); SAME(weight);
              SAME(fell_on); SAME(finding));
}

static void assert_same_spans(const struct hp_thread_use *p, const struct hp_thread_use *q)
{
    SAME_ROWS(p, q, spans, cr_assert(same_bits(a, b, sizeof(*a))));
}

static void assert_same_waits(const struct hp_waits *p, const struct hp_waits *q)
{
    cr_assert(p->seconds_per_weight == q->seconds_per_weight &&
              p->moments.tick_ns == q->moments.tick_ns);
    SAME_ROWS(p, q, causes, SAME(kind); SAME(gap); SAME_TEXT(object); SAME(awaits_work);
              SAME(holder); SAME(holder_inferred); SAME_TEXT(outside_holder));
    SAME_ROWS(p, q, samples, SAME(thread); SAME(stack); SAME(count); SAME(weight));
    SAME_ROWS(p, q, moments.rows, SAME(sample); SAME(tick); SAME(count); SAME(weight);
              SAME(more_ticks));
}

static void assert_same_tables(const struct hp_run *p, const struct hp_run *q)
{
    SAME_ROWS(p, q, notes, SAME(code); SAME_TEXT(cause);
              cr_assert(a->fix && b->fix ? hp_equal(a->fix, b->fix) : a->fix == b->fix));
    SAME_ROWS(p, q, repeats, SAME(cpu_seconds); SAME(wall_seconds); SAME(weight); SAME(thread_end));
    cr_assert_eq(!p->utilisation, !q->utilisation);
    if (p->utilisation && q->utilisation)
        SAME_ROWS(p, q, utilisation->threads, SAME(tid); SAME_TEXT(name); SAME(run_ns);
                  assert_same_spans(a, b));
    SAME_ROWS(p, q, findings, SAME(kind); SAME_TEXT(function); SAME_TEXT(file); SAME(line);
              cr_assert(a->data && b->data ? hp_equal(a->data, b->data) : a->data == b->data);
              SAME(spread_bytes); SAME(pattern); SAME(line_offset); SAME(written_offsets);
              SAME(mean_cycles));
    cr_assert_eq(!p->waits, !q->waits);
    if (p->waits && q->waits)
        assert_same_waits(p->waits, q->waits);
    SAME_ROWS(p, q, metrics, SAME_TEXT(name); SAME_TEXT(unit); SAME(value));
}

void assert_same_run(const struct hp_run *a, const struct hp_run *b)
{
    SAME_TEXT(id);
    SAME_TEXT(kind);
    SAME_TEXT(command);
    SAME_TEXT(process_name);
    SAME(started_ns);
    SAME(wall_seconds);
    SAME(cpu_seconds);
    SAME(system_wide);
    SAME(ending);
    SAME(ending_code);
    SAME(rate_hz);
    SAME(stack_bytes);
    cr_assert(cJSON_Compare(a->labels, b->labels, true));
    assert_same_tables(a, b);
    cr_assert_eq(!a->profile, !b->profile);
    if (a->profile && b->profile)
        assert_same_profile(a->profile, b->profile);
}
