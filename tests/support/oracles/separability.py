"""Linear separability, decided exactly by Fourier–Motzkin elimination."""

import math
from fractions import Fraction
from functools import cache

CASES = [{}, {"samples": 6}, {"dimensions": 3}, {"dimensions": 3, "samples": 7}]


def mistakes(options):
    return []


def positive_solution(rows, size):
    """Some w with row·w > 0 for every row, or None."""
    if size == 0:
        return None if rows else []
    lower = [[v / row[0] for v in row[1:]] for row in rows if row[0] > 0]
    upper = [[v / -row[0] for v in row[1:]] for row in rows if row[0] < 0]
    rest = {row[1:] for row in rows if row[0] == 0}
    rest |= {tuple(a + b for a, b in zip(p, q, strict=True)) for p in lower for q in upper}
    if (tail := positive_solution(rest, size - 1)) is None:
        return None
    lows = [-sum(a * w for a, w in zip(row, tail, strict=True)) for row in lower]
    highs = [sum(a * w for a, w in zip(row, tail, strict=True)) for row in upper]
    low = max(lows, default=min(highs, default=1) - 2)
    return [Fraction(low + min(highs, default=low + 2)) / 2, *tail]


@cache
def separating_weights(points, classes):
    rows = {
        tuple(Fraction(str(v)) * (1 if in_a else -1) for v in (1, *point))
        for point, in_a in zip(points, classes, strict=True)
    }
    if weights := positive_solution(rows, len(points[0]) + 1):
        return [int(w * math.lcm(*(w.denominator for w in weights))) for w in weights]
    return None


def solve(given, options, line, mistake=None):
    points, classes = tuple(map(tuple, given["inputs"])), tuple(given["classes"])
    weights = separating_weights(points, classes)
    line("separable", 0 if weights else 1)
    weights = weights or separating_weights(points[:-1], classes[:-1])
    return {f"w_{j}": str(w) for j, w in enumerate(weights)}
