// One measurement: what ran, how it ended, and what was measured.
#ifndef HP_PROFILE_RUN_H
#define HP_PROFILE_RUN_H

#include "base/json.h"
#include "profile/profile.h"

enum hp_ending {
    HP_ENDING_UNKNOWN,   // imported, or an attached process that went away
    HP_ENDING_EXITED,    // `ending_code` is the exit status
    HP_ENDING_SIGNALLED, // `ending_code` is the signal
    HP_ENDING_TIME_LIMIT,
    HP_ENDING_INTERRUPTED,
};

// A named number that runs can be searched by.
struct hp_metric {
    char *name, *unit;
    double value; // NaN if it was not measured
};

enum {
    HP_RUN_ID_SIZE = 37
};

struct hp_run {
    char id[HP_RUN_ID_SIZE]; // a UUID
    char *kind;              // the command that made it: record, collect, import, bench
    char *command;           // what was measured, for people
    char *process_name;
    int64_t started_ns; // since the epoch
    double wall_seconds;
    double cpu_seconds; // NaN if unknown
    bool system_wide;
    enum hp_ending ending;
    int ending_code;
    bool labelled; // it has its automatic labels, which describe where it was made
    bool stored;   // it is in the database, where its id finds it

    // How samples were taken; 0 if unknown.
    unsigned rate_hz, stack_bytes;

    cJSON *labels;   // an object of strings
    cJSON *warnings; // an array of strings: what went wrong while measuring, with the fix
    cJSON *sections; // an object with a member for each kind of measurement besides samples
    HP_VEC(struct hp_metric) metrics;
    struct hp_profile *profile; // NULL if nothing was sampled
};

// A run with a new id that starts now.
HP_NEVER_NULL struct hp_run *hp_run_create(const char *kind, const char *command,
                                           const char *process_name);
void hp_run_destroy(struct hp_run *run);
HP_DEFINE_CLEANUP(hp_run, hp_run_destroy)

void hp_run_new_id(char id[HP_RUN_ID_SIZE]);
void hp_run_add_metric(struct hp_run *run, const char *name, double value, const char *unit);

#endif
