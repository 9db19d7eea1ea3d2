// `hotprof explain`.
#include "base/text.h"
#include "report/text/style.h"
#include "tma/guide/guide.h"

static const struct hp_param metric_param = {
    .name = "metric",
    .positional = true,
    .placeholder = "METRIC",
    .help = "a path or a name, in any case: DRAM_Bound, 'dram bound', tma_dram_bound, IPC",
};
static const struct hp_param list_param = {
    .name = "list",
    .type = HP_PARAM_FLAG,
    .help = "list every metric",
};
static const struct hp_param method_param = {
    .name = "method",
    .type = HP_PARAM_FLAG,
    .help = "describe the top-down method, and how to read a tree",
};

static void add_lines(cJSON *object, const char *key, const hp_guide_lines *lines)
{
    cJSON *array = hp_json_add_array(object, key);
    HP_EACH (line, *lines)
        hp_json_add_string(array, NULL, *line);
}

static void describe(const struct hp_guide_topic *topic, cJSON *object)
{
    hp_json_add_string(object, "metric", topic->path);
    hp_json_add_number(object, "level", topic->level);
    hp_json_add_string(object, "parent", topic->parent);
    hp_json_add_string(object, "description", topic->entry->meaning);
    add_lines(object, "typical_causes", &topic->entry->causes);
    add_lines(object, "tuning_hints", &topic->entry->hints);
    cJSON *children = hp_json_add_array(object, "children");
    HP_EACH (child, *hp_guide_topics())
        if (child->parent && hp_equal(child->parent, topic->path))
            hp_json_add_string(children, NULL, child->short_name);
}

// False for the further places of a node that CPUs put in several.
static bool is_usual_place(const struct hp_guide_topic *topic)
{
    return !topic->level || topic == hp_guide_topics()->items || topic[-1].entry != topic->entry;
}

static struct hp_error *explain(const struct hp_call *call, struct hp_result *result)
{
    const char *name = hp_json_string(call->args, metric_param.name);
    bool list = hp_json_bool(call->args, list_param.name);
    if ((name != NULL) + list + hp_json_bool(call->args, method_param.name) != 1)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "give one of a metric, --list and --method"),
            "for example, `hotprof explain DRAM_Bound`");
    if (name) {
        const struct hp_guide_topic *topic = hp_guide_find(name);
        if (!topic)
            return hp_guide_unknown(name);
        describe(topic, result->data);
    } else if (list) {
        cJSON *metrics = hp_json_add_array(result->data, "metrics");
        HP_EACH (topic, *hp_guide_topics())
            if (is_usual_place(topic))
                describe(topic, hp_json_add_object(metrics, NULL));
    } else {
        hp_json_add_string(result->data, "method", hp_guide_methodology());
    }
    return NULL;
}

static void write_metrics(const struct hp_view *view, FILE *out)
{
    HP_EACH (topic, *hp_guide_topics()) {
        if (!is_usual_place(topic))
            continue;
        const char *meaning = topic->entry->meaning, *stop = strstr(meaning, ". ");
        HP_AUTO_FREE char *sentence =
            hp_strndup(meaning, stop ? (size_t)(stop + 1 - meaning) : strlen(meaning));
        hp_ink_printf(view, out, HP_INK_BOLD, "%s\n", topic->path);
        hp_write_wrapped(view, out, "    ", sentence);
    }
}

static void write_list(const struct hp_view *view, FILE *out, const char *title, const char *key)
{
    const cJSON *lines = hp_json_get(view->data, key);
    if (!lines->child)
        return;
    hp_ink_printf(view, out, HP_INK_BOLD, "\n%s\n", title);
    hp_write_warnings(view, out, lines);
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    const char *metric = hp_json_string(view->data, "metric");
    if (!metric) {
        if (hp_json_get(view->data, "metrics"))
            write_metrics(view, out);
        else
            fputs(hp_guide_methodology(), out);
        return NULL;
    }
    int level = hp_json_number(view->data, "level");
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", metric);
    if (level)
        fprintf(out, " (level %d)", level);
    fputs("\n\n", out);
    hp_write_wrapped(view, out, "", hp_json_text(view->data, "description"));
    write_list(view, out, "Typical causes", "typical_causes");
    write_list(view, out, "Tuning hints", "tuning_hints");
    write_list(view, out, "Below it, depending on the CPU", "children");
    return NULL;
}

static const struct hp_op explain_op = {
    .command = "explain",
    .order = 80,
    .summary = "say what a top-down metric means, what causes it and what to try",
    .params = HP_PARAMS(&metric_param, &list_param, &method_param),
    .run = explain,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, explain_op)
