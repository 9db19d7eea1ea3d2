"""Tools on reference data: the simulated PMU, and a trace with known figures."""
import json
import os

from client import Case, Stdio, text_of


class Depth(Case):
    def test_a_deep_tree_is_cut_at_its_leaves(self):
        server = self.started(Stdio())
        collected = server.call("collect_topdown", process_name="sh", launch=True, level=6,
                                executable_arguments=["-c", "while :; do :; done"],
                                duration_seconds=0.3)
        for result, key, name in [(collected, "metrics", "path"),
                                  (server.call("get_funnel", level=6), "entries", "metric_name")]:
            data, text = result["structuredContent"], text_of(result)
            paths = {row[name] for row in data[key]}
            self.assertEqual(sum(path.count(".") < 2 for path in paths), 12)
            self.assertLessEqual({path.rpartition(".")[0] for path in paths}, paths | {""})
            self.assertIn(key, data["cut"][0])
            self.assertLess(max(len(text.encode()), len(json.dumps(data))), 10000)
            self.assertIn(data["warnings"][0][:60], text)

    def test_the_envelope_is_that_of_the_command(self):
        trace = os.environ["REFERENCE"] + "/perfetto/api32_startup_warm.perfetto-trace"
        server = self.started(Stdio())
        with os.popen(f"hotprof threads {trace} -p '*' --top 0 --json") as command:
            expected = json.load(command)["result"]
        result = server.call("cpu_utilization_profiler", trace_path=trace, process_name="*")
        envelope = json.loads(text_of(result))
        rows = envelope["result"]["threads"]
        self.assertEqual(result["structuredContent"]["result"]["threads"], expected["threads"])
        self.assertEqual(envelope["result"]["summary"], expected["summary"])
        self.assertEqual(rows, expected["threads"][:len(rows)])
        self.assertIn(f"only {len(rows)} of {len(expected['threads'])}", envelope["cut"][0])
