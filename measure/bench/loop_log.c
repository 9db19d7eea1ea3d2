#include "measure/bench/loop_log.h"

#include <errno.h>
#include <sys/mman.h>

#include "profile/selection.h"

enum {
    NOTABLE_PCT = 5,
    // Of the ring, what the program may overwrite while we search it.
    UNSAFE_SPANS = 1 << 16,
};

struct hp_error *hp_loop_filter_open(struct hp_loop_filter *out)
{
    HP_AUTO_FD int fd = memfd_create("hotprof-loops", MFD_CLOEXEC);
    void *log = fd < 0 || ftruncate(fd, sizeof(struct hp_loop_log)) < 0
                    ? MAP_FAILED
                    : mmap(NULL, sizeof(struct hp_loop_log), PROT_READ, MAP_SHARED, fd, 0);
    if (log == MAP_FAILED)
        return hp_error_from_errno(errno, "cannot share memory with the benchmarks");
    *out = (struct hp_loop_filter){.fd = hp_move_fd(&fd), .log = log};
    return NULL;
}

void hp_loop_filter_deinit(struct hp_loop_filter *filter)
{
    if (!filter->log)
        return;
    hp_map_deinit(&filter->benchmark_of_pid);
    munmap((void *)filter->log, sizeof(*filter->log));
    close(filter->fd);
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

bool hp_loop_filter_keeps(void *filter, const struct hp_event *sample)
{
    struct hp_loop_filter *loops = filter;
    const struct hp_loop_span *span = find_span(loops->log, sample);
    if (span)
        hp_map_put(&loops->benchmark_of_pid, sample->pid, 0, span->benchmark + 1ULL);
    return span;
}

void hp_loop_filter_finish(const struct hp_loop_filter *filter, bool sees_kernel,
                           struct hp_run *run)
{
    struct hp_profile *profile = run->profile;
    HP_EACH (thread, profile->threads) {
        uint64_t index = hp_map_get(&filter->benchmark_of_pid, thread->pid, 0) - 1;
        if (index < run->benchmarks->rows.count)
            thread->name = thread->process_name =
                hp_intern(&profile->strings, run->benchmarks->rows.items[index].name);
    }
    double whole_ns = 0, unsampled_ns = 0;
    HP_EACH (benchmark, run->benchmarks->rows) {
        HP_SCOPED(hp_selection_deinit)
        struct hp_selection loop = hp_select_benchmark(run, benchmark);
        whole_ns += loop.account.whole_weight;
        unsampled_ns += loop.account.missed_weight;
        double pct = hp_account_pct(&loop.account, loop.account.missed_weight);
        if (pct >= NOTABLE_PCT)
            hp_fix(hp_warn(&run->notes, sees_kernel ? HP_NOTE_UNSAMPLED : HP_NOTE_KERNEL_UNSEEN,
                           "%s: %.0f%% of its loop is in no sample.%s", benchmark->name, pct,
                           sees_kernel ? "" : " Time in the kernel was not visible."),
                   sees_kernel ? "lower {frequency}, or use a less busy machine"
                               : "run as root or with CAP_PERFMON");
    }
    struct hp_event_totals *event = &profile->events.items[0];
    event->lost_weight = fmin(event->lost_weight, unsampled_ns);
    double unexplained_ns = unsampled_ns - event->lost_weight;
    event->kernel_unseen_weight = sees_kernel ? 0 : unexplained_ns;
    event->unsampled_weight = sees_kernel ? unexplained_ns : 0;
    run->cpu_seconds = whole_ns / 1e9;
}
