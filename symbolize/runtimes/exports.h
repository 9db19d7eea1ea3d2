// The symbols that a file exports, which survive stripping.
#ifndef HP_SYMBOLIZE_RUNTIMES_EXPORTS_H
#define HP_SYMBOLIZE_RUNTIMES_EXPORTS_H

#include "symbolize/held_files.h"

// Gives each of `names` the ELF addresses that it covers, or zeros if the module does not define
// it. A file that is linked statically is searched by its symbol table. Returns whether the first
// name is defined; if not, the others are not looked for.
bool hp_find_exports(struct hp_modules *modules, struct hp_code_module *module,
                     const char *const *names, size_t count, struct hp_range *out);

#endif
