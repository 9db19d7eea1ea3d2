#include "measure/threads_source.h"

#include <ctype.h>
#include <errno.h>

#include "base/files.h"
#include "base/text.h"
#include "measure/import/importer.h"
#include "measure/runs.h"
#include "report/threads/envelope.h"
#include "sampler/import/perfetto/reader.h"

bool hp_threads_source_is_run(const char *source)
{
    if (!source)
        return true;
    bool has_form =
        hp_equal(source, "last") ||
        (isxdigit((unsigned char)*source) && !source[strspn(source, "0123456789abcdefABCDEF-")]);
    return has_form && access(source, F_OK) != 0;
}

static struct hp_run *create_trace_run(const char *path)
{
    struct hp_run *run = hp_run_create("import", path, hp_basename(path));
    run->system_wide = true;
    return run;
}

static void set_totals(const struct hp_threads_source *source)
{
    source->run->wall_seconds = source->utilisation->window_ns / 1e9;
    source->run->cpu_seconds = hp_utilisation_run_seconds(source->utilisation);
}

static struct hp_error *open_trace(const char *path, struct hp_threads_source *out)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen(hp_equal(path, "-") ? "/dev/stdin" : path, "re");
    if (!file)
        return hp_error_from_errno(errno, "cannot open '%s'", path);
    out->run = create_trace_run(path);
    HP_TRY(hp_error_context(hp_perfetto_read_file(file, out->run->warnings, &out->utilisation),
                            "%s", path));
    set_totals(out);
    return NULL;
}

struct hp_error *hp_threads_source_open(const struct hp_call *call, const char *name,
                                        struct hp_threads_source *out)
{
    if (!hp_threads_source_is_run(name))
        return open_trace(name, out);
    HP_TRY(hp_runs_load(call, name, NULL, &out->run));
    // The last recording is meant even if it took no switches: an older one would mislead.
    if (!out->run->profile && !hp_json_get(out->run->sections, HP_UTILISATION_SECTION)) {
        hp_run_destroy(HP_MOVE(out->run));
        HP_TRY(hp_runs_load(call, name, &(struct hp_run_filter){.section = HP_UTILISATION_SECTION},
                            &out->run));
    }
    out->utilisation = hp_utilisation_load(out->run);
    if (out->utilisation)
        return NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED, "run %s has no context-switch records", out->run->id),
        "only `hotprof record` without --no-switches, and Perfetto traces, have them");
}

void hp_threads_source_deinit(struct hp_threads_source *source)
{
    hp_run_destroy(source->run);
    hp_utilisation_destroy(source->utilisation);
}

struct hp_error *hp_threads_source_require_rows(const struct hp_threads_source *source)
{
    const cJSON *warning, *warnings = source->run->warnings;
    if (source->utilisation->threads.count || !cJSON_GetArraySize(warnings))
        return NULL;
    HP_AUTO_FREE char *message = hp_strdup("");
    cJSON_ArrayForEach (warning, warnings) {
        HP_AUTO_FREE char *before = message;
        message = hp_format("%s%s%s", before, *before ? " " : "", warning->valuestring);
    }
    return hp_error_create(HP_ERROR_UNSUPPORTED, "%s", message);
}

static bool recognises(const struct hp_import_source *file)
{
    return hp_perfetto_recognises(file->bytes, file->size);
}

static struct hp_error *import_trace(const struct hp_call *call,
                                     const struct hp_import_source *file, struct hp_run **out)
{
    (void)call;
    HP_SCOPED(hp_threads_source_deinit)
    struct hp_threads_source source = {.run = create_trace_run(file->name)};
    HP_TRY(hp_perfetto_read(file->bytes, file->size, source.run->warnings, &source.utilisation));
    HP_TRY(hp_threads_source_require_rows(&source));
    set_totals(&source);
    hp_utilisation_save(source.utilisation, source.run);
    *out = HP_MOVE(source.run);
    return NULL;
}

static const struct hp_importer perfetto_importer = {.format = "Perfetto trace",
                                                     .has_no_magic = true,
                                                     .recognises = recognises,
                                                     .read = import_trace};
HP_REGISTER(hp_importer, perfetto_importer)
