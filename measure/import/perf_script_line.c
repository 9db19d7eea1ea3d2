#include "measure/import/perf_script_line.h"

#include <ctype.h>

#include "base/text.h"
#include "sampler/import/text_lines.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
    ADDRESS_COLUMNS = 16,
    PERIOD_COLUMNS = 10,
    TIME_WITHIN_BYTES = 128,
};

static bool ends_word(const char *at)
{
    return !*at || isblank((unsigned char)*at);
}

static char *next_word(char *at)
{
    return hp_scan_blanks(at + strcspn(at, " \t"));
}

// The last word of a trimmed text, unless it is the only one.
static char *last_word(char *text)
{
    char *word = text + strlen(text);
    while (word > text && !isblank((unsigned char)word[-1]))
        word--;
    return word > text ? word : NULL;
}

static void cut(char *text, char *from)
{
    *from = '\0';
    hp_trim(text);
}

static char *scan_id(char *at, uint32_t *out)
{
    uint64_t number = 0;
    char *end = hp_scan_number(at + (*at == '-'), &number);
    *out = *at == '-' ? UINT32_MAX : number;
    return number <= UINT32_MAX ? end : NULL;
}

// Takes `pid/tid [cpu] flags` off the end of `text`, and leaves the name.
static void take_task(char *text, struct hp_script_header *out)
{
    char *word = last_word(text), *end;
    uint32_t pid, tid;
    if (word && word - text > 2 && !word[strspn(word, "KUHGgMESp")] &&
        strchr("0123456789]", word[-2])) {
        cut(text, word);
        word = last_word(text);
    }
    if (word && *word == '[' && (end = scan_id(word + 1, &tid)) && hp_equal(end, "]")) {
        cut(text, word);
        word = last_word(text);
    }
    out->comm = text;
    word = word ? word : text;
    end = scan_id(word, &pid);
    tid = pid;
    if (end && *end == '/')
        end = scan_id(end + 1, &tid);
    if (!end || *end)
        return;
    *out = (struct hp_script_header){text, out->event, out->rest,   true,
                                     pid,  tid,        out->period, out->time_ns};
    cut(text, word);
}

// Reads `period event: rest`.
static void take_event(char *at, struct hp_script_header *out)
{
    uint64_t number;
    char *end = hp_scan_number(at, &number), *next = next_word(at);
    size_t length = strcspn(next, " \t");
    // With neither an event nor an address after it, a number that is followed is the address.
    if (end && ends_word(end) &&
        (!*next || next[length - 1] == ':' ||
         (strspn(next, HEX_DIGITS) == length && next > end + 1) ||
         strspn(next, HEX_DIGITS) == ADDRESS_COLUMNS)) {
        out->period = number;
        at = next;
    }
    length = strcspn(at, " \t");
    out->rest = at;
    if (length < 2 || at[length - 1] != ':')
        return;
    out->event = at;
    out->rest = at + length;
    at[length - 1] = '\0';
}

static void parse_without_time(char *line, struct hp_script_header *out)
{
    char *word = last_word(line), *end;
    if (word && hp_ends_with(word, ":")) {
        word[strlen(word) - 1] = '\0';
        out->event = word;
        cut(line, word - 1);
        word = last_word(line);
    }
    // A period is told from a tid by the width of its column.
    uint64_t number;
    if (word && (end = hp_scan_number(word, &number)) && !*end) {
        char *start = word;
        while (isblank((unsigned char)start[-1]))
            start--;
        if (end - start > PERIOD_COLUMNS) {
            out->period = number;
            *start = '\0';
        }
    }
    take_task(line, out);
}

bool hp_script_header_parse(char *line, bool needs_time, struct hp_script_header *out)
{
    char *none = line + strlen(line);
    *out = (struct hp_script_header){none, none, none, .has_tid = false};
    if (!needs_time) {
        parse_without_time(line, out);
        return true;
    }
    for (char *word = line; *word && word - line < TIME_WITHIN_BYTES; word = next_word(word)) {
        char *end = hp_scan_seconds(word, &out->time_ns);
        if (!end || *end != ':' || !ends_word(end + 1))
            continue;
        out->time_ns++; // --reltime starts at 0
        take_event(hp_scan_blanks(end + 1), out);
        cut(line, word);
        take_task(line, out);
        return true;
    }
    return false;
}

// Takes ` (text)` off the end, where the text may have brackets of its own.
static char *take_bracketed(char *text)
{
    char *end = text + strlen(text);
    if (end == text || end[-1] != ')')
        return NULL;
    int depth = 0;
    char *at = end;
    do {
        at--;
        depth += (*at == ')') - (*at == '(');
    } while (depth && at > text);
    if (depth || (at > text && !isblank((unsigned char)at[-1])))
        return NULL;
    end[-1] = '\0';
    cut(text, at);
    return at + 1;
}

bool hp_script_frame_parse(char *line, struct hp_script_frame *out)
{
    size_t digits = strspn(line, HEX_DIGITS);
    if (!digits || digits > ADDRESS_COLUMNS || !ends_word(line + digits))
        return false;
    char *none = line + strlen(line), *symbol = hp_scan_blanks(line + digits),
         *module = take_bracketed(symbol);
    *out = (struct hp_script_frame){strtoull(line, NULL, 16), symbol, module ? module : none,
                                    module && hp_equal(module, "inlined")};
    if (out->is_inlined)
        out->module = none;
    char *offset = strrchr(symbol, '+');
    if (offset && hp_starts_with(offset, "+0x") && !offset[3 + strspn(offset + 3, HEX_DIGITS)])
        *offset = '\0';
    return true;
}

bool hp_script_position_parse(char *line, struct hp_script_position *out)
{
    static const char mark[] = " (inlined)";
    *out = (struct hp_script_position){.is_inlined = hp_ends_with(line, mark)};
    char *end = line + strlen(line) - (out->is_inlined ? strlen(mark) : 0),
         *colon = memrchr(line, ':', end - line);
    uint64_t number;
    if (!colon || hp_scan_number(colon + 1, &number) != end || number > UINT32_MAX)
        return end > line && end[-1] == ']' && !memchr(line, ' ', end - line); // module[address]
    *colon = '\0';
    out->file = number && *line != '?' ? line : NULL;
    out->line = out->file ? number : 0;
    return true;
}

char *hp_script_frame_in(char *rest)
{
    char *found = hp_scan_blanks(rest);
    for (char *word = found, *previous_end = rest; *word; word = hp_scan_blanks(previous_end)) {
        char *end = word + strcspn(word, " \t");
        if (word + strspn(word, HEX_DIGITS) == end && end - previous_end > ADDRESS_COLUMNS && *end)
            found = word;
        previous_end = end;
    }
    return found;
}
