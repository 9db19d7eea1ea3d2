#include "report/threads/threads.h"

#include <sqlite3.h>

#include "base/text.h"
#include "report/run/report.h"

static bool is_wanted(const struct hp_utilisation *utilisation, const struct hp_thread_use *thread,
                      const char *glob)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    return glob ? process && process->name && sqlite3_strglob(glob, process->name) == 0
                : thread->tid != 0;
}

static void add_to_sum(struct hp_thread_row *sum, const struct hp_thread_use *thread)
{
    sum->threads++;
    sum->use.process = thread->process;
    sum->use.longest_ns = HP_MAX(sum->use.longest_ns, thread->longest_ns);
    hp_add_span(&sum->use.slices, 0, thread->slices);
    hp_add_span(&sum->use.open_slices, 0, thread->open_slices);
    hp_add_span(&sum->use.run_ns, 0, thread->run_ns);
    hp_add_span(&sum->use.preempted_ns, 0, thread->preempted_ns);
    hp_add_span(&sum->use.blocked_ns, 0, thread->blocked_ns);
    HP_EACH (cpu, thread->cpus)
        hp_thread_use_add_cpu(&sum->use, *cpu);
}

static int busiest_first(const void *left, const void *right)
{
    const struct hp_thread_row *a = left, *b = right;
    return HP_ORDER(b->use.run_ns, a->use.run_ns);
}

// Threads of no known process make one row.
static void sum_processes(struct hp_threads *answer)
{
    const struct hp_utilisation *utilisation = answer->utilisation;
    HP_AUTO_FREE struct hp_thread_row *sums =
        hp_alloc(utilisation->processes.count + 1, sizeof(*sums));
    HP_EACH (thread, utilisation->threads)
        add_to_sum(&sums[thread->process + 1], thread);
    for (size_t i = 0; i <= utilisation->processes.count; i++)
        if (sums[i].threads)
            HP_PUSH(answer->processes, sums[i]);
    HP_SORT(answer->processes, busiest_first);
}

// A recording's other notes are about its samples.
static void warn(const struct hp_run *run, hp_notes *notes)
{
    if (run->profile)
        hp_utilisation_warn_of_loss(run->utilisation, notes);
    else
        hp_notes_merge(notes, "", &run->notes);
    if (run->repeats.count > 1)
        hp_warn(notes, HP_NOTE_FIRST_REPEAT_ONLY, "These figures are of the first of %zu repeats.",
                run->repeats.count);
}

static void write_page(const void *self, struct hp_view *view)
{
    const struct hp_threads *answer = self;
    hp_write_page_of_run(answer->run, &answer->options.stretch, answer->utilisation,
                         &answer->answer.notes, view);
}

static void deinit(void *self)
{
    struct hp_threads *answer = self;
    hp_utilisation_destroy(answer->utilisation);
    HP_EACH (row, answer->processes)
        free(row->use.cpus.items);
    free(answer->processes.items);
    free(answer->closest.items);
    hp_map_deinit(&answer->longest_waits);
}

struct hp_error *hp_threads(const struct hp_run *run, const struct hp_threads_options *options,
                            struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = hp_threads_add_json,
                                               .warns = true,
                                               .notes_key = "result",
                                               .text = hp_threads_write_text,
                                               .csv = hp_threads_write_csv,
                                               .page = write_page,
                                               .deinit = deinit};
    struct hp_threads *answer = hp_answer_create(&kind, sizeof(*answer), out);
    answer->run = run;
    answer->options = *options;
    answer->by_process = hp_equal(options->group_by, "process");
    if (options->process && !*options->process)
        return hp_error_create(HP_ERROR_USAGE, "process_name must be a non-empty string");
    if (!answer->by_process && !hp_equal(options->group_by, "thread"))
        return hp_error_create(HP_ERROR_USAGE, "group_by must be 'thread' or 'process', not '%s'",
                               options->group_by);
    warn(run, &answer->answer.notes);
    HP_TRY(hp_scope_stretch(&options->stretch, run, &answer->answer.notes, &answer->stretch));

    answer->utilisation = hp_utilisation_within(run->utilisation, answer->stretch);
    bool any_ran = answer->utilisation->threads.count;
    HP_KEEP_THREADS(answer->utilisation, thread,
                    is_wanted(answer->utilisation, thread, options->process));
    HP_EACH (thread, answer->utilisation->threads)
        answer->runtime_ns += hp_runtime_ns(thread);
    if (answer->by_process)
        sum_processes(answer);
    if (run->waits)
        answer->longest_waits = hp_longest_waits(run, answer->stretch);
    answer->has_no_match = any_ran && options->process && !answer->utilisation->threads.count;
    if (answer->has_no_match)
        answer->closest =
            hp_threads_explain_no_match(run->utilisation, options->process, &answer->answer.notes);
    return NULL;
}
