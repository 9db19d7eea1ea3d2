// The threads of a Python process as they are now: their frames, and the GIL.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_THREADS_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_THREADS_H

#include "symbolize/runtimes/python/code.h"

struct hp_python_frame {
    uint64_t address;
    struct hp_python_code *code;
    uint32_t line;
    bool is_entry;    // C called it; the others run in their caller's call of the loop
    bool is_inferred; // its place among the callers is
};

typedef HP_VEC(struct hp_python_frame) hp_python_frames;

struct hp_python_threads {
    uint64_t runtime; // the address of _PyRuntime

    // The rest is private.
    uint64_t listed_round;
    HP_VEC(struct hp_python_state { uint64_t address, tid; }) states;
    HP_VEC(uint64_t) gils;
};

void hp_python_threads_deinit(struct hp_python_threads *threads);

// From 3.11: the address of a thread's state, or 0. Where the process knows the thread by another
// id, as in a container, it is the state that is among the `count` `values`.
uint64_t hp_python_find_state(struct hp_python_threads *threads, struct hp_python_codes *codes,
                              uint32_t tid, const uint64_t *values, size_t count);

// From 3.11: replaces `*frames` with those of a thread, outermost first, as far as they fit
// together. Returns false if there is none.
bool hp_python_read_frames(struct hp_python_codes *codes, uint64_t state, hp_python_frames *frames);

// The address of the GIL that `address` lies in, or 0.
uint64_t hp_python_gil_around(struct hp_python_threads *threads, struct hp_python_codes *codes,
                              uint64_t address);

// The id of the thread that took a GIL last, as the process knows it; or 0.
uint32_t hp_python_gil_holder(struct hp_python_heap *heap, uint64_t gil);

#endif
