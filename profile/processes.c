#include "profile/processes.h"

static int busiest_first(const void *left, const void *right)
{
    const struct hp_process_share *a = left, *b = right;
    if (a->cpu_seconds > b->cpu_seconds || a->cpu_seconds < b->cpu_seconds)
        return HP_ORDER(b->cpu_seconds, a->cpu_seconds);
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight)
                                  : HP_ORDER(a->life.pid, b->life.pid);
}

// The processes that are chosen whole come first. Returns how many they are.
static size_t add_samples(const struct hp_selection *selection, hp_process_shares *shares)
{
    const struct hp_profile *profile = selection->profile;
    bool has_repeats = selection->run->repeats.count > 1;
    HP_SCOPED(hp_map_deinit) struct hp_map rows = {0};
    for (size_t i = 0; i < profile->processes.count && !has_repeats; i++)
        if (!selection->choice.processes || selection->choice.processes[i])
            hp_map_put(&rows, i + 1, profile->processes.items[i].pid,
                       HP_PUSH(*shares, {profile->processes.items[i], .count = 1}) + 1);
    size_t whole_count = shares->count;
    HP_EACH (sample, selection->samples) {
        const struct hp_thread *thread = &profile->threads.items[sample->thread];
        struct hp_process_life life =
            thread->life ? profile->processes.items[thread->life - 1]
                         : (struct hp_process_life){thread->pid, .name = thread->process_name};
        uint64_t which = !has_repeats   ? thread->life
                         : life.command ? hp_string_id(life.command)
                                        : 0,
                 row =
                     HP_FIND_OR_PUSH(&rows, which, has_repeats ? hp_string_id(life.name) : life.pid,
                                     *shares, {life, .count = 1});
        shares->items[row].samples += sample->count;
        shares->items[row].weight += sample->weight;
    }
    return selection->choice.processes ? whole_count : shares->count;
}

static bool is_all_cpu_time(const struct hp_selection *selection)
{
    const struct hp_run *run = selection->run;
    const struct hp_choice *choice = &selection->choice;
    return run->utilisation && !run->utilisation->lost_events && run->repeats.count < 2 &&
           !choice->event && (!choice->threads || choice->processes) && !choice->through &&
           selection->account.seconds_per_weight > 0;
}

// An id that two processes had tells neither's time.
static void take_scheduled_times(const struct hp_selection *selection,
                                 const hp_process_shares *shares)
{
    HP_AUTO(hp_utilisation)
    struct hp_utilisation *utilisation =
        hp_utilisation_within(selection->run->utilisation, selection->choice.stretch);
    HP_SCOPED(hp_map_deinit) struct hp_map run_ns = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map holders = {0};
    HP_EACH (thread, utilisation->threads)
        if (thread->tid && thread->process != HP_NO_PROCESS)
            hp_weights_add(&run_ns, hp_utilisation_process(utilisation, thread)->pid, 0,
                           thread->run_ns);
    HP_EACH (share, *shares)
        hp_weights_add(&holders, share->life.pid, 0, 1);
    for (size_t i = 0; selection->choice.processes && i < selection->profile->processes.count; i++)
        hp_weights_add(&holders, selection->profile->processes.items[i].pid, 0,
                       !selection->choice.processes[i]);
    HP_EACH (share, *shares)
        if (hp_weights_add(&holders, share->life.pid, 0, 0) == 1 &&
            hp_map_get(&run_ns, share->life.pid, 0))
            share->cpu_seconds = hp_weights_add(&run_ns, share->life.pid, 0, 0) / 1e9;
}

hp_process_shares hp_process_shares_compute(const struct hp_selection *selection)
{
    hp_process_shares shares = {0};
    size_t whole_count = add_samples(selection, &shares);
    HP_EACH (share, shares)
        share->cpu_seconds = hp_selection_has_waits(selection)
                                 ? NAN
                                 : share->weight * selection->account.seconds_per_weight;
    if (is_all_cpu_time(selection))
        take_scheduled_times(selection, &(hp_process_shares){shares.items, .count = whole_count});
    HP_KEEP(share, shares, share->weight > 0 || share->cpu_seconds > 0);
    HP_SORT(shares, busiest_first);
    return shares;
}

hp_process_shares hp_process_shares_by_name(const hp_process_shares *processes)
{
    hp_process_shares sums = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map rows = {0};
    HP_EACH (process, *processes) {
        uint64_t row = HP_FIND_OR_PUSH(&rows, hp_string_id(process->life.name), 0, sums,
                                       {.life = process->life});
        sums.items[row].count++;
        sums.items[row].samples += process->samples;
        sums.items[row].weight += process->weight;
        sums.items[row].cpu_seconds += process->cpu_seconds;
    }
    HP_SORT(sums, busiest_first);
    return sums;
}
