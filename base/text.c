#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

bool hp_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && hp_equal(text + length - suffix_length, suffix);
}

char *hp_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool steers_terminal(ucs4_t c)
{
    return uc_is_cntrl(c) || uc_is_property_bidi_control(c);
}

static char *clean(const char *text, bool spell_controls)
{
    char *cleaned = hp_realloc(NULL, strlen(text) + 1, sizeof("\\x1b")), *out = cleaned;
    while (*text) {
        if (*text >= ' ' && *text <= '~') {
            *out++ = *text++;
            continue;
        }
        ucs4_t c;
        int length = u8_strmbtouc(&c, (const uint8_t *)text);
        if (length < 0)
            out = stpcpy(out, "\uFFFD");
        else if (spell_controls && steers_terminal(c))
            out += sprintf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            out = mempcpy(out, text, length);
        text += abs(length);
    }
    *out = '\0';
    return hp_realloc(cleaned, out - cleaned + 1, 1);
}

char *hp_text_valid(const char *text)
{
    return clean(text, false);
}

char *hp_text_printable(const char *text)
{
    return clean(text, true);
}

int hp_text_width(const char *text)
{
    return u8_strwidth((const uint8_t *)text, "UTF-8");
}

char *hp_text_elide(const char *raw, int width)
{
    HP_AUTO_FREE char *text = hp_text_printable(raw);
    if (hp_text_width(text) <= width)
        return HP_MOVE(text);
    const uint8_t *start = (const uint8_t *)text, *head = start, *tail = start + strlen(text),
                  *step;
    int room = width - 1;
    ucs4_t c;
    while ((step = u8_next(&c, head)) && room - uc_width(c, "UTF-8") >= width / 2) {
        room -= uc_width(c, "UTF-8");
        head = step;
    }
    while ((step = u8_prev(&c, tail, start)) && room >= uc_width(c, "UTF-8")) {
        room -= uc_width(c, "UTF-8");
        tail = step;
    }
    return hp_format("%.*s…%s", (int)(head - start), text, (const char *)tail);
}

char *hp_text_hex(const uint8_t *bytes, size_t size)
{
    char *hex = hp_alloc(size + 1, 2);
    for (size_t i = 0; i < size; i++)
        sprintf(hex + 2 * i, "%02x", bytes[i]);
    return hex;
}

char *hp_text_command(char *const *argv)
{
    char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    for (char *const *word = argv; *word; word++) {
        const char *quote = !**word || strpbrk(*word, " \t\n'\"\\$`*?[]{}()<>|&;#~!") ? "'" : "";
        fprintf(out, "%s%s", word == argv ? "" : " ", quote);
        for (const char *c = *word; *c; c++)
            *c == '\'' ? fputs("'\\''", out) : fputc(*c, out);
        fputs(quote, out);
    }
    fclose(out);
    return hp_allocated(text);
}

size_t hp_text_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    HP_AUTO_FREE size_t *row = hp_alloc(length + 1, sizeof(*row));
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            size_t skip = HP_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = HP_MIN(replace, skip);
        }
    }
    return row[length];
}

struct hp_figure hp_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    struct hp_figure figure = {"-"};
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && unit + 1 < HP_COUNT(units); unit++)
        seconds *= 1000;
    int decimals = seconds == 0 || fabs(seconds) >= 99.95 ? 0 : fabs(seconds) >= 9.995 ? 1 : 2;
    if (isfinite(seconds))
        snprintf(figure.text, sizeof(figure.text), "%.*f %s", decimals, seconds, units[unit]);
    return figure;
}

size_t hp_text_index(const char *text, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !hp_equal(text, names[index]))
        index++;
    return index;
}

char *hp_text_escape(const char *text, const char *characters, const char *by)
{
    char *escaped = hp_alloc(strlen(text) + 1, strlen(by) + 1);
    for (char *out = escaped; *text; text++)
        out += sprintf(out, strchr(characters, *text) ? by : "%c", *text);
    return escaped;
}
