// Writes perf.data files in memory, so that tests need no hardware and know every answer.
#ifndef HP_TESTS_MEASURE_IMPORT_RECORDING_H
#define HP_TESTS_MEASURE_IMPORT_RECORDING_H

#include <linux/perf_event.h>

#include "measure/import/importer.h"
#include "profile/event.h"

typedef HP_VEC(uint8_t) byte_vec;

enum {
    SAMPLE_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                    PERF_SAMPLE_PERIOD,
    FIRST_ID = 100, // of the first event; the others follow
    PID = 42,
    RECORD_ATTR = 64,
    RECORD_FINISHED_ROUND = 68,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

void put_bytes(byte_vec *out, const void *bytes, size_t size);
void put_uint(byte_vec *out, uint64_t value, size_t size);

// Appends a record with this body, and empties `body`.
void put_record(byte_vec *out, uint32_t type, uint16_t misc, byte_vec *body);

// The start of a recording in pipe mode.
void put_pipe_header(byte_vec *out);

// Adds SAMPLE_FIELDS to the event, which gets the id FIRST_ID + `number`.
void put_event(byte_vec *out, unsigned number, struct perf_event_attr attr);
void put_text_feature(byte_vec *out, uint64_t feature, const char *text);
void put_sized_text(byte_vec *out, const char *text);

// Ends `body` with the fields that identify a record which is no sample, and appends it.
void put_side_record(byte_vec *out, uint32_t type, uint16_t misc, uint32_t pid, uint64_t time_ns,
                     byte_vec *body);
void put_map(byte_vec *out, uint16_t misc, uint32_t pid, uint64_t time_ns, struct hp_map_event map);

struct sample {
    unsigned event;
    uint32_t pid;  // 0 is PID
    uint16_t misc; // 0 is user mode
    uint64_t ip, time_ns;
    byte_vec *more; // the fields after the period, which it empties; may be NULL
};

// Its period is 1000.
void put_sample(byte_vec *out, struct sample sample);

// Imports the bytes. The caller owns the run or the error.
struct hp_error *import_bytes(const void *bytes, size_t size, struct hp_run **out);

// Fails the test on an error.
struct hp_run *import_ok(const byte_vec *file);

uint64_t samples_in(const struct hp_run *run, uint32_t event, const char *module);
const char *run_warning(const struct hp_run *run, const char *part);
void save_bytes(const char *path, const byte_vec *file);

#endif
