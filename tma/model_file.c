#include "tma/model_file.h"

#include <fnmatch.h>
#include <math.h>

#include "base/text.h"
#include "tma/formula.h"

enum {
    MOST_ANCESTORS = 32,
    MOST_GENERAL_COUNTERS = 32,
};

static const char blanks[] = " \t\r\n";

static const struct {
    const char *word;
    enum hp_tma_event_flag flag;
} event_flags[] = {
    {"metric", HP_TMA_FROM_METRICS}, {"alone", HP_TMA_ALONE},
    {"kernel", HP_TMA_KERNEL_ONLY},  {"user", HP_TMA_USER_ONLY},
    {"system", HP_TMA_SYSTEM_ONLY},  {"siblings", HP_TMA_BOTH_SIBLINGS},
};

static const char *const register_names[HP_TMA_REGISTER_COUNT] = {
    [HP_TMA_OFFCORE_REGISTER] = "offcore",
    [HP_TMA_LATENCY_REGISTER] = "latency",
    [HP_TMA_FRONTEND_REGISTER] = "frontend",
};

struct reader {
    const struct hp_embedded_file *files;
    struct hp_tma_model *model;
    int depth; // of `extends`
};

// The next statement, with its indented lines joined, comments cut and single spaces between
// words. The caller frees it.
static char *next_statement(const char **text)
{
    const char *next = *text, *end = next;
    do
        end += strcspn(end, "\n");
    while (*end && *++end && strchr(" \t", *end));
    *text = end;

    char *statement = hp_alloc(end - next + 1, 1), *out = statement;
    for (; next < end; next++) {
        if (*next == '#')
            next += strcspn(next, "\n") - 1;
        else if (!strchr(blanks, *next))
            *out++ = *next;
        else if (out > statement && out[-1] != ' ')
            *out++ = ' ';
    }
    if (out > statement && out[-1] == ' ')
        out[-1] = 0;
    return statement;
}

// Cuts off the first word, which is "" if there is none.
static char *take_word(char **rest, const char *separators)
{
    char *word = *rest;
    *rest += strcspn(word, separators);
    if (**rest)
        *(*rest)++ = 0;
    return word;
}

static struct hp_error *read_integer(const char *word, uint64_t most, uint64_t *out)
{
    char *end;
    *out = strtoull(word, &end, 0);
    if (end == word || *end || *word == '-' || *out > most)
        return hp_error_create(HP_ERROR_CORRUPT, "'%s' is not a number in range", word);
    return NULL;
}

// As in "0-3" or "0,2,3".
static struct hp_error *read_counter_list(char *list, uint64_t *counters)
{
    while (*list) {
        char *range = take_word(&list, ",");
        uint64_t first, last;
        HP_TRY(read_integer(take_word(&range, "-"), MOST_GENERAL_COUNTERS - 1, &first));
        last = first;
        if (*range)
            HP_TRY(read_integer(range, MOST_GENERAL_COUNTERS - 1, &last));
        for (; first <= last; first++)
            *counters |= 1ULL << first;
    }
    return NULL;
}

static struct hp_error *read_event_option(char *value, struct hp_tma_event *event)
{
    const char *key = take_word(&value, "=");
    if (hp_equal(key, "on"))
        return read_counter_list(value, &event->counters);
    if (hp_equal(key, "fixed")) {
        uint64_t number;
        HP_TRY(read_integer(value, 31, &number));
        event->counters |= HP_TMA_FIXED_COUNTER(number);
        return NULL;
    }
    for (int i = HP_TMA_NO_REGISTER + 1; i < HP_TMA_REGISTER_COUNT; i++)
        if (hp_equal(key, register_names[i])) {
            event->extra_register = i;
            return read_integer(value, UINT64_MAX, &event->config1);
        }
    for (size_t i = 0; i < HP_COUNT(event_flags); i++)
        if (hp_equal(key, event_flags[i].word)) {
            event->flags |= event_flags[i].flag;
            return NULL;
        }
    return hp_error_create(HP_ERROR_CORRUPT, "events have no option '%s'", key);
}

static struct hp_error *read_event(struct hp_tma_symbol *symbol, char *rest)
{
    struct hp_tma_event *event = &symbol->event;
    event->name = symbol->name;
    HP_TRY(read_integer(take_word(&rest, " "), UINT64_MAX, &event->config));
    while (*rest)
        HP_TRY(read_event_option(take_word(&rest, " "), event));
    if (!event->counters && !(event->flags & HP_TMA_FROM_METRICS))
        return hp_error_create(HP_ERROR_CORRUPT, "no counter is given for it");
    return NULL;
}

static struct hp_error *read_latency(struct hp_tma_symbol *symbol, const char *rest)
{
    symbol->typical = *rest ? hp_tma_read_number(rest, &rest) : NAN;
    return *rest ? hp_error_create(HP_ERROR_CORRUPT, "'%s' is not a number", rest) : NULL;
}

static struct hp_error *read_counter_counts(struct hp_tma_definitions *definitions, char *rest)
{
    uint64_t count;
    HP_TRY(read_integer(take_word(&rest, " "), MOST_GENERAL_COUNTERS, &count));
    definitions->counters_with_smt = count;
    if (*rest)
        HP_TRY(read_integer(rest, MOST_GENERAL_COUNTERS, &count));
    definitions->counters_without_smt = count;
    return NULL;
}

static struct hp_error *find_own(struct hp_tma_definitions *definitions, const char *name,
                                 struct hp_tma_symbol **out)
{
    *out = hp_tma_symbol_named(definitions, name);
    return *out && (*out)->kind != HP_TMA_CONSTANT
               ? NULL
               : hp_error_create(HP_ERROR_CORRUPT, "%s is not defined", name);
}

// KEYWORD [PARENT/]NAME [UNIT] = FORMULA
static struct hp_error *read_equation(struct hp_tma_definitions *definitions, const char *keyword,
                                      char *rest)
{
    struct hp_string_table *strings = &definitions->strings;
    char *sign = strstr(rest, " = ");
    if (!sign)
        return hp_error_create(HP_ERROR_CORRUPT, "expected a known statement, or ' = '");
    *sign = 0;
    const char *text = hp_intern(strings, sign + strlen(" = "));
    char *name = take_word(&rest, " ");
    struct hp_tma_symbol *symbol;

    if (hp_equal(keyword, "threshold") || hp_equal(keyword, "fallback")) {
        HP_TRY(find_own(definitions, name, &symbol));
        (hp_equal(keyword, "threshold") ? &symbol->threshold : &symbol->fallback)->text =
            hp_equal(text, "none") ? NULL : text;
        return NULL;
    }
    if (hp_equal(keyword, "node")) {
        const char *parent = strchr(name, '/') ? hp_intern(strings, take_word(&name, "/")) : NULL;
        HP_AUTO_FREE char *unit = hp_format("%% %s", rest);
        symbol = hp_tma_define(definitions, name, HP_TMA_NODE);
        symbol->parent = parent;
        symbol->unit = hp_intern(strings, unit);
    } else if (hp_equal(keyword, "metric") || hp_equal(keyword, "let")) {
        symbol =
            hp_tma_define(definitions, name, hp_equal(keyword, "let") ? HP_TMA_LET : HP_TMA_METRIC);
        symbol->unit = hp_intern(strings, rest);
    } else {
        return hp_error_create(HP_ERROR_CORRUPT, "there is no statement '%s'", keyword);
    }
    symbol->formula.text = text;
    return NULL;
}

static struct hp_error *read_file(struct reader reader, const char *name);

static struct hp_error *read_statement(struct reader reader, char *rest)
{
    struct hp_tma_model *model = reader.model;
    struct hp_tma_definitions *definitions = model->definitions;
    const char *keyword = take_word(&rest, " ");
    if (!*keyword || hp_equal(keyword, "match"))
        return NULL;
    if (hp_equal(keyword, "extends"))
        return read_file(reader, rest);
    if (hp_equal(keyword, "counters"))
        return read_counter_counts(definitions, rest);
    if (hp_equal(keyword, "event") || hp_equal(keyword, "latency")) {
        const char *name = take_word(&rest, " ");
        return hp_equal(keyword, "event")
                   ? read_event(hp_tma_define(definitions, name, HP_TMA_EVENT), rest)
                   : read_latency(hp_tma_define(definitions, name, HP_TMA_LATENCY), rest);
    }
    if (hp_equal(keyword, "title")) {
        if (reader.depth == 1)
            model->title = hp_intern(&definitions->strings, rest);
    } else if (hp_equal(keyword, "credit")) {
        model->credit = hp_intern(&definitions->strings, rest);
    } else if (hp_equal(keyword, "estimate")) {
        model->estimate = hp_intern(&definitions->strings, rest);
    } else if (hp_equal(keyword, "drop")) {
        for (struct hp_tma_symbol *symbol; *rest; *symbol = (struct hp_tma_symbol){0})
            HP_TRY(find_own(definitions, take_word(&rest, " "), &symbol));
    } else {
        return read_equation(definitions, keyword, rest);
    }
    return NULL;
}

static struct hp_error *read_file(struct reader reader, const char *name)
{
    HP_AUTO_FREE char *file_name = hp_format("%s.tma", name);
    const struct hp_embedded_file *file = reader.files;
    while (file->name && !hp_equal(file->name, file_name))
        file++;
    if (!file->name)
        return hp_error_create(HP_ERROR_NOT_FOUND, "there is no CPU model '%s'", name);
    if (++reader.depth > MOST_ANCESTORS)
        return hp_error_create(HP_ERROR_CORRUPT, "%s extends itself", name);

    for (const char *text = file->text; *text;) {
        const char *start = text;
        HP_AUTO_FREE char *statement = next_statement(&text);
        HP_TRY(hp_error_context(read_statement(reader, statement), "%s: %.*s", file_name,
                                (int)strcspn(start, "=\r\n"), start));
    }
    return NULL;
}

struct hp_error *hp_tma_file_read(const struct hp_embedded_file *files, const char *name,
                                  struct hp_tma_model *model)
{
    return read_file((struct reader){files, model, 0}, name);
}

bool hp_tma_file_matches(const char *text, const char *cpu_id, const char *pmu_name)
{
    for (const char *line = text; (line = strstr(line, "match"));) {
        if (line > text && line[-1] != '\n') {
            line++;
            continue;
        }
        HP_AUTO_FREE char *statement = next_statement(&line);
        char *rest = statement;
        take_word(&rest, " ");
        bool serves = false;
        for (char *pmus = take_word(&rest, " "); *pmus;)
            serves |= hp_equal(take_word(&pmus, ","), pmu_name);
        while (serves && *rest)
            if (fnmatch(take_word(&rest, " "), cpu_id, FNM_CASEFOLD) == 0)
                return true;
    }
    return false;
}
