#include "sampler/processes.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

// Field numbers of /proc/PID/stat, from proc(5).
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_CHILD_USER,
    STAT_CHILD_SYSTEM,
    STAT_IGNORED = 33,
    EXITING_FLAG = 4, // PF_EXITING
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
    out->pid = pid;
    out->is_exiting = field[STAT_FLAGS] & EXITING_FLAG;
    out->own = (struct hp_cpu_times){field[STAT_USER] / ticks_per_second,
                                     field[STAT_SYSTEM] / ticks_per_second};
    out->reaped = (struct hp_cpu_times){field[STAT_CHILD_USER] / ticks_per_second,
                                        field[STAT_CHILD_SYSTEM] / ticks_per_second};
    return true;
}

hp_pids hp_numbered_entries(const char *directory)
{
    hp_pids pids = {0};
    DIR *listing = opendir(directory);
    if (!listing)
        return pids;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            HP_PUSH(pids, strtol(entry->d_name, NULL, 10));
    closedir(listing);
    return pids;
}

hp_pids hp_all_processes(void)
{
    return hp_numbered_entries("/proc");
}

hp_pids hp_process_threads(pid_t pid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/task", pid);
    return hp_numbered_entries(path);
}

bool hp_pids_contain(const hp_pids *pids, pid_t pid)
{
    HP_EACH (known, *pids)
        if (*known == pid)
            return true;
    return false;
}

bool hp_process_is_alive(const struct hp_process_status *status)
{
    HP_AUTO_VEC hp_pids threads =
        status->state == 'Z' ? hp_process_threads(status->pid) : (hp_pids){0};
    return status->state != 'Z' || threads.count > 1;
}

static bool read_if_alive(pid_t pid, struct hp_process_status *status)
{
    return hp_process_read_status(pid, status) && hp_process_is_alive(status);
}

hp_statuses hp_process_family(const hp_pids *roots, const hp_pids *except)
{
    HP_AUTO_VEC hp_pids all = hp_all_processes();
    HP_AUTO_VEC hp_statuses others = {0};
    hp_statuses found = {0};
    HP_EACH (pid, all) {
        struct hp_process_status status;
        if (hp_pids_contain(except, *pid) || !hp_process_read_status(*pid, &status))
            continue;
        if (hp_pids_contain(roots, *pid))
            HP_PUSH(found, status);
        else
            HP_PUSH(others, status);
    }
    for (size_t visited = 0; visited < found.count; visited++)
        HP_EACH (other, others)
            if (other->parent == found.items[visited].pid)
                HP_PUSH(found, *other);
    return found;
}

hp_pids hp_process_descendants(pid_t ancestor, const hp_pids *except)
{
    HP_AUTO_VEC hp_statuses family = hp_process_family(&(hp_pids){&ancestor, 1, 1}, except);
    hp_pids found = {0};
    HP_EACH (member, family)
        if (member->pid != ancestor && hp_process_is_alive(member))
            HP_PUSH(found, member->pid);
    return found;
}

void hp_processes_end(hp_pids (*list)(void *context), void *context)
{
    enum {
        GRACE_MS = 1500,
        GIVE_UP_MS = 5000,
        CHECK_EVERY_US = 5000
    };
    HP_AUTO_VEC hp_pids asked = {0};
    for (int64_t start_ns = hp_now_ns();; usleep(CHECK_EVERY_US)) {
        int64_t waited_ms = (hp_now_ns() - start_ns) / HP_NS_PER_MS;
        HP_AUTO_VEC hp_pids alive = list(context);
        if (!alive.count || waited_ms > GIVE_UP_MS)
            return;
        HP_EACH (pid, alive) {
            if (waited_ms > GRACE_MS) {
                kill(*pid, SIGKILL);
            } else if (!hp_pids_contain(&asked, *pid)) {
                HP_PUSH(asked, *pid);
                kill(*pid, SIGTERM);
                kill(*pid, SIGCONT);
            }
        }
    }
}

bool hp_process_is_privileged(pid_t pid)
{
    HP_AUTO_FREE char *path = hp_format("/proc/%d/exe", pid);
    struct stat program;
    return stat(path, &program) == 0 ? program.st_mode & (S_ISUID | S_ISGID) : errno == EACCES;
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
