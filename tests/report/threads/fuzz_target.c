// libFuzzer's entry to the trace reader; the seeded tests call it too.
#include "sampler/import/perfetto/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("import", "", "");
    HP_AUTO(hp_utilisation) struct hp_utilisation *read = NULL;
    hp_perfetto_recognises(bytes, size);
    HP_AUTO(hp_error) struct hp_error *error = hp_perfetto_read(bytes, size, run->warnings, &read);
    if (error)
        return 0;
    HP_EACH (thread, read->threads)
        if (thread->run_ns < thread->longest_ns || thread->longest_ns > read->recorded_ns ||
            thread->open_slices < 0 || thread->open_slices > thread->slices || !thread->cpus.count)
            abort();
    hp_utilisation_save(read, run);
    HP_AUTO(hp_utilisation) struct hp_utilisation *loaded = hp_utilisation_load(run);
    if (read->recorded_ns > read->window_ns || loaded->threads.count != read->threads.count)
        abort();
    return 0;
}
