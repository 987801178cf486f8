"""Writing that is read by a rule, although many people mean something else by it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from examgen.language import _
from examgen.reading.names import Vocabulary
from examgen.reading.unreadable import UnreadableAnswerError


class Habit(NamedTuple):
    """What is typed, how it is read, and what else it may mean."""

    pattern: str
    usual: str
    other: str

    def question(self, found: re.Match[str]) -> UnreadableAnswerError:
        names = f'"{found.expand(self.usual)}", "{found.expand(self.other)}"'
        return UnreadableAnswerError(
            _('"%(name)s" is ambiguous. Write one of: %(names)s.', name=found[0], names=names)
        )


_MOST_PLACES, _MOST_MEANINGS = 3, 24
_NAME = r"(?:[^\W\d_²³]|[√\\])[\w√]*"
_FACTOR = rf"{_NAME}(?:\^[0-9])?"
_CALL = r"(ln|log|sin|cos|tanh?|sech|cosh|sinh)(\^2|²)?"
_TERM = r"(?:[\w.^]|(?<=\^)-|\([^()]*\))+"

IN_NUMBERS = (
    Habit(rf"/ ?([0-9]+)({_FACTOR})", r"/\1*\2", r"/(\1\2)"),
    Habit(rf"/ ?([0-9]+)({_FACTOR}\([^()]*\))", r"/\1*\2", r"/(\1\2)"),
    Habit(r"\^(-?1)/([0-9])", r"^(\1)/\2", r"^(\1/\2)"),
    Habit(rf"\^([0-9])({_NAME})", r"^\1*\2", r"^(\1\2)"),
    Habit(rf"(√|sqrt ?)([0-9]+)({_NAME})", r"\1(\2)\3", r"\1(\2\3)"),
    Habit(rf"{_CALL} ?(\w+)/(?!{_CALL})(\w+)", r"\1\2(\3)/\6", r"\1\2(\3/\6)"),
)
THOUSANDS = Habit(r"(?<![0-9.,])([1-9][0-9]{0,2}),([0-9]{3})(?![0-9])", r"\1.\2", r"\1\2")
_IN_FORMULAS = (
    *IN_NUMBERS,
    THOUSANDS,
    Habit(r"/ ?([0-9]+)([^\W\d]\w*?)(?= ?[(|‖∥∑Σ\\]| [^\W\d])", r"/\1*\2*", r"/(\1\2)*"),
    # A root's bar, a fraction's line and a raised exponent show on paper where they end.
    Habit(rf"(√|sqrt )(\w+)([-+/]{_TERM})", r"\1(\2)\3", r"\1(\2\3)"),
    Habit(rf"(/|ln |log )1( ?[-+] ?{_TERM})", r"\1(1)\2", r"\1(1\2)"),
    Habit(r"\^(-?[^\W\d_])([-+/]?\w+)", r"^(\1)\2", r"^(\1\2)"),
    Habit(rf"\^(-\([^()]*\)(?:\^2|²)?)(/{_TERM})", r"^(\1)\2", r"^(\1\2)"),
    # Pasted text loses its superscripts.
    Habit(r"\)([23])(?![0-9.,])", r")*\1", r")^\1"),
    Habit(r"(sin|cos|tanh?|sech|cosh|sinh)2 ?([^\W\d]\w*|\([^()]*\))", r"\1(2\2)", r"\1^2 \2"),
    Habit(r"(sin|cos|tanh?|sech|cosh|sinh) (\w+?)(\^2|²)", r"\1(\2\3)", r"\1(\2)\3"),
    Habit(r"(ln|log)(\([^()]*[-+][^()]*\))(\^2|²)", r"(\1\2)\3", r"\1(\2\3)"),
    Habit(r"log(2|10)([^\W\d]\w*)", r"ln(\1\2)", r"log\1(\2)"),
    Habit(r"log(?![0-9_₂₁]) ?(\([^()]*\)|\w*)", r"ln \1", r"log2 \1"),
    Habit(r"(?<![\w^])\[([^\[\]]*/[^\[\]]*)\]", r"(\1)", r"floor(\1)"),  # Gauss's bracket
    Habit(r"([<>≤≥][^<>≤≥,]+), ([^<>≤≥,]+)", r"\1 and \2", r"\1 or \2"),
)
_WITH_ARRAYS = (
    Habit(r"(?<![|\\])\|([^|]+)\|(?!\|)", r"abs(\1)", r"norm(\1)"),
    Habit(r"(?<!\w)\(([a-z]), ?([a-z])\)", r"[\1; \2]", r"dot(\1, \2)"),
    Habit(r"Id\b", "I*d", "I"),
    Habit(r"\^T", "ᵀ", "^(T)"),
    Habit(r"(?<![\\a-z])pi\b", "π", "p_i"),
    # NumPy's * and ** work entry by entry.
    Habit(r"(?<![.*])\*(?!\*)", "@", ".*"),
    Habit(r"(?<![.*])\*(?!\*)", ".*", "·"),
    Habit(r"(?<!\.)(?:\*\*|\^)2|²", "^(2)", ".^2"),
)
_IN_SETS = (
    Habit(r"([0-9]+),([0-9]+)", r"\1; \2", r"\1.\2"),
    Habit(r"([0-9]+),([0-9]+)", r"\1.\2", r"\1; \2"),
)
_IN_SHAPES = (
    Habit(r"// ?(\w+)", r"//\1", r"/\1"),  # code divides so even where nothing is left over
    Habit(r"^\(?([^,;×xX]+?),?\)?$", r"(\1,)", r"(\1, 1)"),
    Habit(r"^\(?([^,;×xX]+?) ?[,;×x] ?1\)?$", r"(\1, 1)", r"(\1,)"),
    Habit(r"^\(?([^,;×*·]+)[*·]([^,;×*·]+?)\)?$", r"(\1, \2)", r"(\1*\2,)"),
)


def habits_of(words: Vocabulary) -> Sequence[Habit]:
    has_arrays = any(letter.shape for letter in words.letters.values())
    return (
        *_IN_SETS * ("set" in words.rules),
        *_IN_SHAPES * ("shape" in words.rules),
        *_IN_FORMULAS,
        *_WITH_ARRAYS * has_arrays,
    )


def other_meanings(text: str, *habits: Habit) -> Iterator[tuple[str, UnreadableAnswerError]]:
    """Other ways to take the text, each with the error that asks which was meant."""
    return islice(_meanings(text, habits), _MOST_MEANINGS)


def _meanings(text: str, habits: Sequence[Habit]) -> Iterator[tuple[str, UnreadableAnswerError]]:
    """A habit in one place, which the error can name; then everywhere; then with one more."""
    shown = [(habit, found) for habit in habits if (found := [*re.finditer(habit.pattern, text)])]
    whole = [(re.sub(h.pattern, h.other, text), h.question(found[0])) for h, found in shown]
    for (habit, found), everywhere in zip(shown, whole, strict=True):
        for one in found if 1 < len(found) <= _MOST_PLACES else ():
            meant = text[: one.start()] + one.expand(habit.other) + text[one.end() :]
            yield meant, habit.question(one)
        yield everywhere
    for at, (meant, error) in enumerate(whole):
        for habit, _found in shown[at + 1 :]:
            if (both := re.sub(habit.pattern, habit.other, meant)) != meant:
                yield both, error
