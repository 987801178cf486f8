"""A class's marks, from the store alone. `grade`, the students' pages and the desk all use it.

It follows the folder, and works out again only what a change touches. The stages are: find each
student's script, mark it automatically, correct it, and list what is still in doubt.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from examgen.errors import InputError
from examgen.grading.attendance import codes_marked_alone, empty_scripts, without_marks
from examgen.grading.automatic import Automatic, mark_as_sent, mark_retyped
from examgen.grading.class_review import ClassReview
from examgen.grading.collection import take_own_table, typed_overrides
from examgen.grading.corrections import Corrected
from examgen.grading.marked import Case, Marked, Marks
from examgen.grading.overrides import Overrides, resolve, worths
from examgen.grading.rules import Rules, corrections_in, rules_of
from examgen.grading.scripts import Found, Gathered, Gatherer
from examgen.grading.targets import Targets
from examgen.language import load_language
from examgen.marking.resemblance import Resemblance, find_resemblances
from examgen.store.database import stamp
from examgen.store.decisions import Decision, Subject
from examgen.store.intake import Override, ReviewItem
from examgen.store.key import Key, Sheet
from examgen.store.names import ANSWERS, OVERRIDES
from examgen.store.records import Records
from examgen.tables.overrides import read_overrides

T = TypeVar("T")
_Decided: TypeAlias = tuple[int, dict[str | None, list[Decision]]]
"""A code's count of changes, and its decisions by student. None stands for all its students."""
_UNDECIDED: _Decided = (0, {})


class _Class(NamedTuple):
    """What a change of points leaves as it is. The lists have an entry for each script."""

    scripts: list[Found]
    automatic: list[Automatic]
    shared_codes: set[str]
    overrides: Overrides
    review: ClassReview
    absent: list[Sheet]
    waiting: list[Sheet]


class Markbook:
    """Not for several threads at once."""

    def __init__(self, folder: Path, key: Key) -> None:
        self.folder, self.key, self.targets = folder, key, Targets(key)
        self.sheets = {sheet.code: sheet for sheet in key.variants}
        self._start()

    def _start(self) -> None:
        self.records = Records(self.folder)
        self.gatherer = Gatherer(self.key, self.records)
        self.faults: dict[str, InputError] = {}
        """By name, why one of the folder's own files cannot be read."""
        self._rules: Rules | None = None
        self._in_file: list[Override] = []
        self._memos: dict[Hashable, tuple[object, Any]] = {}
        self._automatic: dict[Hashable, Automatic] = {}
        self._decided: dict[str, _Decided] = {}
        self._marked: dict[Hashable, tuple[object, Marked]] = {}

    def refresh(self) -> None:
        """Reads the store, and stores what is new in `answers.xlsx`."""
        if not self.records.refresh():
            self._start()
            self.records.refresh()
        self._follow(ANSWERS, lambda: take_own_table(self.key, self.records))
        self._follow(OVERRIDES, self._read_overrides)

    def marks(self) -> Marks:
        self.refresh()
        return self._memo("marks", (self._files(), self.records.changes.total()), self._mark_class)

    def automatic(self, scripts: Sequence[tuple[Found, Mapping[str, str]]]) -> list[Automatic]:
        """Beside each script stand its retyped answers. Each such pair is marked only once."""
        known, key, targets = self._automatic, self.key, self.targets
        if sent := {(f.identity,): f for f, _ in scripts if (f.identity,) not in known}:
            known.update(zip(sent, mark_as_sent(key, targets, list(sent.values())), strict=True))
        names = [(found.identity, *retyped.items()) for found, retyped in scripts]
        pairs = zip(names, scripts, strict=True)
        if new := {name: (*script, known[name[:1]]) for name, script in pairs if name not in known}:
            known.update(zip(new, mark_retyped(key, targets, list(new.values())), strict=True))
        return [known[name] for name in names]

    def total_if(self, marked: Marked, found: Found, retyped: Mapping[str, str]) -> Fraction:
        """The student's total if this script counted, with these answers retyped."""
        kept = marked.automatic.retyped if found is marked.found else {}
        (automatic,) = self.automatic([(found, {**kept, **retyped})])
        return Corrected(found, automatic, marked.rules, marked.case.corrections).points

    def _memo(self, name: Hashable, state: object, work: Callable[[], T]) -> T:
        if name not in self._memos or self._memos[name][0] != state:
            self._memos[name] = (state, work())
        result: T = self._memos[name][1]
        return result

    def _changes(self, *kinds: str) -> list[int]:
        return [self.records.changes[kind] for kind in kinds]

    def _files(self) -> object:
        return self._memos[ANSWERS][0], self._memos[OVERRIDES][0], list(self.faults)

    def _follow(self, name: str, read: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                read()
            except InputError as error:
                self.faults[name] = error

        if self.faults.pop(name, None):  # it may only have been in use
            del self._memos[name]
        self._memo(name, stamp(self.folder / name), attempt)

    def _read_overrides(self) -> None:
        self._in_file, language = [], load_language(self.key.exam.language)
        self._in_file = read_overrides(self.folder / OVERRIDES, language)

    def _mark_class(self) -> Marks:
        records, for_class = self.records, self.records.about("")
        who = self._changes("answers", "standing", "table", "name")
        gathered = self._memo("gathered", who, self.gatherer.gather)
        settled = {subject.target for subject in for_class if subject.kind == "settled"}
        state = (who, self._files(), codes_marked_alone(records, gathered))
        scripts, overrides = self._memo("typed", state, lambda: self._typed(gathered))
        this = self._memo(
            "class",
            (state, settled, self._changes("reading")),
            lambda: self._class(gathered, scripts, overrides, settled),
        )
        alike = self._memo("alike", self._changes("answers"), self._resemblances)
        rules = rules_of(self.key, self.targets, for_class, overrides.for_class, self._rules)
        self._rules = rules
        marked = []
        for place, (found, automatic) in enumerate(zip(scripts, this.automatic, strict=True)):
            code, typed = found.sheet.code, overrides.own.get(place, ())
            is_held, is_shared = place in this.review.held, code in this.shared_codes
            resemblances = alike.get(found.submission.id, ()) if found.submission else ()
            dismissed = settled if found.doubts else ()
            case = Case(found, automatic, typed, resemblances, dismissed, is_held)
            decisions = self._decisions(found, is_shared)
            inputs, name = (case, decisions), (code, found.sheet.student)
            before, result = self._marked.get(name, (None, None))
            if not result or before != inputs:
                result = Marked(self._with_decisions(case, decisions), rules)
            elif result.rules is not rules:
                result = Marked(result.case, rules, result)
            self._marked[name] = (inputs, result)
            marked.append(result)
        decided = for_class.get(Subject("grades"))
        grades = decided.value["grades"] if decided else self.key.exam.grades
        return Marks(
            marked, rules, grades, this.review.items, this.absent, this.waiting, gathered.notes
        )

    def _typed(self, gathered: Gathered) -> tuple[list[Found], Overrides]:
        records = self.records
        rows = typed_overrides(records, self._in_file)
        records.note_sightings(worths(rows, self.targets))
        scripts = gathered.scripts + empty_scripts(self.key, records, gathered, rows)
        return scripts, resolve(rows, scripts, self.key, self.targets, records.sightings)

    def _class(
        self, gathered: Gathered, scripts: list[Found], overrides: Overrides, settled: set[str]
    ) -> _Class:
        counts = Counter(found.sheet.code for found in scripts)
        shared = {code for code, count in counts.items() if count > 1}
        retyped = {subject.code for subject in self.records.current("reading")}
        automatic = self.automatic(
            [(f, self._retyped(f, shared) if f.sheet.code in retyped else {}) for f in scripts]
        )
        review = ClassReview(scripts, settled)
        for name, error in self.faults.items():
            item = ReviewItem(str(self.folder / name), None, str(error), kind="file")
            review.add(item, range(len(scripts)))
        for item in gathered.review:
            review.add(item)
        review.add_tables(gathered.tables)
        review.add_overrides(overrides)
        review.add_low_marks(automatic)
        absent, waiting = without_marks(self.key, gathered, scripts, review.waiting)
        return _Class(scripts, automatic, shared, overrides, review, absent, waiting)

    def _decisions(self, found: Found, is_shared: bool) -> Sequence[Decision]:
        """Those that count. Half a class may share a code, so its own are sorted out only once."""
        code, records = found.sheet.code, self.records
        changes, by_student = self._decided.get(code, _UNDECIDED)
        if changes != records.changes_of[code]:
            by_student = {None: list(records.about(code).values())}
            for decision in by_student[None]:
                by_student.setdefault(decision.subject.student, []).append(decision)
            self._decided[code] = (records.changes_of[code], by_student)
        return by_student.get(found.given_id if is_shared else None, ())

    def _with_decisions(self, case: Case, decisions: Sequence[Decision]) -> Case:
        own = corrections_in(decisions, self.targets)
        settled = {d.subject.target for d in decisions if d.subject.kind == "settled"}
        return case._replace(
            corrections=[*case.corrections, *own], settled={*case.settled, *settled}
        )

    def _retyped(self, found: Found, shared: set[str]) -> dict[str, str]:
        """By part id. A retyping lapses when the answer that it explains is replaced."""
        return {
            part.label: decision.value["text"]
            for decision in self._decisions(found, found.sheet.code in shared)
            if decision.subject.kind == "reading"
            and (part := self.targets.by_name.get(decision.subject.target))
            and decision.value["was"] == found.answers.get(part.label, "")
        }

    def _resemblances(self) -> dict[int, list[Resemblance]]:
        """By submission. They rest on what was sent, so no decision makes them be sought again."""
        sent = self.gatherer.as_sent()
        ids = {found.sheet.code: found.submission.id for found in sent if found.submission}
        marks = [each.mark for each in self.automatic([(found, {}) for found in sent])]
        alike = defaultdict(list)
        for resemblance in find_resemblances(self.key, marks):
            alike[ids[resemblance.code]].append(resemblance)
        return alike
