// Per-thread utilisation from the text that ftrace, atrace and `trace-cmd report` print.
#ifndef HP_SAMPLER_IMPORT_FTRACE_TEXT_H
#define HP_SAMPLER_IMPORT_FTRACE_TEXT_H

#include "profile/utilisation.h"
#include "sampler/import/infile.h"

bool hp_ftrace_text_recognises(struct hp_cursor head);

// As hp_perfetto_read(), and by the same rules.
HP_MUST_USE struct hp_error *hp_ftrace_text_read(struct hp_infile *input, hp_notes *notes,
                                                 struct hp_utilisation **out);

#endif
