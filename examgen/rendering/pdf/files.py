"""Cutting and joining PDF files. The library is not thread-safe, so every use holds one lock."""

import io
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pypdfium2
from pypdfium2 import PdfDocument

from examgen.rendering.pdf.spans import Span

PDFIUM = threading.RLock()
_T = TypeVar("_T")
Part: TypeAlias = tuple[bytes, Mapping[str, range]]
"""A file, and the pages of the printouts to take from it, by code."""


@contextmanager
def _opened(pdf: bytes | Path) -> Iterator[PdfDocument]:
    with PDFIUM, closing(pypdfium2.PdfDocument(pdf)) as document:
        yield document


def _saved(document: PdfDocument, flags: int = 0) -> bytes:
    # Saved straight to a file, a failed write would be lost in the library's callback.
    buffer = io.BytesIO()
    document.save(buffer, flags=flags)
    return buffer.getvalue()


def _aside(saving: Callable[[], _T]) -> _T:
    """On the main thread, that callback would swallow Ctrl+C and leave a hole in the file."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(saving).result()


def length_and_attachment(pdf: bytes) -> tuple[int, bytes]:
    """The number of pages, and the file that is attached under the name "report"."""
    with _opened(pdf) as document:
        attached = map(document.get_attachment, range(document.count_attachments()))
        report = next(each for each in attached if each.get_name() == "report")
        return len(document), bytes(report.get_data())


def scaled(pdf: bytes, scale: float) -> bytes:
    """Every page, with all that is on it, so many times as large."""

    def whole() -> bytes:
        matrix = pypdfium2.raw.FS_MATRIX(scale, 0, 0, scale, 0, 0)
        with _opened(pdf) as document:
            for page in document:
                page.set_mediabox(0, 0, *(side * scale for side in page.get_size()))
                pypdfium2.raw.FPDFPage_TransFormWithClip(page, matrix, None)
                page.close()
            return _saved(document)

    return _aside(whole)


def cut(pdf: bytes, spans: Iterable[Span]) -> list[bytes]:
    """A file for each span of pages, holding only what those pages use."""
    return _aside(lambda: _cut(pdf, spans))


def _cut(pdf: bytes, spans: Iterable[Span]) -> list[bytes]:
    files = []
    with _opened(pdf) as document:
        for span in spans:
            with closing(PdfDocument.new()) as part:
                part.import_pages(document, list(span.pages))
                files.append(_saved(part))
    return files


def joined(parts: Iterable[Part], order: Sequence[str]) -> bytes:
    """One file of the parts' printouts, in this order."""

    def whole() -> bytes:
        with PDFIUM, closing(PdfDocument.new()) as pile, closing(PdfDocument.new()) as book:
            # Each part is taken at once, since its fonts would come again with every further take.
            piled: dict[str, range] = {}
            for pdf, printouts in parts:
                starts = itertools.accumulate(map(len, printouts.values()), initial=len(pile))
                ranges = itertools.starmap(range, itertools.pairwise(starts))
                piled.update(zip(printouts, ranges, strict=True))
                with _opened(pdf) as part:
                    pile.import_pages(part, list(itertools.chain(*printouts.values())))
            if list(piled) == list(order):
                return _saved(pile)
            book.import_pages(pile, [page for code in order for page in piled[code]])
            return _saved(book)

    return _aside(whole)


def extend(path: Path, additions: Iterable[tuple[int, bytes, range]]) -> None:
    """Puts other files' pages in at these positions, in turn. The file is only appended to."""

    def appendix() -> bytes:
        with _opened(path) as book:
            for position, other, pages in additions:
                with _opened(other) as part:
                    book.import_pages(part, list(pages), position)
            book.save(tail := _Tail(path.stat().st_size), flags=pypdfium2.raw.FPDF_INCREMENTAL)
            return tail.getvalue()

    data = _aside(appendix)
    with path.open("ab") as file:
        file.write(data)


class _Tail(io.BytesIO):
    """Keeps what is written after the first so many bytes."""

    def __init__(self, skipped: int) -> None:
        super().__init__()
        self._to_skip = skipped

    def write(self, data: Any) -> int:
        super().write(memoryview(data)[max(self._to_skip, 0) :])
        self._to_skip -= len(data)
        return len(data)
