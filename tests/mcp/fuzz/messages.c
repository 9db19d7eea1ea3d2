// libFuzzer's entry into the message handler; docs/mcp.md says how to run it.
#include "tests/mcp/exchange.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct hp_mcp_server *server;
    server = server ? server : harmless_server();
    const char *fault =
        fault_in_reply(server, size % HP_MCP_REVISION_COUNT, (const char *)data, size);
    if (fault) {
        fprintf(stderr, "the reply is wrong: %s\n", fault);
        abort();
    }
    return 0;
}
