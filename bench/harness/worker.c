#include "bench/harness/worker.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/lines.h"
#include "base/text.h"
#include "bench/harness/stepper.h"
#include "bench/harness/stopwatch.h"

// Only a loop that was optimised away gets this far within a batch.
static const double MOST_ITERATIONS = 1e9;

enum {
    STEPPED_ITERATIONS = 64
};

enum phase {
    SETTING_UP,
    WARMING_UP,
    MEASURING,
    STEPPING, // through two more batches, whose difference is that of the iterations alone
    STEPPING_AGAIN,
    TEARING_DOWN
};

struct hp_bench {
    const struct hp_benchmark *benchmark;
    struct hp_lines *driver; // NULL for a single unmeasured iteration
    enum phase phase;
    bool paused, was_resumed;
    long timed_batches, untimed_batches;
    double body_instructions; // of one iteration; NaN unless it was stepped through
    const char *status;       // "failed" or "skipped", once it has given up
    char *reason;
    double items, bytes;

    int cpu; // to wait on, so that each turn starts where the last one ended; or -1
    double batch_ns, iterations;
    struct hp_stopwatch pace; // runs through pauses too
    double turn_left_ns;
    HP_VEC(struct hp_timed_batch) batches; // of this turn

    struct hp_stopwatch watch;
    struct hp_counters *counters;
    double counted_iterations, loop_cpu_ns;
};

static bool is_stepping(const struct hp_bench *bench)
{
    return bench->phase == STEPPING || bench->phase == STEPPING_AGAIN;
}

static void give_up(struct hp_bench *bench, const char *status, const char *reason)
{
    if (is_stepping(bench))
        hp_stepper_stop();
    hp_stopwatch_stop(&bench->watch);
    bench->phase = TEARING_DOWN;
    if (bench->status)
        return;
    bench->status = status;
    bench->reason = hp_strdup(reason ? reason : "no reason was given");
}

void hp_bench_fail(struct hp_bench *bench, const char *reason)
{
    give_up(bench, "failed", reason);
}

void hp_bench_skip(struct hp_bench *bench, const char *reason)
{
    give_up(bench, "skipped", reason);
}

int64_t hp_bench_argument(const struct hp_bench *bench)
{
    return bench->benchmark->argument;
}

void *hp_bench_context(const struct hp_bench *bench)
{
    return bench->benchmark->context;
}

void hp_bench_set_items(struct hp_bench *bench, double items_per_iteration)
{
    bench->items = items_per_iteration;
}

void hp_bench_set_bytes(struct hp_bench *bench, double bytes_per_iteration)
{
    bench->bytes = bytes_per_iteration;
}

void hp_bench_pause(struct hp_bench *bench)
{
    hp_stopwatch_stop(&bench->watch);
    bench->paused = true;
}

static bool in_loop(const struct hp_bench *bench)
{
    return bench->phase == WARMING_UP || bench->phase == MEASURING;
}

void hp_bench_resume(struct hp_bench *bench)
{
    bench->paused = false;
    bench->was_resumed |= in_loop(bench);
    if (in_loop(bench))
        hp_stopwatch_start(&bench->watch);
}

// Moves to `cpu` if that is allowed. Returns whether it did, and then `*before` undoes it. The
// benchmark itself never runs pinned, since the threads that it starts would be too.
static bool pin(int cpu, cpu_set_t *before)
{
    if (cpu < 0 || sched_getaffinity(0, sizeof(*before), before) < 0 || !CPU_ISSET(cpu, before))
        return false;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof(only), &only) == 0;
}

// Ends the process if the driver has gone.
static cJSON *await_request(struct hp_lines *driver)
{
    cJSON *request;
    while (!(request = hp_lines_receive(driver, INT64_MAX)))
        if (driver->ended)
            _exit(EXIT_FAILURE);
    return request;
}

static void end_turn(struct hp_bench *bench)
{
    hp_stopwatch_stop(&bench->watch);
    HP_AUTO(cJSON) cJSON *answer = hp_json_object();
    cJSON *batches = hp_json_add_array(answer, "batches");
    HP_EACH (batch, bench->batches)
        hp_json_add(batches, NULL, hp_timed_batch_encode(batch));
    bench->batches.count = 0;

    cpu_set_t before;
    bool pinned = pin(bench->cpu, &before);
    hp_lines_send(bench->driver, answer);
    HP_AUTO(cJSON) cJSON *request = await_request(bench->driver);
    if (pinned)
        sched_setaffinity(0, sizeof(before), &before);
    bench->phase = hp_equal(hp_json_text(request, "do"), "measure") ? MEASURING
                   : hp_json_bool(request, "step")                  ? STEPPING
                                                                    : TEARING_DOWN;
    bench->turn_left_ns = hp_json_number(request, "for_ns");
    bench->watch.counters = bench->counters;
}

// Calibration never ends: a body whose first iterations were slow gets longer batches later.
static void end_batch(struct hp_bench *bench)
{
    hp_stopwatch_stop(&bench->pace);
    double elapsed_ns = hp_timed_batch_undisturbed_ns(&bench->pace.total);
    struct hp_timed_batch batch = bench->watch.total;
    batch.iterations = bench->iterations;
    bench->watch.total = bench->pace.total = (struct hp_timed_batch){0};
    bench->loop_cpu_ns += fmin(batch.cpu_ns, batch.wall_ns);
    bool too_short = elapsed_ns < bench->batch_ns / 2 && bench->iterations < MOST_ITERATIONS;
    if (too_short)
        bench->iterations =
            fmin(ceil(bench->iterations * fmin(10, bench->batch_ns / elapsed_ns)), MOST_ITERATIONS);

    // A batch that is merely quick still counts, or a body of uneven cost would seem slower.
    if (bench->phase == MEASURING) {
        bench->counted_iterations += batch.iterations;
        ++*(batch.spans ? &bench->timed_batches : &bench->untimed_batches);
    } else {
        bench->batches.count = 0;
    }
    HP_PUSH(bench->batches, batch);
    if (!too_short)
        bench->turn_left_ns -= fmax(elapsed_ns, bench->batch_ns / 2);
    if (!too_short && !(bench->turn_left_ns > 0))
        end_turn(bench);
}

static uint64_t next_stepped_batch(struct hp_bench *bench)
{
    long instructions = hp_stepper_stop();
    if (bench->phase == STEPPING_AGAIN) {
        bench->body_instructions = (instructions - bench->body_instructions) / STEPPED_ITERATIONS;
        bench->phase = TEARING_DOWN;
        return 0;
    }
    bench->body_instructions = instructions;
    bench->phase = STEPPING_AGAIN;
    return 2L * STEPPED_ITERATIONS;
}

static uint64_t next_timed_batch(struct hp_bench *bench)
{
    hp_stopwatch_lap(&bench->watch);
    if (bench->phase == TEARING_DOWN)
        hp_bench_fail(bench, "it has more than one HP_BENCH_LOOP");
    else if (bench->phase == SETTING_UP)
        bench->phase = WARMING_UP;
    else if (bench->driver)
        end_batch(bench);
    else
        bench->phase = TEARING_DOWN;
    if (bench->phase == TEARING_DOWN)
        return 0;
    if (bench->phase == STEPPING)
        return STEPPED_ITERATIONS;

    uint64_t iterations = bench->iterations;
    hp_stopwatch_start(&bench->pace);
    if (!bench->paused)
        hp_stopwatch_start(&bench->watch);
    return iterations;
}

uint64_t hp_bench_next(struct hp_bench *bench)
{
    uint64_t iterations = is_stepping(bench) ? next_stepped_batch(bench) : next_timed_batch(bench);
    if (is_stepping(bench))
        hp_stepper_start();
    return iterations;
}

static void run(struct hp_bench *bench)
{
    bench->iterations = 1;
    bench->items = bench->bytes = bench->body_instructions = NAN;
    bench->benchmark->function(bench);
    if (bench->phase == SETTING_UP)
        hp_bench_fail(bench, "it returned without running HP_BENCH_LOOP");
    else if (bench->phase != TEARING_DOWN)
        hp_bench_fail(bench, "it left HP_BENCH_LOOP early, by break, return or goto");
    else if (bench->untimed_batches > (bench->was_resumed ? bench->timed_batches : 0))
        hp_bench_fail(bench, "its timer stayed paused: each hp_bench_pause() needs an "
                             "hp_bench_resume() before the work that is to be timed");
}

struct hp_error *hp_worker_run_once(const struct hp_benchmark *benchmark)
{
    struct hp_bench bench = {.benchmark = benchmark};
    run(&bench);
    HP_AUTO_FREE char *reason = bench.reason;
    return bench.status && hp_equal(bench.status, "failed")
               ? hp_error_create(HP_ERROR_FAILED, "%s failed: %s", benchmark->name, reason)
               : NULL;
}

static struct hp_loop_log *map_loop_log(void)
{
    HP_AUTO_FD int fd = hp_take_inherited_fd(HP_BENCH_LOOP_LOG_FD);
    void *log = mmap(NULL, sizeof(struct hp_loop_log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return log == MAP_FAILED ? NULL : log;
}

static void run_repetition(struct hp_lines *driver, const struct hp_benchmark *benchmark,
                           const cJSON *request, cJSON *answer)
{
    struct hp_bench bench = {
        .benchmark = benchmark,
        .driver = driver,
        .cpu = fmax(hp_json_number(request, "cpu"), -1),
        .batch_ns = hp_json_number(request, "batch_ns"),
        .turn_left_ns = hp_json_number(request, "warmup_ns"),
        .watch = {.log = map_loop_log(),
                  .pid = getpid(),
                  .benchmark = fmax(hp_json_number(request, "index"), 0)},
    };
    // Opened before the set-up, so that the threads which it starts are counted too.
    HP_AUTO_VEC hp_counter_groups groups = hp_groups_decode(hp_json_get(request, "counters"));
    HP_AUTO(hp_error)
    struct hp_error *error = groups.count ? hp_counters_open(&groups, NULL, &bench.counters) : NULL;
    cpu_set_t before;
    if (pin(bench.cpu, &before))
        sched_setaffinity(0, sizeof(before), &before);
    prctl(PR_SET_NAME, benchmark->name);
    run(&bench);

    HP_AUTO_FREE char *reason = bench.reason;
    if (bench.status) {
        hp_json_add_string(answer, "status", bench.status);
        hp_json_add_string(answer, "reason", reason);
    }
    hp_json_add_number(answer, "items", bench.items);
    hp_json_add_number(answer, "bytes", bench.bytes);
    hp_json_add_bool(answer, "unoptimised", benchmark->unoptimised);
    hp_json_add_number(answer, "body_instructions", bench.body_instructions);
    hp_json_add_number(answer, "loop_cpu_ns", bench.loop_cpu_ns);
    hp_json_add_string(answer, "counters_error", error ? error->message : NULL);
    if (bench.watch.counters) {
        hp_stopwatch_read_counters(&bench.watch, &groups);
        hp_json_add(answer, "counts", hp_counts_encode(&groups));
        hp_json_add_number(answer, "counted_iterations", bench.counted_iterations);
    }
    hp_counters_destroy(bench.counters);
    free(bench.batches.items);
}

int hp_worker_serve(int fd)
{
    signal(SIGINT, SIG_IGN); // the driver decides what Ctrl-C does
    HP_SCOPED(hp_lines_deinit) struct hp_lines driver = {.fd = fd};
    HP_AUTO(cJSON) cJSON *request = await_request(&driver);
    HP_AUTO(cJSON) cJSON *answer = hp_json_object();
    const struct hp_benchmark *benchmark = hp_catalogue_find(hp_json_text(request, "name"));
    if (hp_equal(hp_json_text(request, "do"), "list")) {
        hp_json_add(answer, "names", hp_catalogue_names());
    } else if (benchmark) {
        run_repetition(&driver, benchmark, request, answer);
    } else {
        hp_json_add_string(answer, "status", "failed");
        hp_json_add_string(answer, "reason", "a second start of the program did not register it");
    }
    fflush(NULL);
    return hp_lines_send(&driver, answer) ? EXIT_SUCCESS : EXIT_FAILURE;
}
