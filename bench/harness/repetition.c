#include "bench/harness/repetition.h"

#include <math.h>
#include <sched.h>

#include "base/clock.h"
#include "bench/harness/floors.h"

// A batch is shorter than the scheduler's time slice, so most run undisturbed on a busy machine.
// A turn has several, since the first finds the caches as the other build left them.
static const double BATCH_NS = 1e6, PAIRED_BATCH_NS = 4e5, PAIRED_TURN_NS = 1e6;
static const double MEASURE_NS = 2e7, PAIRED_MEASURE_NS = 2.4e7;
static const double LEAD_IN_STEP_NS = 3e6, LONGEST_LEAD_IN_NS = 6e6;

struct runner {
    struct hp_series *series;
    struct hp_worker_process process;
    struct hp_timed_batch total;
    double own_ns;              // of all its batches
    hp_numbers wall_ns, cpu_ns; // of one iteration, in each batch
    double alone_ns;            // of one iteration, at the end of the warm-up
};

struct repetition {
    const struct hp_session *session;
    struct hp_trial *trial;
    struct runner runners[HP_SIDES];
    bool paired;
    int cpu;
};

static void repetition_deinit(struct repetition *repetition)
{
    for (int side = 0; side < HP_SIDES; side++) {
        struct runner *runner = &repetition->runners[side];
        hp_worker_process_deinit(&runner->process);
        free(runner->wall_ns.items);
        free(runner->cpu_ns.items);
    }
}

static cJSON *new_request(const char *action)
{
    cJSON *request = hp_json_object();
    hp_json_add_string(request, "do", action);
    return request;
}

static void start(struct repetition *repetition, enum hp_side side)
{
    const struct hp_session *session = repetition->session;
    struct runner *runner = &repetition->runners[side];
    struct hp_failure *failure = &runner->series->failure;
    if (failure->status)
        return;
    HP_AUTO(cJSON) cJSON *request = new_request("start");
    hp_json_add_string(request, "name", repetition->trial->name);
    hp_json_add_number(request, "index", repetition->trial - session->trials.items);
    hp_json_add_number(request, "batch_ns", repetition->paired ? PAIRED_BATCH_NS : BATCH_NS);
    hp_json_add_number(request, "warmup_ns", session->options->warmup_seconds * 1e9);
    hp_json_add_number(request, "cpu", repetition->cpu);
    hp_json_add(request, "counters", hp_groups_encode(&session->counting.groups));
    hp_worker_process_start(&runner->process, &session->programs[side], failure);
    double timeout_seconds = session->options->timeout_seconds + session->options->warmup_seconds;
    HP_AUTO(cJSON)
    cJSON *answer = hp_worker_process_ask(&runner->process, request, timeout_seconds,
                                          "in its set-up or first iterations", failure);
    struct hp_timed_batch last =
        hp_timed_batch_decode(cJSON_GetArrayItem(hp_json_get(answer, "batches"), 0));
    runner->alone_ns = hp_timed_batch_undisturbed_ns(&last) / last.iterations;
}

// Returns the turn's typical time of an iteration, or NaN if the benchmark has failed.
static double take_turn(struct repetition *repetition, enum hp_side side, double for_ns)
{
    struct runner *runner = &repetition->runners[side];
    double lead_in_ns = repetition->paired ? repetition->trial->lead_in_ns : 0;
    for_ns += lead_in_ns;
    HP_AUTO(cJSON) cJSON *request = new_request("measure");
    hp_json_add_number(request, "for_ns", for_ns);
    HP_AUTO(cJSON)
    cJSON *answer = hp_worker_process_ask(
        &runner->process, request, repetition->session->options->timeout_seconds + for_ns / 1e9,
        "in its timed loop", &runner->series->failure);
    HP_AUTO_VEC hp_numbers times = {0};
    const cJSON *batches = hp_json_get(answer, "batches");
    int to_skip = cJSON_GetArraySize(batches) * lead_in_ns / for_ns;
    HP_EACH_JSON (encoded, batches) {
        if (to_skip-- > 0)
            continue;
        struct hp_timed_batch batch = hp_timed_batch_decode(encoded);
        hp_timed_batch_add(&runner->total, &batch);
        runner->own_ns += hp_timed_batch_own_ns(&batch);
        HP_PUSH(runner->wall_ns, batch.wall_ns / batch.iterations);
        HP_PUSH(runner->cpu_ns, batch.cpu_ns / batch.iterations);
        HP_PUSH(times, hp_timed_batch_undisturbed_ns(&batch) / batch.iterations);
    }
    return hp_estimate_median(&times).value;
}

// Returns the median logarithm of the ratio. The order is AB BA AB, so neither is always second.
static double alternate(struct repetition *repetition, enum hp_side first, double for_ns)
{
    HP_AUTO_VEC hp_numbers log_ratios = {0};
    int64_t began_ns = hp_now_ns();
    do {
        double time_ns[HP_SIDES];
        time_ns[first] = take_turn(repetition, first, PAIRED_TURN_NS);
        time_ns[!first] = take_turn(repetition, !first, PAIRED_TURN_NS);
        first = !first;
        double log_ratio = log(time_ns[HP_SIDE_OURS] / time_ns[HP_SIDE_OTHER]);
        if (!isfinite(log_ratio))
            return NAN;
        HP_PUSH(log_ratios, log_ratio);
    } while (hp_now_ns() - began_ns < for_ns);
    return hp_estimate_median(&log_ratios).value;
}

// A working set that lives in the core's own caches is evicted by every turn of the other build,
// and would be timed cold. One repetition is evidence enough only if the effect is gross.
static void adapt_lead_in(const struct repetition *repetition)
{
    struct hp_trial *trial = repetition->trial;
    double product = 1;
    for (int side = 0; side < HP_SIDES; side++) {
        const struct runner *runner = &repetition->runners[side];
        product *= hp_estimate_median(&runner->wall_ns).value / runner->alone_ns;
    }
    HP_PUSH(trial->crowding, sqrt(product));
    if (hp_estimate_median(&trial->crowding).value > 1.2 + 0.8 / trial->crowding.count) {
        trial->lead_in_ns = fmin(trial->lead_in_ns + LEAD_IN_STEP_NS, LONGEST_LEAD_IN_NS);
        trial->crowding.count = 0;
    }
}

static double own_mean_ns(const struct runner *runner)
{
    return runner->own_ns / runner->total.iterations;
}

static void finish(struct repetition *repetition, enum hp_side side)
{
    const struct hp_session *session = repetition->session;
    struct runner *runner = &repetition->runners[side];
    struct hp_series *series = runner->series;
    HP_AUTO(cJSON) cJSON *request = new_request("finish");
    HP_EACH (time_ns, runner->wall_ns)
        series->fastest_ns = fmin(series->fastest_ns, *time_ns);
    hp_json_add_bool(request, "step", hp_series_seems_empty(series, session));
    HP_AUTO(cJSON)
    cJSON *answer =
        hp_worker_process_ask(&runner->process, request, session->options->timeout_seconds,
                              "after its timed loop", &series->failure);
    if (!answer)
        return;
    hp_worker_process_await_exit(&runner->process, fmin(session->options->timeout_seconds, 1));

    hp_timed_batch_add(&series->total, &runner->total);
    HP_EACH (time_ns, runner->wall_ns)
        HP_PUSH(series->batch_ns, *time_ns);
    HP_PUSH(series->repetition_ns, hp_estimate_median(&runner->wall_ns).value);
    HP_PUSH(series->repetition_cpu_ns, hp_estimate_median(&runner->cpu_ns).value);
    HP_PUSH(series->repetition_own_ns, own_mean_ns(runner));
    HP_PUSH(series->repetition_iterations, runner->total.iterations);
    series->loop_cpu_ns += hp_json_number(answer, "loop_cpu_ns");
    series->items = hp_json_number(answer, "items");
    series->bytes = hp_json_number(answer, "bytes");
    series->unoptimised = hp_json_bool(answer, "unoptimised");
    series->has_body |= hp_json_number(answer, "body_instructions") > 0.9;
    hp_count_totals_add(&series->counts, &session->counting, answer);
    if (!series->counters_error && hp_json_string(answer, "counters_error"))
        series->counters_error = hp_strdup(hp_json_string(answer, "counters_error"));
}

void hp_repetition_run(const struct hp_session *session, struct hp_trial *trial)
{
    struct hp_series *ours = &trial->series[HP_SIDE_OURS], *other = &trial->series[HP_SIDE_OTHER];
    HP_SCOPED(repetition_deinit)
    struct repetition repetition = {
        .session = session,
        .trial = trial,
        .runners = {{ours, .process = HP_WORKER_PROCESS_INIT},
                    {other, .process = HP_WORKER_PROCESS_INIT}},
        .paired = !ours->failure.status && !other->failure.status,
    };
    repetition.cpu = repetition.paired ? sched_getcpu() : -1;
    enum hp_side first =
        repetition.paired ? trial->log_ratios.count % HP_SIDES : ours->failure.status != NULL;
    int64_t began_ns = hp_now_ns();
    start(&repetition, first);
    start(&repetition, !first);

    // A long set-up earns a longer measurement.
    double earned_ns = fmin(hp_now_ns() - began_ns - session->options->warmup_seconds * 1e9,
                            session->options->seconds * 1e9 / (2 * HP_FEWEST_FOR_INTERVAL));
    double log_ratio =
        repetition.paired ? alternate(&repetition, first, fmax(PAIRED_MEASURE_NS, earned_ns)) : NAN;
    for (int side = 0; side < HP_SIDES; side++)
        if (!repetition.runners[side].wall_ns.count)
            take_turn(&repetition, side, fmax(MEASURE_NS, earned_ns));
    finish(&repetition, first);
    finish(&repetition, !first);
    if (isfinite(log_ratio) && !ours->failure.status && !other->failure.status) {
        HP_PUSH(trial->log_ratios, log_ratio);
        for (int side = 0; side < HP_SIDES; side++)
            HP_PUSH(trial->paired_own_ns[side], own_mean_ns(&repetition.runners[side]));
        adapt_lead_in(&repetition);
    }
    trial->spent_seconds += (hp_now_ns() - began_ns) / 1e9;
}
