"""What storing costs in time and space, and how `list` grows with the store."""
import json
import tempfile
from pathlib import Path
from typing import Iterator

from measure import BUILD, COMPILE_REGEX, HOTPROF, ROOT, Command, Result, output, paired, seconds

POSTGRES = ROOT / "tests/store/postgres.sh"

FILTERS = {
    "process": "-p service-3",
    "three common terms": "-p service-3 -L git_branch=branch-1 -L arch=x86_64",
    "terms that seldom meet": "-p service-3 -L git_branch=branch-1 -L node=host-5",
    "a common and a rare label": "-L arch=x86_64 -L release=first",
}


def list_growth(kind: str, small: str, large: str) -> Iterator[Result]:
    output([BUILD / "self_fill_store", small, "1000"])
    output([BUILD / "self_fill_store", large, "100000"])
    for name, flags in FILTERS.items():
        command: Command = [HOTPROF, "list", "--json", *flags.split(), "--db"]
        for database in small, large:
            if not json.loads(output([*command, database])):
                raise RuntimeError(f"{flags} found no run in {database}")
        yield paired(f"{kind} list, 100k / 1k runs: {name}",
                     lambda: seconds([*command, large]), lambda: seconds([*command, small]), 11, 3)


def postgres_list_growth() -> Iterator[Result]:
    directory = tempfile.mkdtemp(prefix="hotprof-postgres-")
    try:
        server = output([POSTGRES, "start", directory]).strip()
        output(["psql", "-X", server, "-c", "CREATE DATABASE small", "-c", "CREATE DATABASE large"])
        # This role skips the checks of foreign keys, which are most of the time that filling takes.
        server += "&options=-csession_replication_role%3Dreplica"
        yield from list_growth("PostgreSQL", f"{server}&dbname=small", f"{server}&dbname=large")
    finally:
        output([POSTGRES, "stop", directory])


def stored_size() -> Result:
    output(["perf", "record", "-q", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
            "--no-buildid-cache", "-o", "perf.data", "--", *COMPILE_REGEX])
    output([HOTPROF, "import", "perf.data", "--db", "one.db"])
    stored, recorded = Path("one.db").stat().st_size, Path("perf.data").stat().st_size
    return Result("database holding one clang++ run / its perf.data", stored / recorded, 0.01,
                  f"{stored} against {recorded} bytes")


def run() -> Iterator[Result]:
    yield paired("hotprof true / hotprof --no-store true", lambda: seconds([HOTPROF, "true"]),
                 lambda: seconds([HOTPROF, "--no-store", "true"]), 31, 1.3)
    yield stored_size()
    yield from list_growth("SQLite", "small.db", "large.db")
    yield from postgres_list_growth()
