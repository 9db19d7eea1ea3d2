#include "profile/function_search.h"

#include <strings.h>

#include "base/files.h"
#include "base/text.h"

enum way {
    WAY_EXACT,
    WAY_BARE,
    WAY_TAIL,
    WAY_TAIL_ANY_CASE,
    WAY_NONE
};

// Rust's leading bracket and those of operators are no arguments.
char *hp_bare_name(const char *name)
{
    char *bare = hp_strdup(name), *out = bare;
    int depth = 0;
    for (const char *c = name; *c;) {
        if (hp_starts_with(c, "::__cxx11::") || hp_starts_with(c, "::__1::"))
            c = strstr(c + 1, "::");
        size_t length = hp_name_token_length(c);
        depth += length == 1 && *c == '<' && c > name;
        if (!depth)
            out = mempcpy(out, c, length);
        depth -= length == 1 && *c == '>' && depth > 0;
        c += length;
    }
    *out = '\0';
    return bare;
}

static bool prints_as(const char *text, const char *typed)
{
    if (hp_equal(text, typed))
        return true;
    if (!strchr(typed, '\\') && !strstr(typed, "\uFFFD"))
        return false;
    HP_AUTO_FREE char *printable = hp_text_printable(text), *valid = hp_text_valid(text);
    return hp_equal(printable, typed) || hp_equal(valid, typed);
}

static bool is_exactly(const struct hp_function *function, const char *typed)
{
    const char *file = hp_basename(function->file);
    size_t length = strlen(file);
    if (length && hp_starts_with(typed, file) && typed[length] == ':')
        typed += length + 1;
    return prints_as(function->name, typed) || prints_as(function->signature, typed);
}

static enum way way_of_matching(const struct hp_function *function, const char *typed,
                                const char *bare_typed)
{
    if (is_exactly(function, typed) ||
        (hp_ends_with(function->name, HP_FOLDED_SUFFIX) && hp_function_has_folded(function, typed)))
        return WAY_EXACT;
    HP_AUTO_FREE char *bare = hp_bare_name(function->name);
    size_t length = strlen(bare), wanted = strlen(bare_typed);
    if (!wanted || length < wanted)
        return WAY_NONE;
    const char *tail = bare + length - wanted;
    if ((tail > bare && !strchr(":./", tail[-1])) || strcasecmp(tail, bare_typed) != 0)
        return WAY_NONE;
    return !hp_equal(tail, bare_typed) ? WAY_TAIL_ANY_CASE : tail == bare ? WAY_BARE : WAY_TAIL;
}

// Arguments that were typed out must match; those that a report left out as `<…>` need not.
static char *bare_typed_name(const char *typed)
{
    char *bare = strstr(typed, "<…>") || strstr(typed, "<>") || !strchr(typed, '<')
                     ? hp_bare_name(typed)
                     : hp_strdup(typed);
    if (hp_ends_with(bare, "()") && !hp_ends_with(bare, "operator()"))
        bare[strlen(bare) - 2] = '\0';
    return bare;
}

hp_index_vec hp_functions_named(const struct hp_profile *profile, const hp_index_vec *candidates,
                                const char *name)
{
    HP_AUTO_FREE char *bare = bare_typed_name(name);
    hp_index_vec found = {0};
    enum way best = WAY_TAIL_ANY_CASE;
    HP_EACH (index, *candidates) {
        enum way way = way_of_matching(&profile->functions.items[*index], name, bare);
        if (way < best)
            found.count = 0;
        best = HP_MIN(way, best);
        if (way == best)
            HP_PUSH(found, *index);
    }
    // A runtime has a `parse` of its own in many a class.
    bool any_own = false;
    HP_EACH (index, found)
        any_own |= best >= WAY_TAIL && hp_profile_is_own_code(profile, *index);
    HP_KEEP(index, found, !any_own || hp_profile_is_own_code(profile, *index));
    return found;
}

// SIZE_MAX if it is more than `most`.
static size_t distance_within(const char *a, const char *b, size_t most)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    if (a_length > b_length + most || b_length > a_length + most)
        return SIZE_MAX;
    size_t distance = hp_text_distance(a, b);
    return distance <= most ? distance : SIZE_MAX;
}

hp_index_vec hp_functions_near(const struct hp_profile *profile, const hp_index_vec *candidates,
                               const char *name)
{
    enum {
        MOST_EDITS = 3
    };
    size_t allowed = HP_MIN(MOST_EDITS, (strlen(name) + 3) / 4);
    HP_AUTO_FREE size_t *distances = hp_alloc(candidates->count, sizeof(*distances));
    for (size_t i = 0; i < candidates->count; i++) {
        const char *full = profile->functions.items[candidates->items[i]].name;
        HP_AUTO_FREE char *bare = hp_bare_name(full);
        const char *tail = bare + strlen(bare);
        while (tail > bare && !strchr(":.", tail[-1]))
            tail--;
        size_t whole = distance_within(bare, name, allowed),
               end = distance_within(tail, name, allowed);
        distances[i] = strcasestr(bare, name) ? 1 : HP_MIN(whole, end);
        if (distances[i] == SIZE_MAX && strcasestr(full, name))
            distances[i] = MOST_EDITS;
    }
    hp_index_vec near = {0};
    for (size_t distance = 0; distance <= MOST_EDITS; distance++)
        for (size_t i = 0; i < candidates->count; i++)
            if (distances[i] == distance)
                HP_PUSH(near, candidates->items[i]);
    return near;
}

size_t hp_name_token_length(const char *name)
{
    return hp_starts_with(name, "operator") ? 8 + strspn(name + 8, "<>=-")
           : hp_starts_with(name, "->")     ? 2
                                            : 1;
}
