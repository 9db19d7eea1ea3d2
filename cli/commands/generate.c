// `generate`: the files that are drawn from the commands' declarations.
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/completions.h"
#include "cli/manual.h"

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

static struct hp_error *generate(struct hp_command_run *run)
{
    HP_AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < HP_COUNT(writers); i++)
        if (hp_equal(kinds[i], hp_arg_text(&run->call, &kind_param)))
            writers[i](out);
    fclose(out);
    cJSON *json = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(json, "text", text);
    run->outcome.answer = hp_answer_plain(json, "%s", text);
    return NULL;
}

const struct hp_command hp_generate_command = {
    .name = "generate",
    .summary = "print the manual page or a shell's completions",
    .params = HP_PARAMS(&kind_param),
    .run = generate,
};
