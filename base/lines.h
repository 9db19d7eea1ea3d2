// Messages that are one line each, over a pipe or a socket.
#ifndef HP_BASE_LINES_H
#define HP_BASE_LINES_H

#include <stdint.h>

#include "base/json.h"
#include "base/vec.h"

// Start with `{.fd = fd}`, which it then owns.
struct hp_lines {
    int fd;
    size_t most_bytes; // a longer line is dropped as it comes in; 0 is 256 MiB
    HP_VEC(char) buffer;
    size_t start, searched;
    bool dropping, ended;
};

struct hp_line {
    char *text; // without its line end; it lasts until `lines` is next used
    size_t size;
    bool too_long; // then the text may lack its middle
};

// Calls read() once. Sets `ended` at the end of the stream, or if that fails.
void hp_lines_fill(struct hp_lines *lines);

// The next line that has come in, if there is one. The last needs no line end.
bool hp_lines_next(struct hp_lines *lines, struct hp_line *line);
void hp_lines_deinit(struct hp_lines *lines);

// For a socket. Returns false if the peer has gone.
bool hp_lines_send(struct hp_lines *lines, const cJSON *value);

// The next value, which the caller owns. NULL on a signal, once hp_now_ns() reaches `deadline_ns`,
// or if the stream has ended, as it does with a line that is not JSON.
cJSON *hp_lines_receive(struct hp_lines *lines, int64_t deadline_ns);

#endif
