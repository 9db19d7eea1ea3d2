// Which modules' files are open. An open file keeps its disk space and its mount busy, so one is
// held only while it is mapped or being named, and the system's own a moment longer. When
// descriptors run short, those that can be found again are closed too, and are opened when they are
// next needed.
#ifndef HP_SYMBOLIZE_HELD_FILES_H
#define HP_SYMBOLIZE_HELD_FILES_H

#include "symbolize/modules.h"

// As hp_mapped_file_open(), making room first if need be.
struct hp_binary *hp_modules_open_file(struct hp_modules *modules, const struct hp_event *event,
                                       enum hp_name_gap *gap);

// Gives the module `binary`, which was opened for the mapping in `event`.
void hp_module_hold(struct hp_modules *modules, struct hp_code_module *module,
                    struct hp_binary *binary, const struct hp_event *event);

// Opens the file for another mapping. Returns false if that is of a file that has changed.
bool hp_module_map_again(struct hp_modules *modules, struct hp_code_module *module,
                         const struct hp_event *event);

// These are for a module with a binary. Each may close other modules' files, with their readers,
// and the readers of an unmapped file that has changed.

// Returns false if the file can no longer be had; reads then give nothing.
bool hp_module_open(struct hp_modules *modules, struct hp_code_module *module);
HP_NEVER_NULL struct hp_code_rules *hp_module_rules(struct hp_modules *modules,
                                                    struct hp_code_module *module);
HP_NEVER_NULL struct hp_image *hp_module_image(struct hp_modules *modules,
                                               struct hp_code_module *module);

// NULL if the file can no longer be had.
struct hp_naming_job *hp_module_job(struct hp_modules *modules, struct hp_code_module *module);

void hp_module_drop_readers(struct hp_modules *modules, struct hp_code_module *module);

// Call it when every mapping that was previewed has been applied.
void hp_modules_close_unmapped(struct hp_modules *modules);

#endif
