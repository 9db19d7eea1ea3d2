"""What reading Python's frames takes from the target, beside a native one and beside py-spy."""
import shutil
from pathlib import Path
from typing import Iterator

from measure import BUILD, HOTPROF, Command, Result, output, paired

SPINNER: Command = ["/usr/bin/python3", Path(__file__).parent / "gap_spinner.py", "0.7"]


def taken(profiler: Command) -> float:
    return float(output([*profiler, *SPINNER]).split("taken ")[1].split()[0])


def py_spy() -> Path:
    installed = shutil.which("py-spy")
    if installed:
        return Path(installed)
    own = BUILD / "py-spy" / "bin" / "py-spy"
    if not own.exists():
        output(["micromamba", "create", "-y", "-q", "-p", BUILD / "py-spy", "-c", "conda-forge",
                "py-spy"])
    return own


def run() -> Iterator[Result]:
    ours: Command = [HOTPROF, "--no-store", "-F", "999"]
    yield paired("time taken from a Python target / a native one", lambda: taken(ours),
                 lambda: float(output([*ours, BUILD / "self_gap_spinner", "0.7", "1"])), 11, 1.2)
    peer: Command = [py_spy(), "record", "--native", "-r", "999", "-o", "spy.svg", "--"]
    yield paired("time taken from a Python target / py-spy record --native", lambda: taken(ours),
                 lambda: taken(peer), 5, 0.5)
