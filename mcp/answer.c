#include "mcp/answer.h"

#include <pthread.h>

#include "mcp/catalogue.h"
#include "mcp/fit.h"
#include "mcp/schema.h"
#include "mcp/tail.h"
#include "mcp/tools/tools.h"

enum {
    FAILURE_BYTES = 2500
};

// Operations are written for one caller at a time.
static pthread_mutex_t run_lock = PTHREAD_MUTEX_INITIALIZER;

static cJSON *new_answer(const char *text)
{
    cJSON *answer = hp_json_object();
    hp_json_add_string(answer, "text", text);
    return answer;
}

// Errors quote the caller, who may have sent anything.
static char *tame(const char *text)
{
    HP_AUTO_FREE char *start = hp_strndup(text, FAILURE_BYTES);
    HP_AUTO_FREE char *printable = hp_text_printable(start);
    return hp_format("%.*s%s", FAILURE_BYTES, printable,
                     strlen(printable) < FAILURE_BYTES ? "" : "…");
}

// Callers of topdown-profiler know a failure by its opening words.
static char *describe_failure(const struct hp_error *error, const struct hp_wording *wording)
{
    HP_AUTO_FREE char *why = hp_error_describe(error, wording);
    const char *run = error->code == HP_ERROR_UNKNOWN_RUN ? strstr(why, "run '") : NULL;
    if (run)
        return hp_format("R%s", run + 1);
    return hp_format("%s%s",
                     error->code == HP_ERROR_NO_MATCHING_RUN  ? "No run found: "
                     : error->code == HP_ERROR_UNKNOWN_METRIC ? ""
                                                              : "Error: ",
                     why);
}

cJSON *hp_mcp_failure(const struct hp_tool *tool, cJSON *args, const struct hp_error *error)
{
    HP_AUTO_FREE char *message = tame(error->message),
                      *hint = error->hint ? tame(error->hint) : NULL;
    const struct hp_error brief = {error->code, error->errnum, message, hint};
    const struct hp_wording wording = hp_mcp_wording(tool);
    HP_AUTO_FREE char *text =
        tool->describe_failure
            ? tool->describe_failure(&(struct hp_call){.args = args}, &brief, &wording)
            : describe_failure(&brief, &wording);
    return new_answer(text);
}
static const char *status_of(const struct hp_pending *pending)
{
    return pending->is_queued ? "queued" : "running";
}

static void add_pending(const struct hp_pending *pending, cJSON *object)
{
    hp_json_add_string(object, "run_id", pending->run_id);
    hp_json_add_string(object, "status", status_of(pending));
    if (pending->pid)
        hp_json_add_number(object, "pid", pending->pid);
}

void hp_mcp_list_pending(const struct hp_pending *pending, cJSON *answer)
{
    cJSON *data = hp_json_get(answer, "data"), *rows = hp_json_get(data, "unfinished");
    if (!data)
        return;
    cJSON *row = hp_json_add_object(rows ? rows : hp_json_add_array(data, "unfinished"), NULL);
    add_pending(pending, row);
    hp_json_add_string(row, "tool", pending->tool->name);
    hp_json_add_format(answer, "text", "%sNot finished: %s of %s is %s (%s).\n",
                       hp_json_text(answer, "text"), pending->run_id, pending->tool->name,
                       status_of(pending), pending->progress);
}

cJSON *hp_mcp_pending(const struct hp_pending *pending)
{
    HP_AUTO_FREE char *finding =
        hp_format("Not finished: the run is %s (%s).", status_of(pending), pending->progress);
    HP_AUTO_FREE char *next =
        hp_format("wait_for_run with run_id \"%s\" gives the result; stop_run ends it early.",
                  pending->run_id);
    if (pending->pid)
        hp_append(&finding, " The program's pid is %d.", pending->pid);
    if (pending->tool == &hp_profile_program_tool || pending->tool == &hp_profile_process_tool)
        hp_append(
            &next,
            pending->is_queued
                ? " If it is a load for the one that runs, stop it and call again with beside=true."
                : " To put it under load, call profile_for_hotspots with beside=true.");
    HP_AUTO_FREE char *text =
        hp_format("%s\nRun ID: %s\nNext: %s\n", finding, pending->run_id, next);
    cJSON *answer = new_answer(text), *data = hp_json_add_object(answer, "data");
    hp_json_add_string(data, "finding", finding);
    add_pending(pending, data);
    hp_json_add_string(data, "next", next);
    return answer;
}

static void reply_deinit(struct hp_reply *reply)
{
    hp_outcome_deinit(&reply->outcome);
    hp_arena_deinit(&reply->call.arena);
    free(reply->finding);
    free(reply->next);
    HP_EACH (cut, reply->cuts)
        free(*cut);
    free(reply->cuts.items);
    cJSON_Delete(reply->extra);
    pthread_mutex_unlock(&run_lock);
}

static struct hp_reply reply_of(const struct hp_tool *tool, struct hp_call call)
{
    pthread_mutex_lock(&run_lock);
    return (struct hp_reply){tool, call, .extra = hp_json_object()};
}

cJSON *hp_mcp_answer(const struct hp_tool *tool, struct hp_call call)
{
    HP_SCOPED(reply_deinit) struct hp_reply reply = reply_of(tool, call);
    HP_AUTO(hp_error) struct hp_error *error = tool->run(&reply);
    if (error)
        return hp_mcp_failure(tool, call.args, error);
    hp_outcome_explain_choice(&reply.outcome);
    if (hp_mcp_may_outlast_call(tool))
        hp_json_add_string(reply.extra, "status", "finished");
    size_t most = hp_arg_number(&call, &hp_mcp_param_max_bytes);
    most -= tool->effects & HP_EFFECT_MEASURES ? 2 * HP_TAIL_ANSWER_BYTES : 0;
    HP_AUTO_FREE char *text = hp_fit_text(&reply, most);
    cJSON *answer = new_answer(text);
    hp_json_add(answer, "data",
                hp_fit_data(&reply, tool->text_is_json ? hp_mcp_param_max_bytes.most : most));
    return answer;
}

struct hp_error *hp_mcp_resource_text(const struct hp_tool *resource, cJSON *args, char **out)
{
    HP_SCOPED(reply_deinit)
    struct hp_reply reply = reply_of(resource, (struct hp_call){.args = args});
    HP_TRY(resource->run(&reply));
    struct hp_view view = hp_reply_view(&reply);
    size_t size;
    HP_SCOPED(hp_file_cleanup) FILE *text = hp_allocated(open_memstream(out, &size));
    view.out = text;
    return hp_answer_write(reply.outcome.answer, HP_FORMAT_TEXT, &view);
}
