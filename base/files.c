#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include "base/vec.h"

char *hp_read_file(size_t *size, const char *path_format, ...)
{
    HP_AUTO_FREE char *path = HP_WITH_ARGUMENTS(hp_vformat, path_format);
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

long hp_read_number(long missing, const char *path_format, ...)
{
    HP_AUTO_FREE char *path = HP_WITH_ARGUMENTS(hp_vformat, path_format),
                      *text = hp_read_file(NULL, "%s", path);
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

bool hp_became_ready(int fd, short events)
{
    return errno == EINTR || (errno == EAGAIN && poll(&(struct pollfd){fd, events, 0}, 1, -1) > 0);
}

bool hp_write_all(int fd, const void *bytes, size_t size)
{
    for (ssize_t done = 0, wrote; (size_t)done < size; done += HP_MAX(wrote, 0))
        if ((wrote = write(fd, (const char *)bytes + done, size - done)) < 0 &&
            !hp_became_ready(fd, POLLOUT))
            return false;
    return true;
}
