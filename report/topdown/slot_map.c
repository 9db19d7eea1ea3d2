#include "report/topdown/slot_map.h"

#include "base/pmu.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/topdown/chart.h"

enum {
    SCREENFUL = 8,
    COLUMN_WIDTH = 17,
    LEAST_NAME_WIDTH = 20,
    MOST_COLUMNS = 6,
    LEAST_LOSS_PCT = 5,
    LEAST_SAMPLES = 300, // of all events together
};

struct hp_slot_map {
    const struct hp_selection *selection;
    const struct hp_topdown *topdown;
    struct kind {
        const char *pmu;
        struct hp_tma_estimator *estimator;
    } kinds[HP_MOST_CORE_PMUS]; // of core, in the order of the run's trees
    size_t kind_count;
    HP_VEC(const char *) columns;           // the nodes of level 1
    struct hp_map by_function, by_location; // and source: samples
    double seconds_per_sample;
};

// On the first kind of core that has values, and on the others that do.
struct place {
    struct values {
        const char *pmu;
        hp_tma_estimates nodes;
    } on[HP_MOST_CORE_PMUS];
    size_t count;
};

static void place_deinit(struct place *place)
{
    for (size_t i = 0; i < place->count; i++)
        free(place->on[i].nodes.items);
}

static void add_count(struct hp_map *counts, uint32_t key, const struct hp_topdown_hit *hit)
{
    if (hit->count)
        hp_weights_add(counts, key, hit->source, hit->count);
}

static double count_of(const struct hp_map *counts, uint32_t key, size_t source)
{
    return HP_MAX(hp_map_get(counts, key, source), 1) - 1;
}

// These samples skid as the profile's do, and move to the same instructions.
static void count_hits(struct hp_slot_map *slots)
{
    const struct hp_selection *selection = slots->selection;
    const struct hp_profile *profile = selection->profile;
    HP_SCOPED(hp_map_deinit) struct hp_map charged = {0}, tids = {0};
    HP_EACH (sample, profile->samples)
        if (sample->fell_on && !selection->choice.raw)
            hp_map_put(&charged, profile->stacks.items[sample->fell_on].location, 0,
                       profile->stacks.items[sample->stack].location + 1);
    for (size_t i = 0; selection->choice.threads && i < profile->threads.count; i++)
        if (selection->choice.threads[i])
            hp_map_put(&tids, profile->threads.items[i].tid, 0, true);
    double all = 0;
    HP_EACH (hit, slots->topdown->hits) {
        all += hit->count;
        if (selection->choice.threads && !hp_map_get(&tids, hit->tid, 0))
            continue;
        uint64_t moved = hp_map_get(&charged, hit->location, 0);
        uint32_t location = moved ? moved - 1 : hit->location;
        add_count(&slots->by_location, location, hit);
        add_count(&slots->by_function,
                  profile->frames.items[profile->locations.items[location].first_frame].function,
                  hit);
    }
    slots->seconds_per_sample = selection->run->cpu_seconds / all;
}

static void add_kind(struct hp_slot_map *slots, const char *pmu, hp_notes *notes)
{
    bool was_sampled = false;
    HP_EACH (source, slots->topdown->sources)
        was_sampled |= hp_equal(source->pmu, pmu);
    if (!was_sampled || slots->kind_count == HP_MOST_CORE_PMUS)
        return;
    struct kind *kind = &slots->kinds[slots->kind_count];
    HP_AUTO(hp_error)
    struct hp_error *error =
        hp_tma_estimator_create(&slots->topdown->sources, kind->pmu = pmu, &kind->estimator);
    if (error)
        hp_warn_of_error(notes, HP_NOTE_TOPDOWN_MISSING, "Functions have no top-down values",
                         error);
    else
        slots->kind_count++;
}

struct hp_slot_map *hp_slot_map_create(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_topdown *topdown = selection->run->topdown;
    if (!topdown || !topdown->sources.count)
        return NULL;
    struct hp_slot_map *slots = HP_NEW(struct hp_slot_map);
    *slots = (struct hp_slot_map){selection, .topdown = topdown};
    for (size_t i = 0; i < topdown->trees.count; i++)
        add_kind(slots, topdown->trees.items[i].pmu, notes);
    HP_EACH (metric, topdown->trees.items[0].metrics)
        if (metric->level == 1 && slots->columns.count < MOST_COLUMNS)
            HP_PUSH(slots->columns, metric->name);
    count_hits(slots);
    return slots;
}

void hp_slot_map_destroy(struct hp_slot_map *slots)
{
    if (!slots)
        return;
    for (size_t i = 0; i < slots->kind_count; i++)
        hp_tma_estimator_destroy(slots->kinds[i].estimator);
    free(slots->columns.items);
    hp_map_deinit(&slots->by_function);
    hp_map_deinit(&slots->by_location);
    free(slots);
}

static struct place estimate(const struct hp_slot_map *slots, const struct hp_map *counts,
                             const unsigned *keys, size_t key_count)
{
    const hp_topdown_sources *sources = &slots->topdown->sources;
    HP_AUTO_FREE double *samples = hp_alloc(sources->count, sizeof(*samples));
    for (size_t key = 0; key < key_count; key++)
        for (size_t source = 0; source < sources->count; source++)
            samples[source] += count_of(counts, keys[key], source);
    struct place place = {0};
    for (const struct kind *kind = slots->kinds; kind < slots->kinds + slots->kind_count; kind++) {
        double all = 0;
        HP_EACH (source, *sources)
            all += hp_equal(source->pmu, kind->pmu) ? samples[source - sources->items] : 0;
        if (all < LEAST_SAMPLES)
            continue;
        hp_tma_estimates nodes =
            hp_tma_estimate(kind->estimator, samples, all * slots->seconds_per_sample);
        bool has_values = false;
        HP_EACH (node, nodes)
            has_values |=
                node->metric->level == 1 && !isnan(node->value) && node->value >= LEAST_LOSS_PCT;
        if (has_values)
            place.on[place.count++] = (struct values){kind->pmu, nodes};
        else
            free(nodes.items);
    }
    return place;
}

static double margin_of(const struct hp_tma_estimate *node)
{
    return fmax(node->high - node->value, node->value - node->low);
}

static void add_values(const struct hp_slot_map *slots, const struct values *values, cJSON *row)
{
    cJSON *nodes = hp_json_add_object(row, "topdown"),
          *margins = hp_json_add_object(row, "topdown_margin"), *unreliable = NULL;
    HP_EACH (node, values->nodes) {
        hp_json_add_rounded(nodes, node->metric->name, node->value, 1);
        hp_json_add_number(margins, node->metric->name, ceil(10 * margin_of(node)) / 10);
        if (node->is_unreliable) {
            unreliable = unreliable ? unreliable : hp_json_add_array(row, "topdown_unreliable");
            hp_json_add_string(unreliable, NULL, node->metric->name);
        }
    }
    if (slots->kind_count > 1)
        hp_json_add_string(row, "topdown_pmu", values->pmu);
}

static void add_place(const struct hp_slot_map *slots, struct place place, cJSON *row)
{
    if (place.count) {
        add_values(slots, place.on, row);
    } else {
        hp_json_add(row, "topdown", cJSON_CreateNull());
        hp_json_add_string(row, "topdown_reason", "too few samples");
    }
    cJSON *others = place.count > 1 ? hp_json_add_array(row, "topdown_other_cores") : NULL;
    for (size_t i = 1; i < place.count; i++)
        add_values(slots, &place.on[i], hp_json_add_object(others, NULL));
    place_deinit(&place);
}

void hp_slot_map_add_functions(const struct hp_slot_map *slots, const hp_hotspots *functions,
                               cJSON *rows)
{
    const struct hp_hotspot *hot = functions->items;
    for (cJSON *row = rows->child; slots && row; row = row->next, hot++)
        add_place(slots, estimate(slots, &slots->by_function, &hot->function, 1), row);
}

hp_tma_estimates hp_slot_map_of_function(const struct hp_slot_map *slots, uint32_t function)
{
    HP_SCOPED(place_deinit) struct place place = {0};
    if (slots)
        place = estimate(slots, &slots->by_function, &function, 1);
    hp_tma_estimates nodes = place.on->nodes;
    place.on->nodes.items = NULL;
    return nodes;
}

void hp_slot_map_add_locations(const struct hp_slot_map *slots, const hp_index_vec *locations,
                               cJSON *row)
{
    if (slots && locations->count)
        add_place(slots, estimate(slots, &slots->by_location, locations->items, locations->count),
                  row);
}

static bool outranks(const struct hp_tma_estimate *node, const struct hp_tma_estimate *best)
{
    return !node->is_unreliable && node->value > (best ? best->value : 0);
}

static const struct hp_tma_estimate *largest_child(const hp_tma_estimates *nodes,
                                                   const struct hp_tma_estimate *parent)
{
    const struct hp_tma_estimate *best = NULL;
    for (const struct hp_tma_estimate *node = parent ? parent + 1 : NULL;
         node && node < nodes->items + nodes->count && node->metric->level > 1; node++)
        best = outranks(node, best) ? node : best;
    return best;
}

static const struct hp_tma_estimate *largest_loss(const hp_tma_estimates *nodes)
{
    const struct hp_tma_estimate *best = NULL;
    HP_EACH (node, *nodes)
        if (node->metric->level == 1 && !hp_equal(node->metric->name, "Retiring") &&
            outranks(node, best))
            best = node;
    return best && best->value >= LEAST_LOSS_PCT ? best : NULL;
}

// The word that tells a node from its siblings: Memory, Latency.
static struct hp_figure short_name(const char *name)
{
    const char *rest = strchr(name, '_');
    struct hp_figure word;
    if (rest &&
        (strcasestr(name, "Fetch_") || hp_equal(rest, "_Clears") || hp_equal(rest, "_Mispredicts")))
        snprintf(word.text, sizeof(word.text), "%.9s",
                 hp_equal(rest, "_Mispredicts") ? "Mispred" : rest + 1);
    else
        snprintf(word.text, sizeof(word.text), "%.*s",
                 hp_equal(name, "Bad_Speculation") ? 8 : (int)strcspn(name, "_"), name);
    return word;
}

static void add_cell(struct hp_table *table, enum hp_ink ink, const struct hp_tma_estimate *node)
{
    if (!node || isnan(node->value))
        hp_table_add(table, HP_INK_DIM, "-");
    else if (node->is_unreliable)
        hp_table_add(table, HP_INK_YELLOW, "unreliable");
    else
        hp_table_add(table, ink, "%s%s%.0f ±%.0f",
                     node->metric->level > 1 ? short_name(node->metric->name).text : "",
                     node->metric->level > 1 ? " " : "", node->value, ceil(margin_of(node)));
}

static void add_column_titles(const struct hp_slot_map *slots, struct hp_table *table)
{
    HP_EACH (name, slots->columns)
        hp_table_add(table, HP_INK_DIM, "%s", short_name(*name).text);
}

static void add_first_level(const struct hp_slot_map *slots, const hp_tma_estimates *nodes,
                            struct hp_table *table)
{
    HP_EACH (name, slots->columns) {
        const struct hp_tma_estimate *node = hp_tma_estimate_named(nodes, *name);
        add_cell(table, node == largest_loss(nodes) ? HP_INK_BOLD : HP_INK_PLAIN, node);
    }
}

static void add_function_rows(const struct hp_slot_map *slots, const struct hp_hotspot *hot,
                              const char *name, const struct values *values, struct hp_table *table)
{
    hp_table_add(table, HP_INK_PLAIN, "%.1f%%",
                 hp_account_pct(&slots->selection->account, hot->self_weight));
    add_first_level(slots, &values->nodes, table);
    hp_table_add(table, HP_INK_PLAIN, slots->kind_count > 1 ? "%s on %s" : "%s%.0s", name,
                 hp_core_title(values->pmu));
    if (slots->topdown->trees.items[0].estimate)
        return;
    hp_table_add(table, HP_INK_DIM, "%s", "");
    HP_EACH (column, slots->columns) {
        const struct hp_tma_estimate *child =
            largest_child(&values->nodes, hp_tma_estimate_named(&values->nodes, *column));
        if (child)
            add_cell(table, HP_INK_DIM, child);
        else
            hp_table_add(table, HP_INK_DIM, "%s", "");
    }
    hp_table_add(table, HP_INK_DIM, "%s", "");
}

void hp_slot_map_write(const struct hp_slot_map *slots, const hp_hotspots *functions,
                       struct hp_view *view)
{
    if (!slots)
        return;
    HP_SCOPED(hp_table_deinit)
    struct hp_table table =
        hp_table_titled(hp_table_right_then_left(slots->columns.count + 1), "self");
    add_column_titles(slots, &table);
    hp_table_add(&table, HP_INK_DIM, "function");
    size_t wanted = hp_view_wanted(view, functions->count, SCREENFUL), shown = 0;
    double open_weight = 0;
    HP_EACH (hot, *functions) {
        if (shown == wanted || hot->self_weight == 0)
            break;
        HP_SCOPED(place_deinit)
        struct place place = estimate(slots, &slots->by_function, &hot->function, 1);
        HP_AUTO_FREE char *name = hp_short_name(
            hp_function_name(slots->selection->profile, hot->function),
            HP_MAX(view->width - COLUMN_WIDTH * (int)slots->columns.count, LEAST_NAME_WIDTH));
        for (size_t i = 0; i < place.count; i++)
            add_function_rows(slots, hot, name, &place.on[i], &table);
        shown += place.count > 0;
        open_weight += place.count ? 0 : hot->self_weight;
    }
    hp_print(view, "\n");
    if (shown) {
        hp_write_wrapped(view, "",
                         "Top-down by function: percent of its own slots, with a 99%% interval");
        hp_table_write(&table, view);
    }
    double open_pct = hp_account_pct(&slots->selection->account, open_weight);
    if (!shown)
        hp_write_wrapped(view, "",
                         "No function has enough samples for top-down values; measure for longer.");
    else if (open_pct >= 1)
        hp_write_wrapped(
            view, "  ",
            "Functions with %.0f%% of the time have too few samples; measure for longer.",
            open_pct);
}

size_t hp_slot_map_add_titles(const struct hp_slot_map *slots, struct hp_table *table)
{
    if (!slots)
        return 0;
    add_column_titles(slots, table);
    hp_table_add(table, HP_INK_DIM, "mostly");
    return slots->columns.count + 1;
}

void hp_slot_map_add_cells(const struct hp_slot_map *slots, const hp_index_vec *locations,
                           struct hp_table *table)
{
    if (!slots)
        return;
    HP_SCOPED(place_deinit)
    struct place place = estimate(slots, &slots->by_location, locations->items, locations->count);
    if (!place.count) {
        for (size_t i = 0; i <= slots->columns.count; i++)
            hp_table_add(table, HP_INK_DIM, "%s", locations->count ? "-" : "");
        return;
    }
    add_first_level(slots, &place.on->nodes, table);
    add_cell(table, HP_INK_PLAIN, largest_child(&place.on->nodes, largest_loss(&place.on->nodes)));
}
