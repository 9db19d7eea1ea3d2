// The lines of a text to import, whatever ends them, and an account of those that made no sense.
#ifndef HP_SAMPLER_IMPORT_TEXT_LINES_H
#define HP_SAMPLER_IMPORT_TEXT_LINES_H

#include "base/note.h"
#include "sampler/import/infile.h"

// Start with `{input}`.
struct hp_text_lines {
    struct hp_infile *input;
    // Of the current line. Its text has no white space at either end, and may be changed.
    char *text;
    uint64_t number;
    bool is_indented;
    bool is_unended; // it is the last and has no line end, so it may be cut

    bool was_cut; // for the reader to set

    // The rest is private.
    HP_VEC(char) copy;
    uint64_t ends, unread, first_unread, unread_in_a_row;
    bool after_return, was_unread;
};

void hp_text_lines_deinit(struct hp_text_lines *lines);

// Moves to the next line that is not blank. At the end `text` is NULL.
HP_MUST_USE struct hp_error *hp_text_lines_next(struct hp_text_lines *lines);

// Notes that the current line makes no sense.
void hp_text_lines_pass(struct hp_text_lines *lines);

// Of those lines, and of a cut.
void hp_text_lines_warn(const struct hp_text_lines *lines, hp_notes *notes);

// How many of the first lines of a text `fits` accepts, and how many it was shown. Comments are
// left out, and what is not text has no lines.
struct hp_line_tally {
    unsigned fitting, all;
};
struct hp_line_tally hp_text_lines_try(struct hp_cursor head, bool (*fits)(char *line));

// Reads decimal digits, and returns what follows them; NULL if there are none or too many.
char *hp_scan_number(const char *text, uint64_t *out);

// Likewise for seconds with a fraction, such as 12.000345.
char *hp_scan_seconds(const char *text, int64_t *out_ns);

// Passes spaces and tabs.
static inline char *hp_scan_blanks(const char *text)
{
    return (char *)text + strspn(text, " \t");
}

#endif
