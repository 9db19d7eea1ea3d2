"""What stall findings cost, against the same hotprof with no decoder, which then makes none."""
import ctypes.util
import math
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator

from measure import BUILD, COMPILE_REGEX, HOTPROF, Command, Result, output, paired, seconds

WITH: Command = ["env", "LD_LIBRARY_PATH=absent", HOTPROF]
WITHOUT: Command = ["env", "LD_LIBRARY_PATH=no_decoder", HOTPROF]


def hide_decoder() -> None:
    Path("no_decoder").mkdir()
    Path("no_decoder", str(ctypes.util.find_library("Zydis"))).touch()
    for hotprof, attribution in (WITH, "corrected"), (WITHOUT, "raw"):
        if f'"{attribution}"' not in output([*hotprof, "--json", "-o", "-", "true"]):
            raise RuntimeError(f"{hotprof} does not give {attribution} samples")


def side_by_side(measure: Callable[[Command], float], turn: int) -> tuple[float, float]:
    """Each shares one CPU with its target, and both meet the same moment of the machine."""
    cpus = sorted(os.sched_getaffinity(0))
    with ThreadPoolExecutor() as pool:
        ours, peer = pool.map(measure, (["taskset", "-c", str(cpus[(turn + i) % 2]), *hotprof]
                                        for i, hotprof in enumerate((WITH, WITHOUT))))
    return ours, peer


def time_taken(turns: int = 100) -> Result:
    def gaps(hotprof: Command) -> float:
        return float(output([*hotprof, "--no-store", BUILD / "self_gap_spinner", "1", "1"]))

    logs = [math.log(ours / peer) for ours, peer in (side_by_side(gaps, i) for i in range(turns))]
    both_ways = [(a + b) / 2 for a, b in zip(logs[::2], logs[1::2])]
    mean, margin = statistics.mean(both_ways), 2 * statistics.stdev(both_ways) / (turns / 2) ** 0.5
    return Result("time taken from a spinner on hotprof's CPU / without", math.exp(mean), 1.03,
                  f"{math.exp(mean - margin):.3f} to {math.exp(mean + margin):.3f}")


def report_delay(turns: int = 8) -> Result:
    def delay_ms(hotprof: Command) -> float:
        ended = output([*hotprof, "--no-store", "sh", "-c", '"$@"; exec date +%s.%N', "sh",
                        *COMPILE_REGEX])
        return 1e3 * (time.time() - float(ended))

    runs = [side_by_side(delay_ms, i) for i in range(turns)]
    return Result("ms more from the exit of clang++ to the report",
                  statistics.median(ours - peer for ours, peer in runs), 20,
                  f"{statistics.median(peer for _, peer in runs):.0f} without")


def import_time() -> Result:
    output(["perf", "record", "-q", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
            "-o", "perf.data", "--", *COMPILE_REGEX])
    return paired("importing clang++ / without", lambda: seconds([*WITH, "import", "perf.data"]),
                  lambda: seconds([*WITHOUT, "import", "perf.data"]), 21, 1.15)


def run() -> Iterator[Result]:
    hide_decoder()
    yield time_taken()
    yield report_delay()
    yield import_time()
