#include "mcp/prompts.h"

#include "base/json.h"
#include "base/text.h"

static const struct prompt {
    const char *name, *description;
    struct argument {
        const char *name, *label, *description;
        bool required;
    } arguments[2];
    const char *steps;
} prompts[] = {
    {
        "find_bottleneck",
        "Find where a program's CPU time goes and why, down to the source line.",
        {{"target", "Target", "a command line, or the name or pid of a running process", true},
         {"goal", "What matters", "the symptom, or what should get faster", false}},
        "Find the bottleneck of the target below with hotprof's tools.\n"
        "1. Profile it: profile_for_hotspots for a command, profile_process for a running "
        "process. Aim for a second or more of CPU time.\n"
        "2. Read the warnings first, and apply their fixes if they hide much of the time.\n"
        "3. Start from the diagnosis: it says whether the program computes or waits, and names the "
        "line in its own code.\n"
        "4. If that is not enough, annotate_function gives a function's other lines, and "
        "inspect_function its callers.\n"
        "5. If check_machine finds hardware counters, call collect_topdown, get_funnel and "
        "explain_metric to learn why the CPU stalls there.\n"
        "Report the function, file and line, its share of the time, the likely cause, one change "
        "to try, and the run id. Quote only figures that a tool returned.",
    },
    {
        "verify_optimization",
        "Check whether a change made a program faster, beyond the noise.",
        {{"target", "Target", "the command line that runs the workload", true},
         {"baseline_run_id", "Baseline run", "a run from before the change", false}},
        "Verify with hotprof's tools that a change sped up the target below.\n"
        "1. Unless a baseline run is given, call profile_for_hotspots on the unchanged program, "
        "with repeat set to 5 so that the noise is known.\n"
        "2. Apply the change, rebuild with the same flags, and profile the same input in the same "
        "way. Check that the exit status and the output are still right.\n"
        "3. Call compare_runs with the baseline as run_id_a and the new run as run_id_b.\n"
        "Report the change in time with its interval, which functions account for it, and any "
        "that got slower. If the difference is within the noise, say so and claim no gain.",
    },
};

void hp_mcp_list_prompts(struct hp_mcp_request *request)
{
    cJSON *rows = hp_json_add_array(request->result, "prompts");
    for (const struct prompt *prompt = prompts; prompt < prompts + HP_COUNT(prompts); prompt++) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", prompt->name);
        hp_json_add_string(row, "description", prompt->description);
        cJSON *arguments = hp_json_add_array(row, "arguments");
        for (size_t i = 0; i < HP_COUNT(prompt->arguments); i++) {
            cJSON *argument = hp_json_add_object(arguments, NULL);
            hp_json_add_string(argument, "name", prompt->arguments[i].name);
            hp_json_add_string(argument, "description", prompt->arguments[i].description);
            hp_json_add_bool(argument, "required", prompt->arguments[i].required);
        }
    }
}

static void fill_in(struct hp_mcp_request *request, const struct prompt *prompt)
{
    hp_json_add_string(request->result, "description", prompt->description);
    cJSON *message = hp_json_add_object(hp_json_add_array(request->result, "messages"), NULL);
    hp_json_add_string(message, "role", "user");
    cJSON *content = hp_json_add_object(message, "content");
    hp_json_add_string(content, "type", "text");
    hp_json_add_format(content, "text", "%s\n", prompt->steps);

    for (size_t i = 0; i < HP_COUNT(prompt->arguments); i++) {
        const struct argument *argument = &prompt->arguments[i];
        const char *value = hp_json_text(hp_json_get(request->params, "arguments"), argument->name);
        if (*value)
            hp_json_add_format(content, "text", "%s\n%s: %s", hp_json_text(content, "text"),
                               argument->label, value);
        else if (argument->required)
            hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "%s needs the string argument '%s'",
                        prompt->name, argument->name);
    }
}

void hp_mcp_get_prompt(struct hp_mcp_request *request)
{
    const char *name = hp_mcp_required_string(request, "name");
    if (!name)
        return;
    for (size_t i = 0; i < HP_COUNT(prompts); i++) {
        if (hp_equal(prompts[i].name, name)) {
            fill_in(request, &prompts[i]);
            return;
        }
    }
    hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "Unknown prompt: %.100s", name);
}
