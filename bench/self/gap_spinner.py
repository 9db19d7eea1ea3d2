"""gap_spinner.py SECONDS: as gap_spinner.c, on one thread, twenty Python calls deep."""
import sys
import time

LEAST_GAP_NS = 1000
MOST_GAP_NS = 1_000_000


def spin(duration_ns: float, depth: int) -> float:
    if depth:
        return spin(duration_ns, depth - 1)
    taken = counted = 0
    last = time.monotonic_ns()
    while counted < duration_ns:
        now = time.monotonic_ns()
        gap, last = now - last, now
        if gap <= MOST_GAP_NS:
            counted += gap
            taken += gap if gap > LEAST_GAP_NS else 0
    return taken / counted


if __name__ == "__main__":
    print(f"{spin(float(sys.argv[1]) * 1e9, 20):.6f}")
