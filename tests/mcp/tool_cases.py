"""What the tools answer, and that they keep the forms that callers of the replaced tools know."""
import csv
import json
import os
import re
import subprocess
from pathlib import Path

import reference
from client import Case, Stdio, build, script, text_of

SLOW = """\
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) long sum_below(long n)
{
    volatile long sum = 0;
    for (long i = 0; i < n; i++) sum += i;
    return sum;
}

int main(void)
{
    long total = 0;
    for (long n = 0; n < 25000; n++)
        total += sum_below(n);
    printf("%ld\\n", total);
}
"""
FIXED = SLOW.replace("for (long i = 0; i < n; i++) sum += i;", "sum = n * (n - 1) / 2;")

# The replaced tools' parameters: ... marks a required one, and None one without a default.
REPLACED = {
    "profile_for_hotspots": dict(executable=..., executable_arguments=..., output_dir=None),
    "collect_topdown": dict(process_name=..., level=2, duration_seconds=30, system_wide=False,
                            labels=None),
    "query_bottlenecks": dict(process_name=None, labels=None, last_hours=24, min_percentage=5,
                              top_n=10),
    "query_by_bottleneck": dict(metric_name=..., min_pct=5, labels=None, last_hours=24),
    "get_funnel": dict(run_id=None, process_name=None, labels=None, level=3),
    "compare_funnel": dict(run_id_a=..., run_id_b=..., label_a="Baseline", label_b="Comparison",
                           level=2),
    "compare_runs": dict(run_id_a=..., run_id_b=...),
    "compare_by_labels": dict(label_a=..., label_b=..., process_name=None),
    "explain_metric": dict(metric_name=...),
    "list_profiling_runs": dict(process_name=None, labels=None, last_hours=24),
    "cpu_utilization_profiler": dict(trace_path=None, process_name=..., group_by="thread",
                                     include_frequency_analysis=True),
}


class Loop(Case):
    def test_profile_drill_down_fix_and_read_the_gain(self):
        server = self.started(Stdio())

        def profile(source):
            Path("slow.c").write_text(source)
            build("slow.c", "slow")
            # On a busy machine three repeats can give an interval wider than the whole gain.
            return server.data("profile_for_hotspots", executable="./slow", executable_arguments=[],
                               repeat=7)

        before = profile(SLOW)
        name = before["functions"][0]["name"]
        self.assertEqual(name, "sum_below")
        caller = server.data("inspect_function", function=name)["function"]["callers"][0]
        self.assertEqual((caller["name"], caller["line"]), ("main", 15))
        listing = server.data("annotate_function", function=name)
        self.assertIn("slow.c:7", listing["finding"])
        self.assertIn("sum += i", max(listing["lines"], key=lambda row: row["self_pct"])["text"])

        after = profile(FIXED)
        self.assertEqual(after["output"], before["output"])
        gain = server.data("compare_runs", run_id_a=before["run_id"], run_id_b=after["run_id"])
        self.assertEqual((gain["verdict"], gain["functions"][0]["name"]), ("improved", name))
        self.assertLess(gain["total"]["delta_pct"], -80)
        self.assertIn("faster", gain["finding"])
        server.data("export_flame_graph", output_path="change.html", run_id=after["run_id"],
                    baseline_run_id=before["run_id"])
        server.data("export_flame_graph", output_path="new/before.folded", format="folded",
                    run_id=before["run_id"])
        self.assertIn(";main;sum_below ", Path("new/before.folded").read_text())
        for name, start in {"a.svg": b"<svg", "a.firefox.json": b'{"meta"', "a.hprun": b"\x89HPRUN",
                            "a.speedscope.json": b'{"$schema"'}.items():
            server.data("export_flame_graph", output_path=name, run_id=before["run_id"])
            self.assertTrue(Path(name).read_bytes().startswith(start), name)
        for no_source in False, True:
            notes = server.data("export_flame_graph", output_path="a.html", no_source=no_source,
                                run_id=before["run_id"])["notes"]
            self.assertEqual(any(note["code"] == "source_embedded" for note in notes),
                             not no_source)


class Forms(Case):
    def setUp(self):
        self.server = self.started(Stdio())

    def test_the_replaced_tools_parameters_and_defaults(self):
        tools = self.server.request("tools/list")["result"]["tools"]
        for name, expected in REPLACED.items():
            schema = next(tool["inputSchema"] for tool in tools if tool["name"] == name)
            required = [key for key in expected if expected[key] is ...]
            self.assertEqual(schema.get("required", []), required)
            for key in expected.keys() - required:
                self.assertEqual(schema["properties"][key].get("default"), expected[key], key)

    def test_the_reference_is_that_of_the_table(self):
        self.assertEqual(reference.page(self.server), reference.PATH.read_text(),
                         "run `python3 tests/mcp/reference.py`")

    def test_report_csv_has_uprofs_blocks(self):
        build(Path(os.environ["WORKLOADS"]) / "halves.c", 'a,"pp')
        result = self.server.call("profile_for_hotspots", executable='./a,"pp',
                                  executable_arguments=["400"], output_dir="out/é")
        data, text = result["structuredContent"], text_of(result)
        self.assertEqual(Path(data["results_path"]), Path("out/é").resolve())
        self.assertTrue(text.startswith(data["diagnosis"]))
        self.check_blocks(text[text.index("EXECUTION\n"):])
        self.check_blocks(Path(data["report_path"]).read_text())

    def check_blocks(self, text):
        blocks = {block.splitlines()[0]: block.splitlines()[1:] for block in text.split("\n\n")}
        self.assertEqual(list(blocks)[:4], ["EXECUTION", "PROFILE DETAILS", "MONITORED EVENTS",
                                            "APPLICATION PERFORMANCE SNAPSHOT"])
        self.assertRegex(blocks["PROFILE DETAILS"][0], r'^Profile Duration:,"\d+\.\d{3} seconds"$')
        seconds = '"CPU_TIME" (seconds)'
        for kind, header, first, least in [
                ("FUNCTIONS", f"FUNCTION,{seconds},Inclusive Time (seconds),Module", "heavy", 0.15),
                ("PROCESSES", f"PROCESS,{seconds}", r'a,"pp \(PID:\d+\)', 0.3),
                ("MODULES", f"MODULE,{seconds}", 'a,"pp', 0.3),
                ("THREADS", f"THREAD,THREAD ID,{seconds}", 'a,"pp', 0.3)]:
            lines = blocks[f'"10 HOTTEST {kind} (Sort Event - CPU_TIME)"']
            row = next(csv.reader(lines[1:]))
            time = row[2 if kind == "THREADS" else 1]
            self.assertEqual(lines[0], header)
            self.assertTrue(re.fullmatch(first, row[0]) and re.fullmatch(r"0\.\d{4}", time), row)
            self.assertGreater(float(time), least)

    def test_a_bad_output_dir_fails_before_the_program_runs(self):
        Path("file").touch()
        self.assertIn("file/x", self.server.failure(
            "profile_for_hotspots", **script(">started", output_dir="file/x")))
        self.assertFalse(Path("started").exists())

    def test_failures_start_with_the_words_that_callers_know(self):
        for start, tool, arguments in [
                ("Run '0123abcd' not found", "compare_runs",
                 dict(run_id_a="0123abcd", run_id_b="0123abcd")),
                ("No run", "query_bottlenecks", dict(process_name="nothing")),
                ("No run", "compare_by_labels", dict(label_a={"x": "1"}, label_b={"x": "2"})),
                ("Unknown metric", "explain_metric", dict(metric_name="Nonsense")),
                ("Error", "collect_topdown", dict(process_name="no such process")),
                ("Error", "profile_process", {})]:
            text = self.server.failure(tool, **arguments)
            self.assertTrue(text.startswith(start) and "Fix:" in text, text)

    def test_labels_that_choose_one_run_twice_are_pointed_out(self):
        labels = {"branch": "only"}
        self.server.data("profile_for_hotspots", **script(
            "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done", labels=labels))
        compared = self.server.data("compare_by_labels", label_a=labels, label_b=labels)
        self.assertIn("the same run", compared["finding"])

    def test_the_envelope_tells_of_failures(self):
        for code, arguments in [("FILE_NOT_FOUND", dict(trace_path="absent.pftrace")),
                                ("INVALID_PARAMETERS", {})]:
            text = self.server.failure("cpu_utilization_profiler", process_name="x", **arguments)
            envelope = json.loads(text)
            self.assertTrue(text.startswith('{\n  "processName": "x",'))
            self.assertEqual((envelope["success"], envelope["error"]["code"], envelope["result"]),
                             (False, code, {}))


class Size(Case):
    def test_long_results_are_cut_and_say_how_to_get_more(self):
        names = [f"f{i}_{'x' * 400}" for i in range(60)]
        Path("wide.c").write_text(
            '#include "tests/workloads/burn.h"\n'
            + "".join(f"FRAME void {name}(void) {{ BURN(5); }}\n" for name in names)
            + "int main(void) {" + "".join(f"{name}();" for name in names) + "}\n")
        build("wide.c", "wide")
        server = self.started(Stdio())
        noisy = script(r"./wide; yes $(printf '\1\377') | head -n 9999 | tee /dev/stderr")
        for tool, arguments in [("profile_for_hotspots", dict(top_n=0, **noisy)),
                                ("get_hotspots", dict(top_n=0)),
                                ("get_hotspots", dict(call_tree=True, max_bytes=4000)),
                                ("inspect_function", dict(function="main", top_n=0))]:
            result = server.call(tool, **arguments)
            data = result["structuredContent"]
            for form in text_of(result), json.dumps(data, ensure_ascii=False):
                self.assertLess(len(form.encode()), 10000)
                self.assertIn("with a larger max_bytes gives more", form)
                self.assertIn(data["finding"][:40], form[:80])
        whole = server.data("get_hotspots", top_n=0, max_bytes=1000000)
        self.assertNotIn("cut", whole)
        self.assertEqual(len(whole["functions"]), whole["function_count"])

    def test_a_long_listing_keeps_its_hottest_line(self):
        Path("long.c").write_text(
            '#include "tests/workloads/burn.h"\nint main(void) {\n'
            + f"BURN(3); // {'x' * 100}\n" * 80 + "BURN(150);\n}\n")
        build("long.c", "long")
        server = self.started(Stdio())
        server.data("profile_for_hotspots", executable="./long", executable_arguments=[])
        for top_n, way in (3, "top_n"), (0, "max_bytes"):
            listing = server.data("annotate_function", function="main", top_n=top_n)
            self.assertIn(83, [row["line"] for row in listing["lines"]])
            self.assertIn(f"larger {way}", listing["cut"][0])

    def test_warnings_are_in_both_forms(self):
        build(Path(os.environ["WORKLOADS"]) / "halves.c", "bare")
        subprocess.run(["strip", "bare"], check=True)
        server = self.started(Stdio())
        for result in [server.call("profile_for_hotspots", executable="./bare",
                                   executable_arguments=["200"]), server.call("get_hotspots")]:
            self.assertIn("stripped", " ".join(result["structuredContent"]["warnings"]))
            self.assertIn("stripped", text_of(result))


class Options(Case):
    def test_read_only_keeps_the_tools_that_read_the_given_database(self):
        run = self.started(Stdio("--db", "own.db")).data("profile_for_hotspots", **script("true"))
        server = self.started(Stdio("--read-only", "--db", "own.db"))
        tools = server.request("tools/list")["result"]["tools"]
        self.assertEqual(" ".join(tool["name"] for tool in tools),
                         "check_machine get_hotspots inspect_function annotate_function "
                         "query_bottlenecks query_by_bottleneck get_funnel explain_metric "
                         "compare_runs compare_by_labels compare_funnel list_profiling_runs")
        self.assertTrue(all(tool["annotations"]["readOnlyHint"] for tool in tools))
        refused = server.request("tools/call", {"name": "profile_for_hotspots",
                                                "arguments": script("true")})
        self.assertIn("read-only", refused["error"]["message"])
        self.assertEqual([row["run_id"] for row in server.data("list_profiling_runs")["runs"]],
                         [run["run_id"]])
        self.started(Stdio()).failure("get_hotspots", run_id=run["run_id"])
