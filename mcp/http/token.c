#include "mcp/http/token.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"

enum {
    RANDOM_BYTES = 32
};

static const char *const variables[] = {"HOTPROF_MCP_TOKEN", "TOPDOWN_API_KEY"};

// Without the white space around it; "" if it is not set. The caller frees it.
static char *read_variable(const char *name)
{
    const char *value = getenv(name);
    HP_AUTO_FREE char *copy = hp_strdup(value ? value : "");
    return hp_strdup(hp_trim(copy));
}

struct hp_error *hp_token_mode_is_none(bool *none)
{
    HP_AUTO_FREE char *mode = read_variable("TOPDOWN_AUTH_MODE");
    *none = strcasecmp(mode, "none") == 0;
    if (*none || !*mode || strcasecmp(mode, "api-key") == 0)
        return NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED, "TOPDOWN_AUTH_MODE=%s is not supported", mode),
        "use api-key; for OAuth, put a reverse proxy that checks it in front");
}

// Written under another name first, so that a server starting beside us never reads it empty.
static struct hp_error *generate(const char *path)
{
    HP_TRY(hp_make_parents(path, 0700));
    uint8_t random[RANDOM_BYTES];
    if (getrandom(random, sizeof(random), 0) != sizeof(random))
        return hp_error_from_errno(errno, "cannot make a random token");
    HP_AUTO_FREE char *secret = hp_text_hex(random, sizeof(random));
    HP_AUTO_FREE char *draft = hp_format("%s.XXXXXX", path);
    HP_AUTO_FD int fd = mkostemp(draft, O_CLOEXEC); // with mode 0600
    bool written =
        fd >= 0 && dprintf(fd, "%s\n", secret) > 0 && (link(draft, path) == 0 || errno == EEXIST);
    struct hp_error *error = written ? NULL : hp_error_from_errno(errno, "cannot write '%s'", path);
    if (fd >= 0)
        unlink(draft);
    return error;
}

static struct hp_error *read_token_file(const char *path, struct hp_token *token)
{
    if (access(path, F_OK) < 0)
        HP_TRY(generate(path));
    struct stat status;
    HP_AUTO_FREE char *text = stat(path, &status) == 0 ? hp_read_file(NULL, "%s", path) : NULL;
    if (!text)
        return hp_error_from_errno(errno, "cannot read the token in '%s'", path);
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        return hp_error_hint(
            hp_error_create(HP_ERROR_DENIED, "other users have access to the token in '%s'", path),
            "`chmod 600` it, or delete it to get a new one");
    token->secret = hp_strdup(hp_trim(text + (hp_starts_with(text, "\uFEFF") ? 3 : 0)));
    token->source = hp_strdup(path);
    if (!*token->secret)
        return hp_error_hint(hp_error_create(HP_ERROR_CORRUPT, "'%s' holds no token", path),
                             "delete it to get a new one");
    return NULL;
}

struct hp_error *hp_token_load(const char *path, struct hp_token *token)
{
    if (path)
        return read_token_file(path, token);
    for (size_t i = 0; i < HP_COUNT(variables); i++) {
        HP_AUTO_FREE char *secret = read_variable(variables[i]);
        if (*secret) {
            *token = (struct hp_token){HP_MOVE(secret), hp_format("$%s", variables[i])};
            return NULL;
        }
    }
    const char *home = getenv("HOME"), *config = getenv("XDG_CONFIG_HOME");
    bool has_config = config && *config;
    if (!home && !has_config)
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED, "there is no HOME to keep a token in"),
            "set %s, or name a file with --token-file", variables[0]);
    HP_AUTO_FREE char *theirs = home ? hp_format("%s/.topdown/api_key", home) : NULL;
    HP_AUTO_FREE char *ours = hp_format("%s%s/hotprof/mcp-token", has_config ? config : home,
                                        has_config ? "" : "/.config");
    return read_token_file(theirs && access(theirs, F_OK) == 0 ? theirs : ours, token);
}

void hp_token_deinit(struct hp_token *token)
{
    free(token->secret);
    free(token->source);
}

void hp_token_clear_environment(void)
{
    for (size_t i = 0; i < HP_COUNT(variables); i++)
        unsetenv(variables[i]);
}

bool hp_token_accepts(const struct hp_token *token, const char *header)
{
    static const char scheme[] = "Bearer ";
    if (!token->secret)
        return true;
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return false;
    HP_AUTO_FREE char *copy = hp_strdup(header + strlen(scheme));
    const char *shown = hp_trim(copy);
    size_t secret_length = strlen(token->secret), shown_length = strlen(shown);
    volatile size_t difference = secret_length ^ shown_length;
    for (size_t i = 0; i < shown_length; i++)
        difference |= (unsigned char)(shown[i] ^ token->secret[i % secret_length]);
    return difference == 0;
}
