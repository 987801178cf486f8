"""A student's stored answer, and a teacher's comment, as the student is shown them."""

import re

from examgen.document.inline import Inline
from examgen.document.markdown import heading_text
from examgen.language import Language, Text, _

ON_PAPER = _("[on paper]")
"""What a scan stores for an open answer."""
_WITH_POINT = re.compile(r"[-−+]?[0-9]*\.[0-9]*").fullmatch


def shown_typed(typed: str, kind: str, count: bool, language: Language) -> str:
    """Scans and spreadsheets store a point for either decimal mark. In a count it groups digits."""
    if kind == "open" and typed == ON_PAPER.message:
        return language.say(ON_PAPER)
    if kind == "number" and not count and _WITH_POINT(typed):
        return typed.replace(".", language.decimal_mark)
    return typed


def comment_lines(comment: str) -> list[Inline]:
    """With its Markdown set. A line whose maths is faulty shows as typed."""
    return [heading_text(line) for line in comment.splitlines() if line.strip()]


def teachers_words(reason: Text) -> tuple[Text | str, ...]:
    """The items and comments in a corrected mark's reason. Any other reason has none."""
    if "comment" not in dict(reason.values):
        return ()
    said = (words if isinstance(words, Text) else str(words) for _name, words in reason.values)
    return tuple(
        each
        for words in said
        for each in (isinstance(words, Text) and teachers_words(words)) or [words]
    )
