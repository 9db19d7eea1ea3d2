// What a blob holds under its compression: a run as numbered tables.
#ifndef HP_STORE_PAYLOAD_H
#define HP_STORE_PAYLOAD_H

#include "profile/run.h"
#include "store/columns.h"

// The caller frees `items`.
hp_bytes hp_payload_write(const struct hp_run *run);

HP_MUST_USE struct hp_error *hp_payload_read(const void *bytes, size_t size, struct hp_run **out);

#endif
