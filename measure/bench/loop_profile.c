#include "measure/bench/loop_profile.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>

#include "base/bench_link.h"
#include "measure/pipeline.h"
#include "profile/hotspots.h"
#include "report/scope.h"
#include "sampler/sampler.h"
#include "symbolize/builder.h"

enum {
    USUAL_ROWS = 5,
    NOTABLE_PCT = 5,
    // Of the ring, what the program may overwrite while we search it.
    UNSAFE_SPANS = 1 << 16,
};

struct hp_loop_profile {
    int log_fd;
    const struct hp_loop_log *log;
    struct hp_sampler *sampler;
    struct hp_builder *builder;
    struct hp_map benchmark_of_pid; // its index plus one
};

struct hp_error *hp_loop_profile_create(struct hp_loop_profile **out)
{
    HP_AUTO_FD int fd = memfd_create("hotprof-loops", MFD_CLOEXEC);
    void *log = fd < 0 || ftruncate(fd, sizeof(struct hp_loop_log)) < 0
                    ? MAP_FAILED
                    : mmap(NULL, sizeof(struct hp_loop_log), PROT_READ, MAP_SHARED, fd, 0);
    if (log == MAP_FAILED)
        return hp_error_from_errno(errno, "cannot share memory with the benchmarks");
    *out = HP_NEW(struct hp_loop_profile);
    **out = (struct hp_loop_profile){.log_fd = hp_move_fd(&fd), .log = log};
    return NULL;
}

void hp_loop_profile_destroy(struct hp_loop_profile *profile)
{
    if (!profile)
        return;
    hp_sampler_destroy(profile->sampler);
    hp_builder_destroy(profile->builder);
    hp_map_deinit(&profile->benchmark_of_pid);
    munmap((void *)profile->log, sizeof(*profile->log));
    close(profile->log_fd);
    free(profile);
}

int hp_loop_profile_log_fd(const struct hp_loop_profile *profile)
{
    return profile->log_fd;
}

// The span that holds the event, or NULL.
static const struct hp_loop_span *find_span(const struct hp_loop_log *log,
                                            const struct hp_event *event)
{
    uint64_t high = log->count, low = high - HP_MIN(high, HP_LOOP_LOG_SPANS - UNSAFE_SPANS);
    const struct hp_loop_span *found = NULL;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        const struct hp_loop_span *span = &log->spans[middle % HP_LOOP_LOG_SPANS];
        if (span->start_ns <= event->time_ns) {
            found = span;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found && found->pid == event->pid && event->time_ns < found->end_ns ? found : NULL;
}

static void consume(void *context, const struct hp_event *event)
{
    struct hp_loop_profile *profile = context;
    if (event->type == HP_EVENT_SAMPLE) {
        const struct hp_loop_span *span = find_span(profile->log, event);
        if (!span)
            return;
        hp_map_put(&profile->benchmark_of_pid, event->pid, 0, span->benchmark + 1ULL);
    }
    hp_builder_add(profile->builder, event);
}

static void preview(void *profile, const struct hp_event *event)
{
    hp_builder_preview(((struct hp_loop_profile *)profile)->builder, event);
}

static void catch_up(void *profile)
{
    hp_builder_pause(((struct hp_loop_profile *)profile)->builder);
}

// On the clock even where there is a PMU, whose counters the benchmarks are using.
struct hp_error *hp_loop_profile_start(struct hp_loop_profile *profile, const struct hp_call *call,
                                       const struct hp_target *target, struct hp_run *run)
{
    const struct hp_sampler_options options = {
        .event = "cpu-clock", .rate_hz = hp_json_number(call->args, hp_param_frequency.name)};
    HP_TRY(hp_sampler_create(&options, target, &profile->sampler));
    run->profile = hp_profile_create();
    hp_profile_add_event(run->profile, hp_sampler_event(profile->sampler)->name);
    profile->builder = hp_builder_create(run->profile, true);
    return hp_sampler_start(profile->sampler,
                            (struct hp_event_sink){preview, consume, catch_up, profile});
}

static void add_hotspots(const struct hp_selection *selection, const struct hp_account *account,
                         size_t most, cJSON *rows)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(selection);
    for (size_t i = 0; i < HP_MIN(hotspots.count, most); i++) {
        const struct hp_hotspot *hot = &hotspots.items[i];
        const struct hp_function *function = &profile->functions.items[hot->function];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", function->name);
        hp_json_add_rounded(row, "self_pct", hp_account_pct(account, hot->self_weight), 2);
        hp_json_add_rounded(row, "total_pct", hp_account_pct(account, hot->total_weight), 2);
        hp_json_add_string(row, "module", profile->modules.items[function->module].name);
        hp_json_add_string(row, "file", hot->hot_line ? hot->hot_file : NULL);
        hp_json_add_number(row, "line", hot->hot_line ? hot->hot_line : NAN);
    }
}

struct loop_time {
    double sampled_ns, unsampled_ns;
};

// Shares are of the loop's whole CPU time, unless the samples fall short of it only by chance.
static struct loop_time describe(const struct hp_selection *selection, const struct hp_run *run,
                                 size_t most_rows, cJSON *row)
{
    struct loop_time time = {0};
    uint64_t samples = 0;
    HP_EACH (sample, run->profile->samples) {
        if (hp_selection_has(selection, sample)) {
            time.sampled_ns += sample->weight;
            samples += sample->count;
        }
    }
    double missing_ns = hp_json_number(row, "loop_cpu_seconds") * 1e9 - time.sampled_ns;
    if (missing_ns > 3 * sqrt(samples + 1.0) * 1e9 / run->rate_hz)
        time.unsampled_ns = missing_ns;

    const struct hp_account account = {.whole_weight = time.sampled_ns + time.unsampled_ns};
    cJSON *json = hp_json_add_object(row, "profile");
    hp_json_add_number(json, "samples", samples);
    hp_json_add_rounded(json, "unsampled_pct", hp_account_pct(&account, time.unsampled_ns), 2);
    add_hotspots(selection, &account, most_rows, hp_json_add_array(json, "functions"));
    return time;
}

void hp_loop_profile_finish(struct hp_loop_profile *profile, const struct hp_call *call,
                            struct hp_run *run, cJSON *benchmarks)
{
    hp_sampler_stop(profile->sampler);
    hp_builder_finish(profile->builder);
    hp_sampler_account(profile->sampler, run);
    struct hp_profile *samples = run->profile;
    HP_AUTO_FREE bool *selected = hp_alloc(samples->threads.count, sizeof(*selected));
    const struct hp_selection selection = {.profile = samples, .threads = selected};
    bool sees_kernel = !hp_sampler_event(profile->sampler)->attr.exclude_kernel;

    struct loop_time whole = {0};
    uint64_t number = 0;
    cJSON *row;
    cJSON_ArrayForEach (row, benchmarks) {
        const char *name = hp_intern(&samples->strings, hp_json_text(row, "name"));
        number++;
        for (size_t i = 0; i < samples->threads.count; i++) {
            struct hp_thread *thread = &samples->threads.items[i];
            selected[i] = hp_map_get(&profile->benchmark_of_pid, thread->pid, 0) == number;
            if (selected[i])
                thread->name = thread->process_name = name;
        }
        struct loop_time time =
            describe(&selection, run, hp_report_row_limit(call, USUAL_ROWS), row);
        whole.sampled_ns += time.sampled_ns;
        whole.unsampled_ns += time.unsampled_ns;
        double unsampled_pct = hp_json_number(hp_json_get(row, "profile"), "unsampled_pct");
        if (unsampled_pct >= NOTABLE_PCT)
            hp_json_add_format(run->warnings, NULL, "%s: %.0f%% of its loop is in no sample. %s",
                               name, unsampled_pct,
                               sees_kernel ? "Fix: lower -F, or use a less busy machine."
                                           : "Time in the kernel was not visible. Fix: run as root "
                                             "or with CAP_PERFMON.");
    }

    // The sampler's account covers the set-up too; the profile's must not.
    struct hp_event_totals *event = &samples->events.items[0];
    event->lost_weight = fmin(event->lost_weight, whole.unsampled_ns);
    double unexplained_ns = whole.unsampled_ns - event->lost_weight;
    event->kernel_unseen_weight = sees_kernel ? 0 : unexplained_ns;
    event->unsampled_weight = sees_kernel ? unexplained_ns : 0;
    run->cpu_seconds = (whole.sampled_ns + whole.unsampled_ns) / 1e9;
}
