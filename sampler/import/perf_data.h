// Reads what `perf record` writes, to a file or to a pipe.
#ifndef HP_SAMPLER_IMPORT_PERF_DATA_H
#define HP_SAMPLER_IMPORT_PERF_DATA_H

#include "sampler/import/perf_header.h"

// What a recording lacks, though it could be read.
struct hp_perf_flaws {
    bool records_cut;        // it ends inside its records, or perf never finished it
    bool features_cut;       // it ends before its event names and build ids
    bool features_damaged;   // some of those could not be read
    bool has_trace;          // it holds an instruction trace, which is not decoded
    uint64_t orphan_samples; // of an event that it does not describe
};

bool hp_perf_data_recognises(const void *bytes, size_t size);

// Fails if the first bytes of a recording show already that the rest is not worth waiting for.
HP_MUST_USE struct hp_error *hp_perf_data_check_start(struct hp_cursor start);

// Gives the sink's consume() every event in time order, and calls its pause() now and then. A
// sample's event is an index into those of `header`, which is filled as the file is read, and
// which the caller deinitialises even after an error. `parts` are the files of records that
// `perf record --threads` writes beside `file`.
HP_MUST_USE struct hp_error *hp_perf_data_read(struct hp_cursor file, const struct hp_cursor *parts,
                                               size_t part_count, struct hp_event_sink sink,
                                               struct hp_perf_header *header,
                                               struct hp_perf_flaws *flaws);

#endif
