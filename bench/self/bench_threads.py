"""Reading large traces beside `cat`, and what context-switch records cost and how true they are."""
import json
import statistics
from pathlib import Path
from typing import Iterator

import generated_trace
from measure import HOTPROF, ROOT, Command, Result, output, paired, peak_kb, record, seconds

TRACE_BYTES = 500_000_000


def read_command(trace: Path) -> Command:
    return [HOTPROF, "threads", trace, "-p", "com.example.*", "--json"]


def reading(mix: str) -> Iterator[Result]:
    whole, tenth = Path("whole.pftrace"), Path("tenth.pftrace")
    generated_trace.write(whole, mix, TRACE_BYTES)
    generated_trace.write(tenth, mix, TRACE_BYTES // 10)
    result = json.loads(output(read_command(tenth)))["result"]
    if result["warnings"] or not result["threads"]:
        raise RuntimeError(f"the generated trace is not sound: {result['warnings']}")
    seconds(["cat", whole])
    rounds = [(seconds(read_command(whole)), seconds(["cat", whole]), seconds(read_command(tenth)))
              for _ in range(3)]
    ours, cat, small = (statistics.median(column) for column in zip(*rounds))
    for peer_name, peer, limit in ("cat", cat, 50), ("a tenth of it", small, 12):
        yield Result(f"reading 500 MB, {mix} / {peer_name}", ours / peer, limit,
                     f"{ours:.4g} against {peer:.4g}, medians of 3")
    yield Result(f"peak memory / size of the file, {mix}",
                 peak_kb(read_command(whole)) * 1024 / whole.stat().st_size, 1)


def build(workload: str) -> str:
    output(["gcc", "-O2", "-pthread", ROOT / f"tests/workloads/{workload}.c", "-o", workload])
    return f"./{workload}"


def switching() -> Iterator[Result]:
    program = [build("ping_pong"), "100000"]

    def cpu_seconds(*options: str) -> float:
        return float(output([HOTPROF, "--no-store", *options, *program]))

    yield paired("CPU time of a target that only switches / --no-switches", cpu_seconds,
                 lambda: cpu_seconds("--no-switches"), 5, 1.3)
    reports = [record(["-F", "4000", *program]) for _ in range(3)]
    rate = statistics.median(2 * int(program[1]) / report["wall_seconds"] for report in reports)
    yield Result("% of its samples lost at 4 kHz",
                 max(report["quality"]["lost_pct"] for report in reports), 0,
                 f"worst of 3, {rate:.0f} switches a second")
    yield Result("its switch records lost",
                 max(report["utilisation"]["lost_records"] for report in reports), 0, "worst of 3")
    yield paired("hotprof true / --no-switches", lambda: seconds([HOTPROF, "--no-store", "true"]),
                 lambda: seconds([HOTPROF, "--no-store", "--no-switches", "true"]), 21, 1.2)


def accuracy() -> Iterator[Result]:
    program = build("thread_clocks")
    for name, arguments in (("4 threads of 200 ms", "4 200 1 0"), ("600 of 0.5 ms", "600 0.5 1 0"),
                            ("2 that sleep every ms", "2 1 200 1")):
        rows = record([program, *arguments.split()])["utilisation"]["threads"]
        run_ms = {row["tid"]: 1e3 * row["run_seconds"] for row in rows}
        clocks = [line.split() for line in Path("clocks").read_text().splitlines()]
        errors = [100 * abs(run_ms[int(tid)] / float(own_ms) - 1) for tid, own_ms in clocks]
        yield Result(f"% off their own CPU clocks, {name}", statistics.median(errors), 2,
                     f"median; {sum(error <= 2 for error in errors)} of {len(errors)} within 2%")


def run() -> Iterator[Result]:
    for mix in generated_trace.MIXES:
        yield from reading(mix)
    yield from switching()
    yield from accuracy()
