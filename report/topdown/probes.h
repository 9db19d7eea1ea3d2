// Whether the samples of bench/examples/probe.c give the answers that are known for it.
#ifndef HP_REPORT_TOPDOWN_PROBES_H
#define HP_REPORT_TOPDOWN_PROBES_H

#include "profile/checkup.h"

enum hp_probe_verdict {
    HP_PROBE_NOT_MEASURED,
    HP_PROBE_AS_EXPECTED,
    HP_PROBE_UNEXPECTED
};

struct hp_probe {
    const char *name, *expected;
    enum hp_probe_verdict verdict;
    char found[600]; // or why nothing was
};

struct hp_probes {
    struct hp_probe each[3];
};

struct hp_probes hp_probes_judge(const struct hp_checkup *checkup);

#endif
