"""What makes a draw unfit for an exam."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from examgen.exam.tasks import Task
from examgen.worksheet.arithmetic import Column, quietly
from examgen.worksheet.rounding import Rounding
from examgen.worksheet.steps import (
    Columns,
    as_column,
    compute,
    evaluate,
    mistake_ids,
    with_mistake,
)

CLEARLY = 3
"""In tolerances: one for the key's rounding, one for the student's, and one to spare."""
_SAME = 1e-9


@dataclass(frozen=True)
class Rule:
    kind: Literal["sense", "type", "rounding", "mistake"]
    """Pinned values overrule all but the rules of sense."""
    what: str
    """What a fair draw is like; for a mistake its id; for a rule of sense the complaint."""


@dataclass(frozen=True)
class Screening:
    values: Columns
    broken: dict[Rule, Column]
    """For each rule, the rows that break it."""
    inert: list[Rule]
    """The mistakes that change no asked answer in any row."""


def screen(task: Task, leaves: Columns) -> Screening:
    problem, steps = task.problem, task.marked_steps
    values = evaluate(problem.steps, leaves)
    rounding = Rounding.of(leaves, task.decimals).through(steps)
    judged = [part for part in problem.parts if part.valid is None]
    tolerances = {ref.name: rounding.tolerance(ref.name) for part in judged for ref in part.refs}
    broken: dict[Rule, Column] = {}
    inert = []

    def note(rule: Rule, rows: object) -> None:
        broken[rule] = broken.get(rule, False) | as_column(rows, leaves)

    with quietly():
        for condition, complaint in problem.preconditions:
            note(Rule("sense", complaint), compute(condition, values) == 0)
        usable = np.abs(list(values.values())) < 1e15
        note(Rule("sense", "a step divides by zero, leaves a domain or overflows."), ~usable.all(0))
        for condition, what in problem.requirements:
            note(Rule("type", what), compute(condition, values) == 0)
        note(Rule("rounding", "no comparison hangs on rounding"), rounding.fragile)
        drawn = [leaves[ref.name] for g in problem.givens if not g.computed for ref in g.leaves]
        guesses = np.array([as_column(0.0, leaves), *drawn])
        for name in (part.refs[0].name for part in judged if part.kind == "number"):
            gaps = np.abs(guesses - values[name])
            lucky = (gaps > _SAME) & (gaps <= tolerances[name] + _SAME)
            note(
                Rule("rounding", "neither 0 nor a copied given passes for an answer"), lucky.any(0)
            )
        for mistake in mistake_ids(steps):
            moves, shows = _effect(task, mistake, values, tolerances)
            note(Rule("mistake", mistake), ~as_column(shows, leaves))
            inert += [Rule("mistake", mistake)] * (not moves)
    return Screening(values, broken, inert)


def _effect(task: Task, mistake: str, values: Columns, tolerances: Columns) -> tuple[bool, Column]:
    """Whether the mistake moves any answer at all, and the rows in which it clearly costs marks."""
    reached = {step.name for step in with_mistake(task.marked_steps, mistake)}
    mistaken = evaluate(with_mistake(task.marked_steps, mistake), values)
    written = {name: mistaken[name] for name in tolerances if name in reached}
    # What follow-through would accept: the right formulas on the mistaken earlier answers.
    followed = evaluate(
        (s for s in task.marked_steps if s.name in reached), values, carried=written
    )
    moves, shows = False, []
    for name, answer in written.items():
        moves = moves or not np.all(np.abs(answer - values[name]) <= _SAME)
        gap = np.minimum(np.abs(answer - values[name]), np.abs(answer - followed[name]))
        shows.append(~(gap <= CLEARLY * tolerances[name]))
    return moves, reduce(np.logical_or, shows, np.array(False))
