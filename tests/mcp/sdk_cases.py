"""Every tool, resource and prompt through the official clients, which check results by schema.

It runs under the simulated PMU, whose counts give 30% retiring and 25% memory bound.
"""
import json
import os
import subprocess
from pathlib import Path

from client import MODERN, PATIENCE, Case, Http, build, script, text_of

CLIENTS, REFERENCE = Path(os.environ["CLIENTS"]), Path(os.environ["REFERENCE"])
HERE = Path(__file__).parent
NODE = [CLIENTS / "env/bin/node", HERE / "sdk_bridge.mjs"]


def setUpModule():
    build(Path(os.environ["WORKLOADS"]) / "halves.c")


class Bridge:
    def __init__(self, *command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True)

    def ask(self, method, **params):
        print(json.dumps([method, params]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        self.process.communicate(timeout=PATIENCE)
        return self.process.returncode


class Tour(Case):
    def call(self, name, expected, **arguments):
        """The tool's data, if `expected` is in both forms of its result."""
        self.untried.discard(name)
        self.result = self.client.ask("tools/call", name=name, arguments=arguments)
        self.assertFalse(self.result["isError"], text_of(self.result))
        data = self.result["structuredContent"]
        for form in text_of(self.result), json.dumps(data):
            self.assertIn(expected, form)
            self.assertLess(len(form.encode()), 10000)
        return data

    def read(self, uri):
        return self.client.ask("resources/read", uri=uri)["contents"][0]["text"]

    def visit_profiles(self):
        self.call("check_machine", "can be profiled")
        run = self.call("profile_for_hotspots", "mostly at halves.c:8", executable="./app",
                        executable_arguments=["200"])["run_id"]
        self.call("get_hotspots", "light", run_id=run)
        self.call("inspect_function", "main caller is work", function="heavy", run_id=run)
        self.call("annotate_function", "BURN(ms)", function="heavy", instructions=True)
        self.call("cpu_utilization_profiler", "app", run_id=run, process_name="*")
        page = self.call("export_flame_graph", "bytes of html", output_path="page.html")["path"]
        self.assertIn("heavy", Path(page).read_text())
        self.call("list_profiling_runs", run, process_name="app")
        self.call("import_profile", "% of the",
                  path=str(REFERENCE / "perfdata/snb-callchains.data"))
        self.call("run_benchmark", "1 benchmark(s) ran", filter="divi", seconds_each=0.05,
                  executable=os.environ["BUILD"] + "/hotprof-kernels")
        self.assertIn("heavy", self.read(f"hotprof://runs/{run}/report"))

    def visit_topdown(self):
        with subprocess.Popen(["./app", "60000"]) as process:
            try:
                self.call("profile_process", "work", process=str(process.pid), duration_seconds=0.3)
                a = self.call("collect_topdown", "Memory_Bound", process_name=str(process.pid),
                              duration_seconds=0.1, labels={"side": "a"})["run_id"]
            finally:
                process.kill()
        b = self.call("collect_topdown", "exited with status 0", process_name="./app", launch=True,
                      executable_arguments=["100"], labels={"side": "b"})["run_id"]
        self.assertEqual(text_of(self.result).count("Run ID:"), 1)
        self.assertIn(f"\nRun ID: {b}\n", text_of(self.result))
        top = self.call("query_bottlenecks", a, labels={"side": "a"})["bottlenecks"][0]
        self.assertEqual((top["metric_name"], round(top["value"])), ("Backend_Bound", 40))
        self.call("query_by_bottleneck", b, metric_name="Memory_Bound", labels={"side": "b"})
        funnel = self.call("get_funnel", "Retiring", run_id=a)
        self.assertEqual(round(funnel["useful_work_pct"]), 30)
        self.call("compare_funnel", "Then", run_id_a=a, run_id_b=b, label_a="Then")
        self.call("compare_runs", "No significant", run_id_a=a, run_id_b=b)
        self.call("compare_by_labels", b, label_a={"side": "a"}, label_b={"side": "b"})
        self.call("explain_metric", "Memory_Bound.DRAM_Bound", metric_name="DRAM_Bound")
        self.assertIn("Core_Bound", self.read(f"topdown://runs/{a}/tree"))

    def visit_pairs(self):
        pair = self.call("compare_commands", "standard output differs", command_a="echo a",
                         command_b="echo b", together=True, max_seconds=0.01)
        again = self.call("compare_runs", "standard output differs", run_id_a=pair["run_id_a"],
                          run_id_b=pair["run_id_b"])
        self.assertEqual((again["pairing"], again["total"]), ("together", pair["total"]))

    def visit_long_collection(self):
        run = self.call("profile_for_hotspots", "Not finished",
                        **script(r"printf 'a\377'; sleep 60", wait_seconds=0.6))["run_id"]
        self.assertGreater(self.result["progress"], 0)
        self.call("wait_for_run", "Not finished", run_id=run, wait_seconds=0)
        self.call("stop_run", "stopped early", run_id=run)
        self.assertEqual(self.result["structuredContent"]["output"]["stdout"], "a\ufffd")
        failed = self.client.ask("tools/call", name="get_funnel", arguments={"run_id": "0123abcd"})
        self.assertTrue(failed["isError"])
        self.assertIn("not found", text_of(failed))

    def tour(self, *command):
        self.client = self.started(Bridge(*command))
        self.untried = {tool["name"] for tool in self.client.ask("tools/list")["tools"]}
        self.visit_profiles()
        self.visit_topdown()
        self.visit_pairs()
        self.visit_long_collection()
        self.assertEqual(self.untried, set())

        self.assertEqual(len(self.client.ask("resources/templates/list")["resourceTemplates"]), 2)
        resources = [row["uri"] for row in self.client.ask("resources/list")["resources"]]
        self.assertEqual(resources, ["topdown://metrics", "topdown://methodology",
                                     "hotprof://tools"])
        for uri, word in zip(resources, ["Retiring", "Retiring", "own_code"]):
            self.assertIn(word, self.read(uri))
        prompts = self.client.ask("prompts/list")["prompts"]
        self.assertEqual(len(prompts), 2)
        for prompt in prompts:
            filled = self.client.ask("prompts/get", name=prompt["name"],
                                     arguments={"target": "./x"})
            self.assertIn("Target: ./x", filled["messages"][0]["content"]["text"])

    def tour_over_http(self, flavour):
        server = self.started(Http())
        self.tour(*NODE, flavour, server.url, server.token)


class Clients(Tour):
    def test_v1_over_stdio(self):
        self.tour(*NODE, "v1")

    def test_v1_over_http(self):
        self.tour_over_http("v1")

    def test_v2_over_stdio(self):
        self.tour(*NODE, "v2-modern")
        self.assertEqual(self.client.ask("version"), MODERN)

    def test_v2_over_http(self):
        self.tour_over_http("v2-modern")
        self.assertEqual(self.client.ask("version"), MODERN)

    def test_v2_without_negotiation(self):
        client = self.started(Bridge(*NODE, "v2"))
        self.assertFalse(client.ask("tools/call", name="check_machine")["isError"])

    def test_python_over_stdio(self):
        self.tour(CLIENTS / "env/bin/python", "-B", HERE / "sdk_bridge.py")
