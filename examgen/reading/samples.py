"""The seeded points at which formulas are compared, and the values of defined names there."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from examgen.errors import InputError
from examgen.reading.array_values import Evaluator
from examgen.reading.forms import as_steps
from examgen.reading.formulas import parse_with
from examgen.reading.intervals import Interval, TooLargeError, UndefinedError, evaluate, exactly
from examgen.reading.letters import WHOLE, Letter, Shape, declared
from examgen.reading.names import vocabulary
from examgen.reading.shapes import Fitted, Fitter, MisfitError
from examgen.worksheet.expr import ZERO, Expr, Op, exchanged
from examgen.worksheet.operations import OPERATIONS

# Points take these in turn: the largest size of a value, and the chance that it is negative.
# Small values keep sigmoids from saturating, and large ones reach the domain of sqrt(x-6).
# Positive points keep logarithms defined and every ReLU alive.
REGIONS = (
    (2, 0.5),
    (1, 0),
    (2, 1),
    (30, 0),
    (2, 0.25),
    (30, 0.5),
    (1, 0.5),
    (3, 0.15),
    (0.02, 0.5),
    (3000, 0.3),
    (8, 0.35),
    (30, 0.85),
)
# After the first rounds, two points in three look for a single dead ReLU among living ones:
# few values are negative, and those are large enough to outweigh the rest of a sum.
PLAIN_POINTS = 2 * len(REGIONS)
RARE_NEGATIVE_SHARES = (0.03, 0.06, 0.1, 0.15, 0.3)
RARE_NEGATIVE_WEIGHT = 300
# Whole numbers are small at some points, so that ties and remainders of 0 occur.
LARGEST_WHOLE = (9, 40, 5, 17, 100, 3)
BUDGET = 120_000
"""The effort that one formula in general sizes may take, at all points together."""


@lru_cache(maxsize=16384)
def _draw(name: str, point: int) -> Interval:
    size, negative_share = REGIONS[(point if point < PLAIN_POINTS else point // 3) % len(REGIONS)]
    weight = 1
    if point >= PLAIN_POINTS and point % 3:
        size, weight = 2, RARE_NEGATIVE_WEIGHT
        negative_share = RARE_NEGATIVE_SHARES[point % len(RARE_NEGATIVE_SHARES)]
    digest = blake2b(f"{name} {point}".encode(), digest_size=12).digest()
    fraction, chance = (int.from_bytes(half) / 2**48 for half in (digest[:6], digest[6:]))
    # Squaring spreads the sizes, so that one negative term can outweigh several others.
    return exactly(size * fraction**2 * (-weight if chance < negative_share else 1))


def _pick(name: str, point: int, count: int) -> int:
    return int.from_bytes(blake2b(f"{name} {point}".encode(), digest_size=6).digest()) % count


def _number(kind: str, name: str, point: int) -> Interval:
    if kind in WHOLE:
        whole = 1 + _pick(name, point, LARGEST_WHOLE[point % len(LARGEST_WHOLE)])
        return exactly({"odd": 2 * whole - 1, "even": 2 * whole}.get(kind, whole))
    if kind in ("binary", "sign"):
        return exactly(_pick(name, point, 2) or -(kind == "sign"))
    if kind == "probability":
        return exactly((1 + _pick(name, point, 2**20 - 1)) / 2**20)
    return abs(_draw(name, point)) if kind in ("positive", "shares") else _draw(name, point)


def _array(letter: Letter, shape: Sequence[int], point: int) -> Any:
    if len(shape) == 3:
        each = (letter._replace(name=f"{letter.name} {n}") for n in range(shape[0]))
        return np.stack([_array(matrix, shape[1:], point) for matrix in each])
    array = np.empty(shape, dtype=object)
    rows = array.T if shape[1] == 1 else array
    for row, column in np.ndindex(rows.shape):
        place = sorted((row, column)) if letter.kind == "symmetric" else [row, column]
        rows[row, column] = (
            exactly(column == _pick(f"{letter.name}{row}", point, rows.shape[1]))
            if letter.kind == "onehot"
            else _number(letter.kind, f"{letter.name}{place}", point)
        )
    if letter.kind == "shares":
        rows /= rows.sum(axis=1, keepdims=True)
    return array


class Scope:
    """Variables and definitions. Without variables, any name is one."""

    def __init__(self, variables: tuple[str, ...], definitions: tuple[tuple[str, str], ...]):
        names = tuple(dict.fromkeys((*variables, *dict(definitions))))
        self.words = words = vocabulary(names, not variables)
        if words.general:
            all_shown = (Letter(*each[:3]).declaration for each in words.letters.values())
            words = vocabulary(tuple(all_shown), False)
        self.sizes = sorted({size for each in words.letters.values() for size in each.size_names})
        self.definitions: dict[str, Expr] = {}
        self._uses: dict[str, set[str]] = {}
        self._values: dict[int, dict[str, Any]] = {}
        defined = {declared(name).name: text for name, text in definitions}
        for name, text in defined.items():
            formula = parse_with(text, words)
            self._uses[name] = {ref.name for ref in formula.refs()}
            if early := sorted(self._uses[name] & defined.keys() - self.definitions.keys()):
                raise InputError(f'The definition of "{name}" uses "{early[0]}" before its own.')
            if words.general:
                try:
                    fitted = Fitter(words.letters).fit(formula)
                except MisfitError:
                    raise InputError(f'The sizes in the definition of "{name}" differ.') from None
                formula = fitted.settled((*words.letters[name].shape, "1")[0]).expr
            self.definitions[name] = formula

    def samples(
        self, formula: Expr, wide: bool = False, evaluator: Evaluator | None = None
    ) -> "Samples | None":
        """None if its sizes do not fit."""
        if not self.words.general:
            return Samples(Fitted(formula, ()), self, None)
        try:
            fitted = Fitter(self.words.letters, wide).fit(as_steps(formula))
        except MisfitError:
            return None
        return Samples(fitted, self, evaluator or Evaluator(BUDGET))

    def needs(self, formula: Expr) -> list[str]:
        """Every name that the formula's value depends on, each after those that define it."""
        names = {ref.name for ref in formula.refs()}
        for name, uses in reversed(self._uses.items()):
            if name in names:
                names |= uses
        return [*(names - self.definitions.keys()), *(n for n in self.definitions if n in names)]

    def values(self, names: list[str], point: int) -> dict[str, Any]:
        """The values of what a formula `needs`. A name that is undefined here is left out."""
        if not self.definitions and not self.words.general:
            return {name: _draw(name, point) for name in names}
        return self.completed(self._values.setdefault(point, {}), names, point)

    def completed(self, values: dict[str, Any], names: list[str], point: int) -> dict[str, Any]:
        for name in names:
            if name in values:
                continue
            if name not in self.definitions:
                values[name] = self._drawn(self.words.letters.get(name, Letter(name)), point)
                continue
            with suppress(UndefinedError):
                value = Evaluator(BUDGET).value if self.words.general else evaluate
                values[name] = self.by_cases(value, self.definitions[name], values)
        return values

    def by_cases(self, value: Callable[..., Any], formula: Expr, values: dict[str, Any]) -> Any:
        """A case that does not hold needs no value: `sqrt(z) if z > 0 else 0` is 0 at −1."""

        def fails(factor: Expr) -> bool:
            with suppress(UndefinedError):
                is_test = any(getattr(node, "op", "") == "step" for node in factor.nodes())
                return is_test and value(factor, values).as_whole(1) == 0
            return False

        def is_unused(node: Expr) -> bool:
            with suppress(MisfitError):
                if isinstance(node, Op) and node.op == "mul" and not fitter.fit(node).shape:
                    return any(map(fails, node.args))
            return False

        try:
            return value(formula, values)
        except TooLargeError:
            raise
        except UndefinedError:
            fitter = Fitter(self.words.letters)
            if not (unused := dict.fromkeys(filter(is_unused, formula.nodes()), ZERO)):
                raise
            return value(exchanged(formula, unused), values)

    def _drawn(self, letter: Letter, point: int) -> Any:
        if letter.name in self.sizes:
            return exactly(self._size(letter.name, point))
        if letter.kind == "index":
            return exactly(1 + _pick(letter.name, point, self._size(letter.sizes[0], point)))
        if letter.shape:
            return _array(letter, [self._size(size, point) for size in letter.shape], point)
        return _number(letter.kind, letter.name, point)

    def _size(self, size: str, point: int) -> int:
        """Small. Of any two sizes, each is the larger at one of every six points."""
        if "+" in size:
            return sum(self._size(term, point) for term in size.split("+"))
        if size.isdigit():
            return int(size)
        digit = (self.sizes.index(size) // (1, 3, 9)[point % 3] + point + point // 6) % 3
        plain = 2 + digit if point % 6 < 3 else 4 - digit
        return {"odd": 2 * plain - 1, "even": 2 * plain - 2}.get(
            self.words.letters[size].kind, plain
        )


class Samples:
    """One formula's values, each worked out when first asked for."""

    def __init__(self, formula: Fitted, scope: Scope, evaluator: Evaluator | None) -> None:
        self._formula, self._scope, self._evaluator = formula, scope, evaluator
        self.tree: Expr = formula.expr
        self.shape: Shape = formula.shape
        self._names = scope.needs(self.tree)
        self._values: dict[int, Any] = {}
        self.too_costly: set[int] = set()
        """The points at which it may have a value that was not worked out."""
        used = (scope.definitions[name] for name in self._names if name in scope.definitions)
        self.trees, self.letters = (self.tree, *used), scope.words.letters
        ops = {n.op for each in self.trees for n in each.nodes() if isinstance(n, Op)}
        letters = [each for name in self._names if (each := scope.words.letters.get(name))]
        self.has_arrays = any(letter.shape for letter in letters)
        self.smooth = not any(
            OPERATIONS[op].jumps or OPERATIONS[op].bends for op in ops & OPERATIONS.keys()
        ) and not any(
            each.kind == "index" or (each.kind in ("binary", "sign") and not each.shape)
            for each in letters
        )

    def sized_like(self, other: "Samples") -> "Samples":
        """A lone I has the size of what it is compared with."""
        settled = self._formula.settled(other.shape[0]) if other.shape else self._formula
        return self if settled is self._formula else Samples(settled, self._scope, self._evaluator)

    def free_letters(self, formula: Expr) -> list[Letter]:
        """Those that a formula in the same scope rests on."""
        scope = self._scope
        names = sorted(set(scope.needs(formula)) - scope.definitions.keys())
        return [scope.words.letters.get(n, Letter(n)) for n in names if not n.startswith("#")]

    def changed(self, formula: Expr, point: int, changed: Mapping[str, Interval]) -> Any:
        """Its value with some letters changed. Raises `UndefinedError` where there is none."""
        values = self._scope.completed(dict(changed), self._scope.needs(formula), point)
        return (Evaluator(BUDGET // 100).value if self._evaluator else evaluate)(formula, values)

    def moved(self, formula: Expr, point: int, changed: Mapping[str, Interval]) -> Interval:
        """The same, of a formula that must be a single number."""
        found = self.changed(formula, point, changed)
        if not isinstance(found, Interval):
            raise UndefinedError
        return found

    def at(self, point: int) -> Any:
        """An interval, a matrix of them, or None where it has no value."""
        if point not in self._values:
            value = self._evaluator.value if self._evaluator else evaluate
            try:
                values = self._scope.values(self._names, point)
                self._values[point] = self._scope.by_cases(value, self.tree, values)
            except UndefinedError as error:
                self._values[point] = None
                if isinstance(error, TooLargeError):
                    self.too_costly.add(point)
        return self._values[point]


@lru_cache(maxsize=32)
def scope_of(variables: tuple[str, ...], definitions: tuple[tuple[str, str], ...]) -> Scope:
    return Scope(variables, definitions)


@lru_cache(maxsize=512)
def samples_of(text: str, scope: Scope) -> list[Samples]:
    """One for each way of reading the text whose sizes fit: `tanh s y` has two."""
    readings = [parse_with(text, scope.words)]
    nodes = (node for node in readings[0].nodes() if isinstance(node, Op))
    if scope.words.general or any(OPERATIONS[node.op].spellings for node in nodes):
        readings.append(parse_with(text, scope.words, True))
    found = (scope.samples(formula, bool(wide)) for wide, formula in enumerate(readings))
    distinct: dict[Expr, Samples] = {}
    for each in filter(None, found):
        distinct.setdefault(each.tree, each)
    return list(distinct.values())
