// Where a result goes.
#ifndef HP_CLI_OUTPUT_H
#define HP_CLI_OUTPUT_H

#include "cli/command.h"

struct hp_output {
    int fd;           // a standard stream, or -1
    const char *path; // or NULL
    bool written;
};

// Without a path the result goes to `standard_fd`. The path may not be an input or the store.
HP_MUST_USE struct hp_error *hp_output_choose(const char *path, int standard_fd,
                                              const struct hp_command_run *run,
                                              struct hp_output *out);
HP_MUST_USE struct hp_error *hp_output_write(struct hp_output *output,
                                             const struct hp_command *command,
                                             const struct hp_command_run *run);

#endif
