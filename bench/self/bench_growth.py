"""That hotprof's work for each program and thread does not grow with their number."""
import os
import statistics
from pathlib import Path
from typing import Iterator

from measure import HOTPROF, ROOT, Result, children_cpu_seconds, output, paired, seconds

BUILD_ID = bytes(range(1, 21))
FEW, MANY = 500, 4000
TOOLS = "for i in $(seq 500); do echo $i | sed s/1/2/ | grep . | tr 2 3 | sort; done"


def cpu_seconds_of(script: str) -> tuple[float, float]:
    """hotprof's own, and the script's."""
    before = children_cpu_seconds()
    output([HOTPROF, "/usr/bin/time", "-f", "%U %S", "-o", "times.txt", "sh", "-c", script])
    target = sum(map(float, Path("times.txt").read_text().split()))
    return children_cpu_seconds() - before - target, target


def own_seconds_a_program(count: int) -> float:
    own, _ = cpu_seconds_of(f"for i in $(seq {count}); do ./app$i threads 1 700; done")
    return own / count


def run() -> Iterator[Result]:
    output(["gcc", "-O2", "-g", "-pthread", f"-Wl,--build-id=0x{BUILD_ID.hex()}",
            ROOT / "tests/workloads/short_tasks.c", "-o", "app"])
    for number in range(1, MANY + 1):
        copy = Path(f"app{number}")
        copy.write_bytes(Path("app").read_bytes().replace(BUILD_ID, os.urandom(len(BUILD_ID))))
        copy.chmod(0o755)
    own_seconds_a_program(FEW)  # fills the cache
    yield paired(f"own CPU time for each of {MANY} different programs / of {FEW}",
                 lambda: own_seconds_a_program(MANY), lambda: own_seconds_a_program(FEW), 3, 1.2)
    shares = [100 * own / target for own, target in (cpu_seconds_of(TOOLS) for _ in range(5))]
    yield Result("own CPU time, % of a script's that runs four tools 500 times",
                 statistics.median(shares), 20, "median of 5")
    output([HOTPROF, "./app", "threads", "40000", "20"])
    yield paired("`threads` / `report`, of a run with 40,000 threads",
                 lambda: seconds([HOTPROF, "threads", "last"]),
                 lambda: seconds([HOTPROF, "report", "last"]), 5, 2)
