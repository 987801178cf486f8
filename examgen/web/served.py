"""The build that a hand-in server shows, followed through rebuilds and changed marks."""

import logging
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from examgen.errors import InputError
from examgen.grading.markbook import Markbook
from examgen.grading.results import grade_at
from examgen.grading.rubrics import with_rubrics
from examgen.marking.marks import SheetMark
from examgen.store.database import stamp
from examgen.store.key import KeyProblem, Sheet
from examgen.store.names import DATABASE, KEY, SOURCE
from examgen.store.record import ProblemRecord
from examgen.store.register import owner
from examgen.store.schedule import stage
from examgen.store.sitting import Sitting
from examgen.store.stored_sitting import open_sitting
from examgen.store.submissions import Submission
from examgen.web.pages import pages_for
from examgen.web.views import Views

_RETRY_SECONDS, _TURN_SECONDS = 2, 0.0001
_LOG = logging.getLogger(__name__)


class Result(NamedTuple):
    sheet: SheetMark
    grade: str | None
    submission: Submission | None
    """The one that was marked."""
    drawn: Mapping[int, str]
    """In a quiz, by problem number, the code of the sheet whose variant was drawn."""


class Sheets(Views):
    def __init__(self, folder: Path) -> None:
        sitting = open_sitting(folder)
        exam = sitting.exam
        super().__init__(sitting, pages_for(exam.language, exam.own_templates(folder / SOURCE)))
        self.indices = {sheet.code: index for index, sheet in enumerate(sitting.sheets)}
        # The first sheet shown writes out the whole class's numbers; no student should wait for it.
        self.problems(0)

    def as_drawn(self, sitting: Sitting, sheet: Sheet, drawn: Mapping[int, str]) -> Sitting:
        """A sitting of one sheet, with the variants that a quiz dealt its student."""
        records, problems = {}, list[KeyProblem]()
        for number, code in drawn.items():
            source = sitting.sheets[self.indices[code]]
            records[number] = sitting.problems[number].only([sitting.rows(source)[number]])
            problems += (problem for problem in source.problems if problem.number == number)
        key = replace(self.key, variants=[replace(sheet, problems=problems, group=None)])
        return replace(sitting, key=key, problems=sitting.problems | records)


@contextmanager
def _giving_way() -> Iterator[None]:
    """After each read or write a page waits for a busy thread's turn to end, by default 5 ms."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._loading, self._marking = threading.Lock(), threading.RLock()
        self._loaded, self._retry_at = stamp(self.folder / KEY), 0.0
        self._sheets = Sheets(self.folder)
        self._book: Markbook | None = None
        self.requests = 0
        stage(self.folder)  # a damaged database should stop the start, not the first submission

    def current(self) -> Sheets:
        """While a new key cannot be read, the last good one keeps the hand-in going."""
        with self._loading:
            now = stamp(self.folder / KEY)
            if now != self._loaded and time.monotonic() >= self._retry_at:
                try:
                    self._sheets, self._loaded = Sheets(self.folder), now
                except InputError as error:
                    _LOG.error("Still serving the earlier build: %s", error)
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
            return self._sheets

    @contextmanager
    def markbook(self) -> Iterator[Markbook]:
        """One thread has it at a time."""
        with self._marking:
            key = self.current().key
            if self._book is None or self._book.key is not key:
                self._book = Markbook(self.folder, key)
            yield self._book

    @contextmanager
    def marking_ahead(self, quiet_seconds: float = 2) -> Iterator[None]:
        """Marks new answers whenever the site is quiet for a moment, so that no page waits."""
        stop, path = threading.Event(), self.folder / DATABASE

        def follow() -> None:
            marked, seen = None, (stamp(path), self.requests)
            while not stop.wait(quiet_seconds):
                before, seen = seen, (stamp(path), self.requests)
                if before == seen and seen[0] != marked:
                    marked = seen[0]
                    # The page that needs these marks reports any fault.
                    with suppress(InputError), self.markbook() as book, _giving_way():
                        book.marks()

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def revised(self, sheets: Sheets) -> dict[int, ProblemRecord]:
        """The problems whose rubrics were changed at the desk, with solutions that follow them."""
        problems, revised = sheets.sitting.problems, {}
        with suppress(InputError), self.markbook() as book:
            rules, changed = book.marks().rules, {s.target for s in book.records.current("rubric")}
            parts = [part for part in book.targets.parts if part.kind == "open"]
            for number in {part.problem for part in parts if part.name in changed} & set(problems):
                rubrics = {part: rules.rubric(part) for part in parts if part.problem == number}
                revised[number] = with_rubrics(problems[number], rubrics, sheets.sitting.language)
        return revised

    def result(self, sheet: Sheet) -> Result | None:
        """The sheet's marks as `examgen grade` gives them now, if they are one person's."""
        try:
            with self.markbook() as book:
                marks = book.marks()
        except InputError as error:
            _LOG.error("No marks can be shown: %s", error)
            return None
        if not (marked := marks.of_holder(sheet)):
            return None
        grade = None if marked.provisional else grade_at(marked.corrected.percent, marks.grades)
        return Result(marked.sheet, grade, marked.found.submission, marked.found.drawn)

    def is_waiting(self, sheet: Sheet) -> bool:
        """Whether its student's row, in a table or a quiz's report, is on the review list."""
        with suppress(InputError), self.markbook() as book:
            return owner(sheet) in map(owner, book.marks().waiting)
        return False
