#include "mcp/catalogue.h"

#include "base/invocation.h"
#include "mcp/schema.h"
#include "mcp/tools/tools.h"

const struct hp_param hp_mcp_param_job =
    HP_PARAM("run_id", STRING, NULL, "of the unfinished call", .required = true);

const struct hp_tool hp_wait_tool = {
    .name = "wait_for_run",
    .title = "Wait for a collection",
    .summary = "Wait for an unfinished collection's result; until then, give its pid and output.",
    .params = HP_PARAMS(&hp_mcp_param_job, &hp_mcp_param_wait_seconds),
};

const struct hp_tool hp_stop_tool = {
    .name = "stop_run",
    .title = "Stop a collection",
    .summary = "End a collection now, and return what it has measured.",
    .details = "A launched program is ended.",
    .params = HP_PARAMS(&hp_mcp_param_job, &hp_mcp_param_wait_seconds),
    .effects = HP_EFFECT_MEASURES,
};

// The first is harmless, for clients that try it out.
const struct hp_tool *const hp_tools[] = {
    &hp_machine_tool,
    &hp_profile_program_tool,
    &hp_profile_process_tool,
    &hp_hotspots_tool,
    &hp_inspect_tool,
    &hp_annotate_tool,
    &hp_export_tool,
    &hp_import_tool,
    &hp_utilisation_tool,
    &hp_collect_tool,
    &hp_bottlenecks_tool,
    &hp_by_bottleneck_tool,
    &hp_funnel_tool,
    &hp_explain_tool,
    &hp_compare_runs_tool,
    &hp_compare_commands_tool,
    &hp_compare_labels_tool,
    &hp_compare_funnel_tool,
    &hp_list_tool,
    &hp_benchmark_tool,
    &hp_wait_tool,
    &hp_stop_tool,
    NULL,
};

static bool is_of_replaced_server(const struct hp_tool *tool)
{
    static const struct hp_tool *const of_topdown[] = {
        &hp_collect_tool,        &hp_bottlenecks_tool,    &hp_by_bottleneck_tool,
        &hp_funnel_tool,         &hp_explain_tool,        &hp_compare_runs_tool,
        &hp_compare_labels_tool, &hp_compare_funnel_tool, &hp_list_tool};
    for (size_t i = 0; hp_invoked_as() == HP_AS_TOPDOWN && i < HP_COUNT(of_topdown); i++)
        if (tool == of_topdown[i])
            return true;
    return hp_invoked_as() == HP_AS_UPROF_MCP && tool == &hp_profile_program_tool;
}

hp_tool_list hp_tools_in_order(void)
{
    hp_tool_list list = {0};
    for (int theirs = 1; theirs >= 0; theirs--)
        for (const struct hp_tool *const *tool = hp_tools; *tool; tool++)
            if (is_of_replaced_server(*tool) == theirs)
                HP_PUSH(list, *tool);
    return list;
}

const struct hp_tool *hp_tool_find(const char *name)
{
    for (const struct hp_tool *const *tool = hp_tools; *tool; tool++)
        if (hp_equal((*tool)->name, name))
            return *tool;
    return NULL;
}

static const char *argument_of(const struct hp_tool *tool, const char *name)
{
    HP_AUTO_VEC hp_params params = {0};
    hp_params_add(&params, tool ? tool->params : NULL);
    HP_EACH (param, params)
        if (hp_equal(param->name, name))
            return param->argument;
    return NULL;
}

static char *word(const void *context, const char *name, const char *value)
{
    static const struct {
        const char *name;
        const struct hp_tool *tool;
    } operations[] = {
        {"record", &hp_profile_program_tool},
        {"collect", &hp_collect_tool},
        {"report", &hp_hotspots_tool},
        {"callers", &hp_inspect_tool},
        {"annotate", &hp_annotate_tool},
        {"threads", &hp_utilisation_tool},
        {"compare", &hp_compare_runs_tool},
        {"topdown_tree", &hp_funnel_tool},
        {"explain", &hp_explain_tool},
        {"import", &hp_import_tool},
        {"list", &hp_list_tool},
        {"bench", &hp_benchmark_tool},
        {"doctor", &hp_machine_tool},
        {"metrics", &hp_resources[0]},
    };
    for (size_t i = 0; i < HP_COUNT(operations); i++)
        if (hp_equal(operations[i].name, name))
            return hp_format(value ? "%s on %s" : "%s", operations[i].tool->name, value);
    const char *argument = argument_of(context, name);
    for (const struct hp_tool *const *tool = hp_tools; *tool && !argument; tool++)
        argument = argument_of(*tool, name);
    return argument ? hp_format(value ? "%s=%s" : "%s", argument, value) : NULL;
}

struct hp_wording hp_mcp_wording(const struct hp_tool *tool)
{
    return (struct hp_wording){word, tool};
}
