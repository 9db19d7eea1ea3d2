// Members that the rows of reports have in common.
#ifndef HP_REPORT_FIGURES_H
#define HP_REPORT_FIGURES_H

#include "base/json.h"
#include "profile/calls.h"

enum {
    HP_PCT_DECIMALS = 2,
    HP_SECONDS_DECIMALS = 6
};

// `weight` as a percentage of all that the target spent, and in seconds if it measures time.
void hp_add_share(cJSON *row, const char *pct_key, const char *seconds_key,
                  const struct hp_account *account, double weight);

// `part` as a percentage of `whole`.
void hp_add_ratio(cJSON *row, const char *key, double part, double whole);

// "name", "signature" and "module".
void hp_add_identity(cJSON *row, const struct hp_profile *profile, uint32_t function);

// "file" and "line", which are null if `line` is 0.
void hp_add_place(cJSON *row, const char *file, uint32_t line);

// "modules": the `most` with the most self weight.
void hp_add_modules(cJSON *report, const struct hp_selection *selection,
                    const struct hp_account *account, size_t most);

// Describes the function that `functions` flags, which may be several of one name.
void hp_add_focus(cJSON *row, const struct hp_profile *profile, const bool *functions,
                  const struct hp_account *account, const struct hp_calls *calls);

#endif
