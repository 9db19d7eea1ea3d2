#include "sampler/attachment.h"

#include <math.h>

#include "sampler/cgroup.h"

struct hp_error *hp_attachment_find(const char *process, const char *cgroup, bool with_children,
                                    struct hp_attachment *out)
{
    HP_AUTO_VEC hp_pids pids = {0};
    HP_TRY(cgroup ? hp_cgroup_find(cgroup, &out->cgroup) : hp_processes_find(process, &pids));
    if (cgroup)
        hp_cgroup_add_processes(out->cgroup, &pids);
    out->with_children = with_children && !cgroup;
    struct hp_process_status status;
    HP_EACH (pid, pids) {
        if (hp_process_read_status(*pid, &status)) {
            HP_PUSH(out->named, status);
            HP_PUSH(out->named_pids, *pid);
        }
    }
    return out->named.count
               ? NULL
               : hp_error_create(HP_ERROR_NOT_FOUND, "no process runs %s '%s'",
                                 cgroup ? "in the control group" : "as", cgroup ? cgroup : process);
}

void hp_attachment_deinit(struct hp_attachment *attachment)
{
    free(attachment->named.items);
    free(attachment->named_pids.items);
    free(attachment->cgroup);
    free(attachment->first_members.items);
}

// With `known`, members that have lost their parent since.
static hp_statuses read_members(const struct hp_attachment *attachment, const hp_pids *known)
{
    HP_AUTO_VEC hp_pids roots = {0};
    if (attachment->cgroup)
        hp_cgroup_add_processes(attachment->cgroup, &roots);
    else
        HP_EACH (pid, attachment->named_pids)
            HP_PUSH(roots, *pid);
    HP_EACH (pid, *known)
        HP_PUSH(roots, *pid);
    pid_t own = getpid();
    hp_statuses members = hp_process_family(&roots, &(hp_pids){&own, 1, 1});
    HP_KEEP(member, members, attachment->with_children || hp_pids_contain(&roots, member->pid));
    return members;
}

hp_pids hp_attachment_members(const struct hp_attachment *attachment)
{
    HP_AUTO_VEC hp_statuses members = read_members(attachment, &(hp_pids){0});
    hp_pids pids = {0};
    HP_EACH (member, members)
        if (hp_process_is_alive(member))
            HP_PUSH(pids, member->pid);
    return pids;
}

// A child's whole time passes to its parent when it is reaped, so the sum over a family holds.
static void add_times(const struct hp_attachment *attachment,
                      const struct hp_process_status *member, struct hp_cpu_times *sum)
{
    hp_cpu_times_add(sum, member->own, 1);
    hp_cpu_times_add(sum, member->reaped, attachment->with_children);
}

void hp_attachment_start(struct hp_attachment *attachment)
{
    HP_AUTO_VEC hp_statuses members = read_members(attachment, &attachment->first_members);
    HP_EACH (member, members) {
        HP_PUSH(attachment->first_members, member->pid);
        add_times(attachment, member, &attachment->first_times);
    }
    if (attachment->cgroup)
        hp_cgroup_read_times(attachment->cgroup, &attachment->first_times);
}

bool hp_attachment_poll(struct hp_attachment *attachment)
{
    HP_AUTO_VEC hp_pids present = {0};
    if (attachment->cgroup) {
        hp_cgroup_add_processes(attachment->cgroup, &present);
        return !present.count;
    }
    bool any_alive = false;
    HP_EACH (named, attachment->named)
        any_alive |= hp_process_read_status(named->pid, named) && hp_process_is_alive(named);
    return !any_alive;
}

struct hp_cpu_times hp_attachment_times(const struct hp_attachment *attachment,
                                        double *error_seconds)
{
    HP_AUTO_VEC hp_statuses members = read_members(attachment, &attachment->first_members);
    HP_AUTO_VEC hp_pids present = {0};
    struct hp_cpu_times sum = {0};
    HP_EACH (member, members) {
        HP_PUSH(present, member->pid);
        add_times(attachment, member, &sum);
    }
    HP_EACH (named, attachment->named) {
        bool passed_on =
            attachment->with_children && hp_pids_contain(&attachment->first_members, named->parent);
        if (!hp_pids_contain(&present, named->pid) && !passed_on)
            add_times(attachment, named, &sum);
    }
    if (attachment->cgroup)
        hp_cgroup_read_times(attachment->cgroup, &sum);
    *error_seconds = 2 * sqrt(members.count + 1.0) / sysconf(_SC_CLK_TCK);
    return (struct hp_cpu_times){
        fmax(sum.user_seconds - attachment->first_times.user_seconds, 0),
        fmax(sum.system_seconds - attachment->first_times.system_seconds, 0)};
}
