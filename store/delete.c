#include "store/delete.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"

enum {
    FIRST_BATCH_ROWS = 16,
    BATCH_MS = 250,
    // SQLite has no queue: one who waits for the lock tries again every 100 ms.
    WORK_MS = 750,
    REST_MS = 120,
};

static struct hp_error *delete_batch(const struct hp_sql *sql, const struct hp_value *ids,
                                     size_t count)
{
    HP_SCOPED(hp_statement_deinit) struct hp_statement statement = {0};
    hp_statement_add(&statement, "DELETE FROM hotprof_runs WHERE id IN ", NULL);
    hp_statement_add_tuple(&statement, ids, count);
    HP_TRY(hp_sql_script(sql, sql->driver->begin_writing));
    return hp_sql_finish(sql, hp_sql_run(sql, &statement, NULL));
}

// With no journal on the disk, an end in the middle of the commit would damage the database, so
// signals wait. Takes `full`, the error that led here.
static struct hp_error *delete_without_room(const struct hp_sql *sql, const struct hp_value *ids,
                                            size_t count, struct hp_error *full)
{
    if (!sql->driver->spare_disk || !sql->driver->spare_disk(sql->connection, true))
        return hp_error_hint(full, "this database needs some free room even to delete: remove "
                                   "another file first");
    hp_error_destroy(full);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct hp_error *error = delete_batch(sql, ids, count);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sql->driver->spare_disk(sql->connection, false);
    return error;
}

struct hp_error *hp_delete_runs(const struct hp_sql *sql, const hp_values *ids)
{
    int64_t rested_ns = hp_now_ns();
    for (size_t done = 0, rows = FIRST_BATCH_ROWS; done < ids->count;) {
        if (hp_now_ns() - rested_ns > WORK_MS * HP_NS_PER_MS) {
            usleep(REST_MS * 1000);
            rested_ns = hp_now_ns();
        }
        int64_t began_ns = hp_now_ns();
        rows = HP_MIN(rows, ids->count - done);
        struct hp_error *error = delete_batch(sql, ids->items + done, rows);
        if (error && error->errnum == ENOSPC) {
            rows = HP_MIN(rows, FIRST_BATCH_ROWS);
            error = delete_without_room(sql, ids->items + done, rows, error);
        }
        if (error)
            return done ? hp_error_context(error, "after %zu of %zu runs were deleted", done,
                                           ids->count)
                        : error;
        done += rows;
        // Runs differ a thousandfold in size.
        rows = hp_now_ns() - began_ns < BATCH_MS * HP_NS_PER_MS
                   ? HP_MIN(2 * rows, HP_SQL_BATCH_ROWS)
                   : (rows + 1) / 2;
    }
    return NULL;
}
