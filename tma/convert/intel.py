"""Models from Intel's perfmon repository."""
import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any, Iterator, Optional

from formula import Term, addends, is_number, leaves, number, parse, subterms
from intel_events import Events, load
from model import MACHINE, Metric, Model

# name, title, what it extends, event list, column of the E-core sheet if it has no metrics file
CORES = [
    ("skl", "Skylake to Comet Lake", "", "SKL/events/skylake", ""),
    ("skx", "Skylake server", "skl", "SKX/events/skylakex", ""),
    ("clx", "Cascade Lake", "skx", "CLX/events/cascadelakex", ""),
    ("icl", "Ice Lake", "skl", "ICL/events/icelake", ""),
    ("tgl", "Tiger Lake", "icl", "TGL/events/tigerlake", ""),
    ("icx", "Ice Lake server", "icl", "ICX/events/icelakex", ""),
    ("spr", "Sapphire Rapids", "icx", "SPR/events/sapphirerapids", ""),
    ("emr", "Emerald Rapids", "spr", "EMR/events/emeraldrapids", ""),
    ("gnr", "Granite Rapids", "emr", "GNR/events/graniterapids", ""),
    ("adl", "Alder and Raptor Lake P-core", "spr", "ADL/events/alderlake_goldencove", ""),
    ("mtl", "Meteor Lake P-core", "gnr", "MTL/events/meteorlake_redwoodcove", ""),
    ("lnl", "Lunar Lake P-core", "mtl", "LNL/events/lunarlake_lioncove", ""),
    ("arl", "Arrow Lake P-core", "lnl", "ARL/events/arrowlake_lioncove", ""),
    ("adl-e", "Alder and Raptor Lake E-core", "", "ADL/events/alderlake_gracemont", "GRT"),
    ("mtl-e", "Meteor Lake E-core", "adl-e", "MTL/events/meteorlake_crestmont", "CMT"),
    ("lnl-e", "Lunar Lake E-core", "mtl-e", "LNL/events/lunarlake_skymont", "LNL-SKT"),
    ("arl-e", "Arrow Lake E-core", "lnl-e", "ARL/events/arrowlake_skymont", "ARL-SKT"),
    ("arl-lp", "Arrow Lake low-power E-core", "mtl-e", "ARL/events/arrowlake_crestmont", "CMT"),
    ("srf", "Sierra Forest", "mtl-e", "SRF/events/sierraforest", ""),
]
# With its E-cores turned off, a hybrid processor has one PMU, named cpu.
PMUS = {"": "cpu", "Core": "cpu_core,cpu", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}
CONSTANTS = {
    "HYPERTHREADING_ON": "SMT_ON",
    "DURATIONTIMEINMILLISECONDS": "MILLISECONDS",
    "DurationTimeInMilliSeconds": "MILLISECONDS",
    "SYSTEM_TSC_FREQ": "TSC_TICKS",
    "TSC": "TSC_TICKS",
    "system.sockets[0].cpus.count * system.socket_count": "CPU_COUNT",
    "TOPDOWN.SLOTS:perf_metrics": "TOPDOWN.SLOTS",
}
UNITS = {"Scaled_Slots": "% Scaled_Slots", "GB/sec": "GB/s", "Seconds": "s",
         "NanoSeconds": "ns", "Clocks_Latency": "cycles"}
ROOTS = ("Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring")
METRICS_SUM = ("PERF_METRICS.FRONTEND_BOUND + PERF_METRICS.BAD_SPECULATION"
               " + PERF_METRICS.RETIRING + PERF_METRICS.BACKEND_BOUND")

# The branches of Intel's TMA sheet for want of the metrics register, restated for single events,
# and for want of any-thread counting. Of several, the first whose events exist is taken.
FALLBACKS = [
    ("TOPDOWN.SLOTS", "TOPDOWN.SLOTS_P"),
    ("metrics_sum", "TOPDOWN.SLOTS_P"),
    ("PERF_METRICS.FRONTEND_BOUND", "IDQ_BUBBLES.CORE"),
    ("PERF_METRICS.FRONTEND_BOUND", "IDQ_UOPS_NOT_DELIVERED.CORE"),
    ("PERF_METRICS.BACKEND_BOUND", "TOPDOWN.BACKEND_BOUND_SLOTS"),
    ("PERF_METRICS.RETIRING", "UOPS_RETIRED.SLOTS"),
    ("PERF_METRICS.BAD_SPECULATION", "max(TOPDOWN.SLOTS_P - (PERF_METRICS.FRONTEND_BOUND"
     " + PERF_METRICS.BACKEND_BOUND + PERF_METRICS.RETIRING), 0)"),
    ("PERF_METRICS.FETCH_LATENCY",
     "TOPDOWN.SLOTS_P * IDQ_BUBBLES.FETCH_LATENCY / CPU_CLK_UNHALTED.THREAD"),
    ("PERF_METRICS.FETCH_LATENCY", "6 * IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE"),
    ("PERF_METRICS.BRANCH_MISPREDICTS", "TOPDOWN.BR_MISPREDICT_SLOTS"),
    ("PERF_METRICS.MEMORY_BOUND", "TOPDOWN.MEMORY_BOUND_SLOTS"),
    ("PERF_METRICS.HEAVY_OPERATIONS", "UOPS_RETIRED.HEAVY"),
    ("CPU_CLK_UNHALTED.THREAD_ANY", "CPU_CLK_UNHALTED.THREAD"
     " * (1 + CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE / CPU_CLK_UNHALTED.REF_XCLK)"),
    # Ours: Intel halves this count to get one thread's, which the thread can count itself.
    ("INT_MISC.RECOVERY_CYCLES_ANY", "2 * INT_MISC.RECOVERY_CYCLES"),
]


def in_percent(threshold: Term) -> Term:
    if not threshold.operands:
        return number(float(threshold.head) * 100) if is_number(threshold) else threshold
    return Term(threshold.head, tuple(map(in_percent, threshold.operands)))


def json_threshold(entry: Any, names: dict[str, str]) -> Optional[Term]:
    threshold = entry.get("Threshold", {})
    text = threshold.get("Formula", "")
    if not text:
        return None
    if "ThresholdMetrics" in threshold:
        aliases = {part["Alias"]: names[part["Value"]] for part in threshold["ThresholdMetrics"]}
        return parse(text, lambda alias: Term(aliases[alias]))
    term = parse(re.sub(r"metric_TMA_[\w.]+(\(%\))?", lambda match: names[match[0]], text))
    return term if entry["MetricName"].startswith("Info_") else in_percent(term)


def json_metrics(path: Path, events: Events) -> Iterator[Metric]:
    entries = [entry for entry in load(path)["Metrics"]
               if entry["Category"] == "TMA" and not entry["MetricName"][0].islower()]
    names = {entry["LegacyName"]: entry["MetricName"] for entry in entries}
    latest = {0: ""}  # node by level, as Ice Lake server's file leaves out two parents
    for entry in entries:
        if not all(event["Name"] in events for event in entry["Events"]):
            continue  # it needs uncore counters
        aliases = {part["Alias"]: CONSTANTS.get(part["Name"], part["Name"])
                   for part in entry["Events"] + entry["Constants"]}
        formula = parse(entry["Formula"], lambda alias: Term(aliases[alias]))
        name, domain = entry["MetricName"], entry["CountDomain"]
        threshold = json_threshold(entry, names)
        if name in ROOTS or entry["Level"] > 1:
            latest[entry["Level"]] = name
            parent = entry.get("ParentCategory", latest[entry["Level"] - 1])
            assert formula.head == "*" and formula.operands[0] == number(100), name
            yield Metric(name, formula.operands[1], domain, parent, threshold)
        else:
            unit = "%" if entry["UnitOfMeasure"] == "percent" else UNITS.get(domain, "")
            yield Metric(name, formula, unit, None, threshold)


def sheet_metrics(path: Path, column: str) -> Iterator[Metric]:
    with path.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file.readlines()[2:]))
    levels = ("Level1", "Level2", "Level3")
    cells = {"".join(row[level] for level in levels): row[column] for row in rows
             if not row["Key"].startswith("Info")}

    def meaning(name: str) -> Term:
        return parse(cells[name], meaning) if cells.get(name) else Term(CONSTANTS.get(name, name))

    ancestors: list[Metric] = []
    for row in rows:
        if row["Key"] in (".", "Aux") or row[column] in ("", "#NA"):
            continue
        depth, leaf = next((i, row[level]) for i, level in enumerate(levels) if row[level])
        metric = Metric(leaf, parse(row[column], meaning), row["Count Domain"])
        if row["Key"].startswith("Info"):
            metric.name = f"{row['Key'].strip().replace('.', '_')}_{leaf.removeprefix('%_')}"
            metric.unit = "%" if row[column].startswith("100 *") else ""
        else:
            ancestors[depth:] = [metric]
            metric.parent = ancestors[depth - 1].name if depth else ""
        if row["Threshold"]:
            own = re.sub("([<>])", rf"{metric.name} \1", row["Threshold"].replace("& P", ""))
            metric.threshold = parse(own) if metric.parent is None else in_percent(parse(own))
            if row["Threshold"].endswith("P") and (inherited := ancestors[depth - 1].threshold):
                metric.threshold = Term("&", (metric.threshold, inherited))
        yield metric


def add_fallbacks(model: Model, events: Events) -> None:
    used = model.inputs_used()
    if "PERF_METRICS.RETIRING" in used:
        model.lets["metrics_sum"] = parse(METRICS_SUM)
    for name, text in FALLBACKS:
        term = parse(text)
        exists = all(leaf in events for leaf in leaves(term))
        if exists and (name in used or name in model.lets):
            model.fallbacks.setdefault(name, term)


def name_common_parts(model: Model) -> None:
    """The sum of a node's children and the count of operations recur in many formulas."""
    nodes = {metric.formula: metric.name for metric in model.metrics if metric.parent is not None}
    parts = Counter(part for metric in model.metrics for part in subterms(metric.formula))
    sums = {frozenset(nodes.get(addend) for addend in addends(part, nodes)): part
            for part, uses in reversed(parts.most_common()) if uses > 1}
    for node in nodes.values():
        children = frozenset(metric.name for metric in model.metrics if metric.parent == node)
        if len(children) > 2 and children in sums:
            model.lets[f"{node}_children"] = sums[children]
    for metric in model.metrics:
        if metric.name == "Info_Core_FLOPc" and metric.formula.operands[0].operands:
            model.lets["flops"] = metric.formula.operands[0]


def matches(folder: Path, event_list: str) -> list[str]:
    patterns: dict[str, list[str]] = {}
    with (folder / "mapfile.csv").open() as file:
        for row in csv.DictReader(file):
            if row["Filename"] == f"/{event_list}_core.json":
                cpu = row["Family-model"]
                patterns.setdefault(PMUS[row["Core Role Name"] or ""], []).append(
                    cpu if cpu.endswith("]") else f"{cpu}-*")
    return [" ".join([pmu, *cpus]) for pmu, cpus in patterns.items()]


def models(folder: Path) -> Iterator[Model]:
    for name, title, extends, event_list, column in CORES:
        events = Events(folder / f"{event_list}_core.json")
        metrics_folder = (folder / event_list).parent.parent / "metrics"
        model = Model(name, f"Intel {title}", extends, matches(folder, event_list), {
            "credit": "Intel, github.com/intel/perfmon", "counters": events.counters()})
        if column:
            found = sheet_metrics(folder / "E-core_TMA_Metrics.csv", column)
            model.metrics = [metric for metric in found if all(
                leaf in events or leaf in MACHINE for leaf in leaves(metric.formula))]
        else:
            path = next(metrics_folder.glob("*_metrics*.json*"))
            model.metrics = list(json_metrics(Path(str(path).removesuffix(".gz")), events))
        add_fallbacks(model, events)
        name_common_parts(model)

        latencies = {f"{event}:retire_latency": f" {figures['MEAN']}"
                     for path in metrics_folder.glob("*_retire_latency.json")
                     for event, figures in load(path)["Data"].items()}
        for used in model.inputs_used():
            is_latency = used.endswith(":retire_latency")
            model.inputs[used] = (f"latency {used}{latencies.get(used, '')}" if is_latency
                                  else events.line(used))
        yield model
