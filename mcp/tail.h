// The end of what a launched program wrote to one stream. Zero is an empty tail.
#ifndef HP_MCP_TAIL_H
#define HP_MCP_TAIL_H

#include <stdint.h>

#include "base/json.h"

enum {
    HP_TAIL_BYTES = 700,
    HP_TAIL_ANSWER_BYTES = 900 // the most that one adds to an answer's text, or to its data
};

struct hp_tail {
    char bytes[HP_TAIL_BYTES];
    size_t size;
    uint64_t total_bytes;
};

// Takes in what one read() gives. Returns false if that was nothing.
bool hp_tail_read(struct hp_tail *tail, int fd);

// Adds it, made printable, to an answer (mcp/answer.h), unless it is empty.
void hp_tail_add_to(const struct hp_tail *tail, const char *stream, cJSON *answer);

#endif
