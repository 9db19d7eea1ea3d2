#include "report/run/processes.h"

#include "base/files.h"
#include "report/figures.h"

enum {
    SCREENFUL = 15,
    FEW = 3,
    MOST_NAMES = 5,
    DOMINANT_PCT = 80,
    MOST_COMPARED = 200, // namesakes
    FIGURES_WIDTH = 56,
    LEAST_TITLE_WIDTH = 36,
};

static double size_of(const struct hp_process_share *process)
{
    return isnan(process->cpu_seconds) ? process->weight : process->cpu_seconds;
}

static double sum_of(const hp_process_shares *processes)
{
    double sum = 0;
    HP_EACH (process, *processes)
        sum += size_of(process);
    return sum;
}

bool hp_processes_matter(const hp_process_shares *processes)
{
    return processes->count > 1 &&
           hp_ratio_pct(size_of(processes->items), sum_of(processes)) < DOMINANT_PCT;
}

struct word {
    const char *text;
    size_t position, holders;
    bool is_kept;
};

static bool has_word(const char *command, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = command; (at = strstr(at, word)); at++)
        if (at > command && at[-1] == ' ' && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool is_dull(const char *word)
{
    return *word == '-' || hp_ends_with(word, ".d") || hp_ends_with(word, ".o") ||
           hp_starts_with(word, "/tmp/cc");
}

// Rare words tell most. Of equally rare ones, an option or a compiler's output tells least.
static int most_telling_first(const void *left, const void *right)
{
    const struct word *a = left, *b = right;
    bool a_is_dull = is_dull(a->text), b_is_dull = is_dull(b->text);
    return a->holders != b->holders ? HP_ORDER(a->holders, b->holders)
           : a_is_dull != b_is_dull ? HP_ORDER(a_is_dull, b_is_dull)
                                    : HP_ORDER(a->position, b->position);
}

static int in_order(const void *left, const void *right)
{
    return HP_ORDER(((const struct word *)left)->position, ((const struct word *)right)->position);
}

static size_t count_holders(const hp_process_shares *processes, const char *name, const char *word)
{
    size_t holders = 0, compared = 0;
    HP_EACH (other, *processes)
        if (other->life.name == name && other->life.command && compared++ < MOST_COMPARED)
            holders += has_word(other->life.command, word);
    return holders;
}

char *hp_process_title(const hp_process_shares *processes, const struct hp_process_share *process,
                       int width)
{
    const struct hp_process_life *life = &process->life;
    if (!life->command)
        return hp_text_elide(life->name, width);
    HP_AUTO_FREE char *copy = hp_strdup(life->command);
    char *rest = copy;
    const char *program = hp_basename(strsep(&rest, " "));
    HP_AUTO_FREE char *title = hp_format("%s%s%s", program, rest ? " " : "", rest ? rest : "");
    if (hp_text_width(title) <= width)
        return hp_text_printable(title);

    HP_AUTO_VEC HP_VEC(struct word) words = {0};
    for (const char *text; (text = strsep(&rest, " "));)
        if (*text)
            HP_PUSH(words,
                    {text, words.count, .holders = count_holders(processes, life->name, text)});
    HP_SORT(words, most_telling_first);
    title[strlen(program)] = '\0';
    int room = width - hp_text_width(title) - hp_text_width(" …");
    HP_EACH (word, words) {
        word->is_kept = word == words.items || (word->holders == words.items->holders &&
                                                is_dull(word->text) == is_dull(words.items->text) &&
                                                hp_text_width(word->text) + 3 <= room);
        for (const struct word *earlier = words.items; earlier < word; earlier++)
            word->is_kept &= !hp_ends_with(earlier->text, word->text);
        room -= word->is_kept ? hp_text_width(word->text) + 3 : 0;
    }
    HP_SORT(words, in_order);
    HP_EACH (word, words)
        if (word->is_kept || word == words.items || word[-1].is_kept)
            hp_append(&title, " %s", word->is_kept ? word->text : "…");
    return hp_text_elide(title, width);
}

static double seconds_at(int64_t time_ns)
{
    return time_ns ? (time_ns - 1) / 1e9 : NAN;
}

static void add_figures(cJSON *row, const struct hp_selection *selection,
                        const struct hp_process_share *process)
{
    hp_json_add_rounded(row, "cpu_seconds", process->cpu_seconds, HP_SECONDS_DECIMALS);
    hp_json_add_number(row, "samples", process->samples);
    hp_add_share(row, "self_pct", "self_seconds", &selection->account, process->weight);
}

void hp_processes_add_json(const hp_process_shares *processes, const struct hp_selection *selection,
                           struct hp_view *view, cJSON *object)
{
    cJSON *rows = hp_json_add_array(object, "processes");
    for (size_t i = 0, count = hp_view_rows(view, "processes", processes->count, SCREENFUL);
         i < count; i++) {
        const struct hp_process_life *life = &processes->items[i].life;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "pid", life->pid);
        hp_json_add_number(row, "parent", life->parent ? life->parent : NAN);
        hp_json_add_string(row, "name", life->name);
        hp_json_add_string(row, "command", life->command);
        hp_json_add_rounded(row, "start_seconds", seconds_at(life->started_ns),
                            HP_SECONDS_DECIMALS);
        hp_json_add_rounded(row, "end_seconds", seconds_at(life->ended_ns), HP_SECONDS_DECIMALS);
        add_figures(row, selection, &processes->items[i]);
    }
    if (processes->count < 2)
        return;
    hp_json_add_number(object, "process_count", processes->count);
    HP_AUTO_VEC hp_process_shares names = hp_process_shares_by_name(processes);
    names.count = hp_view_rows(view, "process_names", names.count, SCREENFUL);
    rows = hp_json_add_array(object, "process_names");
    HP_EACH (name, names) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", name->life.name);
        hp_json_add_number(row, "count", name->count);
        add_figures(row, selection, name);
    }
}

static struct hp_figure amount_of(const struct hp_selection *selection,
                                  const struct hp_process_share *process)
{
    return isnan(process->cpu_seconds) ? hp_amount(&selection->account, process->weight)
                                       : hp_seconds(process->cpu_seconds);
}

static void write_names(const hp_process_shares *processes, const struct hp_selection *selection,
                        size_t most, struct hp_view *view)
{
    HP_AUTO_VEC hp_process_shares names = hp_process_shares_by_name(processes);
    HP_AUTO_FREE char *text = NULL;
    for (size_t i = 0; i < HP_MIN(names.count, most); i++) {
        const struct hp_process_share *name = &names.items[i];
        hp_append(&text, "%s%s %s", i ? ", " : "", name->life.name,
                  amount_of(selection, name).text);
        if (name->count > 1)
            hp_append(&text, " in %zu", name->count);
    }
    HP_AUTO_FREE char *prefix = hp_format("%zu processes: ", processes->count);
    hp_write_wrapped(view, prefix, "%s%s", text, names.count > most ? ", and others" : "");
}

void hp_processes_write(const hp_process_shares *processes, const struct hp_selection *selection,
                        bool in_full, struct hp_view *view)
{
    hp_print(view, "\n");
    if (processes->count > 1)
        write_names(processes, selection,
                    in_full ? hp_view_wanted(view, SIZE_MAX, SCREENFUL) : MOST_NAMES, view);
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = in_full ? "rrrrrrl" : "rrrl"};
    hp_table_add(&table, HP_INK_DIM,
                 in_full ? "share|%s|pid|parent|start|end|command" : "share|%s|pid|command",
                 hp_amount_title(&selection->account));
    double whole = processes->count && isnan(processes->items->cpu_seconds)
                       ? selection->account.whole_weight
                       : fmax(sum_of(processes), hp_selection_cpu_seconds(selection));
    size_t count =
        in_full ? hp_view_wanted(view, processes->count, SCREENFUL) : HP_MIN(processes->count, FEW);
    for (const struct hp_process_share *process = processes->items; count--; process++) {
        const struct hp_process_life *life = &process->life;
        HP_AUTO_FREE char *title = hp_process_title(
            processes, process,
            HP_MAX(view->width - FIGURES_WIDTH / (in_full ? 1 : 2), LEAST_TITLE_WIDTH));
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%|%s|%u", hp_ratio_pct(size_of(process), whole),
                     amount_of(selection, process).text, life->pid);
        if (in_full) {
            hp_table_add(&table, HP_INK_DIM, life->parent ? "%u" : "-", life->parent);
            hp_table_add(&table, HP_INK_DIM, "%s|%s", hp_seconds(seconds_at(life->started_ns)).text,
                         hp_seconds(seconds_at(life->ended_ns)).text);
        }
        hp_table_add(&table, HP_INK_PLAIN, "%s", title);
    }
    hp_table_write(&table, view);
}
