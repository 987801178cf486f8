"""A problem worked again as each student worked it, each line from their own earlier answers.

Every table has a row a box and a column a script. NaN stands for an answer not given.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from examgen.marking.account import Box, Fit
from examgen.marking.graph import Graph
from examgen.marking.marks import PartMark
from examgen.worksheet.arithmetic import Column
from examgen.worksheet.rounding import Precision, Rounding
from examgen.worksheet.steps import Columns, evaluate

_FITS: tuple[Fit, ...] = ("blank", "key", "own", "digits", "nothing-shown", "none")


def within(typed: Any, value: Any, tolerance: Any) -> Column:
    """Inclusive, with room for the floats' own error, so that the very edge passes."""
    gap, size = np.abs(typed - value), np.maximum(np.abs(typed), 1)
    close: Column = gap <= tolerance + 1e-12 * size
    if (size > 1e11).any():  # a count that large must still be exact, as far as floats hold it
        close &= (gap < 0.5) | (tolerance > 0) | (size > 2**53)
    close &= np.isfinite(value)
    return close


class Answers(NamedTuple):
    """What some scripts hold in one problem's boxes, and the numbers on their sheets."""

    marks: Sequence[Sequence[PartMark]]
    typed: Column
    leaves: Columns
    decimals: int
    erring: bool = False
    """Whether an error is taken as known, so that even the first box need not match the key."""

    def with_known_error(self, scripts: list[int]) -> "Answers":
        marks = [[boxes[script] for script in scripts] for boxes in self.marks]
        leaves = {name: column[scripts] for name, column in self.leaves.items()}
        return Answers(marks, self.typed[:, scripts], leaves, self.decimals, erring=True)


class Reworking:
    """Use it inside `quietly()`."""

    def __init__(self, graph: Graph, answers: Answers) -> None:
        marks, typed, leaves, decimals, self._erring = answers
        self.graph, self.typed, self._marks, self.leaves = graph, typed, marks, leaves
        self._decimals, self.unit = decimals, 10.0**-decimals
        rules = list(graph.worksheet.rules.values())
        self._choice = [boxes[0].key.kind == "choice" for boxes in marks]
        counts = [rules[index].count for index in graph.parts]
        self.whole = np.logical_or(self._choice, counts)[:, None]
        """A choice or a count is right or wrong, with no tolerance."""
        self._key = np.array([[mark.key.value for mark in boxes] for boxes in marks], float)
        self._tolerance = np.array([[mark.key.tolerance for mark in boxes] for boxes in marks])
        correct = np.array([[mark.verdict == "correct" for mark in boxes] for boxes in marks])
        self.blank = np.isnan(typed)
        self.own = dict(zip(graph.boxes, typed, strict=True))

        self.world = Rounding.of(leaves, decimals).through(graph.steps, self.own)
        self.results = self._table({name: b.value for name, b in self.world.results.items()})
        self._inexact = np.broadcast_to(~self.whole, typed.shape)
        self._least = np.maximum(20 * self._tolerance, 1.5 * self.unit)
        tolerances = self._tolerances()
        self.room = self._capped(tolerances, self.results)
        self._departed = self._after(np.abs(typed - self._key) > self.unit / 2)
        agrees = within(typed, self.results, self.room)
        possible = within(typed, self.results, tolerances) | ~np.isfinite(self.results)
        self._loose = self._departed & possible
        follows = agrees & (self._departed | self._erring)
        # A teacher may have corrected the key, and nothing here overrules that.
        left = ~(self.blank | correct | agrees)
        short, empty = self._few_digits(left)
        follows |= left & self._follows_unrounded(left & ~short)
        found = [self.blank, correct, follows, short, empty]
        self._fit = np.select(found, range(len(found)), len(found))
        self.open = self._fit == _FITS.index("none")
        """The answers that need an error to explain them."""
        self.explicable = self.open | (self._fit == _FITS.index("digits"))
        """Short answers need none, but an error that shows elsewhere may have made them too."""
        self.used = {name: ball.value for name, ball in self.world.used.items()}
        """What each student's later lines build on."""

    def widest(self, cells: Any, value: Column) -> Column:
        """An absurd earlier answer must not widen a tolerance until anything passes."""
        least = self._least[cells]
        widest: Column = np.maximum(least, 0.01 * np.abs(value)) * self._inexact[cells]
        return widest

    def precision_of(self, scripts: Column) -> Precision:
        precision = self.world.precision
        if precision.figures is None or np.isinf(precision.figures[scripts]).all():
            return Precision(self._decimals)
        return Precision(precision.places[scripts], precision.figures[scripts])

    def scripts(self) -> list[list[Box]]:
        """For each script, its boxes."""
        results = np.where(self._departed & np.isfinite(self.results), self.results, np.nan)
        givens = np.array(list(self.leaves.values()))
        tables = (
            self.typed,
            self.results,
            self.room,
            results,
            self._plain(self.typed),
            self._plain(self._key),
            np.array([(givens == row).any(axis=0) for row in self.typed]),
            self._loose & ~self.whole,
            self._sizes(),
        )
        earlier = [self.graph.earlier[name] for name in self.graph.boxes]
        rows = (
            zip(*self._marks, strict=True),
            self._fit.T.tolist(),
            *(t.T.tolist() for t in tables),
        )
        return [
            [
                Box(mark, _FITS[fit], *rest)
                for mark, fit, *rest in zip(*script, self.graph.kinds, earlier, strict=True)
            ]
            for script in zip(*rows, strict=True)
        ]

    def _sizes(self) -> Column:
        """Exact answers of one kind are as hard to guess whether they come out large or small."""
        key, kinds = np.abs(self._key), np.array(self.graph.kinds)
        largest = {kind: np.fmax.reduce(key[kinds == kind]) for kind in set(self.graph.kinds)}
        alike = np.array([largest[kind] for kind in self.graph.kinds])
        sizes: Column = np.fmax(alike * (self._tolerance < self.unit), np.abs(self.typed))
        return sizes

    def _table(self, columns: Columns) -> Column:
        return np.array([columns[name] for name in self.graph.boxes])

    def _tolerances(self) -> Column:
        return self._table({name: self.world.tolerance(name) for name in self.graph.boxes})

    def _capped(self, tolerances: Column, results: Column) -> Column:
        room: Column = np.fmin(tolerances, self.widest(..., results))
        return room

    def _after(self, flagged: Column) -> Column:
        """The boxes that build on a flagged one."""
        earlier = (list(self.graph.earlier[name]) for name in self.graph.boxes)
        return np.array([flagged[boxes].any(axis=0) for boxes in earlier])

    def _follows_unrounded(self, slipped: Column) -> Column:
        """A student who writes 0.0001 may carry 0.00005072, and its logarithm differs widely."""
        carried = dict(zip(self.graph.boxes, np.where(slipped, self.typed, np.nan), strict=True))
        results = self._table(evaluate(self.graph.steps, self.leaves, carried=carried))
        follows: Column = within(self.typed, results, self._capped(self.room, results))
        return follows & (self._after(slipped) | self._erring)

    def _few_digits(self, left: Column) -> tuple[Column, Column]:
        """The answers that are right to the digits given, and those whose digits show nothing.

        A script that cuts its answers short is taken to cut its working as short, so from here on
        its tolerances are those of its own precision.
        """
        typed, results, left = self.typed, self.results, left & ~self.whole
        # Truncation errs towards 0, by up to twice as much as rounding.
        towards_zero = np.abs(typed) < np.abs(results)
        truncated = towards_zero & (self.room >= self.unit) & within(typed, results, 2 * self.room)
        places = np.array([list(map(self._places, marks)) for marks in self._marks]) * ~self.whole
        places = self._unpadded(places)
        figures = np.floor(np.log10(np.abs(typed)) + 1e-12) + 1 + places
        figures = np.where(self.whole, 0, np.fmax(figures, 0))
        cut = left & (places < self._decimals) & Precision(places).rounds(results)
        least = 1 + (self._decimals > 2)
        tens = (typed % 10 == 0) & (places < 1)
        shown = (figures > 1 + tens) | ((figures > 0) & (places >= least))
        if not cut.any():
            return left & truncated & shown, cut
        last_digit = 10.0**-places
        alone = cut & within(typed, results, self.room + last_digit / np.where(towards_zero, 1, 2))
        alone |= cut & within(typed, self._key, self._tolerance + last_digit / 2)
        most_places, most_figures = places.max(axis=0), figures.max(axis=0)
        habit = cut.any(axis=0) & ((most_places >= least) | (most_figures > 2))
        precision = Precision(
            np.where(habit, np.minimum(most_places, self._decimals), self._decimals),
            np.where(habit, np.maximum(most_figures, 2), np.inf),
        )
        if habit.any():
            self.world = Rounding.of(self.leaves, precision).through(self.graph.steps, self.own)
            self._least = np.maximum(self._least, 1.5 * 10.0**-precision.places * habit)
            self.room = np.where(habit, self._capped(self._tolerances(), results), self.room)
        throughout = habit & left & within(typed, results, self.room * np.where(towards_zero, 2, 1))
        throughout &= self.room > 10.0**-precision.places / 1.5
        # Among answers with two places, 0.1 is 0.10.
        unpadded = throughout & (most_places >= least)
        shown |= unpadded & (typed != 0)
        right = alone | throughout | (left & truncated)
        bare = unpadded & (most_places < self._decimals)
        return right & shown, cut & (typed == 0) & (bare | (right & (places >= least)))

    def _places(self, mark: PartMark) -> int:
        """A fraction or a closed form is exact, and so has all the places that are asked for."""
        if mark.written is None:
            return 0
        return self._decimals if mark.written.decimals is None else mark.written.decimals

    def _unpadded(self, places: Column) -> Column:
        """Zeros that fill 0.76 up to 0.7600 make it no worse. A single one may be a true digit."""
        zeros = sum(~Precision(places - count).rounds(self.typed) for count in range(1, 5))
        zeros = np.where(self.typed == 0, 0, np.minimum(zeros, np.maximum(places - 2, 0)))
        always = ((zeros > 0) | (places < 3) | (self.typed == 0)).all(axis=0)
        unpadded: Column = places - zeros * ((zeros > 1) | (always & ((zeros > 0).sum(axis=0) > 2)))
        return unpadded

    def _plain(self, values: Column) -> Column:
        """The answers that take no arithmetic: a choice, 0, ±1, or a copy of what it comes from."""
        near = np.where(self._tolerance >= self.unit, self.unit, 0)
        plain = within(values, 0, near) | within(np.abs(values), 1, near)
        known = {**self.leaves, **dict(zip(self.graph.boxes, values, strict=True))}
        for index, name in enumerate(self.graph.boxes):
            sources = np.array([known[source] for source in self.graph.sources[name]])
            if self._choice[index]:
                plain[index] = True
            elif len(sources):
                plain[index] |= within(values[index], sources, near[index]).any(axis=0)
        return plain
