// Kernel functions, from a file in the format of /proc/kallsyms.
#ifndef HP_SYMBOLIZE_KERNEL_NAMES_H
#define HP_SYMBOLIZE_KERNEL_NAMES_H

#include "symbolize/names.h"

// Reads nothing until the first address.
HP_NEVER_NULL struct hp_name_source *hp_kernel_names_create(const char *path);

#endif
