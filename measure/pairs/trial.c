#include "measure/pairs/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/files.h"
#include "base/signals.h"
#include "measure/record.h"
#include "store/payload.h"

enum {
    MOST_AT_ONCE = 2,
    AWAITED_STEP_US = 100,
    MOST_AWAITED_US = 500000,
};

// In memory that the workers share with us.
struct report {
    struct hp_trial_result result;
    _Atomic int unready; // of the first report: workers that have yet to start their program
    enum hp_error_code code;
    char message[512], hint[512]; // "" if it succeeded
};

// A worker that has died is not waited for long.
static void await_the_other(void *context)
{
    _Atomic int *unready = context;
    --*unready;
    for (int tries = 0; *unready > 0 && tries < MOST_AWAITED_US / AWAITED_STEP_US; tries++)
        usleep(AWAITED_STEP_US);
}

static uint64_t hash_output(FILE *file, bool shows)
{
    char block[1 << 16];
    uint64_t hash = 0;
    rewind(file);
    for (size_t size;
         !feof(file) && !ferror(file) && (size = fread(block, 1, sizeof(block), file));) {
        hash = XXH3_64bits_withSeed(block, size, hash);
        if (shows)
            hp_write_all(STDERR_FILENO, block, size);
    }
    return hash;
}

static void close_file(FILE **file)
{
    if (*file)
        fclose(*file);
}

static struct hp_error *work(const struct hp_trial_options *options, _Atomic int *unready,
                             int spool_fd, struct hp_trial_result *out)
{
    const char *path = options->input_path ? options->input_path : "/dev/null";
    HP_AUTO_FD int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return hp_error_from_errno(errno, "cannot read '%s'", path);
    HP_AUTO_FD int discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    HP_SCOPED(close_file) FILE *output = tmpfile();
    if (!output || fcntl(fileno(output), F_SETFD, FD_CLOEXEC) < 0)
        return hp_error_from_errno(errno, "cannot keep the program's output");
    struct hp_record_options recording = {{.target.launch = options->launch},
                                          options->pipeline,
                                          .repeats = 1,
                                          .before_start = await_the_other,
                                          .context = unready};
    struct hp_launch_options *launch = &recording.subject.target.launch;
    launch->argv = (char *[]){"/bin/sh", "-c", (char *)options->command, NULL};
    launch->input_fd = input;
    launch->output_fd = fileno(output);
    launch->error_fd = options->shows_output ? 0 : discard;
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(hp_record(&recording, &run, &out->exit));
    out->figures = hp_run_repeat(run, 0);
    out->output_hash = hash_output(output, options->shows_output);
    HP_AUTO_VEC hp_bytes payload = hp_payload_write(run);
    struct flock turn = {.l_type = F_WRLCK};
    fcntl(spool_fd, F_SETLKW, &turn);
    out->offset = lseek(spool_fd, 0, SEEK_END);
    out->size = payload.count;
    return hp_write_all(spool_fd, payload.items, payload.count)
               ? NULL
               : hp_error_from_errno(errno, "cannot keep the run in a temporary file");
}

static _Noreturn void be_worker(const struct hp_trial_options *options, _Atomic int *unready,
                                int spool_fd, const sigset_t *mask, struct report *report)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    struct hp_error *error = work(options, unready, spool_fd, &report->result);
    if (error) {
        report->code = error->code;
        snprintf(report->message, sizeof(report->message), "%s", error->message);
        snprintf(report->hint, sizeof(report->hint), "%s", error->hint ? error->hint : "");
    }
    _exit(0);
}

// Returns whether a signal came. One from the terminal has reached the workers by itself.
static bool await_workers(pid_t *workers, size_t count, const sigset_t *signals)
{
    bool interrupted = false;
    for (size_t left = count; left;) {
        siginfo_t signal;
        bool stops = sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD;
        interrupted |= stops;
        for (size_t i = 0; i < count; i++) {
            if (workers[i] > 0 && waitpid(workers[i], NULL, WNOHANG)) {
                workers[i] = 0;
                left--;
            } else if (workers[i] > 0 && stops && signal.si_code != SI_KERNEL) {
                kill(workers[i], signal.si_signo);
            }
        }
    }
    return interrupted;
}

static struct hp_error *read_report(const struct report *report, bool interrupted,
                                    struct hp_trial_result *out)
{
    *out = report->result;
    out->exit.interrupted |= interrupted;
    if (*report->message) {
        struct hp_error *error = hp_error_create(report->code, "%s", report->message);
        return *report->hint ? hp_error_hint(error, "%s", report->hint) : error;
    }
    return out->size || interrupted
               ? NULL
               : hp_error_create(HP_ERROR_FAILED, "a recording ended before its program did");
}

struct hp_error *hp_trials_run(const struct hp_trial_options *options, size_t count, int spool_fd,
                               struct hp_trial_result *out)
{
    struct report *reports = mmap(NULL, MOST_AT_ONCE * sizeof(*reports), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    reports = hp_allocated(reports == MAP_FAILED ? NULL : reports);
    reports->unready = count;
    sigset_t signals = hp_stop_signals(), mask;
    sigaddset(&signals, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t workers[MOST_AT_ONCE];
    size_t started = 0;
    for (; started < count && (workers[started] = fork()) >= 0; started++)
        if (!workers[started])
            be_worker(&options[started], &reports->unready, spool_fd, &mask, &reports[started]);
    struct hp_error *error =
        started < count ? hp_error_from_errno(errno, "cannot start a process") : NULL;

    bool interrupted = await_workers(workers, started, &signals);
    signal(SIGCHLD, on_child);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    for (size_t i = 0; i < count && !error; i++)
        error = read_report(&reports[i], interrupted, &out[i]);
    munmap(reports, MOST_AT_ONCE * sizeof(*reports));
    return error;
}

struct hp_error *hp_trial_load(int spool_fd, const struct hp_trial_result *result,
                               struct hp_run **out)
{
    HP_AUTO_FREE void *bytes = hp_alloc(1, result->size);
    if (pread(spool_fd, bytes, result->size, result->offset) != (ssize_t)result->size)
        return hp_error_from_errno(errno, "cannot read a run back from its temporary file");
    HP_TRY(hp_payload_read(bytes, result->size, out));
    (*out)->peak_bytes = result->figures.peak_bytes;
    (*out)->stolen_seconds = result->figures.stolen_seconds;
    return NULL;
}
