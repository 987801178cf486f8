"""Finds the one script of each student that is marked, among the submissions from every source."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from examgen.store.intake import ReviewItem, ReviewKind, taken_by
from examgen.store.key import Key, Sheet
from examgen.store.names import DATABASE
from examgen.store.records import Records
from examgen.store.register import loosely, owner
from examgen.store.sitting import Student
from examgen.store.submissions import Submission, last_of_each_line
from examgen.store.tables import StoredRow, StoredTable, sheet_of
from examgen.tables.columns import ID_NUMBER

ASKS_ID = "the id that is written on the sheet was not read for sure."
_SHOWN = 5


@dataclass(slots=True)
class Found:
    """A script, where it came from, and what is in doubt before it is marked."""

    sheet: Sheet
    answers: Mapping[str, str]
    """By part id."""
    submission: Submission | None
    """None for a sheet that only the teacher marked."""
    file: str
    row: int | None = None
    turn: int = 0
    """That of a table's row."""
    doubts: tuple[ReviewItem, ...] = ()
    rivals: tuple["Found", ...] = ()
    """The same student's other scripts, which were not marked."""
    borrowed: tuple[tuple[str, str], ...] = ()
    """The answers to open questions that only another of their scripts has."""
    cut_in: frozenset[str] = frozenset()
    """The tables that have the same quiz attempt, in a format that cuts answers."""

    @property
    def identity(self) -> Hashable:
        """The same for the same answers to the same sheet."""
        name = self.submission.id if self.submission else self.sheet.code
        return (name, *self.borrowed) if self.borrowed else name

    @property
    def given_id(self) -> str:
        """The id that came with the answers. It tells apart students who share a code."""
        return loosely(self.submission.student) if self.submission else ""

    @property
    def drawn(self) -> dict[int, str]:
        """In a quiz, by problem number, the code of the sheet whose variant was drawn."""
        pairs = self.submission.extra.get("drawn", ()) if self.submission else ()
        return {number: code for code, number in pairs}

    @property
    def table(self) -> str:
        return str(self.submission.extra.get("path", "")) if self.turn and self.submission else ""

    @property
    def place(self) -> str:
        if self.row is None and self.submission:
            return f"{self.submission.source} {self.submission.number}"
        return f"{self.file}, row {self.row}"

    def item(self, kind: ReviewKind, cause: str, part: str = "") -> ReviewItem:
        whose = (self.sheet.code, self.sheet.student or "")
        return ReviewItem(self.file, self.row, cause, part, *whose, kind)

    def doubting(self, kind: ReviewKind, cause: str, part: str = "") -> "Found":
        return replace(self, doubts=(*self.doubts, self.item(kind, cause, part)))


@dataclass
class Gathered:
    scripts: list[Found] = field(default_factory=list)
    tables: list[StoredTable] = field(default_factory=list)
    """Without those whose every row a later table replaces."""
    review: list[ReviewItem] = field(default_factory=list)
    names: dict[str, Sheet] = field(default_factory=dict)
    """By code, the sheets built for nobody that the teacher has put a name to."""
    notes: list[str] = field(default_factory=list)


class Gatherer:
    def __init__(self, key: Key, records: Records) -> None:
        self._key, self._records = key, records
        self._sheets = {sheet.code: sheet for sheet in key.variants}
        self._built_for = {owner(sheet) for sheet in key.variants}
        self._file = str(records.folder / DATABASE)
        self._found: dict[tuple[int, int], Found | None] = {}

    def gather(self) -> Gathered:
        records, gathered = self._records, Gathered()
        tables = records.tables()
        gathered.names = {sheet.code: sheet for table in tables for sheet in table.rest.named}
        renamed = {
            (subject.code, subject.student): _student(**decision.value)
            for subject, decision in records.current("name").items()
        }
        for (code, given), student in renamed.items():
            if code in self._sheets and not given:
                gathered.names[code] = taken_by(student, self._sheets[code])
        scripts = [
            self._named(found, renamed, gathered.names)
            for found in self._standing(tables, gathered)
        ]
        replaced: dict[tuple[str, str], list[Sheet]] = defaultdict(list)
        kept_tables = set()
        for group in self._by_person(scripts):
            *others, kept = _without_cut_copies(group)
            if others:
                earlier = [other for other in others if 0 < other.turn < kept.turn]
                for other in (other for other in earlier if _differences(other, kept) != []):
                    replaced[other.file, kept.file].append(kept.sheet)
                others = [other for other in others if not 0 < other.turn < kept.turn]
                kept_tables |= {other.table for other in others}
                kept = _against(kept, others)
            kept_tables |= {kept.table, *kept.cut_in}
            gathered.scripts.append(kept)
        had_rows = {found.table for found in scripts}
        gathered.tables = [t for t in tables if t.path in kept_tables or t.path not in had_rows]
        gathered.notes = [
            f"{new} replaces other answers in {old} for {listed(sheets)}."
            for (old, new), sheets in replaced.items()
        ]
        return gathered

    def as_sent(self) -> list[Found]:
        """Each code's last submission, whatever has been decided about it."""
        lasts = (versions[-1] for versions in self._records.versions.values())
        return list(filter(None, map(self.found, lasts)))

    def found(
        self, submission: Submission, row: StoredRow | None = None, table: int = 0
    ) -> Found | None:
        """None if the build no longer has its sheet."""
        if (known := (submission.id, table)) not in self._found:
            self._found[known] = self._read(submission, row)
        return self._found[known]

    def _standing(self, tables: Sequence[StoredTable], gathered: Gathered) -> list[Found]:
        """What is not withdrawn: first what came by itself, then the tables' rows."""
        records = self._records
        standing = records.current("standing")
        out = {subject.code: records.withdrawn(subject.code) for subject in standing}
        nothing: set[int] = set()
        wanted: list[tuple[Submission, StoredRow | None, int]] = [
            (submission, None, 0)
            for code, versions in records.versions.items()
            for submission in last_of_each_line(versions, out.get(code, nothing))
        ]
        rows = [(row, table.id) for table in tables for row in table.rows]
        present = {row.submission for row, _ in rows}
        wanted += [
            (submission, None, 0)  # a row that its table no longer has
            for subject, decision in standing.items()
            for submission in records.versions[subject.code]
            if submission.number in decision.value["restored"]
            and submission.source == "table"
            and submission.id not in present
        ]
        for row, table in sorted(rows, key=lambda pair: pair[0].turn):
            submission = records.submissions[row.submission]
            if submission.number not in out.get(submission.code, nothing):
                wanted.append((submission, row, table))
        scripts = []
        for submission, stored, table in wanted:
            if found := self.found(submission, stored, table):
                scripts.append(found)
            else:
                cause = "it was handed in for a sheet that this build no longer has."
                gathered.review.append(ReviewItem(self._file, None, cause, code=submission.code))
        return scripts

    def _read(self, submission: Submission, row: StoredRow | None) -> Found | None:
        if not (sheet := sheet_of(submission, self._sheets)):
            return None
        if submission.source != "table" and not self._sheets[sheet.code].student:
            sheet = taken_by(
                _student(submission.student, submission.name), self._sheets[sheet.code]
            )
        answers = submission.script(self._key, sheet).answers
        if row:
            return Found(sheet, answers, submission, row.file, row.row, row.turn, tuple(row.doubts))
        found = Found(sheet, answers, submission, self._file)
        if submission.extra.get("asks_id"):
            return found.doubting("person", ASKS_ID)
        lacking = [q.id for p in sheet.problems for q in p.parts if q.id not in answers]
        if submission.source in ("hand-in", "key-in") and lacking:
            cause = "it was handed in before the sheet's problems were changed."
            return found.doubting("missing", cause, " ".join(lacking))
        return found

    def _named(
        self, found: Found, renamed: Mapping[tuple[str, str], Student], names: Mapping[str, Sheet]
    ) -> Found:
        code = found.sheet.code
        if not (renamed or names) or code not in self._sheets or self._sheets[code].student:
            return found
        student = renamed.get((code, found.given_id))
        if not student and code in names and not (found.turn and found.sheet.student):
            student = Student(names[code].student, names[code].name, names[code].details)
        if not student:
            return found
        sheet = taken_by(student, replace(found.sheet, student=None))
        return replace(
            found, sheet=sheet, doubts=tuple(d for d in found.doubts if d.cause != ASKS_ID)
        )

    def _by_person(self, scripts: Sequence[Found]) -> list[list[Found]]:
        """Ids in the key are exact, but others may have lost their zeros."""
        named = {found.sheet.code: found.sheet for found in scripts if found.sheet.student}
        groups: dict[tuple[str, str], list[Found]] = defaultdict(list)
        own_sheet = set()
        for found in scripts:
            sheet = found.sheet
            if not sheet.student and sheet.code in named:
                sheet = named[sheet.code]
                found = (
                    replace(found, sheet=sheet) if sheet.problems is found.sheet.problems else found
                )
            person, code = owner(sheet), ""
            if sheet.student and person not in self._built_for:
                person = loosely(sheet.student)
                # Anybody can type another's id, which must not push that student's script aside.
                if not found.turn or (person, sheet.code) in own_sheet:
                    own_sheet.add((person, code := sheet.code))
            groups[person, code].append(found)
        if own_sheet:
            _doubt_namesakes(groups)
        return list(groups.values())


def listed(sheets: Sequence[Sheet]) -> str:
    names = [sheet.name or sheet.student or sheet.code for sheet in sheets[:_SHOWN]]
    more = f" and {len(sheets) - _SHOWN} more" if len(sheets) > _SHOWN else ""
    return "; ".join(names) + more


def _student(student: str, name: str) -> Student:
    return Student(student or name or None, name or None, {ID_NUMBER: student} if student else {})


def _doubt_namesakes(groups: Mapping[tuple[str, str], list[Found]]) -> None:
    """Typed ids that put one student on two sheets, or two students on one."""
    codes, people = defaultdict(list), defaultdict(list)
    for (person, _), group in groups.items():
        codes[person].append(group[-1].sheet.code)
        people[group[-1].sheet.code].append(group[-1].sheet.student or "")
    for (person, own_sheet), group in groups.items():
        sheet = group[-1].sheet
        if others := [code for code in codes[person] if code != sheet.code]:
            cause = f"sheet {others[0]} names the same student. Correct a name, or withdraw one."
            group[-1] = group[-1].doubting("person", cause)
        elif own_sheet and (others := [id for id in people[sheet.code] if id != sheet.student]):
            cause = f"a script of {others[0]} has the same code. Check both codes and names."
            group[-1] = group[-1].doubting("person", cause)


def _differences(one: Found, other: Found) -> list[str] | None:
    """The ids of the parts that they answer differently, or None if their sheets differ."""
    if (
        one.sheet.problems is not other.sheet.problems
        and one.sheet.problems != other.sheet.problems
    ):
        return None
    parts = [part for problem in other.sheet.problems for part in problem.parts]
    pairs = ((part, one.answers.get(part.id, ""), other.answers.get(part.id, "")) for part in parts)
    # Nobody copies an essay into a table.
    return [part.id for part, a, b in pairs if a != b and (part.kind != "open" or (a and b))]


def _without_cut_copies(group: list[Found]) -> list[Found]:
    """A download that cuts answers gives way to a whole one, unless it has another attempt."""
    cut = [found for found in group if any(item.kind == "cut" for item in found.doubts)]
    rest = [found for found in group if not any(found is each for each in cut)]
    if not cut or not all(any(_is_cut_from(one, whole) for whole in rest) for one in cut):
        return group
    return [*rest[:-1], replace(rest[-1], cut_in=frozenset(found.table for found in cut))]


def _is_cut_from(one: Found, whole: Found) -> bool:
    """Whether the attempts differ only by lost characters, in problems that have a "<"."""
    if one.drawn != whole.drawn or any(item.kind == "unfinished" for item in whole.doubts):
        return False
    for problem in whole.sheet.problems:
        left, full = (
            "|".join("".join(found.answers.get(p.id, "").split()) for p in problem.parts)
            for found in (one, whole)
        )
        options = "".join(option for part in problem.parts for option in part.options or ())
        in_order = iter(full)
        if left != full and not ("<" in full + options and all(c in in_order for c in left)):
            return False
    return True


def _against(kept: Found, others: Sequence[Found]) -> Found:
    rivals = []
    for other in others:
        differing = _differences(other, kept)
        if differing == []:
            kept = kept.doubting("repeat", f"repeats {other.place}, and was counted once.")
            continue
        rivals.append(other)
        cause = (
            f"repeats {other.place}, with other answers, and was marked in its place. "
            "Remove or withdraw one of the two, or override these parts."
            if differing
            else f"repeats the student of {other.place}, with another sheet. "
            "Remove or withdraw one of the two."
        )
        kept = kept.doubting("rivals", cause, " ".join(differing or ()))
    essays = {
        id: text
        for other in others
        if other.sheet.code == kept.sheet.code and other.drawn == kept.drawn
        for id in (q.id for p in kept.sheet.problems for q in p.parts if q.kind == "open")
        if (text := other.answers.get(id)) and not kept.answers.get(id)
    }
    answers = {**kept.answers, **essays}
    return replace(kept, rivals=tuple(rivals), answers=answers, borrowed=tuple(essays.items()))
