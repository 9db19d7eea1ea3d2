// The report in each of its formats.
#ifndef HP_REPORT_RUN_FORMS_H
#define HP_REPORT_RUN_FORMS_H

#include "base/json.h"
#include "report/view.h"

enum {
    HP_SCREENFUL_OF_ROWS = 20, // of threads or modules
};

void hp_report_add_json(const void *self, struct hp_view *view, cJSON *json);
void hp_report_write_csv(const cJSON *json, FILE *out);
void hp_report_write_text(const void *self, struct hp_view *view);

#endif
