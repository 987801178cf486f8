"""What a Canvas question asks of a problem, as it has room for only one number.

A group for each part would not do: groups are drawn separately, so a student would get
other numbers for every part.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import combinations
from string import ascii_uppercase
from typing import Literal, TypeAlias

from examgen.lms.stock import Stock, part_list
from examgen.store.key import KeyPart
from examgen.worksheet.arithmetic import round_half_away
from examgen.worksheet.steps import needed_for

Kind: TypeAlias = Literal[
    "numerical", "multiple_choice", "multiple_answers", "multiple_dropdowns", "essay"
]

PLACES = 4
"""Canvas rounds what a student types, and any bound that a teacher saves, to this many."""
_GRID = Decimal(1).scaleb(-PLACES)
_MOST_COMBINED = 6
"""With more options than this, their combinations are too many for a list."""


@dataclass(frozen=True)
class Asking:
    kind: Kind
    parts: list[int]
    """Their positions in the problem. Only an essay and lists of letters have several."""
    count: bool = False
    power: int = 0
    """The student enters the result times ten to this power."""

    def tag(self, parts: Sequence[KeyPart]) -> str:
        """Follows the variant's label, and says what was asked: "(1a 1b)", or "(1c e2)"."""
        words = [parts[position].id for position in self.parts]
        return f"({' '.join([*words, f'e{self.power}'] if self.power else words)})"

    def bounds(self, part: KeyPart) -> tuple[Decimal, Decimal]:
        """The first and last numbers with Canvas's decimals that examgen accepts."""
        value, tolerance = (_tidy(x).scaleb(self.power) for x in (part.value or 0, part.tolerance))
        # A tolerance that the teacher narrowed may hold no such number but for the rounded key.
        rounded = round_half_away(value, PLACES)
        return (
            min((value - tolerance).quantize(_GRID, ROUND_CEILING), rounded) + 0,
            max((value + tolerance).quantize(_GRID, ROUND_FLOOR), rounded) + 0,
        )

    @staticmethod
    def listed(part: KeyPart, multiple: bool) -> list[str]:
        """What a choice's drop-down list offers. It can hold letters, but no maths."""
        letters = ascii_uppercase[: len(part.options or [])]
        sizes = range(1, len(letters) + 1 if multiple else 2)
        return [", ".join(chosen) for size in sizes for chosen in combinations(letters, size)]

    def notes(self, stock: Stock) -> list[str]:
        problem, parts = str(stock), [part for part, _ in stock.parts]
        if self.kind == "essay":
            return [f"{problem} is an essay question, which Canvas itself cannot judge."]
        if self.kind == "multiple_dropdowns":
            return [
                f"{problem} has a list of letters for each part: all or nothing, equally weighted."
            ]
        notes, asked = [], parts.pop(self.parts[0])
        if parts:
            notes.append(
                f"{problem} asks only {asked.id} ({asked.name}), for all its points, and drops "
                f"{part_list(parts)}: Canvas takes one answer here. `ask` can choose another."
            )
        if self.power:
            notes.append(
                f"{problem} asks for the result times {10**self.power:,}: in Canvas's {PLACES} "
                "decimals it would lose digits."
            )
        if self.kind == "multiple_answers":
            notes.append(f"{problem}: Canvas gives partial credit for ticks by its own rule.")
        return notes


def choose_asking(stock: Stock) -> Asking:
    """All parts if all are choices. Else the number, or choice, with most work behind it."""
    steps, parts = stock.worksheet.graph(), stock.parts
    if len(parts) > 1 and all(
        part.kind == "choice" and not (rule.multiple and len(rule.refs) > _MOST_COMBINED)
        for part, rule in parts
    ):
        return Asking("multiple_dropdowns", list(range(len(parts))))

    def merit(index: int) -> tuple[bool, bool, int, float, int]:
        part, rule = parts[index]
        varies = len({variant.key.parts[index].answer for variant in stock.variants}) > 1
        return varies, part.kind == "number", len(needed_for(steps, rule.refs)), part.points, index

    judged = [index for index, (_, rule) in enumerate(parts) if rule.refs and rule.valid is None]
    if not judged:
        return Asking("essay", list(range(len(parts))))
    index = max(judged, key=merit)
    part, rule = parts[index]
    if part.kind == "choice":
        return Asking("multiple_answers" if rule.multiple else "multiple_choice", [index])
    power = 0 if rule.count else max(stock.record.decimals - PLACES, 0)
    return Asking("numerical", [index], rule.count, power)


def _tidy(number: float) -> Decimal:
    """Without the float's noise, which would move a bound by a whole unit."""
    return Decimal(f"{number:.13f}")
