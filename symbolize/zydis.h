// The name under which Zydis is loaded.
#ifndef HP_SYMBOLIZE_ZYDIS_H
#define HP_SYMBOLIZE_ZYDIS_H

#include <Zydis/Zydis.h>

#include "base/library.h"
#include "base/text.h"

// Each minor version has a library of its own.
static inline struct hp_figure hp_zydis_soname(void)
{
    struct hp_figure name;
    snprintf(name.text, sizeof(name.text), "libZydis.so.%u.%u", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
             ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    return name;
}

#define HP_LAZY_ZYDIS(FUNCTIONS)                                                                   \
    HP_LAZY_LIBRARY(zydis, hp_zydis_soname().text, "libzydis-dev", FUNCTIONS)

#endif
