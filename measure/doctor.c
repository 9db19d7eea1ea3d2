// `hotprof doctor`: what this machine and user can measure, found by trying it.
#include <errno.h>
#include <linux/capability.h>

#include "base/files.h"
#include "report/bench/verify.h"
#include "report/text/style.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"
#include "sampler/ring_plan.h"

enum {
    USUAL_RATE_HZ = 999,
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
};

static const struct hp_param verify_param = {
    .name = "verify",
    .type = HP_PARAM_FLAG,
    .help = "also check this CPU's top-down model on kernels whose bottleneck is known",
};

static struct hp_error *doctor(const struct hp_call *call, struct hp_result *result)
{
    hp_json_add_number(result->data, "uid", geteuid());
    hp_json_add_number(result->data, "perf_event_paranoid", hp_paranoid_level());
    cJSON *rows = hp_json_add_array(result->data, "checks");
    for (size_t i = 0; i < HP_COUNT(checks); i++) {
        HP_AUTO(hp_error) struct hp_error *error = checks[i].run();
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", checks[i].name);
        hp_json_add_string(row, "title", checks[i].title);
        hp_json_add_bool(row, "ok", !error);
        hp_json_add_string(row, "cause", error ? error->message : NULL);
        hp_json_add_string(row, "fix", error ? error->hint : NULL);
        if (error && checks[i].run == check_sampling)
            result->exit_status = 1;
    }
    return hp_json_bool(call->args, verify_param.name) ? hp_verify_run(call, result) : NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    fprintf(out, "As uid %.0f, at kernel.perf_event_paranoid=%.0f, hotprof can:\n",
            hp_json_number(view->data, "uid"), hp_json_number(view->data, "perf_event_paranoid"));
    const cJSON *row;
    cJSON_ArrayForEach (row, hp_json_get(view->data, "checks")) {
        bool ok = hp_json_bool(row, "ok");
        hp_ink_printf(view, out, ok ? HP_INK_GREEN : HP_INK_YELLOW, "  %-4s", ok ? "yes" : "no");
        fprintf(out, " %s\n", hp_json_text(row, "title"));
        if (!ok)
            hp_write_wrapped(view, out, "         why: ", hp_json_text(row, "cause"));
        if (hp_json_string(row, "fix"))
            hp_write_wrapped(view, out, "         fix: ", hp_json_text(row, "fix"));
    }
    hp_verify_write_text(view, out);
    return NULL;
}

static const struct hp_op doctor_op = {
    .command = "doctor",
    .order = 800,
    .summary = "say what this machine and user can measure, and how to get the rest",
    .params = HP_PARAMS(&verify_param),
    .run = doctor,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, doctor_op)
