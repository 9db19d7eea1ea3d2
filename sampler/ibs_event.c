#include "sampler/ibs_event.h"

#include <errno.h>

#include "base/files.h"
#include "base/text.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"

static const char *const pmu_names[] = {[HP_IBS_OP] = "ibs_op", [HP_IBS_FETCH] = "ibs_fetch"};

#define OP_L3_MISSES_ONLY (1ULL << 16)
#define OP_COUNTS_OPS (1ULL << 19)
#define OP_LEAST_LATENCY 0xfffULL // of config1
#define FETCH_RANDOMISED (1ULL << 57)
#define FETCH_L3_MISSES_ONLY (1ULL << 59)

static enum hp_ibs_unit unit_named(const char *name)
{
    size_t length = strcspn(name, "/:");
    for (enum hp_ibs_unit unit = HP_IBS_OP; unit <= HP_IBS_FETCH; unit++)
        if (length == strlen(pmu_names[unit]) && strncasecmp(name, pmu_names[unit], length) == 0)
            return unit;
    return HP_IBS_NONE;
}

static long pmu_type(enum hp_ibs_unit unit)
{
    return hp_read_number(-1, HP_PMU_DIRECTORY "/%s/type", pmu_names[unit]);
}

bool hp_ibs_is_event_name(const char *name)
{
    return unit_named(name) != HP_IBS_NONE;
}

bool hp_ibs_is_present(void)
{
    return pmu_type(HP_IBS_OP) >= 0;
}

enum hp_ibs_unit hp_ibs_unit_of(const struct perf_event_attr *attr)
{
    for (enum hp_ibs_unit unit = HP_IBS_OP; attr->type >= PERF_TYPE_MAX && unit <= HP_IBS_FETCH;
         unit++)
        if (pmu_type(unit) == attr->type)
            return unit;
    return HP_IBS_NONE;
}

bool hp_ibs_is_filtered(enum hp_ibs_unit unit, const struct perf_event_attr *attr)
{
    return unit == HP_IBS_OP ? attr->config & OP_L3_MISSES_ONLY || attr->config1 & OP_LEAST_LATENCY
                             : attr->config & FETCH_L3_MISSES_ONLY;
}

bool hp_ibs_measures_time(enum hp_ibs_unit unit, const struct perf_event_attr *attr)
{
    return unit == HP_IBS_OP && !(attr->config & OP_COUNTS_OPS) && !hp_ibs_is_filtered(unit, attr);
}

// sysfs says where a term goes, as in `config1:0-11`.
static struct hp_error *set_term(enum hp_ibs_unit unit, const char *term, uint64_t value,
                                 struct perf_event_attr *attr)
{
    HP_AUTO_FREE char *format =
        hp_read_file(NULL, HP_PMU_DIRECTORY "/%s/format/%s", pmu_names[unit], term);
    char *place = format ? strchr(format, ':') : NULL;
    if (!place)
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED, "%s has no term '%s' on this CPU and kernel",
                            pmu_names[unit], term),
            "its terms are listed in " HP_PMU_DIRECTORY "/%s/format", pmu_names[unit]);
    __u64 *word = hp_starts_with(format, "config2")   ? &attr->config2
                  : hp_starts_with(format, "config1") ? &attr->config1
                                                      : &attr->config;
    unsigned first = strtoul(place + 1, &place, 10) % 64;
    unsigned last = *place == '-' ? strtoul(place + 1, NULL, 10) % 64 : first;
    uint64_t most = UINT64_MAX >> (63 - (last - first) % 64);
    if (value > most)
        return hp_error_create(HP_ERROR_USAGE, "%s of %s is at most %llu", term, pmu_names[unit],
                               (unsigned long long)most);
    *word = (*word & ~(most << first)) | value << first;
    return NULL;
}

static struct hp_error *set_terms(enum hp_ibs_unit unit, char *terms, struct perf_event_attr *attr)
{
    for (char *term; (term = strsep(&terms, ","));) {
        char *digits = term, *end = NULL;
        strsep(&digits, "=");
        uint64_t value = digits ? strtoull(digits, &end, 0) : 1;
        if (digits && (end == digits || *end))
            return hp_error_create(HP_ERROR_USAGE, "%s needs a number, not '%s'", term, digits);
        if (*term)
            HP_TRY(set_term(unit, term, value, attr));
    }
    return NULL;
}

// Only Linux 6.14 and later can leave a privilege level out, and they do it in software.
static struct hp_error *leave_out(enum hp_ibs_unit unit, bool kernel, struct perf_event_attr *attr)
{
    HP_AUTO(hp_error) struct hp_error *no_filter = set_term(unit, "swfilt", 1, attr);
    if (no_filter)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "before Linux 6.14, %s cannot leave out %s",
                                             pmu_names[unit], kernel ? "the kernel" : "user code"),
                             "drop the modifier, or use a newer kernel");
    attr->exclude_kernel = attr->exclude_hv = kernel;
    attr->exclude_user = !kernel;
    return NULL;
}

struct hp_error *hp_ibs_encode(const char *name, struct perf_event_attr *out)
{
    enum hp_ibs_unit unit = unit_named(name) == HP_IBS_FETCH ? HP_IBS_FETCH : HP_IBS_OP;
    long type = pmu_type(unit);
    if (type < 0)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "this machine has no %s: IBS needs an AMD processor, "
                                             "and is seldom passed on to a VM",
                                             pmu_names[unit]),
                             "leave {event} out to get the best event that works here");
    // A fixed period would fall into step with a loop.
    *out = (struct perf_event_attr){.type = type,
                                    .config = unit == HP_IBS_FETCH ? FETCH_RANDOMISED : 0,
                                    .sample_type = PERF_SAMPLE_RAW};
    HP_AUTO_FREE char *copy = hp_strdup(name + strlen(pmu_names[unit]));
    char *modifiers = copy + (*copy != '\0');
    if (*copy == '/')
        HP_TRY(set_terms(unit, strsep(&modifiers, "/"), out));
    if (!modifiers || !*modifiers)
        return NULL;
    if (!hp_equal(modifiers, "u") && !hp_equal(modifiers, "k"))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "unknown event modifiers '%s'", modifiers),
            "IBS takes u (user) or k (kernel), and is always precise");
    return leave_out(unit, *modifiers == 'u', out);
}

static int try_open(struct perf_event_attr attr, bool system_wide)
{
    if (!system_wide)
        return hp_perf_probe(attr, -1);
    HP_AUTO_VEC hp_index_vec cpus = hp_online_cpus();
    attr.disabled = 1;
    HP_AUTO_FD int fd = hp_perf_open(&attr, -1, cpus.count ? (int)cpus.items[0] : 0, -1);
    return fd < 0 ? errno : 0;
}

static bool is_denial(int errnum)
{
    return errnum == EACCES || errnum == EPERM;
}

struct hp_error *hp_ibs_probe(const char *name, bool system_wide, struct perf_event_attr *attr)
{
    int errnum = try_open(*attr, system_wide);
    if (is_denial(errnum) && !attr->exclude_user) {
        HP_AUTO(hp_error) struct hp_error *no_filter = leave_out(hp_ibs_unit_of(attr), true, attr);
        errnum = no_filter ? errnum : try_open(*attr, system_wide);
    }
    if (!errnum)
        return NULL;
    // Unless its terms are at fault, the event is refused for its scope.
    struct perf_event_attr plain = {
        .type = attr->type, .freq = attr->freq, .sample_period = attr->sample_period};
    if (errnum == EINVAL && !system_wide && try_open(plain, false) == EINVAL &&
        try_open(plain, true) != EINVAL)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "cannot open event '%s': before Linux 6.2, IBS "
                                             "samples only the whole system",
                                             name),
                             "record with {system_wide}, or use a newer kernel");
    return hp_perf_explain(errnum, name, attr, system_wide ? -1 : 0);
}
