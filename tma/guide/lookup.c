// Finding a topic of the guide by a name that may be partial or mistyped.
#include "base/text.h"
#include "tma/guide/guide.h"
#include "tma/guide/names.h"

enum {
    LONGEST_NAME = 256,
    MOST_SUGGESTIONS = 5
};

// Higher is better. Only spelling tells Cisc from CISC, and a node wins over a short name.
static int fit(const struct hp_guide_topic *topic, const char *name, const char *folded)
{
    if (hp_name_ends_path(folded, topic->path))
        return hp_ends_with(topic->path, name) ? 3 : 2;
    bool is_other_name = hp_name_ends_path(folded, topic->short_name);
    HP_EACH (alias, topic->entry->aliases) {
        HP_AUTO_FREE char *path = hp_format("%s.%s", topic->parent ? topic->parent : "", *alias);
        is_other_name |= hp_name_ends_path(folded, path);
    }
    return is_other_name;
}

const struct hp_guide_topic *hp_guide_find(const char *name)
{
    HP_AUTO_FREE char *folded = hp_name_fold(name), *copy = hp_strdup(name);
    const char *trimmed = hp_trim(copy);
    const struct hp_guide_topic *best = NULL;
    int best_fit = 0;
    HP_EACH (topic, *hp_guide_topics()) {
        int this_fit = fit(topic, trimmed, folded);
        if (this_fit > best_fit) {
            best = topic;
            best_fit = this_fit;
        }
    }
    return best;
}

struct suggestion {
    const char *name;
    size_t cost, order;
};

static int by_cost(const void *left, const void *right)
{
    const struct suggestion *a = left, *b = right;
    return a->cost != b->cost ? HP_ORDER(a->cost, b->cost) : HP_ORDER(a->order, b->order);
}

// A name that contains the typed one ranks between one slip and two. SIZE_MAX if it is not near.
static size_t cost_of(const char *folded, const char *name)
{
    HP_AUTO_FREE char *candidate = hp_name_fold(name);
    size_t length = strlen(folded), slips = hp_text_distance(folded, candidate);
    size_t cost = slips <= HP_MIN(length / 3, 3) ? 2 * slips : SIZE_MAX;
    return length > 1 && strstr(candidate, folded) ? HP_MIN(cost, 3) : cost;
}

// Names separated by commas, or NULL.
static char *suggest(const char *name)
{
    HP_AUTO_FREE char *folded = hp_name_fold(hp_name_leaf(name));
    HP_AUTO_VEC HP_VEC(struct suggestion) near = {0};
    const char *previous = "";
    HP_EACH (topic, *hp_guide_topics()) {
        const char *leaf = hp_name_leaf(topic->path);
        size_t full_cost = cost_of(folded, leaf), short_cost = cost_of(folded, topic->short_name);
        size_t cost = HP_MIN(full_cost, short_cost);
        if (cost != SIZE_MAX && !hp_equal(leaf, previous))
            HP_PUSH(near, {leaf, cost, near.count});
        previous = leaf;
    }
    HP_SORT(near, by_cost);
    char *list = NULL;
    for (size_t i = 0; i < near.count && i < MOST_SUGGESTIONS; i++) {
        HP_AUTO_FREE char *earlier = list;
        list = hp_format("%s%s%s", earlier ? earlier : "", earlier ? ", " : "", near.items[i].name);
    }
    return list;
}

struct hp_error *hp_guide_unknown(const char *name)
{
    struct hp_error *error =
        hp_error_create(HP_ERROR_UNKNOWN_METRIC, "Unknown metric '%.*s'", LONGEST_NAME, name);
    HP_AUTO_FREE char *near = strlen(name) <= LONGEST_NAME ? suggest(name) : NULL;
    return near ? hp_error_hint(error, "did you mean %s?", near)
                : hp_error_hint(error, "{metrics} shows every name");
}
