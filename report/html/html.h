// One self-contained HTML page, which makes no request.
#ifndef HP_REPORT_HTML_HTML_H
#define HP_REPORT_HTML_HTML_H

#include "profile/selection.h"

// `key` is "report" or "comparison", and `data` that answer's JSON. One selection gives a flame
// graph, and two a differential one.
void hp_html_write(const char *key, const cJSON *data, const struct hp_selection *selections,
                   size_t count, FILE *out);

#endif
