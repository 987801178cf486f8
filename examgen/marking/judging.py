"""Reads each typed answer and judges it by itself, against the stored key."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from examgen.language import _
from examgen.marking.marks import NOTHING, PartMark, as_points
from examgen.reading.choices import read_choice
from examgen.reading.numbers import Written, read_written
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.store.key import KeyFormula, KeyPart, KeyRule

Read: TypeAlias = tuple[PartMark, Fraction | int | None]
"""The mark so far, and the number or the option read, which is yet to be judged."""

_THOUSANDS = re.compile(r"([-−+]?([1-9][0-9]{0,2}))[.,]000").fullmatch
_BLANKS = {"", "-", "–", "—"}


def is_blank(typed: str) -> bool:
    return typed.strip() in _BLANKS


def award(mark: PartMark) -> None:
    mark.verdict, mark.points = "correct", mark.max_points


def read_part(key: KeyPart, rule: KeyRule, typed: str, closed_forms: bool = True) -> Read:
    mark = PartMark(key, typed, "wrong", NOTHING)
    try:
        if key.kind == "open":
            mark.verdict = "unmarked"
        elif is_blank(typed):
            mark.verdict = "blank"
        elif key.kind == "number":
            number = _without_thousands(typed, key) if rule.count else typed
            mark.written, mark.number = _number(number, rule.count, closed_forms)
            return mark, mark.written.value
        elif key.formula:
            _judge_formula(mark, key.formula)
        elif rule.multiple:
            _judge_selection(mark, key.options or [])
        else:
            return mark, min(read_choice(typed, key.options or [], multiple=False))
    except UnreadableAnswerError as error:
        mark.verdict, mark.reason = "unreadable", error.reason
    return mark, None


def _without_thousands(typed: str, key: KeyPart) -> str:
    """A count written as 17.000 or 17,000 is 17 or 17000, whichever is nearer to the key's size."""
    if not (both := _THOUSANDS(typed.strip())):
        return typed
    return both[1] + ("000" if abs(key.value or 0) > 30 * int(both[2]) else "")


@lru_cache(maxsize=50_000)
def _number(typed: str, count: bool, closed_forms: bool) -> tuple[Written, float]:
    """In a large class, most numbers are typed many times."""
    written = read_written(typed, count=count, closed_forms=closed_forms)
    return written, float(written.value)


def _judge_formula(mark: PartMark, formula: KeyFormula) -> None:
    from examgen.reading.diagnosis import diagnosis
    from examgen.reading.equivalence import check_boundary, equivalent

    def same(known: str) -> bool:
        return equivalent(known, mark.typed, formula.variables, formula.definitions)

    if same(mark.key.answer):
        check_boundary(mark.key.answer, mark.typed, formula.variables, formula.definitions)
        award(mark)
        return
    mark.mistakes = [mistake for mistake, wrong in formula.mistakes.items() if same(wrong)]
    if not mark.mistakes and (
        fault := diagnosis(mark.key.answer, mark.typed, formula.variables, formula.definitions)
    ):
        mark.reason, mark.cause = fault.sentence, "rule" if fault.is_near else None


def _judge_selection(mark: PartMark, options: Sequence[str]) -> None:
    """The share of right options ticked, less the share of wrong ones: ticking all earns 0."""
    ticked = read_choice(mark.typed, options, multiple=True)
    right = read_choice(mark.key.answer, options, multiple=True)
    if ticked == right:
        award(mark)
        return
    share = Fraction(len(ticked & right), len(right))
    share -= Fraction(len(ticked - right), max(len(options) - len(right), 1))
    mark.points = as_points(mark.key.points) * max(share, NOTHING)
    mark.verdict = "partial" if mark.points else "wrong"
    mark.reason = _(
        "Correct options ticked: %(found)s of %(right)s. Wrong options ticked: %(wrong)s.",
        found=len(ticked & right),
        right=len(right),
        wrong=len(ticked - right),
    )
