"""How far rounding can move each step: the source of every tolerance.

A student may round any line, and any product, quotient or function value within a line, and may
take the factors of a product in any order.
Each value therefore carries a radius that covers all those ways of working.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from examgen.worksheet.arithmetic import FLOAT, Column, quietly
from examgen.worksheet.expr import Expr, Op, Ref, arguments, split_sign
from examgen.worksheet.operations import OPERATIONS
from examgen.worksheet.steps import Columns, Step, as_column, compute


class Ball(NamedTuple):
    value: Any
    radius: Any


@dataclass
class Rounding:
    """Every step's value and radius when results may be rounded to `decimals` places."""

    decimals: int
    used: dict[str, Ball]
    """What later steps build on."""
    results: dict[str, Ball] = field(default_factory=dict)
    fragile: Any = False
    """The rows in which rounding could tip a comparison."""

    @classmethod
    def of(cls, leaves: Columns, decimals: int) -> "Rounding":
        return cls(decimals, {name: Ball(column, 0.0) for name, column in leaves.items()})

    def through(self, steps: Iterable[Step], own: Mapping[str, Column] | None = None) -> "Rounding":
        """Continues with `steps`. Where `own` has a number, later steps use that one."""
        after = Rounding(self.decimals, dict(self.used), dict(self.results), self.fragile)
        rows = {name: ball.value for name, ball in itertools.islice(self.used.items(), 1)}
        with quietly():
            for step in steps:
                value, radius = after._ball(step.formula)
                radius = np.maximum(radius, self.half_unit * self._needs_rounding(value))
                ball = Ball(as_column(value, rows), as_column(radius, rows))
                after.results[step.name] = ball
                if own and step.name in own:
                    typed = ~np.isnan(own[step.name])
                    ball = Ball(
                        np.where(typed, own[step.name], ball.value),
                        np.where(typed, self.half_unit * (ball.radius > 0), ball.radius),
                    )
                after.used[step.name] = ball
        return after

    @property
    def half_unit(self) -> float:
        return 0.5 * 10.0**-self.decimals

    def tolerance(self, name: str) -> Column:
        """Half a unit for an exact result. Otherwise at least a unit, in tenths of a unit."""
        radius = np.asarray((self.results.get(name) or self.used[name]).radius)
        with quietly():
            tenths = np.maximum(np.ceil(radius * 10.0 ** (self.decimals + 1) - 1e-6), 10)
            tolerance = np.where(radius > 0, tenths, 5) / 10.0 ** (self.decimals + 1)
        return as_column(tolerance, {name: self.used[name].value})

    def _needs_rounding(self, value: Any) -> Any:
        units = value * 10.0**self.decimals
        return np.abs(units - np.rint(units)) > 1e-7

    def _ball(self, expr: Expr) -> Ball:
        if not isinstance(expr, Op):
            return self.used[expr.name] if isinstance(expr, Ref) else Ball(compute(expr, {}), 0.0)
        args = [self._ball(arg) for arg in expr.args]
        value, radius = self._apply(expr.op, args)
        for index, arg in enumerate(expr.args if expr.op == "mul" else ()):
            if terms := _terms(arg):
                # ε(δx + δ'x') may be worked as εδx + εδ'x', with each term rounded.
                others = args[:index] + args[index + 1 :]
                spread = (self._apply("mul", [*others, *map(self._ball, term)]) for term in terms)
                radius = np.fmax(radius, sum(ball.radius for ball in spread))
        if len(factors := _factors(expr)) > 2 and any(power < 0 for _, power in factors):
            # εg/√v may be worked as (ε/√v)·g.
            balls = [_raised(self._ball(factor), power) for factor, power in factors]
            radius = np.fmax(radius, self._apply("mul", balls).radius)
        return Ball(value, radius)

    def _apply(self, op: str, args: list[Ball]) -> Ball:
        operation = OPERATIONS[op]
        value = operation.compute(FLOAT, *(arg.value for arg in args))
        radius = _carried(op, args, value)
        if op == "mul" and (len(args) > 2 or np.isnan(value).any()):
            radius = radius + self._partial_products(args, value, radius)
            # Nobody works out the other factor of an exact 0, as in 0 · ln y for a negative y.
            zero = reduce(np.logical_or, ((a.value == 0) & (a.radius == 0) for a in args))
            value, radius = np.where(zero, 0.0, value), np.where(zero, 0.0, radius)
        if operation.jumps:
            self.fragile = self.fragile | (radius > 0)
        if operation.rounds:
            radius = radius + self.half_unit * ((radius > 0) | self._needs_rounding(value))
        elif op == "add":
            # A sum needs rounding of its own only if a term has more digits and no allowance.
            unrounded = [(arg.radius == 0) & self._needs_rounding(arg.value) for arg in args]
            radius = radius + self.half_unit * reduce(np.logical_or, unrounded)
        return Ball(value, radius)

    def _partial_products(self, factors: list[Ball], value: Any, radius: Any) -> Any:
        """What rounding on the way adds to a product: most when the largest factors come last."""
        inexact = (radius > 0) | self._needs_rounding(value)
        for a, b in () if np.all(inexact) else itertools.combinations(factors, 2):
            inexact = inexact | self._needs_rounding(a.value * b.value)
        sizes = np.sort(np.broadcast_arrays(*(abs(f.value) + f.radius for f in factors)), axis=0)
        spread = self.half_unit * np.cumprod(sizes[:1:-1], axis=0).sum(axis=0)
        # Whoever rounds 2/100000 to 0 on the way has lost the product, and not rounded it.
        return inexact * np.minimum(spread, 0.05 * abs(value) + 20 * self.half_unit)


def _terms(expr: Expr) -> list[Sequence[Expr]]:
    """The factors of each term of a sum, but none for a difference such as t − y."""
    signed = [split_sign(term) for term in arguments(expr, "add")]
    terms = [arguments(term, "mul") for _, term in signed]
    difference = any(negative for negative, _ in signed) and min(map(len, terms)) == 1
    return [] if difference or len(terms) == 1 else [*terms]


def _factors(expr: Expr, power: int = 1) -> list[tuple[Expr, int]]:
    """Each factor of a product or quotient, with the power −1 if it divides."""
    if isinstance(expr, Op) and expr.op == "div":
        return [*_factors(expr.args[0], power), (expr.args[1], -power)]
    if isinstance(expr, Op) and expr.op == "mul":
        return [factor for arg in expr.args for factor in _factors(arg, power)]
    return [(expr, power)]


def _raised(ball: Ball, power: int) -> Ball:
    value = ball.value**power
    return Ball(value, _carried("pow", [ball, Ball(power, 0.0)], value))


def _carried(op: str, args: list[Ball], value: Any) -> Any:
    """How far the result moves when each argument moves within its radius."""
    if op in ("add", "neg", "group"):
        return sum(arg.radius for arg in args)
    if not any(np.any(arg.radius) for arg in args):
        return 0.0
    if op == "mul":
        size, radius = 1.0, 0.0
        for arg in args:
            radius = radius * (abs(arg.value) + arg.radius) + size * arg.radius
            size = size * abs(arg.value)
        return radius
    if op == "where":
        test, yes, no = args
        either = abs(yes.value - no.value) + np.maximum(yes.radius, no.radius)
        return np.where(test.radius > 0, either, np.where(test.value != 0, yes.radius, no.radius))
    # With more than two arguments (max, min, and, or) the result grows with each of them.
    corners = itertools.product((-1, 1), repeat=len(args)) if len(args) < 3 else ([-1], [1])
    moved = (
        OPERATIONS[op].compute(
            FLOAT, *(a.value + side * a.radius for a, side in zip(args, itertools.cycle(corner)))
        )
        for corner in corners
    )
    return reduce(np.fmax, (abs(result - value) for result in moved), 0.0)
