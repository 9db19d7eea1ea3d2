#include "profile/wait_sites.h"

#include "base/text.h"
#include "profile/idleness.h"

// Less than this of a place's waiting gives an object no row of its own.
static const double least_object_share = 0.15;
// Of a lock's waiting, for a holder to be named.
static const double least_holder_share = 0.2;
static const double shortage_share = 0.5; // of the time spent running
static const double idle_below_cpus = 0.05;

struct part {
    const struct hp_sample *sample;
    const struct hp_wait_cause *cause;
    struct hp_own_call place;
    uint64_t site; // the function, the kind, the gap and the role
    const char *object;
};

typedef HP_VEC(struct part) parts;

static uint32_t function_at(const struct hp_profile *profile, uint32_t frame)
{
    return frame == HP_NO_FRAME ? HP_NO_FRAME : profile->frames.items[frame].function;
}

static int by_site(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (a->site != b->site)
        return HP_ORDER(a->site, b->site);
    return a->object != b->object ? strcmp(a->object, b->object) : HP_ORDER(a->sample, b->sample);
}

// Where a place is known to wait on one object only, its other waits go with that.
static void merge_minor_objects(parts *all)
{
    HP_SCOPED(hp_map_deinit) struct hp_map sums = {0}, leaders = {0};
    HP_EACH (part, *all) {
        uint64_t weight = *part->object ? part->sample->weight : 0;
        hp_weights_add(&sums, part->site, 0, weight);
        hp_weights_add(&sums, part->site, (uintptr_t)part->object, weight);
    }
    HP_EACH (part, *all) {
        uint64_t own = hp_weights_add(&sums, part->site, (uintptr_t)part->object, 0),
                 whole = hp_weights_add(&sums, part->site, 0, 0);
        if (own && own == whole)
            hp_map_put(&leaders, part->site, 0, part - all->items + 1);
        else if (own < least_object_share * whole || !own)
            part->object = "";
    }
    HP_EACH (part, *all) {
        uint64_t leader = hp_map_get(&leaders, part->site, 0);
        part->object = leader ? all->items[leader - 1].object : part->object;
    }
}

// Holders count as one if they were in one function, and all running or all in one kind of wait.
static struct hp_holder find_holder(const struct hp_run *run, const struct part *first,
                                    const struct part *end, double weight)
{
    HP_SCOPED(hp_map_deinit) struct hp_map sums = {0}, heaviest = {0};
    struct hp_holder best = {0};
    for (const struct part *part = first; part < end; part++) {
        uint32_t stack = part->cause->holder,
                 frame = stack ? hp_own_call_of(run->profile, stack).own : HP_NO_FRAME;
        if (frame == HP_NO_FRAME)
            continue;
        const struct hp_wait_cause *doing = hp_wait_cause_of(run->waits, run->profile, stack);
        uint64_t who = hp_pair(function_at(run->profile, frame), doing ? doing->kind + 1 : 0);
        double share = hp_weights_add(&sums, who, 0, part->sample->weight) / weight;
        uint64_t known = hp_map_get(&heaviest, who, 0);
        if (!known || first[known - 1].sample->weight < part->sample->weight)
            hp_map_put(&heaviest, who, 0, known = part - first + 1);
        if (share > best.share)
            best = (struct hp_holder){first[known - 1].cause->holder, .share = share,
                                      .is_inferred = first[known - 1].cause->holder_inferred};
    }
    if (best.share < least_holder_share)
        return (struct hp_holder){0};
    best.frame = hp_own_call_of(run->profile, best.stack).own;
    return best;
}

static struct hp_wait_site sum_site(const struct hp_run *run, const struct part *first,
                                    const struct part *end)
{
    enum hp_wait_role role = first->site & 3;
    struct hp_wait_site site = {.kind = first->cause->kind,
                                .gap = first->cause->gap,
                                .object = first->object,
                                .is_idle = role == HP_WAIT_IDLE,
                                .is_beside_work = role == HP_WAIT_BESIDE_WORK,
                                .outside_holder = ""};
    HP_SCOPED(hp_map_deinit) struct hp_map threads = {0}, objects = {0}, callers = {0};
    uint64_t weight = 0, heaviest = 0, most_outside = 0;
    for (const struct part *part = first; part < end; part++) {
        const struct hp_sample *sample = part->sample;
        weight += sample->weight;
        site.count += sample->count;
        hp_map_put(&threads, sample->thread, 0, true);
        if (*part->cause->object)
            hp_map_put(&objects, (uintptr_t)part->cause->object, 0, true);
        uint64_t sum = hp_weights_add(&callers, run->profile->stacks.items[sample->stack].parent, 0,
                                      sample->weight);
        if (sum >= heaviest) {
            heaviest = sum;
            site.stack = sample->stack;
            site.place = part->place;
        }
        if (*part->cause->outside_holder && sample->weight > most_outside) {
            most_outside = sample->weight;
            site.outside_holder = part->cause->outside_holder;
        }
    }
    size_t repeats = hp_run_repeat_count(run);
    site.seconds = weight * run->waits->seconds_per_weight;
    site.threads = (threads.entries.count + repeats - 1) / repeats;
    site.count = (site.count + repeats - 1) / repeats;
    site.object_count = objects.entries.count;
    site.holder = find_holder(run, first, end, weight);
    return site;
}

static int most_telling_first(const void *left, const void *right)
{
    const struct hp_wait_site *a = left, *b = right;
    return a->is_idle != b->is_idle   ? HP_ORDER(a->is_idle, b->is_idle)
           : a->seconds != b->seconds ? HP_ORDER(b->seconds, a->seconds)
                                      : HP_ORDER(a->stack, b->stack);
}

static void judge(struct hp_wait_summary *summary, double wall_seconds)
{
    HP_EACH (site, summary->sites) {
        if (site->is_idle)
            summary->idle_seconds += site->seconds;
        else if (site->kind == HP_WAIT_CPU)
            summary->runnable_seconds += site->seconds;
        else if (!site->is_beside_work)
            summary->blocked_seconds += site->seconds;
    }
    double running = summary->running_seconds, runnable = summary->runnable_seconds,
           blocked = summary->blocked_seconds;
    summary->is_idle =
        summary->idle_seconds > 0 && running + runnable + blocked < idle_below_cpus * wall_seconds;
    summary->limit = summary->is_idle || blocked > fmax(running, runnable) ? HP_LIMITED_BY_WAITING
                     : runnable > shortage_share * running ? HP_LIMITED_BY_CPU_SHORTAGE
                                                           : HP_LIMITED_BY_CPU;
}

struct hp_wait_summary hp_waits_summarise(const struct hp_run *run, struct hp_choice choice)
{
    choice.event = HP_CHOOSE_WAIT;
    HP_SCOPED(hp_selection_deinit) struct hp_selection waits = hp_select(run, choice);
    struct hp_idleness idleness = hp_idleness_of(run, choice.stretch);
    HP_AUTO_VEC parts all = {0};
    HP_EACH (sample, waits.samples) {
        const struct hp_wait_cause *cause =
            hp_wait_cause_of(run->waits, run->profile, sample->stack);
        struct hp_own_call place = hp_own_call_of(run->profile, sample->stack);
        uint64_t site =
            hp_pair(function_at(run->profile, place.own),
                    cause->kind << 8 | cause->gap << 2 | hp_wait_role_of(&idleness, sample));
        HP_PUSH(all, {sample, cause, place, site, cause->object});
    }
    merge_minor_objects(&all);
    HP_SORT(all, by_site);
    struct hp_wait_summary summary = {.running_seconds =
                                          choice.threads ? 0 : idleness.running_seconds};
    for (size_t i = 0; choice.threads && i < run->profile->threads.count; i++)
        summary.running_seconds += choice.threads[i] ? idleness.threads[i].running : 0;
    free(idleness.threads);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].site == all.items[first].site &&
               hp_equal(all.items[end].object, all.items[first].object))
            end++;
        struct hp_wait_site site = sum_site(run, all.items + first, all.items + end);
        site.id = summary.sites.count + 1;
        HP_PUSH(summary.sites, site);
        for (const struct part *part = all.items + first; part < all.items + end; part++)
            hp_map_put(&summary.site_ids, part->sample->thread, part->sample->stack, site.id);
    }
    HP_SORT(summary.sites, most_telling_first);
    judge(&summary, hp_selection_wall_seconds(&waits));
    return summary;
}

const struct hp_wait_site *hp_leading_wait(const struct hp_wait_summary *summary)
{
    const struct hp_wait_site *longest = NULL;
    HP_EACH (site, summary->sites) {
        if (site->is_idle != summary->is_idle || site->is_beside_work || site->kind == HP_WAIT_CPU)
            continue;
        if (!summary->is_idle ||
            ((site->kind == HP_WAIT_POLL || site->kind == HP_WAIT_SOCKET) && *site->object))
            return site;
        longest = longest ? longest : site;
    }
    return longest;
}

void hp_wait_summary_deinit(struct hp_wait_summary *summary)
{
    free(summary->sites.items);
    hp_map_deinit(&summary->site_ids);
}

// Waits of one kind in one function count as one, whatever their objects and holders.
struct hp_map hp_longest_waits(const struct hp_run *run, struct hp_stretch stretch)
{
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection waits =
        hp_select(run, (struct hp_choice){HP_CHOOSE_WAIT, .stretch = stretch});
    HP_SCOPED(hp_map_deinit) struct hp_map sums = {0}, most = {0};
    struct hp_map stacks = {0};
    HP_EACH (sample, waits.samples) {
        if (sample->thread >= hp_run_thread_end(run, 0))
            continue;
        uint32_t tid = run->profile->threads.items[sample->thread].tid,
                 own = hp_own_call_of(run->profile, sample->stack).own;
        enum hp_wait_kind kind = hp_wait_cause_of(run->waits, run->profile, sample->stack)->kind;
        uint64_t sum = hp_weights_add(&sums, hp_pair(tid, kind),
                                      kind == HP_WAIT_CPU ? 0 : function_at(run->profile, own),
                                      sample->weight);
        if (sum > hp_map_get(&most, tid, 0)) {
            hp_map_put(&most, tid, 0, sum);
            hp_map_put(&stacks, tid, 0, sample->stack);
        }
    }
    return stacks;
}
