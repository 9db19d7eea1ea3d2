// A libFuzzer target: imports its input as perf.data, and reports on it. docs/import.md has the
// commands.
#include "measure/import/perf.h"
#include "report/run/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct hp_import_source source = {.name = "input", .bytes = bytes, .size = size};
    if (!hp_perf_importer.recognises(&source))
        return 0;
    HP_AUTO(cJSON) cJSON *args = cJSON_CreateObject(), *report = cJSON_CreateObject();
    const struct hp_call call = {.args = args};
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_AUTO(hp_error) struct hp_error *error = hp_perf_importer.read(&call, &source, &run);
    hp_error_destroy(error ? NULL : hp_report_build(&call, run, report));
    return 0;
}
