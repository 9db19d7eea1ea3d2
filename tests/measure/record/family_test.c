// All of a target is measured or the gap is named, and it behaves as it would without us.
#include <math.h>

#include "tests/support/report.h"

SCRATCH_SUITE(family);

#define UNTIL(condition) "for _ in $(seq 500); do " condition " && break; sleep 0.01; done; "

static double number(const char *text)
{
    return strtod(text, NULL);
}

static const cJSON *note_coded(const cJSON *report, const char *code)
{
    HP_EACH_JSON (note, hp_json_get(report, "notes"))
        if (hp_equal(hp_json_text(note, "code"), code))
            return note;
    return NULL;
}

Test(family, random_trees_add_up_to_the_kernels_total)
{
    build_workload("tree.c", "-pthread");
    for (int seed = 1; seed <= 6; seed++) {
        const cJSON *report =
            shell_json("rm -f spent; %s hotprof -d 60s -o out.json ./app %d; cat out.json",
                       seed % 2 ? "" : "$AS_USER", seed);
        shell_ok("rm out.json");
        double seconds =
            hp_json_number(report, "cpu_seconds") / 100 *
            (quality_pct(report, "lost_pct") + quality_pct(report, "kernel_unseen_pct") +
             quality_pct(report, "unsampled_pct"));
        HP_EACH_JSON (function, hp_json_get(report, "functions"))
            seconds += hp_json_number(function, "self_seconds");
        double spent = number(shell_ok("awk '{sum += $1} END {print sum / 1000}' spent"));
        cr_assert(fabs(seconds / spent - 1) <= 0.05, "seed %d: %g s, and the kernel has %g", seed,
                  seconds, spent);
        cr_assert_null(note_coded(report, "left_running"));
    }
}

Test(family, what_is_left_running_is_followed_or_named)
{
    build_workload("halves.c", "");
    const cJSON *followed =
        shell_json("hotprof --follow -o out.json sh -c './app 200 &'; cat out.json");
    cr_assert_gt(hp_json_number(followed, "cpu_seconds"), 0.19);
    cr_assert_str_eq(hp_json_text(followed, "ending"), "exited");

    const cJSON *left =
        shell_json("hotprof -o out.json sh -c 'sleep 30 & echo $! >pid; sleep 0.1'; cat out.json");
    HP_AUTO_FREE char *name =
        hp_format("sleep (pid %.0f)", number(shell_ok("cat pid; kill $(cat pid)")));
    assert_contains(hp_json_string(note_coded(left, "left_running"), "message"), name);
    assert_contains(hp_json_string(note_coded(left, "left_running"), "fix"), "--follow");

    const cJSON *ended =
        shell_json("hotprof -d 0.3 -o out.json sh -c 'sleep 30 & echo $! >pid'; cat out.json");
    cr_assert_str_eq(hp_json_text(ended, "ending"), "time_limit");
    cr_assert_neq(shell("kill -0 $(cat pid)").status, 0);
}

Test(family, attaching_includes_descendants_unless_told_not_to)
{
    build_workload("server.c", "");
    const char *start = "sh -c 'sh -c \"./app & echo \\$! >pid; wait\"; :' & top=$!; trap 'kill "
                        "$(cat pid); rm ready' EXIT; " UNTIL("[ -e ready ]");
    const cJSON *report = shell_json("%s hotprof -p $top -d 0.4 --json", start);
    cr_assert_gt(self_pct(report, "old_thread"), 30);
    assert_contains(hp_json_text(report, "command"), "and 2 descendants");
    cr_assert_null(note_coded(report, "unwatched"));
    report = shell_json("%s hotprof -p $top --no-children -d 0.2 --json", start);
    cr_assert_eq(hp_json_number(report, "samples"), 0);
}

// A directory with such files is all that a control group is to a reader.
Test(family, a_control_group_has_its_inner_groups_and_names_late_joiners)
{
    build_workload("server.c", "");
    const char *start = "mkdir -p g/in; : >g/cgroup.procs; ./app & p=$!; trap 'kill $p; rm ready' "
                        "EXIT; echo $p >g/in/cgroup.procs; " UNTIL("[ -e ready ]");
    const cJSON *report = shell_json("%s hotprof --cgroup g -d 0.4 --json", start);
    cr_assert_gt(self_pct(report, "old_thread"), 30);
    cr_assert_null(note_coded(report, "unwatched"));

    report = shell_json(
        "%s printf 'user_usec 0\\nsystem_usec 0\\n' >g/cpu.stat\n"
        "hotprof --cgroup g --json & h=$!; " UNTIL(
            "grep -qs hotprof-drain /proc/$h/task/*/comm") "sleep 0.3; printf 'user_usec "
                                                           "50000000\\nsystem_usec 0\\n' "
                                                           ">g/cpu.stat; : >g/in/cgroup.procs; "
                                                           "wait $h",
        start);
    assert_near(hp_json_number(report, "cpu_seconds"), 50, 0.01);
    assert_contains(hp_json_string(note_coded(report, "unwatched"), "message"),
                    "joined the control group");
    assert_contains(shell("hotprof --cgroup /no/such.service").err,
                    "no control group '/no/such.service'");
}

Test(family, time_in_a_set_id_program_is_missing_and_named)
{
    require_root();
    build_workload("halves.c", "&& mv app helper && chgrp 65533 helper && chmod 2755 helper");
    static const char *const commands[] = {"hotprof -o out.json ./helper 200",
                                           "$AS_USER hotprof -o out.json sh -c './helper 200; :'"};
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        const cJSON *report = shell_json("%s; cat out.json; rm out.json", commands[i]);
        cr_assert_gt(hp_json_number(report, "cpu_seconds"), 0.19);
        cr_assert_gt(quality_pct(report, "unsampled_pct"), 90);
        assert_contains(hp_json_string(note_coded(report, "unwatched"), "message"),
                        "helper is a set-ID");
        cr_assert_null(warning_with(report, "waited"));
    }
}

Test(family, a_stopped_profiler_does_not_lengthen_the_run)
{
    const cJSON *report =
        shell_json("hotprof -o out.json sh -c 'touch ready; sleep 0.2' & h=$!; " UNTIL(
            "[ -e ready ]") "kill -STOP $h; sleep 1.5; kill -CONT $h; wait $h; cat out.json");
    assert_near(hp_json_number(report, "wall_seconds"), 0.5, 0.3);
}

Test(family, every_repeat_gets_the_same_input)
{
    shell_ok("seq 100000 >input");
    const char *once = shell_ok("cksum <input; cksum <input; cksum <input");
    cr_assert_str_eq(shell_ok("hotprof --repeat 3 cksum <input"), once);
    cr_assert_str_eq(shell_ok("cat input | hotprof --repeat 3 cksum"), once);
    cr_assert_str_eq(shell_ok("hotprof --repeat 3 sh -c 'cksum <&7' 7<input"), once);
    cr_assert_str_eq(shell_ok("{ read -r _; hotprof --repeat 2 head -n 1; } <input"), "2\n2\n");
    cr_assert_str_eq(shell_ok("yes | hotprof --repeat 2 head -n 1"), "y\ny\n");
    cr_assert_str_eq(shell_ok("seq 2 | { hotprof --repeat 2 true; cat; }"), "1\n2\n");
}

Test(family, every_repeat_starts_as_a_plain_launch_does)
{
    write_file(
        "show.py",
        "import os, resource, signal\n"
        "print(resource.getrlimit(resource.RLIMIT_NOFILE), sorted(os.listdir('/proc/self/fd')),\n"
        "      [line for line in open('/proc/self/status') if line[:6] in ('SigBlk', 'SigIgn')],\n"
        "      sorted(item for item in os.environ.items() if item[0] != '_'))\n");
    const char *start = "ulimit -Sn 200; env -i --ignore-signal=CHLD,PIPE --block-signal=USR1 "
                        "PATH=\"$PATH\" HOME=\"$HOME\"";
    cr_assert_str_eq(shell_ok("%s hotprof -d 20s --repeat 2 python3 show.py", start),
                     shell_ok("%s python3 show.py; %s python3 show.py", start, start));
}

Test(family, a_killed_profiler_leaves_nothing_that_its_time_limit_was_to_end)
{
    shell_ok("hotprof -d 50s sh -c '(setsid sleep 50 & echo $! >orphan); sleep 50 & echo $! "
             ">child; sleep 0.5; touch ready; wait' & h=$!; " UNTIL(
                 "[ -e ready ]") "kill -KILL $h\n"
                                 "alive() { grep -qs ') [^Z]' /proc/$(cat orphan)/stat /proc/$(cat "
                                 "child)/stat; }\n" UNTIL("! alive") "! alive");
}

#define IN_TERMINAL(command, then)                                                                 \
    "python3 -c '\nimport os, pty, sys, termios\npid, master = pty.fork()\n"                       \
    "if not pid: os.execvp(\"sh\", [\"sh\", \"-c\", \"exec \" + sys.argv[1]])\nseen = b\"\"\n"     \
    "try:\n while True:\n  seen += os.read(master, 999)\n"                                         \
    "  if b\"until Ctrl-C\" in seen: os.write(master, b\"\\x03\"); seen = b\"\"\n"                 \
    "except OSError: os.waitpid(pid, 0)\n" then "' \"" command "\""

Test(family, the_terminal_gets_its_modes_back)
{
    shell_ok(IN_TERMINAL("hotprof -d 0.3 sh -c 'stty raw -echo; sleep 9'",
                         "sys.exit(not termios.tcgetattr(master)[3] & termios.ECHO)"));
    shell_ok(
        IN_TERMINAL("hotprof stty -echo", "sys.exit(termios.tcgetattr(master)[3] & termios.ECHO)"));
}

Test(family, at_a_terminal_a_daemon_is_followed_until_ctrl_c_and_lives_on)
{
    shell_ok("export TERM=xterm; " IN_TERMINAL(
        "hotprof -o out.json sh -c 'setsid sleep 30 & echo \\$! >pid'", ""));
    const cJSON *report = shell_json("kill $(cat pid) && cat out.json");
    cr_assert_str_eq(hp_json_text(report, "ending"), "interrupted");
    cr_assert_not_null(note_coded(report, "left_running"));
}
