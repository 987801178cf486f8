"""Building into a folder that has a build: its printed sheets stay valid, or it is refused."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from examgen.authoring.notation import FIRST_STYLE
from examgen.errors import InputError
from examgen.exam.file import Exam
from examgen.exam.posed import PosedProblem, set_out
from examgen.exam.randomness import fresh_seed
from examgen.sources import watching
from examgen.store.change import Change
from examgen.store.cores import Runner
from examgen.store.corrections import Edits, as_worked, carry_over, has_edited_points, keep_points
from examgen.store.dealing import Draws
from examgen.store.documents import edited_answers
from examgen.store.folder import archives, open_key
from examgen.store.holders import as_spelt_before, new_ids, with_ids
from examgen.store.identity import asks_otherwise, match, still_holds, with_identities
from examgen.store.key import Key, by_holder
from examgen.store.migration import RELEASE
from examgen.store.names import ANSWERS_AND_DECISIONS, DATABASE, DOCUMENTS, KEY, RESULTS
from examgen.store.recipe import Recipe
from examgen.store.schedule import stage
from examgen.store.sitting import (
    Sitting,
    Student,
    anonymous,
    give_codes,
    instructions_of,
    make_sitting,
    students_of,
)
from examgen.store.upgrade import REWORDED, in_printed_letters, upgrade_with_own_files

_WAYS_ON = (
    "If they were never used, --force prints new ones with new codes and keeps these in a "
    "subfolder. For another sitting of the exam, use --new-sitting. Or build elsewhere with --out. "
    "A wrong key on used sheets is corrected at the desk (examgen serve)."
)
_OCCASION = re.compile(
    r"[0-9]+|\b(?:re ?(?:sit|take|exam|peat)|make ?up|popravn|ponov|пересда|повторн|nachklausur|"
    r"nachschreib|wiederhol)"
).findall
"""What tells one sitting of an exam from another in its heading."""


class Rebuild:
    """Settles what a new build keeps of the one in its folder, and stages what it sets aside."""

    def __init__(
        self, change: Change, exam_file: Path, run: Runner[Draws], *, force: bool, new_sitting: bool
    ) -> None:
        self._change, self._folder, self._exam_file = change, change.folder, exam_file
        self._force, self._new_sitting = force, new_sitting
        self._make = partial(make_sitting, folder=exam_file.parent, run=run)
        self._posed: list[PosedProblem] = []
        self.notes: list[str] = []
        self.continues = False
        """Whether the earlier sheets, and the answers to them, belong to the new build."""
        self.earlier = self._earlier_key()

    def sitting(
        self,
        exam: Exam,
        students: Sequence[Student] | None,
        seed: str | None,
        *,
        chose_folder: bool,
    ) -> Sitting:
        """Without students or a seed, those of the earlier build."""
        earlier, source = self.earlier, self._exam_file.parent
        with watching() as files:
            self._posed = set_out(exam, source)
            instructions_of(exam, source)
        self._recipe = Recipe(self._change, exam, self._posed, files, source)
        students = students or (students_of(earlier) if earlier else anonymous(1))
        if earlier is None:
            sitting = self._drawn(exam, students, seed)
        elif self._new_sitting:
            sitting = self._afresh(earlier, exam, students, seed, "sitting")
        elif cause := self._another_exam(earlier, exam, chose_folder):
            self._refuse(
                f"{cause}. For a new sitting, with new numbers, add --new-sitting: this one moves "
                "into a subfolder. Or build elsewhere with --out."
            )
            sitting = self._afresh(earlier, exam, students, seed, "sitting")
        elif seed not in (None, earlier.seed):
            self._refuse(f"another seed would give every sheet other numbers. {_WAYS_ON}")
            sitting = self._afresh(earlier, exam, students, seed, "replaced")
        else:
            sitting = self._revised(earlier, exam, students, seed)
        with suppress(ValueError):  # on another drive
            sitting.key.exam_file = os.path.relpath(
                self._exam_file.resolve(), self._folder.resolve()
            )
        return sitting

    def store_documents(self, sitting: Sitting) -> None:
        self._recipe.store_documents(sitting, self.earlier)

    def _earlier_key(self) -> Key | None:
        try:
            return open_key(self._folder)
        except InputError as error:
            if error.code == "later-format" or not (self._force or error.code == "no-build"):
                raise
            leftovers = [n for n in (KEY, *ANSWERS_AND_DECISIONS) if (self._folder / n).exists()]
        if leftovers:
            self._refuse(
                f"{leftovers[0]} is there without a {KEY}. Restore the key, build elsewhere with "
                "--out, or use --force, which moves it into a subfolder."
            )
            self._archive("replaced")
        return None

    def _another_exam(self, earlier: Key, exam: Exam, chose_folder: bool) -> str:
        """Why this looks like another sitting, which must not have the first one's numbers."""
        old, released = earlier.exam, stage(self._folder) == "released"
        built_from = self._folder / earlier.exam_file
        other_file = built_from.is_file() and not built_from.samefile(self._exam_file)
        if other_file and (released or not chose_folder):
            return f"it holds the build of {built_from.resolve()}"
        before, now = _heading(old), _heading(exam)
        if released and before != now:
            return "its solutions are released, and the title, course or date has changed"
        if (self._folder / RESULTS).exists() and before != now:
            redated = old.date and old.date != exam.date
            if redated or _OCCASION(before) != _OCCASION(now):
                return "it has been marked, and the title or date is now that of another sitting"
            self.notes.append(
                "These sheets have been marked, and keep their numbers under the new title. "
                "For a resit, add --new-sitting."
            )
        return ""

    def _afresh(
        self, earlier: Key, exam: Exam, students: Sequence[Student], seed: str | None, kind: str
    ) -> Sitting:
        spent = [earlier, *self._archived_keys()]
        if kind == "sitting" and seed in {key.seed for key in spent}:
            cause = "an earlier sitting had this seed. Leave out --seed, or give another."
            raise InputError(cause, code="rebuild", place=f"building in {self._folder}")
        sitting = self._drawn(exam, students, seed, spent if kind == "sitting" else [])
        return self._replacing(sitting, spent, kind)

    def _drawn(
        self, exam: Exam, students: Sequence[Student], seed: str | None, spent: Sequence[Key] = ()
    ) -> Sitting:
        seed = seed or fresh_seed()
        return self._make(exam, students, seed, spent=spent, posed_problems=self._posed)

    def _revised(
        self, earlier: Key, exam: Exam, students: Sequence[Student], seed: str | None
    ) -> Sitting:
        source = self._exam_file.parent
        students, posed_problems = as_spelt_before(earlier, students), self._posed
        old_edits = {} if earlier.worksheets[0].definition else self._upgrade(earlier, exam)
        earlier = self._with_corrected_ids(earlier, students)
        matches = match(earlier, posed_problems, source)
        posed_problems = list(with_identities(earlier, posed_problems, matches))
        cause = _rearranged(earlier, exam, matches)
        if cause is _MOVED and not self._force:
            exam, posed_problems = _as_printed(exam, posed_problems, matches)
            self.notes.append(
                "The problems stay in the order of the sheets already built. To print them in the "
                "file's order, with new codes, add --force."
            )
            cause = ""
        if cause:
            self._refuse(f"the sheets already built would not fit: {cause}. {_WAYS_ON}")
        make = partial(self._make, students=students, seed=earlier.seed, earlier=earlier)
        kept, posed_as_kept = exam, posed_problems
        if not cause and _keeps_letters(earlier, exam):
            kept = in_printed_letters(exam)
            posed_as_kept = [
                replace(posed, problem=again.problem)
                for posed, again in zip(posed_problems, set_out(kept, source), strict=True)
            ]
        same = self._recipe.is_as_before and earlier is self.earlier and not cause
        same = same and kept.notation == earlier.exam.notation
        edits = {} if same else old_edits or edited_answers(self._folder / DOCUMENTS, earlier)
        sitting = make(kept, same_recipe=same, posed_problems=posed_as_kept)
        if not (cause := cause or _changed(earlier, sitting.key, edits)):
            return self._continued(earlier, sitting, edits)
        self._refuse(f"the sheets already built would not fit: {cause}. {_WAYS_ON}")
        if stage(self._folder) == "released":
            return self._afresh(earlier, exam, students, seed, "sitting")
        if kept is not exam:
            sitting = make(exam, posed_problems=posed_problems)
        return self._replacing(sitting, [earlier, *self._archived_keys()], "replaced")

    def _upgrade(self, earlier: Key, exam: Exam) -> Edits:
        """For a 0.1.0 build that could not be upgraded from its own folder."""
        try:
            return upgrade_with_own_files(earlier, self._change, exam, self._exam_file.parent)
        except InputError as error:
            self._refuse(
                f"the sheets already built cannot be worked out again: {str(error).rstrip('.')}. "
                f"To keep their codes, each type must give what it gave then. {_WAYS_ON}"
            )
        return {}

    def _with_corrected_ids(self, earlier: Key, students: Sequence[Student]) -> Key:
        if not (ids := new_ids(earlier, students)):
            return earlier
        sheet = next(sheet for sheet in earlier.variants if sheet.student in ids)
        old, new = next(iter(ids.items()))
        what = f"{len(ids)} student(s) have another id, the first {sheet.name} ({old}, now {new})"
        passed_on = not ids.keys().isdisjoint(student.id for student in students)
        if passed_on and any((self._folder / name).exists() for name in (DATABASE, RESULTS)):
            self._refuse(
                f"{what}, and a table or an override with an old id would count for someone else. "
                "Keep the ids, or add --force and correct those files: each sheet stays with "
                "the name on it."
            )
        self.notes.append(f"{what}. Each keeps the sheet with their name.")
        return with_ids(earlier, ids)

    def _continued(self, earlier: Key, sitting: Sitting, edits: Edits) -> Sitting:
        before, now = by_holder(earlier.variants), by_holder(sitting.sheets)
        if dropped := [s.student or s.code for holder, s in before.items() if holder not in now]:
            self._refuse(
                f"{len(dropped)} sheet(s) would be dropped, the first being {dropped[0]}. "
                "Keep them (an unused sheet does no harm), or drop them with --force. "
                "For a resit, use --new-sitting."
            )
            self._copy_aside()
        for holder in before.keys() & now.keys():
            if now[holder].code not in sitting.unchanged:
                carry_over(before[holder], now[holder], edits)
        if (language := earlier.exam.language) != sitting.exam.language:
            self.notes.append(
                f"The sheets were in `{language}` and are now in `{sitting.exam.language}`. "
                f"--language {language} changes them back."
            )
        if earlier.exam.notation != sitting.exam.notation:
            self.notes.append(
                "The notation has changed, so sheets already printed may have other letters than "
                "the pages and the feedback. Print them again, or change it back."
            )
        elif earlier.version == RELEASE:
            self.notes.append(REWORDED)
        for number, record in sitting.problems.items():
            if record.settings.points == earlier.exam.problem[number - 1].points:
                keep_points(earlier, sitting.key, number)
            elif has_edited_points(earlier, number):
                self.notes.append(
                    f"Problem {number}: the exam file replaces the points edited in {KEY}."
                )
        self.continues = True
        return sitting

    def _replacing(self, sitting: Sitting, spent: Sequence[Key], kind: str) -> Sitting:
        places = [sitting.places[sheet.code] for sheet in sitting.sheets]
        give_codes(sitting.key, avoided=(s.code for key in spent for s in key.variants))
        self._archive(kind)
        codes = (sheet.code for sheet in sitting.sheets)
        return replace(sitting, places=dict(zip(codes, places, strict=True)), unchanged=frozenset())

    def _archive(self, kind: str) -> None:
        self.notes.append(
            f"The earlier build, with any answers, is now in {self._change.archive(kind)}. "
            "Mark its sheets there."
        )

    def _copy_aside(self) -> None:
        copy = self._change.unused_folder("replaced")
        (self._change.staging / copy.name).mkdir()
        for name in (KEY, DOCUMENTS):
            with suppress(FileNotFoundError):
                shutil.copyfile(self._folder / name, self._change.staging / copy.name / name)
        self.notes.append(
            f"The key of the dropped sheets is kept in {copy}. Any answers to them stay stored, "
            "and count if you list their students again."
        )

    def _archived_keys(self) -> list[Key]:
        keys = []
        for folder in archives(self._folder):
            with suppress(InputError):  # it may have been set aside for being damaged
                keys.append(open_key(folder))
        return keys

    def _refuse(self, cause: str) -> None:
        if not (self._force or self._new_sitting):
            raise InputError(cause, code="rebuild", place=f"building in {self._folder}")


_MOVED = "the problems have moved"


def _rearranged(earlier: Key, exam: Exam, matches: dict[int, int]) -> str:
    if exam.decimals != earlier.exam.decimals:
        return f"`decimals` was {earlier.exam.decimals}"
    if gone := [n for n in range(1, len(earlier.worksheets) + 1) if n not in matches.values()]:
        return f"their problem {gone[0]} is gone, or has other options, pins or parts"
    if added := [n for n in range(1, len(exam.problem) + 1) if n not in matches]:
        return f"problem {added[0]} is not on them"
    return _MOVED if any(new != old for new, old in matches.items()) else ""


def _keeps_letters(earlier: Key, exam: Exam) -> bool:
    """The exam file of a 0.1.0 build names no notation, though its sheets have their own."""
    return earlier.exam.notation.style == FIRST_STYLE and "notation" not in exam.model_fields_set


def _as_printed(
    exam: Exam, posed_problems: Sequence[PosedProblem], matches: dict[int, int]
) -> tuple[Exam, list[PosedProblem]]:
    renumbered = (replace(posed, number=matches[posed.number]) for posed in posed_problems)
    ordered = sorted(renumbered, key=lambda posed: posed.number)
    return exam.model_copy(update={"problem": [posed.settings for posed in ordered]}), ordered


def _changed(earlier: Key, later: Key, edits: Edits) -> str:
    before, now = by_holder(earlier.variants), by_holder(later.variants)
    if before.keys().isdisjoint(now):
        return "none of them is for these students"
    for number in range(1, len(later.worksheets) + 1):
        if asks_otherwise(earlier, later, number):
            return f"problem {number} would ask another question"
    words = _wording(earlier.exam) == _wording(later.exam)
    for holder in before.keys() & now.keys():
        old, new = before[holder], now[holder]
        if old.group != new.group:
            return "they would be in other groups"
        if [p.number for p in old.problems] != [p.number for p in new.problems]:
            return "their pools would deal other problems"
        for was, variant in zip(as_worked(old, edits), new.problems, strict=True):
            if not still_holds(earlier.worksheets[was.number - 1], was, variant, words=words):
                return f"problem {was.number} would have other numbers, options or answers"
    return ""


def _heading(exam: Exam) -> str:
    """Without its case and punctuation."""
    return " ".join(re.findall(r"\w+", f"{exam.title} {exam.course} {exam.date}".casefold()))


def _wording(exam: Exam) -> object:
    return exam.language, exam.notation
