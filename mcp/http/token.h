// The bearer token that HTTP clients must show.
#ifndef HP_MCP_HTTP_TOKEN_H
#define HP_MCP_HTTP_TOKEN_H

#include <stdbool.h>

#include "base/error.h"

struct hp_token {
    char *secret; // NULL if authentication is off
    char *source; // the variable or file that it came from
};

// Whether TOPDOWN_AUTH_MODE turns authentication off. Fails for a mode that we lack.
HP_MUST_USE struct hp_error *hp_token_mode_is_none(bool *none);

// From `path` if that is not NULL; else from the environment, from topdown-profiler's key file, or
// from our own. A file of ours that is missing is created, with a random token.
HP_MUST_USE struct hp_error *hp_token_load(const char *path, struct hp_token *token);
void hp_token_deinit(struct hp_token *token);

// Keeps the token from the programs that we launch.
void hp_token_clear_environment(void);

// Checks an Authorization header, which may be NULL, in a time that does not reveal the secret.
bool hp_token_accepts(const struct hp_token *token, const char *header);

#endif
