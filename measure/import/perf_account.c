#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "measure/import/named.h"
#include "measure/import/perf.h"
#include "sampler/event_choice.h"
#include "sampler/event_names.h"

enum {
    NOTABLE_PCT = 2
};

struct sums {
    uint64_t samples;
    double weight, idle_weight;
};

static struct sums *sum_events(const struct hp_profile *profile)
{
    struct sums *sums = hp_alloc(profile->events.count, sizeof(*sums));
    HP_EACH (sample, profile->samples) {
        const struct hp_thread *thread = &profile->threads.items[sample->thread];
        sums[sample->event].samples += sample->count;
        sums[sample->event].weight += sample->weight;
        sums[sample->event].idle_weight += thread->pid ? 0 : sample->weight;
    }
    return sums;
}

static unsigned rate_hz(const struct perf_event_attr *attr)
{
    if (attr->freq)
        return HP_MIN(attr->sample_freq, HP_NS_PER_SECOND);
    return hp_event_is_clock(attr) && attr->sample_period ? HP_NS_PER_SECOND / attr->sample_period
                                                          : 0;
}

// A ring's loss is announced in the name of whichever event writes next. Newer perfs also give
// each event's own count, which is exact.
static void settle_events(const struct hp_perf_header *header, const struct sums *sums,
                          size_t main_event, struct hp_profile *profile)
{
    bool has_counts = false;
    HP_EACH (event, header->events)
        has_counts |= event->lost_by_count != 0;
    for (size_t i = 0; i < header->events.count; i++) {
        const struct hp_perf_event *event = &header->events.items[i];
        struct hp_event_totals *totals = &profile->events.items[i];
        totals->name = hp_intern(&profile->strings, event->name);
        totals->seconds_per_weight = hp_event_is_clock(&event->attr) ? 1e-9 : 0;
        totals->lost_samples += event->lost_in_hardware + event->lost_by_count;
        if (!has_counts)
            profile->events.items[hp_event_is_dummy(&event->attr) ? main_event : i].lost_samples +=
                event->lost_in_ring;
    }
    for (size_t i = 0; i < header->events.count; i++) {
        struct hp_event_totals *totals = &profile->events.items[i];
        double mean_weight = sums[i].samples ? sums[i].weight / sums[i].samples : 0;
        totals->lost_weight = mean_weight * totals->lost_samples;
        totals->unsampled_weight = totals->throttled_weight =
            mean_weight * rate_hz(&header->events.items[i].attr) * totals->throttled_seconds;
    }
}

static void replace_text(char **text, const char *by)
{
    if (by && *by) {
        free(*text);
        *text = hp_strdup(by);
    }
}

static void add_labels(const struct hp_perf_header *header, const char *process, cJSON *labels)
{
    const struct {
        const char *key, *value;
    } known[] = {
        {"node", header->origin.host},
        {"hostname", header->origin.host},
        {"kernel_version", header->origin.kernel_release},
        {"kernel", header->origin.kernel_release},
        {"arch", header->arch},
        {"cpu", header->cpu_name},
        {"perf_version", header->perf_version},
        {"comm", process},
    };
    for (size_t i = 0; i < HP_COUNT(known); i++)
        if (known[i].value && *known[i].value)
            hp_json_add_string(labels, known[i].key, known[i].value);
}

static void warn_of_flaws(const struct hp_perf_header *header, const struct hp_perf_flaws *flaws,
                          hp_notes *notes)
{
    if (flaws->records_cut)
        hp_fix(
            hp_warn(notes, HP_NOTE_FILE_DAMAGED,
                    "The file is truncated, so this is only the start of the recording%s.",
                    flaws->features_cut ? ", without its build ids" : ""),
            "copy the file again, or let perf finish: stop it with Ctrl-C and not with `kill -9`");
    else if (flaws->features_cut || flaws->features_damaged)
        hp_fix(hp_warn(notes, HP_NOTE_FILE_DAMAGED,
                       "The file is %s: every sample is there, but event names and build ids may "
                       "be missing.",
                       flaws->features_cut ? "truncated" : "partly corrupt"),
               "copy the file again");
    if (flaws->orphan_samples)
        hp_fix(hp_warn(notes, HP_NOTE_FILE_DAMAGED,
                       "%" PRIu64 " samples are left out: they belong to no event that the file "
                       "describes, so it may be corrupt.",
                       flaws->orphan_samples),
               "record again");
    if (flaws->has_trace)
        hp_fix(hp_warn(notes, HP_NOTE_FILE_PART_UNREAD,
                       "The file holds an instruction trace, which is left out."),
               "turn it into samples with `perf inject --itrace=i100us --strip`");
    if (!hp_perf_header_is_x86(header))
        hp_fix(hp_warn(notes, HP_NOTE_FILE_PART_UNREAD,
                       "The file comes from %s, whose stack copies cannot be unwound.",
                       header->arch),
               "record with `perf record --call-graph fp`");
}

void hp_perf_warn_of_scope(bool lacks_kernel, bool lacks_user, double idle_share, hp_notes *notes)
{
    if (lacks_kernel != lacks_user)
        hp_fix(hp_warn(notes, HP_NOTE_PARTLY_RECORDED,
                       "perf left out %s, and the file does not say how much that was, so shares "
                       "and totals cover only the rest.",
                       lacks_kernel ? "the kernel" : "user code"),
               lacks_kernel ? "record as root, without `:u`" : "record without `:k`");
    if (100 * idle_share > NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_IDLE_SAMPLES,
                       "%.0f%% of the samples are of idle CPUs: they are in the shares, but not in "
                       "the CPU time.",
                       100 * idle_share),
               "record with `perf record -e cpu-clock:I`");
}

void hp_perf_account(const struct hp_perf_header *header, const struct hp_perf_flaws *flaws,
                     struct hp_run *run)
{
    struct hp_profile *profile = run->profile;
    HP_AUTO_FREE struct sums *sums = sum_events(profile);
    size_t main_event = 0;
    for (size_t i = profile->events.count; i--;)
        main_event = sums[i].samples ? i : main_event;
    settle_events(header, sums, main_event, profile);

    const struct hp_perf_event *event = &header->events.items[main_event];
    const struct sums *sum = &sums[main_event];
    double busy_weight = hp_profile_whole_weight(profile, main_event) - sum->idle_weight;
    run->cpu_seconds = hp_event_is_clock(&event->attr) ? busy_weight / HP_NS_PER_SECOND : NAN;

    run->system_wide = sum->idle_weight > 0;
    run->rate_hz = rate_hz(&event->attr);
    run->stack_bytes =
        event->attr.sample_type & PERF_SAMPLE_STACK_USER ? event->attr.sample_stack_user : 0;

    const char *process = hp_busiest_process(profile, main_event);
    replace_text(&run->process_name, process);
    add_labels(header, process, run->labels);
    if (header->command_line)
        hp_json_add_string(run->labels, "cmdline", header->command_line);
    warn_of_flaws(header, flaws, &run->notes);
    hp_perf_warn_of_scope(event->attr.exclude_kernel, event->attr.exclude_user,
                          hp_event_is_clock(&event->attr) ? sum->idle_weight / sum->weight : 0,
                          &run->notes);
    run->unsampled_unknown = true;
    run->kernel_unseen_unknown = event->attr.exclude_kernel;
    if (!run->utilisation)
        return;
    run->utilisation->cpu_count = header->cpu_count;
    // Switch records share their rings with the samples.
    HP_EACH (each, header->events)
        hp_add_span(&run->utilisation->lost_events, 0,
                    HP_MIN(each->lost_in_ring, HP_LATEST_TIME_NS));
}
