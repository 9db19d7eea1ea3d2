"""How fast recorded samples of g++ become a run: on one CPU, on two, and in the first release."""
import os
import shlex
import statistics
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from measure import BUILD, ROOT, Result, cold, first_release, output

RECORDING = Path("perf.data")
COMPILES = ["-O2 bench/self/regex.cpp", "-O0 -g tests/workloads/logs.cpp",
            "-O1 -g bench/self/containers.cpp", "-O3 tests/workloads/logs.cpp",
            "-Os -g bench/self/regex.cpp", "-O2 bench/self/containers.cpp"]
RATE_HZ = 999
ROUNDS = 15


class Cost(NamedTuple):
    """Microseconds a sample."""

    wall: float
    own: float  # CPU time of the thread that builds the tables


def build_first_replay() -> Path:
    """Linked as that release's hotprof was, but for its main()."""
    build = first_release().parent
    link = shlex.split((build / "cli/CMakeFiles/hotprof.dir/link.txt").read_text())[1:]
    inputs = [word if word.startswith("-l") else str(build / "cli" / word) for word in link
              if word.startswith(("-l", "/")) or word.endswith(".o") and "/main." not in word]
    output(["cc", "-O2", "-D_GNU_SOURCE", "-DFIRST_RELEASE", "-I", build.parent,
            ROOT / "bench/self/replay/replay.c", *inputs, "-o", "first_replay"])
    return Path("first_replay").resolve()


def replay(program: Path, cpu_count: int) -> Cost:
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cpu_count]))
    samples, wall, own = map(float, output(["taskset", "-c", cpus, program, RECORDING]).split())
    return Cost(wall / samples * 1e6, own / samples * 1e6)


def against(first: Path, cache: str, ours: Callable[[int], Cost]) -> Iterator[Result]:
    rounds = [(replay(first, 1), ours(1), ours(2)) for _ in range(ROUNDS)]
    old, one, two = (statistics.median(cost.wall for cost in side) for side in zip(*rounds))
    serial = statistics.median(cost.own for _, _, cost in rounds)
    yield Result(f"samples a second, one shard / the first release, {cache}",
                 statistics.median(a.wall / b.wall for a, b, _ in rounds), 2,
                 f"{one:.2f} against {old:.2f} µs a sample", higher_is_better=True)
    yield Result(f"two shards / one, {cache}",
                 statistics.median(b.wall / c.wall for _, b, c in rounds), 1.7,
                 f"{two:.2f} against {one:.2f} µs", higher_is_better=True)
    yield Result(f"busy CPUs at {RATE_HZ} Hz that the serial part allows, {cache}",
                 1e6 / serial / RATE_HZ, 512, f"at most {serial:.2f} µs a sample",
                 higher_is_better=True)


def run() -> Iterator[Result]:
    first, ours = build_first_replay(), BUILD / "self_replay"
    script = "".join(f" && g++ -c -o /dev/null {arguments}" for arguments in COMPILES)
    output(["perf", "record", "-q", "-e", "cpu-clock", "-F", str(RATE_HZ), "-m", "2048",
            "--call-graph", "dwarf,32768", "-o", RECORDING, "--",
            "sh", "-c", f'cd "$0"{script}', ROOT])
    yield from against(first, "cold", lambda cpus: cold(lambda: replay(ours, cpus)))
    yield from against(first, "warm", lambda cpus: replay(ours, cpus))
