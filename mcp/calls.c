#include "mcp/calls.h"

#include <math.h>
#include <poll.h>

#include "base/clock.h"
#include "mcp/answer.h"
#include "mcp/catalogue.h"
#include "mcp/limits.h"
#include "mcp/parse.h"
#include "mcp/schema.h"
#include "mcp/tools/tools.h"

static const double PROGRESS_EVERY_SECONDS = 0.5, CHECK_EVERY_SECONDS = 0.05;

bool hp_mcp_offers(const struct hp_mcp_server *server, const struct hp_tool *tool)
{
    return !(server->options.read_only && (tool->effects || !tool->run));
}

// Takes `owned_answer`. Version 1 of the TypeScript client checks structured content against the
// output schema even on failure, so a failure has none.
static void set_result(struct hp_mcp_request *request, cJSON *owned_answer)
{
    HP_AUTO(cJSON) cJSON *answer = owned_answer;
    cJSON *text = hp_json_add_object(hp_json_add_array(request->result, "content"), NULL);
    hp_json_add_string(text, "type", "text");
    hp_json_add_string(text, "text", hp_json_text(answer, "text"));
    cJSON *data = cJSON_DetachItemFromObjectCaseSensitive(answer, "data");
    hp_json_add_bool(request->result, "isError", !data);
    if (data && request->peer.revision >= HP_MCP_2025_06_18)
        hp_json_add(request->result, "structuredContent", data);
    else
        cJSON_Delete(data);
}

static struct hp_error *take_job(struct hp_mcp_request *request, const struct hp_tool *tool,
                                 const cJSON *args)
{
    struct hp_mcp_server *server = request->server;
    if (server->waiting.count >= HP_MCP_MAX_WAITING_CALLS)
        return hp_error_hint(hp_error_create(HP_ERROR_FAILED, "%d calls are already waiting",
                                             HP_MCP_MAX_WAITING_CALLS),
                             "try again when some have returned");
    if (tool->run)
        HP_TRY(hp_jobs_submit(server->jobs, tool, args, &request->job));
    else
        HP_TRY(
            hp_jobs_find(server->jobs, hp_json_text(args, hp_mcp_param_job.name), &request->job));
    if (tool == &hp_stop_tool)
        hp_job_stop(request->job);
    double patience = hp_json_number(args, hp_mcp_param_wait_seconds.name);
    request->patience_seconds = isnan(patience) ? INFINITY : patience;
    request->owns_job = tool->run;
    request->started_ns = hp_now_ns();
    HP_PUSH(server->waiting, request);
    return NULL;
}

static struct hp_error *start(struct hp_mcp_request *request, const struct hp_tool *tool,
                              const cJSON *given, cJSON *args)
{
    struct hp_error *error =
        hp_mcp_take_arguments(tool, given, request->server->options.database, args);
    if (error)
        return error->hint ? error
                           : hp_error_hint(error, "correct it and call %s again", tool->name);
    struct hp_jobs *jobs = request->server->jobs;
    cJSON *answer = tool->run && !tool->text_is_json
                        ? hp_jobs_ask_about(jobs, hp_json_text(given, "run_id"))
                        : NULL;
    if (!answer && tool->run && !tool->effects && !tool->isolated)
        answer = hp_mcp_answer(tool, (struct hp_call){.args = args});
    if (answer) {
        if (tool == &hp_list_tool)
            hp_jobs_list(jobs, answer);
        set_result(request, answer);
        return NULL;
    }
    HP_LOCK(&request->server->waiting_lock);
    return take_job(request, tool, args);
}

void hp_mcp_call_tool(struct hp_mcp_request *request)
{
    const char *name = hp_mcp_required_string(request, "name");
    if (!name)
        return;
    const struct hp_tool *tool = hp_tool_find(name);
    const cJSON *given = hp_json_get(request->params, "arguments");
    if (!tool || !hp_mcp_offers(request->server, tool)) {
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "Unknown tool: %.100s%s", name,
                    tool ? " (this server is read-only)" : "");
    } else if (given && !cJSON_IsObject(given) && !cJSON_IsNull(given)) {
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "params.arguments must be an object");
    } else {
        HP_AUTO(cJSON)
        cJSON *args = hp_json_object();
        HP_AUTO(hp_error) struct hp_error *error = start(request, tool, given, args);
        if (error)
            set_result(request, hp_mcp_failure(tool, args, error));
    }
}

static void release_job(struct hp_mcp_request *request, bool cancel)
{
    struct hp_mcp_server *server = request->server;
    pthread_mutex_lock(&server->waiting_lock);
    HP_KEEP(waiting, server->waiting, *waiting != request);
    pthread_mutex_unlock(&server->waiting_lock);
    if (cancel && request->owns_job)
        hp_job_cancel(request->job);
    hp_job_release(HP_MOVE(request->job));
}

static bool is_cancelled(const struct hp_mcp_request *request)
{
    struct pollfd client = {.fd = request->peer.socket_fd, .events = POLLRDHUP};
    return request->cancelled ||
           (hp_mcp_is_modern(request->peer.revision) && poll(&client, 1, 0) > 0);
}

char *hp_mcp_call_wait(struct hp_mcp_request *request)
{
    for (bool done = false;;) {
        double waited = (hp_now_ns() - request->started_ns) / 1e9;
        if (is_cancelled(request)) {
            cJSON_Delete(HP_MOVE(request->result));
            release_job(request, true);
            return NULL;
        }
        if (done || waited >= request->patience_seconds) {
            set_result(request, hp_job_answer(request->job));
            release_job(request, false);
            return NULL;
        }
        if (waited >= request->reported_seconds + PROGRESS_EVERY_SECONDS) {
            request->reported_seconds = waited;
            return hp_job_progress(request->job);
        }
        done = hp_job_wait(request->job, CHECK_EVERY_SECONDS);
    }
}

// A NULL `id` stands for all.
static void cancel_waiting(struct hp_mcp_server *server, const char *session, const char *id)
{
    HP_LOCK(&server->waiting_lock);
    HP_EACH (waiting, server->waiting)
        if (*session && hp_equal((*waiting)->peer.session, session) &&
            (!id || hp_equal((*waiting)->id, id)))
            (*waiting)->cancelled = true;
}

void hp_mcp_call_cancel(const struct hp_mcp_request *notification)
{
    HP_AUTO_FREE char *id = hp_mcp_id_text(hp_json_get(notification->params, "requestId"));
    if (id)
        cancel_waiting(notification->server, notification->peer.session, id);
}

void hp_mcp_cancel_session(struct hp_mcp_server *server, const char *session)
{
    cancel_waiting(server, session, NULL);
}

void hp_mcp_call_abandon(struct hp_mcp_request *request)
{
    if (request->job)
        release_job(request, hp_mcp_is_modern(request->peer.revision));
}
