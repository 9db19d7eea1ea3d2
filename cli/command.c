#include "cli/command.h"

#include "base/text.h"
#include "cli/commands/commands.h"

const struct hp_command *const hp_commands[] = {
    &hp_record_command,
    &hp_collect_command,
    &hp_report_command,
    &hp_annotate_command,
    &hp_threads_command,
    &hp_compare_command,
    &hp_query_command,
    &hp_explain_command,
    &hp_import_command,
    &hp_export_command,
    &hp_list_command,
    &hp_delete_command,
    &hp_bench_command,
    &hp_agent_command,
    &hp_install_service_command,
    &hp_serve_command,
    &hp_setup_command,
    &hp_install_server_command,
    &hp_doctor_command,
    &hp_generate_command,
    &hp_version_command,
    NULL,
};

const struct hp_command *hp_command_find(const char *name)
{
    HP_EACH_COMMAND (command)
        if (hp_equal((*command)->name, name))
            return *command;
    return NULL;
}

// What follows `hotprof` for the operation of this name, or NULL.
static const char *command_words(const char *name)
{
    static const char *const others[][2] = {{"help", "help"},
                                            {"callers", "report --function NAME"},
                                            {"metrics", "explain --list"},
                                            {"topdown_tree", "query --tree"}};
    for (size_t i = 0; i < HP_COUNT(others); i++)
        if (hp_equal(others[i][0], name))
            return others[i][1];
    return hp_command_find(name) ? name : NULL;
}

static char *word(const void *context, const char *name, const char *value)
{
    (void)context;
    const char *space = value ? " " : "", *words = command_words(name);
    value = value ? value : "";
    if (words)
        return hp_format("`hotprof %s%s%s`", words, space, value);
    HP_EACH_COMMAND (command) {
        HP_AUTO_VEC hp_params params = {0};
        hp_params_add(&params, (*command)->params);
        hp_params_add(&params, HP_PARAMS(&hp_param_no_source));
        HP_EACH (param, params) {
            if (!hp_equal(param->name, name))
                continue;
            HP_AUTO_FREE char *flag = hp_param_flag(param);
            return param->known_by_letter ? hp_format("-%c%s%s", param->letter, space, value)
                                          : hp_format("--%s%s%s", flag, space, value);
        }
    }
    return NULL;
}

const struct hp_wording hp_cli_wording = {.word = word};
