// Numbers as programs write them, inside a program that has called setlocale().
#ifndef HP_BASE_C_LOCALE_H
#define HP_BASE_C_LOCALE_H

#include <locale.h>

#include "base/cleanup.h"

static inline void hp_restore_locale(const locale_t *previous)
{
    freelocale(uselocale(*previous));
}

// Puts this thread in the C locale to the end of the scope. glibc allocates nothing for it.
#define HP_IN_C_LOCALE                                                                             \
    __attribute__((cleanup(hp_restore_locale), unused)) locale_t previous_locale_ =                \
        uselocale(newlocale(LC_ALL_MASK, "C", NULL))

#endif
