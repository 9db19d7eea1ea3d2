#include "measure/import/trace.h"

#include <ctype.h>

#include "base/files.h"
#include "base/text.h"
#include "sampler/import/ftrace_text.h"
#include "sampler/import/perfetto/reader.h"
#include "store/runs.h"

static struct hp_error *read_trace(struct hp_infile *input, const char *name, struct hp_run **out)
{
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("import", name, hp_basename(name));
    struct hp_cursor head;
    HP_TRY(hp_infile_peek(input, HP_INFILE_HEAD_BYTES, &head));
    HP_TRY(hp_ftrace_text_recognises(head)
               ? hp_ftrace_text_read(input, &run->notes, &run->utilisation)
               : hp_perfetto_read_input(input, &run->notes, &run->utilisation));
    run->system_wide = true;
    run->wall_seconds = run->utilisation->window_ns / 1e9;
    run->cpu_seconds = hp_utilisation_run_seconds(run->utilisation);
    *out = HP_MOVE(run);
    return NULL;
}

struct hp_error *hp_trace_require_threads(const struct hp_run *run)
{
    if (run->utilisation->threads.count || !run->notes.count)
        return NULL;
    HP_AUTO_FREE char *causes = NULL;
    HP_EACH (note, run->notes)
        hp_append(&causes, "%s%s", causes ? " " : "", note->cause);
    struct hp_error *error = hp_error_create(HP_ERROR_UNSUPPORTED, "%s", causes);
    return run->notes.items[0].fix ? hp_error_hint(error, "%s", run->notes.items[0].fix) : error;
}

struct hp_error *hp_trace_import(struct hp_infile *input, const char *name, struct hp_run **out)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(read_trace(input, name, &run));
    HP_TRY(hp_trace_require_threads(run));
    *out = HP_MOVE(run);
    return NULL;
}

static struct hp_error *stream_trace(const char *path, struct hp_run **out)
{
    HP_AUTO(hp_infile) struct hp_infile *input = NULL;
    HP_TRY(hp_infile_open(path, &input));
    HP_TRY(hp_infile_unpack(input));
    return read_trace(input, path, out);
}

static bool names_a_run(const char *name)
{
    bool has_form = hp_equal(name, "last") || (isxdigit((unsigned char)*name) &&
                                               !name[strspn(name, "0123456789abcdefABCDEF-")]);
    return has_form && access(name, F_OK) != 0;
}

struct hp_error *hp_trace_or_run(const char *name, const char *database, struct hp_run **out)
{
    if (name && !names_a_run(name))
        return hp_error_context(stream_trace(name, out), "%s", name);
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(hp_runs_load(database, name, (struct hp_run_filter){0}, &run));
    // The last recording is meant even if it took no switches: an older one would mislead.
    if (!run->profile && !run->utilisation) {
        hp_run_destroy(HP_MOVE(run));
        HP_TRY(
            hp_runs_load(database, name, (struct hp_run_filter){.with_utilisation = true}, &run));
    }
    if (!run->utilisation)
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED, "run %s has no context-switch records", run->id),
            "use a new run of {record}{|}leave {no_switches} out{|}read a Perfetto trace or a file "
            "from `perf "
            "record "
            "--switch-events`");
    *out = HP_MOVE(run);
    return NULL;
}
