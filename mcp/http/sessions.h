// Sessions of the legacy revisions, which tell one client's request ids from another's. When there
// are too many, the one that has been idle longest ends. Safe on any thread.
#ifndef HP_MCP_HTTP_SESSIONS_H
#define HP_MCP_HTTP_SESSIONS_H

#include "mcp/limits.h"
#include "mcp/message.h"
#include "mcp/revision.h"
#include "profile/run.h"

struct hp_sessions {
    pthread_mutex_t lock;
    struct hp_mcp_session {
        char id[HP_RUN_ID_SIZE];
        enum hp_mcp_revision revision;
        int64_t used_ns; // 0 if the slot is free
    } slots[HP_MCP_MAX_SESSIONS];
};

// Remembers the peer's revision, and gives it a session.
void hp_sessions_open(struct hp_sessions *sessions, struct hp_mcp_peer *peer);

// Fills in the peer's session and revision, and with `close` ends the session. Returns false if
// there is no such session.
bool hp_sessions_use(struct hp_sessions *sessions, const char *id, bool close,
                     struct hp_mcp_peer *peer);

#endif
