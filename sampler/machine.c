#include "sampler/machine.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/files.h"

enum {
    MOST_CPUS = 8192
};

static const char *const hybrid_pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

hp_index_vec hp_cpu_list_parse(const char *text)
{
    hp_index_vec cpus = {0};
    for (char *end; text && *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        unsigned long first = strtoul(text, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
            HP_PUSH(cpus, cpu);
    }
    return cpus;
}

hp_index_vec hp_online_cpus(void)
{
    HP_AUTO_FREE char *list = hp_read_file(NULL, "/sys/devices/system/cpu/online");
    if (!list)
        list = hp_format("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
    return hp_cpu_list_parse(list);
}

uint32_t hp_hybrid_pmu_type(unsigned cpu)
{
    for (size_t i = 0; i < HP_COUNT(hybrid_pmus); i++) {
        HP_AUTO_FREE char *list = hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/cpus", hybrid_pmus[i]);
        HP_AUTO_VEC hp_index_vec cpus = hp_cpu_list_parse(list);
        HP_EACH (served, cpus)
            if (*served == cpu)
                return hp_read_number(0, HP_PMU_DIRECTORY "/%s/type", hybrid_pmus[i]);
    }
    return 0;
}

const char *hp_hybrid_pmu_name(uint32_t type)
{
    for (size_t i = 0; i < HP_COUNT(hybrid_pmus); i++)
        if (hp_read_number(-1, HP_PMU_DIRECTORY "/%s/type", hybrid_pmus[i]) == type)
            return hybrid_pmus[i];
    return NULL;
}

bool hp_pmu_has_term(const char *pmu, const char *term)
{
    HP_AUTO_FREE char *path = hp_format(HP_PMU_DIRECTORY "/%s/format/%s", pmu, term);
    return access(path, F_OK) == 0;
}

bool hp_has_core_pmu(void)
{
    return access(HP_PMU_DIRECTORY "/cpu", F_OK) == 0 ||
           access(HP_PMU_DIRECTORY "/cpu_core", F_OK) == 0;
}

int hp_paranoid_level(void)
{
    return hp_read_number(2, "/proc/sys/kernel/perf_event_paranoid");
}

bool hp_has_capability(int capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

size_t hp_ring_allowance(size_t cpu_count)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (limit.rlim_cur == RLIM_INFINITY || hp_has_capability(CAP_IPC_LOCK) ||
        hp_paranoid_level() < 0)
        return SIZE_MAX;
    return limit.rlim_cur +
           cpu_count * 1024 * hp_read_number(516, "/proc/sys/kernel/perf_event_mlock_kb");
}

size_t hp_file_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

void hp_raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
