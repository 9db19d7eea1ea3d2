// Messages that are one line each, over a pipe or a socket.
#ifndef HP_MCP_LINES_H
#define HP_MCP_LINES_H

#include <stdbool.h>

#include "base/vec.h"

struct hp_line_reader {
    size_t most_bytes; // a longer line is dropped as it comes in
    HP_VEC(char) buffer;
    size_t start, searched;
    bool dropping, ended;
};

struct hp_line {
    char *text; // without its line end; it lasts until the reader is next used
    size_t size;
    bool too_long; // then the text is only a part
};

// Calls read() once. Sets `ended` at the end of the stream, or if that fails.
void hp_lines_fill(struct hp_line_reader *reader, int fd);

// The next line that has come in, if there is one. The last needs no line end.
bool hp_lines_next(struct hp_line_reader *reader, struct hp_line *line);
void hp_lines_deinit(struct hp_line_reader *reader);

// Writes `text` and a line end. Returns false if the reader has gone.
bool hp_line_write(int fd, const char *text);

#endif
