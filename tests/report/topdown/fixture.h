// A database as topdown-profiler leaves it, with values that are easy to check by eye.
#ifndef HP_TESTS_REPORT_TOPDOWN_FIXTURE_H
#define HP_TESTS_REPORT_TOPDOWN_FIXTURE_H

#include "tests/support/shell.h"

#define RUN_OLD "00000000-0000-4000-8000-000000000000" // three days ago
#define RUN_A "aaaaaaaa-0000-4000-8000-000000000000"   // redis, branch=main
#define RUN_B "bbbbbbbb-0000-4000-8000-000000000000"   // redis, branch=fix; the newest
#define RUN_C "cccccccc-0000-4000-8000-000000000000"   // nginx

// Enters a scratch directory with that database as legacy.db.
void legacy_enter(void);

// The member `key` of each row, separated by spaces; of a dotted path, only the leaf. The text
// lasts until the next call.
const char *column(const cJSON *rows, const char *key);

// Fails the test unless a row's "metric_name" is `path`.
const cJSON *row_for(const cJSON *rows, const char *path);

void assert_fails(struct outcome outcome, int status, const char *message);

#endif
