"""Follow-through is credit for work, so it is refused to answers that took none."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from examgen.marking.findings import Asked, Finding, behind, within
from examgen.worksheet.arithmetic import Column
from examgen.worksheet.steps import Columns, Step

_FAR = 15
"""In units of the last decimal. A factor of ten cannot bring a larger answer down to one unit."""


def refuse_trivial(
    steps: Sequence[Step],
    givens: Columns,
    asked: Mapping[str, Asked],
    findings: Mapping[str, Finding],
    unit: float,
) -> None:
    """An idle answer (0, 1 or a copy) follows only from an error that left real work to do."""
    numbers = {name: part for name, part in asked.items() if not part.choice}
    plain = {n: _among(a.typed, [0, 1, *givens.values()], unit) for n, a in numbers.items()}
    # A count is often 0, 1 or a given by an honest slip, so it is never taken as made up.
    made_up = {
        n: plain[n] & ~a.correct & ~findings[n].follows
        for n, a in numbers.items()
        if not a.discrete
    }
    after_made_up = behind(steps, made_up)
    idle = _idle(steps, givens, numbers, made_up, unit)
    collapsed = _collapsed(numbers, findings, idle, unit)
    unworked = _unworked(numbers, findings, plain, unit)
    after_zero = behind(steps, {n: made_up[n] & within(asked[n].typed, 0, unit) for n in made_up})
    lucky = _lucky_counts(numbers, findings)
    for name, part in asked.items():
        if part.choice:
            refused = after_zero[name] | unworked
        else:
            effortless = idle[name] | within(part.typed, 1, unit)
            refused = (idle[name] & after_made_up[name]) | (effortless & (collapsed | unworked))
        findings[name].trivial = findings[name].follows & refused
        findings[name].follows &= ~(refused | (lucky & (part.discrete and not part.choice)))


def _among(typed: Column, columns: Iterable[Any], unit: float) -> Column:
    found = (within(typed, column, unit) for column in columns)
    return reduce(np.logical_or, found, np.zeros(len(typed), dtype=bool))


def _idle(
    steps: Sequence[Step],
    givens: Columns,
    numbers: Mapping[str, Asked],
    made_up: Columns,
    unit: float,
) -> dict[str, Column]:
    """A 0, a made-up answer again, or a number that a wrong 0 or 1 lets through unchanged."""
    neutral = {n: _among(a.typed, [0, 1], unit) for n, a in numbers.items()}
    after_neutral = behind(steps, {n: neutral[n] & ~numbers[n].correct for n in made_up})
    sources: dict[str, frozenset[str]] = {}
    for step in steps:
        sources[step.name] = step.uses.union(*(sources.get(name, ()) for name in step.uses))
    invented = {n: np.where(at, numbers[n].typed, np.nan) for n, at in made_up.items() if at.any()}
    idle: dict[str, Column] = {}
    for name, part in numbers.items():
        again = (column for other, column in invented.items() if other in sources[name])
        found = _among(part.typed, [0, *again], unit)
        if np.any(after_neutral[name]):
            copies = [column for given, column in givens.items() if given in sources[name]]
            copies += [numbers[other].typed for other in idle if other not in sources[name]]
            found |= after_neutral[name] & _among(part.typed, [1, *copies], unit)
        idle[name] = found
    return idle


def _collapsed(
    numbers: Mapping[str, Asked], findings: Mapping[str, Finding], idle: Columns, unit: float
) -> Any:
    """Rows in which most of what follows is idle, as after a tiny δ or a saturating input."""
    follows = {n: findings[n].follows for n, a in numbers.items() if not a.discrete}
    far = {n: np.abs(a.typed - a.key) > _FAR * unit for n, a in numbers.items()}
    vanished = sum(rows & idle[n] for n, rows in follows.items())
    deeply = sum(rows & idle[n] & far[n] for n, rows in follows.items())
    return (deeply > 1) & (2 * vanished > sum(follows.values()))


def _lucky_counts(numbers: Mapping[str, Asked], findings: Mapping[str, Finding]) -> Any:
    """Rows in which a count follows by chance, as one of several small guesses often does.

    Most of such a sheet is unexplained, and so are half of the answers that could have followed.
    """
    answered = explained = could = did = 0
    for name, part in numbers.items():
        found, typed = findings[name], ~np.isnan(part.typed)
        answered += typed
        explained += part.correct | found.follows | found.diagnosed
        could += typed & ~part.correct & ~found.diagnosed & np.isfinite(found.followed)
        did += found.follows
    return (2 * explained < answered) & (2 * did <= could)


def _unworked(
    numbers: Mapping[str, Asked], findings: Mapping[str, Finding], plain: Columns, unit: float
) -> Any:
    """Rows in which no number shows any work. A choice that fits them would be a free guess."""
    telling = sum(~_among(part.key, [0, 1], unit) for part in numbers.values())
    worked = sum(
        ((part.correct | findings[name].follows) & ~_among(part.typed, [0, 1], unit))
        | (findings[name].diagnosed & ~plain[name])
        for name, part in numbers.items()
    )
    varied = sum(np.abs(part.typed) > unit for part in numbers.values())
    blank = sum(np.isnan(part.typed) for part in numbers.values())
    all_zero = (varied == 0) & (len(numbers) - blank > 1)
    return (worked == 0) & ((telling > 1) | all_zero)
