"""The vendors' metrics and encodings, read straight from their files and evaluated by Python.

It shares no code with the converter or with hotprof.
"""
import csv
import gzip
import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, Callable, Optional

INTEL = {  # model -> its event list, and its column in the E-core sheet if it has one
    "skl": "SKL skylake", "skx": "SKX skylakex", "clx": "CLX cascadelakex", "icl": "ICL icelake",
    "tgl": "TGL tigerlake", "icx": "ICX icelakex", "spr": "SPR sapphirerapids",
    "emr": "EMR emeraldrapids", "gnr": "GNR graniterapids", "srf": "SRF sierraforest",
    "adl": "ADL alderlake_goldencove", "adl-e": "ADL alderlake_gracemont GRT",
    "mtl": "MTL meteorlake_redwoodcove", "mtl-e": "MTL meteorlake_crestmont CMT",
    "lnl": "LNL lunarlake_lioncove", "lnl-e": "LNL lunarlake_skymont LNL-SKT",
    "arl": "ARL arrowlake_lioncove", "arl-e": "ARL arrowlake_skymont ARL-SKT",
    "arl-lp": "ARL arrowlake_crestmont CMT",
}
AMD_NODES = {
    "frontend_bound": "Frontend_Bound", "bad_speculation": "Bad_Speculation",
    "backend_bound": "Backend_Bound", "retiring": "Retiring", "smt_contention": "SMT_Contention",
    "latency": "Fetch_Latency", "bandwidth": "Fetch_Bandwidth", "memory": "Memory_Bound",
    "cpu": "Core_Bound", "mispredicts": "Branch_Mispredicts", "restarts": "Machine_Clears",
    "fastpath": "Light_Operations", "microcode": "Heavy_Operations",
}
# What Linux calls the events that Intel lists with made-up codes, or not at all.
KERNEL_CODES = {
    "INST_RETIRED.ANY": 0xC0, "CPU_CLK_UNHALTED.THREAD": 0x3C, "CPU_CLK_UNHALTED.CORE": 0x3C,
    "CPU_CLK_UNHALTED.THREAD_ANY": 0x20003C,
    **{f"PERF_METRICS.{name}": 0x8000 + 0x100 * i for i, name in enumerate(
        "RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND HEAVY_OPERATIONS "
        "BRANCH_MISPREDICTS FETCH_LATENCY MEMORY_BOUND".split())},
}
CONSTANTS = {
    "HYPERTHREADING_ON": "SMT_ON", "THREADS_PER_CORE": "SMT_ON", "SYSTEM_TSC_FREQ": "TSC_TICKS",
    "TSC": "TSC_TICKS", "DURATIONTIMEINMILLISECONDS": "MILLISECONDS",
    "DurationTimeInMilliSeconds": "MILLISECONDS",
    "system.sockets[0].cpus.count * system.socket_count": "CPU_COUNT",
}
MACHINE = set(CONSTANTS.values())


@cache
def compiled(text: str) -> CodeType:
    code: CodeType = compile(text.strip(), "formula", "eval")
    return code


def run(text: str, inputs: dict[str, float]) -> Optional[float]:
    """Inputs appear in the text as x["NAME"]. None if one is absent, or for a division by 0."""
    try:
        return float(eval(compiled(text), {
            "x": inputs, "d_ratio": lambda a, b: a / b if b else 0.0}))
    except (KeyError, ZeroDivisionError):
        return None


@dataclass
class Metric:
    formula: str
    unit: Optional[str] = None  # None outside the tree
    parent: str = ""
    threshold: str = ""


@dataclass
class Vendor:
    metrics: dict[str, Metric] = field(default_factory=dict)
    events: dict[str, dict[str, str]] = field(default_factory=dict)
    latencies: dict[str, float] = field(default_factory=dict)

    def path(self, name: str) -> str:
        parent = self.metrics[name].parent
        return f"{self.path(parent)}.{name}" if parent else name

    def inputs(self) -> set[str]:
        return {name for metric in self.metrics.values() for name in inputs_of(metric.formula)}

    def values(self, inputs: dict[str, float]) -> dict[str, Optional[float]]:
        return {name: run(metric.formula, inputs) for name, metric in self.metrics.items()}

    def knows(self, name: str) -> bool:
        return name in MACHINE or name in KERNEL_CODES or name.split(":")[0] in self.events

    def encoding(self, name: str) -> tuple[int, int]:
        base, *suffixes = name.split(":")
        if base in KERNEL_CODES and not suffixes:
            return KERNEL_CODES[base], 0
        event = self.events[base]
        if event.get("Counter", "")[-9:] in ("counter 4", "counter 5", "counter 6"):
            event = self.events[base + "_P"]
        fields = {key: int(event.get(key, "0").split(",")[0], 0) for key in (
            "EventCode UMask EdgeDetect AnyThread Invert CounterMask Equal UMaskExt MSRValue"
        ).split()}
        for suffix in suffixes:
            for prefix, key in (("ocr_msr_val=", "MSRValue"), ("eq", "Equal"), ("e", "EdgeDetect"),
                                ("i", "Invert"), ("c", "CounterMask"), ("u", "UMask")):
                if re.fullmatch(prefix + r"\d\w*", suffix):
                    fields[key] = int(suffix[len(prefix):], 0)
        code = fields["EventCode"]
        config = KERNEL_CODES.get(base, code % 256 + code // 256 * 2**32 + fields["UMask"] * 2**8)
        return (config + fields["EdgeDetect"] * 2**18 + fields["AnyThread"] * 2**21
                + fields["Invert"] * 2**23 + fields["CounterMask"] * 2**24
                + fields["Equal"] * 2**36 + fields["UMaskExt"] * 2**40), fields["MSRValue"]


def inputs_of(formula: str) -> list[str]:
    return re.findall(r'x\["(.*?)"\]', formula)


def reference(name: str) -> str:
    name = CONSTANTS.get(name, name).removesuffix(":perf_metrics")
    return name if name.isdigit() else f'x["{name}"]'


def substitute(text: str, meaning: Callable[[str], str]) -> str:
    return re.sub(r"(?<![\w.])(?!(?:if|else|min|max|d_ratio)\b)#?[A-Za-z_][\w.:]*",
                  lambda match: meaning(match[0]), text)


def read_json(path: Path) -> Any:
    return json.load(gzip.open(path) if path.suffix == ".gz" else path.open())


def json_metrics(path: Path) -> dict[str, Metric]:
    rows = read_json(path)["Metrics"]
    current = {row["LegacyName"]: row["MetricName"] for row in rows}
    metrics = {}
    for row in rows:
        name = row["MetricName"]
        if row["Category"] != "TMA" or name[0].islower():
            continue
        aliases = {part["Alias"]: part["Name"] for part in row["Events"] + row["Constants"]}
        in_tree = not name.startswith(("Info_", "Bottleneck_"))
        threshold = row.get("Threshold", {}).get("BaseFormula")
        scale = ""
        if threshold is None:  # Sierra Forest's are fractions
            threshold, scale = row.get("Threshold", {}).get("Formula", ""), " / 100" * in_tree
        threshold = re.sub(r"metric_TMA_[\w.]+(\(%\))?",
                           lambda match: reference(current[match[0]]) + scale, threshold)
        metrics[name] = Metric(
            substitute(row["Formula"].replace("> =", ">="),
                       lambda alias: reference(aliases.get(alias, alias))),
            row["CountDomain"] if in_tree else None, row.get("ParentCategory", ""),
            re.sub(r"\|+", " or ", re.sub("&+", " and ", threshold)))
    return metrics


def sheet_metrics(path: Path, column: str) -> dict[str, Metric]:
    header, *rows = list(csv.reader(path.open(encoding="utf-8-sig")))[2:]
    at = header.index(column)
    named = {"".join(row[1:4]): row[at] for row in rows if row[at] and "Info" not in row[0]}

    def expand(name: str) -> str:
        return f"({substitute(named[name], expand)})" if name in named else reference(name)

    metrics, path_so_far = {}, [""] * 4
    for row in rows:
        name, limit = "".join(row[1:4]), row[-1]
        if row[0] in (".", "Aux") or row[at] == "#NA":
            continue
        formula = substitute(row[at], expand)
        if row[0].startswith("Info"):
            name = re.sub(r"\W+", "_", f"{row[0]} {name.replace('%_', '')}")
            metrics[name] = Metric(formula, threshold=re.sub(
                "(?=[<>])", reference(name), limit.replace("|", "or")))
            continue
        level = row.index(name)
        path_so_far[level] = name
        parent = path_so_far[level - 1]
        threshold = f"{reference(name)} / 100 {limit}"
        if parent:
            threshold = threshold.replace("& P", f"and {metrics[parent].threshold}")
        metrics[name] = Metric(f"100 * ({formula})", "Slots", parent, threshold)
    return metrics


def intel(folder: Path, model: str) -> Vendor:
    short, core, *column = INTEL[model].split()
    events = read_json(next(folder.glob(f"{short}/events/{core}_core.json*")))["Events"]
    vendor = Vendor(events={event["EventName"]: event for event in events})
    found = (sheet_metrics(folder / "E-core_TMA_Metrics.csv", column[0]) if column
             else json_metrics(next(folder.glob(f"{short}/metrics/*_metrics*"))))
    vendor.metrics = {name: metric for name, metric in found.items()
                      if metric.unit or all(map(vendor.knows, inputs_of(metric.formula)))}
    if model == "icx":  # its file gives these no parent; Intel's TMA sheet does
        for name in "MEM_Bandwidth", "MEM_Latency":
            vendor.metrics[name].parent = "L3_Miss_Bound"
    for path in folder.glob(f"{short}/metrics/*latency.json"):
        vendor.latencies = {f"{name}:retire_latency": figures["MEAN"]
                            for name, figures in read_json(path)["Data"].items()}
    return vendor


def amd_name(name: str) -> str:
    return AMD_NODES.get(name) or AMD_NODES[name.split("_")[-1]]


def estimate(model: str) -> dict[str, str]:
    """What the reference data's README proposes for Zen 2 and 3."""
    kind = "de_dis_cops_from_decoder.disp_op_type.any"
    retired, dispatched = (("ex_ret_cops", "de_dis_uops_from_decoder") if model == "zen2" else
                           ("ex_ret_ops", f"{kind}_integer_dispatch + {kind}_fp_dispatch"))
    return {"retiring": f"{retired} / 6 / ls_not_halted_cyc",
            "bad_speculation": f"max(0, ({dispatched} - {retired}) / 6 / ls_not_halted_cyc)",
            "frontend_bound": "de_dis_uop_queue_empty_di0 / ls_not_halted_cyc",
            "backend_bound": "max(0, 1 - retiring - bad_speculation - frontend_bound)"}


def amd(folder: Path, model: str) -> Vendor:
    rows = [row for path in folder.glob(f"amd{model}/*.json") for row in read_json(path)]
    vendor = Vendor(events={row["EventName"]: row for row in rows if "EventCode" in row})
    formulas = estimate(model) if model < "zen4" else {
        row["MetricName"]: re.sub(r"cpu@(.*?)\\,cmask\\=0x(.)@", r"\1:c\2", row["MetricExpr"])
        for row in read_json(folder / f"amd{model}/pipeline.json")}

    def expand(name: str) -> str:
        return f"({substitute(formulas[name], expand)})" if name in formulas else reference(name)

    for name in formulas.keys() - {"total_dispatch_slots"}:
        parents = [other for other in formulas if name.startswith(other + "_")]
        vendor.metrics[amd_name(name)] = Metric(
            f"100 * {expand(name)}", "Slots", amd_name(parents[0]) if parents else "")
    return vendor


def load(reference_folder: Path, model: str) -> Vendor:
    if model in INTEL:
        return intel(reference_folder / "pmu/intel", model)
    return amd(reference_folder / "pmu/amd", model)
