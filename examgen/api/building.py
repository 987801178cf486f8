"""`build`: an exam file becomes a folder of sheets, solutions and a key."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from examgen.errors import InputError, placed
from examgen.rendering.engines import Engine, Progress
from examgen.rendering.pdf.processes import head_start

if TYPE_CHECKING:
    from examgen.store.key import Key, Sheet


@dataclass(frozen=True)
class Build:
    folder: Path
    key: "Key"
    notes: list[str]
    """What the teacher should know, such as the mistakes that pinned values hide."""
    working_time: str
    """A sentence that estimates how long a sheet takes."""
    added: "list[Sheet]"
    """The sheets that a rebuild added to those that it kept."""


def build(
    exam: str | Path,
    *,
    variants: int | None = None,
    roster: str | Path | None = None,
    roster_columns: str | None = None,
    roster_encoding: str | None = None,
    seed: str | int | None = None,
    language: str | None = None,
    pdf: Engine = "auto",
    out: str | Path | None = None,
    force: bool = False,
    new_sitting: bool = False,
    progress: Progress | None = None,
) -> Build:
    """Sheets already in the folder stay valid as printed, or the build is refused.

    `force` replaces them, and `new_sitting` sets the exam again with unseen numbers. Both move
    the earlier build into a subfolder.
    """
    if variants is not None and roster is not None:
        raise InputError("Give a number of variants or a roster, not both.")
    # The engine loads on another core while the libraries do on this one.
    with head_start(pdf):
        from examgen.exam.file import read_exam
        from examgen.language import load_language
        from examgen.store.cores import on_all_cores
        from examgen.store.folder import changing
        from examgen.store.rebuild import Rebuild
        from examgen.store.sitting import anonymous
        from examgen.store.upgrade import upgrade_if_old

        path, notes = Path(exam), []
        settings, folder = read_exam(path, language), Path(out or Path("output") / path.stem)
        students = None if variants is None else anonymous(variants)
        if roster is not None:
            from examgen.tables.roster import load_roster

            words = load_language(settings.language)
            listed = load_roster(Path(roster), words, roster_columns, roster_encoding)
            students, notes = listed.students, [listed.summary]
        upgrade_if_old(folder)
        run = partial(on_all_cores, meanwhile=partial(import_module, "examgen.api.assembly"))
        with changing(folder) as change:
            rebuild = Rebuild(change, path, run, force=force, new_sitting=new_sitting)
            with placed(str(path)):
                secret = None if seed is None else str(seed)
                sitting = rebuild.sitting(settings, students, secret, chose_folder=out is not None)
            from examgen.api.assembly import Assembly

            assembly = Assembly(sitting, rebuild, change)
            notes += sitting.notes + rebuild.notes + assembly.stage(pdf, progress)
    kept = {s.code for s in rebuild.earlier.variants} if rebuild.earlier else set()
    added = [s for s in sitting.sheets if s.code not in kept] if rebuild.continues else []
    return Build(folder, sitting.key, notes + change.notes, assembly.working_time, added)
