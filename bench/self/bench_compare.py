"""How often `compare` is right about real work on this machine."""
import json
from typing import Any, Iterator

from measure import BUILD, HOTPROF, Result, output, record


def recorded(pct: str) -> str:
    return str(record(["--repeat", "5", BUILD / "self_fixed_work", pct])["run_id"])


def compared(a: str, b: str) -> Any:
    return json.loads(output([HOTPROF, "compare", a, b, "--json"]))


def run() -> Iterator[Result]:
    same = [recorded("100") for _ in range(21)]
    results = [compared(a, b) for a, b in zip(same, same[1:])]
    yield Result("of 20 comparisons with itself, those that report a change",
                 sum(r["verdict"] != "unchanged" or bool(r["functions"]) for r in results), 2)
    results = [compared(recorded("100"), recorded("70")) for _ in range(5)]
    yield Result("of 5 with one function 30% faster, those naming just it",
                 sum([f["name"] for f in r["functions"]] == ["solve"] for r in results), 5,
                 higher_is_better=True)
