"""The errors that a user can cause, and so is shown without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


class UnreadableError(InputError):
    """Typed text that is not a number, a choice or a formula."""


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Puts the place in front of any input error raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    words = list(known)
    if near := get_close_matches(word.lower(), words, n=1) or get_close_matches(word, words, n=1):
        return f'Did you mean "{near[0]}"?'
    return f"Choose from: {', '.join(words)}." if words else "There are none to choose from."
