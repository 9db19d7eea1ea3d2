"""Reporting on 20,000 functions beside pprof, and the call tree of deep stacks."""
import random
from pathlib import Path
from typing import Iterator

from measure import HOTPROF, Command, Result, output, paired, peak_kb, record, seconds

FUNCTIONS = 20_000
TURNS = 400_000
DEEP_STACKS = 40_000


def wide_program() -> str:
    """Assembly for a binary tree of functions that each spin; it builds far faster than C."""
    lines = [".globl main", '.section .note.GNU-stack, "", @progbits', ".text"]
    for number in range(1, FUNCTIONS + 1):
        name = "main" if number == 1 else f"f{number}"
        calls = [f"call f{child}" for child in (2 * number, 2 * number + 1) if child <= FUNCTIONS]
        lines += [f".type {name}, @function", f"{name}: .cfi_startproc", f"mov ${TURNS}, %ecx",
                  "1: imul %eax, %eax", "dec %ecx", "jnz 1b", *calls, "xor %eax, %eax", "ret",
                  ".cfi_endproc", f".size {name}, . - {name}"]
    return "\n".join(lines) + "\n"


def deep_stacks() -> Iterator[Result]:
    """Random walks of 20 to 80 calls, which soon part ways, so that few nodes are shared."""
    chance = random.Random(1)
    with open("deep.folded", "w") as folded:
        for _ in range(DEEP_STACKS):
            path = [0]
            for _ in range(chance.randint(20, 80)):
                path.append((3 * path[-1] + chance.randint(1, 3)) % 5000)
            print(";".join(f"f{number}" for number in path), chance.randint(1, 9), file=folded)
    output([HOTPROF, "import", "--db", "deep.db", "deep.folded"])
    table: Command = [HOTPROF, "report", "--db", "deep.db"]
    name = f"call tree of {DEEP_STACKS} deep stacks / their table"
    yield paired(f"{name}: time", lambda: seconds([*table, "--tree"]), lambda: seconds(table), 7, 2)
    yield paired(f"{name}: memory", lambda: peak_kb([*table, "--tree"]), lambda: peak_kb(table),
                 1, 2)


def run() -> Iterator[Result]:
    Path("wide.s").write_text(wide_program())
    output(["gcc", "wide.s", "-o", "wide"])
    recorded = record(["--db", "wide.db", "-F", "9999", "./wide"])
    report: Command = [HOTPROF, "report", "--db", "wide.db"]
    output([*report, "-o", "wide.pprof"])
    # Without `go tool` itself, which only starts pprof.
    pprof: Command = [output(["go", "tool", "-n", "pprof"]).strip(), "-top", "wide.pprof"]
    count = recorded["function_count"]
    for name, limit in ("text", 0.5), ("json", 1), ("html", 1):
        yield paired(f"report as {name} on {count} functions / pprof -top",
                     lambda: seconds([*report, "--format", name]), lambda: seconds(pprof), 5, limit)
    yield from deep_stacks()
