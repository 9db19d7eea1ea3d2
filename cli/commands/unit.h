// The files of a systemd service that runs hotprof. Whatever the arguments hold, systemd reads it
// back as the same text. The caller frees the results.
#ifndef HP_CLI_COMMANDS_UNIT_H
#define HP_CLI_COMMANDS_UNIT_H

#include "base/param.h"

struct hp_unit {
    const char *description, *command;
    const struct hp_param *const *params;         // of the command
    const cJSON *args;                            // for those
    const char *database_file, *environment_file; // each may be NULL
};

HP_NEVER_NULL char *hp_unit_text(const char *program, const struct hp_unit *unit);

// Adds a variable to the text of an environment file, which may be NULL. Secrets go there, since
// anyone can read a unit and its command line.
void hp_unit_add_variable(char **environment, const char *name, const char *value);

// Whether this is a unit for that command: ours, or topdown-profiler's.
bool hp_unit_runs(const char *text, const char *command);

#endif
