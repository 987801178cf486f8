"""Whether a plane separates two sets of points, decided in whole numbers, with the proof."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

import numpy as np

from examgen.worksheet.arithmetic import Column
from examgen.worksheet.expr import exact

Points = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Separation:
    """Exactly one of the two is given."""

    weights: tuple[float, ...] | None = None
    """Bias first: s > 0 for every point of class A, and s < 0 for every point of class B."""
    shares: tuple[Fraction, ...] | None = None
    """A share for each point, adding up to 1 in each class, that mix both to the same point."""


def spans_space(edges: Sequence[Sequence[int]]) -> bool:
    """Whether these n whole vectors of n entries are independent."""
    return bool(round(np.linalg.det(edges)))


def separate(points: Points, in_a: Sequence[float]) -> Separation:
    return _separate(tuple(map(tuple, points)), tuple(1 if flag else -1 for flag in in_a))


@lru_cache(maxsize=8)
def _separate(points: tuple[tuple[float, ...], ...], signs: tuple[int, ...]) -> Separation:
    if len(set(signs)) == 1:
        return Separation((signs[0], *[0] * len(points[0])))
    rational = [[int(x) if x == int(x) else exact(x) for x in point] for point in points]
    scale = math.lcm(*(x.denominator for point in rational for x in point))
    whole = [[int(x * scale) for x in point] for point in rational]
    if max(abs(x) for point in whole for x in point) < 10**9 and (
        pleasant := _small_weights(np.array(whole), np.array(signs), scale)
    ):
        return Separation(pleasant)
    return _simplex(
        [[sign * x for x in (scale, *point)] for point, sign in zip(whole, signs, strict=True)]
    )


@cache
def _normals(dimensions: int) -> Column:
    normals = itertools.product(range(-4, 5), repeat=dimensions)
    return np.array(sorted((n for n in normals if math.gcd(*n) == 1), key=lambda n: math.hypot(*n)))


def _small_weights(points: Column, signs: Column, scale: int) -> tuple[float, ...] | None:
    """The shortest normal with small whole entries that separates, with the bias mid-gap."""
    normals = _normals(points.shape[1])
    heights = normals @ points.T
    lowest_a, highest_b = heights[:, signs > 0].min(axis=1), heights[:, signs < 0].max(axis=1)
    best = int(np.argmax(lowest_a > highest_b))
    if lowest_a[best] <= highest_b[best]:
        return None
    middle = int(lowest_a[best] + highest_b[best])
    # With fractional coordinates, whole weights keep every digit when the key is printed.
    weights = (-middle, *(2 * scale * entry for entry in normals[best].tolist()))
    return tuple(w / (2 if scale == 1 else math.gcd(*weights)) for w in weights)


def _simplex(signed: list[list[int]]) -> Separation:
    """Phase one of the simplex method on Σ λz = 0, Σ λ = 1, λ ≥ 0, without fractions.

    By Gordan's theorem, either λ exists or the dual solution is a separating plane.
    """
    count, height = len(signed), len(signed[0]) + 1
    columns = [*zip(*signed, strict=True), [1] * count]
    rows = [
        [*column, *(int(i == j) for j in range(height)), int(i == height - 1)]
        for i, column in enumerate(columns)
    ]
    rows.append([-sum(entries) for entries in zip(*rows, strict=True)])
    rows[-1][count:-1] = [0] * height
    basis, divisor = list(range(count, count + height)), 1
    # Bland's rule, the lowest index each time, cannot cycle.
    while (enter := next((j for j in range(count) if rows[-1][j] < 0), None)) is not None:
        leave = min(
            (Fraction(rows[i][-1], rows[i][enter]), basis[i], i)
            for i in range(height)
            if rows[i][enter] > 0
        )[2]
        pivot = rows[leave]
        rows = [
            row
            if row is pivot
            else [
                (a * pivot[enter] - row[enter] * b) // divisor
                for a, b in zip(row, pivot, strict=True)
            ]
            for row in rows
        ]
        basis[leave], divisor = enter, pivot[enter]
    if rows[-1][-1] == 0:
        found = {j: Fraction(2 * row[-1], divisor) for j, row in zip(basis, rows, strict=False)}
        return Separation(shares=tuple(found.get(j, Fraction(0)) for j in range(count)))
    weights = [cost - divisor for cost in rows[-1][count : count + height - 1]]
    return Separation(tuple(w // math.gcd(*weights) for w in weights))
