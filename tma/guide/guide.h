// What each top-down metric means, what usually causes it, and what to try.
#ifndef HP_TMA_GUIDE_GUIDE_H
#define HP_TMA_GUIDE_GUIDE_H

#include "base/error.h"
#include "base/vec.h"

typedef HP_VEC(const char *) hp_guide_lines;

// Its lines, and the methodology, have references in braces for hp_phrase_literal().
struct hp_guide_entry {
    const char *meaning;
    hp_guide_lines causes, hints;
    hp_guide_lines aliases; // what other tools call it
};

// One name of an entry. A node that CPUs put in several places is a topic for each.
struct hp_guide_topic {
    const char *path;       // outside the tree, the name
    const char *parent;     // a path, or NULL
    const char *short_name; // DRAM_Bound; IPC for Info_Thread_IPC
    int level;              // 0 outside the tree
    const struct hp_guide_entry *entry;
};

typedef HP_VEC(struct hp_guide_topic) hp_guide_topic_list;

// Parents come before their children. The guide is read on first use, by one thread, and lasts as
// long as the program.
const hp_guide_topic_list *hp_guide_topics(void);

// By path, the end of one, or a short name, as tma/guide/names.h matches them. NULL if unknown.
const struct hp_guide_topic *hp_guide_find(const char *name);

// Says that the name is unknown, and suggests near ones.
HP_NEVER_NULL struct hp_error *hp_guide_unknown(const char *name);

const char *hp_guide_methodology(void);

#endif
