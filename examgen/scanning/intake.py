"""Takes pages into the pile: from files, on every core, or placed by hand."""

import hashlib
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

import cv2
import numpy as np

from examgen.errors import InputError
from examgen.exam.codes import tidy_code
from examgen.rendering.engines import Progress
from examgen.scanning.boxes import look
from examgen.scanning.files import Loader, ScanFile
from examgen.scanning.ink import Picture
from examgen.scanning.pictures import jpeg, stored_picture
from examgen.scanning.pile import Page, Pile
from examgen.scanning.prints import open_prints
from examgen.scanning.registration import Finder, PageCode, align, is_empty
from examgen.scanning.strays import with_strays
from examgen.store.key import Key

_WORKERS = min(os.cpu_count() or 1, 6)
_SAVED_EVERY = 25
_KEPT_SIDE = 2339
_LAST_PAGE = 255


class Intake:
    def __init__(self, pile: Pile, key: Key) -> None:
        self.pile, self.key = pile, key
        self.sheets = {sheet.code: sheet for sheet in key.variants}
        self.prints = open_prints(pile.folder)

    def take(self, files: Sequence[ScanFile], progress: Progress | None = None) -> int:
        """Returns how many pages were new. A run that is stopped loses only its last few."""
        wanted = [
            (file, sorted(set(range(1, file.pages + 1)) - self.pile.done(file.digest)))
            for file in {file.digest: file for file in reversed(files)}.values()
        ][::-1]
        total, done = sum(len(numbers) for _, numbers in wanted), 0
        pages = self._examined(wanted, progress, total)
        while batch := list(islice(pages, _SAVED_EVERY)):
            self.pile.add(batch)
            done += len(batch)
        return done

    def place(self, page: Page, code: str, number: int, turns: int = 0) -> None:
        """`turns` are quarter turns clockwise, for a page that cannot be straightened."""
        code = tidy_code(code)
        printed = self.prints.get(page.printing) or next(iter(self.prints.values()))
        if code not in self.sheets or code not in printed.pages:
            raise InputError(f'no sheet has the code "{code}".', code="unknown-sheet")
        if not 1 <= number <= _LAST_PAGE:
            raise InputError(f"a page's number is from 1 to {_LAST_PAGE}.")
        picture = stored_picture(self.pile, page.id)
        if picture is None:
            raise InputError(f"{page.origin} has no picture. Scan it again.")
        if picture.shape[::-1] != printed.pixels or not page.straight:
            blank = printed.picture(code, number)
            aligned = None if blank is None else align(picture, blank)
            turned = np.ascontiguousarray(np.rot90(picture, -turns))
            picture = np.asarray(cv2.resize(turned, printed.pixels)) if aligned is None else aligned
            page.straight = aligned is not None
            self.pile.keep_picture(page.id, jpeg(picture))
        self._read(page, picture, PageCode(code, printed.printing, number))
        self.pile.update(page)

    def _examined(
        self, wanted: Sequence[tuple[ScanFile, list[int]]], progress: Progress | None, total: int
    ) -> Iterator[tuple[str, Page]]:
        find = Finder(self.prints.values())
        known = {page.id for page in self.pile.pages(seen=False)}
        running: deque[Future[tuple[str, Page]]] = deque()
        with ThreadPoolExecutor(_WORKERS) as pool:
            jobs = (
                pool.submit(self._examine, find, known, file, number, load)
                for file, numbers in wanted
                if numbers
                for number, load in file.loaders(numbers)
            )
            for done in range(1, total + 1):
                running.extend(islice(jobs, 2 * _WORKERS - len(running)))
                yield running.popleft().result()
                if progress:
                    progress(done, total)

    def _examine(
        self, find: Finder, known: set[str], file: ScanFile, number: int, load: Loader
    ) -> tuple[str, Page]:
        name = os.fsencode(file.path.name).decode(errors="replace")
        page = Page(f"{file.digest[:16]}-{number}", name, number, "damaged")
        try:
            picture = np.ascontiguousarray(load())
        except InputError as error:
            page.cause = str(error)
            return file.digest, page
        page.id, page.state = hashlib.sha256(picture.data).hexdigest()[:20], "unreadable"
        if page.id in known:
            return file.digest, page
        if found := find(picture):
            picture, page.straight = found.straight, True
            if found.code and found.code.code in self.sheets:
                self._read(page, picture, found.code)
            elif found.foreign:
                page.state = "foreign"
        elif is_empty(picture):
            page.state = "empty"
        if (zoom := _KEPT_SIDE / max(picture.shape)) < 1:
            size = [max(round(side * zoom), 1) for side in picture.shape[::-1]]
            picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
        self.pile.keep_picture(page.id, jpeg(picture))
        return file.digest, page

    def _read(self, page: Page, picture: Picture, where: PageCode) -> None:
        page.state, (page.code, page.printing, page.page) = "placed", where
        printed = self.prints[page.printing]
        places = printed.places(page.code, page.page)
        blank = printed.picture(page.code, page.page) if places else None
        kinds = {"student": "id"}
        for problem in self.sheets[page.code].problems:
            rules = self.key.worksheets[problem.number - 1].rules
            for part in problem.parts:
                kinds[part.id] = "choices" if rules[part.name].multiple else part.kind
        page.seen = look(picture, blank, places, kinds)
        if blank is not None:
            page.seen = with_strays(page.seen, picture, blank, places, kinds)
