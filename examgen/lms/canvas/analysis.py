"""Canvas's Student Analysis report: two columns for each variant that anyone drew.

The first is titled with the question's id and text, and holds the answer. The second holds
Canvas's points, and is empty for a student who drew another variant.
"""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from examgen.errors import InputError
from examgen.lms.attempts import Attempt, Attempts
from examgen.lms.labels import LABEL
from examgen.marking.reworking import within
from examgen.reading.numbers import read_written
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.store.intake import Intake, asking_only
from examgen.store.key import Key, KeyPart, KeyRule
from examgen.store.register import quoted
from examgen.store.sitting import Student
from examgen.tables.columns import is_footer
from examgen.tables.reader import Row, Table

_QUESTION = re.compile(r"([0-9]+):\s").match
_POINTS = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?").fullmatch
_ASKED = re.compile(rf"{LABEL.pattern}\s\(((?:\s?[0-9]+[a-z]+)+)(?:\se([0-9]))?\)").search
_QUOTED_OPTION = re.compile(r"(?:^|(?<!\\),)\s*\(([A-Z])\)").findall
_OTHER_COLUMNS = 3
"""At least the section, its id and the time."""


@dataclass(frozen=True)
class Question:
    id: str
    column: int
    title: str
    parts: list[str]
    power: int


def read_student_analysis(table: Table, key: Key) -> Intake | None:
    """None if the table is no such report."""
    header, rows = table.split(lambda cells: len(_question_columns(cells)))
    if header is None:
        return None
    columns = _question_columns(header.cells)
    lead = [title.casefold() for title in header.cells]
    ours = [
        Question(id, column, asked[0], asked[1].split(), int(asked[2] or 0))
        for column, id in columns.items()
        if (asked := _ASKED(header.cells[column]))
    ]
    if not ours:
        if "section_id" not in lead:
            return None
        raise InputError(
            f"{table.name}: no question in this Student Analysis starts with a variant's label. "
            "Only quizzes from `examgen export`, in a version after 0.1.0, can be marked."
        )
    if not {"id", "section"} <= set(lead):
        raise InputError(
            f'{table.place(header)}: this Student Analysis has no columns "id" and "section". '
            "Switch Canvas to English, and generate it again for a quiz that is not anonymous."
        )
    if moved := [
        q.id for q in ours if not header.cell(q.column + 1)[:1].isdigit() or q.column + 1 in columns
    ]:
        raise InputError(
            f"{table.place(header)}: question {moved[0]} of this Student Analysis is not followed "
            "by its points. Download the report again, and leave its columns as they are."
        )
    if not (rows := [row for row in rows if _is_a_students(row, lead.index("id"), ours)]):
        raise InputError(f"{table.name}: this Student Analysis has no attempt.")
    attempts = Attempts(table.name, key, "Student Analysis")
    draws = [
        (row, [q for q in ours if row.cell(q.column) or row.cell(q.column + 1)]) for row in rows
    ]
    most = max((len(drawn) for _, drawn in draws), default=0)
    # Canvas lists the latest attempt first, and of one student's rows the last is marked.
    for row, drawn in reversed(draws):
        attempt = Attempt()
        for question in drawn:
            _read_answers(attempts, attempt, key, question, row)
        if len(drawn) < max(most, 1):
            cause = f"the row has only {len(drawn)} of examgen's questions."
            attempt.doubts.append((cause, ""))
        attempts.add(row.number, _student(lead, row, table.place(row)), attempt)
    known = {question.id for question in ours}
    return attempts.finish(most, [id for id in columns.values() if id not in known])


def _question_columns(titles: list[str]) -> dict[int, str]:
    """Each question's id, by the column of its answers."""
    columns = {
        column: match[1]
        for column, (title, following) in enumerate(pairwise([*titles, ""]))
        if (match := _QUESTION(title)) and (_ASKED(title) or _POINTS(following))
    }
    return columns if len(titles) - 2 * len(columns) >= _OTHER_COLUMNS else {}


def _is_a_students(row: Row, id_column: int, questions: list[Question]) -> bool:
    """Not a total, a note or the like."""
    is_filled = row.cell(id_column) or any(row.cell(q.column) for q in questions)
    return bool(is_filled) and not is_footer(row)


def _student(titles: list[str], row: Row, place: str) -> Student:
    """With the columns that Canvas's gradebook wants of an import."""
    cell = dict(zip(titles, row.cells, strict=False))
    name, own, official = cell.get("name", ""), cell.get("id", ""), cell.get("sis_id", "")
    details = {"Student": name, "ID": own, "SIS User ID": official, "SIS Login ID": ""}
    details["Section"] = cell.get("section", "")
    return Student(official or own or None, name or None, details, place)


def _read_answers(
    attempts: Attempts, attempt: Attempt, key: Key, question: Question, row: Row
) -> None:
    name, text = f"question {question.id}", row.cell(question.column)
    if not (problem := attempts.problem(attempt, name, question.title)):
        return
    parts, ids = [p for p in problem.parts if p.id in question.parts], " ".join(question.parts)
    if len(parts) != len(question.parts):
        attempt.doubts.append((f"{name} asks {ids}, which problem {problem.number} lacks.", ""))
    elif len(parts) > 1:
        answers = _labelled_answers(text, parts)
        attempt.answers |= answers or {}
        if answers is None:
            cause = f"the answer to {name} is not labelled by part. Read it in Canvas."
            attempt.doubts.append((cause, ids))
    else:
        part, points = parts[0], row.cell(question.column + 1)
        attempt.problems[problem.number] = asking_only(problem, part.id)
        answer = attempt.answers[part.id] = _answer(text, part, question.power)
        rule = key.worksheets[problem.number - 1].rules[part.name]
        if _is_disputed(answer, part, rule, points):
            cause = f"Canvas gave points for {quoted(text)}, which the key does not accept."
            attempt.doubts.append((cause, ids))


def _labelled_answers(text: str, parts: list[KeyPart]) -> dict[str, str] | None:
    r"""Splits the lists' "1a: B,1b: A\, C", or an essay's lines. None if it cannot be sure."""
    ids = "|".join(part.id for part in parts)
    start = "(?:^|,)" if all(part.options for part in parts) else r"(?:^|\n)\s*"
    before, *pieces = re.split(rf"{start}({ids}) ?[:)]", text, flags=re.IGNORECASE)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    answers = {id.lower(): answer.replace("\\,", ",").strip() for id, answer in pairs}
    return None if before.strip() or 2 * len(answers) < len(pieces) else answers


def _answer(text: str, part: KeyPart, power: int) -> str:
    if part.options:
        return ", ".join(_QUOTED_OPTION(text)) or text
    if power and (number := _number(text)) is not None:
        return f"{number.scaleb(-power):f}"
    return text


def _is_disputed(answer: str, part: KeyPart, rule: KeyRule, points: str) -> bool:
    """As when Canvas read "1,250" in the student's language, or the key has changed since."""
    if not _number(points) or rule.multiple or rule.valid is not None or not rule.refs:
        return False
    if part.kind == "choice":
        return answer != part.answer
    number = _number(answer, count=rule.count)
    return number is not None and not within(float(number), part.value or 0, part.tolerance)


def _number(text: str, *, count: bool = False) -> Decimal | None:
    try:
        value = read_written(text, count=count).value
    except UnreadableAnswerError:
        return None
    return Decimal(value.numerator) / value.denominator
