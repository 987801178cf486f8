"""Attempts at an exported quiz, in which each question may be of another sheet.

An attempt is filed under its student's own code, and never under those of the sheets it drew on.
"""

import hashlib
from dataclasses import dataclass, field, replace

from examgen.errors import InputError
from examgen.lms.labels import LABEL, labelled
from examgen.marking.marks import Script
from examgen.store.intake import QUIZ_CODE, Intake, ReviewItem, ReviewKind, ScriptRow
from examgen.store.key import Key, KeyProblem, Sheet
from examgen.store.register import loosely
from examgen.store.sitting import Student, students_of
from examgen.tables.columns import CANVAS_IDS, EMAIL, ID_NUMBER, USERNAME

_UNFINISHED = (
    "the attempt was never submitted, so the report may lack its answers. Close the quiz, "
    "wait until the attempt shows as finished, and download the report again."
)


@dataclass
class Attempt:
    drawn: dict[int, str] = field(default_factory=dict)
    """By problem number, the code of the sheet that has its variant."""
    problems: dict[int, KeyProblem] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    doubts: list[tuple[str, str]] = field(default_factory=list)
    """Each with the ids of the parts that it touches."""


class Attempts:
    """Gathers the rows of one report."""

    def __init__(self, file: str, key: Key, report: str) -> None:
        self._file, self._key, self._report = file, key, report
        self._labelled, self._intake = labelled(key), Intake()
        self._roster = {student.id: student for student in students_of(key) if student.id}
        self._codes = {sheet.student: sheet.code for sheet in key.variants if sheet.student}
        self._known = {i: s for s in self._roster.values() for i in _identifiers(s)}
        self._seen: set[str | None] = set()
        self._attempted: set[str | None] = set()
        self._any_known = self._any_unknown = False

    def problem(self, attempt: Attempt, question: str, text: str) -> KeyProblem | None:
        """The variant that a question's text names, which joins the attempt."""
        if not (found := LABEL.search(text)) or found[0] not in self._labelled:
            self._any_unknown = True
            shown = f"is variant {found[0]}, which is not" if found else "names no variant"
            attempt.doubts.append((f"{question} {shown} of this build, and is left out.", ""))
            return None
        self._any_known = True
        sheet, problem = self._labelled[found[0]]
        if problem.number in attempt.problems:
            cause = f"{question} repeats problem {problem.number}; only the first is marked."
            attempt.doubts.append((cause, " ".join(part.id for part in problem.parts)))
            return None
        attempt.drawn[problem.number] = sheet.code
        attempt.problems[problem.number] = problem
        return problem

    def add_absent(self, listed: Student) -> None:
        student = self._enrolled(listed)
        if student.id is not None:
            self._intake.absent.append(student)

    def add(self, row: int, listed: Student, attempt: Attempt, *, finished: bool = True) -> None:
        student, doubts = self._enrolled(listed), attempt.doubts
        self._attempted.add(student.id)
        if student.id is None:
            doubts.insert(0, ("the row names no student.", ""))
        empty = not attempt.problems or not (finished or any(attempt.answers.values()))
        if student.id is None or empty:
            causes = [cause for cause, _ in doubts[:1]] + ([] if finished else [_UNFINISHED])
            cause, whose = f"not marked: {' '.join(causes)}", student.id or ""
            kind: ReviewKind = "table" if finished else "unfinished"
            self._intake.review.append(ReviewItem(self._file, row, cause, student=whose, kind=kind))
            return
        problems = [attempt.problems[number] for number in sorted(attempt.problems)]
        code = self._codes.get(student.id) or _quiz_code(student.id)
        sheet = Sheet(code, student.id, student.name, dict(student.details), problems)
        script = ScriptRow(Script(sheet, attempt.answers), self._file, row, drawn=attempt.drawn)
        for cause, parts in doubts:
            script.doubt(cause, parts)
        if not finished:
            item = ReviewItem(self._file, row, _UNFINISHED, "", code, student.id, "unfinished")
            script.doubts.append(item)
        self._intake.rows.append(script)

    def finish(self, questions: int, foreign: list[str]) -> Intake:
        """An attempt has so many of examgen's `questions`. `foreign` names the quiz's others."""
        intake = self._intake
        if self._any_unknown and not self._any_known:
            raise InputError(
                f"{self._file}: none of the variants in this {self._report} is of this build. "
                "Give the folder from which the quiz was exported."
            )
        intake.absent = [student for student in intake.absent if student.id not in self._attempted]
        intake.absent += [student for id, student in self._roster.items() if id not in self._seen]
        if foreign:
            intake.notes.append(
                f"{self._file}: question {', '.join(foreign)} is not from examgen and is not in "
                "the totals."
            )
        if (wanted := len(self._key.variants[0].problems)) != questions:
            intake.notes.append(
                f"{self._file}: the quiz has {questions} of examgen's questions where a "
                f"sheet has {wanted} problems. Totals are out of the problems in each attempt."
            )
        return intake

    def _enrolled(self, listed: Student) -> Student:
        """The student as the build's roster knows them, if it does."""
        student = listed
        if known := next(filter(None, map(self._known.get, _identifiers(listed))), None):
            details = {**listed.details, **known.details}
            student = Student(known.id, known.name or listed.name, details, listed.place)
        elif listed.id in self._roster:  # Canvas's own number, and another's id in the roster
            student = replace(listed, id=f"canvas {listed.id}")
        self._seen.add(student.id)
        return student


def _quiz_code(student: str) -> str:
    """The same in every report, so that the teacher's decisions stay with the student."""
    return QUIZ_CODE + hashlib.sha256(loosely(student).encode()).hexdigest()[:10]


def _identifiers(student: Student) -> list[str]:
    """Canvas's own number for a student could be another's matriculation number, so it is apart."""
    *shared, own = map(student.details.get, (ID_NUMBER, USERNAME, EMAIL, *CANVAS_IDS))
    values = (student.id if student.id != own else None, *shared, own and f"canvas {own}")
    return [value.casefold() for value in values if value]
