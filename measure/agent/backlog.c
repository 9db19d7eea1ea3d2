#include "measure/agent/backlog.h"

#include <dirent.h>
#include <errno.h>
#include <zlib.h>

#include "base/files.h"
#include "base/text.h"
#include "store/blob.h"
#include "store/place.h"
#include "store/saved_file.h"
#include "store/store.h"

static void take_over_files(struct hp_backlog *backlog)
{
    HP_AUTO_FREE char *directory = hp_place_own_file("unstored");
    DIR *listing = directory ? opendir(directory) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (hp_ends_with(entry->d_name, backlog->ending))
            HP_PUSH(backlog->queue, {.path = hp_format("%s/%s", directory, entry->d_name)});
    closedir(listing);
}

struct hp_error *hp_backlog_create(const char *database, struct hp_backlog **out)
{
    struct hp_place place;
    HP_TRY(hp_place_choose_absolute(database, &place));
    HP_AUTO_FREE char *address = place.address;
    struct hp_backlog *backlog = HP_NEW(struct hp_backlog);
    backlog->database = database;
    backlog->ending = hp_format("-for-%08lx.hprun", crc32(0, (Bytef *)address, strlen(address)));
    take_over_files(backlog);
    *out = backlog;
    return NULL;
}

static void release(struct hp_waiting_run *waiting)
{
    free(waiting->path);
    hp_run_destroy(waiting->run);
}

void hp_backlog_destroy(struct hp_backlog *backlog)
{
    if (!backlog)
        return;
    HP_EACH (waiting, backlog->queue)
        release(waiting);
    free(backlog->queue.items);
    free(backlog->ending);
    free(backlog);
}

struct hp_error *hp_backlog_add(struct hp_backlog *backlog, struct hp_run *run)
{
    HP_AUTO_FREE char *saved = NULL;
    struct hp_error *error = hp_saved_file_write(run, &saved);
    if (error) {
        HP_PUSH(backlog->queue, {.run = run});
        return error;
    }
    hp_run_destroy(run);
    HP_AUTO_FREE char *marked =
        hp_format("%.*s%s", (int)(strrchr(saved, '.') - saved), saved, backlog->ending);
    char *path = rename(saved, marked) == 0 ? HP_MOVE(marked) : HP_MOVE(saved);
    HP_PUSH(backlog->queue, {.path = path});
    return NULL;
}

// Leaves `*out` NULL if the file is gone: another agent has stored it, or its owner removed it.
static struct hp_error *read_back(const char *path, struct hp_run **out)
{
    size_t size;
    HP_AUTO_FREE char *bytes = hp_read_file(&size, "%s", path);
    if (!bytes)
        return errno == ENOENT ? NULL : hp_error_from_errno(errno, "cannot read '%s'", path);
    return hp_error_context(hp_blob_decode(bytes, size, out), "'%s'", path);
}

struct hp_error *hp_backlog_flush(struct hp_backlog *backlog,
                                  void (*stored)(void *, const struct hp_run *), void *context)
{
    if (!backlog->queue.count)
        return NULL;
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(backlog->database, true, &store));
    struct hp_error *failure = NULL;
    bool database_failed = false;
    size_t kept = 0;
    HP_EACH (waiting, backlog->queue) {
        // A file that cannot be read must not hold up the runs behind it.
        HP_AUTO(hp_run) struct hp_run *loaded = NULL;
        struct hp_error *error =
            waiting->path && !database_failed ? read_back(waiting->path, &loaded) : NULL;
        struct hp_run *run = loaded ? loaded : waiting->run;
        if (run && !error && !database_failed)
            database_failed = (error = hp_store_put(store, &run, 1)) != NULL;
        if (error) {
            hp_error_destroy(failure);
            failure = error;
        }
        if (error || database_failed) {
            backlog->queue.items[kept++] = *waiting;
            continue;
        }
        if (run)
            stored(context, run);
        if (waiting->path)
            unlink(waiting->path);
        release(waiting);
    }
    backlog->queue.count = kept;
    return failure;
}
