"""Models from the event lists and formulas that AMD contributes to Linux."""
import json
import re
from pathlib import Path
from typing import Iterator

from formula import Term, parse
from model import Metric, Model

# generation, what it extends, family and model patterns
CORES = [
    (2, "", ["23-[3-9A-F]?"]),
    (3, "zen2", ["25-?", "25-[245]?"]),
    (4, "", ["25-[136-9A-F]?"]),
    (5, "zen4", ["26-?", "26-[12467]?"]),
    (6, "zen5", ["26-[3589A-F]?"]),
]
# AMD's names, without the "by" and "from" that came with Zen 5, and their places in our tree.
PLACES = {
    "frontend_bound": "/Frontend_Bound",
    "frontend_bound_latency": "Frontend_Bound/Fetch_Latency",
    "frontend_bound_bandwidth": "Frontend_Bound/Fetch_Bandwidth",
    "bad_speculation": "/Bad_Speculation",
    "bad_speculation_mispredicts": "Bad_Speculation/Branch_Mispredicts",
    "bad_speculation_pipeline_restarts": "Bad_Speculation/Machine_Clears",
    "backend_bound": "/Backend_Bound",
    "backend_bound_memory": "Backend_Bound/Memory_Bound",
    "backend_bound_cpu": "Backend_Bound/Core_Bound",
    "retiring": "/Retiring",
    "retiring_fastpath": "Retiring/Light_Operations",
    "retiring_microcode": "Retiring/Heavy_Operations",
    "smt_contention": "/SMT_Contention",
}
ESTIMATE = ("AMD defines no top-down tree for this CPU; Frontend_Bound misses cycles that are "
            "partly filled, and Backend_Bound is the remainder, SMT contention included")
DISPATCHED = {
    2: "de_dis_uops_from_decoder",
    3: "de_dis_cops_from_decoder.disp_op_type.any_integer_dispatch"
       " + de_dis_cops_from_decoder.disp_op_type.any_fp_dispatch",
}


def estimate(generation: int) -> dict[str, str]:
    retired = "ex_ret_cops" if generation == 2 else "ex_ret_ops"
    return {
        "total_dispatch_slots": "6 * ls_not_halted_cyc",
        "frontend_bound": "de_dis_uop_queue_empty_di0 / ls_not_halted_cyc",
        "bad_speculation": f"max({DISPATCHED[generation]} - {retired}, 0) / total_dispatch_slots",
        "backend_bound": "max(1 - (frontend_bound + bad_speculation + retiring), 0)",
        "retiring": f"{retired} / total_dispatch_slots",
    }


def vendor_formulas(folder: Path) -> dict[str, str]:
    formulas = {}
    for entry in json.loads((folder / "pipeline.json").read_text()):
        text = re.sub(r"cpu@([\w.]+)\\,cmask\\=0x(\w+)@", r"\1:c\2", entry["MetricExpr"])
        # perf makes 0 of a division by zero, but without any slots there is no tree.
        text = re.sub(r"^d_ratio\((.*), (total_dispatch_slots)\)$", r"(\1) / \2", text)
        name = re.sub("_(by|from)_", "_", entry["MetricName"])
        formulas[name] = text.replace("d_ratio", "ratio")
    return formulas


def configs(folder: Path) -> Iterator[tuple[str, int]]:
    for path in sorted(folder.glob("*.json")):
        for event in json.loads(path.read_text()):
            if "EventCode" in event:
                code, umask = int(event["EventCode"], 0), int(event.get("UMask", "0"), 0)
                yield event["EventName"], code & 0xFF | umask << 8 | code >> 8 << 32


def meaning(name: str) -> Term:
    return Term(PLACES[name].split("/")[1] if name in PLACES else name)


def models(folder: Path) -> Iterator[Model]:
    for generation, extends, cpus in CORES:
        files = folder / f"amdzen{generation}"
        model = Model(f"zen{generation}", f"AMD Zen {generation}", extends,
                      [" ".join(["cpu", *(f"AuthenticAMD-{cpu}-*" for cpu in cpus)])],
                      {"credit": "AMD, through Linux's tools/perf/pmu-events", "counters": "6"})
        formulas = estimate(generation) if generation < 4 else vendor_formulas(files)
        if generation < 4:
            model.settings["estimate"] = ESTIMATE
        for name, place in PLACES.items():
            if name in formulas:
                parent, node = place.split("/")
                model.metrics.append(Metric(node, parse(formulas[name], meaning), "Slots", parent))
        model.lets["total_dispatch_slots"] = parse(formulas["total_dispatch_slots"])
        codes = dict(configs(files))
        for used in sorted({*model.inputs_used(), "ls_not_halted_cyc"}):
            name, _, mask = used.partition(":c")
            model.inputs[used] = f"event {used} {codes[name] | int(mask or 0) << 24:#x} on=0-5"
        yield model
