// Lets `import` read the file that a run is saved to when it cannot be stored.
#include "measure/import/importer.h"
#include "store/blob.h"

static bool recognises(const struct hp_import_source *source)
{
    return hp_blob_recognise(source->bytes, source->size);
}

// The run keeps its id and labels, so importing it twice stores it once.
static struct hp_error *read_run(const struct hp_call *call, const struct hp_import_source *source,
                                 struct hp_run **out)
{
    (void)call;
    return hp_blob_decode(source->bytes, source->size, out);
}

static const struct hp_importer saved_run_importer = {
    .format = "saved hotprof run",
    .recognises = recognises,
    .read = read_run,
};
HP_REGISTER(hp_importer, saved_run_importer)
