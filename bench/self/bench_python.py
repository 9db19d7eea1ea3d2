"""What reading Python's frames takes from the target, beside a native one and beside py-spy."""
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from measure import BUILD, HOTPROF, Command, Result, output, paired

PYTHON: Command = ["/usr/bin/python3", Path(__file__).parent / "gap_spinner.py", "0.5"]
NATIVE: Command = [BUILD / "self_gap_spinner", "0.5", "1"]


def gaps(command: Command) -> float:
    # py-spy prints lines of its own, and may exit with an error once its target has ended.
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return float(re.findall(r"^\d\.\d{6}$", done.stdout, re.MULTILINE)[0])


def taken(profiler: Command, spinner: Command) -> float:
    """Less the gaps that the spinner has on its own, which are more in an interpreter."""
    return gaps([*profiler, *spinner]) - gaps(spinner)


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
    yield paired("time taken from a Python target / a native one", lambda: taken(ours, PYTHON),
                 lambda: taken(ours, NATIVE), 11, 1.2)
    peer: Command = [py_spy(), "record", "--native", "-r", "999", "-o", "spy.svg", "--"]
    yield paired("time taken from a Python target / py-spy record --native",
                 lambda: taken(ours, PYTHON), lambda: taken(peer, PYTHON), 5, 0.5)
