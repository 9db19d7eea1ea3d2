// The stored form of a run's tables other than its profile's. The order of tables and of columns is
// stored data: add at the end.
#ifndef HP_STORE_TABLES_H
#define HP_STORE_TABLES_H

#include "profile/run.h"
#include "store/codec.h"

// Each is copied, so without a limit a small file could ask for any amount of memory.
enum {
    HP_MOST_STORED_NOTES = 1000
};

// Reads or writes them all. After reading, check them.
void hp_tables_transfer(struct hp_codec *codec, struct hp_run *run);

// The name of a table with something out of range, or NULL.
const char *hp_tables_find_fault(const struct hp_run *run);

#endif
