"""Finds a misread given that shows only together with a wrong rule or a second misreading."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from examgen.marking.account import Error
from examgen.marking.reworking import Reworking, within
from examgen.marking.suspects import Misreading, Rule, Suspect, Swap
from examgen.worksheet.arithmetic import Column
from examgen.worksheet.steps import Columns, evaluate

_CELLS = 4_000_000
"""Values worked out at once, which bounds the memory."""
_LARGEST = 100_000
"""Ways times lines. A larger problem is not searched, for it would take seconds."""


class _Way(NamedTuple):
    """A way to misread the sheet."""

    suspect: Misreading | Swap
    reads: dict[str, tuple[int, str]]
    """For each given that is misread, the suspect's first, a sign and the given that is taken."""


def hidden_misreadings(
    work: Reworking, suspects: Sequence[Suspect], scripts: Sequence[int]
) -> dict[int, Error]:
    """For each script, the misreading with which one further error explains most."""
    steps = work.graph.steps
    signs = [_Way(s, {s.given.name: (-1, s.given.name)}) for s in suspects if type(s) is Misreading]
    pairs = [_Way(a.suspect, a.reads | b.reads) for a, b in itertools.combinations(signs, 2)]
    rules = [rule for rule in suspects if isinstance(rule, Rule)]
    found: dict[int, tuple[int, Error]] = {}
    for ways, tried in ([*signs, *_mix_ups(suspects)], rules), (pairs, []):
        size = len(ways) * len(steps)
        for start in range(0, len(scripts), _CELLS // size) if 0 < size <= _LARGEST else ():
            some = list(scripts[start : start + _CELLS // size])
            for script, best in zip(some, _best(work, ways, tried, some), strict=True):
                found[script] = max(found.get(script, best), best, key=lambda each: each[0])
    return {script: error for script, (explained, error) in found.items() if explained > 1}


def _mix_ups(suspects: Sequence[Suspect]) -> Iterator[_Way]:
    for suspect in suspects:
        match suspect:
            case Misreading(given, neighbours):
                yield from (_Way(suspect, {given.name: (1, name)}) for name in neighbours)
            case Swap(first, second):
                yield _Way(suspect, {first.name: (1, second.name), second.name: (1, first.name)})


def _best(
    work: Reworking, ways: Sequence[_Way], rules: Sequence[Rule], scripts: list[int]
) -> Iterator[tuple[int, Error]]:
    """For each script, the most open answers that a way explains, and its misreading."""
    right = {name: column[scripts] for name, column in work.leaves.items()}
    # The first column says how many scripts there are, to a line that uses no name.
    read = {"": np.zeros(len(scripts))}
    read |= {name: np.tile(column, (len(ways), 1)) for name, column in right.items()}
    for row, way in enumerate(ways):
        for name, (sign, source) in way.reads.items():
            read[name][row] = sign * right[source]
    own = {name: column[scripts] for name, column in work.own.items()}
    typed, room, open_ = (table[:, None, scripts] for table in (work.typed, work.room, work.open))
    graph, room = work.graph, np.maximum(room, work.unit)

    def fitting(results: Columns, boxes: list[int]) -> Column:
        table = np.empty((len(boxes), len(ways), len(scripts)))
        for row, box in enumerate(boxes):
            table[row] = results[graph.boxes[box]]
        fits: Column = within(typed[boxes], table, room[boxes]) & open_[boxes]
        return fits

    results = evaluate(graph.steps, read, carried=own)
    fits = fitting(results, list(range(len(own))))
    explained = without_rule = fits.sum(axis=0)
    filled = {name for name, column in own.items() if not np.isnan(column).any()}
    used = results | {n: np.where(np.isnan(x), results[n], x) for n, x in own.items()}
    for rule in rules:
        # Only the lines that a rule reaches are worked again. One may repeat a leaf of its name.
        lines = graph.reach(rule.lines, [], 1, lambda name: name not in filled)
        known = used | {name: read[name] for name in lines if name in read}
        again = evaluate((rule.applied(graph.step(name)) for name in lines), known, carried=own)
        boxes = [graph.box_index[name] for name in lines if name in own]
        gain = fitting(again, boxes).sum(axis=0) - fits[boxes].sum(axis=0)
        explained = np.maximum(explained, without_rule + gain)
    for column, row in enumerate(explained.argmax(axis=0).tolist()):
        name = next(iter(ways[row].reads))
        had, given = float(read[name][row, column]), float(right[name][column])
        yield int(explained[row, column]), Error(ways[row].suspect, [], had, given)
