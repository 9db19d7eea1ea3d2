#include "symbolize/runtimes/python/scopes.h"

#include <ctype.h>

#include "base/text.h"
#include "symbolize/binary.h"

enum {
    LARGEST_SOURCE = 4 << 20,
    DEEPEST_NESTING = 100, // Python's own limit
    LONGEST_NAME = 256,
};

struct scope {
    size_t indent;
    const char *name;
    bool is_function;
};

static const char *skip_string(const char *at, uint32_t *line)
{
    size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
    const char *opening = at;
    for (at += quotes; *at && (quotes == 3 || *at != '\n'); at++) {
        if (strncmp(at, opening, quotes) == 0)
            return at + quotes;
        at += *at == '\\' && at[1];
        *line += *at == '\n';
    }
    return at;
}

// A statement goes on through brackets, strings and backslashes.
static const char *next_statement(const char *at, uint32_t *line)
{
    for (size_t depth = 0; *at;) {
        if (*at == '"' || *at == '\'') {
            at = skip_string(at, line);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (*at == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n'))) {
            at = strchr(at, '\n') + 1;
            ++*line;
        } else {
            depth += strchr("([{", *at) != NULL;
            depth -= depth && strchr(")]}", *at);
            *line += *at == '\n';
            if (*at++ == '\n' && !depth)
                break;
        }
    }
    return at;
}

static bool take_keyword(const char **at, const char *keyword)
{
    size_t length = strlen(keyword);
    if (strncmp(*at, keyword, length) != 0 || !isblank((unsigned char)(*at)[length]))
        return false;
    *at += length + strspn(*at + length, " \t");
    return true;
}

void hp_python_scopes_add(struct hp_python_scopes *scopes, const char *file, const char *source)
{
    uint32_t file_id = hp_string_id(hp_intern(&scopes->strings, file)), line = 1, decorated = 0;
    struct scope open[DEEPEST_NESTING];
    size_t depth = 0;
    source += hp_starts_with(source, "\xef\xbb\xbf") ? 3 : 0;
    for (const char *at = source; *at; at = next_statement(at, &line)) {
        size_t indent = strspn(at, " \t");
        at += indent;
        if (strchr("#\r\n\f", *at))
            continue;
        while (depth && open[depth - 1].indent >= indent)
            depth--;
        // A decorated definition starts at its first decorator.
        uint32_t first_line = decorated ? decorated : line;
        decorated = *at == '@' ? first_line : 0;
        take_keyword(&at, "async");
        bool is_function = take_keyword(&at, "def");
        if ((!is_function && !take_keyword(&at, "class")) || depth == DEEPEST_NESTING)
            continue;
        const struct scope *outer = depth ? &open[depth - 1] : NULL;
        int length = HP_MIN(strcspn(at, " \t(:\\\r\n"), LONGEST_NAME);
        HP_AUTO_FREE char *name = hp_format("%s%s%.*s", outer ? outer->name : "",
                                            !outer               ? ""
                                            : outer->is_function ? ".<locals>."
                                                                 : ".",
                                            length, at);
        open[depth] = (struct scope){indent, hp_intern(&scopes->strings, name), is_function};
        hp_map_put(&scopes->by_line, file_id, first_line, hp_string_id(open[depth++].name) + 1);
    }
}

static void read_source(struct hp_python_scopes *scopes, uint32_t pid, const char *file)
{
    HP_AUTO_FREE char *path =
        hp_format("/proc/%u/%s/%s", pid, *file == '/' ? "root" : "cwd", file + (*file == '/'));
    HP_AUTO_FD int fd = hp_open_regular(-1, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || status.st_size > LARGEST_SOURCE)
        return;
    HP_AUTO_FREE char *source = hp_alloc(status.st_size + 1, 1);
    if (read(fd, source, status.st_size) > 0)
        hp_python_scopes_add(scopes, file, source);
}

const char *hp_python_qualify(struct hp_python_scopes *scopes, uint32_t pid, const char *file,
                              uint32_t first_line, const char *name)
{
    if (*name == '<' || !*file)
        return name;
    if (!hp_string_find(&scopes->strings, file))
        read_source(scopes, pid, file);
    uint64_t known =
        hp_map_get(&scopes->by_line, hp_string_id(hp_intern(&scopes->strings, file)), first_line);
    const char *qualified = known ? scopes->strings.by_id.items[known - 1] : name,
               *dot = strrchr(qualified, '.');
    return dot && hp_equal(dot + 1, name) ? qualified : name;
}

void hp_python_scopes_deinit(struct hp_python_scopes *scopes)
{
    hp_string_table_deinit(&scopes->strings);
    hp_map_deinit(&scopes->by_line);
}
