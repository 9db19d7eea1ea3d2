#include "measure/keep.h"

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
    HP_AUTO(hp_error) struct hp_error *error = put(keeping.database, run);
    run->stored = !error;
    if (error)
        save_instead(run, error);
    sigaction(SIGXFSZ, &previous, NULL);
}
