// The reference workloads with known answers.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "base/stats.h"
#include "base/vec.h"
#include "tests/support/report.h"

enum {
    TOLERANCE = 5,
    RUNS = 3,
    CASE_COUNT = 16
};

SCRATCH_SUITE(cases);

// Answers leave out template arguments, and the namespaces of inlined functions.
static double share(const cJSON *report, const char *wanted, const char *key)
{
    HP_AUTO_FREE char *suffix = hp_format("::%s", wanted);
    HP_EACH_JSON (row, hp_json_get(report, "functions")) {
        const char *full = hp_json_text(row, "name");
        HP_AUTO_FREE char *name = hp_strndup(full, strcspn(full, "<"));
        if (hp_equal(name, wanted) || hp_ends_with(name, suffix))
            return hp_json_number(row, key);
    }
    return 0;
}

// Where a case's note allows it, the quality figure that must stand in for a function's time.
static const char *stand_in(const cJSON *report, const char *name, const char *function)
{
    if (hp_equal(name, "deep_recursion") &&
        (hp_equal(function, "main") || hp_equal(function, "via_abyss")))
        return "truncated_pct";
    if (hp_equal(function, "short_task") && hp_json_number(report, "frequency") < 2000)
        return "unsampled_pct";
    if (hp_equal(name, "kernel_time") &&
        (hp_equal(function, "main") || hp_equal(function, "read_random")))
        return "kernel_unseen_pct";
    // Its forks are main's time too.
    return hp_equal(name, "fork_exec") && hp_equal(function, "main") ? "kernel_unseen_pct" : NULL;
}

// Other work on the machine moves the true shares, mostly by making system calls dearer, so each
// figure is judged by the median of three runs. Returns whether the first `count` settle that: two
// figures on one side of a limit put the median there, whatever the third.
static bool check_medians(const cJSON *const *reports, int count, const cJSON *test_case,
                          const char *kind, const char *key)
{
    const char *name = hp_json_text(test_case, "name");
    bool settled = true;
    HP_EACH_JSON (answer, hp_json_get(hp_json_get(test_case, "expect"), kind)) {
        const char *quality = stand_in(reports[0], name, answer->string);
        double least = answer->valuedouble - TOLERANCE,
               most = answer->valuedouble ? answer->valuedouble + TOLERANCE : 0.5;
        // The time of creating those threads, 3 to 8%, is unsampled too.
        most += quality && hp_equal(quality, "unsampled_pct") ? 8 : 0;
        int low = 0, high = 0;
        for (int i = 0; i < count; i++) {
            double found = share(reports[i], answer->string, key) +
                           (quality ? quality_pct(reports[i], quality) : 0);
            low += !(found >= least);
            high += found > most;
            cr_assert(low < 2 && high < 2, "%s: %s of %s is %.1f, not %.0f, for the second time",
                      name, kind, answer->string, found, answer->valuedouble);
        }
        settled &= HP_MAX(low, high) + RUNS - count < 2;
    }
    return settled;
}

static const cJSON *check_case(int index, const char *prefix, const char *options)
{
    require_reference();
    const cJSON *cases = shell_json("cp \"$REFERENCE\"/cases/* . && cat cases.json");
    cr_assert_eq(cJSON_GetArraySize(cases), CASE_COUNT);
    const cJSON *test_case = cJSON_GetArrayItem(cases, index);
    if (hp_equal(hp_json_text(test_case, "name"), "mount_namespace"))
        require_that(!shell("%s unshare -Urmp --fork true", prefix).status, "leave to unshare");
    shell_ok("%s", hp_json_text(test_case, "build"));
    HP_AUTO_VEC HP_VEC(char *) argv = {0};
    const cJSON *reports[RUNS];
    HP_EACH_JSON (word, hp_json_get(test_case, "run"))
        HP_PUSH(argv, word->valuestring);
    HP_PUSH(argv, NULL);
    HP_AUTO_FREE char *command = hp_text_command(argv.items);
    for (int count = 0, settled = false; !settled;) {
        reports[count++] = shell_json("%s hotprof --json -o - %s %s", prefix, options, command);
        settled = check_medians(reports, count, test_case, "self", "self_pct");
        settled &= check_medians(reports, count, test_case, "total", "total_pct");
    }
    return reports[0];
}

enum {
    SHORT_THREADS = 6,
    VDSO_PLT = 12,
    CRASH_STATIC = 13
};

static struct criterion_test_params every_case(void)
{
    static int indices[CASE_COUNT];
    for (int i = 0; i < CASE_COUNT; i++)
        indices[i] = i;
    return cr_make_param_array(int, indices, CASE_COUNT);
}

#define FOR_EVERY_CASE(name, prefix)                                                               \
    ParameterizedTestParameters(cases, name)                                                       \
    {                                                                                              \
        return every_case();                                                                       \
    }                                                                                              \
    ParameterizedTest(const int *index, cases, name)                                               \
    {                                                                                              \
        check_case(*index, prefix, "");                                                            \
    }

FOR_EVERY_CASE(as_we_are, "")
FOR_EVERY_CASE(as_an_ordinary_user, "$AS_USER")
FOR_EVERY_CASE(with_little_locked_memory, "ulimit -l 64; $AS_USER")

Test(cases, short_threads_are_right_at_a_higher_rate)
{
    check_case(SHORT_THREADS, "$AS_USER", "-F 9999");
}

Test(cases, stubs_and_the_vdso_are_named)
{
    const cJSON *report = check_case(VDSO_PLT, "", "");
    cr_assert_gt(self_pct(report, "labs@plt"), 0);
    cr_assert_gt(total_pct(report, "__vdso_clock_gettime"), 30);
}

Test(cases, a_crash_is_named)
{
    cr_assert_str_eq(hp_json_text(check_case(CRASH_STATIC, "", ""), "signal"), "SIGSEGV");
}

Test(cases, the_default_rate_sweeps_the_cycle_of_periodic_work)
{
    build_workload("periodic.c", "");
    for (int rate = 250; rate <= 1000; rate *= 2) {
        double errors[5];
        for (size_t i = 0; i < HP_COUNT(errors); i++)
            errors[i] = fabs(
                total_pct(shell_json("hotprof -o out.json ./app %d; cat out.json", rate), "early") -
                30);
        assert_near(hp_median(errors, HP_COUNT(errors)), 0, 3.5);
    }
}
