// The answer about threads in each of its formats.
#ifndef HP_REPORT_THREADS_FORMS_H
#define HP_REPORT_THREADS_FORMS_H

#include "base/json.h"
#include "report/view.h"

enum {
    HP_SCREENFUL_OF_THREADS = 20
};

void hp_threads_add_json(const void *self, struct hp_view *view, cJSON *envelope);
void hp_threads_write_csv(const cJSON *envelope, FILE *out);
void hp_threads_write_text(const void *self, struct hp_view *view);

#endif
