// The database of an agent, named so that it means the same in any working directory.
#ifndef HP_MEASURE_AGENT_DATABASE_H
#define HP_MEASURE_AGENT_DATABASE_H

#include "store/place.h"

// As hp_place_choose(), but a file's path is absolute.
HP_MUST_USE struct hp_error *hp_agent_database(const char *given, struct hp_place *out);

#endif
