#include "report/text/style.h"

#include <math.h>

#include "base/files.h"
#include "base/text.h"
#include "profile/function_search.h"

enum {
    PLACE_WIDTH = 28,
    HOT_PCT = 20,
    WARM_PCT = 5
};

void hp_ink_printf(const struct hp_view *view, FILE *out, enum hp_ink ink, const char *format, ...)
{
    static const char *const codes[] = {"0", "1", "2", "31", "33", "32"};
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *text = hp_vformat(format, arguments);
    va_end(arguments);
    if (view->colour && ink != HP_INK_PLAIN)
        fprintf(out, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, out);
}

void hp_write_wrapped(const struct hp_view *view, FILE *out, const char *prefix, const char *text)
{
    int indent = hp_text_width(prefix), column = indent;
    fputs(prefix, out);
    HP_AUTO_FREE char *words = hp_strdup(text);
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        int width = hp_text_width(word);
        if (column > indent && column + 1 + width > view->width) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        }
        fprintf(out, "%s%s", column > indent ? " " : "", word);
        column += width + (column > indent);
    }
    fputc('\n', out);
}

void hp_write_warnings(const struct hp_view *view, FILE *out, const cJSON *warnings)
{
    const cJSON *warning;
    cJSON_ArrayForEach (warning, warnings)
        hp_write_wrapped(view, out, "  - ", warning->valuestring);
}

// Replaces what lies more than `most` brackets deep with an ellipsis.
static char *fold_brackets(const char *name, int most)
{
    char *folded = hp_alloc(strlen(name) + 1, sizeof("<…")), *out = folded;
    int depth = 0;
    for (const char *c = name; *c;) {
        size_t length = hp_name_token_length(c);
        // Rust writes a method's type in brackets of its own, which are no arguments.
        bool opens = length == 1 && *c == '<' && c > name;
        depth -= length == 1 && *c == '>' && depth > 0;
        if (depth <= most)
            out = mempcpy(out, c, length);
        if (opens && depth++ == most)
            out = stpcpy(out, "…");
        c += length;
    }
    return folded;
}

char *hp_short_name(const char *name, int width)
{
    if (hp_text_width(name) <= width)
        return hp_strdup(name);
    HP_AUTO_FREE char *shallow = fold_brackets(name, 1), *bare = fold_brackets(name, 0);
    return hp_text_elide(hp_text_width(shallow) <= width ? shallow : bare, width);
}

char *hp_place_of(const cJSON *row)
{
    const char *file = hp_json_string(row, "file");
    HP_AUTO_FREE char *place =
        file ? hp_format("%s:%.0f", hp_basename(file), hp_json_number(row, "line"))
             : hp_strdup(hp_json_text(row, "module"));
    return hp_text_elide(place, PLACE_WIDTH);
}

enum hp_ink hp_heat_ink(double pct)
{
    return pct >= HOT_PCT ? HP_INK_RED : pct >= WARM_PCT ? HP_INK_YELLOW : HP_INK_PLAIN;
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
