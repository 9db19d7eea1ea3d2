// What differs when output goes to a terminal: width, colour and a progress line.
#ifndef HP_CLI_TERMINAL_H
#define HP_CLI_TERMINAL_H

#include "base/note.h"
#include "base/progress.h"
#include "report/view.h"

// With its width, colour and wording set.
struct hp_view hp_terminal_view(int fd);

// Draws on stderr if that is a terminal with us in the foreground; else reports nothing.
struct hp_progress hp_terminal_progress(void);

void hp_terminal_write_error(const struct hp_error *error);

void hp_terminal_write_notes(const hp_notes *notes);

#endif
