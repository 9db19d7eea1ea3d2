// The comparison of two profiles in each of its formats.
#ifndef HP_REPORT_COMPARE_FORMS_H
#define HP_REPORT_COMPARE_FORMS_H

#include "base/json.h"
#include "report/view.h"

void hp_changes_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_changes_write_text(const void *self, struct hp_view *view);
void hp_changes_write_csv(const cJSON *json, FILE *out);
void hp_changes_write_page(const void *self, struct hp_view *view);

#endif
