"""The worksheet itself: an ordered list of steps, and its evaluation over columns of draws."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from examgen.worksheet.arithmetic import FLOAT, Arithmetic, Column, quietly
from examgen.worksheet.expr import Expr, Num, Op, Ref
from examgen.worksheet.operations import OPERATIONS

Columns: TypeAlias = Mapping[str, Column]

ALL_ROWS: Column = np.array(True)
"""Picks every row, and spares the choice between two columns."""


@dataclass(frozen=True)
class Step:
    ref: Ref
    formula: Expr
    mistakes: Mapping[str, Expr] = field(default_factory=dict)
    """The formula that a student uses instead, by mistake id."""

    @cached_property
    def name(self) -> str:
        return self.ref.name

    @cached_property
    def uses(self) -> frozenset[str]:
        return frozenset(ref.name for ref in self.formula.refs())

    @cached_property
    def may_use(self) -> frozenset[str]:
        """The names in its right formula and in its mistaken ones."""
        return self.uses.union(ref.name for f in self.mistakes.values() for ref in f.refs())


def compute(expr: Expr, columns: Columns, arithmetic: Arithmetic = FLOAT) -> Any:
    """One formula's column, or a scalar if it uses no name. Call it inside `quietly()`."""
    if isinstance(expr, Ref):
        return columns[expr.name]
    if isinstance(expr, Op):
        # Most arguments are names, and a call for each would cost more than the arithmetic.
        values = [
            columns[arg.name] if type(arg) is Ref else compute(arg, columns, arithmetic)
            for arg in expr.args
        ]
        return OPERATIONS[expr.op].compute(arithmetic, *values)
    if isinstance(expr, Num):
        return arithmetic.number(expr.value)
    raise TypeError(f"not a formula: {expr!r}")


def as_column(value: Any, like: Columns) -> Column:
    """Spreads a scalar over as many rows as the other columns have."""
    is_column = getattr(value, "ndim", 0)
    return value if is_column else np.full(len(next(iter(like.values()))), value)


def evaluate(
    steps: Iterable[Step],
    known: Columns,
    arithmetic: Arithmetic = FLOAT,
    carried: Columns | None = None,
    kept: Columns | None = None,
) -> dict[str, Column]:
    """The known columns and every step's.

    Where `carried` has a number, later steps use it. Where `kept` is true of a step, they use the
    value that was known for it.
    """
    results, used = dict(known), dict(known)
    with quietly():
        for step in steps:
            name = step.name
            results[name] = value = as_column(compute(step.formula, used, arithmetic), known)
            if carried and (own := carried.get(name)) is not None:
                value = np.where(np.isnan(own), value, own)
            if kept and (rows := kept.get(name)) is not None:
                value = known[name] if rows is ALL_ROWS else np.where(rows, known[name], value)
            used[name] = value
    return results


def with_mistake(steps: Iterable[Step], mistake: str) -> list[Step]:
    """The steps that a mistake reaches, with its formulas in place of the right ones."""
    reached: dict[str, Step] = {}
    for step in steps:
        if mistake in step.mistakes:
            reached[step.name] = Step(step.ref, step.mistakes[mistake])
        elif not reached.keys().isdisjoint(step.uses):
            reached[step.name] = step
    return list(reached.values())


def needed_for(steps: Sequence[Step], names: Iterable[str]) -> list[Step]:
    """The steps behind `names`, whether worked rightly or with a mistake."""
    wanted, kept = set(names), []
    for step in reversed(steps):
        if step.name in wanted:
            kept.append(step)
            wanted |= step.may_use
    return kept[::-1]


def reported_id(mistake: str) -> str:
    """One way of making a mistake, such as `one-path/last`, is reported as that mistake."""
    return mistake.partition("/")[0]


def mistake_ids(steps: Iterable[Step]) -> list[str]:
    return list(dict.fromkeys(mistake for step in steps for mistake in step.mistakes))
