// A list of stored runs.
#ifndef HP_REPORT_LIST_H
#define HP_REPORT_LIST_H

#include "report/answer.h"

// Shows up to `limit` of them, or with 0 all. `is_recent` says that older ones were not looked for.
HP_NEVER_NULL struct hp_answer *hp_list(const hp_run_list *runs, size_t limit, bool is_recent);

// Writes the same list as text, JSON or CSV, one page of runs at a time.
struct hp_list_writer {
    enum hp_format format;
    struct hp_view *view;
    size_t limit;
    bool is_recent;
    size_t written; // start with 0
};

// Returns false once no more can be written.
bool hp_list_write_page(struct hp_list_writer *writer, const hp_run_list *page, bool is_last);

#endif
