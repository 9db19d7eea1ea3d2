"""What following waits costs, beside --no-waits."""
import subprocess
import time
from pathlib import Path
from typing import Iterator

from bench_threads import build
from measure import BUILD, HOTPROF, Result, output, paired, record

SLEEPERS = 2000


def own_cpu_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def pct_of_a_cpu_for_sleepers() -> float:
    command = [str(HOTPROF), "--no-store", "-d", "6s", build("waiter"), "pool", str(SLEEPERS)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as profiler:
        time.sleep(1)
        began, before = time.monotonic(), own_cpu_seconds(profiler.pid)
        time.sleep(4)
        return 100 * (own_cpu_seconds(profiler.pid) - before) / (time.monotonic() - began)


def run() -> Iterator[Result]:
    def printed(*arguments: str) -> float:
        return float(output([HOTPROF, "--no-store", *arguments]))

    spinner = [str(BUILD / "self_gap_spinner"), "0.7", "1"]
    yield paired("time taken from a target that only computes / --no-waits",
                 lambda: printed(*spinner), lambda: printed("--no-waits", *spinner), 11, 1.1)
    program = [build("ping_pong"), "100000"]
    yield paired("CPU time of a target that only switches / --no-waits", lambda: printed(*program),
                 lambda: printed("--no-waits", *program), 11, 1.1)
    report = record(program)
    yield Result("% of its samples lost", report["quality"]["lost_pct"], 0,
                 f"{2 * int(program[1]) / report['wall_seconds']:.0f} switches a second")
    yield Result(f"% of a CPU for {SLEEPERS} sleeping threads, after the first second",
                 pct_of_a_cpu_for_sleepers(), 1)
