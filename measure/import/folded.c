#include "measure/import/folded.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "measure/import/named.h"
#include "profile/call_tree.h"
#include "sampler/import/text_lines.h"

// The last word of a line that has a stack before it, if that looks like a number; else NULL.
static char *count_in(char *line)
{
    char *word = line + strlen(line);
    while (word > line && (isdigit((unsigned char)word[-1]) || word[-1] == '.' || word[-1] == ','))
        word--;
    return word > line && isblank((unsigned char)word[-1]) && isdigit((unsigned char)*word) ? word
                                                                                            : NULL;
}

// Prose may end in a number too, so a lone frame must be one word.
static bool is_plainly_stack(char *line)
{
    char *count = count_in(line);
    return count && (strchr(line, ';') || (!isdigit((unsigned char)*line) &&
                                           hp_scan_blanks(strpbrk(line, " \t")) == count));
}

static bool has_count(char *line)
{
    return count_in(line);
}

static bool has_two_counts(char *line)
{
    char *count = count_in(line);
    if (count)
        *count = '\0';
    return count && count_in(hp_trim(line));
}

bool hp_folded_recognises(struct hp_cursor head)
{
    struct hp_line_tally plain = hp_text_lines_try(head, is_plainly_stack);
    return plain.fitting && 4 * plain.fitting >= plain.all &&
           2 * hp_text_lines_try(head, has_count).fitting >= plain.all;
}

// py-spy writes `function (file.py:12)`.
static void take_position(char *name, struct hp_named_frame *frame)
{
    char *open = strstr(name, " ("), *colon = strrchr(name, ':'), *end;
    uint64_t line;
    if (!open || !colon || colon < open || !(end = hp_scan_number(colon + 1, &line)) ||
        !hp_equal(end, ")") || line > UINT32_MAX)
        return;
    *open = *colon = '\0';
    *frame = (struct hp_named_frame){name, .file = open + 2, .line = line};
}

static uint32_t add_location(struct hp_named *named, char *name)
{
    // FlameGraph's scripts mark frames as the kernel's, generated or inlined. One method may be
    // both of the last, and stays one function.
    size_t length = strlen(name);
    bool is_marked = length > 4 && hp_starts_with(name + length - 4, "_[") &&
                     name[length - 1] == ']' && strchr("kji01", name[length - 2]);
    enum hp_module_kind kind =
        is_marked && name[length - 2] == 'k' ? HP_MODULE_KERNEL : HP_MODULE_PROGRAM;
    name[length - (is_marked ? 4 : 0)] = '\0';
    struct hp_named_frame frame = {.function = name};
    take_position(name, &frame);
    // Namesakes in two files are two functions.
    HP_AUTO_FREE char *signature = frame.file ? hp_format("%s (%s)", name, frame.file) : NULL;
    frame.signature = signature;
    return hp_named_location(named, hp_named_module_of_kind(named, kind), 0, &frame, 1);
}

static struct hp_error *add_line(struct hp_named *named, struct hp_text_lines *lines,
                                 hp_index_vec *locations)
{
    char *word = count_in(lines->text);
    if (!word) {
        if (*lines->text != '#')
            hp_text_lines_pass(lines);
        return NULL;
    }
    if (*lines->text == '#' && !strchr(lines->text, ';'))
        return NULL;
    struct hp_named_sample sample = {.locations = locations};
    const char *end = hp_scan_number(word, &sample.count);
    if (!end || (*end && !hp_equal(end, ".0") && !hp_equal(end, ".00")))
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "in line %" PRIu64 ", '%.40s' is not a plain count",
                                             lines->number, word),
                             "write whole numbers without separators");
    *word = '\0';
    locations->count = 0;
    for (char *separator = word; separator;) {
        separator = memrchr(lines->text, ';', separator - lines->text);
        char *name = hp_trim(separator ? separator + 1 : lines->text);
        if (!separator && hp_equal(name, HP_TRUNCATED_NAME))
            sample.is_truncated = true;
        else if (*name && sample.count)
            HP_PUSH(*locations, add_location(named, name));
        if (separator)
            *separator = '\0';
    }
    sample.weight = sample.count;
    return sample.count ? hp_named_add(named, sample) : NULL;
}

struct hp_error *hp_folded_import(struct hp_infile *input, const char *name, struct hp_run **out)
{
    struct hp_cursor head;
    HP_TRY(hp_infile_peek(input, HP_INFILE_HEAD_BYTES, &head));
    struct hp_line_tally doubled = hp_text_lines_try(head, has_two_counts);
    if (2 * doubled.fitting > doubled.all)
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED,
                            "its stacks have two counts each, as a difference has"),
            "import each side, and use {compare}");
    HP_SCOPED(hp_named_deinit) struct hp_named named = hp_named_start(name);
    hp_named_event(&named, HP_UNNAMED_EVENT);
    hp_named_thread(&named, (struct hp_thread){.name = named.run->process_name});
    HP_SCOPED(hp_text_lines_deinit) struct hp_text_lines lines = {.input = input};
    HP_AUTO_VEC hp_index_vec locations = {0};
    for (;;) {
        HP_TRY(hp_text_lines_next(&lines));
        if (!lines.text)
            break;
        HP_TRY(add_line(&named, &lines, &locations));
    }
    hp_text_lines_warn(&lines, &named.run->notes);
    return hp_named_finish(&named, out);
}
