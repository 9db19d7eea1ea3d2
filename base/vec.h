// Growable arrays of any type. Zero is an empty one; growing moves the items.
#ifndef HP_BASE_VEC_H
#define HP_BASE_VEC_H

#include <string.h>

#include "base/memory.h"

#define HP_VEC(...)                                                                                \
    struct {                                                                                       \
        __VA_ARGS__ *items; /* NOLINT(bugprone-macro-parentheses): a type */                       \
        size_t count, capacity;                                                                    \
    }

typedef HP_VEC(unsigned) hp_index_vec;

#define HP_RESERVE(vec, wanted)                                                                    \
    do {                                                                                           \
        size_t wanted_ = (wanted);                                                                 \
        if (wanted_ > (vec).capacity || !(vec).items) {                                            \
            (vec).capacity = HP_MAX(wanted_, (vec).capacity * 2 + 8);                              \
            (vec).items = hp_realloc((vec).items, (vec).capacity, sizeof(*(vec).items));           \
        }                                                                                          \
    } while (0)

// Appends a value and yields its index.
#define HP_PUSH(vec, ...)                                                                          \
    ({                                                                                             \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                            \
        HP_RESERVE(vec, (vec).count + 1);                                                          \
        (vec).items[(vec).count] = pushed_;                                                        \
        (vec).count++;                                                                             \
    })

// Appends zeros until there are at least so many items.
#define HP_FILL_UP(vec, least)                                                                     \
    do {                                                                                           \
        size_t least_ = (least);                                                                   \
        HP_RESERVE(vec, least_);                                                                   \
        for (; (vec).count < least_; (vec).count++)                                                \
            memset(&(vec).items[(vec).count], 0, sizeof(*(vec).items));                            \
    } while (0)

// Loops over pointers to the items. The body must not grow the array.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declared name
#define HP_EACH(item, vec)                                                                         \
    for (__auto_type item = (vec).items; item && item < (vec).items + (vec).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// Leaves the items for which the condition holds. That sees each as `item`, in its old place.
#define HP_KEEP(item, vec, ...)                                                                    \
    do {                                                                                           \
        size_t kept_ = 0;                                                                          \
        HP_EACH (item, vec)                                                                        \
            if (__VA_ARGS__)                                                                       \
                (vec).items[kept_++] = *(item);                                                    \
        (vec).count = kept_;                                                                       \
    } while (0)

#define HP_SORT(vec, compare)                                                                      \
    do {                                                                                           \
        if ((vec).count > 1)                                                                       \
            qsort((vec).items, (vec).count, sizeof(*(vec).items), compare);                        \
    } while (0)

// -1, 0 or 1, for comparison functions.
#define HP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// Frees the items of a local array at the end of its scope.
#define HP_AUTO_VEC HP_AUTO_FREE

#endif
