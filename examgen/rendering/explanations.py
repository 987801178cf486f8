"""What to tell a student about each mark. It needs the key alone, and suits any format."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from string import ascii_uppercase

from examgen.document.blocks import Line, for_variant
from examgen.document.inline import Inline, Math, with_values
from examgen.document.values import Values
from examgen.document.working import working
from examgen.language import Text, _
from examgen.marking.marks import PartMark, Verdict
from examgen.reading.choices import ticked_letters
from examgen.rendering.given import comment_lines, teachers_words
from examgen.store.key import Key, KeyPart, KeyProblem, KeyWorksheet, Sheet, leaf_columns
from examgen.worksheet.expr import Ref
from examgen.worksheet.steps import Step

VERDICTS: dict[Verdict, Text] = {
    "correct": _("correct"),
    "follow_through": _("follows from your earlier answer"),
    "partial": _("partly right"),
    "wrong": _("wrong"),
    "blank": _("not answered"),
    "unreadable": _("unreadable"),
    "unmarked": _("to be marked by the teacher"),
}


@dataclass(frozen=True)
class Explanation:
    """No text here holds a slot. `mark.typed` is the student's own text."""

    mark: PartMark
    label: Inline
    verdict: Text
    answer: Inline
    """The key's answer."""
    reasons: tuple[Inline, ...]
    """Whole sentences: the mistakes that fit, and any other reason for the mark."""
    remarks: tuple[Text | str, ...]
    """The ticked items of a rubric, and the teacher's comments, which are Markdown."""
    working: Line | None
    """The right step, for an answer that is not the key's."""

    @property
    def notes(self) -> list[Inline]:
        """Each for a line of its own."""
        said = ([each] if isinstance(each, Text) else comment_lines(each) for each in self.remarks)
        return [*self.reasons, *(line for lines in said for line in lines)]


def rounding_rule(decimals: int) -> Text:
    return _(
        "Decimal places to give: %(count)s. You may round intermediate results "
        "to the same number of places.",
        count=str(decimals),
    )


@lru_cache(maxsize=4096)
def shown_points(points: Fraction) -> Math:
    """Points to two decimals, rounded half up, without trailing zeros."""
    return Math(f"{int(points * 100 + Fraction(1, 2)) / 100:g}")


def shown_answer(key: KeyPart) -> Inline:
    """A number, a formula, or the right options with their letters."""
    if key.kind == "number":
        return Math(key.answer)
    if key.formula:
        from examgen.reading.formulas import formula_latex, parse_formula

        return Math(formula_latex(parse_formula(key.answer, key.formula.names)))
    return _with_letters(key.options or [], key.answer)


def shown_choice(mark: PartMark, *, multiple: bool) -> Inline:
    """The options that a student chose, with their letters. Empty if none can be read."""
    options = mark.key.options or []
    return _with_letters(options, ticked_letters(mark.typed, options, multiple=multiple))


def _with_letters(options: Sequence[str], letters: Container[str]) -> Inline:
    lettered = zip(ascii_uppercase, options, strict=False)
    listed = "; ".join(f"{letter}) {text}" for letter, text in lettered if letter in letters)
    listed = re.sub(r"\.; (?=[A-Z]\))", ". ", listed)
    return Text(listed) if listed else ""


class Explainer:
    """Explains marks on some sheets, with each problem's numbers worked out for all at once."""

    def __init__(self, key: Key, sheets: Sequence[Sheet]) -> None:
        self._problems = [
            _Problem(worksheet, key.exam.decimals, []) for worksheet in key.worksheets
        ]
        self._rows: dict[tuple[int, int], int] = {}
        for index, sheet in enumerate(sheets):
            for problem in sheet.problems:
                variants = self._problems[problem.number - 1].variants
                self._rows[index, problem.number] = len(variants)
                variants.append(problem)

    def title(self, number: int) -> Text:
        return Text(self._problems[number - 1].worksheet.title)

    def explain(self, index: int, number: int, marks: Sequence[PartMark]) -> list[Explanation]:
        """The marks of the problem with this number, on the sheet at `index`."""
        problem, row = self._problems[number - 1], self._rows[index, number]
        return [problem.explain(mark, row) for mark in marks]


@dataclass
class _Problem:
    worksheet: KeyWorksheet
    decimals: int
    variants: list[KeyProblem]

    def __post_init__(self) -> None:
        self._line = cache(lambda name: working(self._steps[name]))
        self._working = lru_cache(maxsize=256)(self._work)

    @cached_property
    def _refs(self) -> dict[str, Ref]:
        return self.worksheet.refs()

    @cached_property
    def _steps(self) -> dict[str, Step]:
        return {step.name: step for step in self.worksheet.graph()}

    @cached_property
    def _values(self) -> Values:
        return Values(list(self._steps.values()), *leaf_columns(self.variants), self.decimals)

    def explain(self, mark: PartMark, row: int) -> Explanation:
        key, rule = mark.key, self.worksheet.rules[mark.key.name]
        label = Math(self._refs[rule.refs[0]].tex) if key.label is None else Text(key.label)
        notes: list[Inline] = [Text(self.worksheet.mistakes[name]) for name in mark.mistakes]
        if len(notes) > 1 and not mark.together:
            notes.insert(0, _("Any of these mistakes would give your answer."))
        remarks = teachers_words(mark.reason) if mark.reason else ()
        if mark.reason:
            notes += [] if remarks else [mark.reason]
        elif mark.verdict == "wrong" and mark.followed is not None and key.kind == "number":
            places = 0 if rule.count else self.decimals
            own = Math(f"{round(mark.followed, places) + 0.0:.{places}f}")
            notes.append(_("Your own earlier answers lead to %(value)s.", value=own))
        if mark.overridden:
            notes.append(_("Your teacher set this mark."))
        worked = mark.verdict != "correct" and key.kind == "number" and rule.valid is None
        line = self._working(rule.refs[0], key.value, row) if worked else None
        answer = shown_answer(key)
        if rule.valid is not None:
            answer = _("for example %(value)s", value=answer)
        return Explanation(mark, label, VERDICTS[mark.verdict], answer, tuple(notes), remarks, line)

    def _work(self, name: str, stored: float | None, row: int) -> Line | None:
        # A teacher may have corrected the stored answer; working that contradicts it would confuse.
        if name not in self._steps or not math.isclose(
            self._values.floats[name][row], stored or 0, rel_tol=1e-5, abs_tol=1e-8
        ):
            return None
        match next(for_variant([self._line(name)], self._values.variant(row))):
            case Line(Math() as step):
                return Line(with_values(step, self._values, row))
        return None
