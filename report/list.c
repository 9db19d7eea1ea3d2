// `hotprof list`.
#include <limits.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "measure/git.h"
#include "measure/labels.h"
#include "measure/runs.h"
#include "report/text/csv.h"
#include "report/text/table.h"

enum {
    SHORT_HASH_LENGTH = 8,
    PROCESS_WIDTH = 24,
};

static const struct hp_param limit_param = {
    .name = "limit",
    .type = HP_PARAM_INTEGER,
    .fallback = "20",
    .placeholder = "N",
    .help = "most runs to show; 0 is all",
};

static struct hp_error *list(const struct hp_call *call, struct hp_result *result)
{
    struct hp_run_filter filter = hp_runs_filter(call->args);
    filter.limit = hp_json_number(call->args, limit_param.name);
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    HP_TRY(hp_runs_find(call, &filter, &runs));
    cJSON_Delete(result->data);
    result->data = hp_allocated(cJSON_CreateArray());
    HP_EACH (run, runs)
        hp_runs_describe(*run, hp_json_add_object(result->data, NULL));
    return NULL;
}

static void add_start(struct hp_table *table, const cJSON *row)
{
    time_t seconds = hp_timestamp_parse(hp_json_text(row, "started_at")) / HP_NS_PER_SECOND;
    struct tm local;
    char text[32];
    strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S", localtime_r(&seconds, &local));
    hp_table_add(table, HP_INK_PLAIN, "%s", text);
}

static void add_cut(struct hp_table *table, const char *text, int width)
{
    HP_AUTO_FREE char *cut = hp_text_elide(text, width);
    hp_table_add(table, HP_INK_PLAIN, "%s", cut);
}

// The labels that tell runs apart: the user's, then git's.
static char *telling_labels(const cJSON *labels)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    const cJSON *label;
    cJSON_ArrayForEach (label, labels)
        if (!hp_label_is_automatic(label->string))
            fprintf(out, "%s=%s ", label->string, label->valuestring);
    if (hp_json_get(labels, "git_branch"))
        fprintf(out, "git_branch=%s ", hp_json_text(labels, "git_branch"));
    const char *hash = hp_json_text(labels, "git_hash");
    if (*hash)
        fprintf(out, "git_hash=%.*s", hp_git_is_hash(hash) ? SHORT_HASH_LENGTH : INT_MAX, hash);
    fclose(out);
    return text;
}

static void add_row(struct hp_table *table, const cJSON *row)
{
    HP_AUTO_FREE char *labels = telling_labels(hp_json_get(row, "labels"));
    hp_table_add(table, HP_INK_BOLD, "%s", hp_json_text(row, "run_id"));
    add_start(table, row);
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, "kind"));
    add_cut(table, hp_json_text(row, "process_name"), PROCESS_WIDTH);
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_seconds(hp_json_number(row, "duration")).text);
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_trim(labels));
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    int count = cJSON_GetArraySize(view->data);
    if (!count) {
        fprintf(out, "No runs found.%s\n",
                hp_json_number(view->call->args, hp_param_filter_last.name) > 0
                    ? " Add `--last 0` to look at runs of any age."
                    : "");
        return NULL;
    }
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "llllrl"};
    hp_table_add_titles(&table, "run|started|kind|process|time|labels");
    const cJSON *row;
    cJSON_ArrayForEach (row, view->data)
        add_row(&table, row);
    hp_table_write(&table, view, out);
    if (count == hp_json_number(view->call->args, limit_param.name))
        hp_ink_printf(view, out, HP_INK_DIM, "These are the newest; `--limit 0` shows all.\n");
    return NULL;
}

static struct hp_error *write_csv(const struct hp_view *view, FILE *out)
{
    hp_csv_write_rows(
        out, "run_id,started_at,process_name,level,duration,labels,kind,command,cpu_seconds",
        view->data);
    return NULL;
}

static const struct hp_op list_op = {
    .command = "list",
    .order = 100,
    .summary = "list stored runs, newest first",
    .params = HP_PARAMS(HP_FILTER_PARAMS, &limit_param, &hp_param_db),
    .run = list,
    .render = {[HP_FORMAT_TEXT] = write_text, [HP_FORMAT_CSV] = write_csv},
};
HP_REGISTER(hp_op, list_op)
