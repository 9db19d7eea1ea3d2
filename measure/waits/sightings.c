#include "measure/waits/sightings.h"

#include <string.h>

enum {
    MOST_TEXTS = 8192
};

struct hp_sightings hp_sightings_empty(void)
{
    struct hp_sightings sightings = {0};
    hp_sightings_text(&sightings, "");
    return sightings;
}

void hp_sightings_deinit(struct hp_sightings *sightings)
{
    free(sightings->all.items);
    free(sightings->rows.items);
    hp_moments_deinit(&sightings->moments);
    hp_string_table_deinit(&sightings->texts);
    hp_map_deinit(&sightings->by_value);
    hp_map_deinit(&sightings->rows_by_source);
}

uint16_t hp_sightings_text(struct hp_sightings *sightings, const char *text)
{
    const char *kept = sightings->texts.by_id.count < MOST_TEXTS
                           ? hp_intern(&sightings->texts, text)
                           : hp_string_find(&sightings->texts, text);
    return kept ? hp_string_id(kept) : 0;
}

uint32_t hp_sightings_add(struct hp_sightings *sightings, struct hp_sighting sighting)
{
    uint64_t key[2];
    _Static_assert(sizeof(key) == sizeof(sighting), "a sighting is its own key");
    memcpy(key, &sighting, sizeof(key));
    return HP_FIND_OR_PUSH(&sightings->by_value, key[0], key[1], sightings->all, sighting);
}

uint32_t hp_sightings_row(struct hp_sightings *sightings, uint32_t thread, uint32_t sighting)
{
    return HP_FIND_OR_PUSH(&sightings->rows_by_source, thread, sighting, sightings->rows,
                           {.thread = thread, .stack = sighting});
}

void hp_sightings_book(struct hp_sightings *sightings, uint32_t row, int64_t start_ns,
                       int64_t length_ns, bool ends_wait)
{
    sightings->rows.items[row].count += ends_wait;
    sightings->rows.items[row].weight += length_ns;
    hp_moments_add_wait(&sightings->moments, HP_MAX(start_ns, 0), row, ends_wait, length_ns);
}
