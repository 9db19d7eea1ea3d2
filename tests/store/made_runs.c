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
        HP_PUSH(profile->modules, {text(m), text(m), text(m), number(m), number(m),
                                   below(m, HP_MODULE_UNKNOWN + 1), below(m, HP_GAP_UNMAPPED + 1)});
        HP_PUSH(profile->functions,
                {text(m), text(m), text(m), number(m), below(m, m->size), below(m, 2)});
        HP_PUSH(profile->frames, {text(m), number(m), below(m, m->size)});
        unsigned first = below(m, m->size);
        HP_PUSH(profile->locations,
                {below(m, m->size), number(m), first, 1 + below(m, HP_MIN(3, m->size - first))});
    }
}

static void add_samples(struct maker *m)
{
    struct hp_profile *profile = m->profile;
    for (unsigned i = 0; i < m->size; i++) {
        HP_PUSH(profile->events, {text(m), 1 / (number(m) + 1.0), number(m), number(m) / 3.0,
                                  number(m) / 3.0, number(m) / 3.0, number(m) / 3.0});
        HP_PUSH(profile->stacks, {below(m, profile->stacks.count), below(m, m->size)});
        HP_PUSH(profile->threads, {number(m), number(m), text(m), text(m)});
        HP_PUSH(profile->samples, {below(m, 2) ? 0 : below(m, m->size), below(m, m->size),
                                   HP_STACK_ROOTS + below(m, m->size), number(m), number(m)});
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
        hp_json_add_string(run->warnings, NULL, text(m));
        hp_json_add_number(hp_json_add_object(run->sections, text(m)), text(m), below(m, 1000));
        hp_run_add_metric(run, text(m), i ? number(m) / 7.0 : NAN, text(m));
    }
    add_code(m);
    add_samples(m);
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
              SAME(too_deep_weight));
    SAME_ROWS(p, q, modules, SAME_TEXT(name); SAME_TEXT(path); SAME_TEXT(build_id); SAME(mtime_ns);
              SAME(size); SAME(kind); SAME(gap));
    SAME_ROWS(p, q, functions, SAME_TEXT(name); SAME_TEXT(signature); SAME_TEXT(file); SAME(line);
              SAME(module); SAME(unnamed));
    SAME_ROWS(p, q, frames, SAME_TEXT(file); SAME(line); SAME(function));
    SAME_ROWS(p, q, locations, SAME(module); SAME(address); SAME(first_frame); SAME(frame_count));
    SAME_ROWS(p, q, stacks, SAME(parent); SAME(location));
    SAME_ROWS(p, q, threads, SAME(pid); SAME(tid); SAME_TEXT(name); SAME_TEXT(process_name));
    SAME_ROWS(p, q, samples, SAME(event); SAME(thread); SAME(stack); SAME(count); SAME(weight));
}

static void assert_same_metrics(const struct hp_run *p, const struct hp_run *q)
{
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
    cr_assert(cJSON_Compare(a->warnings, b->warnings, true));
    cr_assert(cJSON_Compare(a->sections, b->sections, true));
    assert_same_metrics(a, b);
    cr_assert_eq(!a->profile, !b->profile);
    if (a->profile && b->profile)
        assert_same_profile(a->profile, b->profile);
}
