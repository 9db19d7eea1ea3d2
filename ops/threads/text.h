// The envelope as tables.
#ifndef HP_OPS_THREADS_TEXT_H
#define HP_OPS_THREADS_TEXT_H

#include "ops/op.h"

hp_renderer hp_threads_write_text, hp_threads_write_csv;

#endif
