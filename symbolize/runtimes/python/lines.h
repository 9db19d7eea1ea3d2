// The tables in which a code object maps its bytecode to lines.
#ifndef HP_SYMBOLIZE_RUNTIMES_PYTHON_LINES_H
#define HP_SYMBOLIZE_RUNTIMES_PYTHON_LINES_H

#include "base/cursor.h"
#include "base/ranges.h"

// The line of each stretch of bytecode that has one, by offset in bytes. The caller frees `items`.
hp_ranges hp_python_decode_lines(unsigned minor, struct hp_cursor table, uint32_t first_line);

#endif
