"""Threads and processes that live for less than a period: their share, and what they cost."""
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import Iterator

from measure import HOTPROF, ROOT, Command, Result, output, paired

AS_USER: Command = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def share_error(command: Command) -> float:
    """The two functions take the same time, and the long one is easy to sample."""
    shares = {row["name"]: row["total_pct"] for row in json.loads(output(command))["functions"]}
    return float(abs(shares.get("short_task", 0) - shares["long_task"]))


def cpu_seconds(profiler: Command, program: Command, folder: str) -> float:
    times = Path(folder, "times.txt")
    output([*profiler, "/usr/bin/time", "-f", "%U %S", "-o", times, *program])
    seconds = sum(map(float, times.read_text().split()))
    times.unlink()  # the next user may not replace it
    return seconds


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:  # that an ordinary user can reach
        os.chmod(folder, 0o777)
        hotprof, app = shutil.copy(HOTPROF, folder), Path(folder, "app")
        output(["gcc", "-O2", "-g", "-pthread", ROOT / "tests/workloads/short_tasks.c", "-o", app])
        users: dict[str, Command] = {"this user": []}
        if os.geteuid() == 0:
            users = {"root": [], "an ordinary user": AS_USER}
        for user, prefix in users.items():
            for count, kind in ("800", "threads"), ("3000", "processes"):
                command: Command = [*prefix, hotprof, "--no-store", "--json", "-o", "-", app, kind,
                                    count, "500"]
                yield Result(f"points of error in the share of {count} short {kind}, as {user}",
                             statistics.median(share_error(command) for _ in range(3)), 5,
                             "median of 3")
        churn: Command = [app, "threads", "10000", "0"]
        perf: Command = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "971", "--call-graph",
                         "dwarf", "-o", "perf.data", "--"]
        for user, prefix in users.items():
            yield paired(f"CPU time of 10,000 empty threads, as {user} / under perf",
                         lambda: cpu_seconds([*prefix, hotprof, "--no-store"], churn, folder),
                         lambda: cpu_seconds(perf, churn, folder), 5, 1)
