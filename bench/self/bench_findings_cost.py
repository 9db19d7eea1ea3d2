"""What stall findings cost. A hotprof that cannot load its decoder makes none."""
import ctypes.util
import json
import os
import statistics
import time
from pathlib import Path
from typing import Iterator

from measure import BUILD, COMPILE_REGEX, HOTPROF, Command, Result, output, paired, record, seconds

WITH: Command = ["env", "LD_LIBRARY_PATH=absent", HOTPROF]
WITHOUT: Command = ["env", "LD_LIBRARY_PATH=no_decoder", HOTPROF]


def hide_decoder() -> None:
    Path("no_decoder").mkdir()
    Path("no_decoder", str(ctypes.util.find_library("Zydis"))).touch()
    for hotprof, attribution in (WITH, "corrected"), (WITHOUT, "raw"):
        if f'"{attribution}"' not in output([*hotprof, "--json", "-o", "-", "true"]):
            raise RuntimeError(f"{hotprof} does not give {attribution} samples")


def own_seconds(target: Command) -> tuple[float, float, int]:
    """From a profile of hotprof: its CPU time for findings and in all, and its target's samples."""
    outer = record(["-e", "cpu-clock", "-F", "9999", HOTPROF, "--no-store", "-o", "inner.json",
                    *target])
    folded = output([HOTPROF, "report", outer["run_id"], "--format", "folded", "-o", "-"])
    stacks = [(stack, int(count)) for stack, count in
              (row.rsplit(" ", 1) for row in folded.splitlines())]
    each = outer["cpu_seconds"] / sum(count for _, count in stacks)
    threads = json.loads(output([HOTPROF, "report", "--by", "thread", "--json"]))["by_thread"]
    return (each * sum(count for stack, count in stacks if "hp_stalls_add" in stack),
            sum(row["self_seconds"] for row in threads if row["name"].startswith("hotprof-")),
            json.loads(Path("inner.json").read_text())["samples"])


# Gaps vary by a tenth from run to run, which hides 3%. So the work is timed where it is done.
def time_taken(duration: int, runs: int) -> Result:
    spinner: Command = [BUILD / "self_gap_spinner", str(duration), "1"]
    taken = statistics.median(
        float(output(["taskset", "-c", str(min(os.sched_getaffinity(0))), HOTPROF, *spinner]))
        - float(output(spinner)) for _ in range(runs))
    extra = [own_seconds(spinner)[0] / duration for _ in range(runs)]
    mean, margin = statistics.mean(extra), 2 * statistics.stdev(extra) / runs ** 0.5
    return Result(f"time taken from a spinner of {duration} s on hotprof's CPU / without",
                  taken / (taken - mean), 1.03,
                  f"{1e3 * mean:.2f} ± {1e3 * margin:.2f} of {1e3 * taken:.1f} ms a second")


def flat_profile() -> Result:
    extra, whole, samples = own_seconds(COMPILE_REGEX)
    return Result("hotprof's own CPU time on clang++ / without", whole / (whole - extra), 1.03,
                  f"{1e6 * extra / samples:.1f} of {1e6 * whole / samples:.0f} µs a sample")


def report_delay(runs: int = 3) -> Result:
    def delay_ms(hotprof: Command) -> float:
        ended = output([*hotprof, "--no-store", "sh", "-c", '"$@"; exec date +%s.%N', "sh",
                        *COMPILE_REGEX])
        return 1e3 * (time.time() - float(ended))

    delays = [(delay_ms(WITH), delay_ms(WITHOUT)) for _ in range(runs)]
    return Result("ms more from the exit of clang++ to the report",
                  statistics.median(ours - peer for ours, peer in delays), 20,
                  f"{statistics.median(peer for _, peer in delays):.0f} without")


def import_time() -> Result:
    output(["perf", "record", "-q", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
            "-o", "perf.data", "--", *COMPILE_REGEX])
    return paired("importing clang++ / without", lambda: seconds([*WITH, "import", "perf.data"]),
                  lambda: seconds([*WITHOUT, "import", "perf.data"]), 21, 1.15)


def run() -> Iterator[Result]:
    hide_decoder()
    yield time_taken(1, 15)
    yield time_taken(5, 6)
    yield flat_profile()
    yield report_delay()
    yield import_time()
