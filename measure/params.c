#include "measure/params.h"

#include <math.h>

const struct hp_param hp_param_command = {
    .name = "command",
    .type = HP_PARAM_COMMAND,
    .positional = true,
    .placeholder = "PROGRAM [ARGS...]",
    .help = "program to launch, and its arguments",
};
const struct hp_param hp_param_process = {
    .name = "process",
    .letter = 'p',
    .placeholder = "PID|NAME",
    .help = "attach to running processes, by pid (several with commas) or by name",
};
const struct hp_param hp_param_system_wide = {
    .name = "system_wide",
    .letter = 'a',
    .type = HP_PARAM_FLAG,
    .help = "measure the whole system",
};
const struct hp_param hp_param_duration = {
    .name = "duration",
    .letter = 'd',
    .type = HP_PARAM_DURATION,
    .least = 0.001,
    .placeholder = "TIME",
    .help = "stop after this long; a launched program is ended",
};
const struct hp_param hp_param_cwd = {
    .name = "cwd",
    .placeholder = "DIR",
    .help = "working directory of the launched program",
};
const struct hp_param hp_param_env = {
    .name = "env",
    .type = HP_PARAM_LABELS,
    .placeholder = "NAME=VALUE",
    .help = "environment variable to add for the launched program",
};

struct hp_target_options hp_target_args(const cJSON *args)
{
    const cJSON *variables = hp_json_get(args, hp_param_env.name), *variable;
    char **environment = hp_alloc(cJSON_GetArraySize(variables) + 1, sizeof(*environment)),
         **next = environment;
    cJSON_ArrayForEach (variable, variables)
        *next++ = hp_format("%s=%s", variable->string, variable->valuestring);
    return (struct hp_target_options){
        .launch = {hp_json_strings(hp_json_get(args, hp_param_command.name)),
                   hp_json_string(args, hp_param_cwd.name), environment},
        .process = hp_json_string(args, hp_param_process.name),
        .system_wide = hp_json_bool(args, hp_param_system_wide.name),
        .limit_seconds = fmax(hp_json_number(args, hp_param_duration.name), 0),
    };
}

void hp_target_args_deinit(struct hp_target_options *options)
{
    for (char *const *variable = options->launch.environment; *variable; variable++)
        free(*variable);
    free((void *)options->launch.environment);
    free((void *)options->launch.argv);
}

static char *join_pids(const hp_pids *pids)
{
    char *text = hp_alloc(pids->count, sizeof(",-2147483648")), *end = text;
    HP_EACH (pid, *pids)
        end += sprintf(end, end == text ? "%d" : ",%d", *pid);
    return text;
}

struct hp_run *hp_target_new_run(const struct hp_call *call, const char *kind,
                                 const struct hp_target *target)
{
    struct hp_run *run = hp_run_create(kind, target->command, target->process_name);
    if (call->run_id)
        snprintf(run->id, sizeof(run->id), "%s", call->run_id);
    if (target->pids.count) {
        HP_AUTO_FREE char *pids = join_pids(&target->pids);
        hp_json_add_string(run->labels, "pid", pids);
    }
    if (target->kind == HP_TARGET_ATTACHED) {
        HP_AUTO_FREE char *command = hp_process_command(target->pids.items[0]);
        hp_json_add_string(run->labels, "cmdline", command);
    }
    return run;
}
