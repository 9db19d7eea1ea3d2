"""Importing one recording of clang++, beside samply and perf, and the size of the stored run."""
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Iterator

from measure import BUILD, COMPILE_REGEX, HOTPROF, Command, Result, cold, output, paired, seconds

RECORDING = Path("perf.data")
IMPORT: Command = [HOTPROF, "import", RECORDING]


def find_samply() -> Path:
    """Debian has no samply, so it comes from conda-forge unless it is installed."""
    installed = shutil.which("samply")
    if installed:
        return Path(installed)
    prefix = BUILD / "peers/samply"
    if not (prefix / "bin/samply").exists():
        if not shutil.which("micromamba"):
            raise RuntimeError("install samply, or micromamba to fetch it from conda-forge")
        output(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "samply"])
    return prefix / "bin/samply"


def stored_bytes() -> int:
    """What a second run adds to a database, so that the empty tables do not count."""
    sizes = []
    for _ in range(2):
        output([*IMPORT, "--db", "size.db"])
        with closing(sqlite3.connect("size.db")) as database:
            pages, page_bytes = database.execute(
                "SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
        sizes.append(int(pages * page_bytes))
    return sizes[1] - sizes[0]


def run() -> Iterator[Result]:
    samply: Command = [find_samply(), "import", "--save-only", "--unstable-presymbolicate",
                       RECORDING]
    perf: Command = ["perf", "report", "--stdio", "--no-inline", "-g", "none", "-i", RECORDING]
    output(["perf", "record", "-q", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
            "-o", RECORDING, "--", *COMPILE_REGEX])
    stored, recorded = stored_bytes(), RECORDING.stat().st_size
    yield paired("import / samply import, cold", lambda: cold(lambda: seconds(IMPORT)),
                 lambda: seconds(samply), 9, 0.3)
    yield paired("import / samply import, warm", lambda: seconds(IMPORT), lambda: seconds(samply),
                 9, 0.15)
    yield paired("import / perf report", lambda: seconds(IMPORT), lambda: seconds(perf), 5, 0.1)
    yield Result("stored run / perf.data", stored / recorded, 0.01, f"{stored} of {recorded} bytes")
