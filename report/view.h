// Where and for whom an answer is drawn, and how many rows there is room for.
#ifndef HP_REPORT_VIEW_H
#define HP_REPORT_VIEW_H

#include <stdbool.h>
#include <stdint.h>

#include "base/note.h"
#include "base/phrase.h"
#include "base/vec.h"
#include "report/export/options.h"

struct hp_view {
    FILE *out;
    struct hp_wording wording;
    bool colour;
    int width;
    bool has_lead; // the front has given the answer's verdict already
    double top;    // rows that were asked for: 0 is all, and NaN leaves it to `brief`
    bool brief;    // a screenful, and else all
    struct hp_export_options export;
    hp_notes *disclosures; // if given, gets what a file holds that its writer should know of

    size_t most_rows;     // of any list, to fit a budget; 0 for no limit
    const char *favoured; // the list that was asked for, which has room for several times that
    // What that left out. The caller frees `items`.
    HP_VEC(struct hp_cut {
        const char *name;
        size_t kept, count;
    }) cuts;
    bool shown_notes[HP_NOTE_CODE_COUNT];
};

// How many of a list's rows were asked for.
size_t hp_view_wanted(const struct hp_view *view, size_t count, size_t screenful);

// How many of those there is room for. `name` must outlive the view.
size_t hp_view_room(struct hp_view *view, const char *name, size_t count);

static inline size_t hp_view_rows(struct hp_view *view, const char *name, size_t count,
                                  size_t screenful)
{
    return hp_view_room(view, name, hp_view_wanted(view, count, screenful));
}

// A row of a tree, which comes after its parent.
struct hp_branch {
    size_t depth;
    double weight;
};

typedef HP_VEC(struct hp_branch) hp_branches;

// A flag per row: the weightiest that there is room for, none without its parent. The caller frees
// it.
HP_NEVER_NULL bool *hp_view_prune(struct hp_view *view, const char *name, const hp_branches *rows);

#endif
