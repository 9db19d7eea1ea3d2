#include "sampler/import/sched_switch.h"

#include "base/cursor.h"

// The fields are those of include/trace/events/sched.h in Linux.
enum {
    BEFORE_STATE_BYTES = 32,
    NAME_BYTES = 16,
    SLEEPING_STATES = 0xff,
};

bool hp_sched_switch_decode(const struct hp_event *sample, struct hp_event out[2])
{
    struct hp_cursor raw = hp_cursor_over(sample->sample.raw, sample->sample.raw_size);
    hp_take(&raw, BEFORE_STATE_BYTES);
    bool preempted = !(hp_take_u64(&raw) & SLEEPING_STATES);
    hp_take(&raw, NAME_BYTES);
    uint32_t next = hp_take_u32(&raw);
    out[0] = (struct hp_event){HP_EVENT_SWITCH, sample->pid,
                               sample->tid,     sample->cpu,
                               sample->time_ns, .context_switch = {true, preempted, true}};
    out[1] = (struct hp_event){
        HP_EVENT_SWITCH, next, next, sample->cpu, sample->time_ns, .context_switch.of_cpu = true};
    return !raw.overrun;
}
