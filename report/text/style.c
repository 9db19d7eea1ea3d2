#include "report/text/style.h"

#include "base/files.h"
#include "base/text.h"
#include "profile/function_search.h"

enum {
    PLACE_WIDTH = 28,
    HOT_PCT = 20,
    WARM_PCT = 5
};

// Takes `owned_text`, which was made from `format`.
static void write_text(struct hp_view *view, enum hp_ink ink, const char *format, char *owned_text)
{
    static const char *const codes[] = {"0", "1", "2", "31", "33", "32"};
    HP_AUTO_FREE char *text = owned_text;
    size_t before = strspn(format, "\n"), after = 0, length = strlen(format);
    while (before + after < length && format[length - after - 1] == '\n')
        after++;
    if (strlen(text) < before + after) // the front has none of what it refers to
        return;
    text[strlen(text) - after] = '\0';
    HP_AUTO_FREE char *printable = hp_text_printable(text + before);
    fwrite(format, 1, before, view->out);
    if (view->colour && ink != HP_INK_PLAIN)
        fprintf(view->out, "\033[%sm%s\033[0m", codes[ink], printable);
    else
        fputs(printable, view->out);
    fputs(format + length - after, view->out);
}

void hp_print(struct hp_view *view, const char *format, ...)
{
    write_text(view, HP_INK_PLAIN, format, HP_WITH_ARGUMENTS(hp_vformat, format));
}

void hp_ink_print(struct hp_view *view, enum hp_ink ink, const char *format, ...)
{
    write_text(view, ink, format, HP_WITH_ARGUMENTS(hp_vformat, format));
}

void hp_advise(struct hp_view *view, enum hp_ink ink, const char *format, ...)
{
    HP_AUTO_FREE char *phrase = HP_WITH_ARGUMENTS(hp_vphrase, format);
    write_text(view, ink, format, hp_word(&view->wording, phrase));
}

void hp_write_wrapped(struct hp_view *view, const char *prefix, const char *format, ...)
{
    int indent = hp_text_width(prefix), column = indent;
    fputs(prefix, view->out);
    HP_AUTO_FREE char *text = HP_WITH_ARGUMENTS(hp_vformat, format),
                      *words = hp_text_printable(text);
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        int width = hp_text_width(word);
        if (column > indent && column + 1 + width > view->width) {
            fprintf(view->out, "\n%*s", indent, "");
            column = indent;
        }
        fprintf(view->out, "%s%s", column > indent ? " " : "", word);
        column += width + (column > indent);
    }
    fputc('\n', view->out);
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
    HP_AUTO_FREE char *whole = hp_text_printable(name);
    if (hp_text_width(whole) <= width)
        return HP_MOVE(whole);
    HP_AUTO_FREE char *shallow = fold_brackets(whole, 1), *bare = fold_brackets(whole, 0);
    // A package goes before its class and method do.
    for (const char *dot = whole;
         *dot && !strpbrk(whole, ":/[(+ ") && (dot = strchr(dot + 1, '.'));)
        if (hp_text_width(dot + 1) < width)
            return hp_format("…%s", dot + 1);
    return hp_text_elide(hp_text_width(shallow) <= width ? shallow : bare, width);
}

char *hp_place_of(const char *file, uint32_t line, const char *otherwise)
{
    HP_AUTO_FREE char *place =
        line ? hp_format("%s:%u", hp_basename(file), line) : hp_strdup(otherwise);
    return hp_text_elide(place, PLACE_WIDTH);
}

enum hp_ink hp_heat_ink(double pct)
{
    return pct >= HOT_PCT ? HP_INK_RED : pct >= WARM_PCT ? HP_INK_YELLOW : HP_INK_PLAIN;
}
