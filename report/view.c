#include "report/view.h"

#include <math.h>

#include "base/text.h"

size_t hp_view_wanted(const struct hp_view *view, size_t count, size_t screenful)
{
    if (isnan(view->top))
        return view->brief ? HP_MIN(count, screenful) : count;
    return view->top > 0 && view->top < count ? (size_t)view->top : count;
}

size_t hp_view_room(struct hp_view *view, const char *name, size_t count)
{
    enum {
        FAVOUR = 4
    };
    size_t room = view->most_rows * (view->favoured && hp_equal(name, view->favoured) ? FAVOUR : 1);
    if (!room || count <= room)
        return count;
    bool is_new = true;
    HP_EACH (cut, view->cuts)
        is_new &= !hp_equal(cut->name, name);
    if (is_new)
        HP_PUSH(view->cuts, {name, room, count});
    return room;
}

struct ranked {
    double weight;
    size_t index;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->index, b->index);
}

bool *hp_view_prune(struct hp_view *view, const char *name, const hp_branches *rows)
{
    HP_AUTO_VEC HP_VEC(struct ranked) ranks = {0};
    HP_AUTO_VEC hp_branches path = {0};
    HP_EACH (row, *rows) {
        while (path.count && path.items[path.count - 1].depth >= row->depth)
            path.count--;
        double weight =
            fmin(row->weight, path.count ? path.items[path.count - 1].weight : INFINITY);
        HP_PUSH(path, {row->depth, weight});
        HP_PUSH(ranks, {weight, ranks.count});
    }
    HP_SORT(ranks, heaviest_first);
    ranks.count = hp_view_room(view, name, ranks.count);
    bool *kept = hp_alloc(rows->count, sizeof(*kept));
    HP_EACH (rank, ranks)
        kept[rank->index] = true;
    return kept;
}
