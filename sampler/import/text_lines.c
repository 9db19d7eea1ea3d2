#include "sampler/import/text_lines.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    LONGEST_LINE_MIB = 16,
    MOST_UNREAD_IN_A_ROW = 100000,
    LINES_TRIED = 200,
    BINARY_WITHIN_BYTES = 256,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

void hp_text_lines_deinit(struct hp_text_lines *lines)
{
    free(lines->copy.items);
}

// Peeks at a line and its end, if it has one.
static struct hp_error *find_line(struct hp_text_lines *lines, struct hp_cursor *bytes,
                                  size_t *length)
{
    for (*length = 0; *length <= LONGEST_LINE_MIB << 20;) {
        HP_TRY(hp_infile_peek(lines->input, *length + 1, bytes));
        if (bytes->left == *length)
            return NULL;
        for (size_t at = *length; at < bytes->left; at++) {
            if (bytes->next[at] <= '\r' && (bytes->next[at] == '\n' || bytes->next[at] == '\r')) {
                *length = at;
                return NULL;
            }
        }
        *length = bytes->left;
    }
    return hp_error_create(HP_ERROR_UNSUPPORTED,
                           "line %" PRIu64 " is longer than the limit of %d MiB", lines->ends + 1,
                           LONGEST_LINE_MIB);
}

struct hp_error *hp_text_lines_next(struct hp_text_lines *lines)
{
    lines->unread_in_a_row = lines->was_unread ? lines->unread_in_a_row + 1 : 0;
    lines->was_unread = false;
    if (lines->unread_in_a_row >= MOST_UNREAD_IN_A_ROW)
        return hp_error_create(HP_ERROR_CORRUPT,
                               "the %d lines up to line %" PRIu64 " are not in its format",
                               MOST_UNREAD_IN_A_ROW, lines->number);
    do {
        struct hp_cursor bytes;
        size_t length;
        lines->text = NULL;
        HP_TRY(find_line(lines, &bytes, &length));
        if (!bytes.left)
            return NULL;
        HP_RESERVE(lines->copy, length + 1);
        char *text = memcpy(lines->copy.items, bytes.next, length);
        text[length] = '\0';
        text += hp_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
        lines->text = hp_trim(text);
        lines->is_indented = lines->text != text;
        lines->is_unended = length == bytes.left;
        lines->number = lines->ends + 1;
        lines->ends += length || !lines->after_return;
        lines->after_return = !lines->is_unended && bytes.next[length] == '\r';
        hp_infile_skip(lines->input, length + !lines->is_unended);
        if (lines->is_unended && hp_infile_is_cut(lines->input))
            *lines->text = '\0';
    } while (!*lines->text);
    return NULL;
}

void hp_text_lines_pass(struct hp_text_lines *lines)
{
    lines->was_unread = true;
    if (lines->is_unended)
        lines->was_cut = true;
    else if (!lines->unread++)
        lines->first_unread = lines->number;
}

void hp_text_lines_warn(const struct hp_text_lines *lines, hp_notes *notes)
{
    if (lines->unread)
        hp_warn(notes, HP_NOTE_FILE_PART_UNREAD,
                "%" PRIu64
                " line%s not in the file's format, and left out; the first is line %" PRIu64 ".",
                lines->unread, lines->unread == 1 ? " is" : "s are", lines->first_unread);
    if (lines->was_cut || hp_infile_is_cut(lines->input))
        hp_fix(hp_warn(notes, HP_NOTE_FILE_DAMAGED,
                       "The file is truncated: only what is whole before the cut was read."),
               "copy the file again");
}

struct hp_line_tally hp_text_lines_try(struct hp_cursor head, bool (*fits)(char *line))
{
    struct hp_line_tally tally = {0};
    for (size_t i = 0; i < HP_MIN(head.left, BINARY_WITHIN_BYTES); i++)
        if (head.next[i] < '\t')
            return tally;
    HP_AUTO(hp_infile)
    struct hp_infile *input = hp_infile_over(head.next, HP_MIN(head.left, HP_INFILE_HEAD_BYTES));
    HP_SCOPED(hp_text_lines_deinit) struct hp_text_lines lines = {.input = input};
    while (tally.all < LINES_TRIED) {
        hp_error_destroy(hp_text_lines_next(&lines));
        if (!lines.text)
            break;
        if (*lines.text == '#')
            continue;
        tally.all++;
        tally.fitting += fits(lines.text);
    }
    return tally;
}

char *hp_scan_number(const char *text, uint64_t *out)
{
    const char *at = text;
    for (*out = 0; isdigit((unsigned char)*at); at++)
        if (__builtin_mul_overflow(*out, 10, out) || __builtin_add_overflow(*out, *at - '0', out))
            return NULL;
    return at > text ? (char *)at : NULL;
}

char *hp_scan_seconds(const char *text, int64_t *out_ns)
{
    uint64_t seconds;
    char *at = hp_scan_number(text, &seconds);
    if (!at || *at != '.' || !isdigit((unsigned char)at[1]) || seconds > UINT32_MAX)
        return NULL;
    *out_ns = seconds * HP_NS_PER_SECOND;
    for (int64_t place_ns = HP_NS_PER_SECOND / 10; isdigit((unsigned char)*++at); place_ns /= 10)
        *out_ns += place_ns * (*at - '0');
    return at;
}
