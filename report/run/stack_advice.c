#include "base/system_files.h"
#include "base/text.h"
#include "report/run/code_advice.h"

enum {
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

static const char *jit_fix(const struct hp_run *run, const struct hp_module *module)
{
    bool is_kept = module->evidence.traits & HP_TRAIT_UNWINDABLE ||
                   strstr(run->command, "+PreserveFramePointer");
    // A JVM that could be read needs no frame pointers.
    if (module->evidence.runtime == HP_RUNTIME_JAVA)
        return is_kept || module->gap == HP_GAP_FRAMES_UNREAD
                   ? NULL
                   : "run java with -XX:+PreserveFramePointer";
    // V8 and .NET always keep them.
    return module->evidence.runtime == HP_RUNTIME_NODE ||
                   module->evidence.runtime == HP_RUNTIME_DOTNET
               ? NULL
               : "have what generates the code keep frame pointers";
}

static const char *chain_fix(const struct hp_module *module)
{
    bool is_own = module->kind == HP_MODULE_PROGRAM && !hp_is_system_file(module->path);
    if (!is_own || module->evidence.traits & HP_TRAIT_UNWINDABLE ||
        module->evidence.runtime == HP_RUNTIME_GO)
        return "record with `perf record --call-graph dwarf`";
    return module->evidence.runtime == HP_RUNTIME_RUST
               ? "record with `perf record --call-graph dwarf`, or build with -C "
                 "force-frame-pointers=yes"
               : "record with `perf record --call-graph dwarf`, or build with "
                 "-fno-omit-frame-pointer";
}

// The fix is NULL where the user can do nothing.
static struct hp_advice unwinding_advice(const struct hp_run *run, const struct hp_module *module)
{
    const char *unfound = "whose callers could not be found";
    if (module->kind == HP_MODULE_JIT)
        return (struct hp_advice){unfound, jit_fix(run, module)};
    if (module->kind == HP_MODULE_UNKNOWN)
        return (struct hp_advice){"where no mapping is known", hp_gap_advice(run, module).fix};
    if (!run->stack_bytes) // the stacks are the kernel's, which follows frame pointers
        return (struct hp_advice){unfound, chain_fix(module)};
    if (module->kind == HP_MODULE_KERNEL)
        return (struct hp_advice){"where the sample held no registers of user code", NULL};
    if (!module->size || (module->gap != HP_GAP_STRIPPED && module->gap != HP_GAP_FILE_CORRUPT))
        return (struct hp_advice){"whose file could not be read", hp_gap_advice(run, module).fix};
    if (module->evidence.runtime == HP_RUNTIME_GO)
        return (struct hp_advice){
            "where Go has moved to another stack and no frame pointers lead back",
            "launch the Go program itself or attach to it, and give any C code "
            "-fno-omit-frame-pointer"};
    if (module->evidence.traits & HP_TRAIT_UNWINDABLE)
        return (struct hp_advice){
            "whose unwind tables lead to no caller, as when code switches stacks", NULL};
    return (struct hp_advice){"in code that has no unwind tables and could not be followed",
                              hp_is_system_file(module->path)
                                  ? "install its debug package, which may have them"
                              : module->evidence.runtime == HP_RUNTIME_RUST
                                  ? "build it with -C force-unwind-tables=yes"
                                  : "give that code tables: -fasynchronous-unwind-tables, or .cfi "
                                    "directives in assembly"};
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
    if (truncated < HP_NOTABLE_CODE_PCT)
        return;
    if (2 * selection->event->outrun_weight >= selection->account.truncated_weight) {
        hp_fix(hp_warn(notes, HP_NOTE_TRUNCATED,
                       "%.0f%% of stacks are truncated: a precise event names an instruction that "
                       "ran before the stack was taken, and keeps only callers that fit it; outer "
                       "functions show too little total time.",
                       truncated),
               is_imported(run) ? "for callers, record with `perf record -e cycles`, without `:p`"
                                : "for callers, leave {event} out");
    } else if (2 * selection->event->too_deep_weight >= selection->account.truncated_weight) {
        HP_AUTO_FREE char *amount = run->stack_bytes
                                        ? hp_format("at most %.3g KB", run->stack_bytes / 1024.0)
                                        : hp_strdup("only the top");
        hp_warn(notes, HP_NOTE_TRUNCATED,
                "%.0f%% of stacks are truncated: the kernel copies %s of each, and stops at a page "
                "never touched; outer functions show too little total time.",
                truncated, amount)
            ->fix = hp_phrase_literal(depth_fix(run));
    } else if (!run->stack_bytes && !has_user_callers(selection->profile) &&
               where_stacks_end(selection)->kind != HP_MODULE_UNKNOWN) {
        hp_fix(hp_warn(notes, HP_NOTE_TRUNCATED,
                       "%.0f%% of stacks are truncated: the recording has no call stacks of user "
                       "code, so callers are unknown and totals are too low.",
                       truncated),
               "record with `perf record --call-graph dwarf`, or with hotprof");
    } else {
        const struct hp_module *module = where_stacks_end(selection);
        struct hp_advice advice = unwinding_advice(run, module);
        hp_warn(notes, HP_NOTE_TRUNCATED,
                "%.0f%% of stacks are truncated, most in %s, %s; outer functions show too little "
                "total time.",
                truncated, module->name, advice.cause)
            ->fix = advice.fix ? hp_strdup(advice.fix) : NULL;
    }
}

static void warn_of_skipped_callers(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE bool *stand_ins = hp_alloc(profile->functions.count + 1, sizeof(*stand_ins));
    bool any = false;
    for (size_t i = 0; i < profile->functions.count; i++)
        any |= stand_ins[i] =
            profile->modules.items[profile->functions.items[i].module].gap == HP_GAP_CALLER_SKIPPED;
    double skipping = any ? hp_pct_through(selection, stand_ins) : 0;
    if (skipping >= HP_NOTABLE_CODE_PCT && selection->run->stack_bytes)
        hp_warn(notes, HP_NOTE_CALLERS_SKIPPED,
                "%.0f%% of stacks skip a caller, shown as [skipped]: where Go's runtime changes "
                "stacks without setting up a frame, nothing says which function called it.",
                skipping);
    else if (skipping >= HP_NOTABLE_CODE_PCT)
        hp_fix(
            hp_warn(notes, HP_NOTE_CALLERS_SKIPPED,
                    "%.0f%% of stacks skip a caller, shown as [skipped]: a chain of frame pointers "
                    "leaves out the nearest caller of a function that sets up no frame.",
                    skipping),
            "record with `perf record --call-graph dwarf`");
}

void hp_warn_of_cut_stacks(const struct hp_selection *selection, hp_notes *notes)
{
    warn_of_truncation(selection, notes);
    warn_of_skipped_callers(selection, notes);
}
