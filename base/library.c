#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool resolve(const char *soname, const struct hp_library_symbol *symbols)
{
    void *library = dlopen(soname, RTLD_LAZY);
    for (; library && symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address)
            return false;
        memcpy(symbols->address_out, &address, sizeof(address));
    }
    return library;
}

struct hp_error *hp_library_load(const char *soname, const char *package,
                                 const struct hp_library_symbol *symbols, bool *loaded)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    HP_LOCK(&lock);
    if ((*loaded = *loaded || resolve(soname, symbols)))
        return NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED, "cannot load %s: %s", soname, dlerror()),
        "install the package %s", package);
}
