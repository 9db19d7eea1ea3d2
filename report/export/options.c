#include "report/export/options.h"

#include "base/text.h"

const struct hp_param hp_param_no_source =
    HP_FLAG("no_source", "leave source and instructions out of a page");
const struct hp_param hp_param_source_dir =
    HP_PARAM("source_dir", STRING, "DIR",
             "look for source files here, if they are no longer where they were compiled");
const struct hp_param hp_param_roots =
    HP_PARAM("roots", STRING, "NAMES", "start folded stacks with these names",
             .choices = HP_CHOICES("process", "thread", "process,thread"));

struct hp_export_options hp_export_options_of(const struct hp_call *call)
{
    const char *roots = hp_arg_text(call, &hp_param_roots);
    return (struct hp_export_options){
        hp_arg_flag(call, &hp_param_no_source), hp_arg_text(call, &hp_param_source_dir),
        roots && hp_starts_with(roots, "process"), roots && hp_ends_with(roots, "thread")};
}
