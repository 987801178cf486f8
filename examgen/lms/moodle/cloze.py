"""The answer fields of a Moodle cloze question, such as `{2:NUMERICAL:=0.5:0.01~%0%-0.5#Sign}`."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Literal, NamedTuple

from examgen.document.inline import Inline
from examgen.language import _
from examgen.lms.labels import option_label
from examgen.lms.stock import SPARE_DIGITS, Stock, decimal, wrong_formulas
from examgen.store.key import KeyPart, KeyRule

# Moodle makes a box as wide as its longest alternative, which would give away an answer such
# as 0. An alternative that nobody types makes all boxes of a kind equally wide.
_WIDE_TEXT = "_" * 52

LATER = _("This box is marked after the test. Any mark that Moodle shows for it is provisional.")


class Alternative(NamedTuple):
    """Its texts are as Moodle stores them, once it has parsed the field."""

    text: str
    share: float = 0
    feedback: str = ""
    tolerance: str = "0"


class Field(NamedTuple):
    weight: int
    kind: Literal["NUMERICAL", "SHORTANSWER", "MULTICHOICE_V", "MULTIRESPONSE"]
    alternatives: list[Alternative]

    def __str__(self) -> str:
        return f"{{{self.weight}:{self.kind}:{'~'.join(map(self._written, self.alternatives))}}}"

    def _written(self, alternative: Alternative) -> str:
        text, share, feedback, tolerance = alternative
        start = "=" if share > 0 else f"%{decimal(100 * share, 5)}%"
        text = f"{text}:{tolerance}" if self.kind == "NUMERICAL" else _escaped(text)
        return f"{start}{text}#{_escaped(feedback)}" if feedback else start + text


def is_judged_later(part: KeyPart, rule: KeyRule) -> bool:
    return part.kind in ("formula", "open") or rule.valid is not None


class Fields:
    """Makes the fields of one problem. `words` turns a text into HTML."""

    def __init__(self, stock: Stock, words: Callable[[Inline], str], *, diagnose: bool) -> None:
        self._stock, self._words, self._diagnose = stock, words, diagnose
        self._wide_number = "-98." + "7" * (stock.record.decimals + SPARE_DIGITS)
        self._feedback = lru_cache(maxsize=4096)(lambda ids: words(stock.diagnosis(ids)))

    def field(self, weight: int, part: KeyPart, row: int, options: Sequence[str]) -> Field:
        rule = self._stock.worksheet.rules[part.name]
        if is_judged_later(part, rule):
            return Field(weight, "SHORTANSWER", list(self._text(part)))
        if rule.multiple:
            return Field(weight, "MULTIRESPONSE", list(_selection(part, options)))
        if part.kind == "choice":
            return Field(weight, "MULTICHOICE_V", list(self._choice(part, row, options)))
        return Field(weight, "NUMERICAL", list(self._number(part, row)))

    def _number(self, part: KeyPart, row: int) -> Iterator[Alternative]:
        written = self._stock.written
        yield Alternative(self._stock.centre(part), 1, "", written(part.tolerance))
        for ids, value, tolerance in self._stock.wrong_numbers(part, row) if self._diagnose else ():
            yield Alternative(written(value), 0, self._feedback(ids), written(tolerance))
        yield Alternative(self._wide_number)

    def _choice(self, part: KeyPart, row: int, options: Sequence[str]) -> Iterator[Alternative]:
        for index, (letter, option) in enumerate(_lettered(options)):
            if letter == part.answer:
                yield Alternative(option, 1)
            elif self._diagnose and (leading := self._stock.leading_to(part, row, index)):
                yield Alternative(option, 0, self._feedback(leading))
            else:
                yield Alternative(option)

    def _text(self, part: KeyPart) -> Iterator[Alternative]:
        later = self._words(LATER)
        if part.kind == "open":
            yield Alternative(_WIDE_TEXT, 1, later)  # Moodle insists on a right answer
        else:
            right = [part.answer, part.answer.replace(" ", "")]
            if part.kind == "number":
                right.append(self._stock.written(part.value or 0.0))
            yield from (Alternative(_literal(text), 1) for text in dict.fromkeys(right))
            for text, ids in wrong_formulas(part).items() if self._diagnose else ():
                yield Alternative(_literal(text), 0, self._feedback(ids))
            yield Alternative(_WIDE_TEXT if part.formula else self._wide_number)
        yield Alternative("*", 0, later)


def _selection(part: KeyPart, options: Sequence[str]) -> Iterator[Alternative]:
    """Scores as examgen does: the share of right options ticked, less that of wrong ones."""
    right = len(part.answer.split(", "))
    for letter, option in _lettered(options):
        yield Alternative(option, 1 / (right if letter in part.answer else right - len(options)))


def _lettered(options: Sequence[str]) -> Iterator[tuple[str, str]]:
    for letter, option in zip(ascii_uppercase, options, strict=False):
        yield letter, option_label(letter) + option


def _literal(answer: str) -> str:
    """In a text field, a bare star stands for anything."""
    return answer.replace("*", r"\*")


@lru_cache(maxsize=4096)
def _escaped(html: str) -> str:
    """Moodle decodes entities once, then drops the backslash before a brace or a hash."""
    html = html.replace("~", "&#126;").replace("&", "&amp;")
    return html.replace("#", r"\#").replace("}", r"\}")
