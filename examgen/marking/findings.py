"""A class's answers to one step, and what is found about them.

Everything is a column with a row a student, and NaN stands for an answer not given.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from examgen.worksheet.arithmetic import Column
from examgen.worksheet.steps import Step


@dataclass(frozen=True)
class Asked:
    typed: Column
    key: Column
    tolerance: Column
    correct: Column
    discrete: bool
    """A choice or a count: it is right or wrong, with no tolerance."""
    choice: bool


@dataclass
class Finding:
    followed: Column
    """The result from the student's own earlier answers, where one of them left the key."""
    follows: Column
    trivial: Column
    """Rows that follow only because an earlier answer left nothing to work out."""
    mistakes: dict[str, Column] = field(default_factory=dict)

    @property
    def diagnosed(self) -> Column:
        return reduce(np.logical_or, self.mistakes.values(), np.zeros_like(self.follows))


def within(typed: Column, value: Column | float, tolerance: Column | float) -> Column:
    """Inclusive, with room for the floats' own error, so that the very edge passes."""
    close: Column = np.abs(typed - value) <= tolerance + 1e-12 * np.maximum(np.abs(value), 1)
    return close


def behind(steps: Sequence[Step], flags: Mapping[str, Column]) -> dict[str, Any]:
    """For each step, the rows in which some step that it builds on is flagged."""
    found: dict[str, Any] = {}
    for step in steps:
        earlier = (flags.get(name, False) | found.get(name, False) for name in step.uses)
        found[step.name] = reduce(np.logical_or, earlier, np.False_)
    return found
