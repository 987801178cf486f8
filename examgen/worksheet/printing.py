"""Formulas as LaTeX, in their author's order, with symbols or with places for numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from examgen.worksheet.expr import ONE, ZERO, Expr, Num, Op, Ref, apply, arguments, split_sign
from examgen.worksheet.operations import OPERATIONS

BREAK = "\x1f"
"""Where a long formula may continue on the next line. It never stands inside braces."""
SEPARATOR = "\x1e"
"""Stands between arguments: a comma, or a semicolon where the comma is the decimal mark."""

RELATIONS = {"lt": "<", "le": r"\le", "gt": ">", "ge": r"\ge", "eq": "=", "ne": r"\ne"}
_JOINERS = {**RELATIONS, "and": r"\wedge", "or": r"\vee"}
# Roots and fractions cannot break, so past this many symbols they are written with brackets.
_MOST_UNBROKEN = 10

Leaf = Callable[[Ref, bool], str]
"""Prints a name's number. The flag says that a negative one needs brackets here."""


def latex(expr: Expr, number: Leaf | None = None) -> str:
    """The formula in symbols or, given `number`, with the numbers put in."""
    return _Printer(number).whole(expr)


def constant(value: Fraction) -> str:
    """A decimal if the number is one, or else a fraction."""
    decimal = Decimal(value.numerator) / Decimal(value.denominator)
    if decimal == value:
        return f"{decimal:f}"
    return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def _is(expr: Expr, *ops: str) -> bool:
    return isinstance(expr, Op) and expr.op in ops


def _is_long(expr: Expr) -> bool:
    return sum(not isinstance(node, Op) for node in expr.nodes()) > _MOST_UNBROKEN


def _starts_with_digit(expr: Expr) -> bool:
    return isinstance(expr.args[0] if isinstance(expr, Op) and expr.op == "pow" else expr, Num)


@dataclass(frozen=True)
class _Printer:
    number: Leaf | None

    def whole(self, expr: Expr) -> str:
        """A formula that stands alone, or within brackets of its own."""
        match expr:
            case Ref():
                return self.number(expr, False) if self.number else expr.tex
            case Num(value):
                return constant(value)
            case Op("group", (inner,)):
                return self.whole(inner)
            case Op("add", (first, *rest)):
                return self.whole(first) + "".join(map(self._later_term, rest))
            case Op("neg", (inner,)):
                return "-" + self._factor(inner)
            case Op("mul", factors):
                return self._product(factors)
            case Op("div", (above, below)) if _is_long(expr):
                return f"{self._factor(above)} / {BREAK}({self.whole(below)})"
            case Op("div", (above, below)):
                return rf"\frac{{{self._unbroken(above)}}}{{{self._unbroken(below)}}}"
            case Op("pow", (base, exponent)):
                return f"{self._base(base)}^{{{self._unbroken(exponent)}}}"
            case Op("sqrt", (inner,)) if _is_long(inner):
                return f"({self.whole(inner)})^{{1/2}}"
            case Op("sigmoid", (inner,)) if self.number and not _is_long(inner):
                return rf"\frac{{1}}{{1 + e^{{-{self._factor(inner).replace(BREAK, '')}}}}}"
            case Op("relu", (inner,)) if self.number:
                return self.whole(apply("max", ZERO, inner))
            case Op(("floor" | "ceil") as op, (Op("div") as inner,)) if not _is_long(inner):
                return rf"\left\l{op} {self.whole(inner)}\right\r{op} "
            case Op("not", (inner,)):
                return rf"\neg({self.whole(inner)})"
            case Op("where", (test, yes, no)):
                return self.whole(test * yes + (ONE - test) * no)
            case Op(op, args) if op in _JOINERS:
                return f" {_JOINERS[op]} {BREAK}".join(map(self.whole, args))
            case Op(op, args):
                tex = OPERATIONS[op].tex
                inside = f"{SEPARATOR}{BREAK}".join(map(self.whole, args))
                return tex.replace("#", inside.replace(BREAK, "") if "{#" in tex else inside)
        raise TypeError(f"not a formula: {expr!r}")

    def _unbroken(self, expr: Expr) -> str:
        return self.whole(expr).replace(BREAK, "")

    def _later_term(self, term: Expr) -> str:
        negative, bare = split_sign(term)
        return f" {'-' if negative else '+'} {BREAK}{self._factor(bare)}"

    def _factor(self, expr: Expr) -> str:
        expr = arguments(expr, "group")[0]
        if isinstance(expr, Ref) and self.number:
            return self.number(expr, True)
        if _is(expr, *_JOINERS):
            return f"[{self.whole(expr)}]"
        return f"({self.whole(expr)})" if _is(expr, "add", "neg", "where") else self.whole(expr)

    def _product(self, factors: tuple[Expr, ...]) -> str:
        text = self._factor(factors[0])
        for factor in factors[1:]:
            dotted = self.number or _starts_with_digit(arguments(factor, "mul")[0])
            # Breaks go after a visible operator or before a bracket, so nothing reads as two lines.
            later = self._factor(factor)
            text += rf" \cdot {BREAK}" if dotted else rf"\,{BREAK * later.startswith('(')}"
            text += later
        return text

    def _base(self, expr: Expr) -> str:
        if isinstance(expr, Ref) and (self.number or not {"^", "'"} & set(expr.tex)):
            return self._factor(expr)
        if isinstance(expr, Num) and "frac" not in self.whole(expr):
            return self.whole(expr)
        return f"({self.whole(expr)})"
