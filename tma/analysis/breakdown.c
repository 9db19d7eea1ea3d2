#include "tma/analysis/breakdown.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"

enum {
    MOST_LEVELS = 16,
    ROUNDING_PCT = 2, // by which a part may exceed its whole
    CRITICAL_PCT = 5  // a smaller loss ends the critical path
};

bool hp_unit_is_percentage(const char *unit)
{
    return *unit == '%' || hp_equal(unit, "slots");
}

bool hp_unit_is_slots(const char *unit)
{
    return hp_equal(unit, "%") || hp_equal(unit, "slots") || hp_equal(unit, "%_Slots") ||
           hp_starts_with(unit, "% Slots");
}

bool hp_unit_is_counted_slots(const char *unit)
{
    return hp_unit_is_slots(unit) && !hp_starts_with(unit, "% Slots_");
}

bool hp_node_is_slot_share(const struct hp_node *node)
{
    return node->level && hp_unit_is_slots(node->unit);
}

bool hp_node_is_useful(const struct hp_node *node)
{
    return hp_equal(node->path, "Retiring") || hp_equal(node->path, "Retiring.Light_Operations") ||
           hp_starts_with(node->path, "Retiring.Light_Operations.");
}

int hp_node_order(const struct hp_node *a, const struct hp_node *b)
{
    int order = !b->unreliable - !a->unreliable;
    if (!order)
        order = hp_node_is_slot_share(b) - hp_node_is_slot_share(a);
    if (!order)
        order = HP_ORDER(fmax(b->value, -INFINITY), fmax(a->value, -INFINITY)); // NaN goes last
    return order ? order : strcmp(a->path, b->path);
}

static int by_order(const void *left, const void *right)
{
    return hp_node_order(*(struct hp_node *const *)left, *(struct hp_node *const *)right);
}

void hp_nodes_sort(hp_nodes *nodes)
{
    HP_SORT(*nodes, by_order);
}

struct hp_breakdown *hp_breakdown_create(const char *core)
{
    struct hp_breakdown *breakdown = HP_NEW(struct hp_breakdown);
    breakdown->core = hp_intern(&breakdown->strings, core);
    breakdown->counted_pct = NAN;
    breakdown->root = (struct hp_node){.path = "", .unit = "%", .value = 100};
    return breakdown;
}

static void destroy_nodes(hp_nodes *nodes)
{
    HP_EACH (node, *nodes) {
        destroy_nodes(&(*node)->children);
        free(*node);
    }
    free(nodes->items);
}

void hp_breakdown_destroy(struct hp_breakdown *breakdown)
{
    if (!breakdown)
        return;
    destroy_nodes(&breakdown->root.children);
    destroy_nodes(&breakdown->others);
    free(breakdown->nodes.items);
    hp_string_table_deinit(&breakdown->strings);
    free(breakdown);
}

static bool belongs_in_tree(const struct hp_node *metric)
{
    const char *path = metric->path;
    int level = 1;
    for (const char *dot = path; (dot = strchr(dot, '.')); dot++)
        level++;
    return hp_unit_is_percentage(metric->unit) && level <= MOST_LEVELS &&
           !hp_starts_with(path, "Info_") && !hp_starts_with(path, "Info.") &&
           !hp_starts_with(path, "Bottleneck");
}

// `path` is interned.
static struct hp_node *find_or_add(hp_nodes *nodes, const char *path)
{
    HP_EACH (node, *nodes)
        if ((*node)->path == path)
            return *node;
    struct hp_node *node = HP_NEW(struct hp_node);
    *node = (struct hp_node){.path = path, .unit = "%", .value = NAN};
    HP_PUSH(*nodes, node);
    return node;
}

static struct hp_node *place_in_tree(struct hp_breakdown *breakdown, const char *path)
{
    struct hp_node *node = &breakdown->root;
    for (const char *end = path;; end++) {
        end = strchrnul(end, '.');
        struct hp_node *parent = node;
        node =
            find_or_add(&parent->children, hp_intern_bytes(&breakdown->strings, path, end - path));
        node->parent = parent;
        node->level = parent->level + 1;
        if (!*end)
            return node;
    }
}

void hp_breakdown_add(struct hp_breakdown *breakdown, struct hp_node metric)
{
    if (strcasecmp(metric.path, "MUX") == 0) {
        breakdown->counted_pct = metric.value;
        return;
    }
    if (!*metric.path)
        return;
    struct hp_string_table *strings = &breakdown->strings;
    struct hp_node *node = belongs_in_tree(&metric)
                               ? place_in_tree(breakdown, metric.path)
                               : find_or_add(&breakdown->others, hp_intern(strings, metric.path));
    // Of one name in two units, the share of slots is the one that fits the tree.
    if (!isnan(node->value) && (hp_unit_is_slots(node->unit) || !hp_unit_is_slots(metric.unit)))
        return;
    node->unit = hp_intern(strings, metric.unit);
    node->value = isfinite(metric.value) ? metric.value : NAN;
    node->reason = metric.reason ? hp_intern(strings, metric.reason) : NULL;
    node->over_threshold = metric.over_threshold;
}

// The vendor's estimates multiply counts by latencies that overlap, and so may pass 100.
static const char *find_fault(const struct hp_node *node)
{
    bool is_estimate = strstr(node->unit, "Estimated") || strstr(node->unit, "Calculated");
    if (node->value < -ROUNDING_PCT || (node->value > 100 + ROUNDING_PCT && !is_estimate))
        return "is outside 0 to 100%";
    return hp_unit_is_counted_slots(node->unit) && hp_unit_is_counted_slots(node->parent->unit) &&
                   !node->parent->unreliable && node->value > node->parent->value + ROUNDING_PCT
               ? "exceeds its parent"
               : NULL;
}

static void list_in_order(struct hp_node *node, hp_nodes *nodes)
{
    HP_EACH (child, node->children)
        (*child)->unreliable = find_fault(*child);
    hp_nodes_sort(&node->children);
    HP_EACH (child, node->children) {
        HP_PUSH(*nodes, *child);
        list_in_order(*child, nodes);
    }
}

// Of useful work, only the heavy operations within it are a loss.
static double loss(const struct hp_node *node)
{
    if (node->unreliable)
        return 0;
    if (!hp_node_is_useful(node))
        return node->value;
    double largest = 0;
    HP_EACH (child, node->children)
        largest = fmax(largest, loss(*child));
    return largest;
}

static struct hp_node *largest_loss(const struct hp_node *node)
{
    struct hp_node *best = NULL;
    HP_EACH (child, node->children) {
        if (best && hp_node_is_slot_share(best) != hp_node_is_slot_share(*child))
            break;
        if (loss(*child) >= CRITICAL_PCT && (!best || loss(*child) > loss(best)))
            best = *child;
    }
    return best;
}

void hp_breakdown_finish(struct hp_breakdown *breakdown)
{
    list_in_order(&breakdown->root, &breakdown->nodes);
    for (struct hp_node *node = &breakdown->root; (node = largest_loss(node));)
        node->critical = true;
}

const struct hp_node *hp_breakdown_find(const struct hp_breakdown *breakdown, const char *path)
{
    const hp_nodes *lists[] = {&breakdown->nodes, &breakdown->others};
    for (size_t i = 0; i < HP_COUNT(lists); i++)
        HP_EACH (node, *lists[i])
            if (hp_equal((*node)->path, path))
                return *node;
    return NULL;
}

double hp_breakdown_value(const struct hp_breakdown *breakdown, const char *path)
{
    const struct hp_node *node = hp_breakdown_find(breakdown, path);
    return node ? node->value : NAN;
}
