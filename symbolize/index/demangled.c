// A range's two ends are the halves of a symbol's hash. Its record is the name and the signature.
#include "symbolize/index/demangled.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"

struct hp_demangled hp_demangle_once(struct hp_memo **memo, const struct hp_binary *binary,
                                     struct hp_string_table *strings, const char *symbol)
{
    if (!hp_starts_with(symbol, "_Z") && !hp_starts_with(symbol, "_R"))
        return hp_demangle(strings, symbol);
    if (!*memo)
        *memo = hp_memo_create(binary, "demangled");
    struct hp_records *records = &(*memo)->records;
    XXH128_hash_t hash = XXH3_128bits(symbol, strlen(symbol));
    const struct hp_range *known = hp_ranges_floor(&(*memo)->known, hash.low64);
    if (known && known->start == hash.low64 && known->end == hash.high64) {
        struct hp_cursor bytes = hp_record_bytes(records, known->value);
        const char *name = hp_intern(strings, hp_take_string(&bytes));
        return (struct hp_demangled){name, hp_intern(strings, hp_take_string(&bytes))};
    }
    struct hp_demangled made = hp_demangle(strings, symbol);
    if (hp_memo_is_kept(*memo)) {
        hp_record record = hp_records_add(records, made.name, strlen(made.name) + 1);
        hp_records_add(records, made.signature, strlen(made.signature) + 1);
        hp_memo_add(*memo, (struct hp_range){hash.low64, hash.high64, record});
    }
    return made;
}
