// A libFuzzer target: imports its input as whatever it seems to be, stores it and reports on it.
// perf.data has a fuzzer of its own.
#include "cli/command.h"
#include "measure/import/importer.h"
#include "report/run/report.h"
#include "store/payload.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    HP_AUTO(hp_infile) struct hp_infile *input = hp_infile_over(bytes, size);
    HP_AUTO(hp_run) struct hp_run *loaded = NULL;
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    HP_AUTO(hp_error)
    struct hp_error *error = hp_import_input(input, "input", &(struct hp_progress){0}, &runs);
    if (error)
        return 0;
    HP_AUTO_VEC hp_bytes stored = hp_payload_write(runs.items[0]);
    if (hp_payload_read(stored.items, stored.count, &loaded))
        abort();
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    error = hp_report(loaded, &(struct hp_report_options){0}, &answer);
    if (!error)
        cJSON_Delete(hp_answer_json(answer, &(struct hp_view){.wording = hp_cli_wording}, true));
    return 0;
}
