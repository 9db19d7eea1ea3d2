// Which Python function one call of the interpreter's loop was running when it was sampled. The
// loop keeps its frame and its next instruction in registers or stack slots, which differ from
// build to build and are learned by counting.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_RUNNING_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_RUNNING_H

#include "symbolize/runtimes/python/callers.h"

enum {
    HP_PY_MOST_SLOTS = 96,
    HP_PY_PLACES = HP_RIP + HP_PY_MOST_SLOTS
};

// The registers of one call of the loop, then its stack slots; 0 where unknown.
struct hp_python_places {
    uint64_t value[HP_PY_PLACES];
    int count;
};

// How often each place held what is looked for. Zero knows nothing.
struct hp_python_habits {
    struct hp_python_scores {
        int64_t of[HP_PY_PLACES];
        int64_t best;
    } instruction, frame, bytecode;
};

// Before 3.11: what the frame objects met so far were running.
struct hp_python_frame_objects {
    struct hp_map by_address;
    HP_VEC(struct hp_python_frame_object {
        struct hp_python_code *code; // NULL if there is no frame
        uint64_t round;
    }) all;
};

struct hp_python_places hp_python_places_of(const struct hp_walk *walk, size_t index);

// These give a frame without code if they cannot tell. The first is for 3.11 and later.
struct hp_python_frame hp_python_running(struct hp_python_codes *codes,
                                         const struct hp_python_callers *callers,
                                         struct hp_python_habits *habits,
                                         const struct hp_python_places *places);
struct hp_python_frame hp_python_running_object(struct hp_python_codes *codes,
                                                struct hp_python_frame_objects *objects,
                                                struct hp_python_habits *habits,
                                                const struct hp_python_places *places);

void hp_python_frame_objects_deinit(struct hp_python_frame_objects *objects);

#endif
