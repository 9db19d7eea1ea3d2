// A tool's result, or its failure, as text for a model.
#ifndef HP_MCP_TOOLS_WORDS_H
#define HP_MCP_TOOLS_WORDS_H

#include "report/answer.h"

// The finding, the run's id, the delegate's own text, and the notes.
hp_renderer hp_tool_write_text;

// The same for a tool that has no delegate's text to show.
hp_renderer hp_tool_write_brief;

// The first two and the last of those, for a tool that draws the middle itself. The notes are the
// warnings that `middle` lacks, what was cut, and the next step.
void hp_tool_write_lead(const struct hp_view *view, FILE *out);
void hp_tool_write_notes(const struct hp_view *view, FILE *out, const char *middle);

// A result's text, wide and without colour. The caller frees it, whether or not this failed.
HP_MUST_USE struct hp_error *hp_tool_render(const struct hp_op *op, const struct hp_call *call,
                                            const struct hp_result *result, char **out);

// What the result's delegate would print in `format`.
HP_MUST_USE struct hp_error *hp_tool_write_delegate(const struct hp_result *result,
                                                    enum hp_format format, FILE *out);

// Advice with tools and their parameters in place of commands and flags. The caller frees these
// three.
HP_NEVER_NULL char *hp_tool_reword(const char *advice);

// Message and reworded hint.
HP_NEVER_NULL char *hp_tool_describe_error(const struct hp_error *error);

// That, after the opening words by which callers of topdown-profiler know a failure.
HP_NEVER_NULL char *hp_tool_failure(const cJSON *args, const struct hp_error *error);

#endif
