"""What a table of answers, or a report from a learning platform, says once it is read."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

from examgen.marking.marks import Script, add_points, as_points
from examgen.store.key import KeyProblem, Sheet
from examgen.store.names import DATABASE
from examgen.store.sitting import Student

QUIZ_CODE = "quiz-"
"""Starts the code of a quiz taker for whom no sheet was built. It opens no page."""

ReviewKind: TypeAlias = Literal[
    "table",  # a row or a title is faulty
    "file",  # a whole file cannot be read
    "repeat",  # the same answers came twice
    "rivals",  # one student has two scripts
    "person",  # it is unsure whose script it is
    "unreadable",
    "scan",  # a box was not read for sure
    "missing",  # pages or parts never arrived
    "open",  # an open question has no points yet
    "doubt",  # an honest slip, or a short cut
    "other-key",
    "shared-errors",
    "override",  # it cannot be applied
    "outdated",  # a mark was set for other points or other answers
    "cut",  # a download may have shortened any typed answer
    "unfinished",  # a quiz attempt was still open, so its report may lack answers
    "low",  # nearly everything is wrong
]


@dataclass(frozen=True)
class ReviewItem:
    file: str
    row: int | None
    cause: str
    part: str = ""
    """The ids of the parts in doubt, separated by spaces. Overriding them all settles it."""
    code: str = ""
    student: str = ""
    kind: ReviewKind = "table"

    @cached_property
    def id(self) -> str:
        """Outlives a move of its row or folder, but no change to what it says."""
        said = repr((self.kind, self.code, self.student, self.part, self.cause))
        return hashlib.sha256(said.encode()).hexdigest()[:16]

    @property
    def holds(self) -> bool:
        """Whether it can change a total."""
        return self.kind not in ("repeat", "shared-errors")

    @property
    def place(self) -> str:
        return self.file if self.row is None else f"{self.file}, row {self.row}"

    def __str__(self) -> str:
        ids = self.part.split()
        parts = f"{ids[0]} … {ids[-1]}" if len(ids) > 6 else self.part
        # A scan or a hand-in is found by its sheet, and not in the file that stores it.
        stored = self.code and self.file.endswith(DATABASE)
        sheet = f"sheet {self.code}", self.student and f"student {self.student}"
        whose = (*sheet, parts) if stored else (self.place, self.student or self.code, parts)
        return f"{', '.join(filter(None, whose))}: {self.cause}"


def taken_by(student: Student, sheet: Sheet | None = None) -> Sheet:
    """A sheet that names nobody becomes the student's. Without one, it is the student alone."""
    if sheet and sheet.student:
        return sheet
    whose = (student.id, student.name, dict(student.details))
    return (
        Sheet(sheet.code, *whose, sheet.problems, sheet.group) if sheet else Sheet("", *whose, [])
    )


def asking_only(problem: KeyProblem, part_id: str) -> KeyProblem:
    """The problem as Canvas asks it, with all its points on one part."""
    total = float(add_points(as_points(part.points) for part in problem.parts))
    parts = [replace(part, points=total if part.id == part_id else 0) for part in problem.parts]
    return replace(problem, parts=parts)


@dataclass
class ScriptRow:
    """A script, and where its table has it."""

    script: Script
    file: str
    row: int | None = None
    doubts: list[ReviewItem] = field(default_factory=list)
    """Any that stays unsettled makes the total provisional."""
    drawn: dict[int, str] = field(default_factory=dict)
    """In a quiz, by problem number, the code of the sheet whose variant was drawn."""

    def doubt(self, cause: str, part: str = "") -> None:
        sheet = self.script.sheet
        self.doubts.append(
            ReviewItem(self.file, self.row, cause, part, sheet.code, sheet.student or "")
        )


@dataclass(frozen=True)
class Override:
    """A row of `overrides.csv`, or points under an open question's title, as it was typed."""

    file: str
    row: int
    code: str
    student: Student
    part: str
    points: str
    comment: str = ""
    overflows: bool = False


@dataclass
class Intake:
    rows: list[ScriptRow] = field(default_factory=list)
    review: list[ReviewItem] = field(default_factory=list)
    """Rows that could not be marked, and faults of a whole file."""
    absent: list[Student] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    waiting: list[Sheet] = field(default_factory=list)
    """Sheets that a row on the review list may belong to: their students are not absent."""
    named: list[Sheet] = field(default_factory=list)
    """Sheets built for nobody, to which a row without answers puts a name."""
    points: list[Override] = field(default_factory=list)
    is_quiz: bool = False
    """A quiz draws its own variants, so it leaves no sheet unused."""

    def extend(self, other: "Intake") -> None:
        self.rows += other.rows
        self.review += other.review
        self.absent += other.absent
        self.notes += other.notes
        self.waiting += other.waiting
        self.named += other.named
        self.points += other.points
        self.is_quiz |= other.is_quiz
