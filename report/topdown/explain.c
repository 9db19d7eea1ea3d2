#include "report/topdown/explain.h"

#include "base/text.h"
#include "report/text/style.h"
#include "tma/guide/guide.h"

struct explanation {
    struct hp_answer answer;
    const struct hp_guide_topic *topic;
};

static hp_guide_lines children_of(const struct hp_guide_topic *topic)
{
    hp_guide_lines names = {0};
    HP_EACH (child, *hp_guide_topics())
        if (child->parent && hp_equal(child->parent, topic->path))
            HP_PUSH(names, child->short_name);
    return names;
}

static void add_lines(cJSON *object, const char *key, const hp_guide_lines *lines,
                      const struct hp_view *view)
{
    cJSON *array = hp_json_add_array(object, key);
    HP_EACH (line, *lines) {
        HP_AUTO_FREE char *text = hp_word_literal(&view->wording, *line);
        hp_json_add_string(array, NULL, text);
    }
}

static void add_json(const void *self, struct hp_view *view, cJSON *object)
{
    const struct hp_guide_topic *topic = ((const struct explanation *)self)->topic;
    HP_AUTO_VEC hp_guide_lines children = children_of(topic);
    hp_json_add_string(object, "metric", topic->path);
    hp_json_add_number(object, "level", topic->level);
    hp_json_add_string(object, "parent", topic->parent);
    hp_json_add_string(object, "description", topic->entry->meaning);
    add_lines(object, "typical_causes", &topic->entry->causes, view);
    add_lines(object, "tuning_hints", &topic->entry->hints, view);
    add_lines(object, "children", &children, view);
}

static void write_list(struct hp_view *view, const char *title, const hp_guide_lines *lines)
{
    if (lines->count)
        hp_ink_print(view, HP_INK_BOLD, "\n%s\n", title);
    HP_EACH (line, *lines) {
        HP_AUTO_FREE char *text = hp_word_literal(&view->wording, *line);
        hp_write_wrapped(view, "  - ", "%s", text);
    }
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct hp_guide_topic *topic = ((const struct explanation *)self)->topic;
    HP_AUTO_VEC hp_guide_lines children = children_of(topic);
    hp_ink_print(view, HP_INK_BOLD, "%s", topic->path);
    hp_print(view, topic->level ? " (level %d)\n\n" : "\n\n", topic->level);
    hp_write_wrapped(view, "", "%s", topic->entry->meaning);
    write_list(view, "Typical causes", &topic->entry->causes);
    write_list(view, "Tuning hints", &topic->entry->hints);
    write_list(view, "Below it, depending on the CPU", &children);
}

struct hp_error *hp_explain(const char *name, struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = add_json, .text = write_text};
    const struct hp_guide_topic *topic = hp_guide_find(name);
    if (!topic)
        return hp_guide_unknown(name);
    ((struct explanation *)hp_answer_create(&kind, sizeof(struct explanation), out))->topic = topic;
    return NULL;
}

// False for the further places of a node that CPUs put in several.
static bool is_usual_place(const struct hp_guide_topic *topic)
{
    return !topic->level || topic == hp_guide_topics()->items || topic[-1].entry != topic->entry;
}

static void add_all(const void *self, struct hp_view *view, cJSON *json)
{
    (void)self;
    cJSON *metrics = hp_json_add_array(json, "metrics");
    HP_EACH (topic, *hp_guide_topics())
        if (is_usual_place(topic))
            add_json(&(struct explanation){.topic = topic}, view,
                     hp_json_add_object(metrics, NULL));
}

static void write_all(const void *self, struct hp_view *view)
{
    (void)self;
    HP_EACH (topic, *hp_guide_topics()) {
        if (!is_usual_place(topic))
            continue;
        hp_ink_print(view, HP_INK_BOLD, "%s\n", topic->path);
        hp_write_wrapped(view, "    ", "%.*s", hp_first_sentence_length(topic->entry->meaning),
                         topic->entry->meaning);
    }
}

struct hp_answer *hp_explain_all(void)
{
    static const struct hp_answer_kind kind = {.json = add_all, .text = write_all};
    return hp_answer_create(&kind, sizeof(struct hp_answer), &(struct hp_answer *){0});
}

struct hp_answer *hp_explain_method(const struct hp_wording *wording)
{
    HP_AUTO_FREE char *text = hp_word_literal(wording, hp_guide_methodology());
    cJSON *json = hp_json_object();
    hp_json_add_string(json, "method", text);
    return hp_answer_plain(json, "%s", text);
}
