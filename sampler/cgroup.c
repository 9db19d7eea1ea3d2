#include "sampler/cgroup.h"

#include <dirent.h>

#include "base/files.h"
#include "base/text.h"

struct hp_error *hp_cgroup_find(const char *name, char **directory)
{
    static const char *const roots[] = {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"};
    for (size_t i = 0; *name && i < HP_COUNT(roots); i++) {
        HP_AUTO_FREE char *list = hp_format("%s%s/cgroup.procs", roots[i], name);
        if (access(list, F_OK) == 0) {
            *directory = hp_format("%s%s", roots[i], name);
            return NULL;
        }
    }
    return hp_error_hint(
        hp_error_create(HP_ERROR_NOT_FOUND, "there is no control group '%s'", name),
        "give a directory under /sys/fs/cgroup; /proc/PID/cgroup names that of a process");
}

void hp_cgroup_add_processes(const char *directory, hp_pids *pids)
{
    HP_AUTO_FREE char *list = hp_read_file(NULL, "%s/cgroup.procs", directory);
    for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
        pid_t pid = strtol(line, NULL, 10); // 0 for one of another namespace
        if (pid && pid != getpid())
            HP_PUSH(*pids, pid);
    }
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        HP_AUTO_FREE char *inner = hp_format("%s/%s", directory, entry->d_name);
        if (entry->d_type == DT_DIR && !hp_equal(entry->d_name, ".") &&
            !hp_equal(entry->d_name, ".."))
            hp_cgroup_add_processes(inner, pids);
    }
    closedir(listing);
}

bool hp_cgroup_read_times(const char *directory, struct hp_cpu_times *out)
{
    HP_AUTO_FREE char *text = hp_read_file(NULL, "%s/cpu.stat", directory);
    const char *user = text ? strstr(text, "user_usec ") : NULL,
               *system = user ? strstr(text, "system_usec ") : NULL;
    if (system)
        *out = (struct hp_cpu_times){strtod(strchr(user, ' '), NULL) / 1e6,
                                     strtod(strchr(system, ' '), NULL) / 1e6};
    return system;
}
