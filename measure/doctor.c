#include "measure/doctor.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>

#include "measure/verify.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"
#include "sampler/ring_plan.h"
#include "symbolize/stalls/op.h"

enum {
    USUAL_RATE_HZ = 971,
    ROOMY_RING_BYTES = 1 << 20
};

static struct hp_error *try_open(const char *name, uint32_t type, uint64_t config, bool with_kernel,
                                 pid_t tid)
{
    struct perf_event_attr attr = {.type = type,
                                   .config = config,
                                   .sample_period = 1000003,
                                   .disabled = 1,
                                   .exclude_kernel = !with_kernel,
                                   .exclude_hv = !with_kernel};
    HP_AUTO_VEC hp_index_vec cpus = hp_online_cpus();
    HP_AUTO_FD int fd =
        hp_perf_open(&attr, tid, tid < 0 && cpus.count ? (int)cpus.items[0] : -1, -1);
    return fd < 0 ? hp_perf_explain(errno, name, &attr, tid) : NULL;
}

static struct hp_error *check_sampling(void)
{
    return try_open("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false, 0);
}

static struct hp_error *check_kernel(void)
{
    return try_open("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, true, 0);
}

static struct hp_error *check_system_wide(void)
{
    return try_open("cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false, -1);
}

static struct hp_error *check_counters(void)
{
    return try_open("cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false, 0);
}

static struct hp_error *check_kernel_names(void)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen("/proc/kallsyms", "re");
    char line[1024];
    while (file && fgets(line, sizeof(line), file)) {
        char *after;
        uint64_t address = strtoull(line, &after, 16);
        if (address)
            return NULL;
        if (after[0] && (after[1] == 'T' || after[1] == 't'))
            break;
    }
    return hp_error_hint(
        hp_error_create(HP_ERROR_DENIED, "/proc/kallsyms hides the kernel's addresses"),
        "run as root, or `sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`");
}

static struct hp_error *check_rings(void)
{
    HP_AUTO_VEC hp_index_vec cpus = hp_online_cpus();
    struct hp_ring_plan plan = {0};
    size_t allowance = hp_ring_allowance(cpus.count);
    if (allowance == SIZE_MAX ||
        (hp_ring_plan_make(allowance, cpus.count, USUAL_RATE_HZ, true, &plan) &&
         plan.ring_bytes[HP_STREAM_SAMPLES] >= ROOMY_RING_BYTES))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_DENIED,
                                         "locked memory allows only %zu KB of samples per CPU, so "
                                         "stacks are cut at %u KB, and sooner at high rates",
                                         plan.ring_bytes[HP_STREAM_SAMPLES] >> 10,
                                         plan.stack_bytes >> 10),
                         "`ulimit -l %zu`, or raise kernel.perf_event_mlock_kb", cpus.count * 4608);
}

static const struct check {
    const char *name, *title;
    struct hp_error *(*run)(void);
} checks[] = {
    {"sampling", "sample your own programs", check_sampling},
    {"kernel_samples", "see time in the kernel", check_kernel},
    {"kernel_names", "name kernel functions", check_kernel_names},
    {"system_wide", "sample the whole system", check_system_wide},
    {"hardware_counters", "use hardware counters", check_counters},
    {"deep_stacks", "copy deep stacks at high rates", check_rings},
    {"disassembly", "decode instructions, for findings and listings", hp_ops_load},
};

struct hp_checkup hp_doctor(bool verify, struct hp_progress progress)
{
    struct hp_checkup checkup = {.uid = geteuid(), .paranoid_level = hp_paranoid_level()};
    for (size_t i = 0; i < HP_COUNT(checks); i++)
        HP_PUSH(checkup.checks, {checks[i].name, checks[i].title, checks[i].run()});
    if (verify)
        hp_verify(progress, &checkup);
    return checkup;
}
