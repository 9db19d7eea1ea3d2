#!/usr/bin/env python3
"""Runs `hotprof collect` at every level on a simulated CPU, and checks each value against the
vendor's formula. Usage: simulated.py REFERENCE CPU [--every-setting]
"""
import itertools
import json
import math
import random
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import vendor

MODELS = {"adl": {"cpu_core": "adl", "cpu_atom": "adl-e"}, "cloud-spr": {"cpu": "spr"}}
ANY_THREAD = 1 << 21
SAME_COUNT = {(0x1A4, 0): (0x400, 0), (0x13C, 0): (0x300, 0), (0x1C0, 0): (0xC0, 0)}
STAND_INS = ("TOPDOWN.SLOTS_P IDQ_BUBBLES.CORE IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE "
             "TOPDOWN.BACKEND_BOUND_SLOTS TOPDOWN.BR_MISPREDICT_SLOTS TOPDOWN.MEMORY_BOUND_SLOTS "
             "UOPS_RETIRED.HEAVY CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE CPU_CLK_UNHALTED.REF_XCLK")
SCRIPT = """for level in 1 2 3 4 5 6; do
    hotprof collect --no-store --json -o $level.json -l $level -- \
        sh -c 'taskset -c 0 true && taskset -c 1 true' || exit
done"""


class Setting(NamedTuple):
    smt: bool
    watchdog: bool
    paranoid: bool

    def options(self) -> list[str]:
        return ["--smt", "on" if self.smt else "off", "--nmi-watchdog", str(int(self.watchdog)),
                *["--paranoid", "2"] * self.paranoid]


def random_rates(truth: vendor.Vendor) -> dict[str, float]:
    """They are huge, so that the counts of a few milliseconds are not rounded."""
    names = truth.inputs() - vendor.MACHINE | set(STAND_INS.split()) & truth.events.keys()
    rates = {}
    for name in names:
        if not name.endswith((":retire_latency", ":percore")):
            encoding = truth.encoding(name)
            dice = random.Random(str(SAME_COUNT.get(encoding, encoding)))
            busy = encoding[0] & 0xFF in (0, 0x3C, 0x76, 0xA4)
            rates[name] = 1e12 * 10 ** (dice.uniform(1.5, 2) if busy else dice.uniform(0, 1.5))
    return rates


def simulator_key(name: str) -> str:
    return name.split(":")[0] if name.upper().endswith((":SUP", ":USER")) else name


def countable(truth: vendor.Vendor, rates: dict[str, float], cpu: str,
              setting: Setting) -> dict[str, float]:
    """The rates that can be had, with Intel's substitutes for those that cannot."""
    x = {name: rate for name, rate in rates.items()
         if not (cpu == "cloud-spr" and truth.encoding(name)[1])
         and not (setting.paranoid and name.upper().endswith(":SUP"))
         and not (setting.paranoid and truth.encoding(name)[0] & ANY_THREAD)}
    if cpu == "skx":
        alone = x["CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE"] / x["CPU_CLK_UNHALTED.REF_XCLK"]
        x["CPU_CLK_UNHALTED.THREAD_ANY"] = x["CPU_CLK_UNHALTED.THREAD"] * (1 + alone)
        x.setdefault("INT_MISC.RECOVERY_CYCLES_ANY", 2 * x["INT_MISC.RECOVERY_CYCLES"])
    if cpu == "cloud-spr":
        slots = {"FRONTEND_BOUND": x["IDQ_BUBBLES.CORE"], "RETIRING": x["UOPS_RETIRED.SLOTS"],
                 "BACKEND_BOUND": x["TOPDOWN.BACKEND_BOUND_SLOTS"]}
        slots.update(BAD_SPECULATION=x["TOPDOWN.SLOTS_P"] - sum(slots.values()),
                     FETCH_LATENCY=6 * x["IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE"],
                     BRANCH_MISPREDICTS=x["TOPDOWN.BR_MISPREDICT_SLOTS"],
                     MEMORY_BOUND=x["TOPDOWN.MEMORY_BOUND_SLOTS"],
                     HEAVY_OPERATIONS=x["UOPS_RETIRED.HEAVY"])
        x.update({f"PERF_METRICS.{name}": rate for name, rate in slots.items()})
    return x


def machine(deepest: dict[str, Any], setting: Setting) -> dict[str, float]:
    """Only hotprof knows for how long it measured, and how fast this machine's TSC runs."""
    got = {row["name"]: row["value"] for tree in (deepest, *deepest.get("other_cores", []))
           for row in tree["metrics"] if tree["pmu"] != "cpu_atom"}
    if "Info_System_Time" not in got:
        return {}
    gigahertz = got["Info_System_Core_Frequency"] / got["Info_System_Turbo_Utilization"]
    assert 0.5 < gigahertz < 7, gigahertz
    cpus = got["Info_System_CPUs_Utilized"] / got["Info_System_CPU_Utilization"]
    return {"SMT_ON": setting.smt, "MILLISECONDS": got["Info_System_Time"] * 1000,
            "TSC_TICKS": got["Info_System_Time"] * gigahertz * 1e9, "CPU_COUNT": round(cpus)}


def check_tree(truth: vendor.Vendor, tree: dict[str, Any], level: int,
               inputs: dict[str, float]) -> int:
    assert tree["counted_pct"] > 0, "a group never ran"
    wanted = {name for name, metric in truth.metrics.items()
              if (truth.path(name).count(".") < level if metric.unit else level == 6)}
    assert {row["name"] for row in tree["metrics"]} == wanted
    expected = truth.values(inputs)
    for row in tree["metrics"]:
        value = expected[row["name"]]
        if value is None:
            assert row["value"] is None and row["reason"], row
        else:
            assert row["value"] is not None and math.isclose(
                row["value"], value, rel_tol=0.005, abs_tol=0.01), (row, value)
    return len(wanted)


def main() -> None:
    reference, cpu = Path(sys.argv[1]), sys.argv[2]
    truths = {pmu: vendor.load(reference, model)
              for pmu, model in MODELS.get(cpu, {"cpu": cpu}).items()}
    rates = {pmu: random_rates(truth) for pmu, truth in truths.items()}
    Path("counts.json").write_text(json.dumps({
        f"{pmu}/{simulator_key(name)}": rate
        for pmu in truths for name, rate in rates[pmu].items()
        if not (cpu == "cloud-spr" and name.startswith("PERF_METRICS"))}))

    checked = 0
    for setting in itertools.starmap(Setting, itertools.product((True, False), repeat=3)):
        if sum(setting) % 2 and "--every-setting" not in sys.argv:
            continue  # the other four have every pair of choices
        subprocess.run([str(reference / "pmusim/pmusim"), "--cpu", cpu, "--counts", "counts.json",
                        "--log", "log", *setting.options(), "--", "sh", "-c", SCRIPT], check=True)
        for opened in map(json.loads, Path("log").read_text().splitlines()):
            assert opened["event"] != "unknown" and opened["result"] != "EINVAL", opened
        results = [json.loads(Path(f"{level}.json").read_text()) for level in range(1, 7)]
        for level, result in enumerate(results, 1):
            print(setting, "level", level, file=sys.stderr)
            assert result["user_only"] == setting.paranoid
            trees = [result, *result.get("other_cores", [])]
            assert {tree["pmu"] for tree in trees} == truths.keys()
            for tree in trees:
                truth = truths[tree["pmu"]]
                counts = {name: rate * tree["core_seconds"] for name, rate in
                          countable(truth, rates[tree["pmu"]], cpu, setting).items()}
                checked += check_tree(truth, tree, level, {
                    **counts, **truth.latencies, **machine(results[-1], setting)})
    print(checked)


if __name__ == "__main__":
    main()
