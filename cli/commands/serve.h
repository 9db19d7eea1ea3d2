// What the commands that set up a server share with the one that is it.
#ifndef HP_CLI_COMMANDS_SERVE_H
#define HP_CLI_COMMANDS_SERVE_H

#include "base/param.h"

extern const struct hp_param hp_param_transport, hp_param_host, hp_param_port, hp_param_read_only,
    hp_param_no_auth;

// The caller frees it.
HP_NEVER_NULL char *hp_serve_url(const char *host, int port, const char *path);

#endif
