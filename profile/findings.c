#include "profile/findings.h"

const char *const hp_finding_names[HP_FINDING_KIND_COUNT] = {
    "cache_miss", "false_sharing", "true_sharing", "atomic",   "division",     "spin",
    "allocation", "page_faults",   "exceptions",   "small_io", "misprediction"};

uint32_t hp_findings_add(hp_findings *findings, struct hp_string_table *strings,
                         struct hp_finding finding)
{
    const char **texts[] = {&finding.function, &finding.file, &finding.callee, &finding.data};
    for (size_t i = 0; i < HP_COUNT(texts); i++)
        *texts[i] = *texts[i] ? hp_intern(strings, *texts[i]) : NULL;
    HP_EACH (known, *findings)
        if (known->kind == finding.kind && known->function == finding.function &&
            known->file == finding.file && known->line == finding.line)
            return known - findings->items + 1;
    return HP_PUSH(*findings, finding) + 1;
}
