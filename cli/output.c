#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "report/params.h"

struct hp_error *hp_output_open(const char *path, int standard_fd, enum hp_format format,
                                struct hp_output *out)
{
    if (!path || hp_equal(path, "-")) {
        *out = (struct hp_output){.fd = path ? STDOUT_FILENO : standard_fd};
        if (format == HP_FORMAT_PPROF && isatty(out->fd))
            return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "pprof is a binary format"),
                                 "name a file with -o");
        return NULL;
    }
    bool existed = access(path, F_OK) == 0;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return hp_error_from_errno(errno, "cannot write '%s'", path);
    *out = (struct hp_output){.fd = fd, .path = path, .created = !existed};
    return NULL;
}

struct hp_error *hp_output_write(struct hp_output *output, const struct hp_command *command,
                                 const struct hp_command_run *run)
{
    struct hp_view view = hp_terminal_view(output->fd);
    view.top = hp_arg_number(&run->call, &hp_param_top);
    view.brief = run->format == HP_FORMAT_TEXT;
    HP_AUTO_FREE char *bytes = NULL;
    size_t size = 0;
    view.out = hp_allocated(open_memstream(&bytes, &size));
    struct hp_error *error = hp_answer_write(run->outcome.answer, run->format, &view);
    if (run->format == HP_FORMAT_TEXT && command->sign_off)
        command->sign_off(run, &view);
    fclose(view.out);
    HP_TRY(error);

    const char *name = output->path ? output->path : "the result";
    struct stat status;
    if (output->path && fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode) &&
        ftruncate(output->fd, 0) < 0)
        return hp_error_from_errno(errno, "cannot write %s", name);
    for (ssize_t done = 0, wrote; (size_t)done < size; done += wrote)
        if ((wrote = write(output->fd, bytes + done, size - done)) < 0)
            return hp_error_from_errno(errno, "cannot write %s", name);
    output->written = true;
    return NULL;
}

void hp_output_deinit(struct hp_output *output)
{
    if (!output->path)
        return;
    close(output->fd);
    if (output->created && !output->written)
        unlink(output->path);
}
