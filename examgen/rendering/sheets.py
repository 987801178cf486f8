"""An edition's exam sheets and solutions, as LaTeX and PDF files."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from examgen.exam.edition import Edition, Sheet
from examgen.rendering.booklets import Booklets
from examgen.rendering.engines import Engine, Progress
from examgen.rendering.latex import LatexRenderer
from examgen.rendering.paged import PagedRenderer
from examgen.rendering.press import batches, choose_typesetter, explained, running, single_pdf
from examgen.rendering.typesetters import Pdflatex, Typeset, Typesetter

# Solutions take longer, so they start first.
_SERIES = {"solutions": True, "exams": False}


def write_sheets(
    edition: Edition, folder: Path, engine: Engine = "auto", progress: Progress | None = None
) -> list[str]:
    """Fills an empty folder, and returns notes for the teacher."""
    latex = _latex(edition)
    with explained(latex), ExitStack() as stack:
        series = _series(edition, latex)
        typesetter, notes = _typesetter(edition, series, latex, engine)
        # A preamble depends on all that follows it, so the bodies wait in temporary files.
        bodies = {name: stack.enter_context(tempfile.TemporaryFile()) for name in series}

        def written() -> Iterator[tuple[str, Sequence[Sheet], str]]:
            for name, sheets, body in _bodies(edition, series, latex, Pdflatex.batch_size):
                bodies[name].write(body.encode())
                yield name, sheets, body

        if isinstance(typesetter, Pdflatex):
            _write_pdfs(edition, typesetter, written(), folder, progress)
        else:
            for _batch in written():
                pass
        # Only now is every character known: some wording is on a few sheets alone.
        if not isinstance(typesetter, Pdflatex) or Pdflatex.unsettable(latex.characters):
            typesetter, notes = choose_typesetter(engine, latex, _names(edition.sheets))
            if typesetter:
                _write_pdfs(edition, typesetter, _own_bodies(edition, typesetter), folder, progress)
        before, after = latex.frame(edition.exam.paper)
        for name, body in bodies.items():
            body.seek(0)
            with (folder / f"{name}.tex").open("wb") as file:
                file.write(before.encode())
                shutil.copyfileobj(body, file)
                file.write(after.encode())
        latex.copy_pictures(folder)
    return notes


def sheet_pdf(edition: Edition, index: int, *, solution: bool, engine: Engine = "auto") -> bytes:
    """One sheet or its solution. Several threads may call it at once."""
    sheet = edition.sheets[index]
    return single_pdf(
        lambda renderer: Booklets(edition, renderer, solution=solution)(sheet),
        _latex(edition),
        engine,
        edition.exam.paper,
        _names([sheet]),
    )


def engine_seconds(edition: Edition, engine: Engine = "auto") -> float:
    """The time that the engine alone takes on the batches of `write_sheets`, on all cores."""
    latex = _latex(edition)
    typesetter, _notes = _typesetter(edition, _series(edition, latex), latex, engine)
    if typesetter is None:
        return 0.0
    bodies = [body for _name, _sheets, body in _own_bodies(edition, typesetter)]
    start = time.perf_counter()
    with running(typesetter, edition.exam.paper) as press:
        for body in bodies:
            press.submit(body, lambda done: None)
    return time.perf_counter() - start


def _latex(edition: Edition) -> LatexRenderer:
    return LatexRenderer(edition.language, edition.exam.own_templates(edition.folder))


def _series(edition: Edition, renderer: PagedRenderer) -> dict[str, Booklets]:
    return {name: Booklets(edition, renderer, solution=solved) for name, solved in _SERIES.items()}


def _names(sheets: Sequence[Sheet]) -> list[tuple[str, str]]:
    return [
        (sheet.student.place or f"sheet {sheet.code}", text)
        for sheet in sheets
        for text in (sheet.student.name, sheet.student.id)
        if text and not text.isascii()
    ]


def _typesetter(
    edition: Edition, series: dict[str, Booklets], latex: LatexRenderer, engine: Engine
) -> tuple[Typesetter | None, list[str]]:
    # A sheet for each problem shows which characters the wording needs.
    holders = {number: sheet for sheet in edition.sheets for number in sheet.rows}
    for sheet in {holder.code: holder for holder in holders.values()}.values():
        for booklets in series.values():
            booklets(sheet)
    return choose_typesetter(engine, latex, _names(edition.sheets))


def _bodies(
    edition: Edition, series: dict[str, Booklets], renderer: PagedRenderer, limit: int
) -> Iterator[tuple[str, Sequence[Sheet], str]]:
    for name, booklets in series.items():
        for batch in batches(len(edition.sheets), booklets(edition.sheets[0]), limit, len(series)):
            sheets = edition.sheets[batch.start : batch.stop]
            yield name, sheets, renderer.body([booklets(sheet) for sheet in sheets])


def _own_bodies(
    edition: Edition, typesetter: Typesetter
) -> Iterator[tuple[str, Sequence[Sheet], str]]:
    renderer = typesetter.renderer
    return _bodies(edition, _series(edition, renderer), renderer, typesetter.batch_size)


def _write_pdfs(
    edition: Edition,
    typesetter: Typesetter,
    bodies: Iterator[tuple[str, Sequence[Sheet], str]],
    folder: Path,
    progress: Progress | None,
) -> None:
    from examgen.rendering.pdfs import Binder, cut

    done = 0

    def receive(name: str, sheets: Sequence[Sheet], typeset: Typeset) -> None:
        nonlocal done
        (folder / name).mkdir(exist_ok=True)
        for sheet, pdf in zip(sheets, cut(*typeset), strict=True):
            (folder / name / f"{sheet.code}.pdf").write_bytes(pdf)
        binders[name].add(*typeset)
        if sheets[-1] is edition.sheets[-1]:
            binders[name].save(folder / f"{name}.pdf")
            binders[name].close()
        done += len(sheets)
        if progress:
            progress(done, len(_SERIES) * len(edition.sheets))

    with explained(typesetter.renderer), ExitStack() as stack:
        binders = {name: stack.enter_context(closing(Binder())) for name in _SERIES}
        with running(typesetter, edition.exam.paper) as press:
            for name, sheets, body in bodies:
                press.submit(body, partial(receive, name, sheets))
