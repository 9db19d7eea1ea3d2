"""Formulas as trees: read from the vendors' notations, shortened, and written in ours."""
import ast
import re
from typing import Callable, Container, Iterator, NamedTuple


class Term(NamedTuple):
    """A name or a number if it has no operands, else an operator or a function."""
    head: str
    operands: tuple["Term", ...] = ()


OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
    ast.Lt: "<", ast.Gt: ">", ast.GtE: ">=", ast.And: "&", ast.Or: "|",
}
PRECEDENCE = {"|": 1, "&": 2, "<": 3, ">": 3, ">=": 3, "+": 4, "-": 4, "*": 5, "/": 5}
NAME = re.compile(r"(?<![\w.])(?!(?:if|else|min|max|ratio)\b)#?[A-Za-z_][\w.:]*")


def number(value: float) -> Term:
    return Term(f"{value:.12g}")


def is_number(term: Term) -> bool:
    return bool(re.fullmatch(r"[\d.]+(e[+-]\d+)?", term.head))


def convert(node: ast.expr, names: list[Term]) -> Term:
    def of(head: str, *operands: ast.expr) -> Term:
        return Term(head, tuple(convert(operand, names) for operand in operands))

    if isinstance(node, ast.Name):
        return names[int(node.id[1:])]
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return number(node.value)
    if isinstance(node, ast.BinOp):
        return of(OPERATORS[type(node.op)], node.left, node.right)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return of(OPERATORS[type(node.ops[0])], node.left, node.comparators[0])
    if isinstance(node, ast.BoolOp):
        term = convert(node.values[0], names)
        for value in node.values[1:]:
            term = Term(OPERATORS[type(node.op)], (term, convert(value, names)))
        return term
    if isinstance(node, ast.IfExp):
        return of("if", node.test, node.body, node.orelse)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return of(node.func.id, *node.args)
    raise ValueError(f"cannot convert {ast.unparse(node)}")


def parse(text: str, meaning: Callable[[str], Term] = Term) -> Term:
    """Reads the Python-like notation of Intel and perf. `meaning` translates each name."""
    names: list[Term] = []

    def stand_in(match: re.Match[str]) -> str:
        names.append(meaning(match[0]))
        return f"n{len(names) - 1}"

    text = NAME.sub(stand_in, text).replace("> =", ">=")
    text = re.sub(r"\|+", " or ", re.sub("&+", " and ", text))
    return convert(ast.parse(text.strip(), mode="eval").body, names)


def subterms(term: Term) -> Iterator[Term]:
    yield term
    for operand in term.operands:
        yield from subterms(operand)


def leaves(term: Term) -> list[str]:
    """The names in it."""
    return [part.head for part in subterms(term) if not (part.operands or is_number(part))]


def addends(term: Term, whole: Container[Term]) -> list[Term]:
    """What a sum adds up, without taking apart the terms in `whole`."""
    if term.head != "+" or term in whole:
        return [term]
    return [addend for operand in term.operands for addend in addends(operand, whole)]


def shorten(term: Term, names: dict[Term, str]) -> Term:
    """Replaces the largest parts that have a name, but not the whole."""
    return Term(term.head, tuple(
        Term(names[part]) if part in names else shorten(part, names) for part in term.operands))


def write(term: Term, least: int = 0) -> str:
    if not term.operands:
        return term.head
    if term.head not in PRECEDENCE:
        return f"{term.head}({', '.join(write(operand) for operand in term.operands)})"
    own = PRECEDENCE[term.head]
    left, right = term.operands
    text = f"{write(left, own)} {term.head} {write(right, own + 1)}"
    return f"({text})" if own < least else text
