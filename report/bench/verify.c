#include "report/bench/verify.h"

#include <errno.h>
#include <math.h>

#include "base/text.h"
#include "measure/bench/launch.h"
#include "report/bench/changes.h"
#include "report/text/table.h"
#include "sampler/cpu_identity.h"

static const char KERNELS_PROGRAM[] = "hotprof-kernels";

// Efficiency cores have other names for the same nodes.
static const struct kernel {
    const char *name, *root, *children[2];
} kernels[] = {
    {"pointer_chase", "Backend_Bound", {"Memory_Bound", "Resource_Bound"}},
    {"unpredictable_branch", "Bad_Speculation", {"Branch_Mispredicts", "Branch_Mispredicts"}},
    {"divider_chain", "Backend_Bound", {"Core_Bound", "Resource_Bound"}},
    {"streaming_sum", "Backend_Bound", {"Memory_Bound", "Resource_Bound"}},
};

// Beside us in a build directory, and in libexec once installed.
static struct hp_error *find_kernels(char **out)
{
    HP_AUTO_FREE char *directory = realpath("/proc/self/exe", NULL);
    if (!directory)
        return hp_error_from_errno(errno, "cannot find where hotprof is installed");
    *strrchr(directory, '/') = '\0';
    *out = hp_format("%s/%s", directory, KERNELS_PROGRAM);
    if (access(*out, X_OK) == 0)
        return NULL;
    free(*out);
    *out = hp_format("%s/%s/%s", directory, HP_KERNELS_FROM_BINDIR, KERNELS_PROGRAM);
    return access(*out, X_OK) == 0
               ? NULL
               : hp_error_hint(hp_error_from_errno(errno, "cannot run '%s'", *out),
                               "install the whole of hotprof, with `cmake --install`");
}

// The largest node of a level under `parent`, which is "" for the roots. NULL unless all of them
// were measured. Slots that the other hardware thread used say nothing of the kernel.
static const cJSON *largest(const cJSON *nodes, int level, const char *parent)
{
    const cJSON *node, *best = NULL;
    cJSON_ArrayForEach (node, nodes) {
        if (hp_json_number(node, "level") != level ||
            !hp_starts_with(hp_json_text(node, "path"), parent) ||
            hp_starts_with(hp_json_text(node, "name"), "SMT"))
            continue;
        if (isnan(hp_json_number(node, "value")))
            return NULL;
        if (!best || hp_json_number(node, "value") > hp_json_number(best, "value"))
            best = node;
    }
    return best;
}

// A mispredicted branch also starves the front end while it refetches, and on some cores that
// costs more slots than the wrong path did. So a large share is enough for that kernel.
static const cJSON *landing_root(const struct kernel *kernel, const cJSON *nodes)
{
    enum {
        LARGE_SHARE_PCT = 20
    };
    const cJSON *top = largest(nodes, 1, ""), *expected = hp_bench_row_named(nodes, kernel->root);
    bool refetches = hp_equal(kernel->root, "Bad_Speculation") &&
                     hp_equal(hp_json_text(top, "name"), "Frontend_Bound");
    return refetches && hp_json_number(expected, "value") >= LARGE_SHARE_PCT ? expected : top;
}

static const char *judge(const struct kernel *kernel, const cJSON *benchmark, cJSON *row)
{
    const cJSON *nodes = hp_json_get(hp_json_get(benchmark, "topdown"), "metrics");
    const char *wanted = kernel->children[!hp_bench_row_named(nodes, kernel->children[0]) &&
                                          hp_bench_row_named(nodes, kernel->children[1])];
    const cJSON *root = landing_root(kernel, nodes),
                *child = root ? largest(nodes, 2, hp_json_text(root, "path")) : NULL,
                *found = child ? child : root;
    hp_json_add_format(row, "expected", "%s.%s", kernel->root, wanted);
    hp_json_add_string(row, "found", hp_json_string(found, "path"));
    hp_json_add_number(row, "found_pct", hp_json_number(found, "value"));
    if (!root)
        return "not_measured";
    // An efficiency core counts a wait for the divider under either child.
    bool alias = hp_equal(hp_json_text(child, "name"), kernel->children[1]);
    return hp_equal(hp_json_text(root, "name"), kernel->root) &&
                   (!child || alias || hp_equal(hp_json_text(child, "name"), wanted))
               ? "as_expected"
               : "unexpected";
}

// Without counters there is nothing to learn from running the kernels.
static struct hp_error *measure(const struct hp_call *call, struct hp_run **run)
{
    struct hp_cpu cpu;
    HP_TRY(hp_cpu_identify(&cpu));
    HP_AUTO_FREE char *program = NULL;
    HP_TRY(find_kernels(&program));
    const struct hp_bench_launch launch = {.argv = (char *[]){program, "--time=1", NULL},
                                           .greeting_seconds = 20};
    return hp_bench_launch(call, &launch, run);
}

struct hp_error *hp_verify_run(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error) struct hp_error *error = measure(call, &run);
    const cJSON *results = run ? hp_json_get(run->sections, HP_BENCH_SECTION) : NULL;
    cJSON *verify = hp_json_add_object(result->data, "verify");
    cJSON *rows = hp_json_add_array(verify, "kernels");
    bool all_landed = true;
    for (size_t i = 0; i < HP_COUNT(kernels); i++) {
        const cJSON *benchmark =
            hp_bench_row_named(hp_json_get(results, "benchmarks"), kernels[i].name);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", kernels[i].name);
        const char *verdict = judge(&kernels[i], benchmark, row);
        hp_json_add_string(row, "verdict", verdict);
        hp_json_add_string(row, "model",
                           hp_json_string(hp_json_get(benchmark, "topdown"), "model"));
        hp_json_add_string(row, "reason", hp_json_string(benchmark, "reason"));
        all_landed &= hp_equal(verdict, "as_expected");
    }
    hp_json_add_bool(verify, "ok", all_landed);
    hp_json_add_string(verify, "cause", error ? error->message : NULL);
    hp_json_add_string(verify, "fix", error ? error->hint : NULL);
    const cJSON *warnings = hp_json_get(results, "warnings");
    hp_json_add(verify, "warnings",
                warnings ? cJSON_Duplicate(warnings, true) : cJSON_CreateArray());
    result->exit_status |= !all_landed;
    return NULL;
}

static void add_kernel(struct hp_table *table, const cJSON *row)
{
    bool landed = hp_equal(hp_json_text(row, "verdict"), "as_expected");
    const char *found = hp_json_string(row, "found"), *reason = hp_json_string(row, "reason");
    hp_table_add(table, landed ? HP_INK_GREEN : HP_INK_YELLOW, landed ? "yes" : found ? "no" : "?");
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, "name"));
    hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, "expected"));
    if (found)
        hp_table_add(table, HP_INK_PLAIN, "%s %.0f%%", found, hp_json_number(row, "found_pct"));
    else
        hp_table_add(table, HP_INK_PLAIN, reason ? "not measured: %s" : "not measured", reason);
}

void hp_verify_write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *verify = hp_json_get(view->data, "verify"), *row;
    if (!verify)
        return;
    fprintf(out, "\nDoes each kernel land in the top-down node that it should?\n");
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "llll"};
    hp_table_add_titles(&table, "|kernel|expected|found");
    cJSON_ArrayForEach (row, hp_json_get(verify, "kernels"))
        add_kernel(&table, row);
    hp_table_write(&table, view, out);
    if (hp_json_string(verify, "cause"))
        hp_write_wrapped(view, out, "  why: ", hp_json_text(verify, "cause"));
    if (hp_json_string(verify, "fix"))
        hp_write_wrapped(view, out, "  fix: ", hp_json_text(verify, "fix"));
    hp_write_warnings(view, out, hp_json_get(verify, "warnings"));
}
