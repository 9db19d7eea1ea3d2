#include "measure/runtimes.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/runtimes/go/stacks.h"

enum {
    READ_BYTES = 4096,
    CLOCK_SLACK_MS = 20 // file times come from a coarse clock
};

static const char *directory_of(const struct hp_launch_options *options)
{
    return options->directory ? options->directory : ".";
}

// The value that the program will see, or "".
static const char *variable(const struct hp_launch_options *options, const char *name)
{
    const char *value = getenv(name);
    for (char *const *entry = options->environment; entry && *entry; entry++)
        if (hp_starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            value = *entry + strlen(name) + 1;
    return value ? value : "";
}

// The file that exec would run for a word of the command, or NULL.
static char *find_program(const struct hp_launch_options *options, const char *word)
{
    HP_AUTO_FREE char *folders = hp_strdup(strchr(word, '/') ? "" : variable(options, "PATH"));
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        HP_AUTO_FREE char *path = hp_format("%s%s%s", folder, *folder ? "/" : "", word);
        HP_AUTO_FREE char *whole =
            *path == '/' ? hp_strdup(path) : hp_format("%s/%s", directory_of(options), path);
        if (access(whole, X_OK) == 0)
            return HP_MOVE(whole);
    }
    return NULL;
}

bool hp_target_may_run_go(const struct hp_target_options *options, const struct hp_target *target)
{
    if (target->kind == HP_TARGET_SYSTEM || target->by_cgroup)
        return true;
    if (target->kind == HP_TARGET_LAUNCHED) {
        HP_AUTO_FREE char *path = find_program(&options->launch, options->launch.argv[0]);
        return path && hp_go_may_run(path);
    }
    HP_EACH (pid, target->pids) {
        HP_AUTO_FREE char *path = hp_format("/proc/%d/exe", *pid);
        if (hp_go_may_run(path))
            return true;
    }
    return false;
}

static void read_start(const char *path, char text[READ_BYTES])
{
    HP_AUTO_FD int fd = path ? hp_open_regular(-1, path) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, text, READ_BYTES - 1);
    text[HP_MAX(size, 0)] = '\0';
}

static bool mentions_node(const char *text)
{
    static const char *const programs[] = {"node", "nodejs", "npm", "npx", "yarn", "pnpm"};
    HP_AUTO_FREE char *copy = hp_strdup(text);
    for (char *rest = copy, *word; (word = strsep(&rest, " \t\r\n;&|()\"'"));)
        if (hp_text_index(hp_basename(word), programs, HP_COUNT(programs)) < HP_COUNT(programs))
            return true;
    return false;
}

// Other programs get the environment that they would have without us.
static bool needs_options(const struct hp_launch_options *options)
{
    char script[READ_BYTES];
    HP_AUTO_FREE char *path = find_program(options, options->argv[0]), *all = NULL;
    read_start(path, script);
    HP_AUTO_FREE char *command = hp_text_command(options->argv);
    hp_append(&all, "%s %s", command, hp_starts_with(script, "#!") ? script : "");
    bool runs_node = mentions_node(all);
    hp_append(&all, " %s", variable(options, "NODE_OPTIONS"));
    // With our options, V8's own profiler can deadlock when it stops.
    return runs_node && !strstr(all, "--perf-basic-prof") && !strstr(all, "--perf_basic_prof") &&
           !strstr(all, "--cpu-prof");
}

// Newer V8s open a log in the working directory, and failing that write it to standard output. Only
// the command line can send it elsewhere.
static bool keep_log_off_output(struct hp_node_launch *launch, struct hp_launch_options *options)
{
    if (access(directory_of(options), W_OK) == 0)
        return true;
    if (!hp_starts_with(hp_basename(options->argv[0]), "node") || !mentions_node(options->argv[0]))
        return false;
    HP_PUSH(launch->argv, options->argv[0]);
    HP_PUSH(launch->argv, (char *)"--logfile=+"); // a temporary file
    HP_PUSH(launch->argv, (char *)"--no-logfile-per-isolate");
    for (char *const *word = options->argv + 1; *word; word++)
        HP_PUSH(launch->argv, *word);
    HP_PUSH(launch->argv, NULL);
    options->argv = launch->argv.items;
    return true;
}

void hp_node_launch_prepare(struct hp_node_launch *launch, struct hp_launch_options *options)
{
    if (!options->argv || !options->argv[0] || !needs_options(options) ||
        !keep_log_off_output(launch, options))
        return;
    const char *own = variable(options, "NODE_OPTIONS");
    launch->setting = hp_format(
        "NODE_OPTIONS=--perf-basic-prof-only-functions --interpreted-frames-native-stack%s%s",
        *own ? " " : "", own);
    for (char *const *entry = options->environment; entry && *entry; entry++)
        HP_PUSH(launch->environment, *entry);
    HP_PUSH(launch->environment, launch->setting);
    HP_PUSH(launch->environment, NULL);
    options->environment = launch->environment.items;
    launch->began_ns = hp_clock_ns(CLOCK_REALTIME) - CLOCK_SLACK_MS * HP_NS_PER_MS;
}

static bool is_new(const struct hp_node_launch *launch, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           hp_timespec_ns(status.st_mtim) >= launch->began_ns;
}

// A log that the user asked for, as with --prof, goes on after its two lines of heading.
static void remove_logs(const struct hp_node_launch *launch, const char *directory, uint32_t pid)
{
    HP_AUTO_FREE char *ending = hp_format("-%u-v8.log", pid);
    DIR *folder = directory ? opendir(directory) : NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!hp_starts_with(entry->d_name, "isolate-") || !hp_ends_with(entry->d_name, ending))
            continue;
        HP_AUTO_FREE char *path = hp_format("%s/%s", directory, entry->d_name);
        char text[READ_BYTES];
        read_start(path, text);
        if (is_new(launch, path) && !strstr(text, "\nshared-library,") &&
            !strstr(text, "\ncode-creation,"))
            unlink(path);
    }
    if (folder)
        closedir(folder);
}

static bool is_map_of_v8(const char *path)
{
    char text[READ_BYTES];
    read_start(path, text);
    return !*text || strstr(text, " Builtin:") || strstr(text, " node:");
}

void hp_node_launch_clear(const struct hp_node_launch *launch,
                          const struct hp_launch_options *options, const struct hp_profile *profile)
{
    HP_EACH (module, profile->modules) {
        uint32_t pid = module->evidence.pid;
        HP_AUTO_FREE char *map = hp_format("/tmp/perf-%u.map", pid);
        if (!launch->setting || !pid || !is_new(launch, map) || !is_map_of_v8(map))
            continue;
        unlink(map);
        remove_logs(launch, directory_of(options), pid);
        remove_logs(launch, module->evidence.directory, pid);
    }
}

void hp_node_launch_deinit(struct hp_node_launch *launch)
{
    free(launch->setting);
    free(launch->environment.items);
    free(launch->argv.items);
}
