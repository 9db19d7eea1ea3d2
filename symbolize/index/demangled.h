// hp_demangle(), which skips the symbols that earlier runs demangled.
#ifndef HP_SYMBOLIZE_INDEX_DEMANGLED_H
#define HP_SYMBOLIZE_INDEX_DEMANGLED_H

#include "symbolize/demangle.h"
#include "symbolize/index/memo.h"

// `*memo` starts as NULL and is made when first needed. The caller destroys it.
struct hp_demangled hp_demangle_once(struct hp_memo **memo, const struct hp_binary *binary,
                                     struct hp_string_table *strings, const char *symbol);

#endif
