// From a command line to a command's arguments.
#ifndef HP_CLI_ARGUMENTS_H
#define HP_CLI_ARGUMENTS_H

#include "cli/command.h"

struct hp_command_line {
    cJSON *args;
    enum hp_format format;
    char *output_path; // or NULL
    bool wants_help;   // then the rest is not validated
};

// The command's parameters, then those that every command takes. The caller frees `items`.
hp_params hp_command_params(const struct hp_command *command);

// `argv[0]` is skipped. Deinitialise `*out` whether or not it failed.
HP_MUST_USE struct hp_error *hp_command_line_parse(const struct hp_command *command, int argc,
                                                   char **argv, struct hp_command_line *out);
void hp_command_line_deinit(struct hp_command_line *line);

#endif
