// `agent`.

#include "measure/agent/agent.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/service.h"
#include "measure/params.h"

static const struct hp_param every_param = HP_PARAM(
    "every", DURATION, "TIME", "time from the start of one collection to the start of the next",
    .letter = 'e', .fallback = "5m", .least = 0.01, .most = 366 * 86400);
static const struct hp_param count_param =
    HP_PARAM("count", INTEGER, "N", "stop after this many collections; by default only on a signal",
             .least = 1);

#define AGENT_PARAMS                                                                               \
    &hp_param_process, &hp_param_system_wide, &hp_param_level, &hp_param_all_metrics,              \
        &every_param,                                                                              \
        HP_LIKE(hp_param_duration, .fallback = "30s", .help = "length of each collection"),        \
        &hp_param_labels, &hp_param_db

static struct hp_error *check_target(const struct hp_call *call)
{
    const char *process = hp_arg_text(call, &hp_param_process);
    if (process ? process[strspn(process, ", ")] : hp_arg_flag(call, &hp_param_system_wide))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "nothing to measure"),
                         "name a process ({process=NAME}), or the whole system ({system_wide})");
}

static struct hp_error *agent(struct hp_command_run *run)
{
    struct hp_call *call = &run->call;
    HP_TRY(check_target(call));
    call->progress = (struct hp_progress){0};
    const struct hp_agent_options options = {hp_collect_options_of(call), hp_keeping_of(call),
                                             hp_arg_number(call, &every_param),
                                             hp_arg_number(call, &count_param), hp_cli_wording};
    struct hp_agent_summary summary = {0};
    HP_TRY(hp_agent_run(&options, &summary));

    cJSON *json = hp_json_object();
    hp_json_add_number(json, "collected", summary.collected);
    hp_json_add_number(json, "skipped", summary.skipped);
    hp_json_add_number(json, "stored", summary.stored);
    hp_json_add_number(json, "lost", summary.lost);
    cJSON *files = hp_json_add_array(json, "waiting_files");
    HP_AUTO_FREE char *rest = hp_strdup(
        summary.waiting_files.count
            ? "These runs wait for the next agent on this database, or for `hotprof import`:\n"
            : "");
    HP_EACH (file, summary.waiting_files) {
        HP_AUTO_FREE char *path = *file, *printable = hp_text_printable(path);
        hp_json_add_string(files, NULL, path);
        hp_append(&rest, "  - %s\n", printable);
    }
    free(summary.waiting_files.items);
    if (summary.lost)
        hp_append(&rest, "%zu could be neither stored nor saved to a file.\n", summary.lost);
    run->outcome.answer =
        hp_answer_plain(json, "Stopped: %zu collected, %zu skipped, %zu stored.\n%s",
                        summary.collected, summary.skipped, summary.stored, rest);
    run->outcome.answer->failed = summary.lost;
    return NULL;
}

const struct hp_command hp_agent_command = {
    .name = "agent",
    .summary = "collect top-down runs of a process on a schedule",
    .details = "The process is looked up afresh each time, so it may restart. While the database "
               "is down, runs wait in files. SIGTERM or Ctrl-C stores the run under way and stops.",
    .params = HP_PARAMS(AGENT_PARAMS, &count_param),
    .run = agent,
};

static struct hp_error *install_agent(struct hp_command_run *run)
{
    HP_TRY(check_target(&run->call));
    return hp_service_install(run,
                              (struct hp_unit){"hotprof top-down agent", "agent",
                                               HP_PARAMS(AGENT_PARAMS), .args = run->call.args},
                              NULL);
}

const struct hp_command hp_install_service_command = {
    .name = "install-service",
    .summary = "write and enable a systemd unit that runs the agent",
    .params = HP_PARAMS(AGENT_PARAMS, HP_LIKE(hp_param_service_name, .fallback = "topdown-agent"),
                        &hp_param_unit_dir, &hp_param_preview),
    .run = install_agent,
};
