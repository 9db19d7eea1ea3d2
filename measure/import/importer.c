#include "measure/import/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/import/perf.h"
#include "measure/import/trace.h"
#include "sampler/import/perf_data.h"
#include "sampler/import/perfetto/reader.h"
#include "store/blob.h"

// A pipe is held in memory, so one that never ends must be refused at some point.
enum {
    MOST_PIPE_GIB = 4,
    PIPE_PIECE_BYTES = 1 << 20,
};

struct open_source {
    struct hp_import_source source;
    HP_VEC(struct hp_cursor) mappings; // the file, then its parts
    HP_VEC(uint8_t) piped;
};

static void open_source_deinit(struct open_source *open)
{
    HP_EACH (mapping, open->mappings)
        if (mapping->left)
            munmap((void *)mapping->next, mapping->left);
    free(open->mappings.items);
    free(open->piped.items);
}

static struct hp_error *read_pipe(int fd, struct open_source *open)
{
    for (ssize_t got = 1; got;) {
        if (open->piped.count > (size_t)MOST_PIPE_GIB << 30)
            return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                                 "more than %d GiB came through a pipe",
                                                 MOST_PIPE_GIB),
                                 "write it to a file, and import that");
        HP_RESERVE(open->piped, open->piped.count + PIPE_PIECE_BYTES);
        got = TEMP_FAILURE_RETRY(read(fd, open->piped.items + open->piped.count, PIPE_PIECE_BYTES));
        if (got < 0)
            return hp_error_from_errno(errno, "cannot read it");
        open->piped.count += got;
    }
    open->source.bytes = open->piped.items;
    open->source.size = open->piped.count;
    open->source.mtime_ns = hp_clock_ns(CLOCK_REALTIME);
    return NULL;
}

static struct hp_error *map_file(int fd, struct open_source *open)
{
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return hp_error_create(HP_ERROR_FAILED, "it is not a file or a pipe");
    void *bytes = status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    if (bytes == MAP_FAILED)
        return hp_error_from_errno(errno, "cannot map it");
    if (!open->mappings.count) {
        open->source.bytes = bytes;
        open->source.size = status.st_size;
        open->source.mtime_ns = hp_timespec_ns(status.st_mtim);
    }
    HP_PUSH(open->mappings, hp_cursor_over(bytes, status.st_size));
    open->source.parts = open->mappings.items + 1;
    open->source.part_count = open->mappings.count - 1;
    return NULL;
}

static struct hp_error *map_directory(int directory, struct open_source *open)
{
    for (size_t count = 0;; count++) {
        HP_AUTO_FREE char *name = count ? hp_format("data.%zu", count - 1) : hp_strdup("data");
        HP_AUTO_FD int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0 && errno == ENOENT)
            return count ? NULL
                         : hp_error_create(HP_ERROR_FAILED,
                                           "it is a directory, and not one that perf made");
        if (fd < 0)
            return hp_error_from_errno(errno, "cannot open its file '%s'", name);
        HP_TRY(hp_error_context(map_file(fd, open), "%s", name));
    }
}

static struct hp_error *load(int fd, struct open_source *open)
{
    struct stat status;
    if (fstat(fd, &status))
        return hp_error_from_errno(errno, "cannot read it");
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return read_pipe(fd, open);
    return S_ISDIR(status.st_mode) ? map_directory(fd, open) : map_file(fd, open);
}

// A saved run keeps its id and labels, so importing it twice stores it once. A trace has no magic
// number, so it is tried last.
static struct hp_error *read_any(const struct hp_import_source *source,
                                 const struct hp_progress *progress, struct hp_run **out)
{
    if (hp_perf_data_recognises(source->bytes, source->size))
        return hp_perf_import(source, progress, out);
    if (hp_blob_recognise(source->bytes, source->size))
        return hp_blob_decode(source->bytes, source->size, out);
    if (hp_perfetto_recognises(source->bytes, source->size))
        return hp_trace_import(source, out);
    return hp_error_create(
        HP_ERROR_CORRUPT,
        "it is in none of the known formats (perf.data, saved hotprof run, Perfetto trace)");
}

// Says what to do with a file that is well known, but not as a recording.
static struct hp_error *with_advice(struct hp_error *error, const struct hp_import_source *source)
{
    static const struct {
        const char *magic, *advice;
    } known[] = {
        {"\x1f\x8b", "it is compressed with gzip: unpack it first, with `gzip -dc`"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd: unpack it first, with `zstd -dc`"},
        {"\3757zXZ", "it is compressed with xz: unpack it first, with `xz -dc`"},
        {"\177ELF", "it is a program: profile it with {record}"},
    };
    for (size_t i = 0; error && i < HP_COUNT(known); i++) {
        size_t length = strlen(known[i].magic);
        if (source->size >= length && !memcmp(source->bytes, known[i].magic, length))
            return hp_error_hint(error, known[i].advice, NULL);
    }
    return error;
}

static struct hp_error *import_named(const struct hp_progress *progress, const char *path,
                                     const char *name, struct hp_run **out)
{
    HP_AUTO_FD int fd = hp_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return hp_error_from_errno(errno, "cannot open it");
    HP_SCOPED(open_source_deinit) struct open_source open = {.source.name = name};
    HP_TRY(load(fd, &open));
    if (!open.source.size)
        return hp_error_create(HP_ERROR_CORRUPT, "it is empty");

    return with_advice(read_any(&open.source, progress, out), &open.source);
}

struct hp_error *hp_import_file(const char *path, const struct hp_progress *progress,
                                struct hp_run **out)
{
    const char *name = hp_equal(path, "-") ? "standard input" : path;
    return hp_error_context(import_named(progress, path, name, out), "cannot import %s", name);
}
