// Writing and enabling a systemd unit.
#ifndef HP_CLI_COMMANDS_SERVICE_H
#define HP_CLI_COMMANDS_SERVICE_H

#include "cli/command.h"
#include "cli/commands/unit.h"

extern const struct hp_param hp_param_service_name, hp_param_unit_dir, hp_param_preview;

// Completes `unit` with the database that the call selects, and answers. `secrets` is the text of
// an environment file, or NULL.
HP_MUST_USE struct hp_error *hp_service_install(struct hp_command_run *run, struct hp_unit unit,
                                                const char *secrets);

#endif
