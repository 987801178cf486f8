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
_SEVERAL = 3


def refuse_trivial(
    steps: Sequence[Step],
    givens: Columns,
    asked: Mapping[str, Asked],
    findings: Mapping[str, Finding],
    unit: float,
) -> None:
    """An idle answer (0 or a copy) follows only from an error that left real work to do."""
    numbers = {name: part for name, part in asked.items() if not part.choice}
    # A count is often 0, 1 or a given by an honest slip, so it is never taken as made up.
    follows = {n: findings[n].follows for n, a in numbers.items() if not a.discrete}
    wrong = {n: ~numbers[n].correct & ~rows for n, rows in follows.items()}
    neutral = {n: _among(a, [0, 1], unit) for n, a in numbers.items()}
    plain = {n: neutral[n] | _among(a, givens.values(), unit) for n, a in numbers.items()}
    idle = _idle(steps, givens, numbers, {n: plain[n] & wrong[n] for n in wrong}, unit)
    mostly_idle = 2 * sum(rows & idle[n] for n, rows in follows.items()) > sum(follows.values())
    # A slip may land on a given by chance. It was a copy if little but idle answers come of it.
    made_up = {n: wrong[n] & (neutral[n] | (plain[n] & mostly_idle)) for n in wrong}
    trivialised = _trivialised(steps, asked, made_up, idle)
    vanished = sum(
        rows & idle[n] & _vanished(numbers[n], findings[n], plain[n], unit)
        for n, rows in follows.items()
    )
    collapsed = mostly_idle & (vanished >= _SEVERAL)
    unworked = _unworked(numbers, findings, neutral, plain, unit)
    lucky = _lucky_counts(numbers, findings)
    for name, part in asked.items():
        if part.choice:
            refused = trivialised[name] | unworked
        else:
            refused = (idle[name] | neutral[name]) & (collapsed | unworked)
            refused |= idle[name] & trivialised[name]
        findings[name].trivial = findings[name].follows & refused
        findings[name].follows &= ~(refused | (lucky & (part.discrete and not part.choice)))


def _among(part: Asked, columns: Iterable[Any], unit: float) -> Column:
    """The rows in which the answer is one of these, but for rounding."""
    # On a sheet of tenths, an exact 0.1 is a real result and no rounded 0.
    near = np.minimum(np.maximum(part.tolerance, 0.001), unit)
    found = (within(part.typed, column, near) for column in columns)
    return reduce(np.logical_or, found, np.zeros_like(part.correct))


def _idle(
    steps: Sequence[Step],
    givens: Columns,
    numbers: Mapping[str, Asked],
    plain: Columns,
    unit: float,
) -> dict[str, Column]:
    """A 0, a wrong `plain` answer again, or what a wrong 0 or 1 lets through unchanged."""
    after_neutral = behind(
        steps, {n: _among(numbers[n], [0, 1], unit) & ~numbers[n].correct for n in plain}
    )
    sources: dict[str, frozenset[str]] = {}
    for step in steps:
        sources[step.name] = step.uses.union(*(sources.get(name, ()) for name in step.uses))
    suspects = {n: np.where(at, numbers[n].typed, np.nan) for n, at in plain.items() if at.any()}
    idle: dict[str, Column] = {}
    for name, part in numbers.items():
        again = (column for other, column in suspects.items() if other in sources[name])
        found = _among(part, [0, *again], unit)
        if np.any(after_neutral[name]):
            copies = [column for given, column in givens.items() if given in sources[name]]
            copies += [numbers[other].typed for other in idle if other not in sources[name]]
            found |= after_neutral[name] & _among(part, [1, *copies], unit)
        idle[name] = found
    return idle


def _vanished(part: Asked, finding: Finding, plain: Column, unit: float) -> Column:
    """Where the work has shrunk to nothing, as after a tiny δ or a saturating input."""
    # Exact results are short numbers, which are often exactly 0 or a given by chance.
    shrunk = _among(part, [0], unit) & ~within(finding.followed, 0, 0)
    nothing = shrunk | (plain & (part.tolerance >= unit))
    vanished: Column = nothing & (np.abs(part.typed - part.key) > _FAR * unit)
    return vanished


def _trivialised(
    steps: Sequence[Step], asked: Mapping[str, Asked], made_up: Columns, idle: Columns
) -> dict[str, Any]:
    """For each step, the rows in which a made-up answer reaches it with no work in between."""
    reached: dict[str, Any] = {}
    passed_on: dict[str, Any] = {}
    for step in steps:
        name, earlier = step.name, (passed_on.get(used, False) for used in step.uses)
        passed_on[name] = reached[name] = reduce(np.logical_or, earlier, np.False_)
        if name in idle:
            no_work = np.isnan(asked[name].typed) | (idle[name] & ~asked[name].correct)
            passed_on[name] = made_up.get(name, False) | (reached[name] & no_work)
    return reached


def _tallies(numbers: Mapping[str, Asked]) -> Column:
    """Four counters, each with a row a student."""
    return np.zeros((4, max((len(part.typed) for part in numbers.values()), default=1)), dtype=int)


def _lucky_counts(numbers: Mapping[str, Asked], findings: Mapping[str, Finding]) -> Any:
    """Rows in which a count follows by chance, as one of several small guesses often does.

    Most of such a sheet is unexplained, and so are half of the answers that could have followed.
    """
    answered, explained, could, did = _tallies(numbers)
    for name, part in numbers.items():
        found, typed = findings[name], ~np.isnan(part.typed)
        answered += typed
        explained += part.correct | found.follows | found.diagnosed
        could += typed & ~part.correct & ~found.diagnosed & np.isfinite(found.followed)
        did += found.follows
    return (2 * explained < answered) & (2 * did <= could)


def _unworked(
    numbers: Mapping[str, Asked],
    findings: Mapping[str, Finding],
    neutral: Columns,
    plain: Columns,
    unit: float,
) -> Any:
    """Rows in which no number shows any work. A choice that fits them would be a free guess."""
    telling, nonzero, answered, worked = _tallies(numbers)
    for name, part in numbers.items():
        found = findings[name]
        telling += ~within(part.key, 0, unit) & ~within(part.key, 1, unit)
        nonzero += np.abs(part.typed) > unit
        answered += ~np.isnan(part.typed)
        worked += ((part.correct | found.follows) & ~neutral[name]) | (
            found.diagnosed & ~plain[name]
        )
    return (worked == 0) & ((telling > 1) | ((nonzero == 0) & (answered > 1)))
