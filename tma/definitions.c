#include "tma/definitions.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static XXH128_hash_t key_of(const char *name)
{
    return XXH3_128bits(name, strlen(name));
}

struct hp_tma_symbol *hp_tma_symbol_named(const struct hp_tma_definitions *definitions,
                                          const char *name)
{
    XXH128_hash_t key = key_of(name);
    uint64_t place = hp_map_get(&definitions->symbol_by_name, key.low64, key.high64);
    struct hp_tma_symbol *symbol = place ? &definitions->symbols.items[place - 1] : NULL;
    return symbol && symbol->kind != HP_TMA_DROPPED ? symbol : NULL;
}

struct hp_tma_symbol *hp_tma_define(struct hp_tma_definitions *definitions, const char *name,
                                    enum hp_tma_kind kind)
{
    struct hp_tma_symbol *symbol = hp_tma_symbol_named(definitions, name);
    if (!symbol) {
        size_t index =
            HP_PUSH(definitions->symbols, {.name = hp_intern(&definitions->strings, name)});
        XXH128_hash_t key = key_of(name);
        hp_map_put(&definitions->symbol_by_name, key.low64, key.high64, index + 1);
        symbol = &definitions->symbols.items[index];
    }
    *symbol = (struct hp_tma_symbol){.name = symbol->name,
                                     .kind = kind,
                                     .fallback = symbol->fallback,
                                     .threshold = symbol->threshold};
    return symbol;
}
