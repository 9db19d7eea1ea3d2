// `hotprof generate`: the files that are drawn from the operation table.
#include "base/text.h"
#include "cli/completions.h"
#include "cli/manual.h"
#include "report/answer.h"

static const char *const kinds[] = {"man", "bash", "zsh", "fish", NULL};
static void (*const writers[])(FILE *) = {hp_manual_write, hp_completions_write_bash,
                                          hp_completions_write_zsh, hp_completions_write_fish};

static const struct hp_param kind_param = {
    .name = "kind",
    .positional = true,
    .required = true,
    .choices = kinds,
    .placeholder = "KIND",
    .help = "man for the manual page; bash, zsh or fish for completions",
};

static struct hp_error *generate(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < HP_COUNT(writers); i++)
        if (hp_equal(kinds[i], hp_json_text(call->args, kind_param.name)))
            writers[i](out);
    fclose(out);
    hp_json_add_string(result->data, "text", text);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    fputs(hp_json_text(view->result->data, "text"), out);
    return NULL;
}

static const struct hp_op generate_op = {
    .command = "generate",
    .order = 900,
    .summary = "print the manual page or a shell's completions",
    .params = HP_PARAMS(&kind_param),
    .run = generate,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, generate_op)
