#include "base/phrase.h"

#include <string.h>

#include "base/vec.h"

// Unicode keeps these code points for a program's internal use.
#define OPEN "\uFDD0"
#define CLOSE "\uFDD1"
#define OR OPEN "|" CLOSE

char *hp_phrase_literal(const char *text)
{
    char *phrase = hp_alloc(strlen(text) + 1, strlen(OPEN)), *out = phrase;
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            out = stpcpy(out, *text == '{' ? OPEN : CLOSE);
        else
            *out++ = *text;
    }
    return phrase;
}

char *hp_vphrase(const char *format, va_list arguments)
{
    HP_AUTO_FREE char *marked = hp_phrase_literal(format);
    return hp_vformat(marked, arguments);
}

char *hp_phrase(const char *format, ...)
{
    return HP_WITH_ARGUMENTS(hp_vphrase, format);
}

char *hp_phrase_from_flags(const char *text)
{
    static const char *const spellings[][2] = {
        {"lower -F", "lower {frequency}"},
        {"leave -e out", "leave {event} out"},
        {"record with -a", "record with {system_wide}"},
        {", or do without them (--no-switches)", "{|}do without them ({no_switches})"},
        {"raise --timeout", "raise {timeout}"},
        {"raise --time", "raise {time}"},
        {"--vs compares", "{vs} compares"},
        {"--filter '", "{filter} '"},
        {"--list shows", "{list_benchmarks} shows"},
    };
    char *phrase = hp_strdup(text);
    for (size_t i = 0; i < HP_COUNT(spellings); i++) {
        const char *at = strstr(phrase, spellings[i][0]);
        if (!at)
            continue;
        HP_AUTO_FREE char *before = phrase, *reference = hp_phrase_literal(spellings[i][1]);
        phrase = hp_format("%.*s%s%s", (int)(at - before), before, reference,
                           at + strlen(spellings[i][0]));
    }
    return phrase;
}

// NULL if the front lacks something that `rest` refers to. Cuts `rest` up.
static char *word_alternative(const struct hp_wording *wording, char *rest)
{
    HP_AUTO_FREE char *text = NULL;
    for (char *open, *close; (open = strstr(rest, OPEN)) && (close = strstr(open, CLOSE));
         rest = close + strlen(CLOSE)) {
        *open = *close = '\0';
        char *value = open + strlen(OPEN), *name = strsep(&value, "=");
        HP_AUTO_FREE char *word = wording ? wording->word(wording->context, name, value) : NULL;
        if (!word)
            return NULL;
        hp_append(&text, "%s%s", rest, word);
    }
    hp_append(&text, "%s", rest);
    return HP_MOVE(text);
}

char *hp_word(const struct hp_wording *wording, const char *phrase)
{
    HP_AUTO_FREE char *copy = hp_strdup(phrase ? phrase : "");
    HP_AUTO_VEC HP_VEC(char *) offered = {0};
    for (char *part = copy, *end; part; part = end ? end + strlen(OR) : NULL) {
        if ((end = strstr(part, OR)))
            *end = '\0';
        char *text = word_alternative(wording, part);
        if (text)
            HP_PUSH(offered, text);
    }
    char *text = hp_strdup("");
    for (size_t i = 0; i < offered.count; i++) {
        hp_append(&text, "%s%s",
                  !i                      ? ""
                  : i + 1 < offered.count ? ", "
                                          : ", or ",
                  offered.items[i]);
        free(offered.items[i]);
    }
    return text;
}

char *hp_word_literal(const struct hp_wording *wording, const char *text)
{
    HP_AUTO_FREE char *phrase = hp_phrase_literal(text);
    return hp_word(wording, phrase);
}
