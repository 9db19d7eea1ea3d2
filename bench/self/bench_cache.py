"""hotprof's own work with its cache empty, filled and turned off."""

import shutil
import statistics
from typing import Callable, Iterator

from measure import (BUILD, CACHE, HOTPROF, ROOT, Command, Result, children_cpu_seconds, cold,
                     output, paired, peak_kb, seconds)

OFF: Command = ["env", "HOTPROF_CACHE_MB=0"]
# It compiles its source first, which takes it through much of the JVM.
JAVA: Command = ["java", ROOT / "tests/workloads/runtimes/Tiers.java", "300"]
LEAST_LIBJVM_BYTES = 10 << 20


def own_cpu_pct() -> float:
    before = children_cpu_seconds()
    target = float(output([HOTPROF, BUILD / "self_libc_calls", "1.5"]))
    return 100 * (children_cpu_seconds() - before - target) / target


def jvm() -> Iterator[Result]:
    """Imports, so that each side names the same addresses. The cache is filled from another
    recording than it is timed on, as a second run samples other code."""
    for name in ("earlier.data", "perf.data"):
        output(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "999", "--call-graph",
                "dwarf", "-o", name, "--", *JAVA])
    report: Command = [HOTPROF, "import", "perf.data"]
    cold(lambda: seconds([HOTPROF, "import", "earlier.data"]))
    largest = max((entry.stat().st_size for entry in CACHE.glob("hotprof/*")), default=0)
    if largest < LEAST_LIBJVM_BYTES:
        print("  not measured: a JVM, whose debug file is not installed (openjdk-17-dbg)")
        return
    shutil.copytree(CACHE / "hotprof", "filled")

    def warm(measure: Callable[[], float]) -> float:
        shutil.rmtree(CACHE / "hotprof")
        shutil.copytree("filled", CACHE / "hotprof")
        return measure()

    name = "report on a JVM / without the cache"
    yield paired(f"{name}: time, cold", lambda: cold(lambda: seconds(report)),
                 lambda: seconds([*OFF, *report]), 3, 1.5)
    yield paired(f"{name}: time, warm", lambda: warm(lambda: seconds(report)),
                 lambda: seconds([*OFF, *report]), 5, 0.1)
    yield paired(f"{name}: memory, warm", lambda: warm(lambda: peak_kb(report)),
                 lambda: peak_kb([*OFF, *report]), 1, 0.2)


def run() -> Iterator[Result]:
    runs = [(cold(own_cpu_pct), own_cpu_pct()) for _ in range(5)]
    empty, filled = (statistics.median(side) for side in zip(*runs))
    yield Result("own CPU time, % of a 1.5 s native target's, warm", filled, 2,
                 f"cold {empty:.3g}, medians of {len(runs)}")
    yield from jvm()
