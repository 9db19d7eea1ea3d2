#include "sampler/event_choice.h"

#include <errno.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "sampler/cpu_identity.h"
#include "sampler/event_names.h"
#include "sampler/ibs_event.h"
#include "sampler/machine.h"
#include "sampler/perf_open.h"

// A record has at most 64 KiB, which the stack shares with raw data and the kernel's call chain.
enum {
    MOST_STACK_BESIDE_RAW = 62 << 10
};

bool hp_event_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool counts_cycles(const struct perf_event_attr *attr)
{
    uint32_t event = attr->config; // the rest chooses a PMU
    return attr->type == PERF_TYPE_HARDWARE &&
           (event == PERF_COUNT_HW_CPU_CYCLES || event == PERF_COUNT_HW_REF_CPU_CYCLES);
}

bool hp_event_is_cpu_time(const struct perf_event_attr *attr)
{
    return hp_event_is_clock(attr) || counts_cycles(attr);
}

// perf asks even clocks to be precise, which they ignore.
bool hp_event_skids(const struct perf_event_attr *attr)
{
    bool is_counter = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
                      attr->type == PERF_TYPE_RAW;
    return hp_event_is_clock(attr) || (is_counter && !attr->precise_ip);
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

bool hp_event_for_cpu(struct perf_event_attr *attr, unsigned cpu)
{
    if (attr->sample_type & PERF_SAMPLE_RAW)
        attr->sample_stack_user = HP_MIN(attr->sample_stack_user, MOST_STACK_BESIDE_RAW);
    if (attr->type == PERF_TYPE_SOFTWARE)
        return true;
    uint64_t own = hp_hybrid_pmu_type(cpu);
    if (!is_generic(attr))
        return !own || own == attr->type || !hp_hybrid_pmu_name(attr->type);
    if (!(attr->config >> PERF_PMU_TYPE_SHIFT))
        attr->config |= own << PERF_PMU_TYPE_SHIFT;
    return attr->config >> PERF_PMU_TYPE_SHIFT == own;
}

static const double USUAL_CYCLES_HZ = 3e9;

uint64_t hp_cycles_period(unsigned rate_hz)
{
    double tsc_hz = hp_tsc_hz();
    return (tsc_hz > 0 ? tsc_hz : USUAL_CYCLES_HZ) / rate_hz;
}

static bool ticks_with_cycles(const struct perf_event_attr *attr)
{
    enum hp_ibs_unit unit = hp_ibs_unit_of(attr);
    return counts_cycles(attr) || (unit && !hp_ibs_is_filtered(unit, attr));
}

static void set_cycles_period(struct perf_event_attr *attr, uint64_t cycles)
{
    const uint64_t ibs_step = 16;
    attr->sample_period = (cycles / ibs_step | 1) * ibs_step;
}

// Asked for a rate, the kernel starts from a period of 1 on each thread and CPU, with a burst of
// light samples. So it gets a period wherever the event's pace is known.
static void set_pace(struct perf_event_attr *attr, unsigned rate_hz)
{
    if (hp_event_is_clock(attr)) {
        attr->sample_period = HP_NS_PER_SECOND / rate_hz;
    } else if (ticks_with_cycles(attr)) {
        set_cycles_period(attr, USUAL_CYCLES_HZ / rate_hz);
    } else {
        attr->freq = 1;
        attr->sample_freq = rate_hz;
    }
}

// A kernel that is older than the processor takes such an event, and drops `config1`.
static struct hp_error *require_extra_registers(const char *name,
                                                const struct perf_event_attr *attr)
{
    const char *pmu = hp_hybrid_pmu_name(attr->type);
    if (!attr->config1 || (!pmu && attr->type != PERF_TYPE_RAW) || !hp_has_core_pmu() ||
        hp_pmu_has_term(pmu ? pmu : "cpu", "offcore_rsp"))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                         "'%s' needs a register that this kernel does not program",
                                         name),
                         "use a kernel that knows this processor");
}

static struct hp_error *probe(const char *name, struct perf_event_attr *attr)
{
    int errnum = hp_perf_probe(*attr, -1);
    // A tracepoint is hit in the kernel, so without that it would stay silent.
    if ((errnum == EACCES || errnum == EPERM) && !attr->exclude_user &&
        attr->type != PERF_TYPE_TRACEPOINT) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        errnum = hp_perf_probe(*attr, -1);
    }
    return errnum ? hp_perf_explain(errnum, name, attr, 0) : NULL;
}

static struct hp_error *try_event(const char *name, unsigned rate_hz, bool system_wide,
                                  hp_event_choices *out)
{
    struct perf_event_attr attr;
    bool is_ibs = hp_ibs_is_event_name(name);
    HP_TRY(is_ibs ? hp_ibs_encode(name, &attr) : hp_event_encode(name, &attr));
    HP_TRY(require_extra_registers(name, &attr));
    set_pace(&attr, rate_hz);
    // Else it would take turns with the top-down counters, and miss part of the run. IBS is not
    // their rival, and pinned it would stop for good when it met another recording.
    attr.pinned =
        !is_ibs && attr.type != PERF_TYPE_SOFTWARE && !(attr.precise_ip && hp_ibs_is_present());
    HP_TRY(is_ibs ? hp_ibs_probe(name, system_wide, &attr) : probe(name, &attr));
    // Timing the processor takes a while, so it waits until the event is known to open.
    if (!attr.freq && !hp_event_is_clock(&attr))
        set_cycles_period(&attr, hp_cycles_period(rate_hz));
    bool measures_time = !attr.exclude_user && (hp_event_is_cpu_time(&attr) ||
                                                hp_ibs_measures_time(hp_ibs_unit_of(&attr), &attr));
    // Only the chain says where the interrupt came (symbolize/skid.h).
    if (is_ibs || (attr.precise_ip && attr.type != PERF_TYPE_SOFTWARE)) {
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
        attr.sample_max_stack = attr.exclude_kernel;
    }
    HP_PUSH(*out, {hp_strdup(name), attr, .measures_time = measures_time});
    return NULL;
}

static struct hp_error *choose_default(unsigned rate_hz, bool system_wide, hp_notes *notes,
                                       hp_event_choices *out)
{
    HP_AUTO(hp_error) struct hp_error *no_cycles = try_event("cycles", rate_hz, system_wide, out);
    if (no_cycles)
        HP_TRY(try_event("cpu-clock", rate_hz, system_wide, out));
    if (!hp_ibs_is_present())
        return NULL;
    HP_AUTO(hp_error) struct hp_error *no_ibs = try_event("ibs_op", rate_hz, system_wide, out);
    if (no_ibs)
        hp_fix(hp_warn(notes, HP_NOTE_EVENT_FALLBACK,
                       "There are no figures of loads and branches, which take IBS: %s.",
                       no_ibs->message),
               "%s", no_ibs->hint ? no_ibs->hint : "check that IBS is on in the firmware");
    else
        out->items[out->count - 1].is_aid = true;
    return NULL;
}

static struct hp_error *bad_list(const char *list, const char *why)
{
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "the list of events '%s' %s", list, why),
                         "write it like %s", "cpu-clock,{cycles,instructions}");
}

// A comma between slashes belongs to the name, as in ibs_op/cnt_ctl=1,l3missonly=1/.
static size_t name_length(const char *text)
{
    size_t length = 0;
    for (bool in_terms = false; text[length] && (in_terms || !strchr(",{}", text[length]));
         length++)
        in_terms ^= text[length] == '/';
    return length;
}

static struct hp_error *choose_listed(const char *list, unsigned rate_hz, bool system_wide,
                                      hp_event_choices *out)
{
    bool in_group = false;
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        bool follows = in_group;
        if (!in_group && (in_group = *at == '{'))
            at++;
        HP_AUTO_FREE char *typed = hp_strndup(at, name_length(at));
        at += strlen(typed);
        const char *name = hp_trim(typed);
        if (!*name || out->count == HP_MOST_EVENTS)
            return bad_list(list, *name ? "has more than 16" : "has a name missing");
        HP_EACH (earlier, *out)
            if (strcasecmp(earlier->name, name) == 0)
                return bad_list(list, "has a name twice");
        HP_TRY(try_event(name, rate_hz, system_wide, out));
        out->items[out->count - 1].follows = follows;
        if (in_group && !(in_group = *at != '}'))
            at += 1 + strspn(at + 1, " ");
        if (*at != ',')
            return *at || in_group ? bad_list(list, "has a stray or missing brace") : NULL;
    }
}

// The kernel lowers its limit by itself when interrupts take long. It throttles at the limit, and
// cycles may come faster than planned, so the rate stays well below.
unsigned hp_allowed_rate(unsigned rate_hz)
{
    long most_hz = hp_read_number(100000, "/proc/sys/kernel/perf_event_max_sample_rate");
    return rate_hz <= most_hz || most_hz < 1 ? rate_hz : most_hz * 5 / 7 | 1;
}

static void clamp_rate(unsigned *rate_hz, hp_notes *notes)
{
    unsigned wanted_hz = *rate_hz;
    if ((*rate_hz = hp_allowed_rate(wanted_hz)) == wanted_hz)
        return;
    hp_fix(hp_warn(notes, HP_NOTE_RATE_LOWERED,
                   "Sampled at %u Hz and not %u, to stay below the kernel's limit.", *rate_hz,
                   wanted_hz),
           "`sudo sysctl kernel.perf_event_max_sample_rate=100000`");
}

static void warn_of_other_cores(const hp_event_choices *choices, hp_notes *notes)
{
    HP_EACH (choice, *choices) {
        const char *pmu = hp_hybrid_pmu_name(choice->attr.type);
        if (pmu && !strchr(choice->name, '/'))
            hp_fix(hp_warn(notes, HP_NOTE_PARTLY_RECORDED,
                           "'%s' was sampled only on %s, since its code means another event on "
                           "other kinds of core.",
                           choice->name, pmu),
                   "name each kind's event, as in cpu_core/r01c2/,cpu_atom/r00c2/");
    }
}

struct hp_error *hp_events_choose(const char *list, unsigned *rate_hz, bool system_wide,
                                  hp_notes *notes, hp_event_choices *out)
{
    clamp_rate(rate_hz, notes);
    HP_TRY(list ? choose_listed(list, *rate_hz, system_wide, out)
                : choose_default(*rate_hz, system_wide, notes, out));
    warn_of_other_cores(out, notes);
    return NULL;
}

void hp_event_choices_deinit(hp_event_choices *choices)
{
    HP_EACH (choice, *choices)
        free(choice->name);
    free(choices->items);
}
