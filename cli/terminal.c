#include "cli/terminal.h"

#include <sys/ioctl.h>

#include "base/text.h"
#include "cli/command.h"
#include "report/text/style.h"

enum {
    DEFAULT_WIDTH = 100,
    LEAST_WIDTH = 40,
    MOST_WIDTH = 160
};

static bool is_capable_terminal(int fd)
{
    const char *type = getenv("TERM");
    return isatty(fd) && !(type && hp_equal(type, "dumb"));
}

static int columns_of(int fd)
{
    struct winsize size;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

struct hp_view hp_terminal_view(int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    int columns = columns_of(fd);
    return (struct hp_view){.wording = hp_cli_wording,
                            .colour = is_capable_terminal(fd) && !(no_colour && *no_colour),
                            .width = HP_MAX(HP_MIN(columns, MOST_WIDTH), LEAST_WIDTH)};
}

// The line sits at the right edge and the cursor is put back, because the target shares the
// terminal.
static void draw_progress(void *context, double done, double total, const char *message)
{
    (void)done;
    (void)total;
    int *drawn_width = context;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if ((foreground > 0 && foreground != getpgrp()) || (!message && !*drawn_width))
        return;
    int columns = columns_of(STDERR_FILENO);
    HP_AUTO_FREE char *raw = message ? hp_format("hotprof: %s", message) : hp_strdup("");
    HP_AUTO_FREE char *printable = hp_text_printable(raw);
    HP_AUTO_FREE char *text = hp_text_elide(printable, HP_MAX(columns - 2, 1));
    int width = hp_text_width(text), covered = HP_MAX(width, *drawn_width);
    dprintf(STDERR_FILENO, "\0337\r\033[%dC%*s%s\033[K\0338", HP_MAX(columns - covered - 1, 1),
            covered - width, "", text);
    *drawn_width = width;
}

struct hp_progress hp_terminal_progress(void)
{
    static int drawn_width;
    return is_capable_terminal(STDERR_FILENO)
               ? (struct hp_progress){draw_progress, .context = &drawn_width}
               : (struct hp_progress){0};
}

void hp_terminal_write_error(const struct hp_error *error)
{
    struct hp_view view = {stderr, .wording = hp_cli_wording};
    hp_advise(&view, HP_INK_PLAIN, "hotprof: %s\n", error->message);
    if (error->hint)
        hp_advise(&view, HP_INK_PLAIN, "  fix: %s\n", error->hint);
}

void hp_terminal_write_notes(const hp_notes *notes)
{
    HP_EACH (note, *notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &hp_cli_wording);
        hp_print(&(struct hp_view){.out = stderr}, "hotprof: %s\n", sentence);
    }
}
