#include "mcp/tail.h"

#include <inttypes.h>

#include "base/text.h"

bool hp_tail_read(struct hp_tail *tail, int fd)
{
    char chunk[1 << 16];
    ssize_t got = read(fd, chunk, sizeof(chunk));
    if (got <= 0)
        return false;
    size_t fresh = HP_MIN((size_t)got, sizeof(tail->bytes));
    size_t kept = HP_MIN(tail->size, sizeof(tail->bytes) - fresh);
    memmove(tail->bytes, tail->bytes + tail->size - kept, kept);
    memcpy(tail->bytes + kept, chunk + got - fresh, fresh);
    tail->size = kept + fresh;
    tail->total_bytes += got;
    return true;
}

// The last `size` bytes as printable lines. The margin keeps them from passing for our own words.
static char *print_lines(const struct hp_tail *tail, size_t size, const char *margin)
{
    char *text = NULL;
    size_t text_size;
    FILE *out = hp_allocated(open_memstream(&text, &text_size));
    const char *at = tail->bytes + tail->size - size, *end = at + size;
    while (size < tail->total_bytes && at < end - 1 && (*at & 0xc0) == 0x80)
        at++;
    for (bool line_start = true; at < end; at++) {
        size_t length = 0;
        while (at + length < end && at[length] && !strchr("\n\r\t", at[length]))
            length++;
        HP_AUTO_FREE char *piece = hp_strndup(at, length);
        HP_AUTO_FREE char *printable = hp_text_printable(piece);
        fprintf(out, "%s%s", line_start ? margin : "", printable);
        at += length;
        line_start = false;
        if (at == end || (*at == '\r' && at + 1 < end && at[1] == '\n'))
            continue;
        line_start = *at == '\n' || *at == '\r';
        fputs(line_start ? "\n" : *at ? "\t" : "\\x00", out);
    }
    fclose(out);
    return text;
}

// How much of the tail can be shown, given that escapes make it longer.
static size_t size_that_fits(const struct hp_tail *tail)
{
    for (size_t size = tail->size;; size = size * 3 / 4) {
        HP_AUTO_FREE char *lines = print_lines(tail, size, "| ");
        HP_AUTO(cJSON) cJSON *string = hp_allocated(cJSON_CreateString(lines));
        HP_AUTO_FREE char *printed = hp_json_print(string, false);
        if (strlen(printed) <= HP_TAIL_ANSWER_BYTES - 100)
            return size;
    }
}

void hp_tail_add_to(const struct hp_tail *tail, const char *stream, cJSON *answer)
{
    if (!tail->size)
        return;
    size_t size = size_that_fits(tail);
    HP_AUTO_FREE char *quoted = print_lines(tail, size, "| ");
    const char *text = hp_json_text(answer, "text");
    hp_json_add_format(answer, "text", "%s%s\nThe last %zu of %" PRIu64 " bytes on %s:\n%s%s", text,
                       hp_ends_with(text, "\n") ? "" : "\n", size, tail->total_bytes, stream,
                       quoted, hp_ends_with(quoted, "\n") ? "" : "\n");

    cJSON *data = hp_json_get(answer, "data"), *output = hp_json_get(data, "output");
    if (!data)
        return;
    output = output ? output : hp_json_add_object(data, "output");
    HP_AUTO_FREE char *plain = print_lines(tail, size, "");
    HP_AUTO_FREE char *count_key = hp_format("%s_bytes", stream);
    hp_json_add_string(output, stream, plain);
    hp_json_add_number(output, count_key, tail->total_bytes);
}
