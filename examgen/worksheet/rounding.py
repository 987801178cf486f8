"""How far rounding can move each step: the source of every tolerance.

Every value carries a radius that covers the usual routes to it. A student may round each line and
each product, quotient or function value in it, work a function from its exponentials, multiply
out a bracket, take factors in any order, and divide by multiplying with a rounded reciprocal.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from examgen.worksheet.arithmetic import FLOAT, Column, quietly
from examgen.worksheet.expr import Expr, Num, Op, Ref, arguments, split_sign
from examgen.worksheet.operations import OPERATIONS
from examgen.worksheet.steps import Columns, Step, as_column, compute

_INSIDE = {"sigmoid": 1, "tanh": 3}
"""The half units that a function's value gains when its exponentials are rounded."""
_ORDERED = 5
"""With more factors than this, some order is taken to need rounding."""


class Ball(NamedTuple):
    value: Any
    radius: Any


@dataclass(frozen=True)
class Precision:
    """Where a student rounds. Either field may be a column, with a row a student."""

    places: Any
    figures: Any = None
    """Significant figures, where those keep fewer digits than `places`."""

    @cached_property
    def _last_place(self) -> Any:
        return 10.0**-self.places

    def unit(self, value: Any) -> Any:
        """The worth of the last digit that is kept of this value."""
        if self.figures is None:
            return self._last_place
        leading = np.floor(np.log10(np.abs(value)))
        return np.fmax(self._last_place, 10.0 ** (leading + 1 - self.figures))

    def rounds(self, value: Any) -> Any:
        return _is_fraction(value / self.unit(value))

    def loss(self, value: Any, radius: Any = 0.0) -> Any:
        """The most that rounding adds: nothing to a value that is exact and short enough."""
        unit = self.unit(value)
        return unit / 2 * ((radius > 0) | _is_fraction(value / unit))


def _is_fraction(value: Any) -> Any:
    return abs(value - np.rint(value)) > 1e-7


@dataclass
class Rounding:
    """Every step's value and radius."""

    precision: Precision
    used: dict[str, Ball]
    """What later steps build on."""
    results: dict[str, Ball] = field(default_factory=dict)
    fragile: Any = False
    """The rows in which rounding could tip a comparison."""

    @classmethod
    def of(cls, leaves: Columns, decimals: int | Precision) -> "Rounding":
        precision = decimals if isinstance(decimals, Precision) else Precision(decimals)
        return cls(precision, {name: Ball(column, 0.0) for name, column in leaves.items()})

    def through(
        self, steps: Iterable[Step], own: Columns | None = None, kept: Columns | None = None
    ) -> "Rounding":
        """Continues with `steps`. Where `own` has a number, later steps use that one.

        A student's steps may be worked again. Where `kept` is true of one, later steps use what
        they used before.
        """
        after = replace(self, used=dict(self.used), results=dict(self.results))
        rows = {name: ball.value for name, ball in itertools.islice(self.used.items(), 1)}
        formulas = _Formulas(self.precision, after.used, own=bool(own or kept))
        with quietly():
            for step in steps:
                value, radius = formulas.ball(step.formula)
                radius = np.maximum(radius, self.precision.loss(value))
                ball = Ball(as_column(value, rows), as_column(radius, rows))
                after.results[step.name] = ball
                if own and step.name in own:
                    # The student may have carried more digits than they wrote.
                    typed, blank = own[step.name], np.isnan(own[step.name])
                    exact = (abs(typed - ball.value) <= 1e-9) & (ball.radius == 0)
                    unwritten = self.precision.unit(typed) / 2 * ~exact
                    ball = _either(blank, ball, Ball(typed, unwritten))
                if kept and step.name in kept:
                    ball = _either(kept[step.name], self.used[step.name], ball)
                after.used[step.name] = ball
                if step.name in step.uses:
                    formulas.forget()
        after.fragile = self.fragile | formulas.fragile
        return after

    def tolerance(self, name: str) -> Column:
        """Half a unit for an exact result. Otherwise at least a unit, in tenths of a unit."""
        value, radius = self.results.get(name) or self.used[name]
        with quietly():
            per_tenth = 10.0 ** (self.precision.places + 1)
            tenths = np.maximum(np.ceil(radius * per_tenth - 1e-6), 10)
            tolerance = np.where(np.asarray(radius) > 0, tenths, 5) / per_tenth
        return as_column(tolerance, {name: value})


class _Formulas:
    """Each radius is the widest that any route gives. A piece that lines share is worked once."""

    def __init__(self, precision: Precision, known: Mapping[str, Ball], *, own: bool) -> None:
        self._precision, self._known, self._own = precision, known, own
        self._done: dict[Op, Ball] = {}
        self.fragile: Any = False

    def forget(self) -> None:
        """For when a name that has been used gets another value."""
        self._done.clear()

    def ball(self, expr: Expr) -> Ball:
        if not isinstance(expr, Op):
            return self._known[expr.name] if isinstance(expr, Ref) else Ball(compute(expr, {}), 0.0)
        if not (ball := self._done.get(expr)):
            value, radius = self._apply(expr.op, [self.ball(arg) for arg in expr.args])
            ball = Ball(value, reduce(np.fmax, self._routes(expr, value), radius))
            self._done[expr] = ball
        return ball

    def _routes(self, expr: Op, value: Any) -> Iterable[Any]:
        """The radii of the ways to work a product, quotient or power other than as written."""
        above, below = _factors(expr)
        if len(above) + len(below) < 2:
            return
        factors = [*map(self.ball, above), *map(self._reciprocal, below)]
        if below or expr.op == "pow":
            radius = self._apply("mul", factors).radius
            # Anyone sees that 6/3 is 2, and a floor may depend on it.
            exact = reduce(np.logical_and, (self.ball(f).radius == 0 for f in [*above, *below]))
            most = _most(value, self._precision.unit(value))
            yield np.minimum(radius, most) * ~(exact & ~_is_fraction(value))
        for index, factor in enumerate(above):
            # ε(δx + δ'x') may be worked as εδx + εδ'x', with each term rounded.
            others = factors[:index] + factors[index + 1 :]
            terms = [[*others, *map(self.ball, term)] for term in _terms(factor)]
            if terms and not below:
                yield sum(self._apply("mul", term).radius for term in terms)

    def _reciprocal(self, expr: Expr) -> Ball:
        """For an exact divisor, what rounding does to it is known, and not only its worst case."""
        divisor = self.ball(expr)
        value, radius = self._apply("div", [Ball(np.float64(1), 0.0), divisor])
        two_digits = 10.0 ** (np.floor(np.log10(abs(value))) - 1)
        unit = np.fmin(self._precision.unit(value), two_digits)
        known = abs(value - np.rint(value / unit) * unit) * (radius > 0)
        return Ball(value, np.where(divisor.radius == 0, known, radius))

    def _apply(self, op: str, args: list[Ball]) -> Ball:
        operation, precision = OPERATIONS[op], self._precision
        value = operation.compute(FLOAT, *(arg.value for arg in args))
        radius = _carried(op, args, value)
        if op == "div" and self._own:
            # A student's divisor of 0.0000 may hide any small number. No fair draw has one.
            radius = np.where(abs(args[1].value) < args[1].radius, np.inf, radius)
        if op == "mul" and (rows := np.isnan(value) | (len(args) > 2)).any():
            radius = radius + np.where(rows, self._partial_products(args, value, radius), 0.0)
            # Nobody works out the other factor of an exact 0, as in 0 · ln y for a negative y.
            zero = reduce(np.logical_or, ((a.value == 0) & (a.radius == 0) for a in args))
            value, radius = _either(zero & rows, Ball(0.0, 0.0), Ball(value, radius))
        if operation.jumps:
            self.fragile = self.fragile | (radius > 0)
        if operation.rounds:
            radius = radius + precision.loss(value, radius) * (1 + _INSIDE.get(op, 0))
        elif op == "add":
            # A sum needs rounding of its own only if a term has more digits and no allowance.
            exact = ((arg.value, np.equal(arg.radius, 0)) for arg in args)
            unrounded = [rows & precision.rounds(term) for term, rows in exact if rows.any()]
            radius = radius + precision.unit(value) / 2 * reduce(np.logical_or, unrounded, False)
            if precision.figures is not None:
                radius = radius + precision.loss(value, radius) * np.isfinite(precision.figures)
        return Ball(value, radius)

    def _partial_products(self, factors: list[Ball], value: Any, radius: Any) -> Any:
        """What rounding on the way adds to a product: most when the largest factors come last."""
        unit = self._precision.unit(value)
        inexact = (radius > 0) | _is_fraction(value / unit) | (len(factors) > _ORDERED)
        for size in () if np.all(inexact) else range(2, len(factors)):
            for some in itertools.combinations([factor.value for factor in factors], size):
                inexact = inexact | self._precision.rounds(reduce(np.multiply, some))
        sizes = np.sort(np.broadcast_arrays(*(abs(f.value) + f.radius for f in factors)), axis=0)
        spread = unit / 2 * np.cumprod(sizes[:1:-1], axis=0).sum(axis=0)
        return inexact * np.minimum(spread, _most(value, unit))


def _most(value: Any, unit: Any) -> Any:
    """Whoever rounds 2/100000 to 0 on the way has lost the product, and not rounded it."""
    return 0.05 * abs(value) + 10 * unit


def _either(test: Any, yes: Ball, no: Ball) -> Ball:
    return Ball(np.where(test, yes.value, no.value), np.where(test, yes.radius, no.radius))


@lru_cache(maxsize=10_000)
def _terms(expr: Expr) -> list[Sequence[Expr]]:
    """The factors of each term of a sum, but none for a difference such as t − y."""
    signed = [split_sign(term) for term in arguments(expr, "add")]
    terms = [arguments(term, "mul") for _, term in signed]
    difference = any(negative for negative, _ in signed) and min(map(len, terms)) == 1
    return [] if difference or len(terms) == 1 else [*terms]


@lru_cache(maxsize=10_000)
def _factors(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """What a formula multiplies by, and what it divides by, apart from signs."""
    match expr:
        case Op("div", (top, bottom)):
            above, below = _factors(split_sign(top)[1])
            return above, [*below, bottom]
        case Op("mul", args):
            parts = [
                _factors(arg) if len(arguments(arg, "div")) > 1 else ([arg], []) for arg in args
            ]
            return [f for above, _ in parts for f in above], [
                f for _, below in parts for f in below
            ]
        case Op("pow", (base, Num(power))) if power in range(3, 9):
            return [base] * int(power), []
    return [expr], []


def _carried(op: str, args: list[Ball], value: Any) -> Any:
    """How far the result moves when each argument moves within its radius."""
    if op in ("add", "neg", "group"):
        return sum(arg.radius for arg in args)
    if not any(isinstance(arg.radius, np.ndarray) or arg.radius for arg in args):
        return 0.0  # Givens and constants, as in most products.
    if op == "mul":
        size, radius = abs(args[0].value), args[0].radius
        for arg in args[1:]:
            radius = radius * (abs(arg.value) + arg.radius) + size * arg.radius
            size = size * abs(arg.value)
        return np.where(np.isnan(radius), 0.0, radius)
    inexact = reduce(np.logical_or, (arg.radius for arg in args), np.False_)
    if not inexact.any():
        return 0.0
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
    return np.where(inexact, reduce(np.fmax, (abs(result - value) for result in moved), 0.0), 0.0)
