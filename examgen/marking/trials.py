"""Tries each suspected error on a class, to find the answers that it would explain."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from examgen.marking.account import Error
from examgen.marking.hindsight import Hindsight
from examgen.marking.reworking import Reworking, within
from examgen.marking.suspects import Misreading, Rule, Suspect, Swap, Unseen
from examgen.worksheet.arithmetic import Column
from examgen.worksheet.rounding import Ball, Rounding
from examgen.worksheet.steps import ALL_ROWS, Columns, Step, evaluate


def possible_errors(work: Reworking, suspects: Sequence[Suspect]) -> list[list[Error]]:
    """For each script, the errors that explain at least one of its open answers."""
    found: list[list[Error]] = [[] for _ in range(work.typed.shape[1])]
    if work.open.any():
        planner = _Planner(work)
        for suspect in suspects:
            for trial in planner.trials(suspect):
                for script, error in trial.errors():
                    found[script].append(error)
    return found


class _Planner:
    """Narrows a trial to the scripts and lines that matter. Sets of scripts are bits, for speed."""

    def __init__(self, work: Reworking) -> None:
        self._work, self._count = work, work.typed.shape[1]
        self._open = dict(zip(work.graph.boxes, map(_bits, work.open), strict=True))
        self._blank = dict(zip(work.graph.boxes, map(_bits, work.blank), strict=True))
        self._all = _bits(work.open.any(axis=0))

    def trials(self, suspect: Suspect) -> Iterator["_Trial"]:
        match suspect:
            case Rule():
                yield from self._trial(suspect, suspect.lines, [], self._all)
            case Misreading(given):
                yield from self._trial(suspect, frozenset(), [given.name], self._all)
            case Swap(first, second):
                yield from self._trial(suspect, frozenset(), [first.name, second.name], self._all)
            case Unseen(line):
                unseen = self._blank.get(line.name, self._all)
                yield from self._trial(suspect, frozenset(), [line.name], unseen)
                miscopied = self._open.get(line.name, 0)
                yield from self._trial(suspect, frozenset(), [line.name], miscopied, miscopied=True)

    def _trial(
        self,
        suspect: Suspect,
        lines: frozenset[str],
        values: list[str],
        scripts: int,
        *,
        miscopied: bool = False,
    ) -> Iterator["_Trial"]:
        if not scripts:
            return
        graph, chosen = self._work.graph, 0
        reached = graph.reach(lines, values, scripts, lambda name: self._blank.get(name, scripts))
        for name, changed in reached.items():
            chosen |= changed & self._open.get(name, 0)
        if not chosen:
            return
        steps = [graph.step(name) for name, changed in reached.items() if changed & chosen]
        if isinstance(suspect, Rule):
            steps = list(map(suspect.applied, steps))
        flags = _flags([chosen, *(reached[step.name] for step in steps)], self._count)
        yield _Trial(self._work, suspect, steps, values, flags, miscopied)


def _flags(rows: Sequence[int], count: int) -> Column:
    packed = b"".join(row.to_bytes(count // 8 + 1, "little") for row in rows)
    flags = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return flags.reshape(len(rows), -1).astype(bool)


def _bits(flags: Column) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _Trial:
    """One suspect on some scripts. Its tables hold only the boxes that the suspect reaches.

    It reaches further in a script with empty boxes. Those lines are worked for all the scripts,
    so the others must keep the values that they had there.
    """

    def __init__(
        self,
        work: Reworking,
        suspect: Suspect,
        steps: list[Step],
        exchanged: list[str],
        flags: Column,
        miscopied: bool,
    ) -> None:
        """The first row of `flags` picks the scripts. The others say where each line is reached."""
        self._work, self._suspect, self._steps, self._miscopied = work, suspect, steps, miscopied
        self._known_mistake = isinstance(suspect, Rule) and bool(suspect.mistake)
        lines = [step.name for step in steps]
        boxed = [name in work.own for name in lines]
        self._names = list(itertools.compress(lines, boxed))
        self._boxes = [work.graph.box_index[name] for name in self._names]
        self._values = exchanged
        self._scripts = scripts = np.flatnonzero(flags[0])
        self._cells = cells = np.array(self._boxes)[:, None], scripts
        self._lines, self._unreached = lines, ~flags[1:, scripts]
        self._reached = ~self._unreached[boxed]
        self._typed, self._before = work.typed[cells], work.results[cells]
        self._room, self._filled = work.room[cells], ~np.isnan(self._typed)
        self._open = self._reached & work.explicable[cells]
        kept = self._unreached.copy()
        kept[boxed] |= self._filled
        self._kept = _rows(lines, kept)
        self._known = work.used
        if len(scripts) < work.typed.shape[1]:
            self._known = {name: work.used[name][scripts] for name in self._inputs}

    @cached_property
    def _inputs(self) -> set[str]:
        return set(self._values).union(self._lines, *(step.uses for step in self._steps))

    def errors(self) -> Iterator[tuple[int, Error]]:
        exchanged, fitted = self._exchanged()
        results = self._results({name: ball.value for name, ball in exchanged.items()}, self._kept)
        moved = self._reached & ~within(self._before, results, 0)
        fits = self._fits(results, moved, exchanged)
        if self._known_mistake:
            # The calculator's digits may have been carried from one spoiled box to the next.
            unwritten = self._results({}, _rows(self._lines, self._unreached))
            fits |= within(self._typed, unwritten, self._work.unit)
        explained = fits & moved & self._open
        if not explained.any():
            return
        against = moved & ~fits & self._filled
        broken = (against & ~self._open).any(axis=0).tolist()
        had = [
            (ball.value.tolist(), self._known[name].tolist()) for name, ball in exchanged.items()
        ]
        for column in np.flatnonzero(self._enough(explained, against)).tolist():
            boxes = list(itertools.compress(self._boxes, explained[:, column].tolist()))
            error = Error(self._suspect, boxes, miscopied=self._miscopied)
            error.throughout, error.fitted = not broken[column], bool(fitted[column])
            if had:
                error.value, error.right = had[0][0][column], had[0][1][column]
            yield int(self._scripts[column]), error

    def _fits(self, results: Column, moved: Column, exchanged: dict[str, Ball]) -> Column:
        """Values cost far less than radii, so radii are worked out only where they decide."""
        work, typed = self._work, self._typed
        widest = work.widest(self._cells, results)
        fits = within(typed, results, np.minimum(self._room, work.unit))
        unsure = moved & ~fits & (within(typed, results, widest) | np.isnan(results) & self._open)
        if not unsure.any():
            return fits
        hopeful = fits | unsure
        unsure &= self._enough(hopeful & moved & self._open, moved & ~hopeful & self._filled)
        if not (self._miscopied or self._known_mistake):
            # An error that explains one answer costs what a slip does, so a rough room will do.
            alone = (hopeful & moved & self._open).sum(axis=0) < 2
            fits |= unsure & alone & within(typed, results, self._room)
            unsure &= ~alone
        if not unsure.any():
            return fits
        boxes, columns = np.flatnonzero(unsure.any(axis=1)), np.flatnonzero(unsure.any(axis=0))
        names, scripts = [self._names[box] for box in boxes], self._scripts[columns]
        used = {name: _some(work.world.used[name], scripts) for name in self._inputs}
        used |= {name: _some(ball, columns) for name, ball in exchanged.items()}
        kept = {n: rows if rows is ALL_ROWS else rows[columns] for n, rows in self._kept.items()}
        world = Rounding(work.precision_of(scripts), used)
        world = world.through(self._needed(names, kept), kept=kept)
        values = np.array([world.results[name].value for name in names])
        room = 1.5 * np.array([world.tolerance(name) for name in names])
        room = np.fmin(room, work.widest((self._cells[0][boxes], scripts), values))
        cells = np.ix_(boxes, columns)
        fits[cells] |= unsure[cells] & within(typed[cells], values, room)
        return fits

    def _needed(self, boxes: Sequence[str], kept: Columns) -> list[Step]:
        """The lines behind some boxes, back to those whose values all these scripts keep."""
        wanted, needed = set(boxes), []
        for step in reversed(self._steps):
            if step.name in wanted:
                needed.append(step)
                wanted |= {n for n in step.uses if n not in kept or not kept[n].all()}
        return needed[::-1]

    def _enough(self, explained: Column, against: Column) -> Column:
        """An error must explain more answers than speak against it. A known one need not."""
        if isinstance(self._suspect, Rule):
            # A rule may be wrong in one layer and right in the next.
            against = against & self._open & (not self._known_mistake)
        enough: Column = explained.sum(axis=0) > against.sum(axis=0) * (not self._miscopied)
        return enough

    def _results(self, exchanged: Columns, kept: Columns) -> Column:
        """With several guesses for a value, as a table of its own, each box has a row a guess."""
        results = evaluate(self._steps, self._known | dict(exchanged), kept=kept)
        shape = np.shape(next(iter(exchanged.values()), self._scripts))
        table = np.empty((len(self._names), *shape))
        for index, name in enumerate(self._names):
            table[index] = results[name]
        return table

    def _exchanged(self) -> tuple[dict[str, Ball], Column]:
        """What the student would have had in place of right values, and where that is fitted."""
        nowhere = np.zeros(len(self._scripts), bool)
        match self._suspect:
            case Swap(first, second):
                a, b = self._known[first.name], self._known[second.name]
                return {first.name: Ball(b, 0.0), second.name: Ball(a, 0.0)}, nowhere
            case Misreading(given, neighbours):
                right, used = self._known[given.name], self._work.world.used
                guesses = [-right, *(used[name].value[self._scripts] for name in neighbours)]
                return self._best(given.name, [*guesses, 1 - right])
            case Unseen(line) if self._miscopied:
                carried = _some(self._work.world.results[line.name], self._scripts)
                return {line.name: carried}, nowhere
            case Unseen(line):
                right = self._known[line.name]
                guesses = [-right, *(right * 10.0**n for n in (1, -1, 2, -2)), 1 - right]
                return self._best(line.name, [*guesses, 0 * right, 0 * right + 1])
        return {}, nowhere

    def _best(self, name: str, likely: list[Column]) -> tuple[dict[str, Ball], Column]:
        right = _some(self._work.world.used[name], self._scripts)
        tables = self._typed, self._room, self._reached, self._open
        hindsight = Hindsight(lambda x: self._results({name: x}, self._kept), right, *tables)
        ball, fitted = hindsight.best(likely)
        return {name: ball}, fitted


def _rows(names: Sequence[str], table: Column) -> Columns:
    """The rows in which anything is true."""
    counts, width = table.sum(axis=1).tolist(), table.shape[1]
    return {
        name: ALL_ROWS if count == width else table[row]
        for row, (name, count) in enumerate(zip(names, counts, strict=True))
        if count
    }


def _some(ball: Ball, columns: Column) -> Ball:
    return Ball(ball.value[columns], ball.radius[columns] if np.ndim(ball.radius) else ball.radius)
