"""A class's results."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from examgen.grading.markbook import Markbook
from examgen.grading.marked import Marked
from examgen.grading.overrides import sheets_meant
from examgen.grading.scripts import listed
from examgen.marking.marks import PartMark, SheetMark
from examgen.store.intake import ReviewItem
from examgen.store.key import Key, Sheet
from examgen.store.register import Register
from examgen.store.submissions import Submission
from examgen.worksheet.expr import exact

_REVIEW_KEYS = ("file", "row", "cause", "part", "code", "student", "kind")


@dataclass
class Results:
    key: Key = field(repr=False)
    students: list[SheetMark]
    absent: list[Sheet]
    """Who handed in nothing, and the sheets without a student that nobody used."""
    waiting: list[Sheet]
    """Who has no mark yet, since their row is on the review list."""
    review: list[ReviewItem]
    notes: list[str]
    grades: Mapping[str, float]
    """Each grade's least percentage."""
    void: set[str]
    """The ids of the parts that count for nobody."""
    submissions: list[Submission | None] = field(repr=False)
    """What was marked, in the order of `students`."""
    elsewhere: list[Sheet] = field(default_factory=list)
    """Who has answers, but not in the tables that were asked for."""

    def grade_of(self, sheet: SheetMark) -> str | None:
        """The best grade whose least percentage a final total reaches."""
        if sheet.provisional or not self.grades:
            return None
        return grade_at(percentage(sheet), self.grades)

    def to_json(self) -> dict[str, Any]:
        return {
            "students": [
                {
                    **who(sheet.variant),
                    "points": float(sheet.points),
                    "max_points": float(sheet.max_points),
                    **({"bonus": float(sheet.bonus)} if sheet.bonus else {}),
                    "grade": self.grade_of(sheet),
                    "provisional": sheet.provisional,
                    "parts": [_part(mark) for mark in sheet.parts],
                }
                for sheet in self.students
            ],
            "absent": list(map(who, self.absent)),
            "waiting": list(map(who, self.waiting)),
            "elsewhere": list(map(who, self.elsewhere)),
            "review": [
                {name: getattr(item, name) for name in _REVIEW_KEYS} for item in self.review
            ],
        }


def results_of(book: Markbook, tables: Collection[str] = ()) -> Results:
    """With `tables`, only the students who are in those. Their marks are the same either way."""
    marks = book.marks()
    scripts, review, others = marks.scripts, list(marks.items), list[Marked]()
    asked = [table for table in book.records.tables() if table.path in tables or not tables]
    notes = [*marks.notes, *(note for table in asked for note in table.rest.notes)]
    if tables:
        register = Register([marked.found.sheet for marked in scripts])
        cells = (cell for table in asked for cell in table.rest.points)
        given = {id(sheet) for cell in cells for sheet in sheets_meant(cell, register)}
        scripts = []
        for marked in marks.scripts:
            found = marked.found
            is_listed = not {found.table, *found.cut_in}.isdisjoint(tables)
            is_asked = is_listed or id(found.sheet) in given or not found.submission
            (scripts if is_asked else others).append(marked)
        foreign = {item for table in book.records.tables() for item in table.rest.review}
        foreign |= {item for marked in others for item in marked.review}
        foreign -= {item for table in asked for item in table.rest.review}
        foreign -= {item for marked in scripts for item in marked.review}
        review = [item for item in review if item not in foreign]
    if elsewhere := [marked.found.sheet for marked in others]:
        notes.append(
            f"Answers from other tables or hand-ins are stored for {listed(elsewhere)}, "
            "and were left out. Grade without a table to mark everyone together."
        )
    voided = (each.target for each in marks.rules.corrections if each.points.how == "void")
    return Results(
        book.key,
        [marked.sheet for marked in scripts],
        marks.absent,
        marks.waiting,
        sorted(review, key=lambda item: (item.file, item.row or 0)),
        notes,
        marks.grades,
        {part.label for target in voided for part in book.targets.parts_of(target)},
        [marked.found.submission for marked in scripts],
        elsewhere,
    )


def percentage(sheet: SheetMark) -> Fraction:
    return 100 * sheet.points / (sheet.max_points or 1)


def grade_at(percent: Fraction, grades: Mapping[str, float]) -> str | None:
    reached = {grade: least for grade, least in grades.items() if percent >= exact(least)}
    return max(reached, key=reached.__getitem__, default=None)


def who(sheet: Sheet) -> dict[str, str | None]:
    return {"code": sheet.code or None, "student": sheet.student, "name": sheet.name}


def _part(mark: PartMark) -> dict[str, Any]:
    points = mark.points.numerator / mark.points.denominator
    part = {"id": mark.key.id, "verdict": mark.verdict, "points": points, "mistakes": mark.mistakes}
    if not mark.overridden:
        return part
    return part | {"overridden": True} | ({} if mark.key.points else {"void": True})
