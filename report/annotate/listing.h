// A function's hot source lines and instructions. They are read from the files as they are now.
#ifndef HP_REPORT_ANNOTATE_LISTING_H
#define HP_REPORT_ANNOTATE_LISTING_H

#include "profile/calls.h"
#include "profile/spots.h"
#include "report/answer.h"
#include "report/findings/findings.h"
#include "report/memory/summary.h"
#include "report/topdown/slot_map.h"
#include "symbolize/disassembly.h"

struct hp_listing_options {
    struct hp_scope scope;        // without a function, that of the diagnosis is listed
    const char *source_directory; // where else to look for source files, or NULL
    bool with_instructions;
};

// A line, or an instruction.
struct hp_listing_row {
    struct hp_spot spot; // what was sampled there
    char *text;          // of a line; NULL if its file cannot be read
    struct hp_instruction instruction;
};

typedef HP_VEC(struct hp_listing_row) hp_listing_rows;

struct hp_listing {
    struct hp_answer answer;
    struct hp_focus focus;
    struct hp_calls calls;
    struct hp_memory_summary memory;
    struct hp_slot_map *slots;
    hp_shown_findings findings;
    HP_VEC(struct hp_listed_file { const char *path, *state; }) files;
    hp_listing_rows lines; // the sampled ones among their neighbours, in the order of the source
    hp_listing_rows instructions;            // in the order of their addresses
    HP_VEC(struct hp_disassembly *) modules; // these own the instructions' strings
};

// `*out` is a struct hp_listing, and is to be destroyed even after a failure.
HP_MUST_USE struct hp_error *hp_annotate(const struct hp_run *run,
                                         const struct hp_listing_options *options,
                                         struct hp_answer **out);

// The parts of a listing, and its formats.
enum {
    HP_CONTEXT_LINES = 2
};

void hp_listing_add_lines(struct hp_listing *listing, const char *source_directory);
void hp_listing_add_instructions(struct hp_listing *listing);

void hp_listing_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_listing_write_text(const void *self, struct hp_view *view);
void hp_listing_write_csv(const cJSON *json, FILE *out);

#endif
