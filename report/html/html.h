// One self-contained HTML page, which makes no request. page/types.d.ts describes its data.
#ifndef HP_REPORT_HTML_HTML_H
#define HP_REPORT_HTML_HTML_H

#include "base/json.h"
#include "report/html/packing.h"

void hp_html_write(const cJSON *data, const struct hp_packing *packing, FILE *out);

#endif
