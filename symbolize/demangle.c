#include "symbolize/demangle.h"

#define HAVE_DECL_BASENAME 1 // libiberty.h would declare its own
#include <demangle.h>

#include "base/text.h"

// libiberty's own limit turns down ordinary template code; up to this length its stack use is safe.
enum {
    LONGEST_MANGLED = 16 << 10
};

// Parts and copies of a function that the optimiser made: `f.cold`, `f.isra.0`.
static void cut_suffixes(char *symbol)
{
    static const char *const numbered[] = {".constprop.", ".isra.", ".part.",   ".cold.",
                                           ".lto_priv.",  ".llvm.", ".__uniq.", ".specialized."};
    if (!strpbrk(symbol, ".@"))
        return;
    for (size_t i = 0; i < HP_COUNT(numbered); i++) {
        char *suffix = strstr(symbol, numbered[i]);
        if (suffix && suffix > symbol && strspn(suffix + strlen(numbered[i]), "0123456789"))
            *suffix = '\0';
    }
    char *version = strchr(symbol, '@');
    if (version && version > symbol && !strchr(symbol, '/'))
        *version = '\0';
    // In Go, `main.cold` is the function `cold`.
    if (hp_ends_with(symbol, ".abi0") ||
        (hp_ends_with(symbol, ".cold") && !strchr(symbol, '/') && !hp_equal(symbol, "main.cold")))
        *strrchr(symbol, '.') = '\0';
}

static void cut_abi_tags(char *name)
{
    for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

struct hp_demangled hp_demangle(struct hp_string_table *strings, const char *symbol)
{
    HP_AUTO_FREE char *plain = hp_strdup(symbol), *name = NULL, *signature = NULL;
    cut_suffixes(plain);
    if (plain[0] == '_' && strlen(plain) <= LONGEST_MANGLED && !(name = rust_demangle(plain, 0))) {
        name = cplus_demangle_v3(plain, DMGL_NO_RECURSE_LIMIT);
        signature =
            name ? cplus_demangle_v3(plain, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT) : NULL;
    }
    if (name)
        cut_abi_tags(name);
    const char *interned = hp_intern(strings, name ? name : plain);
    return (struct hp_demangled){interned, signature ? hp_intern(strings, signature) : interned};
}
