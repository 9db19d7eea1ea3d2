#include "mcp/http/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <strings.h>

#include "base/text.h"

// The host of `name`, `name:port` or `[v6]:port`; "" if anything else follows. The caller frees it.
static char *host_of(const char *authority)
{
    bool bracketed = *authority == '[';
    size_t length = strcspn(authority + bracketed, bracketed ? "]" : ":");
    const char *rest = authority + bracketed + length;
    rest += bracketed && *rest;
    rest += *rest == ':' ? 1 + strspn(rest + 1, "0123456789") : 0;
    return hp_strndup(authority + bracketed, *rest ? 0 : length);
}

struct hp_error *hp_address_resolve(const char *host, struct hp_address *out)
{
    HP_AUTO_FREE char *name = *host == '[' ? host_of(host) : hp_strdup(host);
    struct addrinfo *found;
    int code = getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code || !found)
        return hp_error_create(HP_ERROR_USAGE, "cannot listen on '%s': %s", host,
                               gai_strerror(code));
    const struct addrinfo *best = found;
    for (const struct addrinfo *other = found; other; other = other->ai_next)
        best = best->ai_family != AF_INET && other->ai_family == AF_INET ? other : best;
    memcpy(out, best->ai_addr, HP_MIN(best->ai_addrlen, sizeof(*out)));
    freeaddrinfo(found);
    return NULL;
}

bool hp_address_is_loopback(const struct hp_address *address)
{
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

struct hp_error *hp_site_listen(const struct hp_site *site, int *port, int *fd)
{
    struct hp_address address = site->address;
    in_port_t *field =
        address.any.sa_family == AF_INET ? &address.v4.sin_port : &address.v6.sin6_port;
    *field = htons(*port);
    socklen_t size = sizeof(address);
    HP_AUTO_FD int listener = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(listener, &address.any, size) < 0 || listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, &address.any, &size) < 0)
        return hp_error_hint(
            hp_error_from_errno(errno, "cannot listen on %s, port %d", site->host, *port),
            "choose another --host or --port; port 0 takes a free one");
    *port = ntohs(*field);
    *fd = hp_move_fd(&listener);
    return NULL;
}

static bool parse_literal(const char *name, struct hp_address *address)
{
    address->any.sa_family = strchr(name, ':') ? AF_INET6 : AF_INET;
    void *bytes = address->any.sa_family == AF_INET ? (void *)&address->v4.sin_addr
                                                    : (void *)&address->v6.sin6_addr;
    return inet_pton(address->any.sa_family, name, bytes) == 1;
}

static bool names_loopback(const char *name)
{
    struct hp_address address;
    return strcasecmp(name, "localhost") == 0 ||
           (parse_literal(name, &address) && hp_address_is_loopback(&address));
}

static bool is_listed(char *const *list, const char *name)
{
    while (*list && strcasecmp(*list, name) != 0)
        list++;
    return *list;
}

bool hp_site_accepts_host(const struct hp_site *site, const char *header)
{
    if (!header)
        return false;
    HP_AUTO_FREE char *name = host_of(header);
    if (names_loopback(name) || strcasecmp(name, site->host) == 0 ||
        is_listed(site->allowed_hosts, name) || is_listed(site->allowed_hosts, header))
        return true;
    // A literal address is no name that a stranger could point at us.
    char machine[HOST_NAME_MAX + 1];
    return !hp_address_is_loopback(&site->address) &&
           (parse_literal(name, &(struct hp_address){0}) ||
            (gethostname(machine, sizeof(machine)) == 0 && strcasecmp(name, machine) == 0));
}

bool hp_site_accepts_origin(const struct hp_site *site, const char *header)
{
    if (!header || is_listed(site->allowed_origins, header))
        return true;
    if (!hp_starts_with(header, "http://") && !hp_starts_with(header, "https://"))
        return false;
    HP_AUTO_FREE char *name = host_of(strchr(header, '/') + 2);
    return names_loopback(name);
}
