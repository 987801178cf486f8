"""What all exports share: a build's problems, sorted into random draws."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from examgen.document.inline import Inline, sentences
from examgen.document.markdown import heading_text
from examgen.exam.randomness import secret_number
from examgen.language import Text, _
from examgen.lms.labels import label
from examgen.marking.reworking import within
from examgen.reading.letters import WHOLE
from examgen.reading.names import Vocabulary
from examgen.rendering.text import TextRenderer
from examgen.store.key import (
    Key,
    KeyFormula,
    KeyPart,
    KeyProblem,
    KeyRule,
    KeyWorksheet,
    leaf_columns,
)
from examgen.store.record import ProblemRecord
from examgen.store.sitting import Sitting
from examgen.worksheet.rounding import Rounding
from examgen.worksheet.steps import mistake_ids, reported_id, with_mistake

_LARGEST = 1e12
"""A mistake that runs past this is of no use as an alternative."""
SPARE_DIGITS = 4
"""Kept beyond the exam's decimals. A tolerance has only one more."""
_FORMULAS = _(
    "Type formulas as on a calculator, such as %(example)s, and Greek letters by name.",
    example="2*x^2 + exp(-x)",
)
_GENERAL_FORMULAS = _(
    "In a matrix formula, type ^T for a transpose and .* for the entrywise product. "
    "Round down with floor(…)."
)


class Mistaken(NamedTuple):
    """What some known mistakes make of one answer."""

    ids: tuple[str, ...]
    value: float
    tolerance: float


class Offered(NamedTuple):
    """A variant that the system may draw."""

    row: int
    """In the problem's record."""
    label: str
    key: KeyProblem


@dataclass
class Stock:
    """One problem, and each of its variants once, however many sheets have it."""

    record: ProblemRecord
    title: str
    """As plain text."""
    variants: list[Offered]

    @property
    def number(self) -> int:
        return self.record.number

    @property
    def worksheet(self) -> KeyWorksheet:
        return self.record.worksheet

    @property
    def points(self) -> Fraction:
        return self.record.settings.total

    @property
    def parts(self) -> list[tuple[KeyPart, KeyRule]]:
        """The first variant's: ids, kinds and points are the same in all."""
        return list(zip(self.record.keys[0].parts, self.worksheet.rules.values(), strict=True))

    @property
    def has_rounded_numbers(self) -> bool:
        return any(p.kind == "number" and r.valid is None and not r.count for p, r in self.parts)

    @property
    def formula_advice(self) -> Inline:
        """How to type this problem's formulas, if any: no preview shows how they will be read."""
        formulas = [part.formula for part, _rule in self.parts if part.formula]
        if any(map(_is_in_general_sizes, formulas)):
            return sentences(_FORMULAS, _GENERAL_FORMULAS)
        return _FORMULAS if formulas else ""

    def __str__(self) -> str:
        return f"Problem {self.number} ({self.title})"

    def mistaken(self, name: str, row: int) -> list[Mistaken]:
        """Where each mistake that reaches this step leads, which may be the right answer."""
        return [
            Mistaken(ids, values[row], tolerances[row])
            for ids, values, tolerances in self._mistakes.get(name, [])
            if abs(values[row]) < _LARGEST and tolerances[row] < _LARGEST
        ]

    def wrong_numbers(self, part: KeyPart, row: int) -> Iterator[Mistaken]:
        """Each wrong number once, narrowed to stay clear of every right answer."""
        decimals, count = self.record.decimals, self.worksheet.rules[part.name].count
        alike: dict[float, list[Mistaken]] = {}
        for mistaken in self.mistaken(part.name, row):
            alike.setdefault(round(mistaken.value, decimals + 2), []).append(mistaken)
        unit = 10.0**-decimals
        for value, group in alike.items():
            room = abs(value - (part.value or 0.0)) - part.tolerance - unit / 10
            if room >= unit / 2:
                tolerance = 0 if count else min(max(m.tolerance for m in group), room)
                yield Mistaken(tuple(m.ids[0] for m in group), value, tolerance)

    def leading_to(self, part: KeyPart, row: int, option: int) -> tuple[str, ...]:
        """The mistakes after which a student picks this option."""
        return tuple(m.ids[0] for m in self.mistaken(part.name, row) if m.value == option)

    def diagnosis(self, mistakes: Iterable[str]) -> Inline:
        said = [Text(self.worksheet.mistakes[mistake]) for mistake in dict.fromkeys(mistakes)]
        if len(said) > 1:
            said.insert(0, _("Any of these mistakes would give your answer."))
        return sentences(*said)

    def written(self, number: float) -> str:
        return decimal(number, self.record.decimals + SPARE_DIGITS)

    def centre(self, part: KeyPart) -> str:
        """The key's number, written so that its range takes in the numbers that the key's does.

        As 0.25, a key of 0.2500000001 ± 0.0001 would accept 0.2499, so it gets a last digit.
        """
        value, places = part.value or 0.0, self.record.decimals + SPARE_DIGITS
        rounded = round(value, places)
        if rounded == round(value, places - SPARE_DIGITS + 1) and not within(rounded, value, 0):
            rounded += math.copysign(10.0**-places, value - rounded)
        return self.written(rounded)

    @cached_property
    def start(self) -> Rounding:
        """Every row's numbers, before any step."""
        givens, computed = leaf_columns(self.record.keys)
        leaves = givens | computed or {"": np.zeros(len(self.record.keys))}
        return Rounding.of(leaves, self.record.decimals)

    @cached_property
    def _mistakes(self) -> dict[str, list[tuple[tuple[str], list[float], list[float]]]]:
        found: dict[str, list[tuple[tuple[str], list[float], list[float]]]] = {}
        steps = self.worksheet.graph()
        right = self.start.through(steps)
        for mistake in mistake_ids(steps):
            reached = with_mistake(steps, mistake)
            world = right.through(reached)
            for name in (step.name for step in reached if step.name in self.worksheet.rules):
                columns = world.results[name].value.tolist(), world.tolerance(name).tolist()
                found.setdefault(name, []).append(((reported_id(mistake),), *columns))
        return found


def _is_in_general_sizes(formula: KeyFormula) -> bool:
    words = Vocabulary(tuple(formula.names), open_ended=False)
    if words.has_form:
        return False
    return any(letter.sizes or letter.kind in WHOLE for letter in words.letters.values())


def wrong_formulas(part: KeyPart) -> dict[str, tuple[str, ...]]:
    """The known mistakes, by the text that they lead to."""
    wrong: dict[str, tuple[str, ...]] = {}
    for mistake, text in part.formula.mistakes.items() if part.formula else ():
        if text.lower() != part.answer.lower():
            wrong[text] = (*wrong.get(text, ()), mistake)
    return wrong


def draws(sitting: Sitting) -> tuple[list[list[Stock]], list[str]]:
    """The problems behind each question of the quiz, and notes on the pools.

    Moodle and Canvas cannot keep two draws from taking the same problem, so a pool from which
    several are taken is dealt out into as many separate draws.
    """
    plain, key = TextRenderer(sitting.language), sitting.key
    stocks = {
        number: Stock(record, plain.inline(Text(record.worksheet.title)), [])
        for number, record in sitting.problems.items()
    }
    seen = set()
    for sheet in sitting.sheets:
        for problem in sheet.problems:
            asked = [(part.answer, part.label, part.options) for part in problem.parts]
            if (content := str((problem.number, problem.given, problem.computed, asked))) in seen:
                continue
            seen.add(content)
            row = sitting.rows(sheet)[problem.number]
            stocks[problem.number].variants.append(
                Offered(row, label(key, sheet, problem), problem)
            )
    notes = [
        f"Problem {number} is left out: it is in a pool and on no sheet. Build more variants."
        for number, stock in stocks.items()
        if not stock.variants
    ]
    found = [[stock] for stock in stocks.values() if stock.record.settings.pool is None]
    for pool, numbers in key.exam.pool_members.items():
        members, count = (
            [stocks[n] for n in numbers if stocks[n].variants],
            key.exam.pools.get(pool),
        )
        dealt = [members[first :: count or 1] for first in range(count or 1)]
        found += dealt
        if 1 < len(dealt) < len(members):
            each = " and ".join(f"one of {numbered(draw)}" for draw in dealt)
            notes.append(f'Pool "{pool}" is split, so that nobody gets a problem twice: {each}.')
    return sorted(found, key=lambda draw: draw[0].number), notes


def quiz_title(sitting: Sitting) -> str:
    """As plain text, since a quiz's name takes no Markdown."""
    title = sitting.exam.title
    return TextRenderer(sitting.language).inline(heading_text(title) if title else _("Exam"))


def numbered(stocks: Iterable[Stock]) -> str:
    return ", ".join(str(stock.number) for stock in stocks)


def part_list(parts: Iterable[KeyPart]) -> str:
    return ", ".join(part.id for part in parts)


def build_tag(key: Key) -> str:
    """Tells this build's questions from another's, and reveals nothing of the seed."""
    fingerprints = sorted(worksheet.fingerprint for worksheet in key.worksheets)
    return f"{secret_number('export', key.seed, *fingerprints):016x}"[:6]


def decimal(value: float, places: int) -> str:
    """With a point, and without an exponent, trailing zeros or a minus before 0."""
    text = f"{value:z.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def written_points(points: Fraction | float) -> str:
    return decimal(float(points), 7)
