"""Formulas as the plain text that a student would type."""

import re

from examgen.worksheet.expr import Expr, Num, Op, Ref, arguments, split_sign

_FUNCTIONS = {"relu_slope": "step"}


def typed_name(ref: Ref) -> str:
    r"""A symbol without its markup: `w_{10,2}` is w_10_2, and `\varepsilon` is epsilon."""
    return re.sub(r"\\(?:var)?|[{} ]", "", ref.tex).replace(",", "_")


def typed(expr: Expr) -> str:
    """The formula in its author's order, with `*`, `/` and `^`."""
    match expr:
        case Ref():
            return typed_name(expr)
        case Num(value):
            return str(value)
        case Op("group", (inner,)):
            return typed(inner)
        case Op("add", (first, *rest)):
            signed = map(split_sign, rest)
            return typed(first) + "".join(f" {'+-'[minus]} {_factor(t)}" for minus, t in signed)
        case Op("neg", (inner,)):
            return "-" + _factor(inner)
        case Op("mul", factors):
            return "*".join(map(_factor, factors))
        case Op("div", (above, below)):
            return f"{_factor(above)}/{_atom(below)}"
        case Op("pow", (base, exponent)):
            return f"{_atom(base)}^{_atom(exponent)}"
        case Op(op, args):
            return f"{_FUNCTIONS.get(op, op)}({'; '.join(map(typed, args))})"
    raise TypeError(f"not a formula: {expr!r}")


def _factor(expr: Expr) -> str:
    return _bracketed(expr, "add", "neg", "div")


def _atom(expr: Expr) -> str:
    return _bracketed(expr, "add", "neg", "div", "mul", "pow")


def _bracketed(expr: Expr, *loose: str) -> str:
    bare = arguments(expr, "group")[0]
    fraction = isinstance(bare, Num) and bare.value.denominator > 1
    return f"({typed(bare)})" if fraction or getattr(bare, "op", "") in loose else typed(bare)
