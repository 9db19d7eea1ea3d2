// Builds a run from a file whose stacks have their names already.
#ifndef HP_MEASURE_IMPORT_NAMED_H
#define HP_MEASURE_IMPORT_NAMED_H

#include "profile/run.h"

#define HP_UNNAMED_EVENT "(unknown)"

// Text that the file does not give is NULL or empty.
struct hp_named_frame {
    const char *function; // a symbol may be mangled
    const char *signature, *file;
    uint32_t line;
    const char *first_file; // where the function is defined
    uint32_t first_line;
};

struct hp_named_sample {
    uint32_t event, thread;
    const hp_index_vec *locations; // innermost first
    bool is_truncated;
    uint64_t count, weight;
    int64_t time_ns; // on any clock; 0 if unknown
};

struct hp_named {
    struct hp_run *run;
    struct hp_profile *profile; // the run's

    // The rest is private.
    struct hp_map modules, chains, locations, threads, events;
    uint64_t total;
    int64_t first_ns, last_ns;
    bool has_untimed;
};

struct hp_named hp_named_start(const char *source_name);
void hp_named_deinit(struct hp_named *named);

// Each of these finds or adds, and gives an index into the profile's table.
uint32_t hp_named_event(struct hp_named *named, const char *name);
uint32_t hp_named_thread(struct hp_named *named, struct hp_thread thread);
uint32_t hp_named_module(struct hp_named *named, const char *path, const char *build_id);

// For code of which the file names no module.
uint32_t hp_named_module_of_kind(struct hp_named *named, enum hp_module_kind kind);

// `frames` are innermost first. Without any, or without a name, the code is unnamed.
uint32_t hp_named_location(struct hp_named *named, uint32_t module, uint64_t address,
                           const struct hp_named_frame *frames, size_t count);

// Whether a name is one that tools give for lack of one: `[unknown]`, `[libz.so.1]`, `0x7f12`.
bool hp_is_stand_in(const char *name);

HP_MUST_USE struct hp_error *hp_named_add(struct hp_named *named, struct hp_named_sample sample);

// Works out the run's totals from its first event, and hands it over.
HP_MUST_USE struct hp_error *hp_named_finish(struct hp_named *named, struct hp_run **out);

// The name of the process with the most weight, the idle task aside; or NULL.
const char *hp_busiest_process(const struct hp_profile *profile, size_t event);

#endif
