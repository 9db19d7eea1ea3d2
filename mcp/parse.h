// Reading a client's JSON without the silent changes that cJSON alone would make.
#ifndef HP_MCP_PARSE_H
#define HP_MCP_PARSE_H

#include "base/json.h"

// Returns the tree, or NULL. `*problem` is a static text if anything is wrong, else NULL; a tree
// that comes with a problem is good only for finding the id to answer.
cJSON *hp_mcp_parse(const char *text, size_t size, const char **problem);

// An id or a progress token of such a tree as JSON text, exact however large. NULL unless it is a
// string or an integer. The caller frees it.
char *hp_mcp_id_text(const cJSON *id);

// The same for a message that is too long to read, if the id is near one of its ends.
char *hp_mcp_id_at_ends(const char *text, size_t size);

#endif
