// What a perf.data file says about its recording. In a file this surrounds the records; in a pipe
// it arrives among them. The layouts are those of Linux's perf.data-file-format.txt.
#ifndef HP_SAMPLER_IMPORT_PERF_HEADER_H
#define HP_SAMPLER_IMPORT_PERF_HEADER_H

#include <linux/perf_event.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/string_table.h"
#include "profile/event.h"

enum {
    HP_PERF_MOST_EVENTS = 4096
};

struct hp_perf_event {
    struct perf_event_attr attr;
    const char *name;
    uint64_t lost_in_ring;     // announced by the next record that fitted
    uint64_t lost_by_count;    // the same losses, as perf reads them from the kernel at the end
    uint64_t lost_in_hardware; // precise samples that could not be told apart
};

// Zero is a header of which nothing is known. Strings live as long as it, and are NULL if unknown.
struct hp_perf_header {
    HP_VEC(struct hp_perf_event) events;
    struct hp_origin origin;
    const char *arch, *cpu_name, *cpu_id, *command_line, *perf_version;
    uint32_t ibs_op_type, ibs_fetch_type; // of those PMUs; 0 without them
    uint32_t cpu_count;                   // online; 0 if unknown
    bool has_other_files;                 // the samples are in the files beside this one

    // The rest is private.
    struct hp_string_table strings;
    struct hp_map event_by_id, build_id_by_path;
    HP_VEC(struct hp_build_id) build_ids;
};

void hp_perf_header_deinit(struct hp_perf_header *header);

// `ids` are the numbers by which records name the event.
HP_MUST_USE struct hp_error *hp_perf_header_add_event(struct hp_perf_header *header,
                                                      struct hp_cursor attr, struct hp_cursor ids);

// NULL if there is none.
struct hp_perf_event *hp_perf_header_event(const struct hp_perf_header *header, uint64_t id);

// Ignores features that it has no use for. Returns false if the feature is malformed.
bool hp_perf_header_add_feature(struct hp_perf_header *header, uint64_t feature,
                                struct hp_cursor body);

// Takes one build id record, header included, off `records`.
void hp_perf_header_add_build_id(struct hp_perf_header *header, struct hp_cursor *records);

// Gives a mapping that has no build id the one that the header has for its path.
void hp_perf_header_identify(struct hp_perf_header *header, struct hp_map_event *map);

// Whether registers and stacks are of the kind that we can unwind.
bool hp_perf_header_is_x86(const struct hp_perf_header *header);

#endif
