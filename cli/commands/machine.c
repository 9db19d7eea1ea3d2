// `doctor` and `version`.
#include "report/machine.h"
#include "base/invocation.h"
#include "cli/commands/commands.h"
#include "measure/doctor.h"

static const struct hp_param verify_param = HP_FLAG(
    "verify", "also check top-down and precise samples on programs whose answers are known");

static struct hp_error *doctor(struct hp_command_run *run)
{
    run->outcome.answer =
        hp_machine_answer(hp_doctor(hp_arg_flag(&run->call, &verify_param), run->call.progress));
    return NULL;
}

const struct hp_command hp_doctor_command = {
    .name = "doctor",
    .summary = "say what this machine and user can measure, and how to get the rest",
    .params = HP_PARAMS(&verify_param),
    .run = doctor,
};

static struct hp_error *version(struct hp_command_run *run)
{
    cJSON *json = hp_json_object();
    hp_json_add_string(json, "version", HP_VERSION);
    run->outcome.answer = hp_answer_plain(
        json, "%s %s\n", hp_invoked_as() == HP_AS_TOPDOWN ? "topdown-profiler" : "hotprof",
        HP_VERSION);
    return NULL;
}

const struct hp_command hp_version_command = {
    .name = "version", .summary = "print the version", .run = version};
