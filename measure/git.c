#include "measure/git.h"

#include <sys/stat.h>

#include "base/text.h"
#include "profile/run.h"

enum {
    MOST_SYMBOLIC_HOPS = 5 // as in git
};

// NULL unless it is a regular file: opening a pipe would wait for ever.
static FILE *open_regular(const char *directory, const char *name)
{
    HP_AUTO_FREE char *path = hp_format("%s/%s", directory, name);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

static char *first_line(const char *directory, const char *name)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = open_regular(directory, name);
    char line[4096];
    return file && fgets(line, sizeof(line), file) ? hp_strdup(hp_trim(line)) : NULL;
}

static char *resolve_path(const char *base, const char *path)
{
    return *path == '/' ? hp_strdup(path) : hp_format("%s/%s", base, path);
}

// In a linked worktree or a submodule, .git is a file that names the directory.
static char *find_git_directory(const char *start)
{
    HP_AUTO_FREE char *directory = realpath(start, NULL);
    for (char *end = directory ? strchr(directory, '\0') : NULL; end;
         end = strrchr(directory, '/')) {
        *end = '\0';
        HP_AUTO_FREE char *head = first_line(directory, ".git/HEAD");
        if (head)
            return hp_format("%s/.git", directory);
        HP_AUTO_FREE char *link = first_line(directory, ".git");
        if (link && hp_starts_with(link, "gitdir:"))
            return resolve_path(directory, hp_trim(link + strlen("gitdir:")));
    }
    return NULL;
}

static char *packed_ref(const char *common, const char *name)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = open_regular(common, "packed-refs");
    for (char line[4096]; file && fgets(line, sizeof(line), file);) {
        char *rest = line, *hash = strsep(&rest, " ");
        if (rest && hp_equal(hp_trim(rest), name))
            return hp_strdup(hash);
    }
    return NULL;
}

struct hp_git_head hp_git_head_read(const char *directory)
{
    struct hp_git_head head = {0};
    HP_AUTO_FREE char *git = find_git_directory(directory);
    if (!git)
        return head;
    HP_AUTO_FREE char *shared = first_line(git, "commondir");
    HP_AUTO_FREE char *common = resolve_path(git, shared ? shared : ".");
    HP_AUTO_FREE char *value = first_line(git, "HEAD");
    for (int hop = 0; value && hp_starts_with(value, "ref:") && hop < MOST_SYMBOLIC_HOPS; hop++) {
        HP_AUTO_FREE char *symbolic = HP_MOVE(value);
        const char *name = hp_trim(symbolic + strlen("ref:"));
        // A repository that keeps its references in a reftable has this placeholder for HEAD.
        if (hp_starts_with(name, "refs/heads/") && !hp_equal(name, "refs/heads/.invalid")) {
            free(head.branch);
            head.branch = hp_strdup(name + strlen("refs/heads/"));
        }
        value = first_line(common, name);
        value = value ? value : packed_ref(common, name);
    }
    head.commit = value && hp_git_is_hash(value) ? HP_MOVE(value) : NULL;
    return head;
}

void hp_git_head_deinit(struct hp_git_head *head)
{
    free(head->branch);
    free(head->commit);
}
