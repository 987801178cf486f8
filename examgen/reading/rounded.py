"""Whether a formula misses the key only by rounded numbers, as 0.333 n misses n/3."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import numpy as np

from examgen.reading.intervals import Interval, UndefinedError, exactly
from examgen.reading.probes import changes_beside_thresholds
from examgen.reading.samples import REGIONS, Samples
from examgen.worksheet.expr import Expr, Num, Ref, exchanged

_DECIMAL = re.compile(r"(?<![0-9])([0-9]{0,30})[.,]([0-9]{2,30})(?![0-9])")


def rounded_number(key: Samples, answer: Samples, typed: str) -> str | None:
    """The first decimal in `typed`, if the key lies within what its decimals may stand for."""
    found = {Num(_value(decimal)): decimal for decimal in _decimals(typed)}
    own = {*answer.tree.nodes()} - {*key.tree.nodes()}
    found = {number: decimal for number, decimal in found.items() if number in own}
    if not found or key.shape != answer.shape:
        return None
    names: dict[Num, Expr] = {number: Ref(f"#{each[0]}", "") for number, each in found.items()}
    ranges = {f"#{decimal[0]}": _range(decimal) for decimal in found.values()}
    widened, compared = exchanged(answer.tree, names), 0
    seeded = ((point, dict[str, Interval]()) for point in range(len(REGIONS)))
    for point, values in chain(seeded, changes_beside_thresholds(key, answer)):
        with suppress(UndefinedError):
            exact = key.changed(key.tree, point, values)
            loose = key.changed(widened, point, values | ranges)
            if not all(gap.holds_zero for gap in np.ravel(exact - loose)):
                return None
            compared += 1
    return next(iter(found.values()))[0] if compared > 1 else None


def _decimals(typed: str) -> Iterator[re.Match[str]]:
    """One digit, as in 0.01, is no sign of rounding."""
    return (each for each in _DECIMAL.finditer(typed) if int(each[1] + each[2]) >= 10)


def _value(decimal: re.Match[str]) -> Fraction:
    return Fraction(int(decimal[1] + decimal[2]), 10 ** len(decimal[2]))


def _range(decimal: re.Match[str]) -> Interval:
    """It may have been rounded or cut off."""
    value, unit = float(_value(decimal)), 10.0 ** -len(decimal[2])
    return Interval((exactly(value - 0.51 * unit).ends[0], exactly(value + 0.99 * unit).ends[1]))
