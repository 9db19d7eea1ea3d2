#include "report/threads/envelope.h"

#include "base/text.h"
#include "report/threads/result.h"

static struct hp_error *check(const struct hp_threads_query *query)
{
    if (query->process && !*query->process)
        return hp_error_create(HP_ERROR_USAGE, "process_name must be a non-empty string");
    if (query->group_by && !hp_equal(query->group_by, "thread") &&
        !hp_equal(query->group_by, "process"))
        return hp_error_create(HP_ERROR_USAGE, "group_by must be 'thread' or 'process', not '%s'",
                               query->group_by);
    return NULL;
}

// As in perfetto-mcp, a source that cannot be read is reported before a wrong value.
struct hp_error *hp_threads_query_open(const struct hp_call *call,
                                       const struct hp_threads_query *query,
                                       struct hp_threads_source *out)
{
    HP_TRY(hp_threads_source_open(call, query->source, out));
    return check(query);
}

static const char *code_of(const struct hp_error *error)
{
    return error->code == HP_ERROR_NOT_FOUND ? "FILE_NOT_FOUND"
           : error->code == HP_ERROR_USAGE   ? "INVALID_PARAMETERS"
                                             : "CONNECTION_FAILED";
}

static cJSON *create_envelope(const struct hp_threads_query *query, const struct hp_error *error)
{
    cJSON *envelope = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(envelope, "processName",
                       query->process && *query->process ? query->process : "not-specified");
    hp_json_add_string(envelope, "tracePath", query->source ? query->source : "last");
    hp_json_add_bool(envelope, "success", !error);
    cJSON *failure =
        hp_json_add(envelope, "error", error ? cJSON_CreateObject() : cJSON_CreateNull());
    hp_json_add_object(envelope, "result");
    if (!error)
        return envelope;
    hp_json_add_string(failure, "code", code_of(error));
    hp_json_add_string(failure, "message", error->message);
    if (error->hint)
        hp_json_add_string(failure, "details", error->hint);
    return envelope;
}

cJSON *hp_threads_envelope_of(const struct hp_threads_source *source,
                              const struct hp_threads_query *query)
{
    cJSON *envelope = create_envelope(query, NULL);
    hp_threads_result_fill(source, query, hp_json_get(envelope, "result"));
    return envelope;
}

cJSON *hp_threads_envelope(const struct hp_call *call, const struct hp_threads_query *query)
{
    HP_SCOPED(hp_threads_source_deinit) struct hp_threads_source source = {0};
    HP_AUTO(hp_error) struct hp_error *error = hp_threads_query_open(call, query, &source);
    return error ? create_envelope(query, error) : hp_threads_envelope_of(&source, query);
}
