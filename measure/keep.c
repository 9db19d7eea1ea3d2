#include "measure/keep.h"

#include <pthread.h>
#include <signal.h>

#include "base/text.h"
#include "store/saved_file.h"
#include "store/store.h"

static struct hp_error *put(const char *database, struct hp_run *run)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, true, &store));
    return hp_store_put(store, &run, 1);
}

struct errand {
    const struct hp_keeping *keeping;
    const struct hp_run *run;
};

static void *run_errand(void *argument)
{
    const struct errand *errand = argument;
    errand->keeping->meanwhile(errand->keeping->context, errand->run);
    return NULL;
}

static struct hp_error *put_beside_errand(const struct hp_keeping *keeping, struct hp_run *run)
{
    struct errand errand = {keeping, run};
    pthread_t thread;
    bool is_running = keeping->meanwhile && !pthread_create(&thread, NULL, run_errand, &errand);
    struct hp_error *error = put(keeping->database, run);
    if (is_running)
        pthread_join(thread, NULL);
    return error;
}

static void save_instead(struct hp_run *run, const struct hp_error *cause)
{
    HP_AUTO_FREE char *path = NULL;
    HP_AUTO(hp_error) struct hp_error *unsaved = hp_saved_file_write(run, &path);
    struct hp_note *note =
        hp_warn_of_error(&run->notes, HP_NOTE_NOT_STORED, "The run was not stored", cause);
    if (!note->fix)
        hp_fix(note, "mend that database{|}name another with {db}");
    HP_AUTO_FREE char *word = unsaved ? NULL : hp_text_command((char *[]){path, NULL});
    if (unsaved)
        hp_warn_of_error(&run->notes, HP_NOTE_NOT_STORED, "Saving it to a file failed too",
                         unsaved);
    else
        hp_fix(hp_warn(&run->notes, HP_NOTE_SAVED_TO_FILE, "It is saved in a file."),
               "store it later with {import=%s}", word);
}

void hp_keep(struct hp_keeping keeping, struct hp_run *run)
{
    HP_EACH_JSON (label, keeping.labels)
        hp_json_add_string(run->labels, label->string, label->valuestring);
    if (!run->labelled)
        hp_labels_add_automatic(run, keeping.directory ? keeping.directory : ".");
    run->labelled = true;
    if (keeping.no_store)
        return;

    // Past RLIMIT_FSIZE, a write must fail and not end the process before the report.
    struct sigaction previous;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    HP_AUTO(hp_error) struct hp_error *error = put_beside_errand(&keeping, run);
    run->stored = !error;
    if (error)
        save_instead(run, error);
    sigaction(SIGXFSZ, &previous, NULL);
}

struct hp_run *hp_keep_all(struct hp_keeping keeping, hp_run_list *runs)
{
    if (runs->count > 1)
        keeping.meanwhile = NULL;
    HP_EACH (run, *runs)
        hp_keep(keeping, *run);
    struct hp_run *last = runs->items[--runs->count];
    size_t stored = last->stored;
    HP_EACH (run, *runs) {
        stored += (*run)->stored;
        HP_EACH (note, (*run)->notes)
            if (note->code == HP_NOTE_NOT_STORED || note->code == HP_NOTE_SAVED_TO_FILE)
                hp_notes_merge(&last->notes, "", &(hp_notes){note, 1, 1});
    }
    if (runs->count)
        hp_fix(hp_warn(&last->notes, HP_NOTE_SEVERAL_RUNS,
                       "The file holds %zu runs, of which %zu were stored; this is the last.",
                       runs->count + 1, stored),
               "see the others with {list}");
    return last;
}
