"""Choices, given by their letters or by their full text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from examgen.language import _
from examgen.reading.characters import CYRILLIC_AS_LATIN, plain_characters, undecorated
from examgen.reading.unreadable import UnreadableAnswerError, check_length

MAX_LENGTH = 5000

_BETWEEN_LETTERS = re.compile(r"(?<= )(?:and|und|in|и)(?= )|[ ,;.+&/()\[\]{}]", re.IGNORECASE)
_LABELLED = re.compile(r"\(?(\w)[).:] ?(.+)").fullmatch


def read_choice(text: str, options: Sequence[str], *, multiple: bool) -> frozenset[int]:
    """The chosen positions, from 0, among options that are printed as A, B, C…

    An option's full text wins over letters. Several full texts are separated by `;`.
    """
    check_length(text, MAX_LENGTH)
    chosen = _chosen(text, tuple(options))
    if len(chosen) > 1 and not multiple:
        raise UnreadableAnswerError(_("Choose only one option."))
    return chosen


def ticked_letters(text: str, options: Sequence[str], *, multiple: bool) -> list[str]:
    """The letters of the chosen options, for showing an answer. Empty if it is unreadable."""
    try:
        chosen = read_choice(text, options, multiple=multiple)
    except UnreadableAnswerError:
        return []
    return [ascii_uppercase[position] for position in chosen]


@lru_cache(maxsize=4096)  # a class gives the same few answers again and again
def _chosen(text: str, options: tuple[str, ...]) -> frozenset[int]:
    wordings = [_wording(option) for option in options]
    if chosen := _by_wordings(text, ";", wordings) or _by_wordings(text, ",", wordings):
        return chosen
    letters = ascii_uppercase[: len(options)]
    typed = _latin(_BETWEEN_LETTERS.sub("", undecorated(plain_characters(text))))
    # A repeated letter suggests a word, such as "add".
    if not typed or not set(typed) <= set(letters) or len(set(typed)) < len(typed):
        raise UnreadableAnswerError(
            _("Answer with letters from this list: %(letters)s.", letters=", ".join(letters))
        )
    return frozenset(map(letters.index, typed))


def _by_wordings(text: str, separator: str, wordings: list[str]) -> frozenset[int]:
    """Empty unless all of `text` is full texts, which may themselves hold the separator."""
    pieces = [piece for piece in text.split(separator) if piece.strip()]
    most = 1 + max((wording.count(separator) for wording in wordings), default=0)
    chosen: set[int] = set()
    while pieces:
        for count in range(most, 0, -1):
            found = _by_wording(_wording(separator.join(pieces[:count])), wordings)
            if len(found) == 1 and found[0] not in chosen:
                chosen.update(found)
                del pieces[:count]
                break
        else:
            return frozenset()
    return frozenset(chosen)


def _by_wording(typed: str, wordings: list[str]) -> list[int]:
    """The options that read as `typed`, which may begin with the option's own letter."""
    if typed in wordings:
        return [at for at, wording in enumerate(wordings) if wording == typed]
    label = _LABELLED(typed)
    return [
        at
        for at, (letter, wording) in enumerate(zip(ascii_uppercase, wordings, strict=False))
        if wording.casefold() == typed.casefold()
        or (label and (_latin(label[1]), label[2].casefold()) == (letter, wording.casefold()))
    ]


def _wording(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("$", "").replace("−", "-").replace("’", "'")
    return " ".join(text.split()).removeprefix("'").removesuffix(".")


def _latin(letters: str) -> str:
    return letters.translate(CYRILLIC_AS_LATIN).upper()
