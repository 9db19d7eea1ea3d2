"""How often `compare` is right about real work on this machine, and how soon, beside a load."""
import contextlib
import json
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator

from measure import BUILD, HOTPROF, Result, output, record

BATCHES = BUILD / "self_batches"
CHASE = BUILD / "self_chase"
MODES: dict[str, list[str]] = {"together": ["--together"], "in turn": []}
BURSTS = """
import random, time
while True:
    end = time.monotonic() + random.random()
    while time.monotonic() < end:
        bytearray(1 << 22)
    time.sleep(random.random())
"""


@contextlib.contextmanager
def bursty_load() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", BURSTS]) as load:
        try:
            yield
        finally:
            load.kill()


def compared(*arguments: str) -> Any:
    began = time.perf_counter()
    answer = json.loads(output([HOTPROF, "compare", "--json", *arguments]))
    return {**answer, "took": time.perf_counter() - began}


def batches_in_pairs(size: float, *options: str) -> Any:
    return compared("--run-a", f"{BATCHES} 100", "--run-b", f"{BATCHES} {size}", *options)


def recorded(size: float) -> str:
    return str(record(["--repeat", "5", BATCHES, str(size)])["run_id"])


def changed(answer: Any) -> list[str]:
    return [function["name"] for function in answer["functions"]]


def typical(answers: list[Any]) -> str:
    change, margin = (statistics.median(answer["total"][key] for answer in answers)
                      for key in ("delta_pct", "margin_pct"))
    took = statistics.median(answer["took"] for answer in answers)
    return f"{change:+.2f}% ± {margin:.2f} in {took:.1f} s"


def known_changes() -> Iterator[Result]:
    answers = [batches_in_pairs(106, "--together", "--max-time", "15s") for _ in range(10)]
    yield Result("of 10, a function 6% slower: within 1%, and alone named",
                 sum(a["verdict"] == "regressed" and a["total"]["margin_pct"] < 1
                     and changed(a) == ["sort_batch"] for a in answers),
                 9, typical(answers), higher_is_better=True)
    size = 100 + 6 / statistics.median(a["total"]["delta_pct"] for a in answers)
    answers = [batches_in_pairs(size, "--together") for _ in range(10)]
    yield Result("of 10, the total 1% slower: found",
                 sum(a["verdict"] == "regressed" for a in answers), 8, typical(answers),
                 higher_is_better=True)
    answers = [compared(recorded(100), recorded(70)) for _ in range(5)]
    yield Result("of 5, a function 30% faster, recorded apart: alone named",
                 sum(changed(a) == ["sort_batch"] for a in answers), 5, higher_is_better=True)


def judge_unchanged(mode: str, answers: list[Any]) -> Iterator[Result]:
    yield Result(f"of 40 with itself, {mode}: any change",
                 sum(a["verdict"] != "unchanged" or bool(changed(a)) for a in answers), 2)
    yield Result("the same, intervals that cover the truth",
                 sum(a["total"]["delta_low"] <= 0 <= a["total"]["delta_high"] for a in answers),
                 36, higher_is_better=True)


def no_change() -> Iterator[Result]:
    for mode, options in MODES.items():
        yield from judge_unchanged(
            mode, [batches_in_pairs(100, "--max-time", "3s", *options) for _ in range(40)])
    runs = [recorded(100) for _ in range(41)]
    yield from judge_unchanged("recorded apart", [compared(a, b) for a, b in zip(runs, runs[1:])])


# A margin falls with the root of the time, so each of these is the time that ± 1% would take.
def our_seconds(*options: str) -> float:
    answer = batches_in_pairs(106, "--max-time", "12s", "--precision", "0.01", *options)
    return float(answer["took"] * answer["total"]["margin_pct"] ** 2)


def hyperfine_seconds(runs: int = 20, student_t: float = 2.024) -> float:
    began = time.perf_counter()
    output(["hyperfine", "--shell=none", "--warmup=1", f"--runs={runs}", "--export-json=times.json",
            f"{BATCHES} 100", f"{BATCHES} 106"])
    took = time.perf_counter() - began
    sides = json.loads(Path("times.json").read_text())["results"]
    error = math.hypot(*(side["stddev"] / side["mean"] for side in sides)) / math.sqrt(runs)
    return took * (100 * student_t * error) ** 2


def against_hyperfine() -> Iterator[Result]:
    rounds = [(our_seconds("--together"), our_seconds(), hyperfine_seconds()) for _ in range(4)]
    together, in_turn, peer = (statistics.median(times) for times in zip(*rounds))
    for mode, ours, limit in ("together", together, 0.1), ("in turn", in_turn, 1):
        yield Result(f"time to an interval of 1%, {mode}, against hyperfine", ours / peer, limit,
                     f"{ours:.3g} s against {peer:.3g} s")


def cache_bound() -> Iterator[Result]:
    """Sharing a cache must not hide more of the same work. It may distort a change of layout."""
    for kb, steps in (768, 40_000), (8192, 4000):
        for name, b, verdict in (("6% more steps", f"{kb} {steps * 106 // 100}", "regressed"),
                                 ("half the table", f"{kb // 2} {steps}", "improved")):
            together, in_turn = (compared("--run-a", f"{CHASE} {kb} {steps}", "--run-b",
                                          f"{CHASE} {b}", "--max-time", "10s", *options)
                                 for options in MODES.values())
            yield Result(f"a chase through {kb} KB, {name}: found together",
                         together["verdict"] == verdict, 1,
                         f"{typical([together])}; in turn {typical([in_turn])}",
                         higher_is_better=True)


def run() -> Iterator[Result]:
    with bursty_load():
        for part in known_changes, against_hyperfine, no_change:
            yield from part()
    yield from cache_bound()
