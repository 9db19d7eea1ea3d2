// The envelope as tables.
#ifndef HP_REPORT_THREADS_TEXT_H
#define HP_REPORT_THREADS_TEXT_H

#include "report/answer.h"

hp_renderer hp_threads_write_text, hp_threads_write_csv;

#endif
