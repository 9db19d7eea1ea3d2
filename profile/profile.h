// A fully named profile: what was sampled, as weights on interned stacks. It refers to no file
// or process. All strings are interned in `strings` and never NULL; unknown ones are "".
#ifndef HP_PROFILE_PROFILE_H
#define HP_PROFILE_PROFILE_H

#include "base/string_table.h"
#include "profile/moments.h"

enum hp_module_kind {
    HP_MODULE_PROGRAM, // an executable, or a library outside the system's folders
    HP_MODULE_LIBRARY,
    HP_MODULE_KERNEL,
    HP_MODULE_JIT,
    HP_MODULE_UNKNOWN, // addresses in no known mapping
    HP_MODULE_WAIT,    // stands for what threads waited on; see profile/waits.h
};

// Why some of a module's code has no name.
enum hp_name_gap {
    HP_GAP_STRIPPED,
    HP_GAP_FILE_GONE, // absent, or not the file that ran
    HP_GAP_FILE_DENIED,
    HP_GAP_FILE_CORRUPT,
    HP_GAP_NO_JIT_MAP,
    HP_GAP_KERNEL_HIDDEN,
    HP_GAP_UNMAPPED,
    HP_GAP_NO_DESCRIPTORS, // we had run out of them
    HP_GAP_CALLER_SKIPPED, // the module stands for callers that a call chain left out
    HP_GAP_FRAMES_UNREAD,  // of a language's runtime; the location's doubt says why
    HP_GAP_COUNT
};

// The language of a file, or what generated a JIT's code.
enum hp_runtime {
    HP_RUNTIME_NATIVE, // or unknown
    HP_RUNTIME_GO,
    HP_RUNTIME_RUST,
    HP_RUNTIME_NODE,
    HP_RUNTIME_JAVA,
    HP_RUNTIME_DOTNET,
    HP_RUNTIME_PYTHON,
    HP_RUNTIME_COUNT
};

enum hp_module_trait {
    HP_TRAIT_SYMBOLS = 1 << 0,       // a full symbol table; for a JIT, a perf map
    HP_TRAIT_MAP_ASKED_FOR = 1 << 1, // the runtime was started with its flag for one
    // Most stacks that are cut here have what unwinding needs: tables, or else a frame pointer.
    HP_TRAIT_UNWINDABLE = 1 << 2,
    HP_TRAIT_READ_AS_ROOT = 1 << 3,
    HP_TRAIT_DEBUGINFOD = 1 << 4, // the user had opted in
    HP_TRAIT_INEXACT_POSITIONS = 1
                                 << 5, // a JVM placed much of its compiled code only at safepoints
};

// Why a file of debug information was not read.
enum hp_debug_gap {
    HP_DEBUG_READ, // or none is named
    HP_DEBUG_ABSENT,
    HP_DEBUG_STALE,
    HP_DEBUG_DENIED,
    HP_DEBUG_CORRUPT,
    HP_DEBUG_NO_DESCRIPTORS,
    HP_DEBUG_NO_CLIENT, // these three are of debuginfod
    HP_DEBUG_NO_SERVERS,
    HP_DEBUG_NOT_FETCHED,
    HP_DEBUG_GAP_COUNT
};

enum hp_debug_role {
    HP_DEBUG_SEPARATE,
    HP_DEBUG_SHARED, // by dwz
    HP_DEBUG_SPLIT,  // a .dwo or .dwp file
    HP_DEBUG_ROLE_COUNT
};

// What advice about a module rests on. Zero knows nothing.
struct hp_module_evidence {
    enum hp_runtime runtime;
    uint32_t traits;
    enum hp_debug_gap debug_gap;
    enum hp_debug_role debug_role;
    const char *debug_path; // may be NULL
    // Of a live JIT's process, and not stored. `directory` is where it began, and may be NULL.
    uint32_t pid;
    const char *directory;
};

struct hp_module {
    const char *name, *path;
    const char *build_id;   // hexadecimal
    int64_t mtime_ns, size; // of the file that was read; 0 if none was
    enum hp_module_kind kind;
    enum hp_name_gap gap;
    struct hp_module_evidence evidence;
};

// Ends the name of folded code where nothing tells which of its functions was called.
#define HP_FOLDED_SUFFIX " (folded)"

struct hp_function {
    const char *name; // qualified, without parameters
    const char *signature;
    const char *file;
    uint32_t line; // where its definition starts; 0 if unknown
    uint32_t module;
    bool unnamed; // `name` only says where the code is
    // NULL, or if identical functions were folded into this code, all their signatures, a line
    // each.
    const char *folded;
    bool is_own; // see profile/own_code.h; it is not stored
};

// A source position. Several share one location where calls were inlined.
struct hp_frame {
    const char *file;
    uint32_t line;
    uint32_t function;
};

// What is unsure about a frame that a language's runtime told of. Stored by number: add at the end.
enum hp_doubt {
    HP_DOUBT_NONE,
    HP_DOUBT_INFERRED, // a caller that was seen at another moment, and may have been another
    // These stand for frames that are missing.
    HP_DOUBT_TORN,          // they had changed or gone when they were read
    HP_DOUBT_DENIED,        // the process's memory may not be read
    HP_DOUBT_UNKNOWN_BUILD, // of the runtime
    HP_DOUBT_COUNT
};

struct hp_location {
    uint32_t module;
    // The ELF address, before load bias; a file offset if the file was not read; the run-time
    // address in the kernel and JIT code. In a caller it lies inside the call instruction.
    uint64_t address;
    uint32_t first_frame, frame_count; // innermost first; at least one
    enum hp_doubt doubt;
};

// Stacks form a tree, and a stack is the index of its innermost node. A parent precedes its
// children.
struct hp_stack_node {
    uint32_t parent, location;
};

// The two roots, which have no location.
enum {
    HP_STACK_COMPLETE,
    HP_STACK_TRUNCATED,
    HP_STACK_ROOTS
};

// A process from its fork to its exit, with the last program that it ran.
struct hp_process_life {
    uint32_t pid, parent; // the second is 0 if unknown
    const char *name;
    const char *command; // NULL if it was gone before that was read, or is of an imported file
    // From the start of the run, plus one; 0 if that was outside it.
    int64_t started_ns, ended_ns;
};

struct hp_thread {
    uint32_t pid, tid;
    const char *name, *process_name;
    uint32_t life; // of its process, plus one; 0 if unknown
};

// A sampled event. Weights are in its own unit: nanoseconds, cycles, misses.
struct hp_event_totals {
    const char *name;
    double seconds_per_weight; // 0 unless the event measures time
    uint64_t lost_samples;
    // What the target spent that is in no sample.
    double lost_weight, kernel_unseen_weight, unsampled_weight;
    double too_deep_weight;  // of the truncated stacks, those that outgrew the copy in the sample
    double unwatched_weight; // of the unsampled, what no event saw; a note of the run says why
    double throttled_weight; // of the unsampled, what passed while the kernel had stopped the event
    double outrun_weight;    // of the truncated, precise samples that their later stack did not fit
    double squared_weights;  // summed over samples; 0 if unknown
    // Its samples fall after the instruction that held them up, and are charged to that one.
    bool skids;
    // These are only set while the profile is built.
    bool is_cpu_time; // a clock or cycles
    bool is_ibs;
    double throttled_seconds;
};

// All samples of one event on one thread with one stack.
struct hp_sample {
    uint32_t event, thread, stack;
    uint64_t count, weight;
    uint32_t fell_on; // their own stack, if they are charged to another instruction; else 0
    uint32_t finding; // the one of the run's that explains them, plus one; or 0
};

typedef HP_VEC(struct hp_sample) hp_samples;

struct hp_profile {
    struct hp_string_table strings;
    HP_VEC(struct hp_event_totals) events;
    HP_VEC(struct hp_module) modules;
    HP_VEC(struct hp_function) functions;
    HP_VEC(struct hp_frame) frames;
    HP_VEC(struct hp_location) locations;
    HP_VEC(struct hp_stack_node) stacks;
    HP_VEC(struct hp_thread) threads;
    HP_VEC(struct hp_process_life) processes;
    hp_samples samples;
    struct hp_moments moments;

    // These serve the hp_profile_add functions, and know only what was added through them.
    struct hp_map function_index, sample_index;
    struct hp_hash_index stack_index; // of the nodes that do not directly follow their parent
    hp_index_vec first_rows;          // by stack, plus one; most have no other
};

HP_NEVER_NULL struct hp_profile *hp_profile_create(void);
void hp_profile_destroy(struct hp_profile *profile);
HP_DEFINE_CLEANUP(hp_profile, hp_profile_destroy)

uint32_t hp_profile_add_event(struct hp_profile *profile, const char *name);

// Interns the strings. Copies of a function are one: inlined or not, and in every build that ran
// from one path.
uint32_t hp_profile_add_function(struct hp_profile *profile, struct hp_function function);

// The stack of `parent` calling `location`.
static inline uint32_t hp_profile_add_stack(struct hp_profile *profile, uint32_t parent,
                                            uint32_t location)
{
    uint32_t next = parent + 1;
    if (next == profile->stacks.count)
        return HP_PUSH(profile->stacks, {parent, location});
    const struct hp_stack_node *nodes = profile->stacks.items;
    if (next >= HP_STACK_ROOTS && nodes[next].parent == parent && nodes[next].location == location)
        return next;
    uint32_t hash = hp_hash_words(parent, location),
             known = HP_HASH_FIND(&profile->stack_index, hash, i,
                                  nodes[i].parent == parent && nodes[i].location == location);
    if (known)
        return known - 1;
    hp_hash_add(&profile->stack_index, hash, profile->stacks.count);
    return HP_PUSH(profile->stacks, {parent, location});
}

// Call it once before functions or stacks are added to a profile that was loaded.
void hp_profile_reopen(struct hp_profile *profile);

// Adds to the row with the same event, thread and stacks, and returns that row.
uint32_t hp_profile_add_sample(struct hp_profile *profile, struct hp_sample sample);

// All that the target spent of an event, sampled or not.
double hp_profile_whole_weight(const struct hp_profile *profile, uint32_t event);

// Replaces `*frames` with the stack's frame indices, innermost first. Returns whether it is
// truncated.
bool hp_profile_expand(const struct hp_profile *profile, uint32_t stack, hp_index_vec *frames);

// Whether `name`, with or without parameters, is one of those that were folded into the function.
bool hp_function_has_folded(const struct hp_function *function, const char *name);

bool hp_stack_is_truncated(const struct hp_profile *profile, uint32_t stack);

static inline bool hp_profile_is_own_code(const struct hp_profile *profile, uint32_t function)
{
    return profile->functions.items[function].is_own;
}

#endif
