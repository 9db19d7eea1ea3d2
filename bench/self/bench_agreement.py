"""Real programs, sampled by hotprof and by perf in the same run: do the top functions agree?"""
import collections
import json
import math
import re
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator

from measure import COMPILE_REGEX, HOTPROF, ROOT, Command, Result, output, record

# Another rate than hotprof's, so that neither samples the other's interrupts in step.
PERF: Command = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "1103", "-o", "perf.data"]
TOP = 5
PYTHON = "import json\nfor i in range(150000): json.loads(json.dumps({'a': [i, str(i)] * 9}))"
SQL = ("create table t as with recursive c(x) as (select 1 union all select x + 1 from c "
       "limit 1500000) select x, hex(x * 7919 % 100003) h from c; "
       "select count(*) from (select h from t group by h order by sum(x))")


def perf_counts() -> collections.Counter[str]:
    script = output(["perf", "script", "-F", "comm,ip,sym", "--no-inline"])
    samples = re.findall(r"^\s*(.+?)\s+[0-9a-f]{4,16} (.*)$", script, re.M)
    return collections.Counter(re.sub(r"\[abi:\w+\]|@.*|\.(cold|part|isra|constprop).*", "", name)
                               for comm, name in samples if not comm.startswith("hotprof"))


def compare(name: str, report: Any) -> Iterator[Result]:
    """perf gives inlined code to its host, so its share must lie between our self and total."""
    theirs = perf_counts()
    total, worst, compared = sum(theirs.values()), 0.0, 0
    for function, count in theirs.most_common(TOP + 1):
        rows = [row for row in report["functions"] if row["name"] == function]
        if function == "[unknown]":
            continue
        share = count / total
        error = math.sqrt(share * (1 - share) * (1 / total + 1 / report["samples"]))
        least, most = (sum(row[key] for row in rows) / 100 for key in ("self_pct", "total_pct"))
        if not rows or not rows[0]["file"]:
            most = least
        # One of several aliases of a function is as right as another.
        if rows or not function.startswith("_"):
            compared += 1
            worst = max(worst, max(least - share, share - most, 0) / max(error, 1 / total))
    yield Result(f"{name}: worst gap to perf, in standard errors", worst, 3.5,
                 f"{compared} functions; {report['quality']['truncated_pct']}% of stacks truncated")


def launched(name: str, command: Command) -> Iterator[Result]:
    output([*PERF, "--", HOTPROF, "-e", "cpu-clock", "-o", "report.json", *command])
    yield from compare(name, json.loads(Path("report.json").read_text()))


def redis() -> Iterator[Result]:
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(["redis-server", "--port", "0", "--unixsocket", "redis.sock",
                               "--save", ""], **quiet)
    time.sleep(0.5)
    load = subprocess.Popen(["redis-benchmark", "-s", "redis.sock", "-t", "set", "-P", "16",
                             "-r", "100000", "-n", "20000000"], **quiet)
    try:
        time.sleep(0.5)
        with subprocess.Popen([*PERF, "-p", str(server.pid), "--", "sleep", "4"]):
            report = record(["-e", "cpu-clock", "-p", str(server.pid), "-d", "4s"])
    finally:
        for process in load, server:
            process.kill()
            process.wait()
    yield from compare("redis-server", report)


def run() -> Iterator[Result]:
    output(["rustc", "-O", "-g", "-o", "primes", ROOT / "tests/workloads/primes.rs"])
    output(["go", "build", "-o", "collatz", ROOT / "tests/workloads/collatz.go"])
    output(["cmake", "-S", ROOT, "-B", "tree", "-DBUILD_TESTING=OFF"])
    yield from launched("clang++", COMPILE_REGEX)
    yield from launched("python3", ["--interpreter-frames", "/usr/bin/python3", "-c", PYTHON])
    yield from launched("sqlite3", ["sqlite3", ":memory:", SQL])
    yield from redis()
    yield from launched("Rust", ["./primes", "5000000"])
    yield from launched("Go", ["./collatz", "5000000"])
    yield from launched("make -j4", ["make", "-j4", "-C", "tree", "hp_symbolize"])
