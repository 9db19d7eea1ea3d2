// What limits a program and where to look, in a sentence or two; and the step that helps most.
#ifndef HP_REPORT_RUN_DIAGNOSIS_H
#define HP_REPORT_RUN_DIAGNOSIS_H

#include "profile/wait_sites.h"

enum hp_next_step {
    HP_NEXT_NOTHING,
    HP_NEXT_LINES,     // of the function
    HP_NEXT_CALLERS,   // of the function, which is a library's
    HP_NEXT_WAITS,     // the callers of the function in which it waits
    HP_NEXT_TREE,      // no function stands out
    HP_NEXT_PROCESSES, // no process stands for the run
    HP_NEXT_SLOWEST_PROCESS,
};

struct hp_diagnosis {
    char *text;        // NULL for a run without samples
    const char *limit; // one of hp_limit_names, or NULL if nothing tells
    enum hp_next_step next;
    uint32_t function; // of the first three steps
    uint32_t hottest;  // the user's own if one is, by the selection's event; or HP_NO_FUNCTION
};

struct hp_report;

// From the rest of a report on samples. The caller frees `text`.
struct hp_diagnosis hp_diagnose(const struct hp_report *report);

#endif
