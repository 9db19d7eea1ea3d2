#include "sampler/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "sampler/processes.h"

enum {
    PIPE_BYTES = 1 << 16
};

struct hp_input {
    HP_VEC(struct position {
        int fd;
        off_t offset;
    }) files;
    bool is_stream;
    HP_VEC(char) kept;
    bool overflowed;

    // Of the repeat under way. The feeder owns the write end.
    int ends[2], stop_fd;
    pthread_t feeder;
};

struct hp_input *hp_input_create(void)
{
    struct hp_input *input = HP_NEW(struct hp_input);
    input->stop_fd = -1;
    HP_AUTO_VEC hp_pids fds = hp_numbered_entries("/proc/self/fd");
    HP_PUSH(fds, STDIN_FILENO);
    HP_EACH (fd, fds) {
        off_t offset = lseek(*fd, 0, SEEK_CUR);
        if (offset >= 0 && fcntl(*fd, F_GETFD) == 0 &&
            (*fd == STDIN_FILENO || (fcntl(*fd, F_GETFL) & O_ACCMODE) == O_RDONLY))
            HP_PUSH(input->files, {*fd, offset});
    }
    struct stat status;
    input->is_stream =
        fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    return input;
}

// Returns false if the repeat ended first.
static bool await(const struct hp_input *input, int fd, short events)
{
    struct pollfd sources[] = {{fd, events, 0}, {input->stop_fd, POLLIN, 0}};
    return TEMP_FAILURE_RETRY(poll(sources, HP_COUNT(sources), -1)) > 0 && !sources[1].revents;
}

// Returns false at the end of the input.
static bool keep_more(struct hp_input *input, size_t most)
{
    HP_RESERVE(input->kept, input->kept.count + most);
    ssize_t got = read(STDIN_FILENO, input->kept.items + input->kept.count, most);
    input->kept.count += HP_MAX(got, 0);
    return got > 0 || (got < 0 && errno == EAGAIN);
}

// Shows the program the first bytes without taking them, in a pipe of one page, which has room
// again only when they have been read. Returns how many it did read.
static size_t offer_first_page(struct hp_input *input)
{
    if (!await(input, STDIN_FILENO, POLLIN) ||
        fcntl(input->ends[1], F_SETPIPE_SZ, HP_PAGE_BYTES) < 0)
        return 0;
    ssize_t shown = tee(STDIN_FILENO, input->ends[1], HP_PAGE_BYTES, SPLICE_F_NONBLOCK);
    if (shown > 0 && await(input, input->ends[1], POLLOUT))
        keep_more(input, shown);
    fcntl(input->ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    return input->kept.count;
}

static void *feed(void *argument)
{
    struct hp_input *input = argument;
    for (size_t sent = input->kept.count ? 0 : offer_first_page(input);;) {
        if (sent > (size_t)HP_MOST_KEPT_INPUT_MIB << 20 && sent == input->kept.count) {
            input->overflowed = true;
            sent = input->kept.count = 0;
        }
        if (sent == input->kept.count &&
            !(await(input, STDIN_FILENO, POLLIN) && keep_more(input, PIPE_BYTES)))
            break;
        if (!await(input, input->ends[1], POLLOUT))
            break;
        ssize_t wrote = write(input->ends[1], input->kept.items + sent, input->kept.count - sent);
        sent += HP_MAX(wrote, 0);
    }
    hp_close(&input->ends[1]);
    return NULL;
}

static void stop_feeding(struct hp_input *input)
{
    if (input->stop_fd < 0)
        return;
    eventfd_write(input->stop_fd, 1);
    pthread_join(input->feeder, NULL);
    close(input->ends[0]);
    hp_close(&input->stop_fd);
}

// The thread takes no signal, which would be lost to the target's watch on them.
static struct hp_error *start_feeding(struct hp_input *input)
{
    HP_AUTO_FD int stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd < 0 || pipe2(input->ends, O_CLOEXEC) < 0)
        return hp_error_from_errno(errno, "cannot create a pipe");
    fcntl(input->ends[1], F_SETFL, O_NONBLOCK);
    input->stop_fd = hp_move_fd(&stop_fd);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int errnum = pthread_create(&input->feeder, NULL, feed, input);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!errnum)
        return NULL;
    hp_close(&input->stop_fd);
    close(input->ends[0]);
    close(input->ends[1]);
    return hp_error_from_errno(errnum, "cannot start a thread");
}

struct hp_error *hp_input_rewind(struct hp_input *input, int *fd)
{
    stop_feeding(input);
    if (input->overflowed)
        return hp_error_create(HP_ERROR_UNSUPPORTED,
                               "standard input is a pipe of more than %d MiB, which cannot be kept "
                               "as a file's input is",
                               HP_MOST_KEPT_INPUT_MIB);
    HP_EACH (file, input->files)
        lseek(file->fd, file->offset, SEEK_SET);
    if (input->is_stream)
        HP_TRY(start_feeding(input));
    *fd = input->is_stream ? input->ends[0] : 0;
    return NULL;
}

void hp_input_destroy(struct hp_input *input)
{
    if (!input)
        return;
    stop_feeding(input);
    free(input->files.items);
    free(input->kept.items);
    free(input);
}
