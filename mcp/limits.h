// What a client may ask of the server. docs/mcp.md states each of these.
#ifndef HP_MCP_LIMITS_H
#define HP_MCP_LIMITS_H

enum {
    HP_MCP_MAX_MESSAGE_BYTES = 1 << 20,
    HP_MCP_MAX_DEPTH = 64,
    HP_MCP_MAX_VALUES = 10000, // in one message
    HP_MCP_MAX_BATCH = 100,
    HP_MCP_MAX_WAITING_CALLS = 128,
    HP_MCP_MAX_UNFINISHED_JOBS = 64,
    HP_MCP_KEPT_ANSWERS = 32,
    HP_MCP_MAX_CONNECTIONS = 128,
    HP_MCP_MAX_SESSIONS = 1024,
    HP_MCP_IDLE_SECONDS = 30,
};

#endif
