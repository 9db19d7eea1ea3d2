#include "report/answer.h"

#include "base/text.h"

const char *const hp_format_names[HP_FORMAT_COUNT] = {"text",   "json",  "csv",
                                                      "folded", "pprof", "html"};

static int by_order(const void *left, const void *right)
{
    const struct hp_op *const *a = left, *const *b = right;
    return HP_ORDER((*a)->order, (*b)->order);
}

hp_op_list hp_ops_in_order(void)
{
    hp_op_list ops = {0};
    HP_EACH_REGISTERED (hp_op, op)
        HP_PUSH(ops, *op);
    HP_SORT(ops, by_order);
    return ops;
}

hp_params hp_op_params(const struct hp_op *op)
{
    hp_params params = {0};
    for (const struct hp_param *const *param = op->params; param && *param; param++)
        HP_PUSH(params, *param);
    if (op->add_params)
        op->add_params(&params);
    return params;
}

const struct hp_op *hp_op_find_command(const char *command)
{
    HP_EACH_REGISTERED (hp_op, op)
        if ((*op)->command && hp_equal((*op)->command, command))
            return *op;
    return NULL;
}

const struct hp_op *hp_op_find_tool(const char *tool)
{
    HP_EACH_REGISTERED (hp_op, op)
        if ((*op)->tool && hp_equal((*op)->tool, tool))
            return *op;
    return NULL;
}

bool hp_op_has_format(const struct hp_op *op, enum hp_format format)
{
    return format == HP_FORMAT_JSON || op->render[format];
}

struct hp_error *hp_op_validate(const struct hp_op *op, cJSON *args)
{
    HP_AUTO_VEC hp_params params = hp_op_params(op);
    return hp_params_validate(&params, args);
}

struct hp_error *hp_op_run(const struct hp_op *op, const struct hp_call *call,
                           struct hp_result *result)
{
    *result = (struct hp_result){.data = hp_allocated(cJSON_CreateObject())};
    struct hp_call own_call = *call;
    own_call.op = op;
    return op->run(&own_call, result);
}

struct hp_error *hp_op_render(const struct hp_op *op, struct hp_view view, FILE *out)
{
    enum hp_format format = view.call->format;
    HP_AUTO(cJSON)
    cJSON *printable = format == HP_FORMAT_TEXT ? hp_json_printable(view.result->data) : NULL;
    view.data = printable ? printable : view.result->data;
    if (op->render[format])
        return op->render[format](&view, out);
    HP_AUTO_FREE char *json = hp_json_print(view.data, true);
    fprintf(out, "%s\n", json);
    return NULL;
}

void hp_result_deinit(struct hp_result *result)
{
    cJSON_Delete(result->data);
    cJSON_Delete(result->delegate_args);
    hp_run_destroy(result->run);
    hp_run_destroy(result->baseline);
    *result = (struct hp_result){0};
}

void hp_call_progress(const struct hp_call *call, double done, double total, const char *format,
                      ...)
{
    if (!call->progress.report)
        return;
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *message = hp_vformat(format, arguments);
    va_end(arguments);
    call->progress.report(call->progress.context, done, total, message);
}

void hp_call_progress_end(const struct hp_call *call)
{
    if (call->progress.report)
        call->progress.report(call->progress.context, 0, 0, NULL);
}
