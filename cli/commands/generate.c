// `generate`: the files that are drawn from the commands' declarations.
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/help.h"

static const char *const kinds[] = {"man", "bash", "zsh", "fish", NULL};

static void (*const writers[])(FILE *) = {hp_manual_write, hp_completions_write_bash,
                                          hp_completions_write_zsh, hp_completions_write_fish};

static const struct hp_param kind_param =
    HP_PARAM("kind", STRING, "KIND", "man for the manual page; bash, zsh or fish for completions",
             .positional = true, .required = true, .choices = kinds);

static struct hp_error *generate(struct hp_command_run *run)
{
    HP_AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    writers[hp_text_index(hp_arg_text(&run->call, &kind_param), kinds, HP_COUNT(writers))](out);
    fclose(out);
    cJSON *json = hp_json_object();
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
