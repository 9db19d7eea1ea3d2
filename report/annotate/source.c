#include "report/annotate/source.h"

#include <errno.h>

#include "base/clock.h"
#include "base/text.h"
#include "symbolize/binary.h"

enum {
    LARGEST_SOURCE_MB = 64,
    LONGEST_QUOTE = 160,
    TAB_WIDTH = 4
};

static char *find(const char *path, const char *directory)
{
    for (const char *end = path; directory && end; end = strchr(end + 1, '/')) {
        HP_AUTO_FREE char *moved = hp_format("%s/%s", directory, end + (*end == '/'));
        if (access(moved, F_OK) == 0)
            return HP_MOVE(moved);
    }
    return hp_strdup(path);
}

// Compilers end a line at LF, CRLF or a lone CR.
static void split_lines(struct hp_source *source, size_t size)
{
    char *end = source->text + size;
    char *line = source->text + (hp_starts_with(source->text, "\uFEFF") ? strlen("\uFEFF") : 0);
    for (char *c = line; line < end; c++) {
        if (c < end && *c != '\n' && *c != '\r')
            continue;
        HP_PUSH(source->lines, line);
        line = c + 1 + (*c == '\r' && c[1] == '\n');
        *c = '\0';
        c = line - 1;
    }
}

struct hp_error *hp_source_read(const char *path, const char *directory, struct hp_source *out)
{
    *out = (struct hp_source){.path = find(path, directory)};
    HP_AUTO_FD int fd = hp_open_regular(-1, out->path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return hp_error_hint(hp_error_from_errno(errno, "cannot read '%s'", out->path),
                             "name the folder that holds it with {source_dir}");
    if (status.st_size > LARGEST_SOURCE_MB << 20)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "'%s' is larger than %d MB", out->path,
                               LARGEST_SOURCE_MB);
    out->text = hp_alloc(status.st_size + 1, 1);
    ssize_t size = read(fd, out->text, status.st_size);
    if (size < 0)
        return hp_error_from_errno(errno, "cannot read '%s'", out->path);
    out->modified_ns = hp_timespec_ns(status.st_mtim);
    out->replaced_ns = hp_timespec_ns(status.st_ctim);
    split_lines(out, size);
    return NULL;
}

void hp_source_deinit(struct hp_source *source)
{
    free(source->path);
    free(source->text);
    free(source->lines.items);
}

char *hp_source_line(const struct hp_source *source, uint32_t number)
{
    if (!number || number > source->lines.count)
        return NULL;
    HP_VEC(char) line = {0};
    for (const char *c = source->lines.items[number - 1]; *c; c++)
        do
            HP_PUSH(line, *c == '\t' ? ' ' : *c);
        while (*c == '\t' && line.count % TAB_WIDTH);
    HP_PUSH(line, '\0');
    return line.items;
}

const char *hp_source_change(const struct hp_source *source, const char *path,
                             const struct hp_run *run, uint32_t module)
{
    int64_t built_ns = run->profile->modules.items[module].mtime_ns;
    // The dates of a copy say nothing about its contents.
    if (!hp_equal(source->path, path))
        return NULL;
    if (source->modified_ns > run->started_ns)
        return "has changed since the run";
    if (built_ns && source->modified_ns > built_ns)
        return "has changed since the program was built";
    return source->replaced_ns > run->started_ns ? "was replaced or may have changed since the run"
                                                 : NULL;
}

// A relative path could name any file, and so could that of a recording from elsewhere.
char *hp_source_quote(const struct hp_run *run, uint32_t module, const char *path, uint32_t line)
{
    if (!line || *path != '/' ||
        (hp_equal(run->kind, "import") && !run->profile->modules.items[module].mtime_ns))
        return NULL;
    HP_SCOPED(hp_source_deinit) struct hp_source source;
    HP_AUTO(hp_error) struct hp_error *error = hp_source_read(path, NULL, &source);
    HP_AUTO_FREE char *text = error || hp_source_change(&source, path, run, module)
                                  ? NULL
                                  : hp_source_line(&source, line);
    return text && *hp_trim(text) ? hp_text_elide(hp_trim(text), LONGEST_QUOTE) : NULL;
}
