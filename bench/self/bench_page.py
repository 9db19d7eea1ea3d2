"""The page of a compiler's profile in Chromium, beside speedscope and the first release's page."""
import base64
import json
import statistics
from pathlib import Path
from typing import Iterator

from measure import (COMPILE_REGEX, FIRST_RELEASE, HOTPROF, ROOT, Command, Result, first_release,
                     output, paired, record, seconds)

SAMPLES = 25_000
TRIED_HZ = 4000
TWO_FRAMES_MS = 2000 / 60


def writing(name: str) -> Command:
    return [HOTPROF, "report", "--db", f"{name}.db", "-o", f"{name}.html"]


def write_for_speedscope() -> None:
    """As a script, which is how its own command opens a file."""
    output([HOTPROF, "report", "--db", "ours.db", "-o", "run.speedscope.json"])
    text = base64.b64encode(Path("run.speedscope.json").read_bytes()).decode()
    Path("run.js").write_text(f'speedscope.loadFileFromBase64("run.speedscope.json", "{text}")')


def run() -> Iterator[Result]:
    output([ROOT / "tests/browser/install.sh"])
    first = first_release()
    # Sampling lengthens the run, so the rate is found by trying one.
    tried = record(["-F", str(TRIED_HZ), *COMPILE_REGEX])["samples"]
    rate = ["-F", str(round(TRIED_HZ * 1.05 * SAMPLES / tried))]
    samples = record(["--db", "ours.db", *rate, *COMPILE_REGEX])["samples"]
    output([first, "record", "--db", "first.db", "-o", "first.html", *rate, *COMPILE_REGEX])
    ten_times = ["sh", "-c", 'for i in $(seq 10); do "$@"; done', "sh", *COMPILE_REGEX]
    more = record(["--db", "longer.db", *rate, *ten_times])["samples"]
    growth = round(more / samples, 1)

    yield paired(f"writing the page of {more} samples / of {samples}",
                 lambda: seconds(writing("longer")), lambda: seconds(writing("ours")), 5, growth)
    ours_mb, first_mb = (Path(f"{name}.html").stat().st_size / 1e6 for name in ("ours", "first"))
    yield Result(f"MB in the page of {samples} samples", ours_mb, 1.5,
                 f"{first_mb:.2f} at {FIRST_RELEASE}")

    write_for_speedscope()
    rounds = json.loads(output(["node", ROOT / "bench/self/page_timer.mjs", "ours.html",
                                "first.html", "longer.html", "run.js"]))

    def ratio(title: str, page: str, peer: str, limit: float) -> Result:
        ours, theirs = ((float(each[page]["opening"]) for each in rounds),
                        (float(each[peer]["opening"]) for each in rounds))
        return paired(title, lambda: next(ours), lambda: next(theirs), len(rounds), limit)

    yield ratio("opening the page / speedscope", "ours", "speedscope", 1)
    yield ratio(f"opening the page of {more} samples / of {samples}", "longer", "ours", growth)
    for action in "zooming", "inverting", "searching", "sorting":
        now, before = (statistics.median(each[name][action] for each in rounds)
                       for name in ("ours", "first"))
        yield Result(f"{action}, in ms", now, round(max(before / 4, TWO_FRAMES_MS), 1),
                     f"{before:.0f} at {FIRST_RELEASE}")
