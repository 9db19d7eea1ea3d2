// Builds traces from a short notation: `1:5` is a number in field 1, `2'text'` a string, `3{...}` a
// message and `4[1 2]` packed numbers.
#ifndef HP_TESTS_REPORT_THREADS_TRACES_H
#define HP_TESTS_REPORT_THREADS_TRACES_H

#include "profile/utilisation.h"
#include "tests/support/shell.h"

#define PACKET(fields) "1{" fields "} "
#define AT(time, fields) PACKET("8:" #time " " fields)
#define BUNDLE(cpu, fields) PACKET("10:1 1{1:" #cpu " " fields "}")
#define EVENT(time, tid, content) " 2{1:" #time " 2:" #tid " " content "} "
#define SWITCH(time, from, to)                                                                     \
    EVENT(time, from, "4{1't" #from "' 2:" #from " 4:1 5't" #to "' 6:" #to "}")
#define PROCESS(pid, ppid, name) "1{1:" #pid " 2:" #ppid " 3'" name "'} "

// Threads 5 and 6 run for 1000 ns each, from 1000 on.
#define TWO_SLICES BUNDLE(0, SWITCH(1000, 0, 5) SWITCH(2000, 5, 6) SWITCH(3000, 6, 0))

typedef HP_VEC(uint8_t) byte_list;

// The caller frees `items`.
byte_list encode_trace(const char *notation);

// Appends a packet whose field `number` holds these bytes.
void append_packet(byte_list *trace, unsigned number, const void *bytes, size_t size);

void write_bytes(const char *path, byte_list bytes);
void write_trace(const char *path, const char *notation);

// Fails the test unless the trace can be read. The result lasts until the next call.
const struct hp_utilisation *read_trace(const char *notation);

// The one thread with this tid and name; fails the test if there is none.
const struct hp_thread_use *thread_called(const struct hp_utilisation *utilisation, uint32_t tid,
                                          const char *name);

// "pid name" of its process, with "?" for a missing name; or "none". Lasts until the next call.
const char *process_of(const struct hp_utilisation *utilisation,
                       const struct hp_thread_use *thread);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
