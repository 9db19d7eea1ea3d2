// The sockets of a network namespace, by inode, from the tables in /proc.
#ifndef HP_SAMPLER_WAITS_SOCKETS_H
#define HP_SAMPLER_WAITS_SOCKETS_H

#include "base/map.h"

struct hp_socket {
    bool listens;
    bool was_accepted; // its other end is a client
    char name[128];    // its peer, or where it listens; "" if it has neither
};

// Zero knows nothing yet.
struct hp_sockets {
    uint64_t postponed; // how often a table was too recent to be read again
    struct hp_socket_table {
        HP_VEC(struct hp_socket) rows;
        struct hp_map by_inode;
        int64_t fresh_until_ns;
    } tables[5];
};

// The socket that a process has as `fd`, valid until the next call; or NULL. Tables are costly, so
// a new socket may be unknown for a while.
const struct hp_socket *hp_sockets_find(struct hp_sockets *sockets, pid_t pid, int fd,
                                        uint64_t inode);
void hp_sockets_deinit(struct hp_sockets *sockets);

#endif
