"""The worksheet worked again with students' own answers: follow-through and diagnosis.

Everything is a column with a row a student, and NaN stands for an answer not given.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from examgen.worksheet.arithmetic import Column, quietly
from examgen.worksheet.rounding import Rounding
from examgen.worksheet.steps import Columns, Step, mistake_ids, with_mistake

_MISCOPIES = 3
"""How many of a sheet's wrong answers are each tried as copied wrongly but carried on rightly."""


@dataclass(frozen=True)
class Asked:
    typed: Column
    key: Column
    tolerance: Column
    correct: Column
    discrete: bool
    """A choice or a count: it is right or wrong, and a 0 in it trivialises nothing."""
    choice: bool


@dataclass
class Finding:
    followed: Column
    """The result from the student's own earlier answers, where one of them left the key."""
    follows: Column
    trivial: Column
    """Rows that follow only because an earlier answer left nothing to work out."""
    mistakes: dict[str, Column] = field(default_factory=dict)


def follow(
    steps: Sequence[Step],
    leaves: Columns,
    givens: Collection[str],
    asked: Mapping[str, Asked],
    decimals: int,
) -> dict[str, Finding]:
    """A finding for each asked step."""
    asked = {step.name: asked[step.name] for step in steps if step.name in asked}
    own = {name: part.typed for name, part in asked.items()}
    start, unit = Rounding.of(leaves, decimals), 10.0**-decimals
    with quietly():
        world = start.through(steps, own)
        departed = _behind(steps, {n: np.abs(a.typed - a.key) > unit / 2 for n, a in asked.items()})
        findings = {
            name: Finding(
                np.where(departed[name], world.results[name].value, np.nan),
                departed[name] & ~part.correct & _matches(part, world, name),
                np.zeros_like(part.correct),
            )
            for name, part in asked.items()
        }
        _forgive_miscopies(steps, start, asked, findings, departed)
        _refuse_trivial(steps, {name: leaves[name] for name in givens}, asked, findings, unit)
        for mistake in mistake_ids(steps):
            reached = with_mistake(steps, mistake)
            # A student may have written some steps rightly and still carried the mistaken ones.
            for mistaken in (world.through(reached, own), world.through(reached)):
                for name in (step.name for step in reached if step.name in asked):
                    part, found = asked[name], findings[name].mistakes
                    shift = np.abs(mistaken.results[name].value - world.results[name].value)
                    fits = _matches(part, mistaken, name, slack=1.5) & (shift > part.tolerance)
                    found[mistake] = fits | found.get(mistake, False)
        _refuse_guessed_choices(asked, findings)
    return findings


def _matches(part: Asked, world: Rounding, name: str, slack: float = 1) -> Column:
    value = world.results[name].value
    # An absurd earlier answer must not widen the tolerance until anything passes.
    widest = np.maximum(20 * part.tolerance, 0.01 * np.abs(value))
    tolerance = 0 if part.discrete else np.minimum(slack * world.tolerance(name), widest)
    return within(part.typed, np.where(np.isfinite(value), value, np.nan), tolerance)


def within(typed: Column, value: Column, tolerance: Column | float) -> Column:
    """Inclusive, with room for the floats' own error, so that the very edge passes."""
    close: Column = np.abs(typed - value) <= tolerance + 1e-12 * np.maximum(np.abs(value), 1)
    return close


def _behind(steps: Sequence[Step], flags: Mapping[str, Column]) -> dict[str, Any]:
    """For each step, the rows in which some step that it builds on is flagged."""
    behind: dict[str, Any] = {}
    for step in steps:
        earlier = (flags.get(name, False) | behind.get(name, False) for name in step.uses)
        behind[step.name] = reduce(np.logical_or, earlier, np.False_)
    return behind


def _forgive_miscopies(
    steps: Sequence[Step],
    start: Rounding,
    asked: Mapping[str, Asked],
    findings: dict[str, Finding],
    departed: Columns,
) -> None:
    wrong = [~(np.isnan(a.typed) | a.correct | findings[n].follows) for n, a in asked.items()]
    rank = np.cumsum(wrong, axis=0) * wrong
    for nth in range(1, min(_MISCOPIES + 1, int(rank.max(initial=0)))):
        own = {
            n: np.where(r == nth, np.nan, a.typed)
            for r, (n, a) in zip(rank, asked.items(), strict=True)
        }
        world = start.through(steps, own)
        for later, (name, part) in zip(rank > nth, asked.items(), strict=True):
            forgiven = later & departed[name] & _matches(part, world, name)
            findings[name].follows |= forgiven
            findings[name].followed[forgiven] = world.results[name].value[forgiven]


def _refuse_trivial(
    steps: Sequence[Step],
    givens: Columns,
    asked: Mapping[str, Asked],
    findings: dict[str, Finding],
    unit: float,
) -> None:
    """After a wrong 0, a wrong 1 or a copied given, writing 0 or copying is not work."""

    def among(typed: Column, columns: Sequence[Any]) -> Any:
        return np.any([within(typed, x, unit) for x in columns], axis=0)

    numbers = {name: part for name, part in asked.items() if not part.discrete}
    zero = {name: within(part.typed, np.zeros(1), unit) for name, part in numbers.items()}
    after_zero = _behind(steps, {n: zero[n] & ~a.correct for n, a in numbers.items()})
    after_copy = _behind(
        steps,
        {n: among(a.typed, [0, 1, *givens.values()]) & ~a.correct for n, a in numbers.items()},
    )
    sources: dict[str, frozenset[str]] = {}
    for step in steps:
        sources[step.name] = step.uses.union(*(sources.get(name, ()) for name in step.uses))
    earlier: list[str] = []
    for name, part in asked.items():
        finding = findings[name]
        if part.choice:
            finding.trivial = finding.follows & after_zero[name]
        elif not part.discrete and finding.follows.any():
            copies = [column for given, column in givens.items() if given in sources[name]]
            copies += [numbers[other].typed for other in earlier if other not in sources[name]]
            copied = after_zero[name] & among(part.typed, copies)
            finding.trivial = finding.follows & ((after_copy[name] & zero[name]) | copied)
        finding.follows &= ~finding.trivial
        earlier += [name] * (name in numbers)


def _refuse_guessed_choices(asked: Mapping[str, Asked], findings: dict[str, Finding]) -> None:
    """A choice that fits numbers made up at random would be a second guess for free."""
    worked = [
        reduce(
            np.logical_or, findings[name].mistakes.values(), part.correct | findings[name].follows
        )
        for name, part in asked.items()
        if not part.choice
    ]
    if len(worked) > 1:
        for name in (name for name, part in asked.items() if part.choice):
            findings[name].follows &= np.any(worked, axis=0)
