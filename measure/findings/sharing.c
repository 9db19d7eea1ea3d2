// An access alternates if the one sampled before or after it on its cache line came from another
// thread of the same time, soon enough, and one of the two wrote. Threads that take long turns have
// few such accesses. It is contended if that thread was on another CPU; on a busy machine, many are
// not.
#include "measure/findings/sharing.h"

#include "base/clock.h"
#include "profile/selection.h"

enum {
    ALTERNATES = 1,
    CONTENDED = 2,
    OVERLAPS = 4, // with the bytes of that other access
    LEAST_CONTENDED = 8,
    LONGEST_GAP_MS = 50,
};

static const double LEAST_ALTERNATING_SHARE = 0.25;

static uint64_t line_of(const struct hp_access *access)
{
    return access->address / HP_CACHE_LINE_BYTES;
}

static bool share_line(const struct hp_access *a, const struct hp_access *b)
{
    return a->pid == b->pid && line_of(a) == line_of(b);
}

static int by_line_and_time(const void *left, const void *right)
{
    const struct hp_access *a = *(const struct hp_access *const *)left,
                           *b = *(const struct hp_access *const *)right;
    return a->pid != b->pid           ? HP_ORDER(a->pid, b->pid)
           : line_of(a) != line_of(b) ? HP_ORDER(line_of(a), line_of(b))
                                      : HP_ORDER(a->time_ns, b->time_ns);
}

// The thread's accesses of the same millisecond count too, or a higher rate would hide sharing.
static void mark(struct hp_sharing *sharing, size_t index, int direction, int marks)
{
    const struct hp_access *first = sharing->by_line.items[index];
    for (; index < sharing->by_line.count; index += direction) {
        const struct hp_access *access = sharing->by_line.items[index];
        uint64_t apart_ns =
            direction > 0 ? access->time_ns - first->time_ns : first->time_ns - access->time_ns;
        if (!share_line(access, first) || access->tid != first->tid || apart_ns >= HP_NS_PER_MS)
            return;
        sharing->contention[access - sharing->stalls->accesses.items] |=
            access == first ? marks : marks & ~CONTENDED;
    }
}

enum {
    FIRST,
    LAST
};

// When each thread was first and last seen, plus one.
static struct hp_map spans_of(const hp_accesses *accesses)
{
    struct hp_map spans = {0};
    HP_EACH (access, *accesses) {
        uint64_t first = hp_map_get(&spans, access->tid, FIRST),
                 last = hp_map_get(&spans, access->tid, LAST), time = access->time_ns + 1;
        hp_map_put(&spans, access->tid, FIRST, first ? HP_MIN(first, time) : time);
        hp_map_put(&spans, access->tid, LAST, HP_MAX(last, time));
    }
    return spans;
}

struct hp_sharing hp_sharing_of(const struct hp_stalls *stalls, bool knows_cpus)
{
    const hp_accesses *all = &stalls->accesses;
    struct hp_sharing sharing = {stalls, .contention = hp_alloc(all->count, 1)};
    HP_EACH (access, *all)
        if (access->kind == HP_ACCESS_HELD)
            HP_PUSH(sharing.by_line, access);
    HP_SORT(sharing.by_line, by_line_and_time);
    HP_SCOPED(hp_map_deinit) struct hp_map spans = spans_of(all);
    // The fewer accesses are kept, the further apart they are.
    double longest_gap_ns =
        (double)LONGEST_GAP_MS * HP_NS_PER_MS * stalls->access_count / HP_MAX(all->count, 1);
    for (size_t i = 1; i < sharing.by_line.count; i++) {
        const struct hp_access *a = sharing.by_line.items[i - 1], *b = sharing.by_line.items[i];
        if (!share_line(a, b) || a->tid == b->tid || !(a->writes || b->writes) ||
            b->time_ns - a->time_ns > longest_gap_ns ||
            hp_map_get(&spans, a->tid, LAST) < hp_map_get(&spans, b->tid, FIRST))
            continue;
        bool overlaps = a->address < b->address + b->bytes && b->address < a->address + a->bytes;
        int marks = ALTERNATES | (!knows_cpus || a->cpu != b->cpu ? CONTENDED : 0) |
                    (overlaps ? OVERLAPS : 0);
        mark(&sharing, i - 1, -1, marks);
        mark(&sharing, i, 1, marks);
    }
    return sharing;
}

void hp_sharing_deinit(struct hp_sharing *sharing)
{
    free(sharing->by_line.items);
    free(sharing->contention);
}

static void describe_line(const struct hp_sharing *sharing, const struct hp_access *example,
                          struct hp_finding *finding)
{
    HP_SCOPED(hp_map_deinit) struct hp_map threads = {0}, writers = {0};
    HP_EACH (each, sharing->by_line) {
        const struct hp_access *access = *each;
        if (!share_line(access, example) ||
            !sharing->contention[access - sharing->stalls->accesses.items])
            continue;
        hp_map_put(&threads, access->tid, 0, true);
        if (access->writes)
            hp_map_put(&writers, access->tid, 0, true);
        *(access->writes ? &finding->written_offsets : &finding->read_offsets) |=
            1ULL << access->address % HP_CACHE_LINE_BYTES;
    }
    finding->threads = threads.entries.count;
    finding->writers = writers.entries.count;
}

const struct hp_access *hp_sharing_judge(const struct hp_sharing *sharing,
                                         const hp_access_list *accesses, struct hp_finding *finding)
{
    HP_SCOPED(hp_map_deinit) struct hp_map lines = {0};
    const struct hp_access *busiest = NULL;
    uint64_t alternating = 0, overlapping = 0, most = 0;
    HP_EACH (each, *accesses) {
        const struct hp_access *access = *each;
        uint8_t contention = sharing->contention[access - sharing->stalls->accesses.items];
        if (!contention)
            continue;
        alternating++;
        finding->contended += !!(contention & CONTENDED);
        overlapping += !!(contention & OVERLAPS);
        uint64_t count = hp_weights_add(&lines, access->pid, line_of(access), 1);
        busiest = count > most ? access : busiest;
        most = HP_MAX(most, count);
    }
    if (!busiest || alternating < LEAST_ALTERNATING_SHARE * accesses->count)
        return NULL;
    describe_line(sharing, busiest, finding);
    if (finding->contended < LEAST_CONTENDED)
        return NULL;
    // Among many lines that threads do share, two accesses seldom meet at the very same bytes. So
    // bytes that any two threads use count as well.
    HP_SCOPED(hp_map_deinit) struct hp_map users = {0};
    uint64_t reused = 0;
    HP_EACH (each, *accesses) {
        uint64_t user = hp_map_get(&users, (*each)->pid, (*each)->address);
        if (!user)
            hp_map_put(&users, (*each)->pid, (*each)->address, (*each)->tid + 1ULL);
        reused += user && user != (*each)->tid + 1ULL;
    }
    bool is_true = 2 * overlapping > alternating ||
                   (overlapping && reused >= LEAST_ALTERNATING_SHARE * alternating);
    finding->kind = is_true ? HP_FINDING_TRUE_SHARING : HP_FINDING_FALSE_SHARING;
    finding->accesses = accesses->count;
    finding->cache_lines = lines.entries.count;
    return busiest;
}
