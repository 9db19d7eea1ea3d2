"""What the benchmarks share: paths, running and timing commands, and a row of results."""
import json
import resource
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Sequence, TypeVar, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
HOTPROF = BUILD / "hotprof"
CACHE = Path("cache")
FIRST_RELEASE = "76893f9"

Command = Sequence[Union[str, Path]]
Measured = TypeVar("Measured")
COMPILE_REGEX: Command = ["clang++", "-O2", "-c", ROOT / "bench/self/regex.cpp", "-o", "/dev/null"]


@dataclass
class Result:
    """A figure that should be at most `limit`, or at least that if `higher_is_better`."""

    name: str
    value: float
    limit: float
    detail: str = ""
    higher_is_better: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.limit if self.higher_is_better else self.value <= self.limit


def output(command: Command) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_kb(command: Command) -> int:
    """Peak resident memory of the command or of its largest child."""
    output(["/usr/bin/time", "-f", "%M", "-o", "peak.txt", *command])
    return int(Path("peak.txt").read_text())


def cold(measure: Callable[[], Measured]) -> Measured:
    """Measures with hotprof's cache empty. The kernel's page cache stays as it is."""
    shutil.rmtree(CACHE / "hotprof", ignore_errors=True)
    return measure()


def first_release() -> Path:
    """Its hotprof, built from the history."""
    source = BUILD / "first-release"
    if not (source / "build/hotprof").exists():
        source.mkdir(exist_ok=True)
        output(["git", "-C", ROOT, "archive", "-o", source / "all.tar", FIRST_RELEASE])
        output(["tar", "-C", source, "-xf", source / "all.tar"])
        output(["cmake", "-S", source, "-B", source / "build", "-DBUILD_TESTING=OFF"])
        output(["cmake", "--build", source / "build", "--parallel", "2", "--target", "hotprof"])
    return source / "build/hotprof"


def record(arguments: Command) -> Any:
    output([HOTPROF, "record", "-o", "report.json", *arguments])
    return json.loads(Path("report.json").read_text())


def paired(name: str, ours: Callable[[], float], peer: Callable[[], float], pairs: int,
           limit: float) -> Result:
    """The median ratio over alternating runs, so that drift in the machine cancels out."""
    runs = [(ours(), peer()) for _ in range(pairs)]
    medians = [statistics.median(side) for side in zip(*runs)]
    return Result(name, statistics.median(a / b for a, b in runs), limit,
                  f"{medians[0]:.4g} against {medians[1]:.4g}, {pairs} pairs")
