// The revisions of the protocol, oldest first.
#ifndef HP_MCP_REVISION_H
#define HP_MCP_REVISION_H

#include <stdbool.h>

#include "base/text.h"

enum hp_mcp_revision {
    HP_MCP_2024_11_05,
    HP_MCP_2025_03_26, // the only one with batches
    HP_MCP_2025_06_18, // brought structured content
    HP_MCP_2025_11_25, // the last with a handshake
    HP_MCP_2026_07_28,
    HP_MCP_REVISION_COUNT,
};

#define HP_MCP_META(name) "io.modelcontextprotocol/" name

static const char *const hp_mcp_revision_names[HP_MCP_REVISION_COUNT] = {
    "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"};

// Writes `*out` only if `name` is known.
static inline bool hp_mcp_revision_find(const char *name, enum hp_mcp_revision *out)
{
    size_t index = hp_text_index(name, hp_mcp_revision_names, HP_MCP_REVISION_COUNT);
    if (index < HP_MCP_REVISION_COUNT)
        *out = index;
    return index < HP_MCP_REVISION_COUNT;
}

// Whether each request stands alone, with no handshake or session.
static inline bool hp_mcp_is_modern(enum hp_mcp_revision revision)
{
    return revision > HP_MCP_2025_11_25;
}

#endif
