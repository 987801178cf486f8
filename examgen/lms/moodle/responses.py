"""Moodle's Responses report, in which each question of an attempt may be of another sheet.

Its titles and part labels come in Moodle's language, so it is read by its shape. Every download
but the HTML table drops whatever looks like a tag: from a "<" to the next ">" or the cell's end.
"""

import re
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from string import ascii_uppercase

from examgen.errors import InputError
from examgen.lms.attempts import Attempt, Attempts
from examgen.lms.labels import LABEL, option_label
from examgen.store.intake import Intake, ReviewItem, ScriptRow
from examgen.store.key import Key, KeyPart, KeyRule
from examgen.tables.columns import find_people, is_footer
from examgen.tables.reader import Row, Table

_NUMBERED = re.compile(r"(\D{1,40}?)\s*(\d{1,4})").fullmatch
_FIRST_PART = re.compile(r"([^\d:;]{1,20})1(\s?:)").match
_MARK_OUT_OF = re.compile(r"\D{1,20}\d+ ?/\d+[.,]\d+").fullmatch
_GRADE = re.compile(r"\D{1,40}/ ?\d+(?:[.,]\d+)?").fullmatch
_DASHES = {"-", "'-"}
_NOTHING = {"", *_DASHES}
_OTHER_COLUMNS = 5
"""At least a name, the status, two dates and the duration."""
_WHERE = 'In the quiz, open Results > Responses, under "Show the" tick "%s", and download it again.'
_AS_HTML = 'Download the report as "HTML table", which keeps every answer whole.'


@dataclass(frozen=True)
class Slot:
    """One question of the quiz, and its columns."""

    number: int
    question: int
    response: int


def read_responses(table: Table, key: Key) -> Intake | None:
    """None if the table is no Responses report."""
    header, rows = table.split(lambda cells: len(_numbered_columns(cells)))
    if header is None:
        _refuse_grades_report(table)
        return None
    columns = _numbered_columns(header.cells)
    asked = {column for group in columns.values() for column in group}
    rows = [row for row in rows if _is_a_students(row, asked)]
    cells = [row.cell(column) for row in rows for column in asked]
    untouched = set(cells) <= _NOTHING and any(map(_GRADE, header.cells))
    if not (untouched or any(_FIRST_PART(cell) or LABEL.search(cell) for cell in cells)):
        return None
    people = find_people(header.cells)
    if people is None:
        raise InputError(
            f"{table.place(header)}: no column of this Responses report is known to name the "
            "students. Switch Moodle to English and download it again."
        )
    if untouched:
        raise InputError(f"{table.name}: this Responses report has no finished attempt.")
    slots, foreign = _slots(table, header, rows, columns)
    progress = set(range(len(header.cells))) - asked - set(people.columns.values())
    attempts = Attempts(table.name, key, "Responses report")
    for row in rows:
        student = people.student(row, table.place(row))
        if all(row.cell(slot.question) in _NOTHING for slot in slots):
            attempts.add_absent(student)
            continue
        attempt = Attempt()
        for slot in slots:
            _read_response(attempts, attempt, key, slot, row, whole=table.is_web_page)
        # Until an attempt is submitted, its end, its duration and its grade are dashes.
        unfinished = sum(row.cell(column) in _DASHES for column in progress) >= 2
        attempts.add(row.number, student, attempt, finished=not unfinished)
    intake = attempts.finish(len(slots), list(map(str, foreign)))
    if not table.is_web_page:
        _doubt_typed_answers(table.name, intake.rows)
    return intake


def _is_a_students(row: Row, asked: set[int]) -> bool:
    """Not a total, a note or the like. Moodle fills an absent student's row with dashes."""
    if any(LABEL.search(row.cell(column)) for column in asked):
        return True
    is_filled = any(map(row.cell, asked)) or not _DASHES.isdisjoint(row.cells)
    return is_filled and not is_footer(row)


def _doubt_typed_answers(file: str, rows: list[ScriptRow]) -> None:
    """One item holds every total that rests on a typed box, even on one that seems empty.

    A closing field would not make every cut show, since `2<b>3` comes as 23 from any box.
    """
    typed = [
        [
            row.script.answers.get(q.id)
            for p in row.script.sheet.problems
            for q in p.parts
            if not q.options
        ]
        for row in rows
    ]
    held = [row for row, boxes in zip(rows, typed, strict=True) if boxes]
    # With these counts, the teacher's word on one download does not settle the next.
    cause = (
        f'in this format Moodle cuts an answer at "<", often without a sign, so the '
        f"{sum(bool(text) for boxes in typed for text in boxes)} typed answer(s) of "
        f"{len(held)} attempt(s) in {Path(file).name} may not be whole. {_AS_HTML} "
        "Or, to mark them as they stand, confirm them at the desk or grade with --confirm."
    )
    for row in held:
        row.doubts.append(ReviewItem(file, None, cause, kind="cut"))


def _numbered_columns(titles: list[str]) -> dict[int, list[int]]:
    """The columns such as "Question 2" and "Response 2", by number, wherever they stand."""
    columns: dict[int, list[int]] = {}
    for column, title in enumerate(titles):
        if (match := _NUMBERED(title)) and "/" not in match[1]:  # not "Grade/10"
            columns.setdefault(int(match[2]), []).append(column)
    others = len(titles) - sum(map(len, columns.values()))
    return dict(sorted(columns.items())) if others >= _OTHER_COLUMNS else {}


def _refuse_grades_report(table: Table) -> None:
    titles = table.rows[0].cells
    if len(titles) > _OTHER_COLUMNS and _MARK_OUT_OF(titles[-1]) and "/" in titles[-2]:
        raise InputError(
            f"{table.name}: this is Moodle's Grades report, which holds no answers. "
            + _WHERE % "question text"
        )


def _slots(
    table: Table, header: Row, rows: list[Row], columns: dict[int, list[int]]
) -> tuple[list[Slot], list[int]]:
    """The questions that examgen exported, and the numbers of the others."""
    ours = {
        number: column
        for number, group in columns.items()
        for column in reversed(group)
        if any(LABEL.search(row.cell(column)) for row in rows)
    }
    if not ours:
        if any(_FIRST_PART(row.cell(c)) for g in columns.values() for c in g for row in rows):
            raise InputError(
                f"{table.name}: this Responses report lacks the question text, which names each "
                f"student's variant. {_WHERE % 'question text'}"
            )
        raise InputError(
            f"{table.name}: no question in this Responses report starts with a variant's code. "
            "Only questions from `examgen export` can be marked."
        )
    slots = [
        Slot(number, question, _response_column(table, header, columns[number], question))
        for number, question in ours.items()
    ]
    return slots, [n for n, group in columns.items() if n not in ours and len(group) > 1]


def _response_column(table: Table, header: Row, group: list[int], question: int) -> int:
    """The title "Right answer 1" has a word more than "Response 1". It must never be marked."""
    words = {column: len(header.cells[column].split()) for column in group if column != question}
    if not words or (len(words) == 1 and min(words.values()) > 2):
        raise InputError(
            f"{table.name}: this Responses report lacks the students' answers. "
            + _WHERE % "response"
        )
    # Failing that, Moodle's own order decides, also over a column such as "Phone 1".
    return min(
        words, key=lambda column: (abs(column - question) > 2, words[column], column < question)
    )


def _read_response(
    attempts: Attempts, attempt: Attempt, key: Key, slot: Slot, row: Row, *, whole: bool
) -> None:
    """`whole` says that the download cuts no answer."""
    question, response = f"question {slot.number}", row.cell(slot.response)
    if not (problem := attempts.problem(attempt, question, row.cell(slot.question))):
        return
    parts = problem.parts
    texts = _texts(response, parts)
    if len(texts) == len(parts):
        rules = key.worksheets[problem.number - 1].rules
        pairs = zip(parts, texts, strict=True)
        doubted = [p for p, text in pairs if not whole and _may_be_cut(p, rules[p.name], text)]
        cause = f'Moodle cuts an answer at "<" in this format, and leaves no sign. {_AS_HTML}'
    else:
        texts = [] if whole else texts[:-1]
        doubted = parts[len(texts) :]
        cause = f"the response to {question} does not have the {len(parts)} parts of problem "
        cause += f"{problem.number}." + ("" if whole else f' It may be cut at "<". {_AS_HTML}')
    for part, text in zip(parts, texts, strict=False):
        attempt.answers[part.id] = _letters(text, part) if part.options else text
    if doubted:
        attempt.doubts.append((cause, " ".join(part.id for part in doubted)))


def _texts(response: str, parts: list[KeyPart]) -> list[str]:
    """Splits "part 1: 0.5; part 2: (B) no" at its labels, for as long as they count up."""
    if response in _NOTHING:
        return [""] * len(parts)
    if [part.kind for part in parts] == ["open"]:
        return [response]
    if not (first := _FIRST_PART(response)):
        return []
    word, colon = map(re.escape, first.groups())
    pieces = re.split(rf"(?:^|;\s){word}(\d{{1,4}}){colon}", response)
    if len(pieces) // 2 > len(parts):
        return []
    numbered = enumerate(zip(pieces[1::2], pieces[2::2], strict=True), 1)
    counted = takewhile(lambda piece: str(piece[0]) == piece[1][0], numbered)
    return [text.strip() for _, (_, text) in counted]


def _may_be_cut(part: KeyPart, rule: KeyRule, text: str) -> bool:
    """Where a "<" is to be expected: in words, and in an option before another tick."""
    if not rule.multiple:
        return part.kind == "open" and text != ""
    options, ticked = zip(ascii_uppercase, part.options or [], strict=False), _letters(text, part)
    return text.count("<") < sum(option.count("<") for x, option in options if x in ticked)


def _letters(quoted: str, part: KeyPart) -> str:
    """The letters of the options that the report quotes, or the text if it has none."""
    letters = ascii_uppercase[: len(part.options or [])]
    quoted = " ".join(quoted.split())
    return ", ".join(x for x in letters if f"; {option_label(x)}" in f"; {quoted} ") or quoted
