"""Writes Perfetto traces of any size, with the mixes of packets that real phones produce."""
import random
from pathlib import Path
from typing import Union

CPUS = 8
BLOCK_BITS = 28
# Every timestamp of a block ends in the same three bytes, so a later block is one replacement away.
FIRST_BLOCK = 0x1EFDF7

# Events of each kind per hundred, after traces of Android 12 in either encoding of sched events.
MIXES = {
    "plain": {"switch": 37, "waking": 22, "other": 41},
    "compact": {"switch": 18, "waking": 13, "print": 21, "frequency": 2, "other": 46},
}


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def message(*fields: tuple[int, Union[int, bytes]]) -> bytes:
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def name_of(tid: int) -> bytes:
    return b"binder:%d_2" % tid


def deltas(times: list[int]) -> bytes:
    return b"".join(varint(later - earlier) for earlier, later in zip([0, *times], times))


def compact_sched(switches: list[tuple[int, int]], wakings: list[tuple[int, int]]) -> bytes:
    tids = sorted({tid for _, tid in switches + wakings})

    def columns(events: list[tuple[int, int]], *numbers: int) -> bytes:
        return message(*zip(numbers, [
            deltas([time for time, _ in events]), b"\x01" * len(events),
            b"".join(varint(tid) for _, tid in events), b"\x78" * len(events),
            b"".join(varint(tids.index(tid)) for _, tid in events)]))

    return (message(*((5, name_of(tid)) for tid in tids)) + columns(switches, 1, 2, 3, 4, 6)
            + columns(wakings, 7, 9, 8, 10, 11))


def bundle(rng: random.Random, mix: str, cpu: int, times: list[int]) -> bytes:
    """Starts and ends with the CPU idle, so that bundles can follow each other."""
    kinds = rng.choices(list(MIXES[mix]), list(MIXES[mix].values()), k=len(times) - 1)
    events = []
    packed: dict[str, list[tuple[int, int]]] = {"switch": [], "waking": []}
    running = 0
    for time, kind in zip(times, [*kinds, "switch"]):
        tid = 0 if time == times[-1] else 1000 + int(rng.paretovariate(0.5)) % 800
        content = {
            "switch": (4, message((1, name_of(running)), (2, running), (3, 120), (4, 1),
                                  (5, name_of(tid)), (6, tid), (7, 120))),
            "waking": (20, message((1, name_of(tid)), (2, tid), (3, 120), (4, 1), (5, cpu))),
            "print": (3, message((2, b"B|%d|Choreographer#doFrame\n" % (running // 10 * 10)))),
            "frequency": (11, message((1, rng.randrange(300, 2800) * 1000), (2, cpu))),
            "other": (313, message((1, 1), (2, rng.randrange(1 << 28)), (4, 1 << 30))),
        }[kind]
        if mix == "compact" and kind in packed:
            packed[kind].append((time, tid))
        else:
            events.append(message((2, message((1, time), (2, running), content))))
        running = tid if kind == "switch" else running
    if mix == "compact":
        events.append(message((4, compact_sched(packed["switch"], packed["waking"]))))
    return message((1, message((1, message((1, cpu)) + b"".join(events)), (10, 2))))


def block(mix: str) -> bytes:
    rng = random.Random(1)
    start = FIRST_BLOCK << BLOCK_BITS
    tree = message(*((1, message((1, pid), (2, 1), (3, b"com.example.app%d" % pid)))
                     for pid in range(1000, 1800, 10)),
                   *((2, message((1, tid), (3, tid // 10 * 10))) for tid in range(1000, 1800)))
    packets = [message((1, message((8, start), (2, tree))))]
    for cpu in range(CPUS):
        times = sorted(start + offset for offset in rng.sample(range(1 << BLOCK_BITS), 2400))
        packets += [bundle(rng, mix, cpu, times[i:i + 200]) for i in range(0, len(times), 200)]
    return b"".join(packets)


def write(path: Path, mix: str, size: int) -> None:
    first = block(mix)
    with path.open("wb") as out:
        for number in range(round(size / len(first))):
            out.write(first.replace(varint(FIRST_BLOCK), varint(FIRST_BLOCK + number)))
