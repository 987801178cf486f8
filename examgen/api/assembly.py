"""Stages all of a build's files, with the engine and the rest of the work side by side."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from examgen.errors import InputError
from examgen.rendering.engines import Engine, Progress
from examgen.rendering.pdf.sheets import write_sheets
from examgen.rendering.working_time import working_time_note
from examgen.store import prints
from examgen.store.change import Change
from examgen.store.disk import write_durably
from examgen.store.key import Key
from examgen.store.names import ANSWERS, BOXES, DATABASE, KEY, OVERRIDES, SOURCE
from examgen.store.rebuild import Rebuild
from examgen.store.sitting import Sitting
from examgen.tables.blank import is_blank_for, write_blank_answers

_PRINTED = (
    "*.pdf",
    "*.tex",
    "exams/*",
    "solutions/*",
    "pictures/*",
    BOXES,
    "printed.json",
    f"{SOURCE}/**/*",
)


class Assembly:
    def __init__(self, sitting: Sitting, rebuild: Rebuild, change: Change) -> None:
        self._sitting, self._rebuild, self._change = sitting, rebuild, change
        self._earlier = rebuild.earlier if rebuild.continues else None
        self._stored_printing: int | None = None
        self._notes: list[str] = []
        self.working_time = ""

    def stage(self, engine: Engine, progress: Progress | None) -> list[str]:
        """Returns notes for the teacher."""
        change, earlier = self._change, self._earlier
        if earlier and _may_have_points(change):
            from examgen.grading.collection import take_in

            take_in(change.folder, earlier)
        write = partial(
            write_sheets,
            folder=change.staging,
            engine=engine,
            progress=progress,
            earlier=change.folder if earlier else None,
            keep=change.keep,
            meanwhile=self._store,
        )
        notes = _print(write, self._sitting, earlier, change)
        self._store()
        change.remove(*_PRINTED)
        return notes + self._notes

    def _store(self) -> None:
        """All that need not wait for the engine. Only the key changes with a second printing."""
        sitting, change = self._sitting, self._change
        if self._stored_printing is None:
            self._rebuild.store_documents(sitting)
            self._notes = _write_blank(sitting.key, self._earlier, change)
            self.working_time = working_time_note(sitting)
            _copy_sources(sitting, change)
        if self._stored_printing != sitting.key.printing:
            own = {"templates": "templates"} if sitting.exam.templates else {}
            key = replace(sitting.key, exam=sitting.exam.model_copy(update=own))
            write_durably(change.staging / KEY, key.to_json())
            self._stored_printing = key.printing


def _may_have_points(change: Change) -> bool:
    typed = any((change.folder / name).exists() for name in (OVERRIDES, DATABASE))
    return typed or not change.is_untouched(ANSWERS)


def _print(
    write: Callable[[Sitting], list[str]], sitting: Sitting, earlier: Key | None, change: Change
) -> list[str]:
    if earlier is None:
        return write(sitting)
    sitting.key.printing = earlier.printing
    if prints.looks_the_same(earlier, sitting.key) or not prints.was_printed(change.folder):
        notes = write(sitting)
        if prints.boxes_stay(change, earlier):
            return notes
    prints.keep_print(change, earlier.printing)
    sitting.key.printing += 1
    return write(replace(sitting, unchanged=frozenset()))


def _write_blank(key: Key, earlier: Key | None, change: Change) -> list[str]:
    """One that is already there may be open in a spreadsheet, so it goes only if it must."""
    if earlier and (change.folder / ANSWERS).exists():
        rows = [[(s.code, s.student, s.name) for s in build.variants] for build in (earlier, key)]
        if rows[0] == rows[1]:
            return []
        # 0.1.0 kept no list of its files, so only the cells tell whether this one was touched.
        if ANSWERS not in change.written and is_blank_for(earlier, change.folder / ANSWERS):
            change.adopt(ANSWERS)
        elif not change.is_untouched(ANSWERS):
            return [f"{ANSWERS} is left as it is. Add or correct its rows to match the roster."]
    write_blank_answers(key, change.staging / ANSWERS)
    return []


def _copy_sources(sitting: Sitting, change: Change) -> None:
    """Copies the exam's own templates, which feedback and pages use, and its own types."""
    exam, source = sitting.exam, change.staging / SOURCE
    source.mkdir()
    for number, settings in enumerate(exam.problem, 1):
        if settings.type.endswith(".py"):
            own = settings.folder(sitting.folder) / settings.type
            shutil.copyfile(own, source / f"{number}-{own.name}")
    if not (own_templates := exam.own_templates(sitting.folder)):
        return
    if change.folder.resolve().is_relative_to(own_templates.resolve()):
        cause = f"{own_templates} must not hold the build. Give a folder of its own."
        raise InputError(cause, place="templates")
    shutil.copytree(own_templates, source / "templates", copy_function=shutil.copyfile)
