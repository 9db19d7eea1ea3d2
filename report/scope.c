#include "report/scope.h"

#include <sqlite3.h>
#include <strings.h>

#include "base/text.h"
#include "profile/function_search.h"
#include "profile/hotspots.h"

enum {
    MOST_NAMES_OFFERED = 8,
    OFFERED_NAME_WIDTH = 160
};

const struct hp_param hp_param_top = {
    .name = "top",
    .type = HP_PARAM_INTEGER,
    .placeholder = "N",
    .help = "rows to show; 0 is all (default: a screenful as text, else all)",
};
const struct hp_param hp_param_function = {
    .name = "function",
    .letter = 'f',
    .placeholder = "NAME",
    .help = "show this function's callers and callees; the end of a qualified name will do",
};
const struct hp_param hp_param_thread = {
    .name = "thread",
    .letter = 't',
    .placeholder = "GLOB",
    .help = "only threads whose name matches (*, ?, [a-z]; case counts), or the one with this id",
};
const struct hp_param hp_param_of_event = {
    .name = "of_event",
    .flag = "event",
    .letter = 'e',
    .placeholder = "EVENT",
    .help = "which of the run's events to show (default: the first with samples)",
};
const struct hp_param hp_param_module = {
    .name = "module",
    .letter = 'm',
    .placeholder = "GLOB",
    .help = "only functions of the programs and libraries whose name or path matches",
};
const struct hp_param hp_param_by = {
    .name = "by",
    .choices = (const char *const[]){"function", "module", "thread", NULL},
    .placeholder = "ROWS",
    .help = "what the table lists (default: function)",
};
const struct hp_param hp_param_tree = {
    .name = "tree",
    .type = HP_PARAM_FLAG,
    .help = "show the call tree; with a function, the tree under it",
};
const struct hp_param hp_param_min_pct = {
    .name = "min_pct",
    .type = HP_PARAM_NUMBER,
    .most = 100,
    .placeholder = "PCT",
    .help = "leave out branches smaller than this share of the call tree (default: 1)",
};

// The distinct names that an error offers instead of a wrong one.
struct offer {
    const char *names[MOST_NAMES_OFFERED];
    size_t count;
    bool has_more;
};

static void offer_name(struct offer *offer, const char *interned)
{
    for (size_t i = 0; i < offer->count; i++)
        if (offer->names[i] == interned)
            return;
    if (offer->count < MOST_NAMES_OFFERED)
        offer->names[offer->count++] = interned;
    else
        offer->has_more = true;
}

static struct hp_error *with_offer(struct hp_error *error, const char *lead,
                                   const struct offer *offer)
{
    HP_AUTO_FREE char *list = hp_strdup(lead);
    for (size_t i = 0; i < offer->count; i++) {
        HP_AUTO_FREE char *before = list, *printable = hp_text_printable(offer->names[i]);
        HP_AUTO_FREE char *name = hp_text_elide(printable, OFFERED_NAME_WIDTH);
        list = hp_format("%s%s '%s'", before, i ? "," : "", name);
    }
    return offer->count ? hp_error_hint(error, "%s%s", list, offer->has_more ? " and more" : "")
                        : error;
}

bool hp_report_has_profile(const struct hp_run *run)
{
    return run->profile && run->profile->events.count;
}

// Also without its modifiers or its PMU: `cycles` for cycles:u and cpu/cycles/p.
static bool abbreviates(const char *typed, const char *event)
{
    size_t length = strlen(typed);
    const char *slash = strchr(event, '/');
    return (strncasecmp(event, typed, length) == 0 && strchr(":/,", event[length])) ||
           (slash && abbreviates(typed, slash + 1));
}

static struct hp_error *select_event(const struct hp_profile *profile, const char *typed,
                                     uint32_t *out)
{
    HP_AUTO_FREE bool *sampled = hp_alloc(profile->events.count, sizeof(*sampled));
    HP_EACH (sample, profile->samples)
        sampled[sample->event] = true;
    struct offer all = {0}, abbreviated = {0};
    *out = 0;
    for (uint32_t i = 0; i < profile->events.count; i++) {
        const char *name = profile->events.items[i].name;
        if (typed ? hp_equal(name, typed) : sampled[i]) {
            *out = i;
            return NULL;
        }
        offer_name(&all, name);
        if (typed && abbreviates(typed, name)) {
            *out = i;
            offer_name(&abbreviated, name);
        }
    }
    if (!typed || abbreviated.count == 1)
        return NULL;
    if (abbreviated.count)
        return with_offer(hp_error_create(HP_ERROR_USAGE, "several events match '%s'", typed),
                          "choose among", &abbreviated);
    return with_offer(hp_error_create(HP_ERROR_NOT_FOUND, "the run has no event '%s'", typed),
                      "it has", &all);
}

static struct hp_error *select_threads(const struct hp_profile *profile, const char *glob,
                                       const bool **out)
{
    HP_AUTO_FREE bool *threads = hp_alloc(profile->threads.count, sizeof(*threads));
    struct offer all = {0};
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct hp_thread *thread = &profile->threads.items[i];
        HP_AUTO_FREE char *tid = hp_format("%u", thread->tid);
        threads[i] = sqlite3_strglob(glob, thread->name) == 0 || hp_equal(glob, tid);
        any |= threads[i];
        offer_name(&all, thread->name);
    }
    if (!any)
        return with_offer(
            hp_error_create(HP_ERROR_NOT_FOUND, "no sampled thread matches '%s'", glob),
            "the run has", &all);
    *out = HP_MOVE(threads);
    return NULL;
}

struct hp_error *hp_report_select(const struct hp_call *call, const struct hp_run *run,
                                  struct hp_selection *out)
{
    if (!hp_report_has_profile(run))
        return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND, "run %s has no samples", run->id),
                             "`hotprof record` takes them");
    *out = (struct hp_selection){.profile = run->profile};
    HP_TRY(select_event(run->profile, hp_json_string(call->args, hp_param_of_event.name),
                        &out->event));
    const char *glob = hp_json_string(call->args, hp_param_thread.name);
    return glob ? select_threads(run->profile, glob, &out->threads) : NULL;
}

void hp_report_selection_deinit(struct hp_selection *selection)
{
    free((bool *)selection->threads);
    free((bool *)selection->stacks);
}

static struct hp_error *keep_module(const struct hp_profile *profile, const char *glob,
                                    hp_index_vec *functions)
{
    struct offer all = {0};
    size_t kept = 0;
    HP_EACH (function, *functions) {
        const struct hp_module *module =
            &profile->modules.items[profile->functions.items[*function].module];
        offer_name(&all, module->name);
        // As a pattern, "[kernel]" would not match itself.
        if (hp_equal(glob, module->name) || sqlite3_strglob(glob, module->name) == 0 ||
            sqlite3_strglob(glob, module->path) == 0)
            functions->items[kept++] = *function;
    }
    functions->count = kept;
    return kept ? NULL
                : with_offer(
                      hp_error_create(HP_ERROR_NOT_FOUND, "no sampled module matches '%s'", glob),
                      "the run has", &all);
}

static struct offer offer_functions(const struct hp_profile *profile, const hp_index_vec *functions)
{
    struct offer offer = {0};
    HP_EACH (function, *functions)
        offer_name(&offer, profile->functions.items[*function].name);
    return offer;
}

static struct hp_error *keep_named(const struct hp_profile *profile, const char *name,
                                   hp_index_vec *functions)
{
    HP_AUTO_VEC hp_index_vec named = hp_functions_named(profile, functions, name);
    struct offer offer = offer_functions(profile, &named);
    if (offer.count > 1)
        return with_offer(hp_error_create(HP_ERROR_USAGE, "several functions match '%s'", name),
                          "choose among", &offer);
    if (!offer.count) {
        HP_AUTO_VEC hp_index_vec near = hp_functions_near(profile, functions, name);
        offer = offer_functions(profile, near.count ? &near : functions);
        return with_offer(
            hp_error_create(HP_ERROR_NOT_FOUND, "no sample is in a function named '%s'", name),
            near.count ? "did you mean" : "the hottest are", &offer);
    }
    functions->count = 0;
    HP_EACH (function, named)
        HP_PUSH(*functions, *function);
    return NULL;
}

struct hp_error *hp_report_choose_functions(const struct hp_call *call,
                                            const struct hp_selection *selection, bool **out)
{
    const struct hp_profile *profile = selection->profile;
    const char *name = hp_json_string(call->args, hp_param_function.name);
    const char *module = hp_json_string(call->args, hp_param_module.name);
    *out = NULL;
    if (!name && !module)
        return NULL;
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(selection);
    HP_AUTO_VEC hp_index_vec functions = {0};
    HP_EACH (hot, hotspots)
        HP_PUSH(functions, hot->function);
    if (module)
        HP_TRY(keep_module(profile, module, &functions));
    if (name)
        HP_TRY(keep_named(profile, name, &functions));
    *out = hp_alloc(profile->functions.count, sizeof(**out));
    HP_EACH (function, functions)
        (*out)[*function] = true;
    return NULL;
}

size_t hp_report_row_limit(const struct hp_call *call, size_t screenful)
{
    if (!hp_json_get(call->args, hp_param_top.name))
        return call->format == HP_FORMAT_TEXT ? screenful : SIZE_MAX;
    double top = hp_json_number(call->args, hp_param_top.name);
    return top > 0 && top < UINT32_MAX ? (size_t)top : SIZE_MAX;
}
