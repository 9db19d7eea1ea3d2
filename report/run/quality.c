#include "report/run/quality.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "profile/hotspots.h"

enum {
    NOTABLE_PCT = 2,
    FEW_SAMPLES = 50,
    MOST_MODULE_WARNINGS = 3,
    KERNEL_STACK_LIMIT = 65528
};

struct subject {
    const struct hp_run *run;
    const struct hp_selection *selection;
    const struct hp_account *account;
    const struct hp_event_totals *event;
    cJSON *warnings;
};

static bool is_imported(const struct hp_run *run)
{
    return hp_equal(run->kind, "import");
}

static double pct(const struct subject *subject, double weight)
{
    return hp_account_pct(subject->account, weight);
}

static void warn_of_few_samples(const struct subject *subject)
{
    const struct hp_run *run = subject->run;
    uint64_t samples = subject->account->samples;
    bool mostly_waits = run->wall_seconds > 0.1 && run->cpu_seconds < run->wall_seconds / 10;
    HP_AUTO_FREE char *count = samples
                                   ? hp_format("Only %" PRIu64 " sample%s, so the shares are rough",
                                               samples, samples == 1 ? "" : "s")
                                   : hp_strdup("No samples");
    if (subject->selection->threads)
        hp_json_add_format(subject->warnings, NULL,
                           "%s: these threads ran little. Fix: measure for longer, or raise the "
                           "rate (-F 9999).",
                           count);
    else if (is_imported(run))
        hp_json_add_format(subject->warnings, NULL,
                           "%s. Fix: record for longer, or raise the rate (`perf record -F 9999`).",
                           count);
    else if (!subject->event->seconds_per_weight)
        hp_json_add_format(
            subject->warnings, NULL,
            "%s: the event was rare. Fix: measure for longer, or sample another event.", count);
    else if (mostly_waits)
        hp_json_add_format(subject->warnings, NULL,
                           "%s: the target mostly waited, and only time on a CPU is sampled. Fix: "
                           "put it under load, measure for longer, or raise the rate (-F 9999).",
                           count);
    else
        hp_json_add_format(subject->warnings, NULL,
                           "%s: the run was too short. Fix: give the program more work, run it in "
                           "a loop, or raise the rate (-F 9999).",
                           count);
}

static void warn_of_unseen_time(const struct subject *subject)
{
    const struct hp_event_totals *event = subject->event;
    if (pct(subject, event->lost_weight) >= 0.5)
        hp_json_add_format(subject->warnings, NULL,
                           "%.1f%% was lost (%" PRIu64
                           " samples): the rings filled faster than they were read. Fix: lower -F, "
                           "%s, or use a less busy machine.",
                           pct(subject, event->lost_weight), event->lost_samples,
                           is_imported(subject->run) ? "enlarge them (`perf record -m 16M`)"
                                                     : "raise `ulimit -l`");
    if (pct(subject, event->kernel_unseen_weight) >= NOTABLE_PCT)
        hp_json_add_format(subject->warnings, NULL,
                           "%.0f%% is kernel time, which was not visible, so the functions that "
                           "caused it show too little. Fix: run as root or with CAP_PERFMON, or "
                           "`sudo sysctl kernel.perf_event_paranoid=1`%s.",
                           pct(subject, event->kernel_unseen_weight),
                           strstr(event->name, ":u") ? ", and drop `:u` from the event" : "");
    if (pct(subject, event->unsampled_weight) >= NOTABLE_PCT &&
        subject->account->samples >= FEW_SAMPLES)
        hp_json_add_format(subject->warnings, NULL,
                           "%.0f%% was not sampled: threads or processes ended within one sampling "
                           "period, or a hypervisor held the CPU. Fix: raise the rate (-F %u).",
                           pct(subject, event->unsampled_weight),
                           HP_MAX(9999, HP_MIN(subject->run->rate_hz * 4 + 3, 49999)));
}

// The module in which most cut stacks end.
static const struct hp_module *where_stacks_end(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE double *stack_weights = hp_stack_weights(selection);
    HP_AUTO_FREE double *weights = hp_alloc(profile->modules.count, sizeof(*weights));
    uint32_t heaviest = 0;
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        if (profile->stacks.items[i].parent != HP_STACK_TRUNCATED)
            continue;
        uint32_t module = profile->locations.items[profile->stacks.items[i].location].module;
        weights[module] += stack_weights[i];
        heaviest = weights[module] > weights[heaviest] ? module : heaviest;
    }
    return &profile->modules.items[heaviest];
}

static bool has_user_callers(const struct hp_profile *profile)
{
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        uint32_t module = profile->locations.items[node->location].module;
        if (node->parent >= HP_STACK_ROOTS &&
            profile->modules.items[module].kind != HP_MODULE_KERNEL)
            return true;
    }
    return false;
}

static const char *unwinding_fix(const struct hp_run *run, const struct hp_module *module)
{
    if (module->kind == HP_MODULE_JIT)
        return "have the JIT keep frame pointers (java -XX:+PreserveFramePointer)";
    if (!run->stack_bytes) // the stacks are the kernel's, which follows frame pointers
        return "record with `perf record --call-graph dwarf`, or build with "
               "-fno-omit-frame-pointer";
    if (module->kind == HP_MODULE_KERNEL || module->kind == HP_MODULE_UNKNOWN)
        return "record with call stacks";
    if (!module->size)
        return is_imported(run)
                   ? "import where that file is, or unpack its `perf archive` into ~/.debug"
                   : "keep that file in place and readable";
    return "build it with -fasynchronous-unwind-tables or -fno-omit-frame-pointer; code that "
           "switches stacks, as Go's runtime does, cannot be followed";
}

static const char *depth_fix(const struct hp_run *run)
{
    if (run->stack_bytes >= KERNEL_STACK_LIMIT)
        return "recurse less, or move large buffers off the stack";
    return is_imported(run) ? "`perf record --call-graph dwarf,65528` copies up to 64 KB"
                            : "a lower -F or a higher `ulimit -l` allows up to 64 KB";
}

static void warn_of_truncation(const struct subject *subject)
{
    const struct hp_run *run = subject->run;
    double truncated = pct(subject, subject->account->truncated_weight);
    if (truncated < NOTABLE_PCT)
        return;
    if (2 * subject->event->too_deep_weight >= subject->account->truncated_weight) {
        HP_AUTO_FREE char *amount = run->stack_bytes
                                        ? hp_format("at most %.3g KB", run->stack_bytes / 1024.0)
                                        : hp_strdup("only the top");
        hp_json_add_format(
            subject->warnings, NULL,
            "%.0f%% of stacks are truncated: the kernel copies %s of each, and stops "
            "at a page never touched; outer functions show too little total time. Fix: %s.",
            truncated, amount, depth_fix(run));
    } else if (!run->stack_bytes && !has_user_callers(subject->selection->profile)) {
        hp_json_add_format(subject->warnings, NULL,
                           "%.0f%% of stacks are truncated: the recording has no call stacks of "
                           "user code, so callers are unknown and totals are too low. Fix: record "
                           "with `perf record --call-graph dwarf`, or with hotprof.",
                           truncated);
    } else {
        const struct hp_module *module = where_stacks_end(subject->selection);
        hp_json_add_format(subject->warnings, NULL,
                           "%.0f%% of stacks are truncated, most in %s, whose callers could not be "
                           "found; outer functions show too little total time. Fix: %s.",
                           truncated, module->name, unwinding_fix(run, module));
    }
}

static char *debug_package_fix(const struct hp_module *module)
{
    static const struct {
        const char *prefix, *package;
    } known[] = {{"libc.so", "libc6-dbg"},
                 {"libm.so", "libc6-dbg"},
                 {"ld-linux", "libc6-dbg"},
                 {"python3", "python3-dbg"},
                 {"libpython3", "libpython3-dbg"}};
    if (*module->name == '[')
        return hp_strdup("install the kernel's debug package");
    if (!hp_starts_with(module->path, "/lib") &&
        (!hp_starts_with(module->path, "/usr/") || hp_starts_with(module->path, "/usr/local/")))
        return hp_strdup("build it with -g and do not strip it, or put its debug file beside it");
    for (size_t i = 0; i < HP_COUNT(known); i++)
        if (hp_starts_with(module->name, known[i].prefix))
            return hp_format(
                "install its debug package (`apt install %s`, or `dnf debuginfo-install`)",
                known[i].package);
    return hp_format("install its debug package (`find-dbgsym-packages %s` names it, or use `dnf "
                     "debuginfo-install`)",
                     module->path);
}

static char *explain_gap(const struct hp_run *run, const struct hp_module *module)
{
    static const char *const explanations[] = {
        [HP_GAP_FILE_GONE] = "the file that ran is gone or has changed. Fix: keep it in place "
                             "until the profile is complete",
        [HP_GAP_FILE_DENIED] = "the file may not be read. Fix: make it readable, or run as root",
        [HP_GAP_FILE_CORRUPT] =
            "the ELF file is corrupt or truncated. Fix: rebuild or reinstall it",
        [HP_GAP_NO_JIT_MAP] =
            "generated code is not in a perf map. Fix: run node with --perf-basic-prof, java with "
            "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer, or "
            ".NET with DOTNET_PerfMapEnabled=1",
        [HP_GAP_KERNEL_HIDDEN] =
            "/proc/kallsyms hides its addresses, or is another kernel's. Fix: run as root on the "
            "machine that was measured, or `sudo sysctl kernel.kptr_restrict=0`",
        [HP_GAP_UNMAPPED] = "these addresses are in no known mapping. Fix: run as root, so that "
                            "every process's mappings can be read",
    };
    if (module->gap == HP_GAP_FILE_GONE && is_imported(run))
        return hp_strdup("the file that ran is not here. Fix: import on the machine that was "
                         "recorded, or unpack its `perf archive` into ~/.debug");
    if (module->gap != HP_GAP_STRIPPED)
        return hp_strdup(explanations[module->gap]);
    HP_AUTO_FREE char *fix = debug_package_fix(module);
    return hp_format("it is stripped. Fix: %s", fix);
}

static int most_unnamed_first(const void *left, const void *right)
{
    const struct hp_module_share *a = left, *b = right;
    return HP_ORDER(b->unnamed_weight, a->unnamed_weight);
}

static void warn_of_unnamed_code(const struct subject *subject)
{
    if (pct(subject, subject->account->unnamed_weight) < NOTABLE_PCT)
        return;
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(subject->selection);
    HP_SORT(shares, most_unnamed_first);
    for (size_t i = 0; i < HP_MIN(shares.count, MOST_MODULE_WARNINGS); i++) {
        double unnamed = pct(subject, shares.items[i].unnamed_weight);
        if (i && unnamed < NOTABLE_PCT)
            break;
        const struct hp_module *module =
            &subject->selection->profile->modules.items[shares.items[i].module];
        HP_AUTO_FREE char *explanation = explain_gap(subject->run, module);
        hp_json_add_format(subject->warnings, NULL, "%.0f%% is unnamed, in %s: %s.", unnamed,
                           module->name, explanation);
    }
}

void hp_quality_add(const struct hp_run *run, const struct hp_selection *selection,
                    const struct hp_account *account, cJSON *report)
{
    const struct hp_event_totals *event = &selection->profile->events.items[selection->event];
    const struct {
        const char *key;
        double weight;
    } parts[] = {
        {"lost_pct", event->lost_weight},
        {"kernel_unseen_pct", event->kernel_unseen_weight},
        {"unsampled_pct", event->unsampled_weight},
        {"truncated_pct", account->truncated_weight},
        {"unnamed_pct", account->unnamed_weight},
    };
    cJSON *quality = hp_json_add_object(report, "quality");
    for (size_t i = 0; i < HP_COUNT(parts); i++) {
        bool unknown = hp_json_bool(hp_json_get(run->sections, "unmeasured"), parts[i].key);
        hp_json_add_rounded(quality, parts[i].key,
                            unknown ? NAN : hp_account_pct(account, parts[i].weight), 2);
    }

    struct subject subject = {
        run, selection, account, event,
        hp_json_add(report, "warnings", cJSON_Duplicate(run->warnings, true))};
    bool mostly_unseen =
        event->kernel_unseen_weight + event->lost_weight > account->whole_weight / 2 &&
        run->cpu_seconds > 0.1;
    if (account->samples < FEW_SAMPLES && !mostly_unseen)
        warn_of_few_samples(&subject);
    if (account->samples || mostly_unseen)
        warn_of_unseen_time(&subject);
    warn_of_truncation(&subject);
    warn_of_unnamed_code(&subject);
}
