#include "report/html/tracks.h"

#include "report/run/processes.h"

enum {
    MOST_TITLES = 200,
    TITLE_WIDTH = 40
};

struct track {
    uint32_t pid, tid;
    const char *name, *process;
    const hp_spans *spans; // or NULL
    bool is_shown;
};

typedef HP_VEC(struct track) tracks;

static void add_scheduled(const struct hp_report *report, tracks *all, struct hp_map *by_tid)
{
    const struct hp_utilisation *whole = report->run->utilisation;
    HP_SCOPED(hp_map_deinit) struct hp_map listed = {0};
    HP_EACH (thread, report->utilisation->threads)
        hp_map_put(&listed, thread->tid, 0, true);
    HP_EACH (thread, whole->threads) {
        if (!thread->tid)
            continue;
        const struct hp_process_use *process = hp_utilisation_process(whole, thread);
        size_t index =
            HP_PUSH(*all, {process ? process->pid : 0, thread->tid, thread->name,
                           process ? process->name : NULL, &thread->spans,
                           !report->focus.threads && hp_map_get(&listed, thread->tid, 0)});
        if (!hp_map_get(by_tid, thread->tid, 0))
            hp_map_put(by_tid, thread->tid, 0, index + 1);
    }
}

// Ids differ from repeat to repeat, so there the n-th thread of a name joins the first repeat's.
static uint32_t *add_sampled(const struct hp_report *report, tracks *all, struct hp_map *by_tid)
{
    const struct hp_run *run = report->run;
    const struct hp_profile *profile = run->profile;
    uint32_t *track_of = hp_alloc(profile->threads.count, sizeof(*track_of));
    HP_SCOPED(hp_map_deinit) struct hp_map namesakes = {0}, by_name = {0};
    for (size_t i = 0, repeat = 0; i < profile->threads.count; i++) {
        while (repeat + 1 < hp_run_repeat_count(run) && i >= hp_run_thread_end(run, repeat))
            repeat++;
        const struct hp_thread *thread = &profile->threads.items[i];
        struct track track = {thread->pid, thread->tid, thread->name, thread->process_name,
                              .is_shown = !report->focus.threads};
        track.process = run->benchmarks ? NULL : track.process;
        uint64_t name = hp_pair(hp_string_id(thread->process_name), hp_string_id(thread->name)),
                 rank = hp_weights_add(&namesakes, name, repeat, 1);
        // A benchmark's loops are threads by name alone.
        track_of[i] = repeat || !thread->tid || run->benchmarks
                          ? HP_FIND_OR_PUSH(&by_name, name, run->benchmarks ? 1 : rank, *all, track)
                          : HP_FIND_OR_PUSH(by_tid, thread->tid, 0, *all, track);
        hp_map_put(&by_name, name, rank, track_of[i] + 1);
        all->items[track_of[i]].is_shown |= report->focus.threads && report->focus.threads[i];
    }
    return track_of;
}

static int64_t microseconds(int64_t ns)
{
    return (ns + 500) / 1000;
}

static void pack_spans(const tracks *all, struct hp_packing *packing)
{
    HP_AUTO_VEC hp_spans spans = {0};
    HP_EACH (track, *all)
        for (size_t i = 0; track->spans && i < track->spans->count; i++)
            HP_PUSH(spans, track->spans->items[i]);
    HP_PACK(packing, "tracks", "spans", *all, row->spans ? row->spans->count : 0);
    HP_PACK(packing, "spans", "gap", spans,
            microseconds(row->start_ns) - (row > spans.items ? microseconds(row[-1].start_ns) +
                                                                   microseconds(row[-1].length_ns)
                                                             : 0));
    HP_PACK(packing, "spans", "length", spans, microseconds(row->length_ns));
    HP_PACK(packing, "spans", "running", spans, microseconds(row->run_ns));
    HP_PACK(packing, "spans", "runnable", spans, microseconds(row->preempted_ns));
    HP_PACK(packing, "spans", "blocked", spans, microseconds(row->blocked_ns));
}

static void pack_titles(const hp_process_shares *processes, const tracks *all,
                        struct hp_packing *packing)
{
    HP_SCOPED(hp_map_deinit) struct hp_map titles = {0};
    for (size_t i = processes->count > 1 ? HP_MIN(processes->count, MOST_TITLES) : 0; i--;) {
        HP_AUTO_FREE char *title = hp_process_title(processes, &processes->items[i], TITLE_WIDTH);
        hp_map_put(&titles, processes->items[i].life.pid, 0, hp_packing_string(packing, title) + 1);
    }
    HP_PACK(packing, "tracks", "process", *all,
            hp_map_get(&titles, row->pid, 0) ? hp_map_get(&titles, row->pid, 0) - 1
                                             : hp_packing_string(packing, row->process));
}

uint32_t *hp_tracks_pack(const struct hp_report *report, struct hp_packing *packing)
{
    HP_AUTO_VEC tracks all = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map by_tid = {0};
    if (report->utilisation)
        add_scheduled(report, &all, &by_tid);
    uint32_t *track_of =
        report->run->profile ? add_sampled(report, &all, &by_tid) : hp_alloc(1, sizeof(*track_of));
    HP_PACK(packing, "tracks", "pid", all, row->pid);
    HP_PACK(packing, "tracks", "tid", all, row->tid);
    HP_PACK(packing, "tracks", "name", all, hp_packing_string(packing, row->name));
    HP_PACK(packing, "tracks", "shown", all, row->is_shown);
    pack_titles(report->run->benchmarks ? &(hp_process_shares){0} : &report->processes, &all,
                packing);
    pack_spans(&all, packing);
    return track_of;
}
