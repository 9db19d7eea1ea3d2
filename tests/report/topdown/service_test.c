// Services and set-up, which here only preview or write in the scratch directory.
#include "tests/report/topdown/fixture.h"

SCRATCH_SUITE(service);

#define INSTALL "hotprof install-service --unit-dir . "

Test(service, a_preview_has_the_agents_command_and_writes_nothing)
{
    const char *unit =
        shell_ok(INSTALL "--preview -p redis-server -l 3 -e 1h -L env=prod --db a.db");
    assert_contains(unit,
                    "/hotprof agent --process redis-server --level 3 --every 1h --duration 30s "
                    "--label env=prod --db /");
    assert_contains(unit, "/a.db\nRestart=on-failure\n");
    assert_contains(unit, "\n[Install]\nWantedBy=multi-user.target\n");
    assert_contains(shell_ok("TOPDOWN_DB_PATH=/var/t.db " INSTALL "--preview -a -d 1.5s"),
                    " agent --system-wide --level 2 --every 5m --duration 1.5s --db /var/t.db\n");
    cr_assert_str_eq(shell_ok("find . -name '*.service' -o -name '*.db'"), "");
}

#define AWKWARD                                                                                    \
    "-p 'my \"app\" %%n $HOME\\' -L $'a=b\\nExecStartPre=/bin/false' -L 'note=café ;' -L "        \
    "$'raw=\\xff'"

Test(service, names_and_labels_stay_text)
{
    const char *unit = shell_ok(INSTALL "--preview " AWKWARD);
    assert_contains(unit, " --process \"my \\\"app\\\" %%n $$HOME\\\\\" ");
    assert_contains(unit, " --label \"a=b\\x0aExecStartPre=/bin/false\" --label \"note=café ;\" "
                          "--label \"raw=\\xff\" ");
    assert_lacks(unit, "\nExecStartPre");
}

// This only parses the file; it talks to no running systemd.
Test(service, systemd_reads_the_unit_back)
{
    require_tool("systemd-analyze");
    shell_ok(INSTALL AWKWARD);
    const char *dump = shell_ok("SYSTEMD_LOG_LEVEL=debug systemd-analyze verify --man=no "
                                "./topdown-agent.service 2>&1 | grep -a 'Command Line:.* agent '");
    assert_contains(dump, "%n \\$\\$HOME");
    assert_contains(dump, "a=b\\nExecStartPre=/bin/false");
    assert_contains(dump, "note=café ;");
}

Test(service, installing_enables_and_replaces_only_an_agent)
{
    assert_contains(shell_ok(INSTALL "-p one --service-name mine.service"),
                    "systemctl restart mine\n");
    shell_ok(INSTALL "-p two --service-name mine");
    assert_contains(shell_ok("cat multi-user.target.wants/mine.service"), "--process two");
    cr_assert_str_eq(shell_ok("stat -c %%a mine.service*"), "644\n");

    write_file("web.service", "[Service]\nExecStart=/usr/bin/web\n");
    assert_fails(shell(INSTALL "-p x --service-name web"), 1, "is another service");
    assert_contains(shell_ok("cat web.service"), "/usr/bin/web");
}

Test(service, a_password_stays_out_of_the_unit)
{
    assert_lacks(shell_ok(INSTALL "-p x --json --db 'postgresql://u:se$cret@/runs'"), "cret");
    const char *unit = shell_ok("cat topdown-agent.service");
    assert_lacks(unit, "cret");
    assert_contains(unit, "\nEnvironmentFile=/");
    cr_assert_str_eq(
        shell_ok("stat -c %%a topdown-agent.env; . ./topdown-agent.env; echo $TOPDOWN_DSN"),
        "600\npostgresql://u:se$cret@/runs\n");
}

Test(service, failures_name_their_cause)
{
    const char *names[] = {"../x", "'a b'", "''", "-x", ".service", "$'a\\nb'"};
    for (size_t i = 0; i < HP_COUNT(names); i++)
        assert_fails(shell(INSTALL "--preview -p x --service-name %s", names[i]), 2,
                     "name of a service");
    assert_fails(shell(INSTALL), 2, "nothing to measure");
    assert_fails(shell("hotprof install-service -p x --unit-dir absent"), 1, "--unit-dir");
    assert_fails(
        shell("mkdir -m 555 locked; $AS_USER hotprof install-service -p x --unit-dir locked"), 1,
        "as root");
}

Test(service, the_servers_unit_keeps_its_token_apart)
{
    const char *config = shell_ok("hotprof setup --port 9000 --show-config");
    assert_contains(config, "http://localhost:9000/mcp");
    assert_contains(shell_ok("hotprof setup"), "/hotprof/mcp-token\n");
    shell_ok("hotprof install-mcp-service --unit-dir . --port 9000 --read-only --db /var/a.db");
    const char *unit = shell_ok("cat topdown-mcp.service");
    assert_contains(unit, " mcp-serve --transport http --host 127.0.0.1 --port 9000 --read-only "
                          "--db /var/a.db\nEnvironmentFile=/");
    const char *token = shell_ok("sed -n s/^HOTPROF_MCP_TOKEN=//p topdown-mcp.env | tr -d '\\n'");
    cr_assert_eq(strlen(token), 64);
    assert_contains(config, token);
    assert_lacks(unit, token);
    cr_assert_str_eq(shell_ok("stat -c %%a topdown-mcp.env"), "600\n");
    assert_fails(shell("hotprof install-mcp-service --preview --auth none --host 0.0.0.0"), 2,
                 "needs a token");
    assert_fails(shell("hotprof setup --auth oauth"), 1, "OAuth is not supported");
}

Test(service, a_database_of_topdown_profilers_is_imported_once)
{
    require_tool("sqlite3");
    shell_ok("sqlite3 legacy.db <\"$SOURCE\"/tests/report/topdown/legacy.sql");
    shell_ok("hotprof import legacy.db && hotprof import legacy.db");
    static const char *const questions[] = {"list --last 0", "query --last 0 --funnel"};
    for (size_t i = 0; i < HP_COUNT(questions); i++)
        cr_assert_str_eq(shell_ok("hotprof %s --json", questions[i]),
                         shell_ok("hotprof %s --json --db legacy.db", questions[i]));
    assert_contains(
        shell_ok("hotprof report $(sqlite3 legacy.db 'select run_id from samples limit 1') --csv"),
        "Backend_Bound,Backend_Bound,1,");
    assert_fails(shell("hotprof import legacy.db --db legacy.db"), 2, "is the database in use");
}
