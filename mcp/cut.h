// Making a result smaller, and saying so in its "cut" member.
#ifndef HP_MCP_CUT_H
#define HP_MCP_CUT_H

#include "report/answer.h"

struct hp_cuts {
    cJSON *data;
    const struct hp_field *fields; // of the data; may be NULL
    const char *advice;            // how to get what was cut
    HP_VEC(struct hp_cut {
        char *name;
        int original_count; // 0 for strings
        int note;           // its place in "cut"
    }) made;
};

// Shortens the heaviest part of the data, aiming at `share` of the whole's size. Lists lose their
// ends and trees their smallest leaves; warnings go last. Returns false if nothing more can go.
bool hp_cuts_make(struct hp_cuts *cuts, double share);
void hp_cuts_deinit(struct hp_cuts *cuts);

// The last resort for text: if `*text` is too long, replaces lines in its middle with a note.
void hp_cut_text(char **text, size_t most_bytes, const char *advice);

// Bytes that it takes when printed.
size_t hp_json_size(const cJSON *json);

#endif
