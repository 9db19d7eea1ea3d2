#include "base/lines.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/files.h"

enum {
    CHUNK_BYTES = 1 << 16,
    KEPT_END_BYTES = 512, // at each end of a line that is too long
    USUAL_MOST_BYTES = 1 << 28
};

static size_t most_bytes(const struct hp_lines *lines)
{
    return lines->most_bytes ? lines->most_bytes : USUAL_MOST_BYTES;
}

void hp_lines_fill(struct hp_lines *lines)
{
    size_t left = lines->buffer.count - lines->start;
    if (left > HP_MAX(most_bytes(lines), 2UL * KEPT_END_BYTES)) {
        char *text = lines->buffer.items + lines->start;
        memmove(text + KEPT_END_BYTES, text + left - KEPT_END_BYTES, KEPT_END_BYTES);
        lines->dropping = true;
        lines->searched = left = 2UL * KEPT_END_BYTES;
    }
    HP_RESERVE(lines->buffer, left + CHUNK_BYTES + 1);
    memmove(lines->buffer.items, lines->buffer.items + lines->start, left);
    ssize_t got;
    while ((got = read(lines->fd, lines->buffer.items + left, CHUNK_BYTES)) < 0 &&
           hp_became_ready(lines->fd, POLLIN))
        continue;
    lines->start = 0;
    lines->buffer.count = left + HP_MAX(got, 0);
    lines->ended = got <= 0;
}

bool hp_lines_next(struct hp_lines *lines, struct hp_line *line)
{
    size_t left = lines->buffer.count - lines->start;
    if (!left)
        return false;
    char *text = lines->buffer.items + lines->start;
    char *end = memchr(text + lines->searched, '\n', left - lines->searched);
    lines->searched = end ? 0 : left;
    if (!end && !lines->ended)
        return false;
    size_t size = end ? (size_t)(end - text) : left;
    text[size] = '\0';
    *line = (struct hp_line){text, size, lines->dropping || size > most_bytes(lines)};
    lines->start += size + (end != NULL);
    lines->dropping = false;
    return true;
}

void hp_lines_deinit(struct hp_lines *lines)
{
    hp_close(&lines->fd);
    free(lines->buffer.items);
    *lines = (struct hp_lines){.fd = -1, .ended = lines->ended};
}

bool hp_lines_send(struct hp_lines *lines, const cJSON *value)
{
    HP_AUTO_FREE char *text = hp_json_print(value, false);
    size_t size = strlen(text);
    text[size++] = '\n';
    for (ssize_t done = 0, sent; (size_t)done < size; done += sent)
        if ((sent = TEMP_FAILURE_RETRY(send(lines->fd, text + done, size - done, MSG_NOSIGNAL))) <
            0)
            return false;
    return true;
}

cJSON *hp_lines_receive(struct hp_lines *lines, int64_t deadline_ns)
{
    struct hp_line line;
    for (struct pollfd input = {lines->fd, POLLIN, 0}; !hp_lines_next(lines, &line);
         hp_lines_fill(lines)) {
        int64_t left_ms = (deadline_ns - hp_now_ns()) / HP_NS_PER_MS + 1;
        if (lines->ended || poll(&input, 1, HP_MAX(0, HP_MIN(left_ms, INT_MAX))) <= 0)
            return NULL;
    }
    cJSON *value = line.too_long ? NULL : hp_json_parse(line.text);
    lines->ended |= !value;
    return value;
}
