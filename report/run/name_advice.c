#include "base/system_files.h"
#include "base/text.h"
#include "profile/hotspots.h"
#include "report/run/code_advice.h"

enum {
    MOST_MODULE_WARNINGS = 3
};

static bool is_imported(const struct hp_run *run)
{
    return hp_equal(run->kind, "import");
}

static double pct(const struct hp_selection *selection, double weight)
{
    return hp_account_pct(&selection->account, weight);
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

void hp_warn_of_names(const struct hp_selection *selection, hp_notes *notes)
{
    if (pct(selection, selection->account.unnamed_weight) < HP_NOTABLE_CODE_PCT)
        return;
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(selection);
    HP_SORT(shares, most_unnamed_first);
    for (size_t i = 0; i < HP_MIN(shares.count, MOST_MODULE_WARNINGS); i++) {
        double unnamed = pct(selection, shares.items[i].unnamed_weight);
        if (!i || unnamed >= HP_NOTABLE_CODE_PCT)
            warn_of_gap(selection->run, &selection->profile->modules.items[shares.items[i].module],
                        unnamed, notes);
    }
}
