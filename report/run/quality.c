#include "report/run/quality.h"

#include <inttypes.h>

#include "base/system_files.h"
#include "profile/hotspots.h"
#include "report/figures.h"

enum {
    NOTABLE_PCT = 2,
    FEW_SAMPLES = 50,
    MOST_MODULE_WARNINGS = 3,
    KERNEL_STACK_LIMIT = 65528
};

static bool is_imported(const struct hp_run *run)
{
    return hp_equal(run->kind, "import");
}

static double pct(const struct hp_selection *selection, double weight)
{
    return hp_account_pct(&selection->account, weight);
}

// Of a part of what no sample holds.
static double missed_pct(const struct hp_selection *selection, double weight)
{
    return weight > 0 ? selection->account.missed_share * pct(selection, weight) : 0;
}

struct hp_gaps hp_gaps_of(const struct hp_selection *selection)
{
    const struct hp_event_totals *event = selection->event;
    return (struct hp_gaps){{
        {"lost_pct", "lost", missed_pct(selection, event->lost_weight)},
        {"kernel_unseen_pct", "kernel time unseen",
         selection->run->kernel_unseen_unknown
             ? NAN
             : missed_pct(selection, event->kernel_unseen_weight)},
        {"unsampled_pct", "unsampled",
         selection->run->unsampled_unknown ? NAN : missed_pct(selection, event->unsampled_weight)},
        {"truncated_pct", "truncated", pct(selection, selection->account.truncated_weight)},
        {"unnamed_pct", "unnamed", pct(selection, selection->account.unnamed_weight)},
    }};
}

static void warn_of_few_samples(const struct hp_selection *selection, hp_notes *notes)
{
    uint64_t samples = selection->account.samples;
    double wall = hp_selection_wall_seconds(selection);
    const char *why, *fix;
    if (selection->choice.threads) {
        why = ": these threads ran little";
        fix = "measure for longer, or raise the rate ({frequency=9999})";
    } else if (is_imported(selection->run)) {
        why = "";
        fix = "record for longer, or raise the rate (`perf record -F 9999`)";
    } else if (!selection->event->seconds_per_weight) {
        why = ": the event was rare";
        fix = "measure for longer, or sample another event";
    } else if (wall > 0.1 && hp_selection_cpu_seconds(selection) < wall / 10) {
        why = ": the target mostly waited, and only time on a CPU is sampled";
        fix = "put it under load, measure for longer, or raise the rate ({frequency=9999})";
    } else if (!hp_stretch_is_whole(selection->choice.stretch)) {
        why = ": the stretch is too short";
        fix = "widen it, or raise the rate ({frequency=9999})";
    } else {
        why = ": the run was too short";
        fix = "give the program more work, run it in a loop, or raise the rate ({frequency=9999})";
    }
    struct hp_note *note = samples
                               ? hp_warn(notes, HP_NOTE_FEW_SAMPLES,
                                         "Only %" PRIu64 " sample%s, so the shares are rough%s.",
                                         samples, hp_plural(samples), why)
                               : hp_warn(notes, HP_NOTE_FEW_SAMPLES, "No samples%s.", why);
    note->fix = hp_phrase_literal(fix);
}

static void warn_of_unseen_time(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    double lost = missed_pct(selection, event->lost_weight),
           unseen = missed_pct(selection, event->kernel_unseen_weight),
           unsampled = missed_pct(selection, event->unsampled_weight - event->unwatched_weight);
    if (lost >= 0.5)
        hp_fix(
            hp_warn(notes, HP_NOTE_SAMPLES_LOST,
                    "%.1f%% was lost (%.0f samples): the rings filled faster than they were read.",
                    lost, event->lost_samples * selection->account.missed_share),
            is_imported(selection->run)
                ? "lower perf's rate, enlarge them (`perf record -m 16M`), or use a less busy "
                  "machine"
                : "lower {frequency}, raise `ulimit -l`, or use a less busy machine");
    if (unseen >= NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_KERNEL_UNSEEN,
                       "%.0f%% is kernel time, which was not visible, so the functions that caused "
                       "it show too little.",
                       unseen),
               "run as root or with CAP_PERFMON, or `sudo sysctl kernel.perf_event_paranoid=1`%s",
               strstr(event->name, ":u") ? ", and drop `:u` from the event" : "");
    if (unsampled >= NOTABLE_PCT && selection->account.samples >= FEW_SAMPLES)
        hp_fix(hp_warn(notes, HP_NOTE_UNSAMPLED, "%.0f%% was not sampled: %s.", unsampled,
                       event->seconds_per_weight ? "threads or processes ended within one sampling "
                                                   "period, or a hypervisor held the CPU"
                                                 : "it came after a thread's last sample"),
               "raise the rate ({frequency=%u})",
               HP_MAX(9999, HP_MIN(selection->run->rate_hz * 4 + 3, 49999)));
}

// Without thread times, nothing says when the target spent what no sample holds.
static void warn_of_unplaced_time(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    double missed =
        hp_ratio_pct(event->lost_weight + event->kernel_unseen_weight + event->unsampled_weight,
                     hp_profile_whole_weight(selection->profile, selection->choice.event));
    if (missed >= NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_NOT_BY_TIME,
                       "%.0f%% of the whole run is in no sample, and it is unknown when; shares "
                       "are of what was sampled in the stretch.",
                       missed),
               "leave out {from} and {to} to see the cause");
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
                            : "a lower {frequency} or a higher `ulimit -l` allows up to 64 KB";
}

static void warn_of_truncation(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_run *run = selection->run;
    double truncated = pct(selection, selection->account.truncated_weight);
    if (truncated < NOTABLE_PCT)
        return;
    if (2 * selection->event->too_deep_weight >= selection->account.truncated_weight) {
        HP_AUTO_FREE char *amount = run->stack_bytes
                                        ? hp_format("at most %.3g KB", run->stack_bytes / 1024.0)
                                        : hp_strdup("only the top");
        hp_warn(notes, HP_NOTE_TRUNCATED,
                "%.0f%% of stacks are truncated: the kernel copies %s of each, and stops at a page "
                "never touched; outer functions show too little total time.",
                truncated, amount)
            ->fix = hp_phrase_literal(depth_fix(run));
    } else if (!run->stack_bytes && !has_user_callers(selection->profile)) {
        hp_fix(hp_warn(notes, HP_NOTE_TRUNCATED,
                       "%.0f%% of stacks are truncated: the recording has no call stacks of user "
                       "code, so callers are unknown and totals are too low.",
                       truncated),
               "record with `perf record --call-graph dwarf`, or with hotprof");
    } else {
        const struct hp_module *module = where_stacks_end(selection);
        hp_fix(hp_warn(notes, HP_NOTE_TRUNCATED,
                       "%.0f%% of stacks are truncated, most in %s, whose callers could not be "
                       "found; outer functions show too little total time.",
                       truncated, module->name),
               "%s", unwinding_fix(run, module));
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
    if (!hp_is_system_file(module->path))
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

static void warn_of_gap(const struct hp_run *run, const struct hp_module *module,
                        double unnamed_pct, hp_notes *notes)
{
    static const struct explanation {
        const char *cause, *fix;
    } explanations[] = {
        [HP_GAP_STRIPPED] = {"it is stripped", NULL},
        [HP_GAP_FILE_GONE] = {"the file that ran is gone or has changed",
                              "keep it in place until the profile is complete"},
        [HP_GAP_FILE_DENIED] = {"the file may not be read", "make it readable, or run as root"},
        [HP_GAP_FILE_CORRUPT] = {"the ELF file is corrupt or truncated", "rebuild or reinstall it"},
        [HP_GAP_NO_JIT_MAP] = {"generated code is not in a perf map",
                               "run node with --perf-basic-prof, java with "
                               "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
                               "-XX:+PreserveFramePointer, or .NET with DOTNET_PerfMapEnabled=1"},
        [HP_GAP_KERNEL_HIDDEN] = {"/proc/kallsyms hides its addresses, or is another kernel's",
                                  "run as root on the machine that was measured, or `sudo sysctl "
                                  "kernel.kptr_restrict=0`"},
        [HP_GAP_UNMAPPED] = {"these addresses are in no known mapping",
                             "run as root, so that every process's mappings can be read"},
    };
    static const struct explanation elsewhere = {
        "the file that ran is not here",
        "import on the machine that was recorded, or unpack its `perf archive` into ~/.debug"};
    const struct explanation *why = module->gap == HP_GAP_FILE_GONE && is_imported(run)
                                        ? &elsewhere
                                        : &explanations[module->gap];
    hp_warn(notes, HP_NOTE_UNNAMED, "%.0f%% is unnamed, in %s: %s.", unnamed_pct, module->name,
            why->cause)
        ->fix = why->fix ? hp_strdup(why->fix) : debug_package_fix(module);
}

static int most_unnamed_first(const void *left, const void *right)
{
    const struct hp_module_share *a = left, *b = right;
    return HP_ORDER(b->unnamed_weight, a->unnamed_weight);
}

static void warn_of_unnamed_code(const struct hp_selection *selection, hp_notes *notes)
{
    if (pct(selection, selection->account.unnamed_weight) < NOTABLE_PCT)
        return;
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(selection);
    HP_SORT(shares, most_unnamed_first);
    for (size_t i = 0; i < HP_MIN(shares.count, MOST_MODULE_WARNINGS); i++) {
        double unnamed = pct(selection, shares.items[i].unnamed_weight);
        if (!i || unnamed >= NOTABLE_PCT)
            warn_of_gap(selection->run, &selection->profile->modules.items[shares.items[i].module],
                        unnamed, notes);
    }
}

void hp_quality_warn(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    bool mostly_unseen = missed_pct(selection, event->kernel_unseen_weight + event->lost_weight +
                                                   event->unwatched_weight) > 50 &&
                         hp_selection_cpu_seconds(selection) > 0.1;
    if (selection->account.samples < FEW_SAMPLES && !mostly_unseen)
        warn_of_few_samples(selection, notes);
    if (isnan(selection->account.missed_share))
        warn_of_unplaced_time(selection, notes);
    else if (selection->account.samples || mostly_unseen)
        warn_of_unseen_time(selection, notes);
    warn_of_truncation(selection, notes);
    warn_of_unnamed_code(selection, notes);
}
