"""What the teacher decided. Each decision is kept with its time, and can be undone.

Of those that stand and have the same subject (kind, code, student and target), the last counts.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from examgen.errors import InputError
from examgen.store.database import Database, now, reading, writing
from examgen.store.intake import QUIZ_CODE

Kind: TypeAlias = Literal[
    "stage",  # stage
    "times",  # opens, closes
    "extra time",  # minutes
    "standing",  # withdrawn, restored: numbers of a sheet's submissions
    "table",  # reading: the table at the target is set aside, up to that reading of it
    "name",  # student, name
    "reading",  # text: what an answer really says
    "points",  # points or items of the rubric, comment, and the worth and answers then
    "accept",  # answer or mistake
    "rubric",  # items
    "settled",  # the target is a review item that needs nothing more
    "grades",  # grades
    "reply",  # text: the target is a query
]


class Subject(NamedTuple):
    kind: Kind
    code: str = ""
    """Empty for the whole class."""
    student: str = ""
    """Given only where several students share the code."""
    target: str = ""
    """A part's field name, a problem's fingerprint, `total`, or what the kind says."""


@dataclass(frozen=True, slots=True)
class Decision:
    id: int
    made: datetime
    author: str
    subject: Subject
    value: Mapping[str, Any]
    undone: datetime | None


class DecidedMeanwhileError(InputError):
    """Somebody else decided the same thing first. Nothing was stored."""

    def __init__(self, other: Decision | None) -> None:
        super().__init__("this was changed meanwhile.", code="decided-meanwhile")
        self.other = other


def decide(
    folder: Path,
    subject: Subject,
    value: Mapping[str, Any],
    *,
    author: str = "",
    after: int | None = None,
) -> int:
    """Returns the decision's id. `after` is that of the one which the author saw, or 0."""
    codes = [] if subject.code.startswith(QUIZ_CODE) else subject.code.split("+")
    with writing(folder, filter(None, codes)) as database:
        last = last_decision(database, subject)
        is_behind = after is not None and after != (last.id if last else 0)
        # A form may be sent twice. But points are also set anew to outrank what came since.
        if last and last.value == value and (is_behind or subject.kind != "points"):
            return last.id
        if is_behind:
            raise DecidedMeanwhileError(last)
        return add_decision(database, subject, value, author)


def undo(folder: Path | str, decision: int) -> None:
    """What was decided before it counts again. The decision stays in the history."""
    with writing(Path(folder)) as database:
        query = "UPDATE decision SET undone = coalesce(undone, ?) WHERE id = ?"
        if not database.execute(query, (now().isoformat(), decision)).rowcount:
            raise InputError(f"there is no decision {decision}.", place=str(folder))


def decisions(folder: Path | str) -> list[Decision]:
    """All, oldest first, with those that were undone."""
    with reading(Path(folder)) as database:
        return select_decisions(database, "1")


def add_decision(
    database: Database, subject: Subject, value: Mapping[str, Any], author: str = ""
) -> int:
    row = (now().isoformat(), author, *subject, json.dumps(dict(value)))
    query = "INSERT INTO decision VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)"
    return database.execute(query, row).lastrowid or 0


def last_decision(database: Database, subject: Subject) -> Decision | None:
    condition = "kind = ? AND code = ? AND student = ? AND target = ? AND undone IS NULL"
    found = select_decisions(database, condition, *subject)
    return found[-1] if found else None


def select_decisions(database: Database, condition: str, *values: object) -> list[Decision]:
    rows = database.execute(f"SELECT * FROM decision WHERE {condition} ORDER BY id", values)
    return [
        Decision(
            id,
            datetime.fromisoformat(made),
            author,
            Subject(*subject),
            json.loads(value),
            datetime.fromisoformat(undone) if undone else None,
        )
        for id, made, author, *subject, value, undone in rows
    ]
