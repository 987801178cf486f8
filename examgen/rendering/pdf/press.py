"""From printouts to PDF files: choosing the engine, and running batches on all cores."""

import tempfile
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import get_args

from examgen.errors import InputError, suggest
from examgen.rendering.engines import Engine
from examgen.rendering.pdf.latex import CYRILLIC, LatexRenderer
from examgen.rendering.pdf.paged import Body, PagedRenderer, Printout, tidy
from examgen.rendering.pdf.processes import CORES, head_start
from examgen.rendering.pdf.typesetters import (
    Pdflatex,
    Typeset,
    Typesetter,
    Typst,
    UnknownMathsError,
    missing_for_pdflatex,
)
from examgen.rendering.pdf.typst import TypstRenderer

RUNS = min(CORES, 8)
"""How many engines work at once."""
FEWEST_IN_A_BATCH = 20


def choose_typesetter(
    engine: Engine, latex: LatexRenderer, names: Iterable[tuple[str, str]] = ()
) -> tuple[Typesetter | None, list[str]]:
    """The engine, and notes for the teacher.

    `latex` has rendered a sample of the pages. `names` are further texts, each after its place.
    """
    if engine not in get_args(Engine):
        raise InputError(f'There is no PDF engine "{engine}". {suggest(engine, get_args(Engine))}')
    places: dict[str, str] = {}
    for place, text in [*names, ("the exam's text", "".join(sorted(latex.characters)))]:
        places |= {c: place for c in tidy(text) if c not in places and not c.isascii()}
    beyond = Pdflatex.unsettable(places)
    lack = beyond and _lack(beyond, places)
    notes = [f"{lack} cannot be set by pdflatex, so .tex files show its code."] if lack else []
    if engine == "none":
        return None, notes
    missing = [] if engine == "typst" else missing_for_pdflatex(places)
    if engine == "latex" and lack:
        raise InputError(f"{lack} cannot be set by pdflatex. Use --pdf auto or --pdf typst.")
    if engine == "latex" and missing:
        raise InputError(f"--pdf latex needs {', '.join(missing)}. Install it, or use --pdf auto.")
    typesetter: Typesetter
    if engine != "typst" and not (lack or missing):
        typesetter = Pdflatex(latex)
    elif unsettable := Typst.unsettable(places):
        raise InputError(
            f"{_lack(unsettable, places)} is in no font that the PDF engines have. "
            "Write it another way, or install a font that has it."
        )
    else:
        typesetter = Typst(TypstRenderer(latex.language, latex.own_templates, latex.look), places)
        typesetter.renderer.lacking = latex.lacking
        if engine == "auto" and missing != ["pdflatex"]:
            why = f"TeX lacks {', '.join(missing)}" if missing else "of that character"
            notes.append(f"The bundled Typst engine made the PDFs, because {why}.")
    folder = typesetter.renderer.folder
    if latex.own_templates and not typesetter.renderer.own_files():
        notes.append(f"{latex.own_templates} has no {folder}/*.j2, so the standard layout is used.")
    if latex.own_templates and (unused := typesetter.renderer.unused_macros()):
        notes.append(
            f"{latex.own_templates / folder / 'blocks.j2'}: examgen draws the answer boxes itself, "
            f"so that they can be scanned. You can delete these macros: {', '.join(unused)}."
        )
    return typesetter, notes


def _lack(characters: set[str], places: Mapping[str, str]) -> str:
    first = next(character for character in places if character in characters)
    name = unicodedata.name(first, "unnamed").lower()
    return f"{places[first]}: the character U+{ord(first):04X} ({name})"


class Press:
    """Typesets in the background, while its caller renders the next batch or cuts up the last."""

    def __init__(self, typesetter: Typesetter, paper: str, folder: Path) -> None:
        self._typesetter, self._paper, self._folder = typesetter, paper, folder
        self._pool = ThreadPoolExecutor(RUNS)
        self._waiting: deque[tuple[Future[Typeset], Callable[[Typeset], None]]] = deque()
        self._count = 0

    def submit(
        self, body: Body, receive: Callable[[Typeset], None], renderer: PagedRenderer | None = None
    ) -> None:
        """Results are received in the order submitted, and in the caller's thread.

        `renderer` is the one that wrote the body, if not the typesetter's own.
        """
        renderer = renderer or self._typesetter.renderer
        self._count += 1
        text = renderer.document(body, self._paper)
        source = self._typesetter.prepare(self._folder / str(self._count), text, renderer)
        result = self._pool.submit(self._typesetter.run, source, renderer.look.scale)
        self._waiting.append((result, receive))
        self.collect(leave=2 * RUNS)

    def collect(self, leave: int = 0) -> None:
        while len(self._waiting) > leave:
            future, receive = self._waiting.popleft()
            receive(future.result())

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


@contextmanager
def running(typesetter: Typesetter, paper: str) -> Iterator[Press]:
    """A press whose every result has been received when the block ends."""
    with tempfile.TemporaryDirectory(prefix="examgen-") as folder:
        press = Press(typesetter, paper, Path(folder))
        try:
            yield press
            import_module("examgen.rendering.pdf.files")  # It loads while the engine works.
            press.collect()
        finally:
            press.close()


@contextmanager
def explained(renderer: PagedRenderer) -> Iterator[None]:
    """Reports a full disk, and errors in a teacher's templates, as messages."""
    try:
        with renderer.blaming_templates():
            yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise InputError(f"{place}cannot write the pages: {error.strerror}.") from None


def separate_pdfs(
    printouts: Sequence[Callable[[PagedRenderer], Printout]],
    latex: LatexRenderer,
    engine: Engine,
    paper: str,
    receive: Callable[[int, bytes], None],
    names: Sequence[tuple[str, str]] = (),
) -> None:
    """Gives `receive` each printout's index and file, in order.

    The engine starts before all are written, so it is chosen again when a character calls for it.
    """
    sent = received = 0
    most = max(FEWEST_IN_A_BATCH, -(-len(printouts) // (2 * RUNS)))

    def cut_up(typeset: Typeset) -> None:
        from examgen.rendering.pdf.files import cut

        nonlocal received
        for pdf in cut(*typeset):
            receive(received, pdf)
            received += 1

    def set_while_able(typesetter: Typesetter) -> None:
        nonlocal sent
        renderer, needs = typesetter.renderer, _needs(latex.characters)
        with explained(renderer), running(typesetter, paper) as press:
            while sent < len(printouts):
                written = (printout(renderer) for printout in printouts[sent : sent + most])
                batch = list(_up_to(typesetter.batch_size, written))
                latex.characters |= renderer.characters
                if _needs(latex.characters) != needs:
                    return
                press.submit(renderer.body(batch), cut_up)
                sent += len(batch)

    with explained(latex):
        while (sent := received) < len(printouts):
            printouts[sent](latex)
            typesetter, _notes = choose_typesetter(engine, latex, names)
            if typesetter is None:
                raise InputError('A PDF needs an engine other than "none".')
            try:
                set_while_able(typesetter)
            except UnknownMathsError:
                if engine != "auto":
                    raise
                engine = "typst"


def single_pdf(
    printout: Callable[[PagedRenderer], Printout],
    latex: LatexRenderer,
    engine: Engine,
    paper: str = "a4",
    names: Sequence[tuple[str, str]] = (),
) -> bytes:
    files: list[bytes] = []
    with head_start(engine, runs=1):
        separate_pdfs([printout], latex, engine, paper, lambda _n, pdf: files.append(pdf), names)
    return files[0]


def _needs(characters: set[str]) -> object:
    """All about these characters that the choice of engine depends on."""
    return Pdflatex.unsettable(characters), CYRILLIC.isdisjoint(characters)


def _up_to(size: int, printouts: Iterable[Printout]) -> Iterator[Printout]:
    for printout in printouts:
        yield printout
        if (size := size - sum(map(len, printout.text))) <= 0:
            return
