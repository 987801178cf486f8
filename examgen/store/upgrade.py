"""Gives a 0.1.0 build the documents that it never stored. Its types run this once more."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from examgen.authoring.notation import FIRST_STYLE, Notation
from examgen.document.blocks import Block, Box, Paragraph
from examgen.errors import InputError, placed
from examgen.exam.file import Exam, ProblemSettings
from examgen.exam.posed import set_out
from examgen.language import Text
from examgen.store.change import Change
from examgen.store.corrections import Edits
from examgen.store.disk import OWNER_ONLY, digest
from examgen.store.folder import changing, open_key
from examgen.store.identity import still_holds
from examgen.store.key import Key, KeyPart
from examgen.store.names import ANSWERS_AND_DECISIONS, DOCUMENTS, KEY, SOURCE
from examgen.store.record import ProblemRecord
from examgen.store.sitting import Sitting, make_sitting, students_of
from examgen.store.stored_sitting import store_sitting

REWORDED = (
    "examgen 0.1.0 stored no wording, so sentences and figures may differ from those on its "
    "printed sheets. The letters, numbers and boxes are the same."
)
_MEND = (
    "Mend your own type's file, as the changelog says, and build the exam into this folder again: "
    "that keeps the codes. Marking does not need it."
)


def upgrade_if_old(folder: Path) -> None:
    """Before a rebuild, which itself says what is wrong with a folder that cannot be upgraded."""
    with suppress(InputError):
        if not (folder / DOCUMENTS).exists() and not open_key(folder).worksheets[0].definition:
            upgrade(folder)


def upgrade(folder: Path) -> Sitting:
    """The marks keep coming from the stored key, which gains only definitions and a notation."""
    seen, key = digest(folder / KEY), open_key(folder)
    with placed(str(folder)):
        try:
            sitting = _restated(key, folder / SOURCE, key.exam.problem)
        except InputError as error:
            if not any(settings.type.endswith(".py") for settings in key.exam.problem):
                raise
            raise InputError(f"{str(error).rstrip('.')}. {_MEND}", code=error.code) from error
    # A folder that is read-only, or busy, is upgraded again next time.
    with suppress(InputError, OSError), changing(folder) as change:
        if digest(folder / KEY) == seen:
            store_sitting(sitting, change.staging)
        _make_private(change)
    return sitting


def upgrade_with_own_files(key: Key, change: Change, exam: Exam, source: Path) -> Edits:
    """Runs the types that `exam` names in place of the build's copies, which may no longer run.

    Only `key` is upgraded, so the answers that the teacher corrected in it are returned.
    """
    files = [(s.folder(source) / s.type).resolve() for s in exam.problem]

    def mended(number: int, settings: ProblemSettings) -> ProblemSettings:
        in_its_place_first = (*files[number - 1 : number], *files)
        own = (file for file in in_its_place_first if settings.type == f"{number}-{file.name}")
        return settings.model_copy(update={"type": str(next(own, settings.type))})

    problems = [mended(*each) for each in enumerate(key.exam.problem, 1)]
    sitting = _restated(key, change.folder / SOURCE, problems)
    _make_private(change)
    return {
        (sheet.code, part.id): worked
        for sheet in key.variants
        for variant, (number, row) in zip(sheet.problems, sitting.rows(sheet).items(), strict=True)
        for part, worked in zip(
            variant.parts, sitting.problems[number].worked_answers[row], strict=True
        )
        if part.answer != worked
    }


def in_printed_letters(exam: Exam) -> Exam:
    return exam.model_copy(update={"notation": Notation(style=FIRST_STYLE)})


def _make_private(change: Change) -> None:
    for name in (*change.written, *ANSWERS_AND_DECISIONS):
        if (path := change.folder / name).is_file():
            with suppress(OSError):  # it may be another user's
                path.chmod(OWNER_ONLY)


def _restated(key: Key, source: Path, problems: Sequence[ProblemSettings]) -> Sitting:
    key.exam = in_printed_letters(key.exam)
    # The teacher's words were not Markdown then, so they are left out and put back as typed.
    wordless = list(map(_wordless, problems))
    plain = key.exam.model_copy(update={"instructions": "", "problem": wordless})
    posed_problems = [
        replace(posed, fingerprint=worksheet.fingerprint)
        for posed, worksheet in zip(set_out(plain, source), key.worksheets, strict=True)
    ]
    today = make_sitting(
        plain, students_of(key), key.seed, source, earlier=key, posed_problems=posed_problems
    )
    for number, record in today.problems.items():
        worksheet, stored = key.worksheets[number - 1], key.variants_of(number) or record.keys
        if not all(
            still_holds(worksheet, old, new, words=True)
            for old, new in zip(stored, record.keys, strict=True)
        ):
            raise InputError(
                f"problem {number} no longer gives the answers stored in the key, so its sheets "
                "cannot be shown again. The build can still be marked."
            )
        for variant, answers in zip(stored, record.worked_answers, strict=True):
            answers[:] = [
                part.answer if part.formula else answer
                for part, answer in zip(variant.parts, answers, strict=True)
            ]
        worksheet.options = record.worksheet.options
        worksheet.definition = record.worksheet.definition
        record.keys = [
            replace(new, parts=old.parts) for old, new in zip(stored, record.keys, strict=True)
        ]
        _word_as_printed(record)
        _put_back_words(record, key.exam.problem[number - 1])
    lines = filter(str.strip, key.exam.instructions.splitlines())
    return Sitting(key, source, today.problems, [*map(Paragraph, lines)], [])


def _wordless(settings: ProblemSettings) -> ProblemSettings:
    words = {"text": "…", "solution": ""} if settings.type == "open" else {}
    return settings.model_copy(update={"title": None, **words})


def _put_back_words(record: ProblemRecord, settings: ProblemSettings) -> None:
    record.settings, record.title = settings, settings.title or record.title
    if settings.type == "open":
        texts = {name: settings.options.get(name, "") for name in ("text", "solution")}
        record.worksheet.options.update(texts)
        record.question, record.working = map(_paragraphs, texts.values())


def _paragraphs(text: str) -> list[Block]:
    return [Paragraph(Text(" ".join(each.split()))) for each in text.split("\n\n") if each.strip()]


def _word_as_printed(record: ProblemRecord) -> None:
    """Format 1 did keep the wording of labels and options."""

    def printed(box: Box, part: KeyPart) -> Box:
        label = Text(part.label) if part.label else box.label
        return replace(box, label=label, options=tuple(map(Text, part.options or ())))

    rows = [list(map(printed, record.boxes(n), key.parts)) for n, key in enumerate(record.keys)]
    record.boxes_of = lambda variant: rows[variant.place]
    record.varies = [any(box != part[0] for box in part) for part in zip(*rows, strict=True)]
