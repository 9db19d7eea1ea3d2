#include "symbolize/runtimes/node/names.h"

#include <ctype.h>

#include "base/text.h"

// After the kind of code come marks for its tier; an `o` before them means entered in a loop.
static const char *skip_marks(const char *label)
{
    static const char *const kinds[] = {
        "JS:", "Eval:", "Script:", "Function:", "LazyCompile:", "InterpretedFunction:"};
    for (size_t i = 0; i < HP_COUNT(kinds); i++) {
        if (!hp_starts_with(label, kinds[i]))
            continue;
        const char *rest = label + strlen(kinds[i]);
        size_t in_loop = *rest == 'o';
        if (rest[in_loop] && strchr("~^+*", rest[in_loop]))
            rest += in_loop + 1 + (rest[in_loop + 1] == '\'');
        return rest;
    }
    return NULL;
}

// Cuts a last `:NUMBER` off; 0 if there is none.
static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    *colon = '\0';
    return strtoul(colon + 1, NULL, 10);
}

// Both the name and the path may have spaces.
static char *space_before_file(char *text)
{
    for (char *space = text; (space = strchr(space, ' ')); space++)
        if (space[1] == '/' || hp_starts_with(space, " file://"))
            return space;
    return strrchr(text, ' ');
}

static const char *path_of(char *url)
{
    if (!hp_starts_with(url, "file://"))
        return url;
    char *out = url;
    for (const char *in = url + strlen("file://"); *in; in++) {
        bool is_coded = *in == '%' && isxdigit((uint8_t)in[1]) && isxdigit((uint8_t)in[2]);
        *out++ = (char)(is_coded ? strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : *in);
        in += is_coded ? 2 : 0;
    }
    *out = '\0';
    return url;
}

bool hp_node_function(struct hp_string_table *strings, const char *label, struct hp_function *out)
{
    const char *rest = skip_marks(label);
    if (!rest)
        return false;
    HP_AUTO_FREE char *name = hp_strdup(rest);
    uint32_t column = cut_number(name), line = cut_number(name);
    line = line ? line : column; // Node 18 gives no column
    char *space = line ? space_before_file(name) : NULL;
    if (space)
        *space = '\0';
    *out =
        (struct hp_function){.name = hp_intern(strings, *name                      ? name
                                                        : line == 1 && column == 1 ? "(top level)"
                                                                                   : "(anonymous)"),
                             .file = hp_intern(strings, space ? path_of(space + 1) : ""),
                             .line = line};
    return true;
}
