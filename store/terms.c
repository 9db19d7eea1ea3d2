#include "store/terms.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum fact {
    FACT_ANY,
    FACT_PROCESS,
    FACT_KIND,
    FACT_PROFILE,
    FACT_TABLE,
    FACT_LABEL
};

static void add(hp_terms *terms, enum fact fact, const char *name, const char *value)
{
    if (!value)
        return;
    int64_t term = XXH64(value, strlen(value), XXH64(name, strlen(name), fact));
    HP_PUSH(*terms, term);
}

static void add_labels(hp_terms *terms, const cJSON *labels)
{
    HP_EACH_JSON (label, labels)
        add(terms, FACT_LABEL, label->string, label->valuestring);
}

static int by_value(const void *left, const void *right)
{
    return HP_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static hp_terms distinct(hp_terms terms)
{
    HP_SORT(terms, by_value);
    HP_KEEP(term, terms, term == terms.items || *term != term[-1]);
    return terms;
}

hp_terms hp_terms_of_run(const struct hp_run *run)
{
    hp_terms terms = {0};
    // Such are topdown-profiler's runs, once imported.
    bool is_metrics_only = run->metrics.count && strcmp(run->kind, "collect") == 0;
    add(&terms, FACT_ANY, "", "");
    add(&terms, FACT_PROCESS, "", run->process_name);
    add(&terms, FACT_KIND, "", run->kind);
    add(&terms, FACT_PROFILE, "", run->profile ? "" : NULL);
    add(&terms, FACT_TABLE, "", run->utilisation ? "threads" : NULL);
    add(&terms, FACT_TABLE, "", run->topdown || is_metrics_only ? "topdown" : NULL);
    add_labels(&terms, run->labels);
    return distinct(terms);
}

hp_terms hp_terms_of_filter(const struct hp_run_filter *filter)
{
    hp_terms terms = {0};
    add(&terms, FACT_PROCESS, "", filter->process);
    add(&terms, FACT_PROFILE, "", filter->with_profile ? "" : NULL);
    add(&terms, FACT_TABLE, "", filter->with_utilisation ? "threads" : NULL);
    add(&terms, FACT_TABLE, "", filter->with_topdown ? "topdown" : NULL);
    add_labels(&terms, filter->labels);
    add(&terms, FACT_ANY, "", terms.count ? NULL : "");
    return distinct(terms);
}
