"""Intel's event lists, and the lines that encode their events."""
import gzip
import json
import re
from pathlib import Path
from typing import Any

PERF_METRICS = ("RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND HEAVY_OPERATIONS "
                "BRANCH_MISPREDICTS FETCH_LATENCY MEMORY_BOUND").split()
REGISTERS = {"0x1a6": "offcore", "0x1a7": "offcore", "0x3f6": "latency", "0x3f7": "frontend"}
SHIFTS = {"u": 8, "e": 18, "i": 23, "c": 24, "eq": 36}
SCOPES = {"sup": "kernel", "user": "user", "percore": "siblings"}


def load(path: Path) -> Any:
    if path.exists():
        return json.loads(path.read_bytes())
    return json.loads(gzip.decompress(Path(f"{path}.gz").read_bytes()))


def first_number(event: dict[str, str], key: str) -> int:
    return int(event.get(key, "0").split(",")[0], 0)


class Events:
    def __init__(self, path: Path) -> None:
        self.by_name: dict[str, dict[str, str]] = {
            event["EventName"]: event for event in load(path)["Events"]}

    def __contains__(self, name: str) -> bool:
        return name.startswith("PERF_METRICS.") or name.split(":")[0] in self.by_name

    def counters(self) -> str:
        """How many general counters there are with SMT and, if that differs, without."""
        counts = {1 + max(int(event.get(key, event["Counter"]).split(",")[-1])
                          for event in self.by_name.values() if event["Counter"][0].isdigit())
                  for key in ("Counter", "CounterHTOff")}
        return " ".join(map(str, sorted(counts)))

    def line(self, name: str) -> str:
        base, *suffixes = name.split(":")
        if base.startswith("PERF_METRICS."):
            return f"event {name} {0x8000 + (PERF_METRICS.index(base[13:]) << 8):#x} metric"
        event, words = self.by_name[base], []
        if event["Counter"].startswith("Fixed"):
            words.append(f"fixed={event['Counter'][-1]}")
            # Linux knows these by the code of the general event that counts the same.
            twin = base.replace("THREAD_ANY", "THREAD_P_ANY") if "_ANY" in base else base + "_P"
            if event["Counter"][-1] not in "23":
                event = self.by_name.get(twin, event)
        allowed = event.get("CounterHTOff", event["Counter"]).replace(" ", "")
        if allowed[0].isdigit():
            numbers = [int(counter) for counter in allowed.split(",")]
            span = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[-1] + 1))
            words.insert(0, f"on={numbers[0]}-{numbers[-1]}" if span else f"on={allowed}")

        config = sum(first_number(event, key) << shift for key, shift in (
            ("EventCode", 0), ("UMask", 8), ("EdgeDetect", 18), ("AnyThread", 21), ("Invert", 23),
            ("CounterMask", 24), ("Equal", 36), ("UMaskExt", 40)))
        extra = first_number(event, "MSRValue")
        for suffix in suffixes:
            if suffix.lower() in SCOPES:
                words.append(SCOPES[suffix.lower()])
            elif suffix.startswith("ocr_msr_val="):
                extra = int(suffix[12:], 0)
            elif match := re.fullmatch(r"(eq|[ueic])(\w+)", suffix):
                shift, mask = SHIFTS[match[1]], 0xFF if match[1] in "uc" else 1
                config = config & ~(mask << shift) | int(match[2], 0) << shift
            else:
                raise ValueError(f"unknown suffix in {name}")
        if extra:
            register = REGISTERS.get(event["MSRIndex"].lower().split(",")[0], "offcore")
            words.append(f"{register}={extra:#x}")
        if event.get("TakenAlone") == "1":
            words.append("alone")
        if base == "CPU_CLK_UNHALTED.THREAD_ANY":
            words.append("system")  # halving it is right only when both siblings are counted
        return " ".join([f"event {name} {config:#x}", *words])
