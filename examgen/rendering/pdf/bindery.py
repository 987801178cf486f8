"""From typeset batches, and what an earlier build set alike, to a series' PDF files."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from examgen.errors import InputError
from examgen.rendering.page_marks import MOST_PAGES
from examgen.rendering.pdf.boxes_file import listed
from examgen.rendering.pdf.earlier import Bound, Earlier, Printed
from examgen.rendering.pdf.series import Series
from examgen.rendering.pdf.typesetters import Typeset

if TYPE_CHECKING:
    from examgen.rendering.pdf.files import Part

_MOST_PUT_IN = 10
"""Printouts that are put into the earlier file one by one. Each brings its fonts along."""


class Bindery:
    """Writes each printout's own file as it comes, and the whole class's after the last."""

    def __init__(self, series: Series, folder: Path, earlier: Earlier, printed: Printed) -> None:
        self._series, self._folder, self._earlier, self._printed = series, folder, earlier, printed
        self._reused: dict[str, Bound] = {}
        self._batches: list[tuple[bytes, dict[str, Bound]]] = []
        self._due = len(series.sheets)
        if series.handed_out:
            (folder / series.name).mkdir(exist_ok=True)

    def reuse(self, code: str, source: str | None = None) -> bool:
        """Takes the earlier build's printout, if it has this source or is known to be the same."""
        found = self._earlier.bound(self._series.name, code)
        if not found or source not in (None, found.source):
            return False
        if source:  # An attempt with the other engine may have left a file.
            self._own_file(code).unlink(missing_ok=True)
        self._reused[code] = found
        self._due -= 1
        return True

    def receive(self, sources: Mapping[str, str], typeset: Typeset) -> None:
        """`sources` has the hash of each printout's source, by code."""
        from examgen.rendering.pdf.files import cut

        pdfs = cut(*typeset) if self._series.handed_out else [b""] * len(sources)
        batch = {}
        for (code, source), span, pdf in zip(sources.items(), typeset.spans, pdfs, strict=True):
            if span.frames and len(span.pages) >= MOST_PAGES:
                raise InputError(f"sheet {code} has more than {MOST_PAGES - 1} pages. Ask less.")
            if pdf:
                self._own_file(code).write_bytes(pdf)
            batch[code] = Bound(source, len(pdf), span.pages, listed(span.frames))
        self._batches.append((typeset.pdf, batch))
        self._due -= len(batch)
        self.bind_if_complete()

    def bind_if_complete(self) -> None:
        name = f"{self._series.name}.pdf"
        if self._due or name in self._printed.pdf:
            return
        codes = [sheet.code for sheet in self._series.sheets]
        reused = {code: self._reused[code] for code in codes if code in self._reused}
        found = reused | {code: each for _pdf, part in self._batches for code, each in part.items()}
        bound, start = {}, 0
        for code in codes:
            bound[code] = found[code]._replace(pages=range(start, start + len(found[code].pages)))
            start += len(self._pages(found[code]))
        self._write_whole(name, reused, bound)
        self._printed.sizes[name] = (self._folder / name).stat().st_size
        self._printed.pdf[name] = bound

    def _write_whole(self, name: str, reused: dict[str, Bound], bound: Mapping[str, Bound]) -> None:
        from examgen.rendering.pdf.files import extend, joined

        old, new = self._earlier.folder / name, self._folder / name
        few = len(bound) - len(reused) <= _MOST_PUT_IN
        if reused and few and self._earlier.has_exactly(self._series.name, reused):
            additions = [
                (bound[code].pages.start, pdf, pages)
                for pdf, printouts in self._parts()
                for code, pages in printouts.items()
            ]
            shutil.copyfile(old, new)
            extend(new, sorted(additions, key=lambda addition: addition[0]))
            return
        if reused:
            self._batches.insert(0, (old.read_bytes(), reused))
        new.write_bytes(joined(self._parts(), list(bound)))

    def _parts(self) -> Iterator["Part"]:
        """Each batch is let go as it is taken, which saves memory."""
        while self._batches:
            pdf, printouts = self._batches.pop(0)
            yield pdf, {code: self._pages(each) for code, each in printouts.items()}

    def _pages(self, printout: Bound) -> range:
        """With the blank page that follows an odd number of them, if it is handed out."""
        pages = printout.pages
        return range(pages.start, pages.stop + len(pages) % 2) if self._series.handed_out else pages

    def _own_file(self, code: str) -> Path:
        return self._folder / self._series.name / f"{code}.pdf"
