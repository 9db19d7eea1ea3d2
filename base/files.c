#include "base/files.h"

#include <fcntl.h>
#include <string.h>

#include "base/vec.h"

static char *read_path(size_t *size, const char *path_format, va_list arguments)
{
    HP_AUTO_FREE char *path = hp_vformat(path_format, arguments);
    HP_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;

    HP_AUTO_VEC HP_VEC(char) text = {0};
    for (ssize_t got = 1; got; text.count += got) {
        HP_RESERVE(text, text.count + 4096);
        got = read(fd, text.items + text.count, text.capacity - text.count - 1);
        if (got < 0)
            return NULL;
    }
    text.items[text.count] = '\0';
    if (size)
        *size = text.count;
    return HP_MOVE(text.items);
}

char *hp_read_file(size_t *size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    char *text = read_path(size, path_format, arguments);
    va_end(arguments);
    return text;
}

long hp_read_number(long missing, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    HP_AUTO_FREE char *text = read_path(NULL, path_format, arguments);
    va_end(arguments);
    if (!text)
        return missing;
    char *end;
    long number = strtol(text, &end, 10);
    return end == text ? missing : number;
}

const char *hp_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
