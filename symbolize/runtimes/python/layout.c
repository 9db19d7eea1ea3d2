#include "symbolize/runtimes/python/layout.h"

#include <string.h>

#include "base/cleanup.h"

enum {
    DEBUG_OFFSETS_WORDS = 128,
    FREE_THREADED_WORD = 2, // after the cookie and the version
};

static const struct version {
    unsigned minor;
    struct {
        uint32_t offset;
        uint32_t told_at; // where _Py_DebugOffsets gives it, or 0
    } fields[HP_PY_FIELD_COUNT];
} versions[] = {
#include "symbolize/runtimes/python/layouts.inc"
};

static const struct version *version_of(unsigned minor)
{
    for (size_t i = 0; i < HP_COUNT(versions); i++)
        if (versions[i].minor == minor)
            return &versions[i];
    return NULL;
}

bool hp_python_layout_of(unsigned minor, struct hp_python_layout *out)
{
    const struct version *version = version_of(minor);
    out->minor = minor;
    for (int field = 0; version && field < HP_PY_FIELD_COUNT; field++)
        out->at[field] = version->fields[field].offset;
    return version;
}

// The state of the runtime and its threads may grow in any release. Frames and objects may not:
// some of their fields are not told, and would have moved too.
static bool take_told(const uint64_t *told, struct hp_python_layout *layout)
{
    if (memcmp(told, "xdebugpy", sizeof(*told)) != 0 || told[FREE_THREADED_WORD])
        return false;
    const struct version *version = version_of(layout->minor);
    for (int field = 0; field < HP_PY_FIELD_COUNT; field++) {
        if (!version->fields[field].told_at)
            continue;
        uint64_t offset = told[version->fields[field].told_at / sizeof(*told)];
        if (field >= HP_PY_FRAME_CODE && offset != layout->at[field])
            return false;
        layout->at[field] = offset;
    }
    return true;
}

enum hp_python_fit hp_python_layout_read(struct hp_remote *remote, uint64_t runtime,
                                         uint64_t code_type, struct hp_python_layout *layout)
{
    uint64_t told[DEBUG_OFFSETS_WORDS], code_size;
    if (!hp_remote_read(remote, code_type + layout->at[HP_PY_TYPE_SIZE], &code_size,
                        sizeof(code_size)) ||
        (layout->minor >= 13 && !hp_remote_read(remote, runtime, told, sizeof(told))))
        return HP_PY_UNREADABLE;
    return code_size == layout->at[HP_PY_CODE_SIZE] &&
                   (layout->minor < 13 || take_told(told, layout))
               ? HP_PY_FITS
               : HP_PY_DIFFERS;
}
