"""A table of answers: a row a student, and a column a part."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from examgen.errors import InputError
from examgen.language import Language
from examgen.marking.marks import Script
from examgen.store.intake import Intake, Override, ReviewItem, ScriptRow, taken_by
from examgen.store.key import Key, Sheet
from examgen.store.names import ANSWERS
from examgen.store.register import Register, quoted
from examgen.store.sitting import Student
from examgen.tables.cells import is_date
from examgen.tables.columns import ID_NUMBER, find_people, is_footer
from examgen.tables.reader import Row, Table, read_tables
from examgen.tables.titles import count_titles, find_titles, part_title

_SPLIT_NUMBER = re.compile(r"[-−]?[0-9]+,[0-9]+").fullmatch
_POINTS = re.compile(r"[-−+]?[0-9]*[.,/]?[0-9]+ ?%?").fullmatch
_FORM_TITLES = {"timestamp", "zeitstempel", "časovni žig", "отметка времени"}

ReportReader: TypeAlias = Callable[[Table, Key], Intake | None]
"""Reads one learning platform's report, and gives None for any other table."""


def read_answers(
    path: Path, key: Key, language: Language, reports: Sequence[ReportReader] = ()
) -> Intake:
    """The answers on every worksheet. A row without any is nobody's script."""
    intake, register, skipped = Intake(), Register(key.variants), []
    tables, parts = read_tables(path, language), set(key.part_ids())
    if not tables:
        raise InputError(f"{path}: the file is empty.")
    for table in tables:
        header, rows = table.split(count_titles)
        if quiz := next(filter(None, (read(table, key) for read in reports)), None):
            quiz.waiting += [taken_by(Student(i.student)) for i in quiz.review if i.student]
            intake.extend(quiz)
            intake.is_quiz = True
        elif header and any(p and p[0] in parts for p in map(part_title, header.cells)):
            intake.extend(_Worksheet(table.name, header, key, register).read(rows, path.name))
        else:
            skipped.append(table)
    if len(skipped) == len(tables):
        raise InputError(
            f'{path}: found no row of titles. It needs "code" or "student", and the ids of the '
            f"parts: {', '.join(key.part_ids()[:3])}, …"
        )
    intake.notes += [
        f"{table.name} has no part ids as titles, and was left out." for table in skipped
    ]
    return intake


class _Worksheet:
    """One worksheet's titles, and the reading of the rows below them."""

    def __init__(self, file: str, header: Row, key: Key, register: Register) -> None:
        self._file, self._header, self._register = file, header, register
        self._intake = Intake()
        self._code, self._people = find_titles(header.cells).get("code"), find_people(header.cells)
        self._columns: dict[str, list[int]] = {}
        titles = [(at, part) for at, cell in enumerate(header.cells) if (part := part_title(cell))]
        bare, known = {id for _, (id, is_bare) in titles if is_bare}, set(key.part_ids())
        for column, (id, is_bare) in titles:
            # Beside "1a", a title such as "1a points" is something else.
            if id in known and (is_bare or id not in bare):
                self._columns.setdefault(id, []).append(column)
        self._check(key)
        if strangers := sorted(bare - known):
            cause = f"the exam has no part {', '.join(strangers)}, so that column was not marked."
            self._intake.review.append(ReviewItem(file, header.number, cause))
        problems = {p.number: p for variant in key.variants for p in variant.problems}
        asked = [q.id for n in sorted(problems) for q in problems[n].parts if q.kind != "open"]
        self._open = [id for id in self._columns if id not in asked]
        self._missing = ReviewItem(
            file,
            header.number,
            "no column has this title. Correct it, or add an empty one if nobody answered.",
            " ".join(id for id in asked if id not in self._columns),
        )

    def _check(self, key: Key) -> None:
        if "max_points" in self._header.cells:
            cause = "this is a table of marks, not of answers"
        elif self._code is None and not any(variant.student for variant in key.variants):
            cause = 'there is no column "code", and the sheets were built without a roster'
        elif self._code is None and self._people is None:
            cause = 'there is no column "code" or "student". If there is, save it as "CSV UTF-8"'
        else:
            return
        raise InputError(f"{self._file}, row {self._header.number}: {cause}.")

    def read(self, rows: list[Row], file_name: str) -> Intake:
        rows = [row for row in rows if not is_footer(row)]
        marked = self._open if file_name == ANSWERS else self._with_points(rows)
        for row in rows:
            student = self._people.student(row, "") if self._people else Student()
            cells = {id: row.cell(columns[0]) for id, columns in self._columns.items()}
            clashes = {}
            for id, columns in self._columns.items():
                if len(columns) > 1:
                    cells[id], *others = dict.fromkeys(filter(None, map(row.cell, columns))) or [""]
                    if others:
                        clashes[id] = f"{quoted(cells[id])} and {quoted(others[0])}"
            points = {id: cells.pop(id) for id in marked if _is_points(cells[id])}
            if self._overflows(row):
                cause = (
                    "the row has more cells than there are titles. Put answers that have a comma "
                    "in quotation marks, or save the table with semicolons."
                )
                sheets = self._register.with_code(row.cell(self._code))
                self._hold(row, student, cause, sheets or self._register.with_student(student))
                continue
            code = row.cell(self._code)
            if not any(cells.values()):
                self._name(row, student)
            elif found := self._script(row, student, cells):
                for id, both in clashes.items():
                    found.doubt(f"its two columns have {both}. The first was marked.", id)
                self._check_parts(found)
                self._intake.rows.append(found)
            else:
                continue
            self._intake.points += (
                Override(self._file, row.number, code, student, id, typed)
                for id, typed in points.items()
            )
        return self._intake

    def _with_points(self, rows: list[Row]) -> list[str]:
        """The open questions whose columns hold marks. In a form, a student typed the number."""
        titles = self._header.cells
        if "form time" in find_titles(titles) or _FORM_TITLES & set(map(str.casefold, titles)):
            return []
        cells = {
            id: [row.cell(self._columns[id][0]).strip("-–— ") for row in rows] for id in self._open
        }
        return [id for id in self._open if all(map(_is_points, filter(None, cells[id])))]

    def _overflows(self, row: Row) -> bool:
        beyond = row.cells[len(self._header.cells) :]
        # Empty cells at the end may be only a last separator, or blanks that were pushed out.
        return any(beyond) or (
            bool(beyond) and any(_SPLIT_NUMBER(f"{a},{b}") for a, b in pairwise(row.cells[1:]))
        )

    def _name(self, row: Row, student: Student) -> None:
        sheets = self._register.with_code(row.cell(self._code))
        if student.id and sheets and not sheets[0].student:
            self._intake.named.append(taken_by(student, sheets[0]))

    def _script(self, row: Row, student: Student, cells: dict[str, str]) -> ScriptRow | None:
        code, theirs = row.cell(self._code), self._register.with_student(student)
        who = quoted(student.id or "")
        sheets = self._register.with_code(code) if code else theirs
        if len(sheets) != 1:
            if code:
                cause = self._register.why_unknown(code)
                if len(theirs) == 1 and theirs[0].code not in cause:
                    cause += f" The sheet of {who} is {theirs[0].code}."
            elif theirs:
                ids = " or ".join(str(variant.student) for variant in theirs[:5])
                cause = f"the row may belong to {ids}. Give the sheet's code."
            elif student.id:
                cause = f"no sheet was built for the student {who}. Give the sheet's code."
            else:
                cause = "the row has answers, but neither a code nor a student."
            self._hold(row, student, cause, theirs or self._register.near(code))
            return None
        sheet = taken_by(student, sheets[0])
        found = ScriptRow(Script(sheet, cells), self._file, row.number)
        if sheets[0].student and _disagree(sheet, student, theirs):
            found.doubt(
                f"the sheet {sheet.code} was built for {quoted(str(sheet.student))}, but the row "
                f"names {quoted(' '.join(dict.fromkeys(filter(None, (student.id, student.name)))))}"
                ". Correct the one that is wrong."
            )
            self._intake.waiting += theirs
        return found

    def _check_parts(self, found: ScriptRow) -> None:
        own = {part.id for problem in found.script.sheet.problems for part in problem.parts}
        if not own.isdisjoint(self._missing.part.split()):
            found.doubts.append(self._missing)
        answers = found.script.answers
        if foreign := [id for id, cell in answers.items() if id not in own and cell.strip("-–— ")]:
            found.doubt(f"the sheet has no part {', '.join(foreign)}, but the row answers it.")

    def _hold(self, row: Row, student: Student, cause: str, sheets: list[Sheet]) -> None:
        code = row.cell(self._code)
        self._intake.review.append(
            ReviewItem(self._file, row.number, cause, "", code[:60], (student.id or "")[:200])
        )
        self._intake.waiting += [taken_by(student, sheet) for sheet in sheets]
        if student.id and not sheets:
            self._intake.waiting.append(taken_by(student))


def _is_points(cell: str) -> bool:
    # A date here was most likely 1.5 or 1/2, and is reported as a faulty mark.
    return bool(_POINTS(cell)) or is_date(cell)


def _disagree(sheet: Sheet, student: Student, theirs: list[Sheet]) -> bool:
    """A name that fits nobody is only spelt otherwise, but an id that fits nobody is a fault."""
    if any(other is not sheet for other in theirs):
        return True
    return ID_NUMBER in student.details and not theirs and sheet.student != sheet.name
