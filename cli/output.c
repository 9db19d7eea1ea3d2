#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "report/params.h"

struct hp_error *hp_output_choose(const char *path, int standard_fd, enum hp_format format,
                                  struct hp_output *out)
{
    if (!path || hp_equal(path, "-")) {
        *out = (struct hp_output){.fd = path ? STDOUT_FILENO : standard_fd};
        if (format == HP_FORMAT_PPROF && isatty(out->fd))
            return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "pprof is a binary format"),
                                 "name a file with -o");
        return NULL;
    }
    *out = (struct hp_output){.fd = -1, .path = path};
    return hp_output_file_check(path, NULL);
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

    if (output->path)
        HP_TRY(hp_output_file_write(output->path, bytes, size, 0));
    else if (!hp_write_all(output->fd, bytes, size))
        return hp_error_from_errno(errno, "cannot write the result");
    output->written = true;
    return NULL;
}
