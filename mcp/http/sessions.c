#include "mcp/http/sessions.h"

#include "base/clock.h"

void hp_sessions_open(struct hp_sessions *sessions, struct hp_mcp_peer *peer)
{
    hp_run_new_id(peer->session);
    HP_LOCK(&sessions->lock);
    struct hp_mcp_session *oldest = sessions->slots;
    for (size_t i = 0; i < HP_COUNT(sessions->slots) && oldest->used_ns; i++)
        oldest = sessions->slots[i].used_ns < oldest->used_ns ? &sessions->slots[i] : oldest;
    *oldest = (struct hp_mcp_session){.revision = peer->revision, .used_ns = hp_now_ns()};
    memcpy(oldest->id, peer->session, sizeof(oldest->id));
}

bool hp_sessions_use(struct hp_sessions *sessions, const char *id, bool close,
                     struct hp_mcp_peer *peer)
{
    bool found = false;
    HP_LOCK(&sessions->lock);
    for (size_t i = 0; i < HP_COUNT(sessions->slots) && !found; i++) {
        struct hp_mcp_session *session = &sessions->slots[i];
        found = session->used_ns && hp_equal(session->id, id);
        if (!found)
            continue;
        session->used_ns = close ? 0 : hp_now_ns();
        peer->revision = session->revision;
        memcpy(peer->session, session->id, sizeof(peer->session));
    }
    return found;
}
