#include "report/html/pages.h"

#include "report/compare/hotspots.h"
#include "report/html/html.h"
#include "report/run/report.h"

void hp_report_write_page(const void *self, struct hp_view *view)
{
    const struct hp_report *report = self;
    HP_AUTO(cJSON) cJSON *json = hp_answer_json(&report->answer, view, true);
    hp_html_write("report", json, &report->through, report->through.run != NULL, view->out);
}

void hp_changes_write_page(const void *self, struct hp_view *view)
{
    const struct hp_hotspot_changes *changes = self;
    HP_AUTO(cJSON) cJSON *json = hp_answer_json(&changes->answer, view, true);
    hp_html_write("comparison", json,
                  (struct hp_selection[]){changes->sides[0].selection, changes->sides[1].selection},
                  2, view->out);
}
