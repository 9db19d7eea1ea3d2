// Runs the cases that drive a real server. They are written in Python and JavaScript, as its
// clients are.
#include "tests/support/shell.h"

SCRATCH_SUITE(server);

#define CLIENTS HP_SOURCE_DIR "/build/mcp-clients"

static void run_cases(const char *prefix, const char *cases)
{
    shell_ok("unset XDG_CONFIG_HOME; PYTHONPATH=\"$SOURCE/tests/mcp\" %s python3 -B -m unittest %s",
             prefix, cases);
}

static void require_clients(void)
{
    require_that(access(CLIENTS "/installed-lock.json", F_OK) == 0,
                 "build/mcp-clients, which .ci/steps/mcp.sh installs,");
    setenv("CLIENTS", CLIENTS, true);
    setenv("NODE_COMPILE_CACHE", ".node-cache", true); // Node is started many times
}

Test(server, speaks_the_protocol)
{
    run_cases("", "protocol_cases");
}

Test(server, runs_and_ends_collections)
{
    run_cases("", "collection_cases");
}

Test(server, takes_an_agent_to_the_line_in_few_calls)
{
    run_cases("", "agent_cases");
}

Test(server, serves_http)
{
    run_cases("", "http_cases");
}

Test(server, has_tools_that_give_true_answers)
{
    run_cases("", "tool_cases");
}

Test(server, passes_the_conformance_scenarios)
{
    require_clients();
    run_cases("", "conformance_cases");
}

Test(server, gives_known_answers_on_reference_data)
{
    run_cases(pmusim("--cpu spr"), "known_answer_cases");
}

Test(server, works_with_the_official_clients)
{
    require_clients();
    run_cases(pmusim("--cpu spr"), "sdk_cases");
}
