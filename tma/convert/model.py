"""A model on its way to a .tma file."""
import textwrap
from dataclasses import dataclass, field
from typing import Iterator, Optional

from formula import Term, leaves, shorten, write

MACHINE = {"SMT_ON", "MILLISECONDS", "TSC_TICKS", "CPU_COUNT"}


@dataclass
class Metric:
    name: str
    formula: Term  # a fraction for a node of the tree
    unit: str
    parent: Optional[str] = None  # "" for a root, None outside the tree
    threshold: Optional[Term] = None


@dataclass
class Model:
    name: str
    title: str
    extends: str
    matches: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)  # name -> its whole line
    lets: dict[str, Term] = field(default_factory=dict)
    fallbacks: dict[str, Term] = field(default_factory=dict)
    metrics: list[Metric] = field(default_factory=list)

    def inputs_used(self) -> list[str]:
        formulas = [metric.formula for metric in self.metrics] + list(self.fallbacks.values())
        defined = MACHINE | set(self.lets) | {metric.name for metric in self.metrics}
        return sorted({name for term in formulas for name in leaves(term)} - defined)

    def threshold_text(self, metric: Metric) -> str:
        assert metric.threshold
        names = {Term(metric.name): "self"}
        names.update({other.threshold: "parent" for other in self.metrics
                      if other.name == metric.parent and other.threshold})
        return write(shorten(metric.threshold, names))

    def lines(self) -> Iterator[tuple[tuple[str, str], str]]:
        """Each line that can be inherited, under its kind and the name that it defines."""
        for key, value in self.settings.items():
            yield ("setting", key), f"{key} {value}"
        for name, line in self.inputs.items():
            yield ("input", name), line
        names = {term: name for name, term in self.lets.items()}
        for metric in self.metrics:
            if metric.formula.operands:
                names.setdefault(metric.formula, metric.name)
        for name, term in self.lets.items():
            yield ("let", name), f"let {name} = {write(shorten(term, names))}"
        for name, term in self.fallbacks.items():
            yield ("fallback", name), f"fallback {name} = {write(term)}"
        for metric in self.metrics:
            kind = "metric" if metric.parent is None else "node"
            place = f"{metric.parent}/{metric.name}" if metric.parent else metric.name
            head = f"{kind} {place} {metric.unit}".strip()
            yield (kind, metric.name), f"{head} = {write(shorten(metric.formula, names))}"
        for metric in self.metrics:
            if metric.threshold:
                yield (("threshold", metric.name),
                       f"threshold {metric.name} = {self.threshold_text(metric)}")

    def text(self, base: Optional["Model"]) -> str:
        """The file: only what differs from `base`."""
        own, inherited = dict(self.lines()), dict(base.lines()) if base else {}
        kept = {name for _, name in own}
        dropped = sorted({name for _, name in inherited} - kept)
        blocks = {"head": [f"title {self.title}", *(f"match {line}" for line in self.matches)]}
        if base:
            blocks["head"].append(f"extends {base.name}")
        if dropped:
            blocks["drop"] = [f"drop {' '.join(dropped)}"]
        for (kind, name), line in own.items():
            if inherited.get((kind, name)) != line:
                blocks.setdefault("head" if kind == "setting" else kind, []).append(line)
        for kind, name in inherited:
            if kind in ("threshold", "fallback") and name in kept and (kind, name) not in own:
                blocks.setdefault(kind, []).append(f"{kind} {name} = none")
        wrapper = textwrap.TextWrapper(100, subsequent_indent="    ", break_long_words=False,
                                       break_on_hyphens=False)
        body = "\n\n".join("\n".join(map(wrapper.fill, lines)) for lines in blocks.values())
        return f"# Written by tma/convert/convert.py.\n{body}\n"
