#include "base/json_lines.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"

enum {
    READ_BYTES = 1 << 16,
    LONGEST_LINE_BYTES = 1 << 28
};

bool hp_json_lines_send(struct hp_json_lines *lines, const cJSON *value)
{
    HP_AUTO_FREE char *text = hp_json_print(value, false);
    size_t size = strlen(text);
    text[size++] = '\n';
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(lines->fd, text + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += HP_MAX(sent, 0);
    }
    return true;
}

static bool read_more(struct hp_json_lines *lines, int64_t deadline_ns)
{
    int64_t left_ms = (deadline_ns - hp_now_ns()) / HP_NS_PER_MS + 1;
    struct pollfd waiting = {.fd = lines->fd, .events = POLLIN};
    if (lines->ended || poll(&waiting, 1, HP_MAX(0, HP_MIN(left_ms, INT_MAX))) <= 0)
        return false;
    HP_RESERVE(lines->unread, lines->unread.count + READ_BYTES);
    ssize_t size = read(lines->fd, lines->unread.items + lines->unread.count, READ_BYTES);
    lines->unread.count += HP_MAX(size, 0);
    lines->ended = size <= 0 || lines->unread.count > LONGEST_LINE_BYTES;
    return !lines->ended;
}

cJSON *hp_json_lines_receive(struct hp_json_lines *lines, int64_t deadline_ns)
{
    const char *end = NULL;
    while (!lines->unread.count || !(end = memchr(lines->unread.items, '\n', lines->unread.count)))
        if (!read_more(lines, deadline_ns))
            return NULL;
    size_t length = end - lines->unread.items;
    HP_AUTO_FREE char *line = hp_strndup(lines->unread.items, length);
    cJSON *value = hp_json_parse(line);
    lines->unread.count -= length + 1;
    memmove(lines->unread.items, end + 1, lines->unread.count);
    lines->ended |= !value;
    return value;
}

void hp_json_lines_deinit(struct hp_json_lines *lines)
{
    hp_close(&lines->fd);
    free(HP_MOVE(lines->unread.items));
}
