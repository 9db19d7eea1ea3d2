// A warning as a value: what kind it is, its cause, and its fix.
#ifndef HP_BASE_NOTE_H
#define HP_BASE_NOTE_H

#include "base/error.h"
#include "base/vec.h"

// X(constant, name): names are stored with runs and given in JSON, so they never change.
#define HP_NOTE_CODES(X)                                                                           \
    X(HP_NOTE_OTHER, "other")                                                                      \
    /* Of measuring. */                                                                            \
    X(HP_NOTE_EVENT_FALLBACK, "event_fallback")                                                    \
    X(HP_NOTE_COUNTER_TAKEN, "counter_taken")                                                      \
    X(HP_NOTE_RATE_LOWERED, "rate_lowered")                                                        \
    X(HP_NOTE_THROTTLED, "throttled")                                                              \
    X(HP_NOTE_MAPPINGS_LOST, "mappings_lost")                                                      \
    X(HP_NOTE_STACKS_SHORTENED, "stacks_shortened")                                                \
    X(HP_NOTE_SWITCHES_LOST, "switches_lost")                                                      \
    X(HP_NOTE_REPEATS_MISSING, "repeats_missing")                                                  \
    X(HP_NOTE_LEFT_RUNNING, "left_running")                                                        \
    X(HP_NOTE_UNWATCHED, "unwatched")                                                              \
    X(HP_NOTE_PROFILER_STOPPED, "profiler_stopped")                                                \
    X(HP_NOTE_WAITS_UNPLACED, "waits_unplaced")                                                    \
    X(HP_NOTE_DEADLOCK, "deadlock")                                                                \
    X(HP_NOTE_NOT_STORED, "not_stored")                                                            \
    X(HP_NOTE_SAVED_TO_FILE, "saved_to_file")                                                      \
    X(HP_NOTE_NOT_WRITTEN, "not_written")                                                          \
    /* Of imported files. */                                                                       \
    X(HP_NOTE_FILE_DAMAGED, "file_damaged")                                                        \
    X(HP_NOTE_FILE_PART_UNREAD, "file_part_unread")                                                \
    X(HP_NOTE_PARTLY_RECORDED, "partly_recorded")                                                  \
    X(HP_NOTE_IDLE_SAMPLES, "idle_samples")                                                        \
    X(HP_NOTE_NO_SCHEDULING, "no_scheduling")                                                      \
    /* Of a profile. */                                                                            \
    X(HP_NOTE_FEW_SAMPLES, "few_samples")                                                          \
    X(HP_NOTE_SAMPLES_LOST, "samples_lost")                                                        \
    X(HP_NOTE_KERNEL_UNSEEN, "kernel_unseen")                                                      \
    X(HP_NOTE_RATE_RAISED, "rate_raised")                                                          \
    X(HP_NOTE_UNSAMPLED, "unsampled")                                                              \
    X(HP_NOTE_TRUNCATED, "truncated")                                                              \
    X(HP_NOTE_UNNAMED, "unnamed")                                                                  \
    X(HP_NOTE_CALLERS_SKIPPED, "callers_skipped")                                                  \
    X(HP_NOTE_CALLERS_INFERRED, "callers_inferred")                                                \
    X(HP_NOTE_FRAMES_UNREAD, "frames_unread")                                                      \
    X(HP_NOTE_RUNTIME_UNKNOWN, "runtime_unknown")                                                  \
    X(HP_NOTE_DEBUG_FILE_UNREAD, "debug_file_unread")                                              \
    X(HP_NOTE_FOLDED, "folded")                                                                    \
    X(HP_NOTE_TIME_COARSE, "time_coarse")                                                          \
    X(HP_NOTE_NOT_BY_TIME, "not_by_time")                                                          \
    X(HP_NOTE_FIRST_REPEAT_ONLY, "first_repeat_only")                                              \
    X(HP_NOTE_NEWER_RUN, "newer_run")                                                              \
    X(HP_NOTE_NO_MATCH, "no_match")                                                                \
    /* Of source and instructions. */                                                              \
    X(HP_NOTE_NO_LINES, "no_lines")                                                                \
    X(HP_NOTE_NO_SOURCE, "no_source")                                                              \
    X(HP_NOTE_SOURCE_CHANGED, "source_changed")                                                    \
    X(HP_NOTE_NO_INSTRUCTIONS, "no_instructions")                                                  \
    /* Of top-down values. */                                                                      \
    X(HP_NOTE_TOPDOWN_MISSING, "topdown_missing")                                                  \
    X(HP_NOTE_TOPDOWN_ESTIMATE, "topdown_estimate")                                                \
    X(HP_NOTE_TOPDOWN_ROUGH, "topdown_rough")                                                      \
    X(HP_NOTE_TOPDOWN_UNRELIABLE, "topdown_unreliable")                                            \
    /* Of benchmarks and comparisons. */                                                           \
    X(HP_NOTE_BENCHMARK, "benchmark")                                                              \
    X(HP_NOTE_WALL_TIME_DIFFERS, "wall_time_differs")                                              \
    X(HP_NOTE_NOISE_UNKNOWN, "noise_unknown")                                                      \
    X(HP_NOTE_NOISY, "noisy")                                                                      \
    X(HP_NOTE_SEVERAL_RUNS, "several_runs")                                                        \
    X(HP_NOTE_SOURCE_EMBEDDED, "source_embedded")                                                  \
    X(HP_NOTE_SAME_RUN, "same_run")                                                                \
    X(HP_NOTE_OTHER_WORK, "other_work")                                                            \
    X(HP_NOTE_RESULTS_DIFFER, "results_differ")                                                    \
    X(HP_NOTE_PRECISION_MISSED, "precision_missed")                                                \
    X(HP_NOTE_RAN_TOGETHER, "ran_together")                                                        \
    X(HP_NOTE_DRIFT, "drift")                                                                      \
    X(HP_NOTE_GATE_FAILED, "gate_failed")

#define HP_NOTE_CONSTANT(constant, name) constant,
enum hp_note_code {
    HP_NOTE_CODES(HP_NOTE_CONSTANT) HP_NOTE_CODE_COUNT
};

extern const char *const hp_note_names[HP_NOTE_CODE_COUNT];

struct hp_note {
    enum hp_note_code code;
    char *cause; // whole sentences, as plain text
    char *fix;   // a phrase (base/phrase.h) without a full stop, or NULL
};

typedef HP_VEC(struct hp_note) hp_notes;

// The note that it returns lasts until the next is added.
HP_PRINTF(3)
struct hp_note *hp_warn(hp_notes *notes, enum hp_note_code code, const char *format, ...);
HP_PRINTF(2) void hp_fix(struct hp_note *note, const char *format, ...);

// Adds "<lead>: <message>." with the error's hint.
struct hp_note *hp_warn_of_error(hp_notes *notes, enum hp_note_code code, const char *lead,
                                 const struct hp_error *error);

// Adds "Cause. Fix: advice.", as a benchmark program or store format 1 gives a warning.
void hp_warn_by_sentence(hp_notes *notes, enum hp_note_code code, const char *sentence);

bool hp_notes_have(const hp_notes *notes, enum hp_note_code code);

// Copies those of `more` that `notes` lacks, with `lead` before each cause.
void hp_notes_merge(hp_notes *notes, const char *lead, const hp_notes *more);

// Cause and fix as one text, which the caller frees.
HP_NEVER_NULL char *hp_note_describe(const struct hp_note *note, const struct hp_wording *wording);

void hp_notes_deinit(hp_notes *notes);

#endif
