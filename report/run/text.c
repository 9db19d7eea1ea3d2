// The report as a screenful of text.
#include <math.h>

#include "base/text.h"
#include "report/run/drill_text.h"
#include "report/run/report.h"
#include "report/text/table.h"

enum {
    FIGURES_WIDTH = 29,
    LEAST_NAME_WIDTH = 24,
    PATH_NAME_WIDTH = 44,
    LEAST_BLAMED_PCT = 3,
    PATH_HEAD = 3,
    PATH_TAIL = 6,
    SHORT_ID_LENGTH = 8,
    LONGEST_TYPED_NAME = 32
};

static void write_heading(const struct hp_view *view, FILE *out)
{
    const cJSON *report = view->data;
    const char *ending = hp_json_text(report, "ending");
    HP_AUTO_FREE char *command =
        hp_text_elide(hp_json_text(report, "command"), HP_MAX(view->width - 40, LEAST_NAME_WIDTH));
    hp_ink_printf(view, out, HP_INK_BOLD, "%s", command);
    double status = hp_json_number(report, "exit_status");
    if (!isnan(status))
        hp_ink_printf(view, out, status ? HP_INK_RED : HP_INK_PLAIN,
                      " exited with status %.0f after", status);
    else if (hp_json_string(report, "signal"))
        hp_ink_printf(view, out, HP_INK_RED, " was killed by %s after",
                      hp_json_text(report, "signal"));
    else
        fputs(hp_equal(ending, "time_limit")    ? " reached the time limit after"
              : hp_equal(ending, "interrupted") ? " was measured until interrupted after"
                                                : " was measured for",
              out);
    double wall_seconds = hp_json_number(report, "wall_seconds");
    fprintf(out, " %s\n", isnan(wall_seconds) ? "an unknown time" : hp_seconds(wall_seconds).text);

    if (!hp_json_string(report, "event"))
        return;
    if (!isnan(hp_json_number(report, "cpu_seconds")))
        fprintf(out, "%s of CPU time, ", hp_seconds(hp_json_number(report, "cpu_seconds")).text);
    fprintf(out, "%.0f samples of %s", hp_json_number(report, "samples"),
            hp_json_text(report, "event"));
    if (!isnan(hp_json_number(report, "frequency")))
        fprintf(out, " at %.0f Hz", hp_json_number(report, "frequency"));
    fputc('\n', out);
}

static void write_other_events(const struct hp_view *view, FILE *out)
{
    HP_AUTO_FREE char *list = hp_strdup("");
    const cJSON *event;
    cJSON_ArrayForEach (event, hp_json_get(view->data, "events")) {
        if (hp_equal(hp_json_text(event, "name"), hp_json_text(view->data, "event")))
            continue;
        HP_AUTO_FREE char *before = list;
        list = hp_format("%s%s%s (%.0f)", before, *before ? ", " : "", hp_json_text(event, "name"),
                         hp_json_number(event, "samples"));
    }
    if (*list)
        hp_write_wrapped(view, out, "Also, with --event: ", list);
}

// Library code is followed by its caller in the user's program, if that explains much of it.
static char *name_of(const cJSON *function, int width)
{
    const cJSON *caller = hp_json_get(function, "own_caller");
    const char *name = hp_json_text(function, "name");
    double share = hp_json_number(caller, "pct") / hp_json_number(function, "self_pct");
    if (!(share >= 0.25) || hp_json_number(function, "self_pct") < LEAST_BLAMED_PCT)
        return hp_short_name(name, width);
    HP_AUTO_FREE char *part = share < 0.9 ? hp_format(" (%.0f%%)", 100 * share) : hp_strdup("");
    int room = width - hp_text_width(" ← ") - hp_text_width(part);
    HP_AUTO_FREE char *from = hp_short_name(hp_json_text(caller, "name"),
                                            HP_MAX(room - hp_text_width(name), room * 2 / 5));
    HP_AUTO_FREE char *shortened = hp_short_name(name, room - hp_text_width(from));
    return hp_format("%s ← %s%s", shortened, from, part);
}

static void write_functions(const struct hp_view *view, FILE *out)
{
    const cJSON *functions = hp_json_get(view->data, "functions"), *function;
    if (!cJSON_GetArraySize(functions))
        return;
    int place_width = 0;
    cJSON_ArrayForEach (function, functions) {
        HP_AUTO_FREE char *place = hp_place_of(function);
        place_width = HP_MAX(place_width, hp_text_width(place));
    }

    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "rrrll"};
    hp_table_add_titles(&table, "self|total|time|function|where");
    cJSON_ArrayForEach (function, functions) {
        double self = hp_json_number(function, "self_pct");
        HP_AUTO_FREE char *place = hp_place_of(function);
        HP_AUTO_FREE char *name =
            name_of(function, HP_MAX(view->width - FIGURES_WIDTH - place_width, LEAST_NAME_WIDTH));
        hp_table_add(&table, hp_heat_ink(self), "%.1f%%", self);
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%", hp_json_number(function, "total_pct"));
        hp_table_add(&table, HP_INK_PLAIN, "%s",
                     hp_seconds(hp_json_number(function, "self_seconds")).text);
        hp_table_add(&table, HP_INK_PLAIN, "%s", name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
}

struct shown_step {
    const char *name;
    int repeats;
};

static void write_hot_path(const struct hp_view *view, FILE *out)
{
    HP_AUTO_VEC HP_VEC(struct shown_step) steps = {0};
    const cJSON *step;
    double share = 0;
    cJSON_ArrayForEach (step, hp_json_get(view->data, "hot_path")) {
        const char *name = hp_json_text(step, "name");
        share = hp_json_number(step, "total_pct");
        if (hp_equal(name, "main") || hp_equal(name, "main.main")) // start-up code says nothing
            steps.count = 0;
        if (steps.count && hp_equal(steps.items[steps.count - 1].name, name))
            steps.items[steps.count - 1].repeats++;
        else
            HP_PUSH(steps, {name, 1});
    }
    if (steps.count < 2)
        return;

    fputc('\n', out);
    int column = fprintf(out, "Hottest path (%.0f%%):", share);
    for (size_t i = 0; i < steps.count; i++) {
        HP_AUTO_FREE char *name = hp_short_name(steps.items[i].name, PATH_NAME_WIDTH);
        bool skips = i == PATH_HEAD && steps.count > PATH_HEAD + PATH_TAIL + 1;
        HP_AUTO_FREE char *text =
            skips ? hp_format("(%zu more)", steps.count - PATH_HEAD - PATH_TAIL)
            : steps.items[i].repeats > 1 ? hp_format("%s ×%d", name, steps.items[i].repeats)
                                         : hp_strdup(name);
        if (column + 3 + hp_text_width(text) > view->width)
            column = fprintf(out, "\n ") - 1;
        fprintf(out, "%s %s", i ? " →" : "", text);
        column += 3 + hp_text_width(text);
        i = skips ? steps.count - PATH_TAIL - 1 : i;
    }
    fputc('\n', out);
}

static void write_quality(const struct hp_view *view, FILE *out)
{
    static const char *const parts[][2] = {{"lost_pct", "lost"},
                                           {"kernel_unseen_pct", "kernel time unseen"},
                                           {"unsampled_pct", "unsampled"},
                                           {"truncated_pct", "truncated"},
                                           {"unnamed_pct", "unnamed"}};
    const cJSON *warnings = hp_json_get(view->data, "warnings");
    fputc('\n', out);
    hp_ink_printf(view, out, cJSON_GetArraySize(warnings) ? HP_INK_YELLOW : HP_INK_PLAIN,
                  "Missing:");
    int shown = 0;
    bool all_known = true;
    for (size_t i = 0; i < HP_COUNT(parts); i++) {
        double pct = hp_json_number(hp_json_get(view->data, "quality"), parts[i][0]);
        all_known &= !isnan(pct);
        if (pct >= 0.05)
            fprintf(out, "%s %.1f%% %s", shown++ ? "," : "", pct, parts[i][1]);
    }
    fputs(shown ? "\n" : all_known ? " nothing\n" : " nothing that could be measured\n", out);
    hp_write_warnings(view, out, warnings);
}

static void write_next_steps(const struct hp_view *view, FILE *out)
{
    const cJSON *focus = hp_json_get(view->data, "function");
    const cJSON *function =
        focus ? focus : cJSON_GetArrayItem(hp_json_get(view->data, "functions"), 0);
    if (!hp_json_bool(view->data, "stored"))
        return;
    HP_AUTO_FREE char *id = hp_strndup(hp_json_text(view->data, "run_id"), SHORT_ID_LENGTH);
    fputc('\n', out);
    hp_ink_printf(view, out, HP_INK_DIM, "Stored as run %s.", id);
    if (function) {
        HP_AUTO_FREE char *name =
            hp_text_command((char *[]){(char *)hp_json_text(function, "name"), NULL});
        // The database's address may hold a password.
        hp_ink_printf(view, out, HP_INK_DIM, " Next: hotprof %s %s%s --function %s%s",
                      focus ? "annotate" : "report", id,
                      hp_json_get(view->call->args, "db") ? " --db …" : "",
                      strlen(name) <= LONGEST_TYPED_NAME ? name : "NAME",
                      focus ? "" : " (or --tree, -o page.html)");
    }
    fputc('\n', out);
}

struct hp_error *hp_report_write_text(const struct hp_view *view, FILE *out)
{
    write_heading(view, out);
    write_other_events(view, out);
    hp_drill_write_scope(view, out);
    if (!hp_drill_write_views(view, out)) {
        write_functions(view, out);
        write_hot_path(view, out);
        HP_AUTO_VEC hp_report_section_list sections = hp_report_sections_in_order();
        HP_EACH (section, sections)
            (*section)->write_text(view, out);
    } else if (hp_json_get(view->data, "function")) {
        HP_EACH_REGISTERED (hp_function_section, section)
            (*section)->write_text(view, out);
    }
    if (hp_json_string(view->data, "event"))
        write_quality(view, out);
    else
        hp_write_warnings(view, out, hp_json_get(view->data, "warnings"));
    write_next_steps(view, out);
    return NULL;
}
