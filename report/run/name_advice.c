#include "base/system_files.h"
#include "base/text.h"
#include "profile/hotspots.h"
#include "report/run/code_advice.h"

enum {
    MOST_MODULE_WARNINGS = 3,
    MOST_LISTED_TWINS = 4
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
    } known[] = {{"libc.so.6", "libc6-dbg"},
                 {"libm.so", "libc6-dbg"},
                 {"ld-linux", "libc6-dbg"},
                 {"python3", "python3-dbg"},
                 {"libpython3", "libpython3-dbg"}};
    if (*module->name == '[')
        return hp_strdup("install the kernel's debug package");
    if (!hp_is_system_file(module->path))
        return hp_strdup(
            module->evidence.runtime == HP_RUNTIME_GO
                ? "build it without `-ldflags=-s`, and do not strip it"
            : module->evidence.runtime == HP_RUNTIME_RUST
                ? "build it with `strip = false` and `debug = true` in its Cargo profile"
                : "do not strip it, or put its debug file beside it");
    if (strstr(module->path, "musl"))
        return hp_strdup(
            "install its debug package (`apk add musl-dbg`, or `apt install musl-dbgsym`)");
    for (size_t i = 0; i < HP_COUNT(known); i++)
        if (hp_starts_with(module->name, known[i].prefix) && !strstr(module->path, "32/") &&
            !strstr(module->path, "/i386"))
            return hp_format(
                "install its debug package (`apt install %s`, or `dnf debuginfo-install`)",
                known[i].package);
    return hp_format("install its debug package (`find-dbgsym-packages %s` names it, or use `dnf "
                     "debuginfo-install`)",
                     module->path);
}

static struct hp_advice jit_advice(const struct hp_run *run, const struct hp_module *module)
{
    static const struct {
        const char *flag, *fix, *late_cause, *late_fix;
    } runtimes[HP_RUNTIME_COUNT] = {
        [HP_RUNTIME_NODE] =
            {"--perf-basic-prof",
             "run node with --perf-basic-prof-only-functions --interpreted-frames-native-stack, "
             "which hotprof adds when it launches node without --cpu-prof",
             NULL, NULL},
        [HP_RUNTIME_JAVA] =
            {"+DumpPerfMapAtExit",
             "run hotprof on it as its user or root, so that the JVM can be read; or run java with "
             "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or `jcmd PID "
             "Compiler.perfmap` before the profile ends",
             "java has not written its perf map, which it does when it exits normally",
             "run `jcmd PID Compiler.perfmap` before the profile ends"},
        [HP_RUNTIME_DOTNET] = {"PerfMapEnabled=1", "set DOTNET_PerfMapEnabled=1", NULL, NULL},
    };
    const struct hp_module_evidence *evidence = &module->evidence;
    __auto_type runtime = &runtimes[evidence->runtime];
    if (evidence->traits & HP_TRAIT_SYMBOLS)
        return (struct hp_advice){"its perf map leaves this code out", NULL};
    if (!(evidence->traits & HP_TRAIT_MAP_ASKED_FOR) &&
        !(runtime->flag && strstr(run->command, runtime->flag)))
        return (struct hp_advice){"generated code is not in a perf map",
                                  runtime->fix ? runtime->fix
                                               : "have what generates it write /tmp/perf-PID.map"};
    if (runtime->late_cause)
        return (struct hp_advice){runtime->late_cause, runtime->late_fix};
    return (struct hp_advice){"its perf map was removed, or may not be read",
                              "keep /tmp/perf-PID.map in place and readable"};
}

static struct hp_advice unmapped_advice(const struct hp_run *run, bool as_root)
{
    const char *command = hp_json_text(run->labels, "cmdline");
    if (!is_imported(run))
        return (struct hp_advice){
            "these addresses are in no known mapping",
            as_root || !run->system_wide
                ? NULL
                : "run as root, so that every process's mappings can be read"};
    if (strstr(command, "--overwrite") && !strstr(command, "--tail-synthesize"))
        return (struct hp_advice){
            "the records of what was mapped have been overwritten",
            "add --tail-synthesize to `perf record`, and stop it while the program still runs"};
    return (struct hp_advice){
        "the recording does not say what was mapped there",
        strstr(command, "--overwrite") ? "stop perf while the program still runs" : NULL};
}

struct hp_advice hp_gap_advice(const struct hp_run *run, const struct hp_module *module)
{
    bool as_root = module->evidence.traits & HP_TRAIT_READ_AS_ROOT;
    switch (module->gap) {
    case HP_GAP_FILE_DENIED:
        return (struct hp_advice){"the file may not be read",
                                  as_root ? "make it readable"
                                          : "make it readable, or run as root"};
    case HP_GAP_FILE_CORRUPT:
        return (struct hp_advice){"the ELF file is corrupt or truncated",
                                  "rebuild or reinstall it"};
    case HP_GAP_NO_DESCRIPTORS:
        return (struct hp_advice){"hotprof ran out of file descriptors", "raise `ulimit -n`"};
    case HP_GAP_NO_JIT_MAP:
        return jit_advice(run, module);
    case HP_GAP_KERNEL_HIDDEN:
        if (is_imported(run))
            return (struct hp_advice){"/proc/kallsyms hides its addresses, or is another kernel's",
                                      as_root ? "import on the machine that was measured, or "
                                                "unpack its `perf archive` into ~/.debug"
                                              : "run as root on the machine that was measured, or "
                                                "`sudo sysctl kernel.kptr_restrict=0`"};
        return (struct hp_advice){"/proc/kallsyms hides its addresses",
                                  as_root ? "`sysctl kernel.kptr_restrict=0`"
                                          : "run as root, or `sudo sysctl kernel.kptr_restrict=0`"};
    case HP_GAP_UNMAPPED:
    case HP_GAP_CALLER_SKIPPED:
        return unmapped_advice(run, as_root);
    default:
        if (is_imported(run))
            return (struct hp_advice){"the file that ran is not here",
                                      "import on the machine that was recorded, or unpack its "
                                      "`perf archive` into ~/.debug"};
        return (struct hp_advice){"the file that ran is gone or has changed",
                                  "keep it in place until the profile is complete"};
    }
}

// Every packaged file names a debug file that is absent until its package is installed.
static bool lacks_debug_file(const struct hp_module *module)
{
    const struct hp_module_evidence *evidence = &module->evidence;
    return evidence->debug_gap &&
           (evidence->debug_gap != HP_DEBUG_ABSENT || evidence->debug_role != HP_DEBUG_SEPARATE ||
            !hp_is_system_file(module->path));
}

// `lead` says what is lost.
static void warn_of_debug_file(const struct hp_module *module, enum hp_note_code code,
                               const char *lead, hp_notes *notes)
{
    static const char *const roles[HP_DEBUG_ROLE_COUNT] = {
        "its debug file", "the debug file that dwz made it share,", "its split DWARF"};
    static const struct hp_advice gaps[HP_DEBUG_GAP_COUNT] = {
        [HP_DEBUG_ABSENT] = {"is missing", "put that file back"},
        [HP_DEBUG_STALE] = {"is from another build", "put this build's file there"},
        [HP_DEBUG_DENIED] = {"may not be read", "make it readable"},
        [HP_DEBUG_CORRUPT] = {"is corrupt or truncated", "rebuild or reinstall it"},
        [HP_DEBUG_NO_DESCRIPTORS] = {"was not opened, since hotprof ran out of file descriptors",
                                     "raise `ulimit -n`"},
        [HP_DEBUG_NO_CLIENT] = {"was not fetched, since libdebuginfod is not installed",
                                "install the package libdebuginfod1"},
        [HP_DEBUG_NO_SERVERS] = {"was not fetched, since no debuginfod server is named",
                                 "set DEBUGINFOD_URLS"},
        [HP_DEBUG_NOT_FETCHED] = {"could not be fetched from debuginfod",
                                  "check DEBUGINFOD_URLS, the network and the cache's folder"},
    };
    const struct hp_module_evidence *evidence = &module->evidence;
    const char *path = evidence->debug_path ? evidence->debug_path : "";
    bool may_be_packed =
        evidence->debug_role == HP_DEBUG_SPLIT && evidence->debug_gap == HP_DEBUG_ABSENT;
    hp_warn(notes, code, "%s: %s %s%s%s.", lead, roles[evidence->debug_role], path,
            *path ? " " : "", gaps[evidence->debug_gap].cause)
        ->fix = may_be_packed
                    ? hp_format("put that file back, or its package at %s.dwp", module->path)
                    : hp_strdup(gaps[evidence->debug_gap].fix);
}

static void warn_of_gap(const struct hp_run *run, const struct hp_module *module,
                        double unnamed_pct, hp_notes *notes)
{
    HP_AUTO_FREE char *lead = hp_format("%.0f%% is unnamed, in %s", unnamed_pct, module->name);
    uint32_t traits = module->evidence.traits;
    if (module->gap != HP_GAP_STRIPPED) {
        struct hp_advice advice = hp_gap_advice(run, module);
        hp_warn(notes, HP_NOTE_UNNAMED, "%s: %s.", lead, advice.cause)->fix =
            advice.fix ? hp_strdup(advice.fix) : NULL;
    } else if (lacks_debug_file(module)) {
        warn_of_debug_file(module, HP_NOTE_UNNAMED, lead, notes);
    } else if (traits & HP_TRAIT_SYMBOLS) {
        hp_warn(notes, HP_NOTE_UNNAMED, "%s: its symbol table leaves this code out.", lead)->fix =
            hp_is_system_file(module->path)
                ? NULL
                : hp_strdup("keep local symbols when you link or strip it");
    } else {
        struct hp_note *note = hp_warn(notes, HP_NOTE_UNNAMED, "%s: it is stripped%s.", lead,
                                       traits & HP_TRAIT_DEBUGINFOD && *module->build_id
                                           ? ", and debuginfod has nothing for it"
                                           : "");
        note->fix = debug_package_fix(module);
        if (!(traits & HP_TRAIT_DEBUGINFOD) && hp_is_system_file(module->path) && *module->build_id)
            hp_append(&note->fix, ", or set HOTPROF_DEBUGINFOD=1 to fetch its debug file");
    }
}

static int most_unnamed_first(const void *left, const void *right)
{
    const struct hp_module_share *a = left, *b = right;
    return HP_ORDER(b->unnamed_weight, a->unnamed_weight);
}

static void warn_of_safepoints(double java_pct, hp_notes *notes)
{
    hp_fix(hp_warn(notes, HP_NOTE_DEBUG_FILE_UNREAD,
                   "%.0f%% is in Java, where lines and inlined methods may count as their "
                   "neighbours: the JVM had placed compiled code only at calls and safepoints.",
                   java_pct),
           "start java with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints");
}

static void warn_of_modules(const struct hp_selection *selection, hp_notes *notes)
{
    bool is_notable = pct(selection, selection->account.unnamed_weight) >= HP_NOTABLE_CODE_PCT;
    HP_AUTO_VEC hp_module_shares shares = hp_module_shares_compute(selection);
    HP_SORT(shares, most_unnamed_first);
    size_t limit = notes->count + MOST_MODULE_WARNINGS;
    for (size_t i = 0; i < shares.count && notes->count < limit; i++) {
        const struct hp_module *module = &selection->profile->modules.items[shares.items[i].module];
        double unnamed = pct(selection, shares.items[i].unnamed_weight),
               whole = pct(selection, shares.items[i].weight);
        if (module->evidence.traits & HP_TRAIT_INEXACT_POSITIONS && whole >= HP_NOTABLE_CODE_PCT)
            warn_of_safepoints(whole, notes);
        if (module->gap == HP_GAP_FRAMES_UNREAD) // hp_warn_of_doubts() tells why
            continue;
        if ((!i && is_notable) || unnamed >= HP_NOTABLE_CODE_PCT) {
            warn_of_gap(selection->run, module, unnamed, notes);
        } else if (whole >= HP_NOTABLE_CODE_PCT && lacks_debug_file(module)) {
            HP_AUTO_FREE char *lead = hp_format(
                "%.0f%% is in %s, where inlined functions may count as their callers%s", whole,
                module->name,
                module->evidence.debug_role == HP_DEBUG_SEPARATE ? " and lines are unknown" : "");
            warn_of_debug_file(module, HP_NOTE_DEBUG_FILE_UNREAD, lead, notes);
        }
    }
}

static char *list_twins(const char *folded)
{
    HP_AUTO_FREE char *copy = hp_strdup(folded);
    char *list = NULL;
    size_t count = 0;
    for (char *rest = copy, *twin; (twin = strsep(&rest, "\n"));) {
        HP_AUTO_FREE char *brief = hp_text_elide(twin, 60);
        if (count++ < MOST_LISTED_TWINS)
            hp_append(&list, "%s%s", list ? ", " : "", brief);
    }
    if (count > MOST_LISTED_TWINS)
        hp_append(&list, " and %zu more", count - MOST_LISTED_TWINS);
    return list;
}

// Of the heaviest code that could not be given to one of its functions.
static void warn_of_folding(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_profile *profile = selection->profile;
    HP_SCOPED(hp_map_deinit) struct hp_map weights = {0};
    const struct hp_function *function = NULL;
    uint64_t most = 0;
    HP_EACH (sample, selection->samples) {
        const struct hp_function *leaf = hp_sample_function(profile, sample);
        if (!leaf->folded || !hp_ends_with(leaf->name, HP_FOLDED_SUFFIX))
            continue;
        uint64_t weight =
            hp_weights_add(&weights, leaf - profile->functions.items, 0, sample->weight);
        function = weight > most ? leaf : function;
        most = HP_MAX(most, weight);
    }
    if (!function || pct(selection, most) < HP_NOTABLE_CODE_PCT)
        return;
    const struct hp_module *module = &profile->modules.items[function->module];
    HP_AUTO_FREE char *twins = list_twins(function->folded);
    struct hp_note *note = hp_warn(notes, HP_NOTE_FOLDED,
                                   "%.0f%% is in code that identical functions share, and its "
                                   "callers do not tell which ran: %s.",
                                   pct(selection, most), twins);
    if (!hp_is_system_file(module->path))
        hp_fix(note, "%s",
               function->line ? "see its callers, or build without folding identical code"
                              : "build with debug information, which names what each call calls");
}

void hp_warn_of_names(const struct hp_selection *selection, hp_notes *notes)
{
    warn_of_modules(selection, notes);
    warn_of_folding(selection, notes);
}
