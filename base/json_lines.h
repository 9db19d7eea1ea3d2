// JSON values over a stream socket, one to a line.
#ifndef HP_BASE_JSON_LINES_H
#define HP_BASE_JSON_LINES_H

#include <stdint.h>

#include "base/json.h"
#include "base/vec.h"

// Start with `{.fd = fd}`, which it then owns.
struct hp_json_lines {
    int fd;
    HP_VEC(char) unread;
    bool ended; // the peer has gone, or sent something that is not JSON
};

// Returns false if the peer has gone.
bool hp_json_lines_send(struct hp_json_lines *lines, const cJSON *value);

// The next value, which the caller owns. NULL if the stream has ended, on a signal, or once
// hp_now_ns() reaches `deadline_ns`.
cJSON *hp_json_lines_receive(struct hp_json_lines *lines, int64_t deadline_ns);

void hp_json_lines_deinit(struct hp_json_lines *lines);

#endif
