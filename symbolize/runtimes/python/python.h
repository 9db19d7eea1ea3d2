// CPython's functions, merged in order with the native frames of its extensions.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_PYTHON_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_PYTHON_H

#include "symbolize/runtimes/runtime.h"

// Its builds are of type struct hp_python_build.
extern const struct hp_runtime_reader hp_python_reader;

#endif
