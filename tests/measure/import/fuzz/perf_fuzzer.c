// A libFuzzer target: imports its input as perf.data, and reports on it. docs/import.md has the
// commands.
#include "cli/command.h"
#include "measure/import/perf.h"
#include "report/run/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct hp_import_source source = {.name = "input", .bytes = bytes, .size = size};
    if (size < 8 || memcmp(bytes, "PERFILE2", 8) != 0)
        return 0;
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error)
    struct hp_error *error = hp_perf_import(&source, &(struct hp_progress){0}, &run);
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    error = error ? error : hp_report(run, &(struct hp_report_options){0}, &answer);
    if (!error)
        cJSON_Delete(hp_answer_json(answer, &(struct hp_view){.wording = hp_cli_wording}, true));
    return 0;
}
