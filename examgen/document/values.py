"""A class's numbers, and how each is written where a document leaves a slot for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any, overload

import numpy as np

from examgen.worksheet.arithmetic import EXACT, Column, as_decimals, quietly, round_half_away
from examgen.worksheet.expr import Expr, Ref, exact
from examgen.worksheet.printing import Slot
from examgen.worksheet.steps import Columns, Step, as_column, compute, evaluate

_MOST_EXTRA_DIGITS = 8


@dataclass(slots=True)
class Variant:
    """One student's numbers: `variant[ref]` for one, `variant[refs]` for a vector or matrix."""

    columns: Columns
    row: int
    formulas: dict[Expr, Column]
    """Shared by the class, so that a formula is worked out once for all its rows."""
    place: int = 0
    """Its row among all of the problem's variants, if `columns` has only some of them."""
    shown: dict[Any, Any] = field(default_factory=dict)
    """What each `Varying` gave, since a sheet, its solution and the stored build all ask."""

    @overload
    def __getitem__(self, refs: Expr) -> float: ...
    @overload
    def __getitem__(self, refs: Sequence[Any]) -> list[Any]: ...
    def __getitem__(self, refs: Any) -> Any:
        if isinstance(refs, Ref):
            return self.columns[refs.name].item(self.row)
        if not isinstance(refs, Expr):
            # Iterating over an `Array` would make another of each row.
            nested = np.asarray(refs).tolist() if hasattr(refs, "__array__") else refs
            columns, row = self.columns, self.row
            return [columns[r.name].item(row) if type(r) is Ref else self[r] for r in nested]
        if (column := self.formulas.get(refs)) is None:
            with quietly():
                column = self.formulas[refs] = as_column(compute(refs, self.columns), self.columns)
        return float(column[self.row])

    def exact(self, ref: Ref) -> Fraction:
        return exact(self[ref])


class Values:
    """Every name's value in every variant of one problem, worked out exactly when first needed."""

    def __init__(
        self, steps: Sequence[Step], givens: Columns, computed: Columns, decimals: int
    ) -> None:
        self.decimals, self.givens, self.computed = decimals, givens, computed
        self._steps = {step.name: step for step in steps}
        self._places: Sequence[int] = range(len(next(iter({**givens, **computed}.values()), ())))
        self._part: Values | None = None
        self._written: dict[tuple[str, int | str], list[str]] = {}
        self._typed: dict[tuple[str, int], Column] = {}
        self._formulas: dict[Expr, Column] = {}
        self._variants: dict[int, Variant] = {}
        self._digits: dict[str, list[int]] = {}

    @cached_property
    def exact(self) -> Columns:
        leaves = {name: as_decimals(c) for name, c in {**self.givens, **self.computed}.items()}
        return evaluate(self._steps.values(), leaves, EXACT)

    @cached_property
    def floats(self) -> Columns:
        return {name: _without_noise(column) for name, column in self.exact.items()}

    @property
    def rows(self) -> int:
        return len(self._places)

    def only(self, rows: Sequence[int]) -> "Values":
        """Those rows alone, at no cost for the others."""
        places = [self._places[row] for row in rows]
        if len(places) == self.rows and places == list(self._places):
            return self
        # A rebuild asks for the same rows for the key, the pages and the documents.
        if (part := self._part) is None or part._places != places:
            givens, computed = (
                {name: column[list(rows)] for name, column in leaves.items()}
                for leaves in (self.givens, self.computed)
            )
            part = Values(list(self._steps.values()), givens, computed, self.decimals)
            part._places = places
            self._part = part
        return part

    def variant(self, row: int) -> Variant:
        if row not in self._variants:
            self._variants[row] = Variant(self.floats, row, self._formulas, self._places[row])
        return self._variants[row]

    def texts(self, slot: Slot) -> list[str]:
        """What fills the slot in each variant: with a point, a hyphen and no brackets."""
        if not slot.line or slot.name in self.givens:
            return self._write(slot.name, self.decimals)
        digits = self._digits_put_into(slot.line)
        if (slot.name, slot.line) not in self._written:
            written = {count: self._write(slot.name, count) for count in set(digits)}
            texts = [written[count][row] for row, count in enumerate(digits)]
            self._written[slot.name, slot.line] = texts
        return self._written[slot.name, slot.line]

    def _write(self, name: str, decimals: int) -> list[str]:
        """Givens in full, exact results without trailing zeros, and the rest rounded."""
        if (name, decimals) not in self._written:
            spell = partial(_spell, decimals=None if name in self.givens else decimals)
            # A `Decimal` is slow to hash, and only givens repeat much.
            with quietly():
                each = cache(spell) if name in self.givens else spell
                self._written[name, decimals] = list(map(each, self.exact[name].tolist()))
        return self._written[name, decimals]

    def _digits_put_into(self, line: str) -> list[int]:
        """The fewest decimals with which the line, retyped, gives its result to one unit."""
        if line not in self._digits:
            step, unit = self._steps[line], 10.0**-self.decimals
            printed = self._retyped(line, self.decimals)
            digits = np.full(len(printed), self.decimals)
            for count in range(self.decimals, self.decimals + _MOST_EXTRA_DIGITS):
                typed = {name: self._retyped(name, count) for name in step.uses}
                with quietly():
                    result = as_column(compute(step.formula, typed), self.floats)
                    off = (digits == count) & ~(np.abs(result - printed) <= 0.999 * unit)
                if not off.any():
                    break
                digits += off
            self._digits[line] = digits.tolist()
        return self._digits[line]

    def _retyped(self, name: str, decimals: int) -> Column:
        if (name, decimals) not in self._typed:
            self._typed[name, decimals] = np.array(list(map(float, self._write(name, decimals))))
        return self._typed[name, decimals]


def _without_noise(column: Column) -> Column:
    floats = column.astype(float)
    return np.where(np.abs(floats) < float(EXACT.noise), 0.0, floats)


def _spell(value: Decimal, decimals: int | None) -> str:
    rounded = value + 0 if decimals is None else round_half_away(value, decimals)
    return f"{rounded.normalize() if abs(rounded - value) < EXACT.noise else rounded:f}"
