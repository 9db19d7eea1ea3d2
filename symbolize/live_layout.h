// What a running process has mapped now, for what events do not tell: that a file was unmapped, and
// where its other segments are.
#ifndef HP_SYMBOLIZE_LIVE_LAYOUT_H
#define HP_SYMBOLIZE_LIVE_LAYOUT_H

#include "symbolize/held_files.h"

// Zero is empty, as is the layout of a process that cannot be read.
struct hp_live_layout {
    uint32_t pid;
    char *text;
    HP_VEC(struct hp_map_event) lines; // by address
};

// Replaces what `layout` held.
void hp_live_layout_read(struct hp_live_layout *layout, uint32_t pid);
void hp_live_layout_deinit(struct hp_live_layout *layout);

// Whether a part of the file at `path` is mapped.
bool hp_live_layout_has_file(const struct hp_live_layout *layout, const char *path);

bool hp_live_layout_has_code(const struct hp_live_layout *layout, uint64_t address);

// If the anonymous mapping in `event` lies where a neighbouring file's code belongs, as after a
// move to huge pages, makes the event that file's.
bool hp_live_layout_restore_text(const struct hp_live_layout *layout, struct hp_event *event);

#endif
