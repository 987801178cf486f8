"""Comparisons at chosen points, for what seeded ones miss: thresholds, and rates of growth."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice, pairwise, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from examgen.reading.intervals import Interval, UndefinedError, exactly
from examgen.reading.letters import WHOLE, Letter
from examgen.reading.samples import Samples
from examgen.worksheet.expr import ONE, ZERO, Expr, Num, Op, Ref, exchanged

_Change: TypeAlias = dict[str, float]

_MOST_THRESHOLDS, _MOST_COMBINED, _POINTS, _HALVINGS = 6, 64, (1, 7), 24
_MIDDLE_SIZE = 3
_POWERS = [1.1 * 8.0**n for n in range(-5, 6)]
_NEAR, _FAR = 30, 240  # a logarithm grows by 3 bits between 2^30 and 2^240
_SPEEDS, _MOST_GROWING, _MOST_DIRECTIONS = (0, 1, 2, 4), 6, 256


def beside_thresholds(key: Samples, answer: Samples) -> Iterator[tuple[Any, Any]]:
    """The values of both around each place where one jumps or bends."""
    for point, values in changes_beside_thresholds(key, answer):
        with suppress(UndefinedError):
            x, y = (key.changed(each.tree, point, values) for each in (key, answer))
            yield from np.broadcast(x, y) if key.shape or answer.shape else [(x, y)]


def changes_beside_thresholds(
    key: Samples, answer: Samples
) -> Iterator[tuple[int, dict[str, Interval]]]:
    """Seeded points, each with the letters that move it to a jump or a bend.

    A whole letter lands on the place too. Any other stays beside it, so either side may own a tie.
    """
    arrays = key.has_arrays or answer.has_arrays or bool(key.shape or answer.shape)
    gaps = dict.fromkeys(
        gap for each in (key, answer) for gap in islice(_gaps(each, arrays), _MOST_THRESHOLDS)
    )
    for point in _POINTS:
        changes: list[_Change] = []
        wholes: dict[str, list[_Change]] = {}
        for gap in gaps:
            letter, found = _around_zero(key, gap, point, arrays)
            changes += found
            if letter.kind in WHOLE:
                wholes.setdefault(letter.name, []).extend(found)
        if len(wholes) > 1:  # [i = 70][j = 90] needs both at once
            together = islice(product(*wholes.values()), _MOST_COMBINED)
            changes += [dict(sorted(i for each in some for i in each.items())) for some in together]
        for change in changes:
            yield point, {name: exactly(x) for name, x in change.items()}


def on_boundaries(key: Samples, answer: Samples) -> Iterator[tuple[Any, Any]]:
    """The values of two conditions exactly where one changes, which no drawn number reaches."""
    tests = (node for each in (key, answer) for node in each.tree.nodes())
    steps = [*dict.fromkeys(n for n in tests if isinstance(n, Op) and n.op == "step")]
    for gap in islice((step.args[0] for step in steps), 2 * _MOST_THRESHOLDS):
        for point in _POINTS:
            letter, found = _around_zero(key, gap, point, False)
            if letter.kind in WHOLE or len(found) != 2:
                continue
            below, above = ({name: exactly(x) for name, x in side.items()} for side in found)
            with suppress(UndefinedError):
                # Each test that turns here is a tie, and a strict test of a tie fails.
                ties = {
                    step: ZERO
                    for step in steps
                    if key.moved(step, point, below).is_positive
                    != key.moved(step, point, above).is_positive
                }
                x, y = (key.moved(exchanged(e.tree, ties), point, below) for e in (key, answer))
                yield x, y


def misses_a_piece(key: Samples, answer: Samples, points: range) -> bool:
    """Whether the answer has no value on one whole side of a jump, a corner or a size.

    So ln x is not ln |x|, nor x₁ + x₂ + x₃ + x₄ a sum of n entries, while ln a + ln b is ln ab.
    """
    valued = [p for p in points if key.at(p) is not None and p not in answer.too_costly]
    shared = [p for p in valued if answer.at(p) is not None]
    if shared == valued:
        return False

    def sides(gap: Expr, among: list[int]) -> set[bool]:
        found: set[bool] = set()
        for point in among:
            with suppress(UndefinedError):
                found.add(key.moved(gap, point, {}).is_positive)
            if len(found) == 2:
                break
        return found

    jumps, corners = _jumps_and_corners(key)
    names = {size for each in key.free_letters(key.tree) for size in each.size_names}
    sizes = [Ref(name, name) for name in sorted(names)]
    gaps = [*dict.fromkeys(jumps + corners)][:_MOST_THRESHOLDS]
    gaps += [size - _MIDDLE_SIZE for size in sizes]
    gaps += [abs(one - other) for one, other in combinations(sizes, 2)]
    return any(len(sides(gap, shared)) < len(sides(gap, valued)) for gap in gaps)


def _gaps(samples: Samples, arrays: bool) -> Iterator[Expr]:
    """Seeded points find the corners that have no constant."""
    jumps, corners = _jumps_and_corners(samples)
    gaps = [*(filter(_has_constant, jumps) if arrays else jumps), *filter(_has_constant, corners)]
    return (gap for gap in dict.fromkeys(gaps) if not isinstance(gap, Ref))


def _jumps_and_corners(samples: Samples) -> tuple[list[Expr], list[Expr]]:
    """What is 0 at each."""
    jumps, corners = list[Expr](), list[Expr]()
    for node in (node for tree in samples.trees for node in tree.nodes()):
        match node:
            case Op("step", (Op("abs", (gap,)),)) | Op("step" | "sign" | "relu_slope", (gap,)):
                jumps.append(gap)
            case Op("kronecker", (left, right)):
                jumps.append(left - right)
            case Op("abs" | "relu", (gap,)):
                corners.append(gap)
            case Op("floor" | "ceil", (inner,)):  # no seeded N tells ⌈N/128⌉ from 1
                corners.append(inner - 2)
            case Op("max" | "min", args):
                corners += (left - right for left, right in pairwise(args))
    return jumps, corners


def _has_constant(gap: Expr) -> bool:
    return any(isinstance(node, Num) and node not in (ZERO, ONE) for node in gap.nodes())


def _around_zero(
    samples: Samples, gap: Expr, point: int, arrays: bool
) -> tuple[Letter, list[_Change]]:
    """Close values of one letter, among which `gap` changes its sign."""
    axes = (_Axis(letter, samples.letters) for letter in samples.free_letters(gap))
    for axis in islice((each for each in axes if each.grid(arrays)), 3):

        def side(x: float, axis: _Axis = axis) -> bool | None:
            try:
                values = {name: exactly(value) for name, value in axis.at(x).items()}
                return samples.moved(gap, point, values).is_positive
            except UndefinedError:
                return None

        is_whole, grid = axis.letter.kind in WHOLE, axis.grid(arrays)
        for (low, below), (high, above) in pairwise((x, side(x)) for x in grid):
            if {below, above} == {True, False}:
                for _ in range(int(high - low).bit_length() if is_whole else _HALVINGS):
                    middle = (low + high) // 2 if is_whole else (low + high) / 2
                    low, high = (middle, high) if side(middle) == below else (low, middle)
                width = high - low  # either end may be the very place
                near = [low - width, *[low, high] * is_whole, high + width]
                return axis.letter, [axis.at(x) for x in near if x >= grid[0]]
    return Letter(""), []


class _Axis(NamedTuple):
    """A letter that is moved, while every index stays within its size."""

    letter: Letter
    letters: Mapping[str, Letter]

    def grid(self, arrays: bool) -> list[float]:
        name, kind = self.letter.name, self.letter.kind
        sized = [each for each in self.letters.values() if name in each.size_names]
        if self.letter.shape or (arrays and (sized or kind == "index")):
            return []
        if kind == "index" and self.letter.sizes[0] not in self.letters:
            return []
        if kind in WHOLE:
            return [8.0**n for n in range(any(each.kind == "index" for each in sized), 11)]
        if kind == "probability":
            return [x / (1 + x) for x in _POWERS]
        negative = [-x for x in reversed(_POWERS)] * (kind == "number")
        return negative + _POWERS if kind in ("number", "positive") else []

    def at(self, x: float) -> _Change:
        name, kind = self.letter.name, self.letter.kind
        if kind == "index":
            size = self.letters[self.letter.sizes[0]]
            return {name: x, size.name: 2 * x + 8 + (size.kind == "odd")}
        return {name: {"odd": 2 * x - 1, "even": 2 * x}.get(kind, x)}


def grow_alike(key: Samples, answer: Samples) -> bool:
    """Whether their ratio stays bounded, whichever whole letters grow and at whatever speeds."""
    letters = dict.fromkeys([*key.free_letters(key.tree), *key.free_letters(answer.tree)])
    growing = [letter.name for letter in letters if letter.kind in WHOLE]
    if len(growing) > _MOST_GROWING:
        return False
    # Every set of letters at one speed comes first.
    directions = sorted(
        product(_SPEEDS, repeat=len(growing)), key=lambda s: (max(s, default=0), sum(s))
    )

    def gap(speeds: tuple[int, ...], scale: int) -> float:
        sizes = {name: exactly(3 * 2.0 ** (scale * s)) for name, s in zip(growing, speeds)}  # noqa: B905
        ratio = key.moved(key.tree, 1, sizes) / key.moved(answer.tree, 1, sizes)
        if not ratio.is_positive:
            raise UndefinedError
        return ratio.size_bits

    try:
        return all(
            abs(gap(speeds, _FAR) - gap(speeds, _NEAR)) < 2
            for speeds in directions[:_MOST_DIRECTIONS]
        )
    except UndefinedError:
        return False
