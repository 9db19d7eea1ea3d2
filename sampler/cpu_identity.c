#include "sampler/cpu_identity.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <x86intrin.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"
#include "sampler/pfm.h"

enum {
    TSC_WINDOW_NS = 300000,
    TSC_TRIES = 8
};

static const char *const pmu_names[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

// The fields of sysfs's format/ that models use.
static const char *const format_fields[] = {"event", "umask", "umask2", "edge",
                                            "any",   "inv",   "cmask",  "eq"};

static int try_group(const struct perf_event_attr *attrs, size_t count)
{
    int fds[HP_MOST_GROUP_EVENTS], errnum = 0;
    size_t opened = 0;
    while (opened < count && !errnum) {
        struct perf_event_attr attr = attrs[opened];
        attr.disabled = opened == 0; // the kernel's check passes over members that are disabled
        fds[opened] = hp_perf_open(&attr, 0, -1, opened ? fds[0] : -1);
        if (fds[opened] < 0)
            errnum = errno;
        else
            opened++;
    }
    while (opened)
        close(fds[--opened]);
    return errnum;
}

static uint64_t read_config_bits(const char *pmu)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < HP_COUNT(format_fields); i++) {
        HP_AUTO_FREE char *text =
            hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/format/%s", pmu, format_fields[i]);
        if (!text || !hp_starts_with(text, "config:"))
            continue;
        HP_AUTO_VEC hp_index_vec numbers = hp_cpu_list_parse(text + strlen("config:"));
        HP_EACH (bit, numbers)
            bits |= *bit < 64 ? 1ULL << *bit : 0;
    }
    return bits;
}

static bool has_event(const char *pmu, const char *event)
{
    HP_AUTO_FREE char *path = hp_format(HP_PMU_DIRECTORY "/%s/events/%s", pmu, event);
    return access(path, F_OK) == 0;
}

static uint64_t encode_slots(void)
{
    struct perf_event_attr attr;
    HP_AUTO(hp_error) struct hp_error *unknown = hp_pfm_encode("TOPDOWN:SLOTS", &attr);
    return unknown ? 0 : attr.config;
}

static void add_pmu(struct hp_cpu *cpu, const char *name)
{
    long type = hp_read_number(-1, HP_PMU_DIRECTORY "/%s/type", name);
    if (type < 0 || cpu->pmu_count == HP_MOST_CORE_PMUS)
        return;
    HP_AUTO_FREE char *list = hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/cpus", name);
    bool hybrid = !hp_equal(name, "cpu");
    HP_AUTO_VEC hp_index_vec cpus = hybrid ? hp_cpu_list_parse(list) : hp_online_cpus();
    if (!cpus.count)
        return; // they are all offline
    HP_AUTO_FREE char *driver = hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/caps/pmu_name", name);
    bool has_slots = has_event(name, "slots") && has_event(name, "topdown-retiring");
    cpu->pmus[cpu->pmu_count++] = (struct hp_core_pmu){
        .name = name,
        .type = type,
        .first_cpu = hybrid ? (int)cpus.items[0] : -1,
        .cpu_count = cpus.count,
        .config_bits = read_config_bits(name),
        .has_slots = has_slots,
        .slots_config = has_slots ? encode_slots() : 0,
        .smt = hp_read_number(0, "/sys/devices/system/cpu/smt/active") == 1,
        .is_unknown_to_kernel = driver && hp_starts_with(driver, "generic_arch"),
        .lacks_offcore = !hp_pmu_has_term(name, "offcore_rsp"),
        .lacks_latency = !hp_pmu_has_term(name, "ldlat"),
        .lacks_frontend = !hp_pmu_has_term(name, "frontend"),
    };
}

// Only the first CPU is read: on a large machine the whole file is slow to produce.
static void read_cpuinfo(struct hp_cpu *cpu)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen("/proc/cpuinfo", "re");
    HP_AUTO_FREE char *line = NULL;
    char vendor[16] = "unknown";
    unsigned long family = 0, model = 0, stepping = 0;
    for (size_t size = 0; file && getline(&line, &size, file) > 0 && strchr(line, ':');) {
        char *value = line;
        const char *key = hp_trim(strsep(&value, ":"));
        value = hp_trim(value);
        if (hp_equal(key, "vendor_id"))
            snprintf(vendor, sizeof(vendor), "%s", value);
        else if (hp_equal(key, "cpu family"))
            family = strtoul(value, NULL, 10);
        else if (hp_equal(key, "model"))
            model = strtoul(value, NULL, 10);
        else if (hp_equal(key, "stepping"))
            stepping = strtoul(value, NULL, 10);
        else if (hp_equal(key, "model name"))
            snprintf(cpu->name, sizeof(cpu->name), "%s", value);
        else if (hp_equal(key, "flags"))
            cpu->guest = strstr(value, "hypervisor");
    }
    snprintf(cpu->id, sizeof(cpu->id), "%s-%u-%X-%X", vendor, (unsigned)family, (unsigned)model,
             (unsigned)stepping);
}

static struct hp_error *override_id(struct hp_cpu *cpu)
{
    const char *variable = getenv("HOTPROF_CPUID");
    HP_AUTO_FREE char *copy = hp_strdup(variable ? variable : "");
    char *rest = hp_trim(copy);
    if (!*rest)
        return NULL;
    const char *vendor = strsep(&rest, "-");
    unsigned numbers[3] = {0};
    size_t count = 0;
    bool valid = true;
    for (char *end; valid && rest; count++) {
        const char *field = strsep(&rest, "-");
        valid = count < HP_COUNT(numbers);
        if (valid) {
            numbers[count] = strtoul(field, &end, count ? 16 : 10);
            valid = end > field && !*end;
        }
    }
    if (!valid || count < 2)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "HOTPROF_CPUID is '%s', which names no CPU", variable),
            "give VENDOR-FAMILY-MODEL[-STEPPING], as in GenuineIntel-6-8F or AuthenticAMD-25-11");
    snprintf(cpu->id, sizeof(cpu->id), "%.16s-%u-%X-%X", vendor, numbers[0], numbers[1],
             numbers[2]);
    snprintf(cpu->name, sizeof(cpu->name), "from HOTPROF_CPUID");
    return NULL;
}

struct instant {
    int64_t ns;
    uint64_t ticks;
};

// Of a few tries, the one that was least disturbed.
static struct instant read_both_clocks(void)
{
    struct instant best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < TSC_TRIES; i++) {
        uint64_t before = __rdtsc();
        int64_t ns = hp_clock_ns(CLOCK_MONOTONIC_RAW);
        uint64_t taken = __rdtsc() - before;
        if (taken < shortest) {
            shortest = taken;
            best = (struct instant){ns, before + taken / 2};
        }
    }
    return best;
}

static double tsc_hz;

// Linux does not publish the rate.
static void measure_tsc(void)
{
    struct instant start = read_both_clocks();
    nanosleep(&(struct timespec){.tv_nsec = TSC_WINDOW_NS}, NULL);
    struct instant end = read_both_clocks();
    tsc_hz = end.ticks > start.ticks && end.ns > start.ns
                 ? 1e9 * (end.ticks - start.ticks) / (end.ns - start.ns)
                 : NAN;
}

double hp_tsc_hz(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_tsc);
    return tsc_hz;
}

static struct hp_error *learn_rights(struct hp_cpu *cpu)
{
    struct perf_event_attr attr = hp_core_pmu_cycles(&cpu->pmus[0]);
    int errnum = hp_perf_probe(attr, -1);
    if (errnum == EACCES || errnum == EPERM) {
        cpu->user_only = true;
        attr.exclude_kernel = attr.exclude_hv = 1;
        errnum = hp_perf_probe(attr, -1);
    }
    return errnum ? hp_perf_explain(errnum, "cycles", &attr, 0) : NULL;
}

// Before Linux 6.11, sysfs lists slots and its metrics in a guest that has neither.
static bool slots_open(const struct hp_cpu *cpu, const struct hp_core_pmu *pmu)
{
    const uint64_t slots = 0x400, retiring = 0x8000;
    struct perf_event_attr group[2] = {{.type = pmu->type,
                                        .config = slots,
                                        .exclude_kernel = cpu->user_only,
                                        .exclude_hv = cpu->user_only}};
    group[1] = group[0];
    group[1].config = retiring;
    return try_group(group, HP_COUNT(group)) == 0;
}

struct hp_error *hp_cpu_identify(struct hp_cpu *cpu)
{
    *cpu = (struct hp_cpu){.try_group = try_group};
    for (size_t i = 0; i < HP_COUNT(pmu_names); i++)
        add_pmu(cpu, pmu_names[i]);
    if (!cpu->pmu_count)
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED, "this machine has no PMU (hardware counters)"),
            "turn on the VM's virtual PMU or use bare metal");
    read_cpuinfo(cpu);
    HP_TRY(override_id(cpu));
    HP_TRY(learn_rights(cpu));
    for (struct hp_core_pmu *pmu = cpu->pmus; pmu < cpu->pmus + cpu->pmu_count; pmu++)
        pmu->has_slots = pmu->has_slots && slots_open(cpu, pmu);
    cpu->nmi_watchdog = hp_read_number(0, "/proc/sys/kernel/nmi_watchdog") != 0;
    cpu->tsc_hz = hp_tsc_hz();
    return NULL;
}
