#!/bin/bash
# Prints layouts.inc, from the headers of each CPython:
#     generate_layouts.sh /usr/include/python3.9 ... /usr/include/python3.14 > layouts.inc
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cat > "$work/probe.c" <<'END'
#define Py_BUILD_CORE 1
#include <Python.h>
#include <stddef.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#define MINOR PY_MINOR_VERSION
#if MINOR >= 14
#include <internal/pycore_interpframe.h>
#elif MINOR >= 11
#include <internal/pycore_frame.h>
#endif

#define ROW(name, value, told) printf("    [HP_PY_%s] = {%zu, %zu},\n", #name, value, (size_t)told)
#define FIXED(name, type, member) ROW(name, offsetof(type, member), 0)
#if MINOR >= 13
#define TELLER(member) offsetof(_Py_DebugOffsets, member)
#else
#define TELLER(member) 0
#endif
#define TOLD(name, type, member, teller) ROW(name, offsetof(type, member), TELLER(teller))

int main(void)
{
    printf("{%d, {\n", MINOR);
    TOLD(RUNTIME_INTERPRETERS, _PyRuntimeState, interpreters.head, runtime_state.interpreters_head);
    TOLD(INTERPRETER_NEXT, PyInterpreterState, next, interpreter_state.next);
#if MINOR >= 12
    TOLD(INTERPRETER_GIL, PyInterpreterState, _gil, interpreter_state.gil_runtime_state);
#else
    FIXED(RUNTIME_GIL, _PyRuntimeState, ceval.gil);
#endif
    ROW(GIL_SIZE, sizeof(struct _gil_runtime_state), 0);
    FIXED(GIL_HOLDER, struct _gil_runtime_state, last_holder);
    TOLD(THREAD_NEXT, PyThreadState, next, thread_state.next);
    TOLD(THREAD_PTHREAD, PyThreadState, thread_id, thread_state.thread_id);
#if MINOR >= 11
    TOLD(INTERPRETER_THREADS, PyInterpreterState, threads.head, interpreter_state.threads_head);
    TOLD(THREAD_TID, PyThreadState, native_thread_id, thread_state.native_thread_id);
    TOLD(FRAME_PREVIOUS, _PyInterpreterFrame, previous, interpreter_frame.previous);
    TOLD(FRAME_OWNER, _PyInterpreterFrame, owner, interpreter_frame.owner);
    TOLD(FRAME_LOCALS, _PyInterpreterFrame, localsplus, interpreter_frame.localsplus);
    TOLD(CODE_QUALIFIED_NAME, PyCodeObject, co_qualname, code_object.qualname);
    TOLD(CODE_BYTECODE, PyCodeObject, co_code_adaptive, code_object.co_code_adaptive);
    FIXED(CODE_SIZE, PyCodeObject, co_code_adaptive);
    FIXED(CODE_STACK_SLOTS, PyCodeObject, co_stacksize);
    FIXED(CODE_LOCAL_SLOTS, PyCodeObject, co_nlocalsplus);
#else
    FIXED(FRAME_CODE, PyFrameObject, f_code);
    FIXED(CODE_BYTECODE, PyCodeObject, co_code);
    ROW(CODE_SIZE, sizeof(PyCodeObject), 0);
#endif
#if MINOR >= 13
    TOLD(THREAD_FRAME, PyThreadState, current_frame, thread_state.current_frame);
    TOLD(FRAME_CODE, _PyInterpreterFrame, f_executable, interpreter_frame.executable);
    TOLD(FRAME_INSTRUCTION, _PyInterpreterFrame, instr_ptr, interpreter_frame.instr_ptr);
#elif MINOR >= 11
    FIXED(THREAD_FRAME, PyThreadState, cframe);
    FIXED(CFRAME_FRAME, _PyCFrame, current_frame);
    FIXED(FRAME_CODE, _PyInterpreterFrame, f_code);
    FIXED(FRAME_INSTRUCTION, _PyInterpreterFrame, prev_instr);
#endif
#if MINOR >= 11 && MINOR <= 13
    FIXED(FRAME_STACK_TOP, _PyInterpreterFrame, stacktop);
#endif
#if MINOR == 11
    FIXED(FRAME_IS_ENTRY, _PyInterpreterFrame, is_entry);
#endif
    TOLD(CODE_FILE, PyCodeObject, co_filename, code_object.filename);
    TOLD(CODE_NAME, PyCodeObject, co_name, code_object.name);
    TOLD(CODE_FIRST_LINE, PyCodeObject, co_firstlineno, code_object.firstlineno);
#if MINOR >= 10
    TOLD(CODE_LINES, PyCodeObject, co_linetable, code_object.linetable);
#else
    FIXED(CODE_LINES, PyCodeObject, co_lnotab);
#endif
    FIXED(CODE_NAMES, PyCodeObject, co_names);
    FIXED(CODE_FLAGS, PyCodeObject, co_flags);
    TOLD(OBJECT_TYPE, PyObject, ob_type, pyobject.ob_type);
    TOLD(OBJECT_LENGTH, PyVarObject, ob_size, bytes_object.ob_size);
    TOLD(TYPE_NAME, PyTypeObject, tp_name, type_object.tp_name);
    FIXED(TYPE_SIZE, PyTypeObject, tp_basicsize);
    TOLD(TUPLE_ITEMS, PyTupleObject, ob_item, tuple_object.ob_item);
    TOLD(BYTES_DATA, PyBytesObject, ob_sval, bytes_object.ob_sval);
    TOLD(STRING_STATE, PyASCIIObject, state, unicode_object.state);
    ROW(STRING_ASCII_DATA, sizeof(PyASCIIObject), TELLER(unicode_object.asciiobject_size));
    ROW(STRING_WIDE_DATA, sizeof(PyCompactUnicodeObject), 0);
    printf("}},\n");
}
END

echo "// Made by generate_layouts.sh from CPython's headers. Do not edit."
for headers in "$@"; do
    cc -w -I "$headers" -I "$headers/internal" -o "$work/probe" "$work/probe.c"
    "$work/probe"
done
