// The source and the instructions that a page holds of its hot functions.
#ifndef HP_REPORT_HTML_LISTINGS_H
#define HP_REPORT_HTML_LISTINGS_H

#include "profile/selection.h"
#include "report/html/tree.h"
#include "report/view.h"

// Raises the detail, by function of the profile, of those that are hot in the selection.
void hp_listings_choose(const struct hp_selection *selection, enum hp_detail *details);

// Packs the tables "lines", "instructions" and "remarks", and discloses whose source they hold.
void hp_listings_pack(const struct hp_run *run, const struct hp_page_tree *sites,
                      struct hp_view *view, struct hp_packing *packing);

#endif
