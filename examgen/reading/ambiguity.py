"""Writing that is read by a rule, although many people mean something else by it."""

import re
from collections.abc import Iterator

from examgen.language import _
from examgen.reading.unreadable import UnreadableAnswerError

_NAME = r"(?:[^\W\d_²³]|[√\\])[\w√]*"
_FACTOR = rf"{_NAME}(?:\^[0-9])?"
_CALL = r"(ln|log|sin|cos|tanh?|sech|cosh|sinh)(\^2|²)?"
# What is typed, how it is read, and what else it may mean.
IN_NUMBERS = (
    (rf"/ ?([0-9]+)({_FACTOR})", r"/\1*\2", r"/(\1\2)"),
    (rf"/ ?([0-9]+)({_FACTOR}\([^()]*\))", r"/\1*\2", r"/(\1\2)"),
    (r"\^(-?1)/([0-9])", r"^(\1)/\2", r"^(\1/\2)"),
    (rf"\^([0-9])({_NAME})", r"^\1*\2", r"^(\1\2)"),
    (rf"(√|sqrt ?)([0-9]+)({_NAME})", r"\1(\2)\3", r"\1(\2\3)"),
    (rf"{_CALL} ?(\w+)/(?!{_CALL})(\w+)", r"\1\2(\3)/\6", r"\1\2(\3/\6)"),
)
THOUSANDS = (r"(?<![0-9.,])([1-9][0-9]{0,2}),([0-9]{3})(?![0-9])", r"\1.\2", r"\1\2")
IN_FORMULAS = (
    *IN_NUMBERS,
    THOUSANDS,
    (r"(ln|log)(\([^()]*[-+][^()]*\))(\^2|²)", r"(\1\2)\3", r"\1(\2\3)"),
    (r"(?<![|\\])\|([^|]+)\|(?!\|)", r"abs(\1)", r"norm(\1)"),
    (r"(?<!\w)\(([a-z]), ?([a-z])\)", r"[\1; \2]", r"dot(\1, \2)"),
    (r"([<>≤≥][^<>≤≥,]+), ([^<>≤≥,]+)", r"\1 and \2", r"\1 or \2"),
    (r"Id\b", "I*d", "I"),
    (r"\^T", "ᵀ", "^(T)"),
)
IN_SETS = (
    *IN_FORMULAS,
    (r"([0-9]+),([0-9]+)", r"\1; \2", r"\1.\2"),
    (r"([0-9]+),([0-9]+)", r"\1.\2", r"\1; \2"),
)


def other_meanings(text: str, *habits: tuple[str, str, str]) -> Iterator[tuple[str, Exception]]:
    """Each other way to take the text, with the error that asks which was meant."""
    for pattern, usual, other in habits:
        if found := re.search(pattern, text):
            reason = _(
                '"%(name)s" is ambiguous. Write one of: %(names)s.',
                name=found[0],
                names=f'"{found.expand(usual)}", "{found.expand(other)}"',
            )
            yield re.sub(pattern, other, text), UnreadableAnswerError(reason)
