#!/usr/bin/env python3
"""Prints what a model must hold, as JSON. Usage: cases.py REFERENCE MODEL [EVENT...]

The events are those to give encodings of.
"""
import json
import random
import sys
from pathlib import Path
from typing import Any

import vendor

CASES = 24


def random_case(truth: vendor.Vendor, seed: int) -> dict[str, Any]:
    """Counts of like size take other branches of min, max and if than counts of all sizes do."""
    dice = random.Random(seed)
    spread, zeros = (1, 3, 6)[seed % 3], 0.05 * (seed % 4 == 3)
    inputs = {}
    for name in sorted(truth.inputs()):
        count = 0 if dice.random() < zeros else round(10 ** (10 - dice.uniform(0, spread)))
        inputs[name] = dice.uniform(0, 300) if name.endswith(":retire_latency") else count
    inputs.update(SMT_ON=seed % 2, CPU_COUNT=dice.randint(1, 256),
                  MILLISECONDS=dice.uniform(1, 1e5), TSC_TICKS=dice.uniform(1e6, 1e11))
    if "ls_not_halted_cyc" in inputs:  # for no cycles perf prints zeros, and hotprof nothing
        inputs["ls_not_halted_cyc"] += 1
    values = truth.values(inputs)
    known = {name: value for name, value in values.items() if value is not None}
    return {"inputs": inputs, "values": values, "over": {
        name: vendor.run(metric.threshold, known)
        for name, metric in truth.metrics.items() if metric.threshold}}


def main() -> None:
    truth = vendor.load(Path(sys.argv[1]), sys.argv[2])
    print(json.dumps({
        "metrics": {name: {"path": truth.path(name), "unit": metric.unit,
                           "has_threshold": bool(metric.threshold)}
                    for name, metric in truth.metrics.items()},
        "encodings": {name: "{:#x} {:#x}".format(*truth.encoding(name)) for name in sys.argv[3:]},
        "latencies": truth.latencies,
        "cases": [random_case(truth, seed) for seed in range(CASES)],
    }))


if __name__ == "__main__":
    main()
