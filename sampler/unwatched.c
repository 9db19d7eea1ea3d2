#include "sampler/unwatched.h"

#include "base/text.h"

void hp_unwatched_note_exit(struct hp_unwatched *unwatched, pid_t pid)
{
    struct hp_process_status status;
    if (!*unwatched->privileged && hp_process_is_privileged(pid) &&
        hp_process_read_status(pid, &status) && !status.is_exiting)
        memcpy(unwatched->privileged, status.name, sizeof(unwatched->privileged));
}

void hp_unwatched_warn(const struct hp_unwatched *unwatched, const struct hp_target *target,
                       double seconds, struct hp_run *run)
{
    const char *privileged = *unwatched->privileged     ? unwatched->privileged
                             : target->began_privileged ? target->process_name
                                                        : NULL;
    if (!(seconds > 0) && !unwatched->has_denied)
        return;
    HP_AUTO_FREE char *lead =
        hp_format("%.0f%% of the CPU time (%s) was not watched",
                  100 * seconds / fmax(run->cpu_seconds, 1e-9), hp_seconds(seconds).text);
    hp_notes *notes = &run->notes;
    if (privileged && seconds > 0)
        hp_fix(hp_warn(notes, HP_NOTE_UNWATCHED,
                       "%s: %s is a set-ID or otherwise privileged program, and the kernel takes "
                       "events off such a one and all that it starts.",
                       lead, privileged),
               "run a copy without that privilege, or record as the user and group that it changes "
               "to{|}as root, use {system_wide}");
    else if (unwatched->has_denied)
        hp_fix(hp_warn(notes, HP_NOTE_UNWATCHED, "%s: some of the processes are another user's.",
                       seconds > 0 ? lead : "Part of the target was not watched"),
               "run as root or with CAP_PERFMON");
    else if (target->by_cgroup)
        hp_fix(hp_warn(notes, HP_NOTE_UNWATCHED,
                       "%s: it went to processes that joined the control group later, or to the "
                       "kernel's starting and ending of processes.",
                       lead),
               "record again once they run{|}use {system_wide}");
    else if (unwatched->on_cpus)
        hp_fix(hp_warn(notes, HP_NOTE_UNWATCHED,
                       "%s: the kernel charges a thread from its wake-up, which on another CPU can "
                       "be well before it runs. At a high rate, brief repeated work can also fall "
                       "in step with the samples, and then the shares are wrong too.",
                       lead),
               "keep threads that wake each other on one CPU, as with `taskset`, and check the "
               "shares at another rate");
    else
        hp_fix(hp_warn(notes, HP_NOTE_UNWATCHED,
                       "%s: events do not see the kernel switch to a thread or end one, nor a "
                       "set-ID program.",
                       lead),
               "as root, use {system_wide}");
}
