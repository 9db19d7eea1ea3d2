#include "sampler/processes.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"

// Field numbers of /proc/PID/stat, from proc(5).
enum {
    STAT_PARENT = 4,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_CHILD_USER,
    STAT_CHILD_SYSTEM,
    STAT_IGNORED = 33
};

bool hp_process_read_status(pid_t pid, struct hp_process_status *out)
{
    HP_AUTO_FREE char *text = hp_read_file(NULL, "/proc/%d/stat", pid);
    char *name = text ? strchr(text, '(') : NULL, *next = name ? strrchr(name, ')') : NULL;
    if (!next || strlen(next) < 3)
        return false;
    snprintf(out->name, sizeof(out->name), "%.*s", (int)(next - name - 1), name + 1);
    out->state = next[2];
    next += 3;
    unsigned long long field[STAT_IGNORED + 1];
    for (int i = STAT_PARENT; i <= STAT_IGNORED; i++)
        field[i] = strtoull(next, &next, 10);

    double ticks_per_second = sysconf(_SC_CLK_TCK);
    out->parent = field[STAT_PARENT];
    out->ignores_interrupt = field[STAT_IGNORED] >> (SIGINT - 1) & 1;
    out->user_seconds = (field[STAT_USER] + field[STAT_CHILD_USER]) / ticks_per_second;
    out->system_seconds = (field[STAT_SYSTEM] + field[STAT_CHILD_SYSTEM]) / ticks_per_second;
    return true;
}

static hp_pids numbered_entries(const char *path)
{
    hp_pids pids = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return pids;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            HP_PUSH(pids, strtol(entry->d_name, NULL, 10));
    closedir(directory);
    return pids;
}

hp_pids hp_all_processes(void)
{
    return numbered_entries("/proc");
}

hp_pids hp_process_threads(pid_t pid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/task", pid);
    return numbered_entries(path);
}

bool hp_pids_contain(const hp_pids *pids, pid_t pid)
{
    HP_EACH (known, *pids)
        if (*known == pid)
            return true;
    return false;
}

// A process whose main thread has ended shows as a zombie while its other threads run.
static bool read_if_alive(pid_t pid, struct hp_process_status *status)
{
    if (!hp_process_read_status(pid, status))
        return false;
    if (status->state != 'Z')
        return true;
    HP_AUTO_VEC hp_pids threads = hp_process_threads(pid);
    return threads.count > 1;
}

hp_pids hp_process_descendants(pid_t ancestor, const hp_pids *except)
{
    HP_AUTO_VEC hp_pids all = hp_all_processes();
    HP_AUTO_FREE pid_t *parents = hp_alloc(all.count, sizeof(*parents));
    for (size_t i = 0; i < all.count; i++) {
        struct hp_process_status status;
        if (!hp_pids_contain(except, all.items[i]) && read_if_alive(all.items[i], &status))
            parents[i] = status.parent;
    }
    hp_pids found = {0};
    for (size_t visited = 0;; ancestor = found.items[visited++]) {
        for (size_t i = 0; i < all.count; i++) {
            if (parents[i] == ancestor) {
                parents[i] = 0;
                HP_PUSH(found, all.items[i]);
            }
        }
        if (visited == found.count)
            return found;
    }
}

char *hp_process_command(pid_t pid)
{
    size_t size;
    HP_AUTO_FREE char *words = hp_read_file(&size, "/proc/%d/cmdline", pid);
    if (!words)
        return hp_strdup("");
    for (size_t i = 0; i < size; i++)
        words[i] = words[i] ? words[i] : ' ';
    return hp_strdup(hp_trim(words));
}

static bool runs_this_program(pid_t pid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/exe", pid);
    struct stat theirs, ours;
    return stat(path, &theirs) == 0 && stat("/proc/self/exe", &ours) == 0 &&
           theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

static hp_pids own_ancestors(void)
{
    hp_pids ancestors = {0};
    struct hp_process_status status;
    for (pid_t pid = getppid(); pid && hp_process_read_status(pid, &status); pid = status.parent)
        HP_PUSH(ancestors, pid);
    return ancestors;
}

static struct hp_error *find_by_name(const char *name, hp_pids *out)
{
    HP_AUTO_VEC hp_pids all = hp_all_processes(), ancestors = own_ancestors(), exact = {0},
                        partial = {0};
    HP_EACH (pid, all) {
        struct hp_process_status status;
        if (*pid == getpid() || !read_if_alive(*pid, &status) || runs_this_program(*pid))
            continue;
        HP_AUTO_FREE char *command = hp_process_command(*pid);
        HP_AUTO_FREE char *program = hp_strndup(command, strcspn(command, " "));
        // The shell or sudo that started us has the name in its command line too.
        if (hp_equal(status.name, name) || hp_equal(hp_basename(program), name))
            HP_PUSH(exact, *pid);
        else if ((strstr(status.name, name) || strstr(command, name)) &&
                 !hp_pids_contain(&ancestors, *pid))
            HP_PUSH(partial, *pid);
    }
    hp_pids *best = exact.count ? &exact : &partial;
    if (!best->count)
        return hp_error_hint(
            hp_error_create(HP_ERROR_NOT_FOUND, "no running process matches '%s'", name),
            "check the name with `ps -e`, or give a pid");
    *out = *best;
    best->items = NULL;
    return NULL;
}

// A thread's id stands for its process.
static pid_t process_of(long tid)
{
    HP_AUTO_FREE char *status =
        tid > 0 && tid <= INT_MAX ? hp_read_file(NULL, "/proc/%ld/status", tid) : NULL;
    const char *field = status ? strstr(status, "\nTgid:") : NULL;
    return field ? strtol(field + strlen("\nTgid:"), NULL, 10) : 0;
}

struct hp_error *hp_processes_find(const char *pids_or_name, hp_pids *out)
{
    if (!pids_or_name[strspn(pids_or_name, ", ")])
        return hp_error_create(HP_ERROR_USAGE, "the process to attach to needs a pid or a name");
    if (pids_or_name[strspn(pids_or_name, "0123456789, ")])
        return find_by_name(pids_or_name, out);

    HP_AUTO_VEC hp_pids pids = {0};
    for (char *next = (char *)pids_or_name; *(next += strspn(next, ", "));) {
        long number = strtol(next, &next, 10);
        pid_t pid = process_of(number);
        struct hp_process_status status;
        if (!pid || pid == getpid() || !read_if_alive(pid, &status))
            return hp_error_hint(
                hp_error_create(HP_ERROR_NOT_FOUND, "no running process has pid %ld", number),
                "check the pid with `ps -e`");
        if (!hp_pids_contain(&pids, pid))
            HP_PUSH(pids, pid);
    }
    *out = pids;
    pids.items = NULL;
    return NULL;
}

struct hp_machine_times hp_machine_times_read(void)
{
    enum {
        IDLE = 3,
        IO_WAIT = 4,
        STEAL = 7
    };
    HP_AUTO_FREE char *text = hp_read_file(NULL, "/proc/stat");
    char *next = text ? strchr(text, ' ') : NULL;
    struct hp_machine_times times = {0};
    for (int field = 0; next && field <= STEAL; field++) {
        double seconds = strtod(next, &next) / sysconf(_SC_CLK_TCK);
        if (field == STEAL)
            times.stolen_seconds = seconds;
        else if (field != IDLE && field != IO_WAIT)
            times.busy_seconds += seconds;
    }
    return times;
}
