"""Whether two formulas are the same function, judged at seeded points with 80 digits."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from itertools import product, starmap

import numpy as np

from examgen.language import _
from examgen.reading.ambiguity import habits_of, other_meanings
from examgen.reading.cases import case_missing
from examgen.reading.formulas import parse_with
from examgen.reading.intervals import Interval, effort
from examgen.reading.probes import beside_thresholds, grow_alike, misses_a_piece, on_boundaries
from examgen.reading.samples import REGIONS, Samples, Scope, samples_of, scope_of
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.expr import ZERO, Expr, arguments

# Smooth formulas that differ do so almost everywhere. Piecewise ones may differ on one piece.
SMOOTH_POINTS = 2 * len(REGIONS)
ARRAY_POINTS = 6  # each has many entries
MAX_POINTS = 20 * len(REGIONS)
MIN_AGREEMENTS = 2
EFFORT_BUDGET = 12_000  # counted, not timed, so that a verdict is the same on every machine
AGREEING_BITS = 100
_Alike = Callable[[Samples, Samples], bool]


class _Finding(Enum):
    DIFFERENT = auto()
    SAME = auto()
    BOTH_ZERO = auto()
    UNCLEAR = auto()


def equivalent(
    a: str, b: str, variables: Sequence[str] = (), definitions: Mapping[str, str] | None = None
) -> bool:
    """Whether `a` and `b` agree wherever both have a real value, and such places are found.

    `definitions` gives names their formulas, over the variables and earlier definitions.
    A variable may be declared, as in `W: m x n` or `k: whole`. Without `variables`, every
    name in the texts is one. Raises `UnreadableError` for a text that is not a formula,
    and for a `b` such as `x/2a` that would agree only if it were read against the rules,
    or if a case that it leaves out were 0.
    `tanh s y` has two readings, of which either will do. `: also F` lets `b` be F too.
    """
    scope = scope_of(tuple(variables), tuple((definitions or {}).items()))
    if _equivalent(a, b, scope, agree):
        if a != b and _lacks_a_case(b, scope):
            raise case_missing()
        return True
    for meant, error in other_meanings(b, *habits_of(scope.words)):
        if _would_do(a, meant, scope):
            raise error
    return False


@lru_cache(maxsize=8192)
def _lacks_a_case(text: str, scope: Scope) -> bool:
    """`1 if z > 0, 0 if z < -1` must not pass for a step because its gap is read as 0."""
    plain, filled = (parse_with(text, scope.words, False, rest) for rest in "07")
    if plain == filled:
        return False
    x, y = scope.samples(plain), scope.samples(filled)
    return bool(x and y and not agree(x, y))


def check_boundary(
    key: str, answer: str, variables: Sequence[str], definitions: Mapping[str, str]
) -> None:
    """For an answer equivalent to the key. Only a teacher knows whether ≤ will do for <."""
    scope = scope_of(tuple(variables), tuple(definitions.items()))
    is_test = not scope.words.rules.isdisjoint(("condition", "set"))
    if is_test and not _equivalent(key, answer, scope, _agree_on_boundaries):
        raise UnreadableAnswerError(_("Check whether the boundary itself belongs to the answer."))


def _agree_on_boundaries(key: Samples, answer: Samples) -> bool:
    findings = starmap(_compare, on_boundaries(key, answer))
    return agree(key, answer) and _Finding.DIFFERENT not in findings


def _would_do(a: str, b: str, scope: Scope) -> bool:
    with suppress(UnreadableAnswerError):
        return _equivalent(a, b, scope, agree)
    return False


@lru_cache(maxsize=8192)
def _equivalent(a: str, b: str, scope: Scope, alike: _Alike) -> bool:
    others = sorted(rule[5:] for rule in scope.words.rules if rule.startswith("also "))
    if "set" in scope.words.rules:
        return any(same_members(key, b, scope, alike) for key in (a, *others))
    keys = [each for text in (a, *others) for each in samples_of(text, scope)]
    pairs = product(keys, samples_of(b, scope))
    return any(starmap(alike, pairs))


def same_members(a: str, b: str, scope: Scope, alike: _Alike) -> bool:
    """In any order. A member that is a number may be rounded as the sheet allows."""
    keys, answers = (arguments(parse_with(text, scope.words), "set") for text in (a, b))
    places = [int(rule[9:]) for rule in scope.words.rules if rule.startswith("decimals ")]

    def same(key: Expr, answer: Expr) -> bool:
        x, y = scope.samples(key), scope.samples(answer)
        if not (x and y):
            return False
        if places and not (key.refs() or answer.refs()) and None not in (x.at(0), y.at(0)):
            if x.shape or y.shape:
                return False
            if abs((x.at(0) - y.at(0)).rounded(20)) < Fraction(1, 10 ** places[0]):
                return True
        return alike(x, y)

    return all(any(same(key, answer) for key in keys) for answer in answers) and all(
        any(same(key, answer) for answer in answers) for key in keys
    )


def agree(key: Samples, answer: Samples) -> bool:
    key, answer = key.sized_like(answer), answer.sized_like(key)
    if key.tree == answer.tree:
        return True
    if key.shape != answer.shape and answer.tree != ZERO != key.tree:
        return False
    only_numbers = not (key.has_arrays or answer.has_arrays or key.shape or answer.shape)
    if only_numbers and getattr(key.tree, "op", "") == "order" and grow_alike(key, answer):
        return True
    affordable = EFFORT_BUDGET // (1 + effort(key.tree) + effort(answer.tree))
    enough = SMOOTH_POINTS if key.smooth and answer.smooth else MAX_POINTS
    if key.has_arrays or answer.has_arrays:
        affordable, enough = 4 * len(REGIONS), ARRAY_POINTS * (1 if enough < MAX_POINTS else 4)
    same = zeros = 0
    only_zeros = True
    for point in range(max(len(REGIONS), min(MAX_POINTS, affordable))):
        x, y = key.at(point), answer.at(point)
        pairs = np.broadcast(x, y) if key.shape or answer.shape else [(x, y)]
        findings = set()
        for pair in pairs:
            findings.add(_compare(*pair))
            only_zeros &= all(value is None or value.holds_zero for value in pair)
        if _Finding.DIFFERENT in findings:
            return False
        same += _Finding.SAME in findings
        zeros += findings == {_Finding.BOTH_ZERO}
        if same >= enough:
            break
    if any(_compare(*pair) is _Finding.DIFFERENT for pair in beside_thresholds(key, answer)):
        return False
    if misses_a_piece(key, answer, range(point + 1)):
        return False
    # Where a neuron is dead or saturated everything is 0, which alone proves nothing.
    return same + zeros >= MIN_AGREEMENTS and (same > 0 or only_zeros)


def _compare(x: Interval | None, y: Interval | None) -> _Finding:
    if x is None or y is None:
        return _Finding.UNCLEAR
    gap = x - y
    # The margin covers the last bit of mpmath's functions, which is not guaranteed.
    if gap.size_bits > gap.width_bits + 8:
        return _Finding.DIFFERENT
    if x.holds_zero and y.holds_zero:
        return _Finding.BOTH_ZERO if gap.size_bits < -AGREEING_BITS else _Finding.UNCLEAR
    return _Finding.SAME if gap.size_bits < x.size_bits - AGREEING_BITS else _Finding.UNCLEAR
