"""The microbenchmark harness beside Google Benchmark, and hotprof's inner loops measured by it."""
import json
import math
import shutil
import statistics
import time
from pathlib import Path
from typing import Any, Iterator

from measure import BUILD, HOTPROF, ROOT, Command, Result, output

KERNELS = ["pointer_chase", "unpredictable_branch", "divider_chain", "streaming_sum"]
T_FOR_TEN = 2.262  # Student's t for 95% and nine degrees of freedom
TRIES = 20
# At 10 kHz and 100 frames a sample, 100 ns a frame would be a tenth of one CPU. A symbol is looked
# up only once for each address.
BUDGET_NS = {"unwind_step": 100, "stack_interning": 100, "symbol_lookup": 1000}


def build_kernels() -> None:
    # Loops are aligned, so that where the linker happens to put one does not decide its speed.
    common: Command = ["g++", "-std=c++17", "-O2", "-falign-loops=32", f"-I{ROOT}",
                       ROOT / "bench/self/harness/shared_kernels.cpp"]
    library = BUILD / "bench"
    output([*common, "-o", "theirs", "-DPEER", "-lbenchmark_main", "-lbenchmark"])
    output([*common, "-o", "ours", f"-I{ROOT}/bench/include", f"-L{library}",
            f"-Wl,-rpath,{library}", "-lhotprof-bench-main", "-lhotprof-bench"])


def timed_json(command: Command) -> tuple[Any, float]:
    start = time.perf_counter()
    return json.loads(output(command))["benchmarks"], time.perf_counter() - start


def theirs(kernel: str, *flags: str) -> tuple[list[Any], float]:
    rows, seconds = timed_json(["./theirs", f"--benchmark_filter=^{kernel}$",
                                "--benchmark_format=json", *flags])
    return [row for row in rows if row["run_type"] == "iteration"], seconds


def ours(kernel: str, *flags: str) -> tuple[Any, float]:
    rows, seconds = timed_json(["./ours", f"--filter=^{kernel}$", "--json", *flags])
    return rows[0], seconds


def median_ratio(kernel: str) -> tuple[float, str]:
    """Short runs of each in turn, since the machine drifts by more than the harnesses differ.

    Our wall time is set against their CPU time, which is their wall time on an idle machine. On a
    busy one their wall time also holds the wait for a CPU, which our median leaves out.
    """
    pairs = [(ours(kernel, "--repetitions=6")[0]["median_ns"],
              theirs(kernel, "--benchmark_min_time=0.1")[0][0]) for _ in range(7)]
    by_cpu, by_wall = (statistics.median(own / peer[key] for own, peer in pairs)
                       for key in ("cpu_time", "real_time"))
    return by_cpu, (f"{statistics.median(own for own, _ in pairs):.4g} ns: {by_cpu:.3f} of their "
                    f"CPU time, {by_wall:.3f} of their wall time, 7 pairs")


def time_to_interval(kernel: str) -> Result:
    """We aim for the interval that they reached, and have at most their time to get there."""
    rows, their_seconds = theirs(kernel, "--benchmark_repetitions=10")
    times = [row["real_time"] for row in rows]
    their_pct = 100 * T_FOR_TEN * statistics.stdev(times) / math.sqrt(10) / statistics.mean(times)
    row, seconds = ours(kernel, f"--precision={min(their_pct, 100)}", f"--time={their_seconds}")
    own_pct = 50 * (row["ci_high_ns"] - row["ci_low_ns"]) / row["median_ns"]
    return Result(f"time to as tight an interval / theirs, {kernel}", seconds / their_seconds, 0.5,
                  f"±{own_pct:.2f}% in {seconds:.2f} s against "
                  f"±{their_pct:.2f}% in {their_seconds:.2f} s")


def verdicts(old: Path, new: Path) -> list[str]:
    # A fresh copy each time, because a file keeps its place in physical memory.
    found = []
    for attempt in range(TRIES):
        copy = shutil.copy(old, f"./old-{new.name}-{attempt}")
        result = json.loads(output([HOTPROF, "bench", "--no-store", "--json", "--vs", copy, new]))
        found.append(result["verdict"])
    return found


def run() -> Iterator[Result]:
    build_kernels()
    for kernel in KERNELS:
        ratio, detail = median_ratio(kernel)
        yield Result(f"% between our median and theirs, {kernel}", 100 * abs(ratio - 1), 5, detail)
    ratio, detail = median_ratio("empty_loop")
    # The two loops are the same two instructions, so the margin is only for noise.
    yield Result("empty loop / theirs", ratio, 1.02, detail)
    for kernel in KERNELS[:2]:
        yield time_to_interval(kernel)

    usual, slower = BUILD / "self_dial_1000", BUILD / "self_dial_1050"
    yield Result(f"5% slowdowns that --vs finds, of {TRIES}",
                 verdicts(usual, slower).count("slower"), 18, higher_is_better=True)
    yield Result(f"changes that --vs reports between identical builds, of {TRIES}",
                 TRIES - verdicts(usual, usual).count("no_change"), 2)

    for row in timed_json([BUILD / "self_inner_loops", "--json", "--time=1"])[0]:
        yield Result(f"ns for one {row['name'].replace('_', ' ')}", 1e9 / row["items_per_second"],
                     BUDGET_NS[row["name"]], f"{row['repetitions']} repetitions")
