// Runs on their way to a database that may be down. While they wait they are in files, which the
// next agent for the same database takes over.
#ifndef HP_MEASURE_AGENT_BACKLOG_H
#define HP_MEASURE_AGENT_BACKLOG_H

#include "profile/run.h"

// Has one or the other.
struct hp_waiting_run {
    char *path;
    struct hp_run *run;
};

struct hp_backlog {
    const char *database;
    char *ending; // of the names of files that are meant for this database
    HP_VEC(struct hp_waiting_run) queue;
};

// `database` is as hp_store_open() takes it, and must outlive the backlog. Fails only if that names
// no database at all.
HP_MUST_USE struct hp_error *hp_backlog_create(const char *database, struct hp_backlog **out);
void hp_backlog_destroy(struct hp_backlog *backlog);
HP_DEFINE_CLEANUP(hp_backlog, hp_backlog_destroy)

// Takes the run, and saves it to a file. If that fails the run still waits, but only in memory.
HP_MUST_USE struct hp_error *hp_backlog_add(struct hp_backlog *backlog, struct hp_run *run);

// Stores what waits, and tells `stored` of each run. What cannot be stored goes on waiting.
HP_MUST_USE struct hp_error *hp_backlog_flush(struct hp_backlog *backlog,
                                              void (*stored)(void *, const struct hp_run *),
                                              void *context);

#endif
