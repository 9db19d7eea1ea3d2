// What lies at an address of a JVM's code cache: the interpreter, a compiled method or a stub.
#ifndef HP_SYMBOLIZE_RUNTIMES_JAVA_CODE_H
#define HP_SYMBOLIZE_RUNTIMES_JAVA_CODE_H

#include "symbolize/runtimes/java/methods.h"

// How much of its frame a method has at an instruction.
enum hp_java_frame_state {
    HP_JAVA_FRAME_WHOLE,
    HP_JAVA_FRAME_ABSENT,  // the return address is on top
    HP_JAVA_FRAME_POINTER, // the saved frame pointer is, and then the return address
    HP_JAVA_FRAME_UNSAVED, // it has its size, but the frame pointer is not in it yet
};

struct hp_java_place {
    const struct hp_code_site *site; // with the calls that were inlined there
    uint32_t blob;                   // an index into the blobs
    uint32_t frame_bytes;            // with the return address; 0 if the code does not say
    uint32_t original_pc_at;         // where a deoptimised frame keeps its return address
    uint32_t compilation;            // of a method: its number
    enum hp_java_frame_state state;
    bool is_method, follows_call;
};

struct hp_java_code {
    struct hp_java_methods *methods;
    struct hp_range interpreter;
    uint64_t call_stub_return; // where Java code returns to native code
    HP_VEC(struct hp_java_heap { uint64_t start, end, segment_map, shift; }) heaps;
    HP_VEC(struct hp_java_blob) blobs;
    HP_VEC(struct hp_java_place) places;
    struct hp_map blob_index, place_index;
};

// Returns false until the JVM has generated its interpreter, and may then be called again.
bool hp_java_code_init(struct hp_java_code *code, struct hp_java_methods *methods);
void hp_java_code_deinit(struct hp_java_code *code);

bool hp_java_code_has(const struct hp_java_code *code, uint64_t address);

static inline bool hp_java_is_interpreted(const struct hp_java_code *code, uint64_t address)
{
    return code->interpreter.start <= address && address < code->interpreter.end;
}

// For all but the interpreter. Returns false if no code is there now.
bool hp_java_place_at(struct hp_java_code *code, uint64_t address, bool is_return_address,
                      struct hp_java_place *out);

// The site of code that is no method, such as "[Interpreter]".
const struct hp_code_site *hp_java_stub_site(struct hp_java_code *code, const char *name);

#endif
