// `hotprof version`.
#include "base/invocation.h"
#include "report/answer.h"

static struct hp_error *version(const struct hp_call *call, struct hp_result *result)
{
    (void)call;
    hp_json_add_string(result->data, "version", HP_VERSION);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    fprintf(out, "%s %s\n", hp_invoked_as() == HP_AS_TOPDOWN ? "topdown-profiler" : "hotprof",
            hp_json_text(view->data, "version"));
    return NULL;
}

static const struct hp_op version_op = {
    .command = "version",
    .order = 990,
    .summary = "print the version",
    .run = version,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, version_op)
