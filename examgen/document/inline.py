"""Running text: a translated `Text` becomes runs of plain words and of maths."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from examgen.document.values import Slot, Values, split_slots
from examgen.language import Language, Text
from examgen.worksheet.expr import Expr, Number, Ref, exact
from examgen.worksheet.printing import BREAK, SEPARATOR, constant, latex

_MATHS = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)
_PLACE = re.compile(r"%\((\w+)\)s")


@dataclass(frozen=True)
class Math:
    """LaTeX maths. It may hold slots, `BREAK` and `SEPARATOR`; its decimals have a point."""

    tex: str


Run: TypeAlias = str | Math
Inline: TypeAlias = "Text | Math | Expr | Number | str | tuple[Inline, ...]"
"""A `Ref` shows its number, another formula its symbols, a tuple a vector, a `str` itself."""


def symbol(*refs: Expr) -> Math:
    """The symbols of some names, or formulas, with separators between them."""
    return Math(f"{SEPARATOR}{BREAK}".join(map(latex, refs)))


def equation(*refs: Ref) -> Math:
    """Names with their numbers, such as a = 0.7, b = 0.3."""
    return Math(rf"{SEPARATOR}\ {BREAK}".join(f"{ref.tex} = {Slot(ref.name)}" for ref in refs))


def with_numbers(formula: Expr, line: str = "") -> Math:
    """A formula with each student's numbers in place of its names."""
    return Math(latex(formula, lambda ref, bracket: str(Slot(ref.name, bracket, line))))


def sentences(*texts: Inline) -> Text:
    """Several texts as one paragraph."""
    places = {f"n{index}": text for index, text in enumerate(texts)}
    return Text(" ".join(f"%({name})s" for name in places), tuple(places.items()))


def runs(inline: Inline, language: Language) -> list[Run]:
    """Words are literal text that a back end must escape; maths is the author's LaTeX."""
    if isinstance(inline, str):
        return [inline]
    if not isinstance(inline, Text):
        return [Math(_tex(inline, language))]
    values = dict(inline.values)
    result: list[Run] = []
    for index, piece in enumerate(_MATHS.split(language.gettext(inline.message))):
        if index % 2:
            result.append(Math(_PLACE.sub(lambda m: _tex(values.get(m[1], m[0]), language), piece)))
            continue
        for position, words in enumerate(_PLACE.split(piece)):
            if position % 2:
                result += runs(values.get(words, f"%({words})s"), language)  # type: ignore[arg-type]
            elif words:
                result.append(words.replace(r"\$", "$"))
    return result


def filled(tex: str, values: Values, row: int) -> str:
    """LaTeX with one variant's numbers in its slots."""

    def fill(piece: str | Slot) -> str:
        if isinstance(piece, str):
            return piece
        number = values.texts(piece)[row]
        return f"({number})" if piece.bracket and number.startswith("-") else number

    return "".join(map(fill, split_slots(tex)))


def markup(inline: Inline, language: Language, values: Values, row: int) -> str:
    """One variant's text, translated and filled in, in the notation that `Text` takes."""
    text = "".join(
        run.replace("$", r"\$") if isinstance(run, str) else f"${filled(run.tex, values, row)}$"
        for run in runs(inline, language)
    )
    return text.replace(BREAK, "").replace(SEPARATOR, language.separator + " ")


@lru_cache(maxsize=1024, typed=True)
def _constant(value: Number) -> str:
    return constant(exact(value))


def _tex(value: object, language: Language) -> str:
    match value:
        case Math(tex) | str(tex):
            return tex
        case Ref(name):
            return str(Slot(name))
        case Expr():
            return latex(value)
        case int() | float() | Fraction():
            return _constant(value)
        case Text():
            return rf"\text{{{language.say(value)}}}"
        case Sequence():
            return f"({SEPARATOR.join(_tex(entry, language) for entry in value)})"
    raise TypeError(f"cannot show {value!r} in a text")
