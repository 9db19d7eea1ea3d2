// Figures that many answers have in common, for JSON and for text.
#ifndef HP_REPORT_FIGURES_H
#define HP_REPORT_FIGURES_H

#include "base/text.h"
#include "base/verdict.h"
#include "profile/selection.h"
#include "report/text/table.h"

enum {
    HP_PCT_DECIMALS = 2,
    HP_SECONDS_DECIMALS = 6
};

// `weight` as a percentage of all that the target spent, and in seconds if it measures time.
// `seconds_key` ends in "seconds"; an event that is no time also gets that key with "count".
void hp_add_share(cJSON *row, const char *pct_key, const char *seconds_key,
                  const struct hp_account *account, double weight);

// `part` as a percentage of `whole`.
void hp_add_ratio(cJSON *row, const char *key, double part, double whole);

// "name", "signature" and "module".
void hp_add_identity(cJSON *row, const struct hp_profile *profile, uint32_t function);

// "file" and "line", which are null if `line` is 0.
void hp_add_place(cJSON *row, const char *file, uint32_t line);

// In the view's words; null if it has none, or for NULL.
void hp_add_phrase(cJSON *object, const char *key, const struct hp_view *view, const char *phrase);

// "ending", "exit_status" and "signal".
void hp_add_ending(cJSON *object, const struct hp_run *run);

// The keys of a row of a list of runs.
void hp_add_run(cJSON *object, const struct hp_run *run);

// "12.5% (3.20 ms)".
struct hp_figure hp_share(const struct hp_account *account, double weight);

// A weight as a time, or as a count of an event that is none; and the title of a column of those.
struct hp_figure hp_amount(const struct hp_account *account, double weight);

static inline const char *hp_amount_title(const struct hp_account *account)
{
    return isnan(account->seconds_per_weight) ? "count" : "time";
}

// Two cells: the percentage and the amount.
void hp_table_add_share(struct hp_table *table, const struct hp_account *account, double weight);

struct hp_figure hp_signal_name(int signal);

static inline double hp_ratio_pct(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static inline const char *hp_module_name(const struct hp_profile *profile, uint32_t function)
{
    return profile->modules.items[profile->functions.items[function].module].name;
}

static inline enum hp_ink hp_verdict_ink(enum hp_verdict verdict)
{
    return verdict == HP_IMPROVED                            ? HP_INK_GREEN
           : verdict == HP_REGRESSED || verdict == HP_BROKEN ? HP_INK_RED
                                                             : HP_INK_PLAIN;
}

#endif
