"""`grade`: answers become marks, a review list, gradebook files, feedback and a report."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mean, median
from typing import TypeAlias

from examgen.errors import InputError
from examgen.grading.actions import Teacher
from examgen.grading.collection import take_tables
from examgen.grading.gradebooks import CANVAS, MOODLE, write_gradebooks
from examgen.grading.mark_tables import MARKS_CSV, MARKS_XLSX, REVIEW_CSV, write_marks
from examgen.grading.markbook import Markbook
from examgen.grading.results import Results, results_of
from examgen.grading.unsettled import unplaced_pages
from examgen.language import load_language
from examgen.marking.marks import SheetMark
from examgen.rendering.engines import Engine, Progress
from examgen.rendering.pdf.processes import head_start
from examgen.store.change import Change
from examgen.store.folder import changing, open_key
from examgen.store.names import ANSWERS, KEY, OVERRIDES, RESULTS, SOURCE
from examgen.tables.overrides import start_overrides
from examgen.tables.writer import decimal

Tables: TypeAlias = str | Path | Sequence[str | Path] | None

REPORT, FEEDBACK, SCRIPTS = "report.html", "feedback", "scripts"
_FILES = (MARKS_XLSX, MARKS_CSV, REVIEW_CSV, MOODLE, CANVAS, REPORT, FEEDBACK, SCRIPTS)
_DIGEST = ".feedback-digest"
"""Of the marks that the feedback shows."""
_SHOWN = 10


@dataclass
class Grading(Results):
    files: list[Path] = field(default_factory=list)

    def summary(self) -> str:
        lines = [f"Marked {len(self.students)} student(s)."]
        if totals := [sheet.points for sheet in self.students]:
            figures = (mean(totals), median(totals), min(totals), max(totals))
            most = decimal(max(sheet.max_points for sheet in self.students), 2)
            lines.append(
                "Mean {}, median {}, lowest {}, highest {}, out of {}.".format(
                    *(decimal(figure, 2) for figure in figures), most
                )
            )
        grades = Counter(map(self.grade_of, self.students))
        if given := [f"{name}: {grades[name]}" for name in self.grades if grades[name]]:
            lines.append(f"Grades: {', '.join(given)}.")
        groups = {
            "Provisional": [sheet.variant for sheet in self.students if sheet.provisional],
            "Not marked yet": self.waiting,
            "In other tables or hand-ins": self.elsewhere,
            "Absent": [variant for variant in self.absent if variant.student],
            "Unused sheets": [variant for variant in self.absent if not variant.student],
        }
        for title, group in groups.items():
            if names := [variant.name or variant.student or variant.code for variant in group]:
                more = "; …" * (len(names) > _SHOWN)
                lines.append(f"{title} ({len(names)}): {'; '.join(names[:_SHOWN])}{more}")
        if self.review:
            lines += ["", f"To review ({len(self.review)}):"]
            lines += [f"  {item}" for item in self.review[:_SHOWN]]
            lines += [f"  … and more in {REVIEW_CSV}"] * (len(self.review) > _SHOWN)
            lines.append(
                f"Settle these at the desk of `examgen serve`, or correct the answers or set "
                f"points in {OVERRIDES}. Then grade again."
            )
        if self.files:
            names = [path.name for path in self.files]
            lines += ["", f"In {self.files[0].parent}: {', '.join(names)}"]
        return "\n".join(lines)


def mark_folder(
    folder: str | Path, answers: Tables = None, *, confirm: bool = False, forget: Tables = None
) -> Grading:
    """Stores the tables in `answers`, and marks their students. Without any it marks everyone.

    `confirm` says that marks near 0 are true, that points set for another worth still hold, and
    that answers which a download may have cut are to be marked as they stand.
    `forget` sets aside tables that were stored earlier.
    """
    build, paths = Path(folder), _paths(answers)
    book = Markbook(build, open_key(build))
    teacher = Teacher(book)
    book.refresh()
    for name, error in book.faults.items():
        if name == OVERRIDES or not paths:
            raise error
    for path in _paths(forget):
        teacher.forget(path)
    tables = take_tables(build, book.key, paths, confirm=confirm) if paths else []
    for item, marked in book.marks().items.items() if confirm else ():
        if item.kind in ("low", "outdated", "cut"):
            teacher.settle(item, marked)
    results = results_of(book, tables)
    if not (results.students or results.review or forget):
        raise InputError(
            f"{build}: there are no answers yet. Fill in {ANSWERS}, or give a table of them."
        )
    if count := unplaced_pages(build):
        results.notes.append(f"{count} scanned page(s) have no sheet. Place them at the desk.")
    return Grading(**vars(results))


def grade(
    folder: str | Path,
    answers: Tables = None,
    *,
    pdf: Engine = "auto",
    progress: Progress | None = None,
    confirm: bool = False,
    forget: Tables = None,
) -> Grading:
    """Marks as `mark_folder` does, and replaces examgen's files in `results/` all at once."""
    build, results = Path(folder), Path(folder) / RESULTS
    if not (build / KEY).is_file():
        open_key(build)  # says what is wrong, before the lock makes a folder
    with head_start(pdf), changing(build) as change:
        grading = mark_folder(build, answers, confirm=confirm, forget=forget)
        fresh = change.staging / RESULTS
        fresh.mkdir()
        grading.notes += write_results(grading, build, fresh, pdf, progress)
        change.remove(f"{RESULTS}/*")
        had_feedback = (results / _DIGEST).is_file()
        digest = _digest(grading) if had_feedback or (fresh / FEEDBACK).exists() else b""
        is_true = had_feedback and (results / _DIGEST).read_bytes() == digest
        if (fresh / FEEDBACK).exists() or is_true:
            (fresh / _DIGEST).write_bytes(digest)
        elif had_feedback:
            grading.notes.append(
                "The marks have changed, so the earlier feedback was removed. "
                "Grade with PDFs to write it again."
            )
        if (fresh / FEEDBACK).exists() or not is_true:
            change.remove(f"{RESULTS}/*/*")
        start_overrides(build / OVERRIDES, load_language(grading.key.exam.language))
    grading.notes += change.notes
    grading.files = [path for name in _FILES if (path := _newest(results / name, change)).exists()]
    return grading


def write_results(
    results: Results, build: Path, into: Path, pdf: Engine, progress: Progress | None = None
) -> list[str]:
    """Marks, gradebook files, the report and, with an engine, the feedback. Returns notes."""
    write_marks(results, into)
    notes = write_gradebooks(results, into)
    if results.students:
        from examgen.rendering.html.report import class_report

        report = class_report(
            results.key, results.students, absent=results.absent, void=results.void
        )
        (into / REPORT).write_text(report, encoding="utf-8")
    if results.students and pdf != "none":
        from examgen.rendering.pdf.feedback import write_feedback

        own = results.key.exam.own_templates(build / SOURCE)
        sheets = _to_hand_back(results)
        names = _file_names(sheets)
        notes += write_feedback(results.key, sheets, into / FEEDBACK, pdf, own, progress, names)
        _write_scanned(results, build, into / SCRIPTS)
    return notes


def _write_scanned(results: Results, build: Path, into: Path) -> None:
    """Each student's own pages, with the marks drawn on."""
    codes = Counter(sheet.variant.code for sheet in results.students)
    scanned = [
        (sent, sheet)
        for sent, sheet in zip(results.submissions, results.students, strict=True)
        if sent and sent.source == "scan" and codes[sent.code] == 1
    ]
    if scanned:
        from examgen.scanning.returned import write_returned

        write_returned(build, scanned, into, load_language(results.key.exam.language))


def _newest(path: Path, change: Change) -> Path:
    """Beside a file that the teacher has edited, the new one has another name."""
    beside = sorted(path.parent.glob(f"{path.stem}.new*{path.suffix}")) if change.notes else []
    return beside[-1] if beside else path


def _paths(tables: Tables) -> list[Path]:
    listed = [tables] if isinstance(tables, str | Path) else tables or []
    return [Path(table) for table in listed if table]


def _digest(grading: Grading) -> bytes:
    digest = hashlib.sha256()
    for sheet in grading.students:
        parts = [
            (m.typed, m.verdict, m.points, m.key.points, m.mistakes, m.reason) for m in sheet.parts
        ]
        whose = (sheet.variant.code, sheet.variant.student, sheet.variant.name)
        digest.update(repr((whose, sheet.provisional, sheet.bonus, sheet.comments, parts)).encode())
    return digest.hexdigest().encode()


def _to_hand_back(results: Results) -> list[SheetMark]:
    """A quiz taker saw no code, so their feedback goes by their id."""
    return [
        replace(sheet, variant=replace(sheet.variant, code=""))
        if sent and "drawn" in sent.extra
        else sheet
        for sheet, sent in zip(results.students, results.submissions, strict=True)
    ]


def _file_names(sheets: Sequence[SheetMark]) -> list[str]:
    """Each sheet's code, and the student's id where no code is theirs alone."""
    codes, taken, names = Counter(sheet.variant.code for sheet in sheets), Counter[str](), []
    for sheet in sheets:
        name, student = sheet.variant.code, sheet.variant.student
        if not name or codes[name] > 1:
            name = f"{name}-{student or ''}"
        name = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:80] or "student"
        taken[name.lower()] += 1
        names.append(name if taken[name.lower()] == 1 else f"{name}--{taken[name.lower()]}")
    return names
