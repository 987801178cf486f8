"""Finds sheets by their codes and students, however those were typed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from examgen.exam.codes import LENGTH, is_well_formed, tidy_code
from examgen.store.key import Sheet
from examgen.store.sitting import Student

_ALIASES = ("ID number", "Username", "Email address", "SIS Login ID")
_DIGITS = re.compile(r"0*([0-9]+)(?:[.,]0+)?").fullmatch


class Register:
    def __init__(self, sheets: Sequence[Sheet], former_codes: Sequence[str] = ()) -> None:
        """A sheet is also found by the former code in its place, unless that is empty."""
        self._sheets = sheets
        self._codes: dict[str, list[int]] = defaultdict(list)
        for index, sheet in enumerate(sheets):
            self._codes[tidy_code(sheet.code)].append(index)
        for index, code in enumerate(map(_code, former_codes)):
            if code and code != tidy_code(sheets[index].code):
                self._codes[code].append(index)
        self._places = {id(sheet): index for index, sheet in enumerate(sheets)}
        self._former_codes = former_codes

    def has_code(self, sheet: Sheet, typed: str) -> bool:
        place = self._places[id(sheet)]
        return _code(typed) in map(_code, (sheet.code, *self._former_codes[place : place + 1]))

    def with_code(self, typed: str) -> list[Sheet]:
        return [self._sheets[index] for index in self._codes.get(_code(typed), ())]

    def with_student(self, student: Student) -> list[Sheet]:
        """Several if the id, the address and the name do not agree on one."""
        clues = {student.id, student.name, *map(student.details.get, _ALIASES)}
        hits = [found for clue in clues if clue and (found := self._lookup(clue))]
        indices = (set.intersection(*hits) or set.union(*hits)) if hits else set()
        return [self._sheets[index] for index in sorted(indices)]

    def near(self, typed: str) -> list[Sheet]:
        """Sheets whose code is one wrong, lost, added or swapped character away."""
        code = _code(typed)
        pieces = _shortened(code) if len(code) <= LENGTH + 1 else ()
        indices = {index for piece in pieces for index in self._near.get(piece, ())}
        return [self._sheets[index] for index in sorted(indices)]

    def why_unknown(self, typed: str) -> str:
        near = [
            f"{v.code} ({v.name or v.student})" if v.student else v.code for v in self.near(typed)
        ]
        cause = f"no sheet has the code {quoted(typed)}."
        if near:
            return f"{cause} Did you mean {' or '.join(near)}?"
        return (
            f"{cause} It looks like one of another build."
            if is_well_formed(_code(typed))
            else cause
        )

    def _lookup(self, clue: str) -> set[int] | None:
        exact, loose = self._people
        return exact.get(clue.casefold()) or loose.get(loosely(clue))

    @cached_property
    def _people(self) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        exact, loose = defaultdict(set), defaultdict(set)
        for index, sheet in enumerate(self._sheets):
            if sheet.student:
                exact[sheet.student.casefold()].add(index)
            for clue in (sheet.student, sheet.name, *map(sheet.details.get, _ALIASES)):
                if clue:
                    loose[loosely(clue)].add(index)
        return exact, loose

    @cached_property
    def _near(self) -> dict[str, list[int]]:
        near: dict[str, list[int]] = defaultdict(list)
        for code, indices in self._codes.items():
            for piece in _shortened(code):
                near[piece] += indices
        return near


def owner(sheet: Sheet) -> str:
    """The same for all scripts of one person. Several may share a sheet that names nobody."""
    return f"id {sheet.student.casefold()}" if sheet.student else sheet.code


def loosely(clue: str) -> str:
    """An id without its leading zeros, or a name's words in a fixed order."""
    if digits := _DIGITS(clue):
        return digits[1]
    return " ".join(sorted(clue.casefold().replace(",", " ").split()))


def quoted(cell: str) -> str:
    """A cell for a message: on one line, short, and with nothing that a terminal would obey."""
    shown = "".join(char if char.isprintable() else " " for char in cell[:60])
    return f'"{shown}…"' if len(cell) > 60 else f'"{shown}"'


def _code(typed: str) -> str:
    return "".join(sorted(map(tidy_code, typed.split("+"))))


def _shortened(code: str) -> Iterator[str]:
    yield code
    yield from (code[:at] + code[at + 1 :] for at in range(len(code)))
