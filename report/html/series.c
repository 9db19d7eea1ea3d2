#include "report/html/series.h"

#include "profile/timed_samples.h"
#include "report/html/listings.h"
#include "report/html/tracks.h"

struct row {
    uint32_t node; // 0 if it only counts towards the whole
    uint32_t track, cause;
    int64_t tick, ticks;
    uint64_t count, weight;
    bool is_repeat; // it is not of the recording that the timeline shows
};

typedef HP_VEC(struct row) rows;
typedef HP_VEC(rows) series_list;

static void series_list_deinit(series_list *all)
{
    HP_EACH (series, *all)
        free(series->items);
    free(all->items);
}

static int64_t tick_of(const struct hp_selection *selection)
{
    return hp_selection_has_waits(selection) ? selection->run->waits->moments.tick_ns
                                             : selection->profile->moments.tick_ns;
}

// Counts are divided by `repeats`, as times already are.
static cJSON *describe(const struct hp_selection *selection, size_t repeats, cJSON *list)
{
    const struct hp_account *account = &selection->account;
    bool is_time = account->seconds_per_weight > 0;
    cJSON *json = hp_json_add_object(list, NULL);
    hp_json_add_string(json, "event", selection->event->name);
    hp_json_add_bool(json, "is_time", is_time);
    hp_json_add_number(json, "scale", is_time ? account->seconds_per_weight : 1.0 / repeats);
    hp_json_add_number(json, "whole", account->whole_weight);
    hp_json_add_number(json, "tick_seconds", tick_of(selection) / 1e9);
    hp_json_add_bool(json, "shows_missed", account->missed_weight > 0);
    return json;
}

static void pack(const struct hp_page_tree *sites, const series_list *all, uint32_t missed_node,
                 cJSON *data, struct hp_packing *packing)
{
    HP_AUTO_FREE uint32_t *numbers = hp_page_tree_pack(sites, packing);
    hp_json_add_number(data, "missed_node", numbers[missed_node]);
    HP_EACH (series, *all) {
        HP_AUTO_FREE char *table = hp_format("samples%zu", (size_t)(series - all->items));
        HP_PACK(packing, table, "node", *series, numbers[row->node]);
        HP_PACK(packing, table, "track", *series, row->track);
        HP_PACK(packing, table, "cause", *series, row->cause);
        HP_PACK(packing, table, "step", *series,
                row->tick - (row > series->items ? row[-1].tick : 0));
        HP_PACK(packing, table, "ticks", *series, row->ticks);
        HP_PACK(packing, table, "count", *series, row->count);
        HP_PACK(packing, table, "weight", *series, row->weight);
        HP_PACK(packing, table, "repeat", *series, row->is_repeat);
    }
}

// The place, from 1, of each finding and each wait's site in the report's lists.
static struct hp_map number_causes(const struct hp_report *report)
{
    struct hp_map places = {0};
    HP_EACH (shown, report->findings)
        hp_map_put(&places, false, shown->finding - report->run->findings.items + 1,
                   shown - report->findings.items + 1);
    HP_EACH (site, report->waits.sites)
        hp_map_put(&places, true, site->id, site - report->waits.sites.items + 1);
    return places;
}

static rows rows_in_time(const struct hp_report *report, const struct hp_selection *selection,
                         const uint32_t *track_of, struct hp_page_tree *sites)
{
    HP_SCOPED(hp_map_deinit) struct hp_map causes = number_causes(report);
    HP_AUTO_VEC hp_timed_samples all = hp_timed_samples_of(selection);
    int64_t tick_ns = HP_MAX(tick_of(selection), 1);
    uint32_t thread_end = hp_run_thread_end(report->run, 0);
    rows series = {0};
    HP_EACH (timed, all) {
        const struct hp_sample *sample = &timed->sample;
        uint64_t cause = timed->is_wait
                             ? hp_map_get(&report->waits.site_ids, sample->thread, sample->stack)
                             : sample->finding;
        HP_PUSH(
            series,
            {timed->is_selected ? hp_page_tree_node(sites, selection->profile, sample->stack) : 0,
             track_of[sample->thread], hp_map_get(&causes, timed->is_wait, cause),
             timed->start_ns / tick_ns, (timed->length_ns + tick_ns - 1) / tick_ns, sample->count,
             sample->weight, sample->thread >= thread_end});
    }
    return series;
}

void hp_series_pack_report(const struct hp_report *report, struct hp_view *view, cJSON *data,
                           struct hp_packing *packing)
{
    const struct hp_run *run = report->run;
    HP_AUTO_FREE uint32_t *track_of = hp_tracks_pack(report, packing);
    if (!report->through.run)
        return;
    const struct hp_profile *profile = run->profile;
    HP_AUTO_VEC HP_VEC(struct hp_selection) selections = {0};
    HP_AUTO_FREE enum hp_detail *details = hp_alloc(profile->functions.count, sizeof(*details));
    for (size_t i = 0; i < profile->events.count + (run->waits != NULL); i++) {
        struct hp_choice choice = report->through.choice;
        choice.event = i < profile->events.count ? i : HP_CHOOSE_WAIT;
        HP_PUSH(selections, hp_select(run, choice));
        if (!view->export.without_source)
            hp_listings_choose(&selections.items[i], details);
    }

    HP_SCOPED(hp_page_tree_deinit) struct hp_page_tree sites = {.details = details};
    HP_SCOPED(series_list_deinit) series_list all = {0};
    cJSON *list = hp_json_add_array(data, "series");
    HP_EACH (selection, selections) {
        HP_PUSH(all, rows_in_time(report, selection, track_of, &sites));
        hp_json_add_bool(describe(selection, 1, list), "is_wait",
                         hp_selection_has_waits(selection));
        hp_selection_deinit(selection);
    }
    pack(&sites, &all, hp_page_tree_missed_node(&sites), data, packing);
    hp_listings_pack(run, &sites, view, packing);
}

void hp_series_pack_pair(const struct hp_selection *a, const struct hp_selection *b, cJSON *data,
                         struct hp_packing *packing)
{
    HP_SCOPED(hp_page_tree_deinit) struct hp_page_tree sites = {.by_name = true};
    HP_SCOPED(series_list_deinit) series_list all = {0};
    cJSON *list = hp_json_add_array(data, "series");
    for (int side = 0; side < 2; side++) {
        const struct hp_selection *selection = side ? b : a;
        rows series = {0};
        HP_EACH (sample, selection->samples)
            HP_PUSH(series, {hp_page_tree_node(&sites, selection->profile, sample->stack),
                             .count = sample->count, .weight = sample->weight});
        HP_PUSH(all, series);
        describe(selection, hp_run_repeat_count(selection->run), list);
    }
    pack(&sites, &all, hp_page_tree_missed_node(&sites), data, packing);
}
