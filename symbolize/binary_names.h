// Functions, inlined calls and lines of an ELF file.
#ifndef HP_SYMBOLIZE_BINARY_NAMES_H
#define HP_SYMBOLIZE_BINARY_NAMES_H

#include "symbolize/binary.h"
#include "symbolize/names.h"

// Reads nothing until the first address. It shares `binary`.
HP_NEVER_NULL struct hp_name_source *hp_binary_names_create(struct hp_binary *binary);

#endif
