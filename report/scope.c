#include "report/scope.h"

#include <sqlite3.h>

#include "base/stats.h"
#include "profile/function_search.h"
#include "profile/hotspots.h"
#include "report/figures.h"
#include "report/own_globs.h"

enum {
    MOST_NAMES_OFFERED = 8,
    OFFERED_NAME_WIDTH = 160,
    LEAST_TICKS = 20 // in a stretch whose ends are not rough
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
        HP_AUTO_FREE char *name = hp_text_elide(offer->names[i], OFFERED_NAME_WIDTH);
        hp_append(&list, "%s '%s'", i ? "," : "", name);
    }
    return offer->count ? hp_error_hint(error, "%s%s", list, offer->has_more ? " and more" : "")
                        : error;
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

// An event of the run's own that has one of these names comes first.
static struct hp_error *select_event_or_waits(const struct hp_run *run, const char *typed,
                                              uint32_t *out)
{
    HP_AUTO(hp_error) struct hp_error *error = select_event(run->profile, typed, out);
    bool is_wall = error && strcasecmp(typed, "wall") == 0;
    if (!error || (!is_wall && strcasecmp(typed, "wait") != 0))
        return HP_MOVE(error);
    if (!run->waits)
        return hp_error_hint(
            hp_error_create(HP_ERROR_NOT_FOUND,
                            "run %.8s has no waits: they were left out, or it is of the whole "
                            "system, or from a file without context switches",
                            run->id),
            "make a new run of a program with {record}");
    if (is_wall && !(run->profile->events.items[0].seconds_per_weight > 0))
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED,
                            "wall time needs a first event that measures time, and '%s' does not",
                            run->profile->events.items[0].name),
            "use {of_event=wait}");
    *out = is_wall ? HP_CHOOSE_WALL : HP_CHOOSE_WAIT;
    return NULL;
}

static bool is_called(const char *glob, const char *name, uint32_t id)
{
    HP_AUTO_FREE char *number = hp_format("%u", id);
    return sqlite3_strglob(glob, name) == 0 || hp_equal(glob, number);
}

static bool has_command(const char *glob, const struct hp_process_life *life)
{
    return life->command && sqlite3_strglob(glob, life->command) == 0;
}

// Narrows `*threads`, where NULL is all.
static struct hp_error *keep_threads(const struct hp_profile *profile, const char *glob,
                                     bool by_process, bool **threads)
{
    HP_AUTO_FREE bool *before = *threads;
    *threads = hp_alloc(profile->threads.count, sizeof(**threads));
    struct offer all = {0};
    bool any = false;
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct hp_thread *thread = &profile->threads.items[i];
        const char *name = by_process ? thread->process_name : thread->name;
        if (before && !before[i])
            continue;
        any |= (*threads)[i] = is_called(glob, name, by_process ? thread->pid : thread->tid) ||
                               (by_process && thread->life &&
                                has_command(glob, &profile->processes.items[thread->life - 1]));
        offer_name(&all, name);
    }
    return any ? NULL
               : with_offer(hp_error_create(HP_ERROR_NOT_FOUND, "no sampled %s matches '%s'",
                                            by_process ? "process" : "thread", glob),
                            "the run has", &all);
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

static struct hp_error *choose_functions(struct hp_focus *focus)
{
    const struct hp_profile *profile = focus->selection.profile;
    HP_AUTO_VEC hp_hotspots hotspots = hp_hotspots_compute(&focus->selection);
    HP_AUTO_VEC hp_index_vec functions = {0};
    HP_EACH (hot, hotspots)
        HP_PUSH(functions, hot->function);
    if (focus->scope.module)
        HP_TRY(keep_module(profile, focus->scope.module, &functions));
    if (focus->scope.function)
        HP_TRY(keep_named(profile, focus->scope.function, &functions));
    focus->functions = hp_alloc(profile->functions.count, sizeof(*focus->functions));
    HP_EACH (function, functions)
        focus->functions[*function] = true;
    return NULL;
}

static double longest_seconds(const struct hp_run *run)
{
    double seconds = run->wall_seconds;
    HP_EACH (repeat, run->repeats)
        seconds = fmax(seconds, repeat->wall_seconds);
    return seconds;
}

static int64_t resolution_ns(const struct hp_run *run)
{
    return HP_MAX(run->profile ? run->profile->moments.tick_ns : 0,
                  run->utilisation ? run->utilisation->resolution_ns : 0);
}

struct hp_error *hp_scope_stretch(const struct hp_scope *scope, const struct hp_run *run,
                                  hp_notes *notes, struct hp_stretch *out)
{
    *out = (struct hp_stretch){0};
    if (!hp_scope_has_stretch(scope))
        return NULL;
    if (scope->to_seconds > 0 && scope->to_seconds <= scope->from_seconds)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE,
                                             "a stretch cannot end at %g s if it starts at %g s",
                                             scope->to_seconds, scope->from_seconds),
                             "make {to} later than {from}");
    if (!hp_run_has_times(run))
        return hp_error_hint(
            hp_error_create(
                HP_ERROR_UNSUPPORTED, "run %.8s has no times, only totals%s", run->id,
                run->profile || run->utilisation
                    ? ": it was stored in format 1, or imported from a file without them"
                    : ""),
            "leave out {from} and {to}{|}make a new run with {record}");
    double length = longest_seconds(run);
    if (!(scope->from_seconds < length))
        return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND,
                                             "run %.8s ended after %s, before the stretch starts",
                                             run->id, hp_seconds(length).text),
                             "lower {from}; a bare number is seconds");

    int64_t tick_ns = run->profile ? run->profile->moments.tick_ns : 1;
    out->from_ns = llround(scope->from_seconds * 1e9 / tick_ns) * tick_ns;
    if (out->from_ns >= length * 1e9)
        out->from_ns -= tick_ns;
    if (scope->to_seconds > 0 && scope->to_seconds < length)
        out->to_ns =
            HP_MAX(llround(scope->to_seconds * 1e9 / tick_ns) * tick_ns, out->from_ns + tick_ns);
    double resolution = resolution_ns(run) / 1e9;
    if (resolution > hp_stretch_seconds(*out, length) / LEAST_TICKS)
        hp_fix(hp_warn(notes, HP_NOTE_TIME_COARSE,
                       "This run keeps time in steps of %s, so the ends of the stretch are rough.",
                       hp_seconds(resolution).text),
               "choose a longer stretch, or record a shorter run");
    return NULL;
}

struct hp_error *hp_run_require_samples(const struct hp_run *run)
{
    if (hp_run_has_samples(run))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND, "run %s has no samples", run->id),
                         "{record} takes them");
}

static bool *processes_called(const struct hp_profile *profile, const char *glob)
{
    bool *chosen = hp_alloc(profile->processes.count, sizeof(*chosen));
    HP_EACH (life, profile->processes)
        chosen[life - profile->processes.items] =
            is_called(glob, life->name, life->pid) || has_command(glob, life);
    return chosen;
}

struct hp_error *hp_focus_on(const struct hp_scope *scope, const struct hp_run *run,
                             hp_notes *notes, struct hp_focus *out)
{
    HP_TRY(hp_run_require_samples(run));
    out->scope = *scope;
    HP_TRY(scope->own ? hp_own_globs_apply(scope->own, run->profile) : NULL);
    struct hp_choice choice = {.raw = scope->raw};
    HP_TRY(select_event_or_waits(run, scope->event, &choice.event));
    HP_TRY(hp_scope_stretch(scope, run, notes, &choice.stretch));
    if (scope->process)
        HP_TRY(keep_threads(run->profile, scope->process, true, &out->threads));
    if (scope->thread)
        HP_TRY(keep_threads(run->profile, scope->thread, false, &out->threads));
    else if (scope->process)
        choice.processes = out->processes = processes_called(run->profile, scope->process);
    choice.threads = out->threads;
    out->selection = hp_select(run, choice);
    return scope->module || scope->function ? choose_functions(out) : NULL;
}

void hp_focus_deinit(struct hp_focus *focus)
{
    hp_selection_deinit(&focus->selection);
    free(focus->threads);
    free(focus->processes);
    free(focus->functions);
}

static double end_seconds(const struct hp_run *run, struct hp_stretch stretch)
{
    return stretch.to_ns ? stretch.to_ns / 1e9 : longest_seconds(run);
}

void hp_stretch_add_json(const struct hp_run *run, struct hp_stretch stretch, cJSON *object)
{
    if (hp_stretch_is_whole(stretch))
        return;
    cJSON *json = hp_json_add_object(object, "stretch");
    hp_json_add_number(json, "from_seconds", stretch.from_ns / 1e9);
    hp_json_add_rounded(json, "to_seconds", end_seconds(run, stretch), 9);
    hp_json_add_number(json, "resolution_seconds", resolution_ns(run) / 1e9);
}

void hp_stretch_write(struct hp_view *view, const struct hp_run *run, struct hp_stretch stretch)
{
    if (!hp_stretch_is_whole(stretch))
        hp_print(view, "From %.6g s to %.6g s; times and shares are of this stretch\n",
                 stretch.from_ns / 1e9, hp_round(end_seconds(run, stretch), 5));
}

// A thread has a row for each name that it had.
static size_t thread_count(const struct hp_focus *focus)
{
    const struct hp_profile *profile = focus->selection.profile;
    HP_SCOPED(hp_map_deinit) struct hp_map seen = {0};
    HP_EACH (thread, profile->threads)
        if (focus->threads[thread - profile->threads.items])
            hp_map_put(&seen, hp_pair(thread->pid, thread->tid),
                       thread->tid ? thread->life : hp_string_id(thread->name), true);
    return seen.entries.count;
}

void hp_focus_add_json(const struct hp_focus *focus, cJSON *object)
{
    const struct hp_selection *selection = &focus->selection;
    hp_stretch_add_json(selection->run, selection->choice.stretch, object);
    if (!focus->threads)
        return;
    cJSON *json = hp_json_add_object(object, "selection");
    hp_json_add_string(json, "thread", focus->scope.thread);
    hp_json_add_string(json, "process", focus->scope.process);
    hp_json_add_number(json, "thread_count", thread_count(focus));
    hp_add_share(json, "pct", "seconds", &selection->account, selection->account.weight);
}

void hp_focus_write(const struct hp_focus *focus, struct hp_view *view)
{
    const struct hp_selection *selection = &focus->selection;
    hp_stretch_write(view, selection->run, selection->choice.stretch);
    if (!focus->threads)
        return;
    hp_print(view, "%zu thread%s", thread_count(focus), hp_plural(thread_count(focus)));
    if (focus->scope.thread)
        hp_print(view, " matching '%s'", focus->scope.thread);
    if (focus->scope.process)
        hp_print(view, " of '%s'", focus->scope.process);
    hp_print(view, ": %s of the %s\n",
             hp_share(&selection->account, selection->account.weight).text,
             hp_stretch_is_whole(selection->choice.stretch) ? "run" : "stretch");
}
