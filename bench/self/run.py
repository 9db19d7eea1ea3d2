"""Runs bench_NAME.py for each name given, or all of them. Each has `run()`, which yields results.

Every benchmark starts in an empty directory, with a database and a cache of its own.
"""
import importlib
import os
import sys
import tempfile
from pathlib import Path

from measure import CACHE


def main(wanted: list[str]) -> int:
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    if set(wanted) - set(known):
        print(f"the benchmarks are: {' '.join(known)}", file=sys.stderr)
        return 2
    short = 0
    for name in wanted or known:
        print(f"{name}:", flush=True)
        with tempfile.TemporaryDirectory(prefix="hotprof-bench-") as directory:
            os.chdir(directory)
            os.environ["HOTPROF_DB"] = f"{directory}/runs.db"
            CACHE.mkdir()
            os.environ["XDG_CACHE_HOME"] = str(CACHE.resolve())
            for result in importlib.import_module(f"bench_{name}").run():
                short += not result.holds
                bound = f"{'>=' if result.higher_is_better else '<='} {result.limit:g}"
                print(f"  {'ok' if result.holds else 'SHORT':5} {result.name:60} "
                      f"{result.value:9.3g} {bound:8} {result.detail}", flush=True)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
