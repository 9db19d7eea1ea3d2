// hp_bench_main(): becomes a worker, or drives workers and reports to a person or to hotprof.
#include "base/bench_link.h"
#include "base/c_locale.h"
#include "base/output_file.h"
#include "base/text.h"
#include "bench/harness/results.h"
#include "bench/harness/schedule.h"
#include "bench/harness/worker.h"

enum {
    EXIT_USAGE = 2
};

struct driver {
    const char *program;
    struct hp_bench_options options;
    struct hp_session session;
    struct hp_lines hotprof; // its fd is -1 when we run alone
};

static void driver_deinit(struct driver *driver)
{
    hp_session_deinit(&driver->session);
    hp_lines_deinit(&driver->hotprof);
}

// Takes `value`.
static void tell_hotprof(struct driver *driver, const char *key, cJSON *value)
{
    HP_AUTO(cJSON) cJSON *message = hp_json_object();
    hp_json_add(message, key, value);
    hp_lines_send(&driver->hotprof, message);
}

static void show_progress(void *context, double done, double total, const char *text)
{
    struct driver *driver = context;
    if (driver->hotprof.fd >= 0) {
        HP_AUTO(cJSON) cJSON *message = hp_json_object();
        hp_json_add_string(message, "progress", text);
        hp_json_add_number(message, "done", done);
        hp_json_add_number(message, "total", total);
        if (!hp_lines_send(&driver->hotprof, message))
            hp_driver_interrupted = true;
    } else if (isatty(STDERR_FILENO)) {
        HP_AUTO_FREE char *printable = hp_text_printable(text),
                          *line = hp_text_elide(printable, 60);
        fprintf(stderr, "\033[K%s\r", line);
    }
}

static void note_interruption(int signal)
{
    (void)signal;
    hp_driver_interrupted = true;
}

static cJSON *measure(struct driver *driver)
{
    struct sigaction on_interrupt, on_child;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, &on_interrupt);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    hp_schedule_run(&driver->session, show_progress, driver);
    show_progress(driver, 1, 1, "");
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGCHLD, &on_child, NULL);
    return hp_results_build(&driver->session);
}

// Without a path they go to standard output.
static struct hp_error *write_results(const struct driver *driver, const cJSON *results,
                                      enum hp_bench_format format, const char *path)
{
    fflush(stdout);
    HP_AUTO(hp_output_file)
    struct hp_output_file *file = path ? NULL : hp_output_file_over(STDOUT_FILENO);
    HP_TRY(path ? hp_output_file_open(path, 0, &file) : NULL);
    FILE *out = hp_output_file_stream(file);
    if (format == HP_BENCH_TABLE) {
        hp_results_write_table(results, out);
    } else {
        HP_AUTO(cJSON)
        cJSON *google =
            format == HP_BENCH_GOOGLE_JSON ? hp_results_for_google(results, driver->program) : NULL;
        HP_AUTO_FREE char *text = hp_json_print(google ? google : results, true);
        fprintf(out, "%s\n", text);
    }
    return hp_output_file_commit(file);
}

static void list(struct driver *driver)
{
    HP_AUTO(cJSON) cJSON *results = hp_json_object();
    cJSON *names = hp_json_add_array(results, "names");
    HP_EACH (trial, driver->session.trials) {
        HP_AUTO_FREE char *printable = hp_text_printable(trial->name);
        hp_json_add_string(names, NULL, trial->name);
        if (driver->hotprof.fd < 0)
            puts(printable);
    }
    tell_hotprof(driver, "results", HP_MOVE(results));
}

static struct hp_error *check_outputs(const struct hp_bench_options *options)
{
    const char *ours = options->output_path, *google = options->google_output_path;
    HP_TRY(ours ? hp_output_file_check(ours, NULL) : NULL);
    HP_TRY(google ? hp_output_file_check(google, NULL) : NULL);
    return ours && google ? hp_output_file_spare(ours, google, "the other output") : NULL;
}

// Benchmarks are the program's own code, and get its locale.
static struct hp_error *run_once(const struct hp_trial *trial, locale_t locale)
{
    locale_t ours = uselocale(locale);
    struct hp_error *error = hp_worker_run_once(hp_catalogue_find(trial->name));
    uselocale(ours);
    return error;
}

static struct hp_error *drive(struct driver *driver, int argc, char **argv, int *status)
{
    const struct hp_bench_options *options = &driver->options;
    locale_t programs_locale = uselocale(NULL);
    HP_IN_C_LOCALE;
    HP_AUTO_FD int loop_log_fd = hp_take_inherited_fd(HP_BENCH_LOOP_LOG_FD);
    HP_TRY(hp_bench_options_parse(argc, argv, &driver->options));
    if (options->help) {
        hp_bench_options_write_help(driver->program, stdout);
        return NULL;
    }
    HP_TRY(hp_session_init(&driver->session, options, loop_log_fd));
    if (options->list) {
        list(driver);
        return NULL;
    }
    if (options->once) {
        HP_EACH (trial, driver->session.trials)
            HP_TRY(run_once(trial, programs_locale));
        return NULL;
    }

    HP_TRY(check_outputs(options));
    HP_AUTO(cJSON) cJSON *results = measure(driver);
    *status = hp_results_have_failure(results) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (options->output_path || driver->hotprof.fd < 0)
        HP_TRY(write_results(driver, results, options->format, options->output_path));
    if (options->google_output_path)
        HP_TRY(write_results(driver, results, HP_BENCH_GOOGLE_JSON, options->google_output_path));
    tell_hotprof(driver, "results", HP_MOVE(results));
    return NULL;
}

static int report_error(struct driver *driver, const struct hp_error *error)
{
    bool usage = error->code == HP_ERROR_USAGE;
    HP_AUTO(cJSON) cJSON *message = hp_json_object();
    hp_json_add_string(message, "error", error->message);
    hp_json_add_string(message, "hint", error->hint);
    hp_json_add_bool(message, "usage", usage);
    if (!hp_lines_send(&driver->hotprof, message)) {
        HP_AUTO_FREE char *text = hp_error_describe(error, NULL),
                          *printable = hp_text_printable(text);
        fprintf(stderr, "%s: %s%s\n", driver->program, printable,
                usage && !error->hint ? "; see --help" : "");
    }
    return usage ? EXIT_USAGE : EXIT_FAILURE;
}

int hp_bench_main(int argc, char **argv)
{
    int worker_fd = hp_take_inherited_fd(HP_BENCH_WORKER_FD);
    if (worker_fd >= 0)
        return hp_worker_serve(worker_fd);

    HP_SCOPED(driver_deinit)
    struct driver driver = {.program = argc ? argv[0] : "benchmark",
                            .hotprof.fd = hp_take_inherited_fd(HP_BENCH_REPORT_FD)};
    tell_hotprof(&driver, "hello", cJSON_CreateTrue());
    int status = EXIT_SUCCESS;
    HP_AUTO(hp_error) struct hp_error *error = drive(&driver, argc, argv, &status);
    return error ? report_error(&driver, error) : status;
}
