"""shares.py ROUNDS: `parse` takes 50 parts, `encode` 30 (in C) and `Report.tally` 20."""
import json
import sys
import time

DOCUMENT = [{"id": i, "tags": ["a", str(i)]} for i in range(80)]


def parse(end):
    while time.thread_time() < end:
        total = 0
        for i in range(400):
            total += i * i % 7 * i % 5 * i % 3  # HOT


def encode(end):
    while time.thread_time() < end:
        json.dumps(DOCUMENT)


class Report:
    @staticmethod
    def tally(end):
        while time.thread_time() < end:
            counts = {}
            for i in range(400):
                counts[i & 63] = counts.get(i & 63, 0) + 1


def main():
    print("ready", flush=True)
    start = time.thread_time()
    for turn in range(int(sys.argv[1])):
        parse(start + 0.0107 * (turn + 0.5))
        encode(start + 0.0107 * (turn + 0.8))
        Report.tally(start + 0.0107 * (turn + 1))


main()
