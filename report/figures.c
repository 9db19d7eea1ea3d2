#include "report/figures.h"

#include "base/timestamp.h"

void hp_add_share(cJSON *row, const char *pct_key, const char *seconds_key,
                  const struct hp_account *account, double weight)
{
    hp_json_add_rounded(row, pct_key, hp_account_pct(account, weight), HP_PCT_DECIMALS);
    hp_json_add_rounded(row, seconds_key, weight * account->seconds_per_weight,
                        HP_SECONDS_DECIMALS);
    if (!isnan(account->seconds_per_weight))
        return;
    HP_AUTO_FREE char *count_key =
        hp_format("%.*scount", (int)(strlen(seconds_key) - strlen("seconds")), seconds_key);
    hp_json_add_number(row, count_key, weight);
}

void hp_add_ratio(cJSON *row, const char *key, double part, double whole)
{
    hp_json_add_rounded(row, key, hp_ratio_pct(part, whole), HP_PCT_DECIMALS);
}

void hp_add_identity(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    const struct hp_function *code = &profile->functions.items[function];
    hp_json_add_string(row, "name", code->name);
    hp_json_add_string(row, "signature", code->signature);
    hp_json_add_string(row, "module", profile->modules.items[code->module].name);
    HP_AUTO_FREE char *folded = code->folded ? hp_strdup(code->folded) : NULL;
    cJSON *twins = folded ? hp_json_add_array(row, "folded") : NULL;
    for (char *rest = folded; rest;)
        hp_json_add_string(twins, NULL, strsep(&rest, "\n"));
}

void hp_add_place(cJSON *row, const char *file, uint32_t line)
{
    hp_json_add_string(row, "file", line ? file : NULL);
    hp_json_add_number(row, "line", line ? line : NAN);
}

struct hp_figure hp_signal_name(int signal)
{
    struct hp_figure name;
    if (sigabbrev_np(signal))
        snprintf(name.text, sizeof(name.text), "SIG%s", sigabbrev_np(signal));
    else
        snprintf(name.text, sizeof(name.text), "signal %d", signal);
    return name;
}

void hp_add_ending(cJSON *object, const struct hp_run *run)
{
    static const char *const endings[] = {"unknown", "exited", "signalled", "time_limit",
                                          "interrupted"};
    struct hp_figure signal = hp_signal_name(run->ending_code);
    hp_json_add_string(object, "ending", endings[run->ending]);
    hp_json_add_number(object, "exit_status",
                       run->ending == HP_ENDING_EXITED ? run->ending_code : NAN);
    hp_json_add_string(object, "signal", run->ending == HP_ENDING_SIGNALLED ? signal.text : NULL);
}

void hp_add_run(cJSON *object, const struct hp_run *run)
{
    long level = strtol(hp_json_text(run->labels, "tma_level"), NULL, 10);
    hp_json_add_string(object, "run_id", run->id);
    hp_json_add_string(object, "started_at", hp_timestamp(run->started_ns).text);
    hp_json_add_string(object, "process_name", run->process_name);
    hp_json_add_number(object, "level", level > 0 ? level : NAN);
    hp_json_add_rounded(object, "duration", run->wall_seconds, HP_SECONDS_DECIMALS);
    hp_json_add(object, "labels", cJSON_Duplicate(run->labels, true));
    hp_json_add_string(object, "kind", run->kind);
    hp_json_add_string(object, "command", run->command);
    hp_json_add_rounded(object, "cpu_seconds", run->cpu_seconds, HP_SECONDS_DECIMALS);
}

struct hp_figure hp_share(const struct hp_account *account, double weight)
{
    struct hp_figure share;
    double seconds = weight * account->seconds_per_weight;
    snprintf(share.text, sizeof(share.text), isnan(seconds) ? "%.1f%%" : "%.1f%% (%.20s)",
             hp_account_pct(account, weight), hp_seconds(seconds).text);
    return share;
}
struct hp_figure hp_amount(const struct hp_account *account, double weight)
{
    struct hp_figure amount = hp_seconds(weight * account->seconds_per_weight);
    if (isnan(account->seconds_per_weight))
        snprintf(amount.text, sizeof(amount.text), "%.0f", weight);
    return amount;
}

void hp_table_add_share(struct hp_table *table, const struct hp_account *account, double weight)
{
    double pct = hp_account_pct(account, weight);
    hp_table_add(table, hp_heat_ink(pct), "%.1f%%", pct);
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_amount(account, weight).text);
}

void hp_add_phrase(cJSON *object, const char *key, const struct hp_view *view, const char *phrase)
{
    HP_AUTO_FREE char *text = hp_word(&view->wording, phrase);
    hp_json_add_string(object, key, *text ? text : NULL);
}
