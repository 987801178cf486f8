"""What the two page formats share: printouts of pieces, and a teacher's own templates."""

import difflib
import itertools
import re
import traceback
import unicodedata
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any, ClassVar, NamedTuple, Self

import jinja2

import examgen
from examgen.document.blocks import Picture
from examgen.document.figures import Label
from examgen.document.inline import Inline, Math, runs
from examgen.document.mathml import Local
from examgen.errors import InputError
from examgen.language import Language, _
from examgen.rendering import page_marks
from examgen.rendering.pdf.form_rows import TICK, Frame
from examgen.rendering.pdf.layout import PAPERS, STANDARD, Fitter, Kept, Look, Piece
from examgen.rendering.renderer import Renderer

PICTURES = "pictures"
WORD_BREAK = "\u200b"

_BODY = "<the printouts>"
_TOP, _BOTTOM = 13.6, 13.6  # Millimetres that stay clear for the page marks.
_MOST_SHARED = 250_000  # Characters. TeX holds what is shared in its small memory.
_LONG_WORD = re.compile(r"\S{24}(?=\S)")
_APOSTROPHE = re.compile(r"(?<=[a-z])'(?=[st]\b)|(?<=[a-z]s)'(?= )")
_SPACE = re.compile(r"[^\S\xa0]+")
_IGNORED = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff\ufdd0\ufdd1]"
)


class Printout(NamedTuple):
    """Pages that are numbered together. Its texts are already in the engine's language."""

    code: str
    running_title: str
    text: list[str]
    """Its pieces."""
    marks: tuple[tuple[int, int], ...] = ()
    """On an exam sheet, the black stretches of the strip that names it."""

    def source(self) -> bytes:
        return "".join([self.code, self.running_title, str(self.marks), *self.text]).encode()


class Body(NamedTuple):
    """Printouts as an engine reads them."""

    shared: str
    """The pieces that recur, which are typeset once. The printouts refer to them."""
    printouts: list[str]
    marked: bool


def black_runs(bits: str, start: int = 0) -> tuple[tuple[int, int], ...]:
    """Where each stretch of ones starts, and its length."""
    return tuple((start + run.start(), len(run[0])) for run in re.finditer("1+", bits))


@cache
def _page_runs() -> list[tuple[tuple[int, int], ...]]:
    pages = map(page_marks.page_bits, range(1, page_marks.MOST_PAGES + 1))
    return [black_runs(bits, page_marks.CELLS - len(bits)) for bits in pages]


def tidy(words: str) -> str:
    """Text as it is printed: accents composed, plain spaces, and nothing invisible."""
    return _SPACE.sub(" ", _IGNORED.sub("", unicodedata.normalize("NFC", words)))


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


class PagedRenderer(Renderer):
    syntax: ClassVar[dict[str, Any]] = {
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
        "comment_start_string": "<#",
        "comment_end_string": "#>",
        "keep_trailing_newline": True,
    }

    def __init__(
        self, language: Language, own_templates: Path | None = None, look: Look = STANDARD
    ) -> None:
        if own_templates and not own_templates.is_dir():
            raise InputError(f"templates: there is no folder {own_templates}.")
        super().__init__(language, own_templates)
        self.own_templates, self.look = own_templates, look
        self.characters: set[str] = set()
        """Every character outside ASCII that was rendered so far."""
        self.lacking: Callable[[str], Iterable[str]] = lambda text: ()
        """Which of a text's characters to show by their codes. Others must be set, or it fails."""
        self.pictures: dict[str, bytes] = {}
        """Those rendered so far, by their path from the source."""
        self._own_pictures: dict[Path, str] = {}
        self._inline = lru_cache(maxsize=20_000, typed=True)(self._typographic)
        self._escaped = lru_cache(maxsize=20_000)(self._escape)
        self.piece = lru_cache(maxsize=4096, typed=True)(self._piece)
        fitter, tick = Fitter(language, look=look), TICK / min(look.scale, 1)
        self.jinja.filters["spaced"] = lambda line: re.sub(r"^ | (?= )", "\xa0", line)
        self.jinja.filters["labels"] = lambda shapes: [s for s in shapes if isinstance(s, Label)]
        self.jinja.globals |= {
            "embedded": self._embedded,
            "identity_form": fitter.forms.identity,
            "square_of": lambda part, index: Frame(f"{part}:{index}", 0, 0, tick, tick),
            "tick": tick,
            "scale": look.scale,
            "compact": look.compact,
            "picture": self._picture,
            "qr": self._qr,
            "letters": ascii_uppercase,
            "text_width": look.text_width,
            "width_of": fitter.width,
        }

    def with_look(self, look: Look) -> Self:
        """A renderer for pages of another look, whose characters and pictures count as ours."""
        if look == self.look:
            return self
        other = type(self)(self.language, self.own_templates, look)
        other.characters, other.pictures = self.characters, self.pictures
        other._own_pictures, other.lacking = self._own_pictures, self.lacking
        return other

    @abstractmethod
    def literal(self, words: str) -> str:
        """Tidy words, which may hold `WORD_BREAK`s, exactly as typed."""

    def escape(self, words: str) -> str:
        return self._escaped(words)

    def noted(self, text: str) -> str:
        if not text.isascii():
            self.characters.update(c for c in text if not c.isascii())
        return text

    def inline(self, text: Inline) -> str:
        return self._inline(text)

    def pieces(self, pieces: Iterable[Piece]) -> list[str]:
        """With their slots left open."""
        return list(map(self.piece, pieces))

    def header(self, title: Inline, **details: object) -> list[str]:
        text = self.template("header").render(title=title, **details)
        return [self.macro("header")(text)]

    def body(self, printouts: Sequence[Printout]) -> Body:
        split = [printout.text for printout in printouts]
        counts = Counter(piece for pieces in split for piece in pieces)
        recurring = [piece for piece, count in counts.most_common() if count > 2 and piece]
        sizes = itertools.accumulate(len(piece) + 30 for piece in recurring)
        shared = [p for p, size in zip(recurring, sizes, strict=True) if size < _MOST_SHARED]
        uses = {piece: self.macro("use")(number) for number, piece in enumerate(shared)}
        ahead = "".join(self.macro("share")(number, piece) for number, piece in enumerate(shared))
        texts, blank = [], self.inline(_("This page is blank."))
        for printout, pieces in zip(printouts, split, strict=True):
            text = "".join([uses.get(piece, piece) for piece in pieces])
            start = self.macro("start")(printout)
            # Own templates know a printout by this name.
            text = self.macro("booklet")(printout.code, printout.running_title, blank, start + text)
            texts.append(self.macro("marked")(printout, text) if printout.marks else text)
        return Body(ahead, texts, any(printout.marks for printout in printouts))

    def document(self, body: Body, paper: str) -> str:
        before, after = self.frame(paper, marked=body.marked)
        return before + self._batch("".join([body.shared, *body.printouts])) + after

    def frame(self, paper: str, *, marked: bool) -> tuple[str, str]:
        """What goes before and after the bodies rendered so far."""
        size, scale = PAPERS[paper], self.look.scale
        half = page_marks.MARK / 2
        page = {
            "width": round(size[0] / scale, 3),
            "height": round(size[1] / scale, 3),
            "top": _TOP / scale,
            "bottom": _BOTTOM / scale,
        }
        definitions = self.template("definitions").render(
            page,
            marked=marked,
            mark=page_marks.MARK,
            cell=page_marks.CELL,
            squares=[(x - half, y - half) for x, y in page_marks.mark_centres(*size)],
            strips=page_marks.strip_corners(*size),
            page_runs=_page_runs() if marked else [],
        )
        before, _body, after = self.template("document").render(page, body=_BODY).partition(_BODY)
        return before + definitions, after

    def setting(self, paper: str) -> Iterator[bytes]:
        """All but a printout's own source that decides how its pages look."""
        yield f"{examgen.__version__} {self.folder} {paper} {self.look}".encode()
        yield self.inline(_("This page is blank.")).encode()
        own = sorted(self.own_templates.rglob("*")) if self.own_templates else []
        yield from (path.read_bytes() for path in own if path.is_file())
        for name in ("blocks", "document", "definitions"):
            yield Path(self.template(name).filename or "").read_bytes()

    def copy_pictures(self, folder: Path) -> None:
        for name, data in self.pictures.items():
            (folder / PICTURES).mkdir(exist_ok=True)
            (folder / name).write_bytes(data)

    def unused_macros(self) -> list[str]:
        """Those of an own `blocks.j2` that drew answer boxes, which a scanner could not find."""
        return [name for name in ("fields", "choice", "panel") if hasattr(self._macros, name)]

    def own_files(self) -> list[Path]:
        return sorted(self.own_templates.glob(f"{self.folder}/*.j2")) if self.own_templates else []

    def origin(self, source_line: str) -> str:
        """The line of the teacher's templates that gave this line of output, if one did."""
        places = {
            line.strip(): f"{file}, line {number}: "
            for file in self.own_files()
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        }
        near = difflib.get_close_matches(source_line.strip(), filter(None, places), 1, 0.5)
        return places[near[0]] if near else "".join(f"{file}: " for file in self.own_files())

    @contextmanager
    def blaming_templates(self) -> Iterator[None]:
        """Turns an error in a teacher's template into one that names its file and line."""
        try:
            yield
        except Exception as error:
            own = {file.resolve(): file for file in self.own_files()}
            for frame in reversed(traceback.extract_tb(error.__traceback__)):
                if file := own.get(Path(frame.filename).resolve()):
                    raise InputError(f"{file}, line {frame.lineno}: {error}") from None
            if own and isinstance(error, jinja2.TemplateError | UnicodeError | AttributeError):
                files = ", ".join(map(str, own.values()))
                raise InputError(f"{files}: this template cannot be used: {error}") from None
            raise

    def _batch(self, text: str) -> str:
        return text

    def _escape(self, words: str) -> str:
        shown = self.noted(self._coded(tidy(words), "%s"))
        return self.literal(_LONG_WORD.sub(rf"\g<0>{WORD_BREAK}", shown))

    def _local(self, math: Math) -> Iterator[Local]:
        for piece in super()._local(math):
            yield self._coded(piece, "{%s}") if isinstance(piece, str) else piece

    def _coded(self, text: str, pattern: str) -> str:
        codes = {
            ord(character): pattern % code_point(character) for character in self.lacking(text)
        }
        return text.translate(codes) if codes else text

    def _typographic(self, text: Inline) -> str:
        """A bare string is a name or the like, and keeps its straight apostrophes."""
        if isinstance(text, str):
            return self.escape(text)
        return "".join(
            self.escape(_APOSTROPHE.sub("’", run)) if isinstance(run, str) else self._run(run)
            for run in runs(text, self.language)
        )

    def _piece(self, piece: Piece) -> str:
        inner = self.piece(piece.piece) if isinstance(piece, Kept) else piece
        return str(self.macro(type(piece).__name__.lower())(inner))

    def _picture(self, name: str, height: float) -> str:
        """A picture from the teacher's templates folder, `height` millimetres high."""
        source = (self.own_templates or Path()) / name
        if source.suffix.lower() not in (".png", ".jpg", ".jpeg", ".pdf") or not source.is_file():
            raise InputError(f"there is no PNG, JPEG or PDF picture {source}.")
        if source not in self._own_pictures:
            copy = f"{PICTURES}/{len(self._own_pictures) + 1}{source.suffix.lower()}"
            self._own_pictures[source], self.pictures[copy] = copy, source.read_bytes()
        return str(self.macro("image")(self._own_pictures[source], float(height)))

    def _embedded(self, picture: Picture) -> str:
        self.pictures[f"{PICTURES}/{picture.file_name}"] = picture.data
        return f"{PICTURES}/{picture.file_name}"

    def _qr(self, address: str) -> tuple[int, list[tuple[int, int, int]]]:
        """A QR code's size, and its dark stretches as (left, top, length)."""
        import segno

        # Trying all eight masks would take most of a sheet's time; readers accept any.
        rows = segno.make_qr(address, error="m", mask=2).matrix
        return len(rows), [
            (dark.start(), top, len(dark[0]))
            for top, row in enumerate(rows)
            for dark in re.finditer(b"\x01+", bytes(row))
        ]
