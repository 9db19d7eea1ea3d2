// Where a result goes. A file is opened before the work, so that a bad path costs no measurement,
// and is replaced only when there is a result.
#ifndef HP_CLI_OUTPUT_H
#define HP_CLI_OUTPUT_H

#include "cli/command.h"

struct hp_output {
    int fd;
    const char *path; // NULL for a standard stream
    bool created, written;
};

// Without a path the result goes to `standard_fd`.
HP_MUST_USE struct hp_error *hp_output_open(const char *path, int standard_fd,
                                            enum hp_format format, struct hp_output *out);
HP_MUST_USE struct hp_error *hp_output_write(struct hp_output *output,
                                             const struct hp_command *command,
                                             const struct hp_command_run *run);
void hp_output_deinit(struct hp_output *output);

#endif
