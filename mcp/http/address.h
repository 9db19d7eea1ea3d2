// Where the server listens, and the names by which it may be reached. Checking names keeps a web
// page from reaching the server through its visitor's browser.
#ifndef HP_MCP_HTTP_ADDRESS_H
#define HP_MCP_HTTP_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

#include "base/error.h"

struct hp_address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
};

struct hp_site {
    const char *host; // as it was given
    struct hp_address address;
    char **allowed_hosts, **allowed_origins; // each ending with NULL
};

// Prefers IPv4, which is what most clients try for `localhost`.
HP_MUST_USE struct hp_error *hp_address_resolve(const char *host, struct hp_address *out);
bool hp_address_is_loopback(const struct hp_address *address);

// Gives a listening socket. A `*port` of 0 is replaced by the one that the kernel chose.
HP_MUST_USE struct hp_error *hp_site_listen(const struct hp_site *site, int *port, int *fd);

// These take a header's value, which may be NULL.
bool hp_site_accepts_host(const struct hp_site *site, const char *header);
bool hp_site_accepts_origin(const struct hp_site *site, const char *header);

#endif
