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

void hp_warn_of_cut_stacks(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_run *run = selection->run;
    double truncated = pct(selection, selection->account.truncated_weight);
    if (truncated < HP_NOTABLE_CODE_PCT)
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
