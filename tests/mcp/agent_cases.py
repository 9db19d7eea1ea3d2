"""What an agent sees of a whole task: how soon it has the answer, and how much it must read."""
import json
import os
import subprocess
import sys
from pathlib import Path

from client import Case, Stdio, build, eventually, script, text_of

LOGS = Path(os.environ["WORKLOADS"]) / "logs.cpp"
SERVER = """\
import socket, sys
def answer():
    return str(sum(n * n for n in range(200000))).encode()
listener = socket.socket(socket.AF_UNIX)
listener.bind("socket")
listener.listen()
print("ready", flush=True)
while True:
    client = listener.accept()[0]
    client.send(answer())
    client.close()
"""
LOAD = """\
import socket
for _ in range(30):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect("socket")
        server.recv(99)
"""


def size(value):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False,
                                                           separators=(",", ":"))
    return len(text.encode())


class Agent(Case):
    def test_three_short_calls_find_the_line_and_prove_the_fix(self):
        source = LOGS.read_text()
        Path("fixed.cpp").write_text(source.replace("std::regex id", "static std::regex id"))
        builds = [subprocess.Popen(["g++", "-O2", "-g", "-o", name, file])
                  for name, file in [("logs", LOGS), ("fixed", "fixed.cpp")]]
        self.assertEqual([each.wait() for each in builds], [0, 0])
        server = self.started(Stdio())
        results = [
            server.call("profile_for_hotspots", executable="./logs", executable_arguments=[]),
            server.call("annotate_function"),
            server.call("compare_commands", command_a="./logs 4000", command_b="./fixed 4000",
                        precision_pct=10)]
        first, listing, change = (result["structuredContent"] for result in results)
        line = source[:source.index("std::regex id")].count("\n") + 1
        self.assertEqual([(row["name"], row["calls"]) for row in first["own_code"][:2]],
                         [("normalise", "std::basic_regex::basic_regex"),
                          ("Summary::note_user", "std::find")])
        self.assertEqual(first["own_code"][0]["source"], 'std::regex id("/[0-9]+$");')
        self.assertRegex(text_of(results[0]).splitlines()[0],
                         rf"in normalise, mostly at logs\.cpp:{line}, .*note_user")
        self.assertEqual(len(first["functions"]), 10)
        self.assertIn("normalise", [step["name"] for step in first["hot_path"]])
        self.assertIn(f"The hottest line is logs.cpp:{line}", listing["finding"])
        self.assertEqual((change["own_code"][0]["name"], change["own_code"][0]["direction"]),
                         ("normalise", "improved"))
        self.assertLessEqual(size(text_of(results[0])), 4000)
        self.assertLessEqual(sum(size(text_of(result)) for result in results), 12000)
        self.assertLessEqual(sum(size(result["structuredContent"]) for result in results), 12000)
        self.check_tree(server, first["run_id"])

    def check_tree(self, server, run_id):
        def paths(rows):
            path = []
            for row in rows:
                path[row["depth"]:] = [(row["name"], row["total_pct"])]
                self.assertEqual(len(path), row["depth"] + 1)
                yield tuple(path)

        whole = set(paths(server.data("get_hotspots", run_id=run_id, call_tree=True,
                                      max_bytes=10**6)["call_tree"]))
        result = server.call("get_hotspots", run_id=run_id, call_tree=True)
        data = result["structuredContent"]
        self.assertLess(set(paths(data["call_tree"])), whole)
        for name in "normalise", "Summary::note_user":
            self.assertIn(name, [row["name"] for row in data["call_tree"]])
            self.assertIn(f" {name}\n", text_of(result))
        self.assertNotIn("call_tree", data["next"])

    def test_a_server_is_profiled_under_its_load(self):
        Path("server.py").write_text(SERVER)
        server = self.started(Stdio())
        run_id = server.data("profile_for_hotspots", executable=sys.executable,
                             executable_arguments=["server.py"], wait_seconds=0)["run_id"]
        pending = eventually(
            lambda: (data := server.data("get_hotspots", run_id=run_id)).get("output") and data,
            "the server's output")
        self.assertEqual((pending["status"], pending["output"]["stdout"]), ("running", "ready\n"))
        self.assertIn(b"server.py", Path(f"/proc/{pending['pid']}/cmdline").read_bytes())
        self.assertIn("beside=true", pending["next"])
        listed = server.call("list_profiling_runs")
        self.assertEqual([(row["run_id"], row["pid"])
                          for row in listed["structuredContent"]["unfinished"]],
                         [(run_id, pending["pid"])])
        self.assertIn(run_id, text_of(listed))
        load = server.data("profile_for_hotspots", executable=sys.executable,
                           executable_arguments=["-c", LOAD], beside=True)
        self.assertEqual(load["exit_status"], 0)
        self.assertIn("answer", server.data("stop_run", run_id=run_id)["own_code"][0]["name"])

    def test_events_that_are_not_time_have_counts(self):
        build(Path(os.environ["WORKLOADS"]) / "halves.c")
        result = self.started(Stdio()).call("profile_for_hotspots",
                                            **script("./app 1", event="page-faults"))
        self.assertRegex(text_of(result), r'\(Sort Event - page-faults\)"\n.*\n".*",[1-9]\d*,\d+,')
        self.assertGreater(result["structuredContent"]["functions"][0]["self_count"], 0)

    def test_the_list_of_tools_is_short_and_starts_with_the_replaced_servers(self):
        def tools(name, *arguments):
            if not Path(name).exists():
                Path(name).symlink_to(Path(os.environ["BUILD"]) / "hotprof")
            server = self.started(Stdio(program=[f"./{name}", *arguments]))
            return server.request("tools/list")["result"]["tools"]

        own = tools("hotprof", "mcp-serve")
        self.assertLessEqual(size(own), 24000)
        for first, listed in [("profile_for_hotspots", tools("uprof-profiler-mcp")),
                              ("collect_topdown", tools("topdown", "mcp-serve"))]:
            self.assertEqual(listed[0]["name"], first)
            self.assertCountEqual(listed, own)
