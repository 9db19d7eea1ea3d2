// The files of a systemd service that runs the agent. Whatever the arguments hold, systemd reads
// it back as the same text. The caller frees the results.
#ifndef HP_CLI_COMMANDS_UNIT_H
#define HP_CLI_COMMANDS_UNIT_H

#include "base/json.h"

// `args` are those of HP_AGENT_PARAMS. Give the SQLite file, or else the path of the environment
// file that names the database.
HP_NEVER_NULL char *hp_unit_text(const char *program, const cJSON *args, const char *database_file,
                                 const char *environment_file);

// The environment file for a PostgreSQL address. That may hold a password, and anyone can read a
// unit and its command line.
HP_NEVER_NULL char *hp_unit_environment(const char *address);

// Whether this is a unit for an agent: ours, or topdown-profiler's.
bool hp_unit_is_for_agent(const char *text);

#endif
