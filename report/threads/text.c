// The answer about threads as tables.
#include "report/figures.h"
#include "report/threads/threads.h"
#include "report/waits/wording.h"

enum {
    FIGURES_WIDTH = 84,
    LEAST_WAIT_DIVISOR = 10, // of a thread's run time
    LEAST_NAME_WIDTH = 16
};

static void write_heading(const struct hp_threads *answer, struct hp_view *view)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    HP_AUTO_FREE char *source =
        hp_text_elide(answer->run->command, HP_MAX(view->width - 30, LEAST_NAME_WIDTH));
    double recorded_pct = 100.0 * utilisation->recorded_ns / utilisation->window_ns;
    hp_ink_print(view, HP_INK_BOLD, "%s", source);
    hp_print(view, ": %s on %d CPUs", hp_seconds(utilisation->window_ns / 1e9).text,
             (int)utilisation->cpu_count);
    hp_print(view, recorded_pct < 99.5 ? ", scheduling recorded for %.0f%% of it\n" : "\n",
             recorded_pct);
    hp_stretch_write(view, answer->run, answer->stretch);
    hp_print(view, "%zu thread%s", utilisation->threads.count,
             hp_plural(utilisation->threads.count));
    if (answer->options.process)
        hp_print(view, " of '%s'", answer->options.process);
    double runtime_ns = fmax(answer->runtime_ns, 0);
    hp_print(view, " ran for %s, %.1f%% of one CPU\n", hp_seconds(runtime_ns / 1e9).text,
             hp_ratio_pct(runtime_ns, utilisation->window_ns));
}

static void add_count(struct hp_table *table, double count)
{
    hp_table_add(table, isnan(count) ? HP_INK_DIM : HP_INK_PLAIN, isnan(count) ? "-" : "%.0f",
                 count);
}

// `threads` is 0 for a single one.
static void add_row(struct hp_table *table, const struct hp_utilisation *utilisation,
                    const struct hp_thread_use *use, size_t threads, int name_width)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, use);
    const char *name = !threads ? use->name : process ? process->name : NULL;
    HP_AUTO_FREE char *short_name = hp_text_elide(name ? name : "(unnamed)", name_width);
    hp_table_add(table, name ? HP_INK_PLAIN : HP_INK_DIM, "%s%s", short_name,
                 !threads && process && process->pid == use->tid ? " (main)" : "");
    add_count(table, threads ? threads : use->tid);
    add_count(table, process ? process->pid : NAN);
    double runtime_ns = fmax(hp_runtime_ns(use), 0);
    hp_table_add(table, HP_INK_PLAIN, "%s|%.1f%%", hp_seconds(runtime_ns / 1e9).text,
                 hp_ratio_pct(runtime_ns, utilisation->window_ns));
    add_count(table, hp_thread_use_cpu_count(use));
    add_count(table, use->slices);
    const double times_ns[] = {runtime_ns / HP_MAX(use->slices, 1), use->longest_ns,
                               use->preempted_ns, use->blocked_ns};
    for (size_t i = 0; i < HP_COUNT(times_ns); i++)
        hp_table_add(table, HP_INK_PLAIN, "%s", hp_seconds(times_ns[i] / 1e9).text);
}

static void write_rows(const struct hp_threads *answer, struct hp_view *view)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    size_t count = answer->by_process ? answer->processes.count : utilisation->threads.count,
           shown = hp_view_wanted(view, count, HP_SCREENFUL_OF_THREADS);
    if (!count)
        return;
    HP_SCOPED(hp_table_deinit)
    struct hp_table table =
        hp_table_titled("lrrrrrrrrrr", answer->by_process ? "process|threads" : "thread|tid");
    hp_table_add(&table, HP_INK_DIM, "pid|run|share|CPUs|slices|mean|longest|preempted|blocked");
    for (size_t i = 0; i < shown; i++)
        add_row(&table, utilisation,
                answer->by_process ? &answer->processes.items[i].use
                                   : &utilisation->threads.items[i],
                answer->by_process ? answer->processes.items[i].threads : 0,
                HP_MAX(view->width - FIGURES_WIDTH, 2 * LEAST_NAME_WIDTH));
    hp_print(view, "\n");
    hp_table_write(&table, view);
    if (shown < count)
        hp_advise(view, HP_INK_DIM, "  and %zu more; {top=0} shows all\n", count - shown);
}

// Threads that waited alike share a line.
static void write_waits(const struct hp_threads *answer, struct hp_view *view)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    HP_SCOPED(hp_string_table_deinit) struct hp_string_table texts = {0};
    HP_AUTO_VEC HP_VEC(struct {
        const struct hp_thread_use *first;
        size_t count;
    }) groups = {0};
    HP_EACH (thread, utilisation->threads) {
        uint32_t stack = hp_map_get(&answer->longest_waits, thread->tid, 0);
        if (!stack ||
            thread->blocked_ns + thread->preempted_ns < thread->run_ns / LEAST_WAIT_DIVISOR)
            continue;
        HP_AUTO_FREE char *text = hp_wait_describe_stack(answer->run, stack);
        uint32_t group = hp_string_id(hp_intern(&texts, text));
        while (groups.count <= group)
            HP_PUSH(groups, {thread, 0});
        groups.items[group].count++;
    }
    if (groups.count)
        hp_print(view, "\nMostly waited for:\n");
    size_t wanted = hp_view_wanted(view, groups.count, HP_SCREENFUL_OF_THREADS);
    for (size_t i = 0; i < groups.count && i < wanted; i++) {
        const struct hp_thread_use *first = groups.items[i].first;
        HP_AUTO_FREE char *more = groups.items[i].count > 1
                                      ? hp_format(" and %zu more", groups.items[i].count - 1)
                                      : hp_strdup("");
        hp_write_wrapped(view, "  ", "%s (%u)%s: %s", first->name ? first->name : "(unnamed)",
                         first->tid, more, texts.by_id.items[i]);
    }
}

static void write_frequencies(const struct hp_utilisation *utilisation, struct hp_view *view)
{
    HP_SCOPED(hp_table_deinit)
    struct hp_table table = hp_table_titled("rrrr", "CPU|mean MHz|least|greatest");
    HP_EACH (frequency, utilisation->frequencies) {
        if (!frequency->readings)
            continue;
        add_count(&table, frequency - utilisation->frequencies.items);
        add_count(&table, hp_frequency_mean_khz(frequency) / 1e3);
        add_count(&table, frequency->least_khz / 1e3);
        add_count(&table, frequency->greatest_khz / 1e3);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
}

void hp_threads_write_text(const void *self, struct hp_view *view)
{
    const struct hp_threads *answer = self;
    write_heading(answer, view);
    write_rows(answer, view);
    write_waits(answer, view);
    if (answer->options.with_frequency && answer->utilisation->frequencies.count)
        write_frequencies(answer->utilisation, view);
}
