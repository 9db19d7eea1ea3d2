#include "mcp/lines.h"

#include <errno.h>
#include <poll.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 16
};

// Whether a failed call is worth repeating. Clients may hand us descriptors that do not block.
static bool became_ready(int fd, short events)
{
    return errno == EINTR ||
           (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) > 0);
}

void hp_lines_fill(struct hp_line_reader *reader, int fd)
{
    size_t left = reader->buffer.count - reader->start;
    if (left > reader->most_bytes) {
        reader->dropping = true;
        reader->searched = left = 0;
    }
    HP_RESERVE(reader->buffer, left + CHUNK_BYTES + 1);
    memmove(reader->buffer.items, reader->buffer.items + reader->start, left);
    ssize_t got;
    while ((got = read(fd, reader->buffer.items + left, CHUNK_BYTES)) < 0 &&
           became_ready(fd, POLLIN))
        continue;
    reader->start = 0;
    reader->buffer.count = left + HP_MAX(got, 0);
    reader->ended = got <= 0;
}

bool hp_lines_next(struct hp_line_reader *reader, struct hp_line *line)
{
    size_t left = reader->buffer.count - reader->start;
    if (!left)
        return false;
    char *text = reader->buffer.items + reader->start;
    char *end = memchr(text + reader->searched, '\n', left - reader->searched);
    reader->searched = end ? 0 : left;
    if (!end && !reader->ended)
        return false;
    size_t size = end ? (size_t)(end - text) : left;
    text[size] = '\0';
    *line = (struct hp_line){text, size, reader->dropping || size > reader->most_bytes};
    reader->start += size + (end != NULL);
    reader->dropping = false;
    return true;
}

void hp_lines_deinit(struct hp_line_reader *reader)
{
    free(reader->buffer.items);
}

bool hp_line_write(int fd, const char *text)
{
    HP_AUTO_FREE char *line = hp_format("%s\n", text);
    for (size_t done = 0, size = strlen(line); done < size;) {
        ssize_t wrote = write(fd, line + done, size - done);
        if (wrote < 0 && !became_ready(fd, POLLOUT))
            return false;
        done += HP_MAX(wrote, 0);
    }
    return true;
}
