#include "measure/verify.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

#include "measure/bench/launch.h"
#include "measure/collect.h"
#include "measure/record.h"
#include "sampler/cpu_identity.h"
#include "sampler/ibs_event.h"

// Beside us in a build directory, and in libexec once installed. Without counters there is nothing
// to learn from running it.
static struct hp_error *find_program(const char *name, char **out)
{
    struct hp_cpu cpu;
    HP_TRY(hp_cpu_identify(&cpu));
    HP_AUTO_FREE char *directory = realpath("/proc/self/exe", NULL);
    if (!directory)
        return hp_error_from_errno(errno, "cannot find where hotprof is installed");
    *strrchr(directory, '/') = '\0';
    *out = hp_format("%s/%s", directory, name);
    if (access(*out, X_OK) == 0)
        return NULL;
    free(*out);
    *out = hp_format("%s/%s/%s", directory, HP_KERNELS_FROM_BINDIR, name);
    return access(*out, X_OK) == 0
               ? NULL
               : hp_error_hint(hp_error_from_errno(errno, "cannot run '%s'", *out),
                               "install the whole of hotprof, with `cmake --install`");
}

static struct hp_error *run_kernels(struct hp_progress progress, struct hp_run **out)
{
    HP_AUTO_FREE char *program = NULL;
    HP_TRY(find_program("hotprof-kernels", &program));
    const struct hp_bench_options options = {
        .subject = {.target.launch.argv = (char *[]){program, NULL}, .progress = progress},
        .flags = (char *[]){"--time=1", NULL},
        .greeting_seconds = 20};
    struct hp_bench_outcome outcome = {0};
    HP_TRY(hp_bench_launch(&options, &outcome));
    *out = outcome.run;
    return NULL;
}

static struct hp_error *sample_callers(struct hp_progress progress, struct hp_run **out)
{
    HP_AUTO_FREE char *program = NULL;
    HP_TRY(find_program("hotprof-probe", &program));
    const struct hp_record_options options = {
        .subject = {.target.launch.argv = (char *[]){program, "callers", NULL},
                    .progress = progress},
        .pipeline.sampler = {hp_ibs_is_present() ? "ibs_op" : "cycles:pp", .rate_hz = 3989},
        .repeats = 1};
    return hp_record(&options, out, &(struct hp_exit){0});
}

static struct hp_error *sample_functions(struct hp_progress progress, struct hp_run **out)
{
    HP_AUTO_FREE char *program = NULL;
    HP_TRY(find_program("hotprof-probe", &program));
    const struct hp_collect_options options = {
        {.target.launch.argv = (char *[]){program, "kinds", NULL}, .progress = progress},
        .level = 2,
        .by_function = true};
    return hp_collect(&options, out, &(struct hp_exit){0});
}

// Nothing in it names the host or the user.
static cJSON *describe_machine(void)
{
    struct utsname system = {0};
    uname(&system);
    struct hp_cpu cpu;
    hp_error_destroy(hp_cpu_identify(&cpu));
    cJSON *facts = hp_json_object();
    hp_json_add_string(facts, "hotprof", HP_VERSION);
    hp_json_add_string(facts, "kernel", system.release);
    if (!cpu.pmu_count)
        return facts;
    hp_json_add_format(facts, "cpu", "%s (%s)%s%s%s", cpu.id, cpu.name, cpu.guest ? ", guest" : "",
                       cpu.pmus[0].smt ? ", SMT" : "", cpu.nmi_watchdog ? ", NMI watchdog" : "");
    for (const struct hp_core_pmu *pmu = cpu.pmus; pmu < cpu.pmus + cpu.pmu_count; pmu++) {
        HP_AUTO_FREE char *key = hp_format("pmu %s", pmu->name);
        hp_json_add_format(facts, key, "%u CPUs%s%s%s", pmu->cpu_count,
                           pmu->has_slots ? ", slots" : "", hp_ibs_is_present() ? ", IBS" : "",
                           pmu->is_unknown_to_kernel ? ", generic driver" : "");
    }
    return facts;
}

void hp_verify(struct hp_progress progress, struct hp_checkup *checkup)
{
    checkup->machine = describe_machine();
    checkup->kernels.obstacle = run_kernels(progress, &checkup->kernels.run);
    checkup->callers.obstacle = sample_callers(progress, &checkup->callers.run);
    checkup->functions.obstacle = sample_functions(progress, &checkup->functions.run);
}
