"""Whether each cache miss that hotprof claims is among those that cachegrind simulates.

Lines need debug information, so put builds of sqlite3, xz and jq that have it first in PATH.
"""
import json
import random
from collections import Counter
from pathlib import Path
from typing import Iterator

from measure import ROOT, Command, Result, output, record

TOP_LINES = 10
SQL = """pragma cache_size = -1000000;
create table t(k integer primary key, v);
with recursive n(i) as (values (1) union all select i + 1 from n where i < 1500000)
insert into t select i, zeroblob(100) from n;
with recursive n(i) as (values (1) union all select i + 1 from n where i < 1000000)
select sum(length(v)) from n join t on k = i * 2654435761 % 1500000;"""


def programs() -> dict[str, Command]:
    chance = random.Random(1)
    words = [chance.randbytes(chance.randint(2, 5)).hex() for _ in range(200_000)]
    Path("words").write_text(" ".join(chance.choices(words, k=1_000_000)))
    Path("rows.json").write_text(json.dumps(
        [{"name": chance.choice(words), "n": n} for n in range(250_000)]))
    output(["gcc", "-O2", "-g", ROOT / "tests/workloads/hash_join.c", "-o", "hash_join"])
    return {
        "hash join": ["./hash_join", "24"],
        "sqlite3": ["sqlite3", ":memory:", SQL],
        "xz": ["xz", "-9", "-T1", "-kf", "words"],
        "jq": ["jq", "group_by(.name) | length", "rows.json"],
        "clang++": ["clang++", "-O2", "-c", ROOT / "bench/self/regex.cpp", "-o", "/dev/null"],
    }


def missing_lines(command: Command) -> list[tuple[str, int]]:
    """The lines with the most misses of the last level, for this machine's caches."""
    output(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=counts",
            *command])
    misses: Counter[tuple[str, int]] = Counter()
    file, events = "", ["line"]
    for row in Path("counts").read_text(errors="replace").splitlines():
        if row.startswith("events:"):
            events += row.split()[1:]
        elif row.startswith("fl="):
            file = Path(row[3:]).name
        elif row[:1].isdigit():
            counts = dict(zip(events, map(int, row.split())))
            misses[file, counts["line"]] += counts.get("DLmr", 0) + counts.get("DLmw", 0)
    return [line for line, _ in misses.most_common(TOP_LINES)]


def run() -> Iterator[Result]:
    for name, command in programs().items():
        findings = record(command)["findings"]
        claimed = [(Path(row["file"]).name, row["line"]) for row in findings
                   if row["kind"] == "cache_miss" and row["line"]]
        if any(row["kind"] == "cache_miss" and not row["line"] for row in findings):
            print(f"  not measured: {name}, which has no debug information")
            continue
        top = missing_lines(command) if claimed else []
        ranks = [top.index(line) + 1 for line in claimed if line in top]
        kinds = dict(Counter(row["kind"] for row in findings))
        yield Result(f"{name}: cache misses outside cachegrind's top {TOP_LINES} lines",
                     len(claimed) - len(ranks), 0, f"ranks {ranks}; findings {kinds}")
        if name == "hash join":
            yield Result("cache misses found in its probe",
                         sum(row["function"] == "probe" for row in findings), 1,
                         higher_is_better=True)
