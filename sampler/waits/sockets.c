#include "sampler/waits/sockets.h"

#include <arpa/inet.h>
#include <sys/xattr.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

enum {
    TCP_LISTENING = 0x0a,
    UNIX_ACCEPTS = 0x10000,
    // A table is not read again before this many times its cost have passed.
    REST_FACTOR = 20,
    MOST_FIELDS = 10,
};

// As the kernel names a socket's protocol, by its start.
static const struct protocol {
    const char *name, *file;
} protocols[] = {
    {"TCPv6", "tcp6"}, {"TCP", "tcp"}, {"UDPv6", "udp6"}, {"UDP", "udp"}, {"UNIX", "unix"}};

// The last field keeps the rest of the line. Those that it lacks are "".
static void split(char *line, char **fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fields[i] = line += strspn(line, " ");
        line += strcspn(line, " ");
        if (*line && i + 1 < count)
            *line++ = '\0';
    }
}

static unsigned port_of(const char *address)
{
    const char *colon = strchr(address, ':');
    return colon ? strtoul(colon + 1, NULL, 16) : 0;
}

// An address is printed as 32-bit words in hexadecimal, then a colon and the port.
static void name_address(const char *protocol, const char *address, struct hp_socket *out)
{
    uint32_t words[4] = {0};
    size_t count = HP_MIN(strcspn(address, ":") / 8, HP_COUNT(words));
    for (size_t i = 0; i < count; i++) {
        char digits[9] = {0};
        words[i] = strtoul(memcpy(digits, address + 8 * i, 8), NULL, 16);
    }
    char host[INET6_ADDRSTRLEN];
    inet_ntop(count == 1 ? AF_INET : AF_INET6, words, host, sizeof(host));
    snprintf(out->name, sizeof(out->name), count == 1 ? "%.3s %s:%u" : "%.3s [%s]:%u", protocol,
             host, port_of(address));
}

// A line is `slot local remote state queues timer retries uid timeout inode`. Listeners come first.
static uint64_t read_inet(const char *protocol, char *line, struct hp_map *listened,
                          struct hp_socket *out)
{
    char *fields[MOST_FIELDS];
    split(line, fields, MOST_FIELDS);
    out->listens = strtoul(fields[3], NULL, 16) == TCP_LISTENING || !port_of(fields[2]);
    if (out->listens)
        hp_map_put(listened, port_of(fields[1]), 0, true);
    out->was_accepted = !out->listens && hp_map_get(listened, port_of(fields[1]), 0);
    name_address(protocol, fields[out->listens ? 1 : 2], out);
    return strtoull(fields[9], NULL, 10);
}

// A line is `slot references protocol flags type state inode path`. Only a server's end has a path.
static uint64_t read_unix(char *line, struct hp_socket *out)
{
    char *fields[8];
    split(line, fields, HP_COUNT(fields));
    out->listens = strtoul(fields[3], NULL, 16) & UNIX_ACCEPTS;
    out->was_accepted = !out->listens && *fields[7];
    if (*fields[7])
        snprintf(out->name, sizeof(out->name), "unix %s", fields[7]);
    return strtoull(fields[6], NULL, 10);
}

static void read_table(struct hp_socket_table *table, pid_t pid, const char *file)
{
    int64_t began_ns = hp_clock_ns(CLOCK_THREAD_CPUTIME_ID); // being preempted is no cost
    HP_AUTO_FREE char *text = hp_read_file(NULL, "/proc/%d/net/%s", pid, file);
    HP_SCOPED(hp_map_deinit) struct hp_map listened = {0};
    table->rows.count = 0;
    hp_map_deinit(&table->by_inode);
    table->by_inode = (struct hp_map){0};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        struct hp_socket socket = {0};
        uint64_t inode = hp_equal(file, "unix") ? read_unix(line, &socket)
                                                : read_inet(file, line, &listened, &socket);
        if (inode)
            hp_map_put(&table->by_inode, inode, 0, HP_PUSH(table->rows, socket) + 1);
    }
    table->fresh_until_ns =
        hp_now_ns() + REST_FACTOR * (hp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns);
}

static const struct hp_socket *look_up(const struct hp_socket_table *table, uint64_t inode)
{
    uint64_t row = hp_map_get(&table->by_inode, inode, 0);
    return row ? &table->rows.items[row - 1] : NULL;
}

const struct hp_socket *hp_sockets_find(struct hp_sockets *sockets, pid_t pid, int fd,
                                        uint64_t inode)
{
    const struct hp_socket *known = NULL;
    for (size_t i = 0; i < HP_COUNT(protocols) && !known; i++)
        known = look_up(&sockets->tables[i], inode);
    if (known)
        return known;
    char protocol[32] = {0};
    HP_AUTO_FREE char *path = hp_format("/proc/%d/fd/%d", pid, fd);
    getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
    for (size_t i = 0; i < HP_COUNT(protocols); i++) {
        if (!hp_starts_with(protocol, protocols[i].name))
            continue;
        if (hp_now_ns() >= sockets->tables[i].fresh_until_ns)
            read_table(&sockets->tables[i], pid, protocols[i].file);
        else
            sockets->postponed++;
        return look_up(&sockets->tables[i], inode);
    }
    return NULL;
}

void hp_sockets_deinit(struct hp_sockets *sockets)
{
    for (size_t i = 0; i < HP_COUNT(sockets->tables); i++) {
        free(sockets->tables[i].rows.items);
        hp_map_deinit(&sockets->tables[i].by_inode);
    }
}
