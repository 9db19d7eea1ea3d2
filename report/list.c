#include "report/list.h"

#include <limits.h>

#include "base/clock.h"
#include "report/figures.h"
#include "report/text/csv.h"

enum {
    SHORT_HASH_LENGTH = 8,
    PROCESS_WIDTH = 24,
    KIND_WIDTH = 7,
    TIME_WIDTH = 7,
};

struct list {
    struct hp_answer answer;
    hp_run_list runs;
    bool has_more, is_recent;
    bool is_paged, is_continued; // one of several pages, and not the first
};

static void add_json(const void *self, struct hp_view *view, cJSON *rows)
{
    (void)view;
    HP_EACH (run, ((const struct list *)self)->runs)
        hp_add_run(hp_json_add_object(rows, NULL), *run);
}

// The labels that tell runs apart: the user's, then git's.
static char *telling_labels(const cJSON *labels)
{
    char *text = hp_strdup("");
    HP_EACH_JSON (label, labels)
        if (!hp_label_is_automatic(label->string))
            hp_append(&text, "%s=%s ", label->string, label->valuestring);
    if (hp_json_get(labels, "git_branch"))
        hp_append(&text, "git_branch=%s ", hp_json_text(labels, "git_branch"));
    const char *hash = hp_json_text(labels, "git_hash");
    if (*hash)
        hp_append(&text, "git_hash=%.*s", hp_git_is_hash(hash) ? SHORT_HASH_LENGTH : INT_MAX, hash);
    return text;
}

// Pages have columns of fixed widths, so that they line up.
static void add_row(struct hp_table *table, const struct hp_run *run, bool is_paged)
{
    time_t seconds = run->started_ns / HP_NS_PER_SECOND;
    char started[32];
    strftime(started, sizeof(started), "%F %T", localtime_r(&seconds, &(struct tm){0}));
    HP_AUTO_FREE char *labels = telling_labels(run->labels),
                      *process = hp_text_elide(run->process_name, PROCESS_WIDTH);
    hp_table_add(table, HP_INK_BOLD, "%s", run->id);
    hp_table_add(table, HP_INK_PLAIN, "%s|%-*s|%s%*s|%*s|%s", started, is_paged * KIND_WIDTH,
                 run->kind, process, is_paged * (PROCESS_WIDTH - hp_text_width(process)), "",
                 is_paged * TIME_WIDTH, hp_seconds(run->wall_seconds).text, hp_trim(labels));
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct list *list = self;
    if (!list->runs.count && !list->is_continued) {
        hp_advise(view, HP_INK_PLAIN,
                  list->is_recent ? "No runs found. Add {last=0} to look at runs of any age.\n"
                                  : "No runs found.\n");
        return;
    }
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = {.alignment = "llllrl"};
    if (!list->is_continued)
        hp_table_add(&table, HP_INK_DIM, "run|started|kind|process|time|labels");
    HP_EACH (run, list->runs)
        add_row(&table, *run, list->is_paged);
    hp_table_write(&table, view);
    if (list->has_more)
        hp_advise(view, HP_INK_DIM, "These are the newest; a larger {limit} shows more.\n");
}

static void write_csv(const cJSON *rows, FILE *out)
{
    hp_csv_write_rows(
        out, "run_id,started_at,process_name,level,duration,labels,kind,command,cpu_seconds", rows);
}

struct hp_answer *hp_list(const hp_run_list *runs, size_t limit, bool is_recent)
{
    static const struct hp_answer_kind kind = {
        .json = add_json, .list_key = "runs", .text = write_text, .csv = write_csv};
    struct hp_answer *answer;
    struct list *list = hp_answer_create(&kind, sizeof(*list), &answer);
    list->runs = *runs;
    list->has_more = limit && runs->count > limit;
    list->runs.count = list->has_more ? limit : runs->count;
    list->is_recent = is_recent;
    return answer;
}

// As if the pages were one array, or had one line of titles.
static void write_data(const struct list *list, const struct hp_list_writer *writer, bool is_last)
{
    HP_AUTO(cJSON) cJSON *rows = hp_json_array();
    add_json(list, writer->view, rows);
    HP_AUTO_FREE char *text = NULL;
    if (writer->format == HP_FORMAT_JSON) {
        text = hp_json_print(rows, true);
        text[strlen(text) - 1] = '\0';
        fprintf(writer->view->out, "%s%s%s",
                !list->is_continued ? "["
                : rows->child       ? ", "
                                    : "",
                text + 1, is_last ? "]\n" : "");
        return;
    }
    size_t size;
    FILE *csv = hp_allocated(open_memstream(&text, &size));
    write_csv(rows, csv);
    fclose(csv);
    fputs(list->is_continued ? strchr(text, '\n') + 1 : text, writer->view->out);
}

bool hp_list_write_page(struct hp_list_writer *writer, const hp_run_list *page, bool is_last)
{
    struct list list = {.runs = *page,
                        .has_more = writer->limit && writer->written + page->count > writer->limit,
                        .is_recent = writer->is_recent,
                        .is_paged = writer->written || !is_last,
                        .is_continued = writer->written};
    list.runs.count = list.has_more ? writer->limit - writer->written : page->count;
    writer->written += list.runs.count;
    if (writer->format == HP_FORMAT_TEXT)
        write_text(&list, writer->view);
    else
        write_data(&list, writer, is_last);
    return !ferror(writer->view->out);
}
