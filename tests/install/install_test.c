// The installed product, used from outside the checkout.
#include "tests/support/report.h"

// The prefix comes first in PATH, and is moved after installing so that no path is baked in.
static void install(void)
{
    scratch_enter();
    shell_ok("rm .bin/hotprof; cmake --install \"$BUILD\" --prefix staged && cmake --install "
             "\"$BUILD\" --prefix staged --component compat && mv staged prefix");
    HP_AUTO_FREE char *path = hp_format("%s/prefix/bin:%s", getenv("HOME"), getenv("PATH"));
    setenv("PATH", path, true);
    build_workload("halves.c", "");
}

TestSuite(installed, .init = install, .fini = scratch_leave);

Test(installed, profiles_and_reports_as_an_ordinary_user)
{
    shell_ok("$AS_USER hotprof ./app");
    assert_near(self_pct(shell_json("$AS_USER hotprof report --json"), "heavy"), 60, 5);
}

Test(installed, the_links_are_optional)
{
    cr_assert_str_eq(shell_ok("cmake --install \"$BUILD\" --prefix plain >/dev/null; ls plain/bin"),
                     "hotprof\n");
}

Test(installed, all_three_names_serve_mcp)
{
    write_file("session", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{"
                          "\"protocolVersion\":\"2025-11-25\",\"capabilities\":{},\"clientInfo\":{"
                          "\"name\":\"test\",\"version\":\"1\"}}}\n"
                          "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/list\"}\n");
    static const char *const servers[][2] = {
        {"hotprof mcp-serve", "\"hotprof\""},
        {"topdown mcp-serve", "\"topdown-profiler\""},
        {"uprof-profiler-mcp", "\"uprof_profiler\""},
        {"uprof-profiler-mcp --transport stdio", "\"uprof_profiler\""}};
    for (size_t i = 0; i < HP_COUNT(servers); i++) {
        const char *replies = shell_ok("%s <session", servers[i][0]);
        assert_contains(replies, servers[i][1]);
        assert_contains(replies, "profile_for_hotspots");
    }
}

Test(installed, topdown_command_lines_without_counters)
{
    cr_assert_str_eq(shell_ok("topdown version"), "topdown-profiler " HP_VERSION "\n");
    cr_assert_eq(shell("topdown true").status, 2);
    cr_assert_eq(cJSON_GetArraySize(shell_json("topdown list --last 1h --json")), 0);
    cr_assert_eq(hp_json_number(shell_json("topdown explain DRAM_Bound --json"), "level"), 3);
    assert_contains(shell_ok("topdown install-service -p redis-server --preview"), "ExecStart=");
}

Test(installed, topdown_command_lines_on_a_simulated_pmu)
{
    setenv("TOPDOWN_DB_PATH", "runs.db", true);
    for (int i = 0; i < 2; i++)
        assert_contains(shell_ok("./app 9000 & trap 'kill $!' EXIT; %s topdown collect --process "
                                 "$! --level 2 --duration 1s --label n=%d",
                                 pmusim("--cpu spr"), i),
                        "Run ID: ");
    cr_assert_eq(access("runs.db", F_OK), 0);
    cr_assert_eq(cJSON_GetArraySize(shell_json("topdown list --json")), 2);
    assert_near(
        hp_json_number(shell_json("topdown query -L n=1 --funnel --json"), "useful_work_pct"), 30,
        1);
    const cJSON *changes =
        shell_json("topdown compare --label-a n=0 --label-b n=1 --threshold 0 --json");
    cr_assert_not_null(hp_json_string(cJSON_GetArrayItem(changes, 0), "metric_name"));
}

Test(installed, the_python_api)
{
    write_file("use.py", "import hotprof\n"
                         "from uprof_mcp.uprof_profiler import UProfProfiler\n"
                         "assert UProfProfiler is hotprof.UProfProfiler\n"
                         "profiler = UProfProfiler(logger=None)\n"
                         "assert profiler.profiler_exe.endswith('prefix/bin/hotprof')\n"
                         "assert profiler.DEFAULT_TIMEOUT == 180\n"
                         "result = profiler.find_hotspots('out/deep', 'app', ['300'])\n"
                         "assert isinstance(result, hotprof.ProfilerResult)\n"
                         "assert result.results_path.is_dir()\n"
                         "print(result.report_path.read_text())\n"
                         "for command in ['./absent'], ['false']:\n"
                         "    try:\n"
                         "        UProfProfiler().find_hotspots('out', command[0], command[1:])\n"
                         "    except Exception as error:\n"
                         "        print(type(error).__name__)\n");
    const char *output =
        shell_ok("PATH=/usr/bin PYTHONPATH=prefix/lib/python3/dist-packages python3 use.py");
    assert_contains(output, "\"10 HOTTEST FUNCTIONS (Sort Event - CPU_TIME)\"");
    assert_contains(output, "\"heavy\"");
    assert_contains(output, "FileNotFoundError\nCalledProcessError\n");
    assert_contains(
        shell_ok(
            "echo '{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":"
            "{\"protocolVersion\":\"2025-06-18\"}}' | PATH=/usr/bin "
            "PYTHONPATH=prefix/lib/python3/dist-packages python3 -m uprof_mcp.uprof_profiler_mcp"),
        "\"uprof_profiler\"");
}

#ifdef __SANITIZE_ADDRESS__
#define LIBRARY_FLAGS "-fsanitize=address,undefined"
#else
#define LIBRARY_FLAGS ""
#endif

Test(installed, the_benchmark_example_builds_through_pkg_config)
{
    shell_ok("export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name hotprof-bench.pc)); "
             "cc -O2 " LIBRARY_FLAGS " prefix/share/doc/hotprof/examples/kernels.c $(pkg-config "
             "--cflags --libs hotprof-bench) -o example");
    assert_contains(shell_ok("hotprof bench --filter divider ./example 2>&1"), "divider_chain");
}

Test(installed, the_manual_has_every_command)
{
    const char *manual = shell_ok("cat prefix/share/man/man1/hotprof.1");
    assert_contains(manual, ".SS \\&hotprof mcp\\-serve");
    assert_contains(manual, "\\-\\-fail\\-above PCT");
    require_tool("groff");
    cr_assert_str_empty(shell("groff -k -man -ww -z prefix/share/man/man1/hotprof.1").err);
}

Test(installed, bash_completes)
{
    static const char *const cases[][2] = {{"comp", "compare\n"},
                                           {"compare --fail", "--fail-above\n"},
                                           {"--rep", "--repeat\n"},
                                           {"report --format ht", "html\n"},
                                           {"generate z", "zsh\n"}};
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        cr_assert_str_eq(
            shell_ok("source prefix/share/bash-completion/completions/hotprof; COMP_WORDS=(hotprof "
                     "%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _hotprof; echo ${COMPREPLY[@]}",
                     cases[i][0]),
            cases[i][1]);
}

Test(installed, fish_completes_and_zsh_parses)
{
    require_tool("fish");
    require_tool("zsh");
    const char *load = "source prefix/share/fish/vendor_completions.d/hotprof.fish";
    assert_contains(
        shell_ok("fish --no-config -c '%s; complete -C \"hotprof compare --fail\"'", load),
        "--fail-above");
    assert_contains(shell_ok("fish --no-config -c '%s; complete -C \"hotprof --rep\"'", load),
                    "--repeat");
    shell_ok("zsh -n prefix/share/zsh/site-functions/_hotprof");
}

Test(installed, the_package_has_its_files_and_dependencies)
{
    require_tool("dpkg-shlibdeps");
    shell_ok("umask 022; cpack --config \"$BUILD/CPackConfig.cmake\" -B package");
    const char *contents = shell_ok("dpkg-deb -c package/hotprof_*.deb"),
               *needs = shell_ok("dpkg-deb -f package/hotprof_*.deb Depends");
    static const char *const files[] = {"usr/bin/hotprof",
                                        "include/hotprof/bench.h",
                                        "hotprof-bench.pc",
                                        "/cmake/hotprof/",
                                        "man1/hotprof.1",
                                        "completions/hotprof",
                                        "_hotprof",
                                        "hotprof.fish",
                                        "uprof_mcp/uprof_profiler.py",
                                        "doc/hotprof/copyright"};
    for (size_t i = 0; i < HP_COUNT(files); i++)
        assert_contains(contents, files[i]);
    assert_lacks(contents, "bin/topdown");
    static const char *const packages[] = {"libc6",   "libdw1", "libcjson1",       "libsqlite3-0",
                                           "libpfm4", "libpq5", "libmicrohttpd12", "libzydis"};
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        assert_contains(needs, packages[i]);
    assert_lacks(needs, "-dev");
}

static const char *agent_python(void)
{
    const char *python = getenv("HOTPROF_TEST_LANGCHAIN_PYTHON");
    require_that(python, "HOTPROF_TEST_LANGCHAIN_PYTHON");
    return python;
}

Test(installed, the_example_agent_without_a_model)
{
    const char *output = shell_ok("%s prefix/share/doc/hotprof/examples/hotspots_agent.py "
                                  "--executable ./app --args 300 --classic",
                                  agent_python());
    assert_contains(output, "1. heavy: ");
    assert_contains(output, "2. light: ");
}

Test(installed, the_example_agent_with_a_scripted_model)
{
    const char *python = agent_python();
    assert_contains(
        shell_ok(
            "%s \"$SOURCE/tests/install/scripted_model.py\" %s "
            "prefix/share/doc/hotprof/examples/hotspots_agent.py --executable ./app --args 300",
            python, python),
        "The hottest is \"heavy\"");
}
