// libFuzzer's entry to the trace reader; the seeded tests call it too.
#include "sampler/import/perfetto/reader.h"
#include "store/payload.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    HP_AUTO(hp_run) struct hp_run *run = hp_run_create("import", "", "");

    hp_perfetto_recognises(bytes, size);
    HP_AUTO(hp_error)
    struct hp_error *error = hp_perfetto_read(bytes, size, &run->notes, &run->utilisation);
    if (error)
        return 0;
    const struct hp_utilisation *read = run->utilisation;
    HP_EACH (thread, read->threads)
        if (thread->run_ns < thread->longest_ns || thread->longest_ns > read->recorded_ns ||
            thread->open_slices < 0 || thread->open_slices > thread->slices || !thread->cpus.count)
            abort();
    HP_AUTO_VEC hp_bytes stored = hp_payload_write(run);
    HP_AUTO(hp_run) struct hp_run *loaded = NULL;
    if (read->recorded_ns > read->window_ns ||
        hp_payload_read(stored.items, stored.count, &loaded) ||
        loaded->utilisation->threads.count != read->threads.count)
        abort();
    return 0;
}
