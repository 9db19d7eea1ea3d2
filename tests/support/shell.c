#include "tests/support/shell.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/vec.h"

static char scratch[] = "/tmp/hotprof-test-XXXXXX";
static HP_VEC(char *) texts;
static HP_VEC(cJSON *) trees;

static const char *keep(char *text)
{
    HP_PUSH(texts, text);
    return text;
}

static int run_bash(const char *script)
{
    pid_t pid = fork();
    if (pid == 0) {
        execlp("timeout", "timeout", "-k", "5", "300", "bash", "-c", script, NULL);
        _exit(127);
    }
    int status = 0;
    cr_assert_eq(waitpid(pid, &status, 0), pid);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void scratch_enter(void)
{
    // The test runner passes its worker state to children through this variable.
    unsetenv("BXFI_MAP");
    static const char *const settings[] = {"HOTPROF_DB",      "HOTPROF_CPUID",   "XDG_DATA_HOME",
                                           "TOPDOWN_DB_PATH", "TOPDOWN_BACKEND", "TOPDOWN_DSN",
                                           "HOTPROF_CACHE_MB"};
    for (size_t i = 0; i < HP_COUNT(settings); i++)
        unsetenv(settings[i]);
    umask(0);
    cr_assert(mkdtemp(scratch) && chmod(scratch, 0777) == 0 && chdir(scratch) == 0);
    setenv("HOME", scratch, true);
    setenv("TMPDIR", scratch, true);
    // One cache for all tests, or each would index the C library and the kernel again.
    mkdir(HP_BUILD_DIR "/test-cache", 0755);
    setenv("XDG_CACHE_HOME", HP_BUILD_DIR "/test-cache", true);
    setenv("PATH", keep(hp_format("%s/.bin:/usr/bin:%s", scratch, getenv("PATH"))), true);
    setenv("SOURCE", HP_SOURCE_DIR, true);
    setenv("BUILD", HP_BUILD_DIR, true);
    setenv("WORKLOADS", HP_SOURCE_DIR "/tests/workloads", true);
    // A user of its own, since one user's profilers share an allowance of locked memory.
    HP_AUTO_FREE char *drop_root =
        hp_format("setpriv --reuid=%d --regid=65534 --clear-groups", 50000 + getpid() % 10000);
    setenv("AS_USER", geteuid() ? "" : drop_root, true);
    // A copy, because an ordinary user may not be able to reach the build directory.
    shell_ok("mkdir .bin && cp \"$BUILD/hotprof\" .bin/");
}

void scratch_leave(void)
{
    run_bash(keep(hp_format("rm -rf %s", scratch)));
    HP_EACH (text, texts)
        free(*text);
    HP_EACH (tree, trees)
        cJSON_Delete(*tree);
}

struct outcome shell(const char *format, ...)
{
    const char *command = keep(HP_WITH_ARGUMENTS(hp_vformat, format));
    struct outcome outcome = {
        .status = run_bash(
            keep(hp_format("exec </dev/null >%s/.out 2>%s/.err\n%s", scratch, scratch, command)))};
    outcome.out = keep(hp_allocated(hp_read_file(NULL, "%s/.out", scratch)));
    outcome.err = keep(hp_allocated(hp_read_file(NULL, "%s/.err", scratch)));
    cr_assert(!strstr(outcome.err, "Sanitizer") && !strstr(outcome.err, "runtime error:"), "%s\n%s",
              command, outcome.err);
    return outcome;
}

const char *shell_ok(const char *format, ...)
{
    const char *command = keep(HP_WITH_ARGUMENTS(hp_vformat, format));
    struct outcome outcome = shell("%s", command);
    cr_assert_eq(outcome.status, 0, "status %d from: %s\n%s%s", outcome.status, command,
                 outcome.out, outcome.err);
    return outcome.out;
}

const cJSON *parse_json(const char *text)
{
    cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
    cr_assert_not_null(json, "not JSON:\n%s", text);
    HP_PUSH(trees, json);
    return json;
}

const cJSON *shell_json(const char *format, ...)
{
    const char *command = keep(HP_WITH_ARGUMENTS(hp_vformat, format));
    struct outcome outcome = shell("%s", command);
    cr_assert(*outcome.out, "no output, and status %d, from: %s\n%s", outcome.status, command,
              outcome.err);
    return parse_json(outcome.out);
}

void write_file(const char *path, const char *text)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0, "cannot write %s", path);
}

void require_that(bool present, const char *what)
{
    if (present)
        return;
    cr_assert_null(getenv("HOTPROF_TEST_STRICT"), "%s is missing", what);
    cr_skip_test("%s is missing", what);
}

void require_tool(const char *name)
{
    require_that(shell("command -v %s", name).status == 0, name);
}

const char *require_reference(void)
{
    const char *directory = getenv("HOTPROF_REFERENCE_DIR");
    require_that(directory, "HOTPROF_REFERENCE_DIR");
    setenv("REFERENCE", directory ? directory : "", true);
    return directory;
}

void require_root(void)
{
    require_that(geteuid() == 0, "root's privilege");
}

const char *pmusim(const char *options_format, ...)
{
    require_reference();
    require_root();
    // Naming the frames of the simulator's own leaks would take longer than most tests do.
    setenv("LSAN_OPTIONS",
           "symbolize=0:print_suppressions=0:suppressions=" HP_SOURCE_DIR
           "/tests/support/simulator.supp",
           true);
    return keep(hp_format("python3 \"$REFERENCE/pmusim/pmusim\" %s --",
                          keep(HP_WITH_ARGUMENTS(hp_vformat, options_format))));
}
