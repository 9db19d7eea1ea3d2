#include "report/export/destination.h"

#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"

struct hp_error *hp_destination_check(const char *path, const struct hp_run *run)
{
    HP_AUTO_FREE char *existing = run ? realpath(path, NULL) : NULL;
    if (!existing)
        return NULL;
    if (hp_equal(run->kind, "import"))
        HP_TRY(hp_output_file_spare(path, run->command, "the file that was imported"));
    for (size_t i = 0; run->profile && i < run->profile->frames.count; i++) {
        const char *source = run->profile->frames.items[i].file;
        if (hp_equal(hp_basename(source), hp_basename(existing)))
            HP_TRY(hp_output_file_spare(path, source, "a source file of the program"));
    }
    return NULL;
}
