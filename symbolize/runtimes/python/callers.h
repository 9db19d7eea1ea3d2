// From 3.11, Python calls Python without a native frame, so a sample shows only the last of such
// calls. The others come from the frames that threads were seen to have at other moments. Frames
// lie end to end, so a frame's address must be the sum of its callers' sizes, which rules most out.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_CALLERS_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_CALLERS_H

#include "symbolize/runtimes/python/threads.h"

// Zero knows nothing.
struct hp_python_callers {
    HP_VEC(struct hp_python_sighting) sightings; // of a code at an address
    struct hp_map by_frame;
    struct hp_map by_end; // the last sighting whose frame ends at an address
    HP_VEC(struct hp_python_calls) by_code;
};

void hp_python_callers_deinit(struct hp_python_callers *callers);

// Takes note of a thread's frames, as hp_python_read_frames() gives them.
void hp_python_callers_learn(struct hp_python_callers *callers, const hp_python_frames *frames,
                             uint64_t round);

// Whether a frame at `address` was seen to run `code`.
bool hp_python_callers_know(const struct hp_python_callers *callers, uint64_t address,
                            const struct hp_python_code *code);

// Appends the callers of the last of `frames`, up to the one that C called. `outer` is what the
// next call of the loop was running, or NULL. Returns false if they are unknown.
bool hp_python_callers_add(const struct hp_python_callers *callers, struct hp_python_codes *codes,
                           const struct hp_python_frame *outer, hp_python_frames *frames);

#endif
