"""How often `compare` is right about real work on this machine."""
import contextlib
import json
import subprocess
import sys
from typing import Any, Iterator

from measure import BUILD, HOTPROF, Result, output, record


def recorded(pct: str) -> str:
    return str(record(["--repeat", "5", BUILD / "self_fixed_work", pct])["run_id"])


def compared(a: str, b: str) -> Any:
    return json.loads(output([HOTPROF, "compare", a, b, "--json"]))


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


def in_pairs(pct: str, *options: str) -> Any:
    program = BUILD / "self_fixed_work"
    return json.loads(output([HOTPROF, "compare", "--json", "--run-a", f"{program} 100",
                              "--run-b", f"{program} {pct}", *options]))


def pairs() -> Iterator[Result]:
    results = [in_pairs("106", "--together", "--max-time", "15s") for _ in range(10)]
    yield Result("of 10 with one function 6% slower, together: within 1%, naming just it",
                 sum(r["verdict"] == "regressed" and r["total"]["margin_pct"] < 1
                     and [f["name"] for f in r["functions"]] == ["solve"] for r in results), 9,
                 higher_is_better=True)
    for mode in ("--together",), ():
        results = [in_pairs("100", "--max-time", "5s", *mode) for _ in range(40)]
        yield Result(f"of 40 with itself, {'together' if mode else 'in turn'}: any change",
                     sum(r["verdict"] != "unchanged" or bool(r["functions"]) for r in results), 2)
        yield Result("the same, intervals that cover the truth",
                     sum(r["total"]["delta_low"] <= 0 <= r["total"]["delta_high"] for r in results),
                     36, higher_is_better=True)


def run() -> Iterator[Result]:
    with bursty_load():
        yield from pairs()
    same = [recorded("100") for _ in range(21)]
    results = [compared(a, b) for a, b in zip(same, same[1:])]
    yield Result("of 20 comparisons with itself, those that report a change",
                 sum(r["verdict"] != "unchanged" or bool(r["functions"]) for r in results), 2)
    results = [compared(recorded("100"), recorded("70")) for _ in range(5)]
    yield Result("of 5 with one function 30% faster, those naming just it",
                 sum([f["name"] for f in r["functions"]] == ["solve"] for r in results), 5,
                 higher_is_better=True)
