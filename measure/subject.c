#include "measure/subject.h"

static char *join_pids(const hp_pids *pids)
{
    char *text = hp_alloc(pids->count, sizeof(",-2147483648")), *end = text;
    HP_EACH (pid, *pids)
        end += sprintf(end, end == text ? "%d" : ",%d", *pid);
    return text;
}

struct hp_run *hp_subject_new_run(const struct hp_subject *subject, const char *kind,
                                  const struct hp_target *target)
{
    struct hp_run *run = hp_run_create(kind, target->command, target->process_name);
    if (subject->run_id)
        snprintf(run->id, sizeof(run->id), "%s", subject->run_id);
    if (target->pids.count) {
        HP_AUTO_FREE char *pids = join_pids(&target->pids);
        hp_json_add_string(run->labels, "pid", pids);
    }
    if (target->kind == HP_TARGET_ATTACHED) {
        HP_AUTO_FREE char *command = hp_process_command(target->pids.items[0]);
        hp_json_add_string(run->labels, "cmdline", command);
    }
    return run;
}

struct hp_error *hp_subject_start(const struct hp_subject *subject, struct hp_target *target)
{
    HP_TRY(hp_target_start(target));
    if (subject->progress.launched && target->kind == HP_TARGET_LAUNCHED)
        subject->progress.launched(subject->progress.context, target->pids.items[0]);
    return NULL;
}
