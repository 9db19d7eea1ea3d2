// End-to-end tests: shell commands in a scratch directory, with the built hotprof first in PATH.
//
// Commands see $WORKLOADS (tests/workloads), $SOURCE, $BUILD, $REFERENCE (after
// require_reference()), and $AS_USER, a prefix that drops root if we have it. HOME is the scratch
// directory. Everything returned here lasts until the test ends.
#ifndef HP_TESTS_SUPPORT_SHELL_H
#define HP_TESTS_SUPPORT_SHELL_H

#include <criterion/criterion.h>

#include "base/json.h"
#include "base/text.h"

void scratch_enter(void);
void scratch_leave(void);

#define SCRATCH_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)

struct outcome {
    int status; // as a shell gives it
    const char *out, *err;
};

// Runs with bash, and is killed after five minutes.
HP_PRINTF(1) struct outcome shell(const char *format, ...);

// Fails the test unless the command succeeds. Returns its standard output.
HP_PRINTF(1) const char *shell_ok(const char *format, ...);

// Fails the test unless the command's standard output is JSON.
HP_PRINTF(1) const cJSON *shell_json(const char *format, ...);

const cJSON *parse_json(const char *text);
void write_file(const char *path, const char *text);

// These skip the test, or with HOTPROF_TEST_STRICT set fail it.
void require_that(bool present, const char *what);
void require_tool(const char *name);
const char *require_reference(void);
void require_root(void);

// A prefix for commands that runs them under the simulated PMU: `pmusim("--cpu spr")`.
HP_PRINTF(1) const char *pmusim(const char *options_format, ...);

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        cr_assert(text_ &&strstr(text_, part_), "expected \"%s\" in:\n%s", part_, text_);          \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        cr_assert(text_ && !strstr(text_, part_), "did not expect \"%s\" in:\n%s", part_, text_);  \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        cr_assert(actual_ >= expected_ - (tolerance) && actual_ <= expected_ + (tolerance),        \
                  "%s is %.12g, not %.12g", #actual, actual_, expected_);                          \
    } while (0)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        const struct hp_error *error_ = (call);                                                    \
        cr_assert_null(error_, "%s", error_ ? error_->message : "");                               \
    } while (0)

#endif
