#include "base/files.h"
#include "base/text.h"
#include "report/threads/threads.h"

enum {
    MOST_NAMES = 5,
    LONGEST_COMPARED = 200
};

struct candidate {
    const char *name;
    size_t distance;
    size_t rank; // by its busiest thread
};

typedef HP_VEC(struct candidate) candidates;

static int closest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->distance != b->distance ? HP_ORDER(a->distance, b->distance)
                                      : HP_ORDER(a->rank, b->rank);
}

// A name that holds the word is closest, as when the glob left out a directory.
static size_t distance(const char *word, const char *whole_name)
{
    HP_AUTO_FREE char *name = hp_strndup(whole_name, LONGEST_COMPARED);
    size_t whole = hp_text_distance(word, name), base = hp_text_distance(word, hp_basename(name));
    return HP_MIN(whole, base) + (strcasestr(whole_name, word) ? 0 : LONGEST_COMPARED);
}

static candidates find_candidates(const struct hp_utilisation *utilisation, const char *glob)
{
    HP_AUTO_FREE char *word = hp_alloc(1, LONGEST_COMPARED + 1);
    for (size_t length = 0; *glob && length < LONGEST_COMPARED; glob++)
        if (*glob != '*')
            word[length++] = *glob;

    candidates found = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map seen = {0};
    HP_EACH (thread, utilisation->threads) {
        const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
        if (!process || !process->name || hp_map_get(&seen, hp_string_id(process->name), 0))
            continue;
        hp_map_put(&seen, hp_string_id(process->name), 0, true);
        HP_PUSH(found, {process->name, distance(word, process->name), seen.entries.count});
    }
    HP_SORT(found, closest_first);
    return found;
}

hp_names hp_threads_explain_no_match(const struct hp_utilisation *utilisation, const char *glob,
                                     hp_notes *notes)
{
    HP_AUTO_VEC candidates found = find_candidates(utilisation, glob);
    hp_names closest = {0};
    HP_AUTO_FREE char *list = NULL;
    for (size_t i = 0; i < HP_MIN(found.count, MOST_NAMES); i++) {
        hp_append(&list, "%s%s", i ? ", " : "", found.items[i].name);
        HP_PUSH(closest, found.items[i].name);
    }
    if (list)
        hp_warn(notes, HP_NOTE_NO_MATCH,
                "No process that ran matches '%s', which must cover the whole name in the same "
                "case. The closest are: %s.",
                glob, list);
    else
        hp_fix(hp_warn(notes, HP_NOTE_NO_MATCH,
                       "No process that ran has a name in this trace, so no glob can match."),
               "give no process, or record with the linux.process_stats data source");
    return closest;
}
