"""How many samples the threads that empty the rings can take, from made-up rings of 512 CPUs."""
import statistics
from typing import Iterator

from measure import BUILD, Result, output

STACK_BYTES = 9200  # the mean of what the kernel copies of g++ -O2 on regex.cpp
NEEDED_A_SECOND = 512 * 999


def nanoseconds(threads: int) -> list[float]:
    """For each sample: of a pass, of its serial part, and of ordering and freeing its batch."""
    return list(map(float, output([BUILD / "self_drain", str(threads), str(STACK_BYTES)]).split()))


def run() -> Iterator[Result]:
    runs = [nanoseconds(1) + nanoseconds(2) for _ in range(5)]
    one, _, _, two, serial, later = (float(statistics.median(side)) for side in zip(*runs))
    yield Result("samples a second that two drain threads take", 1e9 / two, NEEDED_A_SECOND,
                 f"{one / two:.2f} times the {1e9 / one:.0f} of one", higher_is_better=True)
    yield Result("nanoseconds of each sample that stay serial in the drain", serial,
                 1e9 / NEEDED_A_SECOND / 10,
                 f"and {later:.0f} to order and free it, on the analysis thread")
