// Where CPython keeps what we read, in bytes from the start of each structure. A field that a
// version lacks is 0.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_LAYOUT_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_LAYOUT_H

#include "base/remote.h"

enum hp_python_field {
    HP_PY_RUNTIME_INTERPRETERS,
    HP_PY_RUNTIME_GIL, // until 3.11; since then each interpreter has its own
    HP_PY_INTERPRETER_NEXT,
    HP_PY_INTERPRETER_THREADS,
    HP_PY_INTERPRETER_GIL,
    HP_PY_GIL_SIZE,
    HP_PY_GIL_HOLDER,
    HP_PY_THREAD_NEXT,
    HP_PY_THREAD_PTHREAD,
    HP_PY_THREAD_TID,
    HP_PY_THREAD_FRAME,
    HP_PY_CFRAME_FRAME, // in 3.11 and 3.12, added to what HP_PY_THREAD_FRAME points to
    HP_PY_FRAME_CODE,
    HP_PY_FRAME_PREVIOUS,
    HP_PY_FRAME_INSTRUCTION,
    HP_PY_FRAME_STACK_TOP,
    HP_PY_FRAME_OWNER,
    HP_PY_FRAME_IS_ENTRY,
    HP_PY_FRAME_LOCALS,
    HP_PY_CODE_SIZE,
    HP_PY_CODE_FILE,
    HP_PY_CODE_NAME,
    HP_PY_CODE_QUALIFIED_NAME,
    HP_PY_CODE_NAMES,
    HP_PY_CODE_FIRST_LINE,
    HP_PY_CODE_LINES,
    HP_PY_CODE_BYTECODE, // until 3.10 a pointer to bytes, and since then the place itself
    HP_PY_CODE_FLAGS,
    HP_PY_CODE_STACK_SLOTS,
    HP_PY_CODE_LOCAL_SLOTS,
    HP_PY_OBJECT_TYPE,
    HP_PY_OBJECT_LENGTH,
    HP_PY_TYPE_NAME,
    HP_PY_TYPE_SIZE,
    HP_PY_TUPLE_ITEMS,
    HP_PY_BYTES_DATA,
    HP_PY_STRING_STATE,
    HP_PY_STRING_ASCII_DATA,
    HP_PY_STRING_WIDE_DATA,
    HP_PY_FIELD_COUNT
};

struct hp_python_layout {
    unsigned minor;
    uint32_t at[HP_PY_FIELD_COUNT];
};

// No header of an object or frame is longer, in a layout that hp_python_layout_read() accepts.
enum {
    HP_PY_LARGEST_HEADER = 256
};

// That of the version's released headers. Returns false if we have none.
bool hp_python_layout_of(unsigned minor, struct hp_python_layout *out);

enum hp_python_fit {
    HP_PY_UNREADABLE,
    HP_PY_FITS,
    HP_PY_DIFFERS
};

// Takes what a process says of its own layout, from 3.13 on, and checks the rest against it.
// `runtime` and `code_type` are the addresses of _PyRuntime and PyCode_Type.
enum hp_python_fit hp_python_layout_read(struct hp_remote *remote, uint64_t runtime,
                                         uint64_t code_type, struct hp_python_layout *layout);

#endif
