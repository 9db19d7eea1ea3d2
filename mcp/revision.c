#include "mcp/revision.h"

#include "base/text.h"

const char *const hp_mcp_revision_names[HP_MCP_REVISION_COUNT] = {
    "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"};

bool hp_mcp_revision_find(const char *name, enum hp_mcp_revision *out)
{
    for (int i = 0; i < HP_MCP_REVISION_COUNT; i++) {
        if (hp_equal(hp_mcp_revision_names[i], name)) {
            *out = i;
            return true;
        }
    }
    return false;
}
