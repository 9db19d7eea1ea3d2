#include "report/findings/wording.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/text.h"
#include "report/text/style.h"

enum {
    NAME_WIDTH = 60,
    MOST_OFFSETS = 8,
    SELDOM = 5 // less than once in so many
};

const char *hp_finding_title(enum hp_finding_kind kind)
{
    static const char *const titles[HP_FINDING_KIND_COUNT] = {
        "cache misses", "false sharing", "true sharing",         "atomic operations",
        "division",     "spinning",      "allocation",           "page faults",
        "exceptions",   "small I/O",     "mispredicted branches"};
    return titles[kind];
}

static struct hp_figure size_of(double bytes)
{
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < HP_COUNT(units); unit++)
        bytes /= 1024;
    struct hp_figure size;
    snprintf(size.text, sizeof(size.text), "%.3g %s", bytes,
             bytes == 1 && !unit ? "byte" : units[unit]);
    return size;
}

static void append_data(char **text, const struct hp_finding *finding)
{
    const char *name = finding->data ? finding->data : "";
    HP_AUTO_FREE char *variable = hp_short_name(name, NAME_WIDTH);
    if (finding->data_kind == HP_DATA_VARIABLE)
        hp_append(text, " of `%s`", variable);
    else if (finding->data_kind == HP_DATA_STATIC)
        hp_append(text, " of the static data of %s", hp_basename(name));
    else if (finding->data_kind == HP_DATA_FILE)
        hp_append(text, " of the mapped file %s", name);
    else if (finding->data_kind)
        hp_append(text, finding->data_kind == HP_DATA_HEAP ? " of the heap" : " of the stack");
}

static void append_counted(char **text, uint64_t count, const char *noun)
{
    hp_append(text, "%" PRIu64 " %s%s", count, noun, hp_plural(count));
}

static void append_misses(char **text, const struct hp_finding *finding)
{
    static const char *const patterns[HP_PATTERN_COUNT] = {
        "", " It is a dependent chain: each address comes from the load before.",
        " It is a gather: the addresses are scattered, and not computed from what it loads.",
        " It is a stream: the address moves in steps."};
    if (finding->measured) {
        hp_append(text, "%" PRIu64 " of ", finding->missed);
        append_counted(text, finding->measured, "sampled load");
        append_data(text, finding);
        hp_append(text, " missed every cache, as the processor measured");
        hp_append(text, finding->mean_cycles ? "; the mean latency was %" PRIu64 " cycles." : ".",
                  finding->mean_cycles);
        return;
    }
    append_counted(text, finding->accesses, finding->stores ? "sampled store" : "sampled load");
    hp_append(text, " touched ");
    append_counted(text, finding->cache_lines, "cache line");
    hp_append(text, " on ");
    append_counted(text, finding->pages, "page");
    hp_append(text, ", spread over %s", size_of(finding->spread_bytes).text);
    append_data(text, finding);
    if (finding->bytes_per_second)
        hp_append(text, " at %s/s", size_of(finding->bytes_per_second).text);
    hp_append(text, "; the largest cache holds %s.%s", size_of(finding->cache_bytes).text,
              finding->stores && finding->pattern == HP_PATTERN_GATHER
                  ? " It is a scatter."
                  : patterns[finding->pattern]);
}

static void append_offsets(char **text, uint64_t offsets, int64_t first)
{
    int count = __builtin_popcountll(offsets);
    hp_append(text, " at offset%s", hp_plural(count));
    for (int i = 0; offsets && i < MOST_OFFSETS; offsets &= offsets - 1, i++)
        hp_append(text, "%s %" PRId64,
                  !i               ? ""
                  : i + 1 == count ? " and"
                                   : ",",
                  (int64_t)((uint64_t)first + __builtin_ctzll(offsets)));
    if (offsets)
        hp_append(text, " and %d more", count - MOST_OFFSETS);
}

static void append_writers(char **text, const struct hp_finding *finding)
{
    append_counted(text, finding->writers, "thread");
    hp_append(text, " write%s one cache line", finding->writers == 1 ? "s" : "");
    append_data(text, finding);
    append_offsets(text, finding->written_offsets, finding->line_offset);
    if (finding->threads > finding->writers && finding->read_offsets) {
        uint32_t readers = finding->threads - finding->writers;
        hp_append(text, ", while %u more read%s it", readers, readers == 1 ? "s" : "");
        append_offsets(text, finding->read_offsets, finding->line_offset);
    }
}

static void append_contention(char **text, const struct hp_finding *finding)
{
    hp_append(text, "%" PRIu64 " of %" PRIu64 " sampled accesses alternated with another CPU's",
              finding->contended, finding->accesses);
}

static void append_sharing(char **text, const struct hp_finding *finding)
{
    append_writers(text, finding);
    hp_append(text, ". ");
    append_contention(text, finding);
    hp_append(text, finding->cache_lines > 1 ? ", on %" PRIu64 " lines in all." : ".",
              finding->cache_lines);
    if (finding->contended < finding->accesses / SELDOM)
        hp_append(text, " The threads seldom ran at once, and it costs more when they do.");
}

static void append_samples(char **text, const struct hp_finding *finding)
{
    static const char *const places[HP_FINDING_KIND_COUNT] = {
        [HP_FINDING_ATOMIC] = "waited for a locked instruction",
        [HP_FINDING_DIVISION] = "waited for a division instruction",
        [HP_FINDING_SPIN] = "were pausing or yielding the CPU",
        [HP_FINDING_ALLOCATION] = "were allocating or freeing memory",
        [HP_FINDING_PAGE_FAULTS] = "were in the kernel, handling page faults",
        [HP_FINDING_EXCEPTIONS] = "were throwing, unwinding or catching",
        [HP_FINDING_SMALL_IO] = "were in system calls that read or write"};
    hp_append(text, "%" PRIu64 " samples %s", finding->samples, places[finding->kind]);
    if (finding->kind == HP_FINDING_SMALL_IO)
        hp_append(text, "; the median call moved %s", size_of(finding->call_bytes).text);
    if (finding->kind == HP_FINDING_ATOMIC) {
        hp_append(text, ", on ");
        append_counted(text, finding->cache_lines, "cache line");
        append_data(text, finding);
        hp_append(text, "; ");
        append_contention(text, finding);
    }
    if (finding->kind == HP_FINDING_ATOMIC && finding->threads > 1) {
        hp_append(text, ". ");
        append_writers(text, finding);
        hp_append(text, ", which will cost more when they run at once");
    }
    hp_append(text, ".");
}

char *hp_finding_evidence(const struct hp_finding *finding)
{
    char *text = hp_strdup("");
    if (finding->kind == HP_FINDING_CACHE_MISS)
        append_misses(&text, finding);
    else if (finding->kind == HP_FINDING_FALSE_SHARING || finding->kind == HP_FINDING_TRUE_SHARING)
        append_sharing(&text, finding);
    else if (finding->kind == HP_FINDING_MISPREDICTION)
        hp_append(&text,
                  "%" PRIu64 " of %" PRIu64
                  " sampled branches were mispredicted, as the processor measured.",
                  finding->missed, finding->measured);
    else
        append_samples(&text, finding);
    if (finding->callee) {
        HP_AUTO_FREE char *callee = hp_short_name(finding->callee, NAME_WIDTH);
        hp_append(&text, " The line's hottest stack is under %s.", callee);
    }
    return text;
}

const char *hp_finding_fix(const struct hp_finding *finding)
{
    static const char *const of_misses[HP_PATTERN_COUNT] = {
        "Make the data smaller, or visit it in the order in which it lies.",
        "Lay the data out in the order of its use, make it smaller, or follow several chains at "
        "once.",
        "Prefetch the addresses a few turns ahead, partition or sort the work by address, or make "
        "the data smaller.",
        "Touch fewer bytes, use all of each cache line, or do more work on each part while it is "
        "in the cache."};
    static const char *const fixes[HP_FINDING_KIND_COUNT] = {
        [HP_FINDING_FALSE_SHARING] =
            "Give each thread's data a cache line of its own, by aligning it to 64 bytes or more.",
        [HP_FINDING_TRUE_SHARING] =
            "Let each thread work on a copy of its own, and combine them less often.",
        [HP_FINDING_ATOMIC] =
            "Use a plain variable where only one thread needs it, or update it in batches.",
        [HP_FINDING_DIVISION] = "Divide by a constant or a power of two, multiply by a reciprocal "
                                "that is computed once, or use a narrower type.",
        [HP_FINDING_SPIN] =
            "Block on a mutex or a condition variable, or shorten what this waits for.",
        [HP_FINDING_ALLOCATION] =
            "Reuse the memory, reserve it beforehand, or take it from an arena.",
        [HP_FINDING_PAGE_FAULTS] = "Reuse memory instead of mapping it afresh, or ask for huge "
                                   "pages or MAP_POPULATE.",
        [HP_FINDING_EXCEPTIONS] = "Return a value for failures that are common, and keep "
                                  "exceptions for the rare ones.",
        [HP_FINDING_SMALL_IO] = "Buffer the data, so that each call moves some kilobytes.",
        [HP_FINDING_MISPREDICTION] =
            "Sort or group the data so that the branch goes one way for longer, or compute both "
            "sides without a branch."};
    return finding->kind == HP_FINDING_CACHE_MISS ? of_misses[finding->pattern]
                                                  : fixes[finding->kind];
}
