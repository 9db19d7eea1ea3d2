#include "cli/output.h"

#include "base/output_file.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "report/export/destination.h"
#include "report/params.h"
#include "store/runs.h"

// A word may name the file outright, or as in --input=FILE.
static struct hp_error *spare_word(const char *path, const cJSON *word)
{
    if (!cJSON_IsString(word))
        return NULL;
    const char *equals = strchr(word->valuestring, '=');
    HP_TRY(equals ? hp_output_file_spare(path, equals + 1, "an input") : NULL);
    return hp_output_file_spare(path, word->valuestring, "an input");
}

static struct hp_error *spare_inputs(const char *path, const struct hp_call *call)
{
    static const char *const naming_files[] = {"file",      "source", "command", "executable",
                                               "arguments", "vs",     "input"};
    HP_TRY(hp_runs_spare_database(hp_arg_text(call, &hp_param_db), path));
    if (access(path, F_OK) < 0)
        return NULL;
    for (size_t i = 0; i < HP_COUNT(naming_files); i++) {
        const cJSON *value = hp_json_get(call->args, naming_files[i]);
        HP_TRY(spare_word(path, value));
        HP_EACH_JSON (word, value)
            HP_TRY(spare_word(path, word));
    }
    return hp_output_file_spare(path, "/dev/stdin", "the standard input");
}

struct hp_error *hp_output_choose(const char *path, int standard_fd,
                                  const struct hp_command_run *run, struct hp_output *out)
{
    if (!path || hp_equal(path, "-")) {
        *out = (struct hp_output){.fd = path ? STDOUT_FILENO : standard_fd};
        if ((run->format == HP_FORMAT_PPROF || run->format == HP_FORMAT_HPRUN) && isatty(out->fd))
            return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "%s is a binary format",
                                                 hp_format_names[run->format]),
                                 "name a file with -o");
        return NULL;
    }
    *out = (struct hp_output){.fd = -1, .path = path};
    HP_TRY(spare_inputs(path, &run->call));
    return hp_output_file_check(path, NULL);
}

struct hp_error *hp_output_write(struct hp_output *output, const struct hp_command *command,
                                 const struct hp_command_run *run)
{
    struct hp_view view = hp_terminal_view(output->fd);
    view.top = hp_arg_number(&run->call, &hp_param_top);
    view.brief = run->format == HP_FORMAT_TEXT;
    view.export = hp_export_options_of(&run->call);
    HP_SCOPED(hp_notes_deinit) hp_notes disclosures = {0};
    view.disclosures = &disclosures;
    HP_AUTO(hp_output_file)
    struct hp_output_file *file = output->path ? NULL : hp_output_file_over(output->fd);
    if (!file) {
        HP_TRY(hp_destination_check(output->path, run->outcome.run));
        HP_EACH (each, run->outcome.found)
            HP_TRY(hp_destination_check(output->path, *each));
        HP_TRY(hp_output_file_open(output->path, 0, &file));
    }
    view.out = hp_output_file_stream(file);
    HP_TRY(run->stream ? run->stream(run, &view)
                       : hp_answer_write(run->outcome.answer, run->format, &view));
    if (run->format == HP_FORMAT_TEXT && command->sign_off)
        command->sign_off(run, &view);
    HP_TRY(hp_output_file_commit(file));
    output->written = true;
    hp_terminal_write_notes(&disclosures);
    return NULL;
}
