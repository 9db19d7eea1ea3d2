"""Collections: their output, turns, progress, and every way in which they can end."""
import os
import re
import signal
import time

from client import (Case, Stdio, await_end, eventually, is_alive, lingering, message, pid_in,
                    script, status_field, text_of, tool_call)

PROFILE = "profile_for_hotspots"
SPIN = "echo $$ >pid.new; mv pid.new pid; while :; do :; done"
# One child leaves the session and one shrugs off SIGTERM.
FAMILY = ("setsid sh -c 'echo $$ >a.new; mv a.new a; exec sleep 300' & "
          "sh -c 'trap \"\" TERM; echo $$ >b.new; mv b.new b; exec sleep 300' & wait")


class Output(Case):
    def setUp(self):
        self.server = self.started(Stdio())

    def test_status_and_both_tails_come_back(self):
        result = self.server.call(PROFILE, **script("echo one; printf two >&2; cat; exit 3"))
        data = result["structuredContent"]
        self.assertEqual((data["exit_status"], data["output"]["stdout"], data["output"]["stderr"]),
                         (3, "one\n", "two"))
        for part in "status 3", "| one", "| two":
            self.assertIn(part, text_of(result))

    def test_a_flood_is_cut_to_its_end(self):
        result = self.server.call(PROFILE, **script("yes | head -c 100000000; echo last"))
        output = result["structuredContent"]["output"]
        self.assertEqual(output["stdout_bytes"], 100000005)
        self.assertTrue(output["stdout"].endswith("y\nlast\n"))
        self.assertLess(len(text_of(result).encode()), 10000)

    def test_bytes_that_are_not_text_become_text(self):
        data = self.server.data(PROFILE, **script(r"printf 'a\377b\000c\033d\r\né'"))
        self.assertEqual(data["output"]["stdout"], "a\ufffdb\\x00c\\x1bd\né")

    def test_the_program_gets_its_directory_and_variables_and_nothing_of_ours(self):
        os.makedirs("där", exist_ok=True)
        data = self.server.data(PROFILE, **script(
            'echo "${PWD##*/} $X"; ls /proc/self/fd; grep -E "Sig(Blk|Ign)" /proc/self/status',
            cwd="där", env={"X": "a b"}))
        words = data["output"]["stdout"].split()
        self.assertEqual(words[:8], ["där", "a", "b", "0", "1", "2", "3", "SigBlk:"])
        standard_signals = (1 << 31) - 1
        self.assertEqual([int(mask, 16) & standard_signals for mask in words[8::2]], [0, 0])

    def test_a_missing_program_is_a_failure_with_a_fix(self):
        text = self.server.failure(PROFILE, executable="./nothing", executable_arguments=[])
        self.assertRegex(text, r"^Profiling of \./nothing failed: .*check the name")


class Waiting(Case):
    def setUp(self):
        self.server = self.started(Stdio())

    def test_the_time_limit_keeps_the_profile(self):
        data = self.server.data(PROFILE, **script("while :; do :; done", time_limit_seconds=0.4))
        self.assertEqual(data["ending"], "time_limit")
        self.assertGreater(self.server.data("get_hotspots", run_id=data["run_id"])["samples"], 0)

    def test_progress_rises_and_stops_at_the_reply(self):
        token = 2 ** 63 + 1
        call = tool_call(PROFILE, script("sleep 1.3"), progressToken=token)
        self.server.request("tools/call", call)
        notes = [note["params"] for note in self.server.unclaimed]
        self.assertEqual({note["progressToken"] for note in notes}, {token})
        amounts = [note["progress"] for note in notes]
        self.assertEqual(amounts, sorted(set(amounts)))
        self.server.unclaimed.clear()
        self.server.call(PROFILE, **script("sleep 0.6"))
        self.assertEqual(self.server.unclaimed, [])

    def test_collections_take_turns_while_queries_are_answered(self):
        first = self.server.data(PROFILE, **script(SPIN, wait_seconds=0))
        pid = pid_in("pid")
        second = self.server.data(PROFILE, **script(f"kill -0 {pid}", wait_seconds=0.3))
        third = self.server.data(PROFILE, **script(">third", wait_seconds=0))
        self.assertEqual((first["status"], second["status"]), ("running", "queued"))
        self.server.data("list_profiling_runs")
        self.assertIn("before it started", self.server.failure("stop_run", run_id=third["run_id"]))
        again = self.server.data("wait_for_run", run_id=first["run_id"], wait_seconds=0.1)
        self.assertEqual(again["status"], "running")

        stopped = self.server.data("stop_run", run_id=first["run_id"])
        self.assertEqual((stopped["run_id"], stopped["ending"]), (first["run_id"], "interrupted"))
        self.assertGreater(stopped["samples"], 0)
        self.assertEqual(self.server.data("wait_for_run", run_id=first["run_id"][:8]), stopped)
        after = self.server.data("wait_for_run", run_id=second["run_id"])
        self.assertEqual(after["exit_status"], 1)
        self.assertFalse(os.path.exists("third"))
        self.assertIn("list_profiling_runs", self.server.failure("wait_for_run", run_id="nothing"))

    def test_a_program_that_stops_its_process_group_can_be_ended(self):
        run = self.server.data(PROFILE, **script("echo $$ >p; mv p pid; kill -STOP 0; sleep 300",
                                                 wait_seconds=0))
        pid = pid_in("pid")
        eventually(lambda: status_field(pid, "State") == "T", "the program to stop")
        self.assertEqual(self.server.data("stop_run", run_id=run["run_id"])["status"], "finished")
        self.assertFalse(is_alive(pid))

    def test_cancelling_ends_the_program_and_sends_and_stores_nothing(self):
        call = tool_call(PROFILE, {**lingering("pid"), "labels": {"c": "1"}})
        id = self.server.send("tools/call", call)
        pid = pid_in("pid")
        self.server.write(message("notifications/cancelled", {"requestId": str(id)}))
        time.sleep(0.2)
        self.assertTrue(is_alive(pid))
        self.server.write(message("notifications/cancelled", {"requestId": id}))
        await_end(pid)
        self.server.data(PROFILE, **script("true"))
        self.assertEqual(self.server.data("list_profiling_runs", labels={"c": "1"})["runs"], [])
        self.assertEqual(self.server.unclaimed, [])


class Endings(Case):
    def test_eof_and_sigterm_leave_nothing_running(self):
        servers = Stdio(), Stdio()
        pids = []
        for server in servers:
            server.send("tools/call", tool_call(PROFILE, script(FAMILY)))
            server.send("tools/call", tool_call(PROFILE, script(">queued")))
            pids += pid_in("a"), pid_in("b")
        servers[0].process.terminate()
        self.assertEqual(servers[1].close(), 0)
        self.assertEqual(servers[0].process.wait(), 0)
        self.assertEqual(list(filter(is_alive, pids)), [])
        self.assertFalse(os.path.exists("queued"))
        servers[0].close()

    def test_eof_frees_no_standard_descriptor_for_a_worker_to_get(self):
        server = self.started(Stdio())
        stdin = f"/proc/{server.process.pid}/fd/0"
        pipe = os.readlink(stdin)
        os.mkfifo("trace")
        server.send("tools/call", tool_call("cpu_utilization_profiler",
                                            {"trace_path": "trace", "process_name": "*"}))
        server.send("tools/call", tool_call(PROFILE, lingering("pid")))
        pid = pid_in("pid")
        with open("trace", "w"):
            server.process.stdin.close()
            await_end(pid)
            self.assertEqual(os.readlink(stdin), pipe)

    def test_a_killed_server_leaves_nothing_running(self):
        server = self.started(Stdio(), -signal.SIGKILL)
        server.send("tools/call", tool_call(PROFILE, lingering("pid")))
        pid = pid_in("pid")
        server.process.kill()
        await_end(pid)

    def test_what_a_program_leaves_behind_is_ended(self):
        data = self.started(Stdio()).data(PROFILE, **script("setsid sleep 300 & echo $!"))
        self.assertFalse(is_alive(int(data["output"]["stdout"])))

    def test_either_process_of_a_worker_may_be_killed(self):
        server = self.started(Stdio())
        for generations in 1, 2:
            id = server.send("tools/call", tool_call(PROFILE, lingering("pid")))
            victim = pid = pid_in("pid")
            for _ in range(generations):
                victim = int(status_field(victim, "PPid"))
            self.assertEqual(status_field(victim, "Name"), "hotprof-worker")
            os.kill(victim, signal.SIGKILL)
            result = server.reply_to(id)["result"]
            self.assertTrue(result["isError"] and re.search("worker.*Killed", text_of(result)))
            await_end(pid)
        self.assertEqual(server.data(PROFILE, **script("true"))["exit_status"], 0)
