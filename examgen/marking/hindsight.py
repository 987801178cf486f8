"""Works back from some answers to the value that a student had for one given or line.

Tables have a row a box and a column a script. Where several values are tried at once, they make
an axis in between.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from examgen.worksheet.arithmetic import Column
from examgen.worksheet.rounding import Ball

_SECANT_STEPS = 7


@dataclass(frozen=True)
class Hindsight:
    results: Callable[[Column], Column]
    """What the boxes would hold, given values."""
    right: Ball
    typed: Column
    room: Column
    reached: Column
    open: Column

    def best(self, likely: Sequence[Column]) -> tuple[Ball, Column]:
        """The value that fits best, and where it is none of the likely ones but was fitted."""
        # A moved point moves the rounding with it.
        moved = self.right.radius * np.fmax(np.abs(np.array(likely) / self.right.value), 1)
        guesses, radii = list(likely), list(np.where(np.isfinite(moved), moved, 0))
        if (several := self.open.sum(axis=0) > 1).any():
            solved, spreads = self._solve()
            short = [self.right.value - 1, self.right.value + 1, *solved.round(1), *solved.round(2)]
            guesses += [*short, *solved]
            radii += [*radii[:1] * len(short), *spreads]
        typed, room = self.typed[:, None], self.room[:, None]
        beyond = np.maximum(np.abs(self.results(np.array(guesses)) - typed) - room - 1e-9, 0)
        # A wide miss counts as one, so that an unrelated slip does not pull the value its way.
        misses = np.fmin(beyond / (20 * room + 0.01 * np.abs(typed) + 1e-9), 1)
        missed = (misses * self.reached[:, None]).sum(axis=0)
        # A value that is fitted to one answer shows nothing, so such a script gets none.
        missed[len(likely) :, ~several] = np.inf
        best = missed.argmin(axis=0)
        cells = best, np.arange(len(best))
        return Ball(np.array(guesses)[cells], np.array(radii)[cells]), best >= len(likely)

    def _solve(self) -> tuple[Column, Column]:
        """From several starts, values that give the most telling answer.

        It is the secant method with Jarratt's correction, which is exact for a quotient too.
        """
        right, typed = self.right.value, self.typed[:, None]
        first = self.typed[self.open.argmax(axis=0), np.arange(len(right))]
        value = np.array([right, -right, first, 0 * right + 0.01])
        weight = (self.open / np.maximum(self.room, 1e-6))[:, None]
        before, move = self.results(value), np.full(value.shape, 1e-3)
        slopes, (start, script) = np.zeros(before.shape), np.indices(value.shape)
        last = np.full(value.shape, np.nan)
        for _ in range(_SECANT_STEPS):
            # Each value stops by itself, so that no script's result depends on the others.
            moving = np.abs(move) > 1e-9
            value = value + np.where(moving, move, 0)
            after = self.results(value)
            former, slopes = slopes, np.where(moving, (after - before) / move, slopes)
            # A box that the value reaches only in other scripts must not even win a tie.
            sharpness = np.where(self.reached[:, None], np.fmax(np.abs(slopes) * weight, 0), -1)
            chosen = sharpness.argmax(axis=0), start, script
            bend = (slopes[chosen] / former[chosen] - 1) / (move + last)
            slope = slopes[chosen] - np.where(np.isfinite(bend), bend, 0) * (before - typed)[chosen]
            last, move, before = move, (typed - after)[chosen] / slope, after
            move = np.where(moving, np.where(np.isfinite(move), move, 0), last)
            if not (np.abs(move) > 1e-9).any():
                break
        return value + move, np.fmin(1 / sharpness[chosen], 1)
