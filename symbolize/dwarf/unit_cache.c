#include "symbolize/dwarf/unit_cache.h"

#include <elfutils/libdwfl.h>

#include "base/text.h"

// The fact's bytes follow it.
struct record {
    uint64_t fact, offset, size;
};

static struct hp_cache_key key_of(const struct hp_unit_cache *cache)
{
    return hp_cache_key_of(cache->name, &cache->key);
}

// Facts depend on the code that found them, so the key has this program and libdw's version.
static bool make_key(hp_cache_words *key, const struct hp_dwarf_sections *sections,
                     const struct hp_binary *binary)
{
    HP_AUTO_FD int program = hp_open_regular(-1, "/proc/self/exe");
    if (!hp_cache_words_add_file(key, program))
        return false;
    for (const char *digit = dwfl_version(NULL); *digit; digit++)
        HP_PUSH(*key, (unsigned char)*digit);
    HP_PUSH(*key, binary->code.count);
    HP_EACH (segment, binary->code) {
        HP_PUSH(*key, segment->start + segment->value);
        HP_PUSH(*key, segment->end + segment->value);
    }
    HP_EACH (word, sections->identity)
        HP_PUSH(*key, *word);
    return true;
}

void hp_unit_cache_init(struct hp_unit_cache *cache, Dwarf *dwarf,
                        const struct hp_dwarf_sections *sections, const struct hp_binary *binary)
{
    *cache = (struct hp_unit_cache){0};
    if (!dwarf || !sections->entry_name || !make_key(&cache->key, sections, binary))
        return;
    cache->dwarf = dwarf;
    cache->name = hp_format("%s-index", sections->entry_name);
    const struct hp_cache_key key = key_of(cache);
    cache->loaded = hp_cache_load(&key);
    struct hp_cursor rest = hp_cursor_over(cache->loaded.bytes, cache->loaded.size);
    for (const struct record *record; (record = hp_take(&rest, sizeof(*record)));) {
        if (record->size % sizeof(uint64_t) || !hp_take(&rest, record->size))
            break;
        hp_map_put(&cache->places, record->fact, record->offset,
                   (const char *)(record + 1) - cache->loaded.bytes);
    }
}

void hp_unit_cache_deinit(struct hp_unit_cache *cache)
{
    const struct hp_cache_key key = key_of(cache);
    if (cache->renewed.count)
        hp_cache_save(&key, cache->renewed.items, cache->renewed.count);
    hp_mapped_bytes_deinit(&cache->loaded);
    hp_map_deinit(&cache->places);
    free(cache->renewed.items);
    free(cache->key.items);
    free(cache->name);
}

static bool covers(const struct hp_unit_cache *cache, Dwarf_Die *unit)
{
    return cache && cache->dwarf && dwarf_cu_getdwarf(unit->cu) == cache->dwarf;
}

struct hp_cursor hp_unit_cache_find(const struct hp_unit_cache *cache, Dwarf_Die *unit,
                                    enum hp_unit_fact fact, uint64_t offset)
{
    uint64_t place = covers(cache, unit) ? hp_map_get(&cache->places, fact, offset) : 0;
    if (!place)
        return hp_cursor_over(NULL, 0);
    const struct record *after = (const void *)(cache->loaded.bytes + place);
    return hp_cursor_over(after, after[-1].size);
}

static void append(struct hp_unit_cache *cache, const void *bytes, size_t size)
{
    HP_RESERVE(cache->renewed, cache->renewed.count + size);
    if (size)
        memcpy(cache->renewed.items + cache->renewed.count, bytes, size);
    cache->renewed.count += size;
}

void hp_unit_cache_add(struct hp_unit_cache *cache, Dwarf_Die *unit, enum hp_unit_fact fact,
                       uint64_t offset, const void *bytes, size_t size)
{
    if (!covers(cache, unit))
        return;
    if (!cache->renewed.count)
        append(cache, cache->loaded.bytes, cache->loaded.size);
    append(cache, &(struct record){fact, offset, size}, sizeof(struct record));
    append(cache, bytes, size);
}
