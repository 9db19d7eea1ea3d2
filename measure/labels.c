#include <sys/utsname.h>

#include "base/files.h"
#include "base/text.h"
#include "measure/git.h"
#include "measure/keep.h"
#include "sampler/machine.h"

static void offer(struct hp_run *run, const char *name, const char *value)
{
    if (value && *value && !hp_json_get(run->labels, name))
        hp_json_add_string(run->labels, name, value);
}

// Stops at the first processor, because the kernel takes a while to describe each.
static void offer_cpu(struct hp_run *run)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen("/proc/cpuinfo", "re");
    for (char line[256]; file && fgets(line, sizeof(line), file);) {
        char *colon = strchr(line, ':');
        if (colon && hp_starts_with(line, "model name")) {
            offer(run, "cpu", hp_trim(colon + 1));
            return;
        }
    }
}

static void offer_pmu(struct hp_run *run)
{
    HP_AUTO_FREE char *name = hp_read_file(NULL, HP_PMU_DIRECTORY "/cpu/caps/pmu_name");
    name = name ? name : hp_read_file(NULL, HP_PMU_DIRECTORY "/cpu_core/caps/pmu_name");
    offer(run, "pmu_name", name ? hp_trim(name) : NULL);
}

// The firmware of an EC2 instance gives its type. Other clouds tell only over the network.
static void offer_platform(struct hp_run *run, const struct utsname *system)
{
    HP_AUTO_FREE char *vendor = hp_read_file(NULL, "/sys/class/dmi/id/sys_vendor");
    HP_AUTO_FREE char *type = vendor && hp_starts_with(vendor, "Amazon EC2")
                                  ? hp_read_file(NULL, "/sys/class/dmi/id/product_name")
                                  : NULL;
    HP_AUTO_FREE char *platform = type ? hp_format("%s-aws-%s", system->machine, hp_trim(type))
                                       : hp_format("%s-%s", system->machine, system->nodename);
    offer(run, "platform", platform);
}

void hp_labels_add_automatic(struct hp_run *run, const char *directory)
{
    offer(run, "comm", run->process_name);
    // An imported recording may come from any machine, tool and commit.
    if (hp_equal(run->kind, "import"))
        return;
    offer(run, "cmdline", run->system_wide ? NULL : run->command);
    offer(run, "collector", "hotprof");
    offer(run, "hotprof_version", HP_VERSION);

    struct utsname system = {0};
    uname(&system);
    offer(run, "node", system.nodename);
    offer(run, "hostname", system.nodename);
    offer(run, "kernel_version", system.release);
    offer(run, "kernel", system.release);
    offer(run, "arch", system.machine);
    offer_cpu(run);
    offer_pmu(run);
    offer_platform(run, &system);

    HP_SCOPED(hp_git_head_deinit) struct hp_git_head head = hp_git_head_read(directory);
    offer(run, "git_branch", head.branch);
    offer(run, "git_hash", head.commit);
}
