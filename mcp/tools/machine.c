// The tool that says what can be measured here.
#include "report/machine.h"
#include "mcp/tools/tools.h"
#include "measure/doctor.h"

static struct hp_error *check_machine(struct hp_reply *reply)
{
    struct hp_checkup checkup = hp_doctor(false, reply->call.progress);
    reply->outcome.answer = hp_machine_answer(checkup);
    hp_tool_say(reply, reply->outcome.answer->failed ? "Programs cannot be profiled here."
                                                     : "Programs can be profiled here.");
    HP_EACH (check, checkup.checks)
        if (check->obstacle)
            hp_tool_say(reply, "hotprof cannot %s.", check->title);
    return NULL;
}

const struct hp_tool hp_machine_tool = {
    .name = "check_machine",
    .title = "Check the machine",
    .summary = "Say what this machine and user can measure, and how to get the rest.",
    .details = "Top-down analysis needs hardware counters, which many virtual machines lack; "
               "hotspots do not.",
    .keys = HP_KEYS({"checks", HP_KEY_OBJECTS, "name, ok, and if not its cause and fix"}),
    .run = check_machine,
};
