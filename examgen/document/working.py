"""A step as a line of working: formula = numbers put in = result."""

from collections.abc import Sequence
from functools import cache

from examgen.document.blocks import Block, Line, Varying
from examgen.document.inline import Math, with_numbers
from examgen.document.values import Slot, Variant
from examgen.worksheet.expr import Expr, Op, Ref, apply, split_sign
from examgen.worksheet.printing import BREAK, RELATIONS, SEPARATOR, latex
from examgen.worksheet.steps import Step

_OPPOSITES = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt", "eq": "ne", "ne": "eq"}


def working(step: Step) -> Block:
    """For a step with branches: why this variant takes its branch, then that branch alone."""
    if not any(isinstance(node, Op) and node.op == "where" for node in step.formula.nodes()):
        return _line(step, step.formula, ())

    @cache
    def line(formula: Expr, reasons: tuple[Expr, ...]) -> Line:
        return _line(step, formula, reasons)

    def chosen(variant: Variant) -> list[Block]:
        reasons: list[Expr] = []
        formula = _take_branches(step.formula, variant, reasons)
        return [line(formula, tuple(dict.fromkeys(reasons)))]

    return Varying(chosen)


def _line(step: Step, formula: Expr, reasons: Sequence[Expr]) -> Line:
    sides = [step.ref.tex]
    if formula.refs() or isinstance(split_sign(formula)[1], Op):
        sides.append(latex(formula))
    if formula.refs() and isinstance(formula, Op):
        sides.append(with_numbers(formula, step.name).tex)
    tex = f" {BREAK}= ".join(dict.fromkeys([*sides, str(Slot(step.name))]))
    if reasons:
        because = rf"{SEPARATOR}\ {BREAK}".join(map(_reason, reasons))
        tex = rf"{because} \;\Rightarrow\; {BREAK}{tex}"
    return Line(Math(tex))


def _reason(test: Expr) -> str:
    if not (isinstance(test, Op) and test.op in RELATIONS):
        return latex(test)
    left, right = (
        f"{latex(side)} = {with_numbers(side).tex}" if side.refs() else latex(side)
        for side in test.args
    )
    return (
        left
        if test.op == "eq" and not test.args[1].refs()
        else f"{left} {RELATIONS[test.op]} {right}"
    )


def _take_branches(expr: Expr, variant: Variant, reasons: list[Expr]) -> Expr:
    if not isinstance(expr, Op):
        return expr
    if expr.op != "where":
        return apply(expr.op, *(_take_branches(arg, variant, reasons) for arg in expr.args))
    test, yes, no = expr.args
    # A bare name is a flag that the question states, such as a sample's class.
    if not isinstance(test, Ref):
        reasons += _facts(test, variant)
    return _take_branches(yes if variant[test] else no, variant, reasons)


def _facts(test: Expr, variant: Variant) -> list[Expr]:
    """The true comparisons that decide a condition."""
    if not isinstance(test, Op):
        return []
    holds = bool(variant[test])
    if test.op in _OPPOSITES:
        return [test if holds else Op(_OPPOSITES[test.op], test.args)]
    deciding = [arg for arg in test.args if test.op == "not" or bool(variant[arg]) == holds]
    return [fact for arg in deciding for fact in _facts(arg, variant)]
