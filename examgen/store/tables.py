"""Tables of answers in the store. Each row is a submission, which counts while its table has it.

A table is known by its path, so a corrected file replaces its earlier rows. Tables that are
given together share a turn, and of one student's rows only those of the last turn are marked.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from examgen.store.database import Database, now, writing
from examgen.store.intake import Intake, Override, ReviewItem, ScriptRow, asking_only, taken_by
from examgen.store.key import Key, Sheet
from examgen.store.sitting import Student
from examgen.store.submissions import Submission, add_submission, as_stored, fields


@dataclass(frozen=True)
class StoredRow:
    submission: int
    turn: int
    file: str
    row: int | None
    doubts: Sequence[ReviewItem]


@dataclass(frozen=True)
class StoredTable:
    id: int
    path: str
    received: datetime
    turn: int
    digest: str
    rows: Sequence[StoredRow]
    rest: Intake
    """All that is not a script. Its sheets have codes and students, but no problems."""


def table_path(folder: Path, path: Path) -> str:
    """From the build's folder if it is inside, so that the folder can be moved."""
    full, build = path.resolve(), folder.resolve()
    known = (full.relative_to(build) if full.is_relative_to(build) else full).as_posix()
    return known.encode(errors="surrogateescape").decode(errors="backslashreplace")


def store_tables(
    folder: Path, key: Key, tables: Mapping[str, tuple[str, Intake]], *, asked: bool
) -> None:
    """`tables` has each one's digest and content by its path.

    Unless the teacher `asked` for these tables, a row that is as it was keeps its turn.
    """
    sheets = {sheet.code: sheet for sheet in key.variants}
    with writing(folder, sheets) as database:
        (turn,) = database.execute("SELECT coalesce(max(id), 0) + 1 FROM reading").fetchone()
        for path, (digest, intake) in tables.items():
            before = [row for table in select_tables(database, path=path) for row in table.rows]
            turns = {} if asked else {row.submission: row.turn for row in before}
            same = _by_content(database, before)
            rows = []
            for row in intake.rows:
                code, answers, details = _content(key, sheets, row, path)
                found = same and same.get((code, *as_stored(answers, details)))
                id = found.pop(0) if found else None
                id = id or add_submission(database, code, "table", answers, details).id
                rows.append([id, turns.get(id, turn), row.file, row.row, _items(row.doubts)])
            content = {"turn": turn, "digest": digest, "rows": rows, **_rest(intake)}
            added = (path, now().isoformat(), json.dumps(content))
            database.execute("INSERT INTO reading VALUES (NULL, ?, ?, ?)", added)


def select_tables(database: Database, after: int = 0, path: str | None = None) -> list[StoredTable]:
    """Each table as it was last read, if that was `after` the given reading."""
    query = """SELECT * FROM reading WHERE id IN (
        SELECT max(id) FROM reading WHERE id > ?1 AND (?2 IS NULL OR path = ?2) GROUP BY path
    ) ORDER BY id"""
    return [_table(*row) for row in database.execute(query, (after, path))]


def sheet_of(submission: Submission, sheets: Mapping[str, Sheet]) -> Sheet | None:
    """The sheet that it answers, with the student whom it names if the sheet names nobody."""
    details = submission.extra.get("details", {})
    student = Student(submission.student or None, submission.name or None, details)
    if (drawn := submission.extra.get("drawn")) is None:
        sheet = sheets.get(submission.code)
        return sheet and taken_by(student, sheet)
    if not all(code in sheets for code, _ in drawn):
        return None
    problems = [p for code, number in drawn for p in sheets[code].problems if p.number == number]
    only = dict(submission.extra.get("only", ()))
    problems = [asking_only(p, only[p.number]) if p.number in only else p for p in problems]
    return replace(taken_by(student), code=submission.code, problems=problems)


def _content(
    key: Key, sheets: Mapping[str, Sheet], row: ScriptRow, path: str
) -> tuple[str, dict[str, str], dict[str, Any]]:
    sheet, typed = row.script.sheet, row.script.answers
    answers = {name: typed[p.id] for name, p in fields(key, sheet).items() if p.id in typed}
    extra: dict[str, Any] = {"path": path}
    if dates := sorted(id for id, cell in typed.items() if type(cell) is not str):
        extra["dates"] = dates  # cells that the spreadsheet held as dates
    built = sheets.get(sheet.code)
    if sheet is built:
        return sheet.code, answers, {"student": "", "name": "", "extra": extra}
    extra["details"] = sheet.details
    if row.drawn:
        extra["drawn"] = [[code, number] for number, code in sorted(row.drawn.items())]
        if shortened := [p for p in sheet.problems if not all(q.points for q in p.parts)]:
            extra["only"] = [[p.number, q.id] for p in shortened for q in p.parts if q.points]
    whose = {"student": sheet.student or "", "name": sheet.name or ""}
    return sheet.code, answers, whose | {"extra": extra}


def _by_content(database: Database, rows: Sequence[StoredRow]) -> dict[tuple[str, ...], list[int]]:
    """The ids of these rows' submissions, by their code, answers and details as stored."""
    ids, found = {row.submission for row in rows}, defaultdict(list)
    query = "SELECT id, code, answers, details FROM submission WHERE id BETWEEN ? AND ? ORDER BY id"
    for id, *content in database.execute(query, (min(ids), max(ids))) if ids else ():
        if id in ids:
            found[tuple(content)].append(id)
    return found


def _items(items: Sequence[ReviewItem]) -> list[tuple[object, ...]]:
    return list(map(astuple, items))


def _rest(intake: Intake) -> dict[str, object]:
    def whose(sheets: list[Sheet]) -> list[object]:
        return [[sheet.code, sheet.student, sheet.name, sheet.details] for sheet in sheets]

    return {
        "review": _items(intake.review),
        "absent": list(map(asdict, intake.absent)),
        "notes": intake.notes,
        "waiting": whose(intake.waiting),
        "named": whose(intake.named),
        "points": list(map(asdict, intake.points)),
        "is_quiz": intake.is_quiz,
    }


def _table(id: int, path: str, received: str, text: str) -> StoredTable:
    content = json.loads(text)

    def sheets(name: str) -> list[Sheet]:
        return [Sheet(code, id, who, details, []) for code, id, who, details in content[name]]

    rest = Intake(
        review=[ReviewItem(*item) for item in content["review"]],
        absent=[Student(**student) for student in content["absent"]],
        notes=content["notes"],
        waiting=sheets("waiting"),
        named=sheets("named"),
        points=[Override(**p | {"student": Student(**p["student"])}) for p in content["points"]],
        is_quiz=content["is_quiz"],
    )
    rows = [
        StoredRow(submission, turn, file, row, [ReviewItem(*item) for item in doubts])
        for submission, turn, file, row, doubts in content["rows"]
    ]
    time = datetime.fromisoformat(received)
    return StoredTable(id, path, time, content["turn"], content["digest"], rows, rest)
