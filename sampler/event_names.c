#include "sampler/event_names.h"

#include <strings.h>

#include "base/files.h"
#include "base/text.h"
#include "sampler/machine.h"
#include "sampler/pfm.h"
#include "sampler/tracepoint.h"

#define HARDWARE(name, event)                                                                      \
    {                                                                                              \
        name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event                                            \
    }
#define SOFTWARE(name, event)                                                                      \
    {                                                                                              \
        name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event                                            \
    }
#define CACHE(name, cache, operation, result)                                                      \
    {                                                                                              \
        name, PERF_TYPE_HW_CACHE,                                                                  \
            PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                \
                PERF_COUNT_HW_CACHE_RESULT_##result << 16                                          \
    }
#define CACHE_EVENTS(name, cache)                                                                  \
    CACHE(name "-loads", cache, READ, ACCESS), CACHE(name "-load-misses", cache, READ, MISS),      \
        CACHE(name "-stores", cache, WRITE, ACCESS),                                               \
        CACHE(name "-store-misses", cache, WRITE, MISS),                                           \
        CACHE(name "-prefetches", cache, PREFETCH, ACCESS),                                        \
        CACHE(name "-prefetch-misses", cache, PREFETCH, MISS)

static const struct generic_event {
    const char *name;
    uint32_t type;
    uint64_t config;
} generic_events[] = {
    HARDWARE("cycles", CPU_CYCLES),
    HARDWARE("cpu-cycles", CPU_CYCLES),
    HARDWARE("instructions", INSTRUCTIONS),
    HARDWARE("cache-references", CACHE_REFERENCES),
    HARDWARE("cache-misses", CACHE_MISSES),
    HARDWARE("branches", BRANCH_INSTRUCTIONS),
    HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
    HARDWARE("branch-misses", BRANCH_MISSES),
    HARDWARE("bus-cycles", BUS_CYCLES),
    HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
    HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
    HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
    HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
    HARDWARE("ref-cycles", REF_CPU_CYCLES),
    SOFTWARE("cpu-clock", CPU_CLOCK),
    SOFTWARE("task-clock", TASK_CLOCK),
    SOFTWARE("page-faults", PAGE_FAULTS),
    SOFTWARE("faults", PAGE_FAULTS),
    SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
    SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
    SOFTWARE("context-switches", CONTEXT_SWITCHES),
    SOFTWARE("cs", CONTEXT_SWITCHES),
    SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
    SOFTWARE("migrations", CPU_MIGRATIONS),
    SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
    SOFTWARE("emulation-faults", EMULATION_FAULTS),
    CACHE_EVENTS("L1-dcache", L1D),
    CACHE_EVENTS("L1-icache", L1I),
    CACHE_EVENTS("LLC", LL),
    CACHE_EVENTS("dTLB", DTLB),
    CACHE_EVENTS("iTLB", ITLB),
    CACHE_EVENTS("branch", BPU),
    CACHE_EVENTS("node", NODE),
};

static bool encode_plain(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < HP_COUNT(generic_events); i++) {
        if (strcasecmp(name, generic_events[i].name) == 0) {
            attr->type = generic_events[i].type;
            attr->config = generic_events[i].config;
            return true;
        }
    }
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits > 16 || name[1 + digits])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(name + 1, NULL, 16);
    return true;
}

static struct hp_error *apply_modifiers(const char *modifiers, struct perf_event_attr *attr)
{
    unsigned precision = 0;
    for (const char *c = modifiers; *c; c++) {
        precision += *c == 'p';
        if (!strchr("ukp", *c) || precision > 3)
            return hp_error_hint(
                hp_error_create(HP_ERROR_USAGE, "unknown event modifiers '%s'", modifiers),
                "use u (user), k (kernel) and up to three p (precise)");
    }
    attr->precise_ip = precision;
    if (strpbrk(modifiers, "uk")) {
        attr->exclude_user = !strchr(modifiers, 'u');
        attr->exclude_kernel = attr->exclude_hv = !strchr(modifiers, 'k');
    }
    return NULL;
}

static struct hp_error *suggest_event(struct hp_error *error, const char *name)
{
    for (size_t i = 0; i < HP_COUNT(generic_events); i++)
        if (hp_text_distance(name, generic_events[i].name) <= HP_MIN(2, strlen(name) / 3))
            return hp_error_hint(error, "did you mean '%s'?", generic_events[i].name);
    return hp_error_hint(
        error, "use cpu-clock, cycles, instructions, cache-misses, branch-misses, page-faults or "
               "another of perf's generic names, or a libpfm4 name for this CPU");
}

// As cpu_atom/r01c2/u.
static struct hp_error *encode_for_one_kind(const char *name, struct perf_event_attr *out)
{
    HP_AUTO_FREE char *copy = hp_strdup(name);
    char *modifiers = copy, *pmu = strsep(&modifiers, "/"), *event = strsep(&modifiers, "/");
    long type = hp_read_number(-1, HP_PMU_DIRECTORY "/%s/type", pmu);
    if (type < 0)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "this machine has no PMU named %s", pmu);
    if (!modifiers || !encode_plain(event, out) || out->type == PERF_TYPE_SOFTWARE)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "unknown event '%s'", name),
                             "write it like %s/r01c2/ or %s/cycles/", pmu, pmu);
    if (out->type == PERF_TYPE_RAW)
        out->type = type;
    else
        out->config |= (uint64_t)type << PERF_PMU_TYPE_SHIFT;
    return apply_modifiers(modifiers, out);
}

struct hp_error *hp_event_encode(const char *name, struct perf_event_attr *out)
{
    *out = (struct perf_event_attr){0};
    if (hp_starts_with(name, "cpu_") && strchr(name, '/'))
        return encode_for_one_kind(name, out);
    size_t length = strcspn(name, ":");
    HP_AUTO_FREE char *plain = hp_strndup(name, length);
    if (encode_plain(plain, out))
        return name[length] ? apply_modifiers(name + length + 1, out) : NULL;

    HP_AUTO(hp_error) struct hp_error *no_tracepoint = NULL;
    if (hp_tracepoint_may_be(name) && !(no_tracepoint = hp_tracepoint_encode(name, out)))
        return NULL;
    struct hp_error *error = hp_pfm_encode(name, out);
    if (error && no_tracepoint && name[length + 1 + strspn(name + length + 1, "ukp")]) {
        hp_error_destroy(error);
        return HP_MOVE(no_tracepoint);
    }
    return error && !error->hint ? suggest_event(error, plain) : error;
}

char *hp_event_name(const struct perf_event_attr *attr)
{
    const char *scope = attr->exclude_kernel == attr->exclude_user ? ""
                        : attr->exclude_kernel                     ? ":u"
                                                                   : ":k";
    // On a hybrid processor, the upper half of a generic event says which PMU counts it.
    for (size_t i = 0; i < HP_COUNT(generic_events); i++)
        if (generic_events[i].type == attr->type &&
            generic_events[i].config == (attr->config & PERF_HW_EVENT_MASK))
            return hp_format("%s%s", generic_events[i].name, scope);
    if (hp_event_is_dummy(attr))
        return hp_format("dummy%s", scope);
    return attr->type == PERF_TYPE_RAW
               ? hp_format("r%llx%s", attr->config, scope)
               : hp_format("type=%u,config=0x%llx%s", attr->type, attr->config, scope);
}
