"""What recording costs, beside perf and beside a sampler that discards its records."""
import statistics
import time
from pathlib import Path
from typing import Iterator

from measure import (BUILD, COMPILE_REGEX, HOTPROF, Command, Result, cold, output, paired,
                     peak_kb, record, seconds)

SPINNER = BUILD / "self_gap_spinner"
PERF_RECORD: Command = ["perf", "record", "-q", "-e", "cpu-clock", "--call-graph", "dwarf",
                        "-o", "perf.data"]


def time_taken(rate: str, threads: str) -> Iterator[Result]:
    def gaps(profiler: Command) -> float:
        return float(output([*profiler, SPINNER, "0.7", threads]))

    ours: Command = [HOTPROF, "-e", "cpu-clock", "-F", rate]
    name = f"time taken from {threads} busy thread(s) at {rate} Hz"
    yield paired(f"{name} / bare sampler", lambda: gaps(ours),
                 lambda: gaps([BUILD / "self_bare_sampler", rate]), 11,
                 1.15 if threads == "1" else 1.05)
    yield paired(f"{name} / perf", lambda: gaps(ours),
                 lambda: gaps([*PERF_RECORD, "-F", rate, "--"]), 5, 1.15)


def start_and_end() -> Iterator[Result]:
    def ours() -> float:
        return seconds([HOTPROF, "true"])

    def perf() -> float:
        return seconds(["perf", "record", "-o", "perf.data", "--", "true"])

    yield paired("hotprof true / perf record -- true, cold", lambda: cold(ours), perf, 7, 0.1)
    for _ in range(10):  # a run fills the cache only for where its one or two samples fall
        ours()
    yield paired("hotprof true / perf record -- true, warm", ours, perf, 7, 0.01)


def report_delay_ms() -> float:
    output([HOTPROF, "sh", "-c", '"$@"; exec date +%s.%N >ended', "sh", *COMPILE_REGEX])
    return 1e3 * (time.time() - float(Path("ended").read_text()))


def peak_past_the_budget(duration: str) -> float:
    busy = f"timeout {duration} awk 'BEGIN {{ for (;;) seen[i++ % 1000] += i }}'"
    return peak_kb([HOTPROF, "-F", "20000", "sh", "-c", f"{busy} | {busy} || true"])


def run() -> Iterator[Result]:
    for rate, threads in ("999", "1"), ("9973", "1"), ("999", "2"):
        yield from time_taken(rate, threads)
    yield from start_and_end()
    yield Result("ms from the exit of clang++ to the report",
                 statistics.median(report_delay_ms() for _ in range(3)), 200, "median of 3")

    reports = [record(["-F", "4000", SPINNER, "2", "2"]) for _ in range(3)]
    yield Result("% lost at 4 kHz on 2 busy threads",
                 max(report["quality"]["lost_pct"] for report in reports), 0, "worst of 3")
    yield paired("peak memory of a 10 s run / a 1 s run",
                 lambda: peak_kb([HOTPROF, SPINNER, "10", "2"]),
                 lambda: peak_kb([HOTPROF, SPINNER, "1", "2"]), 1, 1.5)
    yield paired("the same past the budget for times: 40 s / 4 s at 20 kHz",
                 lambda: peak_past_the_budget("40"), lambda: peak_past_the_budget("4"), 1, 1.5)
