#include "measure/import/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/import/folded.h"
#include "measure/import/mapped.h"
#include "measure/import/perf.h"
#include "measure/import/perf_script.h"
#include "measure/import/pprof.h"
#include "measure/import/trace.h"
#include "sampler/import/ftrace_text.h"
#include "sampler/import/perfetto/reader.h"
#include "sampler/machine.h"
#include "store/blob.h"
#include "store/runs.h"

enum {
    // A perf.data that cannot be mapped is held in memory, so one that never ends must be refused.
    MOST_HELD_MIB = 4096,
    MAGIC_BYTES = 8, // of perf's and of our own
};

// perf's file `data`, then `data.0` and so on.
static struct hp_error *map_directory(int directory, struct hp_mapped *mapped)
{
    hp_raise_file_limit();
    for (size_t count = 0;; count++) {
        HP_AUTO_FREE char *name = count ? hp_format("data.%zu", count - 1) : hp_strdup("data");
        HP_AUTO_FD int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0 && errno == ENOENT)
            return count ? NULL
                         : hp_error_create(HP_ERROR_FAILED,
                                           "it is a directory, and not one that perf made");
        if (fd < 0)
            return hp_error_from_errno(errno, "cannot open its file '%s'", name);
        HP_TRY(hp_error_context(hp_mapped_add(mapped, fd), "%s", name));
    }
}

static struct hp_error *import_mapped(int fd, bool is_directory, struct hp_import_source source,
                                      const struct hp_progress *progress, struct hp_run **out)
{
    HP_SCOPED(hp_mapped_deinit) struct hp_mapped mapped = {0};
    HP_TRY(is_directory ? map_directory(fd, &mapped) : hp_mapped_add(&mapped, fd));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): success leaves a file
    source.bytes = mapped.files.items->next;
    source.size = mapped.files.items->left;
    source.parts = mapped.files.items + 1;
    source.part_count = mapped.files.count - 1;
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error)
    struct hp_error *error = hp_perf_data_recognises(source.bytes, source.size)
                                 ? hp_perf_import(&source, progress, &run)
                                 : hp_error_create(HP_ERROR_CORRUPT, "its data is not perf's");
    HP_TRY(hp_mapped_check(&mapped));
    *out = HP_MOVE(run);
    return HP_MOVE(error);
}

static struct hp_error *import_perf(struct hp_infile *input, const char *name,
                                    const struct hp_progress *progress, struct hp_run **out)
{
    int fd = hp_infile_fd(input);
    struct stat status = {0};
    fstat(fd, &status);
    bool is_directory = S_ISDIR(status.st_mode), is_file = S_ISREG(status.st_mode);
    if (is_directory)
        fstatat(fd, "data", &status, 0);
    struct hp_import_source source = {.name = name, .mtime_ns = hp_timespec_ns(status.st_mtim)};
    if (is_directory || (is_file && !hp_infile_is_packed(input)))
        return import_mapped(fd, is_directory, source, progress, out);

    struct hp_cursor bytes;
    HP_TRY(hp_infile_peek(input, HP_INFILE_HEAD_BYTES, &bytes));
    HP_TRY(hp_perf_data_check_start(bytes));
    struct hp_error *error = hp_infile_peek_all(input, MOST_HELD_MIB, &bytes);
    if (error)
        return error->code == HP_ERROR_UNSUPPORTED
                   ? hp_error_hint(error, "write it to a plain file, and import that")
                   : error;
    source.bytes = bytes.next;
    source.size = bytes.left;
    source.mtime_ns = is_file ? source.mtime_ns : hp_clock_ns(CLOCK_REALTIME);
    HP_TRY(hp_perf_import(&source, progress, out));
    if (hp_infile_is_cut(input) && !hp_notes_have(&(*out)->notes, HP_NOTE_FILE_DAMAGED))
        hp_fix(hp_warn(&(*out)->notes, HP_NOTE_FILE_DAMAGED,
                       "The compressed file is truncated, so the recording's end may be missing."),
               "copy the file again");
    return NULL;
}

// They keep their ids and labels, so importing one twice stores it once.
static struct hp_error *import_saved(struct hp_infile *input, hp_run_list *out)
{
    struct hp_cursor bytes;
    HP_TRY(hp_infile_peek_all(input, HP_BLOB_MOST_BYTES >> 20, &bytes));
    return hp_blobs_decode(bytes, out);
}

static const char sqlite_magic[] = "SQLite format 3";

static bool is_database(int fd)
{
    char head[sizeof(sqlite_magic)];
    return pread(fd, head, sizeof(head), 0) == sizeof(head) &&
           !memcmp(head, sqlite_magic, sizeof(head));
}

static struct hp_error *import_database(const char *path, hp_run_list *out)
{
    HP_TRY(hp_runs_load_all(path, out));
    return out->count
               ? NULL
               : hp_error_create(HP_ERROR_NOT_FOUND,
                                 "the database holds no run of topdown-profiler's or hotprof's");
}

// Says what to do with a file that is well known, but not as a recording.
static struct hp_error *unknown_format(struct hp_cursor head)
{
    static const char *const known[][2] = {
        {"\177ELF", "it is a program: profile it with {record}"},
        {"BZh", "it is compressed with bzip2: unpack it first, with `bzip2 -dc`"},
        {"\x04\x22\x4d\x18", "it is compressed with lz4: unpack it first, with `lz4 -dc`"},
        {"PK\3\4", "it is a zip archive: unpack it first"},
        {"\x17\x08\x44tracing", "it is trace-cmd's: import the text of `trace-cmd report`"},
        {sqlite_magic, "it is a database, which must be a plain file"},
    };
    struct hp_error *error =
        hp_error_create(HP_ERROR_CORRUPT,
                        "it is in none of the known formats (perf.data, `perf script` text, folded "
                        "stacks, pprof, Perfetto trace, ftrace text, saved hotprof run)");
    for (size_t i = 0; i < HP_COUNT(known); i++) {
        size_t length = strlen(known[i][0]);
        if (head.left >= length && !memcmp(head.next, known[i][0], length))
            return hp_error_hint(error, known[i][1], NULL);
    }
    return error;
}

// Those with a magic number are tried first. A Perfetto trace has none, and may start as a blank
// line or a pprof file does.
static struct hp_error *import_recording(struct hp_infile *input, struct hp_cursor head,
                                         const char *name, const struct hp_progress *progress,
                                         struct hp_run **out)
{
    if (hp_perf_data_recognises(head.next, head.left))
        return import_perf(input, name, progress, out);
    HP_TRY(hp_infile_peek(input, HP_INFILE_HEAD_BYTES, &head));
    if (hp_pprof_recognises(head))
        return hp_pprof_import(input, name, out);
    if (hp_ftrace_text_recognises(head))
        return hp_trace_import(input, name, out);
    if (hp_perf_script_recognises(head))
        return hp_perf_script_import(input, name, out);
    if (hp_folded_recognises(head))
        return hp_folded_import(input, name, out);
    if (hp_perfetto_recognises(head.next, head.left))
        return hp_trace_import(input, name, out);
    return unknown_format(head);
}

struct hp_error *hp_import_input(struct hp_infile *input, const char *name,
                                 const struct hp_progress *progress, hp_run_list *out)
{
    struct hp_cursor head;
    HP_TRY(hp_infile_unpack(input));
    HP_TRY(hp_infile_peek(input, MAGIC_BYTES, &head));
    if (!head.left)
        return hp_error_create(HP_ERROR_CORRUPT,
                               hp_infile_is_cut(input) ? "it is truncated" : "it is empty");
    if (hp_blob_recognise(head.next, head.left))
        return import_saved(input, out);
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(import_recording(input, head, name, progress, &run));
    HP_PUSH(*out, HP_MOVE(run));
    return NULL;
}

static struct hp_error *import_named(const struct hp_progress *progress, const char *path,
                                     const char *name, hp_run_list *out)
{
    HP_AUTO(hp_infile) struct hp_infile *input = NULL;
    HP_TRY(hp_infile_open(path, &input));
    struct stat status;
    if (fstat(hp_infile_fd(input), &status))
        return hp_error_from_errno(errno, "cannot read it");
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        return hp_error_create(HP_ERROR_FAILED, "it is not a file or a pipe");
    if (!hp_equal(path, "-") && is_database(hp_infile_fd(input)))
        return import_database(path, out);
    if (!S_ISDIR(status.st_mode))
        return hp_import_input(input, name, progress, out);
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(import_perf(input, name, progress, &run));
    HP_PUSH(*out, HP_MOVE(run));
    return NULL;
}

struct hp_error *hp_import_file(const char *path, const struct hp_progress *progress,
                                hp_run_list *out)
{
    const char *name = hp_equal(path, "-") ? "standard input" : path;
    return hp_error_context(import_named(progress, path, name, out), "cannot import %s", name);
}

struct hp_error *hp_import_and_keep(const char *path, const struct hp_progress *progress,
                                    struct hp_keeping keeping, struct hp_run **out)
{
    HP_AUTO(hp_error)
    struct hp_error *is_the_store = hp_runs_spare_database(keeping.database, path);
    if (is_the_store)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "'%s' is the database in use", path),
                             "{list} shows its runs as they are");
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    HP_TRY(hp_import_file(path, progress, &runs));
    *out = hp_keep_all(keeping, &runs);
    return NULL;
}
