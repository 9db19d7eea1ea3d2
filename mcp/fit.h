// Drawing a reply as data and as text, each within a number of bytes.
//
// The most rows that fit are found by bisection, and long strings lose their middles if few rows
// would be left. The reply says what was cut.
#ifndef HP_MCP_FIT_H
#define HP_MCP_FIT_H

#include "mcp/tools/tool.h"

HP_NEVER_NULL cJSON *hp_fit_data(const struct hp_reply *reply, size_t most_bytes);
HP_NEVER_NULL char *hp_fit_text(const struct hp_reply *reply, size_t most_bytes);

// Wide, without colour, and in the tool's words. The caller sets `out`.
struct hp_view hp_reply_view(const struct hp_reply *reply);

#endif
