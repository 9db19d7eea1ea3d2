// An answer: typed data that can be drawn in several formats, and notes, which every format shows.
#ifndef HP_REPORT_ANSWER_H
#define HP_REPORT_ANSWER_H

#include "profile/run.h"
#include "report/view.h"

enum hp_format {
    HP_FORMAT_TEXT,
    HP_FORMAT_JSON,
    HP_FORMAT_CSV,
    HP_FORMAT_FOLDED,
    HP_FORMAT_PPROF,
    HP_FORMAT_HTML,
    HP_FORMAT_MARKDOWN,
    HP_FORMAT_FIREFOX,
    HP_FORMAT_SPEEDSCOPE,
    HP_FORMAT_SVG,
    HP_FORMAT_HPRUN, // whole runs, which no answer gives
    HP_FORMAT_COUNT,
};

extern const char *const hp_format_names[HP_FORMAT_COUNT];

// For a set of formats.
#define HP_IN(format) (1U << HP_FORMAT_##format)
#define HP_STACK_FORMATS                                                                           \
    (HP_IN(FOLDED) | HP_IN(PPROF) | HP_IN(FIREFOX) | HP_IN(SPEEDSCOPE) | HP_IN(SVG))

struct hp_answer;
struct hp_selection;

// Each function is given the struct whose first member is the answer.
struct hp_answer_kind {
    void (*json)(const void *self, struct hp_view *view, cJSON *json);
    // If `json` fills an array and not an object: its name where it has to be put in one.
    const char *list_key;
    bool warns;            // its JSON has "warnings" and "notes" even if they are empty
    const char *notes_key; // they go in this member, if not at the top
    void (*text)(const void *self, struct hp_view *view);
    void (*csv)(const cJSON *json, FILE *out); // a part of its JSON
    void (*markdown)(const void *self, struct hp_view *view);
    void (*page)(const void *self, struct hp_view *view);
    // What HP_STACK_FORMATS hold; fails if it has none.
    struct hp_error *(*stacks)(const void *self, const struct hp_selection **out);
    void (*deinit)(void *self); // may be NULL, and so may any format but JSON and text
};

// It borrows the runs that it is about.
struct hp_answer {
    const struct hp_answer_kind *kind;
    hp_notes notes;
    bool failed; // a check or a gate says no
};

// A zeroed struct that starts with an answer, which is also put in `*out`.
HP_NEVER_NULL void *hp_answer_create(const struct hp_answer_kind *kind, size_t size,
                                     struct hp_answer **out);
void hp_answer_destroy(struct hp_answer *answer);
HP_DEFINE_CLEANUP(hp_answer, hp_answer_destroy)

// One with nothing to work out. Takes `json`, an object. The text is written as it is.
HP_PRINTF(2) struct hp_answer *hp_answer_plain(cJSON *json, const char *format, ...);

// With its notes, unless it is an array. If `as_object`, an array is put in an object, and the keys
// for notes are there in any case.
HP_NEVER_NULL cJSON *hp_answer_json(const struct hp_answer *answer, struct hp_view *view,
                                    bool as_object);

// Adds "warnings", which are sentences, and "notes".
void hp_add_notes(cJSON *object, const hp_notes *notes, const struct hp_view *view);

// For text that wants notes of one code, or with HP_NOTE_CODE_COUNT all, earlier than at its end.
void hp_write_notes(struct hp_view *view, const hp_notes *notes, enum hp_note_code code);

HP_MUST_USE struct hp_error *hp_answer_write(const struct hp_answer *answer, enum hp_format format,
                                             struct hp_view *view);

// Whether the format has no place for notes, so that the front must show them beside it.
bool hp_answer_omits_notes(const struct hp_answer *answer, enum hp_format format);

// An answer with all that it borrows.
struct hp_outcome {
    struct hp_answer *answer;
    struct hp_run *run, *baseline;
    hp_run_list found;
    int exit_status; // of a launched program
};

// Gives the answer, whatever its kind, the note on how its run was chosen. Returns that, or NULL.
struct hp_note *hp_outcome_explain_choice(const struct hp_outcome *outcome);

void hp_outcome_deinit(struct hp_outcome *outcome);

#endif
