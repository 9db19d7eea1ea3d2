// A command: its parameters, and a function that fills in options from them and calls measure/ and
// report/. Its flags, help, manual page and completions all come from this declaration.
#ifndef HP_CLI_COMMAND_H
#define HP_CLI_COMMAND_H

#include "base/param.h"
#include "report/answer.h"

struct hp_command_run {
    struct hp_call call;
    enum hp_format format;
    struct hp_outcome outcome;
    // Set in place of an answer by a command whose result is too long to hold.
    struct hp_error *(*stream)(const struct hp_command_run *run, struct hp_view *view);
};

struct hp_command {
    const char *name;
    const char *summary; // one line
    const char *details; // or NULL
    const struct hp_param *const *params;
    bool stores;
    unsigned formats; // besides text and JSON, unless it writes whole runs
    struct hp_error *(*run)(struct hp_command_run *run);
    void (*sign_off)(const struct hp_command_run *run,
                     struct hp_view *view); // ends its text; may be NULL
};

// In the order of the help, ending with NULL.
extern const struct hp_command *const hp_commands[];

// NOLINTBEGIN(bugprone-macro-parentheses): a name
#define HP_EACH_COMMAND(command)                                                                   \
    for (const struct hp_command *const *command = hp_commands; *command; command++)
// NOLINTEND(bugprone-macro-parentheses)

const struct hp_command *hp_command_find(const char *name);

static inline enum hp_format hp_command_default_format(const struct hp_command *command)
{
    return command->formats & HP_IN(HPRUN) ? HP_FORMAT_HPRUN : HP_FORMAT_TEXT;
}

static inline bool hp_command_has_format(const struct hp_command *command, enum hp_format format)
{
    unsigned plain = command->formats & HP_IN(HPRUN) ? 0 : HP_IN(TEXT) | HP_IN(JSON);
    return (command->formats | plain) >> format & 1;
}

// Commands and flags, for operations and parameters.
extern const struct hp_wording hp_cli_wording;

#endif
