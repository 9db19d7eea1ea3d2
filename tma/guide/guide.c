// Reads the *.guide files. An entry starts with one of
//
//     [DRAM_Bound] under Memory_Bound     a node, and the parents it can have, which come earlier
//     [Info_Thread.IPC, Info_Core.IPC]    metrics outside the tree; the dot, which stands for an
//                                         underscore, is where the short name starts
//
// Its meaning follows on one line, and then any number of these lines:
//
//     cause: TEXT
//     hint: TEXT
//     also: ALIAS, ALIAS
//     like: NAME                          adds that entry's causes and hints after its own
#include "tma/guide/guide.h"

#include <assert.h>

#include "base/embedded.h"
#include "base/string_table.h"
#include "base/text.h"
#include "tma/guide/names.h"

extern const struct hp_embedded_file hp_guide_files[], hp_guide_methodology_files[];

struct draft {
    struct hp_guide_entry entry;
    const char *like;
};

static struct {
    hp_guide_topic_list topics;
    HP_VEC(struct draft *) drafts;
    struct hp_string_table strings;
} guide;

static const char *keep(const char *text)
{
    return hp_intern(&guide.strings, text);
}

static void add_node(const char *name, struct hp_guide_topic parent, struct draft *draft)
{
    HP_AUTO_FREE char *path = parent.path ? hp_format("%s.%s", parent.path, name) : hp_strdup(name);
    HP_PUSH(guide.topics, {keep(path), parent.path, keep(name), parent.level + 1, &draft->entry});
}

static void add_topics(char *heading, struct draft *draft)
{
    char *parents = heading, *names = strsep(&parents, "]");
    if (!strchr(names, '.') && !*parents) {
        add_node(names, (struct hp_guide_topic){0}, draft);
    } else if (*parents) {
        parents += strlen(" under ");
        for (char *parent; (parent = strsep(&parents, ","));)
            for (size_t i = 0; i < guide.topics.count; i++)
                if (guide.topics.items[i].level &&
                    hp_equal(guide.topics.items[i].short_name, hp_trim(parent)))
                    add_node(names, guide.topics.items[i], draft);
    } else {
        for (char *name; (name = strsep(&names, ","));) {
            char *dot = strchr(name, '.');
            *dot = '_';
            HP_PUSH(guide.topics, {keep(hp_trim(name)), NULL, keep(dot + 1), 0, &draft->entry});
        }
    }
}

static char *after(char *line, const char *key)
{
    return hp_starts_with(line, key) ? line + strlen(key) : NULL;
}

static void add_line(char *line, struct draft *draft)
{
    char *value;
    if ((value = after(line, "cause: ")))
        HP_PUSH(draft->entry.causes, keep(value));
    else if ((value = after(line, "hint: ")))
        HP_PUSH(draft->entry.hints, keep(value));
    else if ((value = after(line, "like: ")))
        draft->like = keep(value);
    else if ((value = after(line, "also: ")))
        for (char *alias; (alias = strsep(&value, ","));)
            HP_PUSH(draft->entry.aliases, keep(hp_trim(alias)));
    else {
        assert(!draft->entry.meaning);
        draft->entry.meaning = keep(line);
    }
}

static void read_file(const char *text)
{
    HP_AUTO_FREE char *copy = hp_strdup(text);
    struct draft *draft = NULL;
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        line = hp_trim(line);
        if (*line == '[') {
            draft = HP_NEW(struct draft);
            HP_PUSH(guide.drafts, draft);
            add_topics(line + 1, draft);
        } else if (draft && *line && *line != '#') {
            add_line(line, draft);
        }
    }
}

static struct draft *draft_named(const char *name)
{
    HP_EACH (topic, guide.topics)
        if (hp_equal(hp_name_leaf(topic->path), name))
            return (struct draft *)topic->entry;
    return NULL;
}

static void inherit(struct draft *draft)
{
    if (!draft->like)
        return;
    struct draft *model = draft_named(HP_MOVE(draft->like));
    assert(model);
    inherit(model);
    HP_EACH (cause, model->entry.causes)
        HP_PUSH(draft->entry.causes, *cause);
    HP_EACH (hint, model->entry.hints)
        HP_PUSH(draft->entry.hints, *hint);
}

const hp_guide_topic_list *hp_guide_topics(void)
{
    if (!guide.topics.count) {
        for (const struct hp_embedded_file *file = hp_guide_files; file->name; file++)
            read_file(file->text);
        HP_EACH (draft, guide.drafts)
            inherit(*draft);
    }
    return &guide.topics;
}

const char *hp_guide_methodology(void)
{
    return hp_guide_methodology_files[0].text;
}
