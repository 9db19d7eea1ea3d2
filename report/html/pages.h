// The page of each kind of answer, as struct hp_answer_kind wants it.
#ifndef HP_REPORT_HTML_PAGES_H
#define HP_REPORT_HTML_PAGES_H

#include "report/view.h"

void hp_report_write_page(const void *self, struct hp_view *view);
void hp_changes_write_page(const void *self, struct hp_view *view);
void hp_bench_write_page(const void *self, struct hp_view *view);
void hp_topdown_comparison_write_page(const void *self, struct hp_view *view);

#endif
