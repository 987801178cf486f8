"""The Aiken format: a question, its options as `A) …`, and a line `ANSWER: B`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import Any

from examgen.authoring.written.banks.markup import from_plain
from examgen.errors import InputError

_LETTER = r"[^\W\d_]"
_ANSWER = re.compile(
    rf"\s*ANSWER\s*:\s*({_LETTER}(?:\s*[,; ]\s*{_LETTER})*)[.)]?\s*", re.I
).fullmatch
_OPTION = re.compile(rf"({_LETTER})[.)]\s+(.*)").fullmatch
_NUMBER = re.compile(r"(?:Q|Question ?)?([0-9]{1,4})[.):](?![0-9])\s*(?=\S)", re.I).match


def is_aiken(text: str) -> bool:
    """Or meant to be: it has options, and none of GIFT's braces."""
    lines = list(map(str.strip, text.split("\n")))
    return any(map(_ANSWER, lines)) or ("{" not in text and any(map(_OPTION, lines)))


def read_aiken(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    questions = list(_questions(text))
    numbered = _are_numbered([words for _line, words, _keys in questions])
    for line, words, keys in questions:
        number = _NUMBER(words) if numbered else None
        yield line, {"text": from_plain(words[number.end() :] if number else words), **keys}


def _are_numbered(questions: list[str]) -> bool:
    """A number on the odd question is a word of it, as in the German "2. Schicht"."""
    numbers = [found[1] for found in map(_NUMBER, questions) if found]
    return 2 * len(numbers) > len(questions) and (len(numbers) > 1 or numbers == ["1"])


def _questions(text: str) -> Iterator[tuple[int, str, dict[str, list[str]]]]:
    question, options = dict[int, str](), list[str]()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            continue
        option, place = _OPTION(line), f"line {number}"
        letters = ascii_uppercase[: len(options)]
        if answer := _ANSWER(line):
            right = re.findall(_LETTER, answer[1].upper())
            if not set(right) <= set(letters):
                _check_alphabet([] if options else _option_letters(question))
                _check_alphabet((number, letter) for letter in answer[1])
                raise InputError(f"there is no option {answer[1]} above this line.", place=place)
            keys = {"options": options, "right": [options[letters.index(c)] for c in right]}
            yield min(question), " ".join(question.values()), keys
            question, options = {}, []
        elif question and option and ascii_uppercase.find(option[1].upper()) == len(options):
            options.append(from_plain(option[2]))
        elif options:
            _check_alphabet(_option_letters({number: line}))
            raise InputError(
                'expected the next option or a line such as "ANSWER: B". Keep each on one line.',
                place=place,
            )
        else:
            question[number] = line
    if question:
        _check_alphabet([] if options else _option_letters(question))
        cause = 'this question has no line such as "ANSWER: B".'
        raise InputError(cause, place=f"line {min(question)}")


def _option_letters(lines: dict[int, str]) -> list[tuple[int, str]]:
    return [(number, found[1]) for number, line in lines.items() if (found := _OPTION(line))]


def _check_alphabet(letters: Iterable[tuple[int, str]]) -> None:
    """The Cyrillic В is its alphabet's third letter and looks like B, so none is guessed at."""
    for number, letter in letters:
        if letter.isalpha() and not letter.isascii():
            raise InputError(
                f'"{letter}" is the {unicodedata.name(letter, "letter").lower()}. Aiken letters '
                "its options and its answer with the Latin A, B, C…",
                place=f"line {number}",
            )
