// The parameters that belong to a format, whichever command writes it.
#ifndef HP_REPORT_EXPORT_OPTIONS_H
#define HP_REPORT_EXPORT_OPTIONS_H

#include "base/param.h"

struct hp_export_options {
    bool without_source; // a page holds no source text and no instructions
    const char *source_directory;
    bool process_roots, thread_roots; // of folded stacks
};

extern const struct hp_param hp_param_no_source, hp_param_source_dir, hp_param_roots;

struct hp_export_options hp_export_options_of(const struct hp_call *call);

#endif
