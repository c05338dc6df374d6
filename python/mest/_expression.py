"""A formula being built, both as the core's graph and as text in its expression language."""

import math
import re
from dataclasses import dataclass

from . import _core
from ._errors import TraceError

# The core walks a graph recursively.
DEEPEST = 2500
# Text repeats what a graph shares, so it can double at each step.
LONGEST_TEXT = 20_000

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
PRECEDENCE = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(COMPARISONS, 3),
    "+": 4,
    "-": 4,
    "*": 5,
    "/": 5,
    "^": 7,
}
NEGATION = 6
ATOM = 8


@dataclass(frozen=True)
class Expression:
    graph: _core.Expr
    text: str | None  # None once it is too long.
    precedence: int = ATOM
    depth: int = 0
    per_row: bool = False  # In NumPy it would be an array, and not a single number.
    boolean: bool = False

    def operand(self, least_precedence: int) -> str | None:
        return self.text if self.precedence >= least_precedence else f"({self.text})"


def quoted(name: str) -> str:
    """A name as a formula spells it."""
    return name if re.fullmatch(r"[A-Za-z]\w*", name) else f"`{name}`"


def constant(value: float) -> Expression:
    graph = _core.Expr(value)
    if not math.isfinite(value):
        return Expression(graph, "(0/0)" if math.isnan(value) else f"({math.copysign(1, value)}/0)")
    text = repr(value).removesuffix(".0")
    return Expression(graph, text, NEGATION if text.startswith("-") else ATOM)


def variable(name: str, index: int = 0, *, per_row: bool) -> Expression:
    return Expression(_core.input(index), quoted(name), per_row=per_row)


def written(name: str, operands: tuple[Expression, ...]) -> tuple[str, int]:
    if name not in PRECEDENCE:
        return f"{name}({', '.join(str(operand.text) for operand in operands)})", ATOM
    if len(operands) == 1:
        return f"{name}{operands[0].operand(NEGATION + 1)}", NEGATION
    left, right = operands
    level = PRECEDENCE[name]
    if name == "^":
        return f"{left.operand(ATOM)}^{right.operand(ATOM)}", level
    left_level = level + 1 if name in COMPARISONS else level  # They do not chain.
    return f"{left.operand(left_level)} {name} {right.operand(level + 1)}", level


def call(name: str, *operands: Expression) -> Expression:
    """Apply an operator or a function of the expression language."""
    depth = 1 + max(operand.depth for operand in operands)
    if depth > DEEPEST:
        raise TraceError(f"the function chains more than {DEEPEST} operations, which is the limit")
    text, precedence = written(name, operands)
    fits = len(text) <= LONGEST_TEXT and all(operand.text for operand in operands)
    return Expression(
        _core.call(name, [operand.graph for operand in operands]),
        text if fits else None,
        precedence,
        depth,
        per_row=any(operand.per_row for operand in operands),
        boolean=name in (*COMPARISONS, "&", "|"),
    )
