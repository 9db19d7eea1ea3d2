#include "mcp/answer.h"

#include <math.h>
#include <pthread.h>

#include "base/text.h"
#include "mcp/cut.h"
#include "mcp/schema.h"
#include "mcp/tail.h"
#include "mcp/tools/words.h"

enum {
    FAILURE_BYTES = 2500,
    MOST_CUTS = 200
};

// Operations are written for one caller at a time.
static pthread_mutex_t op_lock = PTHREAD_MUTEX_INITIALIZER;

static cJSON *new_answer(const char *text)
{
    cJSON *answer = hp_allocated(cJSON_CreateObject());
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

cJSON *hp_answer_failure(const struct hp_op *op, const cJSON *args, const struct hp_error *error)
{
    HP_AUTO_FREE char *message = tame(error->message);
    HP_AUTO_FREE char *hint = error->hint ? tame(error->hint) : NULL;
    struct hp_error brief = {error->code, error->errnum, message, hint};
    HP_AUTO_FREE char *text =
        op->describe_failure ? op->describe_failure(args, &brief) : hp_tool_failure(args, &brief);
    return new_answer(text);
}

cJSON *hp_answer_pending(const char *run_id, const char *status, const char *progress)
{
    HP_AUTO_FREE char *finding = hp_format("Not finished: the run is %s (%s).", status, progress);
    HP_AUTO_FREE char *next = hp_format(
        "wait_for_run with run_id \"%s\" gives the result; stop_run ends it early.", run_id);
    HP_AUTO_FREE char *text = hp_format("%s\nRun ID: %s\nNext: %s\n", finding, run_id, next);
    cJSON *answer = new_answer(text), *data = hp_json_add_object(answer, "data");
    hp_json_add_string(data, "finding", finding);
    hp_json_add_string(data, "run_id", run_id);
    hp_json_add_string(data, "status", status);
    hp_json_add_string(data, "next", next);
    return answer;
}

// A declared field has one type, since some models reject schemas with unions.
static void drop_declared_nulls(const struct hp_op *op, cJSON *data)
{
    for (const struct hp_field *field = op->fields; field && field->name; field++)
        if (cJSON_IsNull(hp_json_get(data, field->name)))
            cJSON_DeleteItemFromObjectCaseSensitive(data, field->name);
}

// Cuts the data until it and the text that is drawn from it both fit.
static struct hp_error *fit(const struct hp_op *op, const struct hp_call *call,
                            struct hp_result *result, char **text)
{
    size_t most = hp_json_number(call->args, hp_mcp_param_max_bytes.name);
    most -= op->effects & HP_EFFECT_MEASURES ? 2 * HP_TAIL_ANSWER_BYTES : 0;
    HP_AUTO_FREE char *advice =
        hp_format("%s with a larger max_bytes gives more", op->more ? op->more : op->tool);
    HP_SCOPED(hp_cuts_deinit)
    struct hp_cuts cuts = {.data = result->data, .fields = op->fields, .advice = advice};
    for (size_t i = 0, earlier_text_size = SIZE_MAX;; i++) {
        free(HP_MOVE(*text));
        HP_TRY(hp_tool_render(op, call, result, text));
        // Some text is drawn from the run, and no cut in the data will shorten it. The first cut
        // does not tell, since it adds a note.
        size_t text_size = strlen(*text);
        size_t size =
            HP_MAX(text_size < earlier_text_size ? text_size : 0, hp_json_size(result->data));
        if (size <= most || i == MOST_CUTS || !hp_cuts_make(&cuts, (double)most / size))
            break;
        earlier_text_size = i ? text_size : SIZE_MAX;
    }
    hp_cut_text(text, most, advice);
    return NULL;
}

static struct hp_error *run_and_fit(const struct hp_op *op, const struct hp_call *call, cJSON **out)
{
    HP_SCOPED(hp_result_deinit) struct hp_result result = {0};
    HP_AUTO_FREE char *text = NULL;
    HP_TRY(hp_op_run(op, call, &result));
    drop_declared_nulls(op, result.data);
    if (hp_mcp_may_outlast_call(op))
        hp_json_add_string(result.data, "status", "finished");
    HP_TRY(fit(op, call, &result, &text));
    *out = new_answer(text);
    if (!result.failed)
        hp_json_add(*out, "data", HP_MOVE(result.data));
    return NULL;
}

cJSON *hp_answer_run(const struct hp_op *op, const struct hp_call *call)
{
    cJSON *answer = NULL;
    pthread_mutex_lock(&op_lock);
    HP_AUTO(hp_error) struct hp_error *error = run_and_fit(op, call, &answer);
    pthread_mutex_unlock(&op_lock);
    return error ? hp_answer_failure(op, call->args, error) : hp_allocated(answer);
}

struct hp_error *hp_answer_text(const struct hp_op *op, const struct hp_call *call, char **out)
{
    HP_SCOPED(hp_result_deinit) struct hp_result result = {0};
    pthread_mutex_lock(&op_lock);
    struct hp_error *error = hp_op_run(op, call, &result);
    error = error ? error : hp_tool_render(op, call, &result, out);
    pthread_mutex_unlock(&op_lock);
    return error;
}
