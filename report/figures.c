#include "report/figures.h"

#include <math.h>

#include "profile/hotspots.h"

void hp_add_share(cJSON *row, const char *pct_key, const char *seconds_key,
                  const struct hp_account *account, double weight)
{
    hp_json_add_rounded(row, pct_key, hp_account_pct(account, weight), HP_PCT_DECIMALS);
    hp_json_add_rounded(row, seconds_key, weight * account->seconds_per_weight,
                        HP_SECONDS_DECIMALS);
}

void hp_add_ratio(cJSON *row, const char *key, double part, double whole)
{
    hp_json_add_rounded(row, key, whole > 0 ? 100 * part / whole : 0, HP_PCT_DECIMALS);
}

void hp_add_identity(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    const struct hp_function *code = &profile->functions.items[function];
    hp_json_add_string(row, "name", code->name);
    hp_json_add_string(row, "signature", code->signature);
    hp_json_add_string(row, "module", profile->modules.items[code->module].name);
}

void hp_add_place(cJSON *row, const char *file, uint32_t line)
{
    hp_json_add_string(row, "file", line ? file : NULL);
    hp_json_add_number(row, "line", line ? line : NAN);
}

void hp_add_modules(cJSON *report, const struct hp_selection *selection,
                    const struct hp_account *account, size_t most)
{
    cJSON *modules = hp_json_add_array(report, "modules");
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(selection);
    shares.count = HP_MIN(shares.count, most);
    HP_EACH (share, shares) {
        const struct hp_module *module = &selection->profile->modules.items[share->module];
        cJSON *row = hp_json_add_object(modules, NULL);
        hp_json_add_string(row, "name", module->name);
        hp_json_add_string(row, "path", module->path);
        hp_json_add_number(row, "samples", share->samples);
        hp_add_share(row, "self_pct", "self_seconds", account, share->weight);
    }
}

static void add_definition(cJSON *row, const struct hp_profile *profile, uint32_t function)
{
    hp_add_identity(row, profile, function);
    hp_add_place(row, profile->functions.items[function].file,
                 profile->functions.items[function].line);
}

void hp_add_focus(cJSON *row, const struct hp_profile *profile, const bool *functions,
                  const struct hp_account *account, const struct hp_calls *calls)
{
    cJSON *definitions = hp_allocated(cJSON_CreateArray());
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        if (!functions[i])
            continue;
        if (!definitions->child)
            add_definition(row, profile, i);
        add_definition(hp_json_add_object(definitions, NULL), profile, i);
    }
    hp_add_share(row, "self_pct", "self_seconds", account, calls->self_weight);
    hp_add_share(row, "total_pct", "total_seconds", account, calls->total_weight);
    hp_json_add_number(row, "self_samples", calls->self_samples);
    hp_json_add_number(row, "total_samples", calls->total_samples);
    hp_json_add_bool(row, "recursive", calls->recursive);
    hp_json_add(row, "definitions", definitions);
}
