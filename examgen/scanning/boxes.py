"""Looks into each box of a straightened page. It knows nothing of the right answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase

import cv2
import numpy as np
from numpy.typing import NDArray

from examgen.scanning.ink import SCALE, Picture, as_line, erase_line, ink_of
from examgen.scanning.network import read_line
from examgen.scanning.prints import PIXELS, Place, Rectangle
from examgen.scanning.readings import NUMBER, readings, shapes

_AROUND = 7 * SCALE
SLACK = 3 * SCALE
"""How far a curl of the paper may move a box."""
_SPECK = 1.2 * SCALE
_SPECK_AREA = 16
_SPACE = round(3.2 * SCALE)
"""Wider than the gap between two digits, and narrower than that between two boxes' answers."""
_TAIL = 4 * SCALE
_FAINTEST = 24
_FAINT_STROKE = 11
_SPOILT = 0.25
_SUSPECT = 0.005
"""Enough, where there is writing near the box that may be its correction."""

NO_FRAME = "Its frame is hidden or out of place."
BESIDE = "There is writing beside the box."
FAINT = "There are faint or small marks in it."
OVERFLOWS = "The writing runs out of the box."
SPOILT = "It looks crossed out or overwritten, or is not one number."
NOT_READ = "Only a person can read it."
UNCLEAR_TICK = "A square is neither empty, crossed nor filled."


@dataclass
class Seen:
    """What one scan shows in one box. It is empty if it has neither readings nor a doubt."""

    readings: dict[str, float] = field(default_factory=dict)
    """How well the ink fits each text, best first."""
    doubt: str = ""
    """Why a person must look, whatever the right answer is."""
    frames: list[list[float]] = field(default_factory=list)
    """Kept for a student's id, which may meet its roster later."""
    shapes: str = ""
    """Kept for a number, to be compared with the student's other boxes."""
    spoilt: float = 0.0
    runs_to: int = 0
    """The page's last row with other writing that may be the answer."""

    @property
    def text(self) -> str:
        return next(iter(self.readings), "")


def look(
    page: Picture, printed: Picture | None, places: Sequence[Place], kinds: Mapping[str, str]
) -> dict[str, Seen]:
    """`kinds` has "number", "choice", "choices" or "id" for the boxes that can be read."""
    seen = {}
    frames = [frame for place in places for frame in place.ticks or [place.box]]
    for place in places:
        kind = kinds.get(place.id)
        cuts = [_Cut(page, printed, frame, frames) for frame in place.ticks or [place.box]]
        if place.ticks:
            seen[place.id] = _choice(cuts, multiple=kind == "choices")
        else:
            seen[place.id] = _writing(cuts[0], kind)
        if not all(cut.framed for cut in cuts):
            seen[place.id].doubt = NO_FRAME
    return seen


def pixels(box: Rectangle) -> tuple[int, int, int, int]:
    """The columns and rows of a frame's left, top, right and bottom lines."""
    x, y, width, height = (side * PIXELS for side in box)
    return int(x), int(y), int(x + width), int(y + height)


def _is_square(box: Rectangle) -> bool:
    return abs(box[2] - box[3]) < 2 and box[2] < 30


def _window(picture: Picture, left: int, top: int, right: int, bottom: int) -> Picture:
    middle, size = ((left + right - 1) / 2, (top + bottom - 1) / 2), (right - left, bottom - top)
    return np.asarray(cv2.getRectSubPix(picture, size, middle))


class _Cut:
    """A frame and its surroundings, with all that was printed taken out."""

    def __init__(
        self, page: Picture, printed: Picture | None, box: Rectangle, frames: Sequence[Rectangle]
    ) -> None:
        left, top, right, bottom = pixels(box)
        self.corner = np.array([left, top])
        self.width, self.height = right - left, bottom - top
        edges = np.array([left, top, right + 1, bottom + 1]) + _AROUND * np.array([-1, -1, 1, 1])
        wide = _window(page, *(edges + SLACK * np.array([-1, -1, 1, 1])).tolist())
        wide = ink_of(wide, self.width + 15 | 1 if _is_square(box) else 31)
        x, y = self._locate(wide)
        self.ink = wide[y : y + self.height + 2 * _AROUND + 1, x : x + self.width + 2 * _AROUND + 1]
        self.framed = self._has_frame()
        self.unerased = self.ink.copy()
        self._erase_frame()
        # Labels and other boxes are not this box's business.
        printing, others = np.zeros((2, *self.ink.shape), np.uint8)
        if printed is not None:
            printing = (_window(printed, *edges.tolist()) < 215).view(np.uint8)
        for other in frames:
            corners = np.reshape(pixels(other), (2, 2)) - edges[:2]
            if other != box:
                reach = SCALE if _is_square(other) else 0
                cv2.rectangle(printing, corners[0], corners[1], (1,))
                cv2.rectangle(others, corners[0] - reach, corners[1] + reach, (1,), cv2.FILLED)
        printing[self.within(4)] = 0
        self.ink[cv2.dilate(printing, np.ones((7, 7), np.uint8)) > 0] = 0
        self.outside = self.ink.copy()
        self.outside[self.within(3)] = 0
        self.ink[others > 0] = 0

    def within(self, margin: float) -> tuple[slice, slice]:
        """The frame, grown by `margin` pixels."""
        start, stop = _AROUND - round(margin), _AROUND + round(margin) + 1
        return slice(start, stop + self.height), slice(start, stop + self.width)

    def _locate(self, wide: Picture) -> tuple[int, int]:
        # Capped, so that a thin whole line counts for more than a heavy stroke.
        ink = np.minimum(wide, 70).astype(np.float32)
        level = cv2.blur(ink, (self.width, 2), anchor=(0, 1))
        upright = cv2.blur(ink, (2, self.height), anchor=(1, 0))
        level = cv2.subtract(level, cv2.blur(level, (1, 9)))
        upright = cv2.subtract(upright, cv2.blur(upright, (9, 1)))
        near, span = _AROUND, 2 * SLACK + 1
        sides = np.array(
            [
                lines[near + down : near + down + span, near + across : near + across + span]
                for lines, down, across in [
                    (level, 0, 0),
                    (level, self.height, 0),
                    (upright, 0, 0),
                    (upright, 0, self.width),
                ]
            ]
        )
        offsets = np.arange(span) - SLACK
        fit = sides.sum(0) + 2 * sides.min(0) - 0.5 * np.hypot(*np.meshgrid(offsets, offsets))
        y, x = np.unravel_index(fit.argmax(), fit.shape)
        return int(x), int(y)

    def _sides(self, ink: Picture) -> list[tuple[Picture, int]]:
        """Each side as a level line: a view, and the line's row in it."""
        rows, columns = self.within(3)
        level, upright = ink[:, columns], ink.T[:, rows]
        return [
            (level, _AROUND),
            (level, _AROUND + self.height),
            (upright, _AROUND),
            (upright, _AROUND + self.width),
        ]

    def _has_frame(self) -> bool:
        """Pale toner leaves gaps all along a frame. A fold or a thumb hides a whole stretch."""
        lines = [view[row - 3 : row + 4].max(0) > 18 for view, row in self._sides(self.ink)]
        stretches = [
            part for line in lines[:2] for part in np.array_split(line, len(line) // 45 + 1)
        ]
        missing = sum(part.mean() < 0.2 for part in stretches + lines[2:])
        return bool(missing <= len(stretches) // 10 + 1)

    def _erase_frame(self) -> None:
        for view, row in self._sides(self.ink):
            band = np.sort(view[row - 4 : row + 5], axis=1)[:, view.shape[1] * 6 // 10]
            ruled = np.nonzero(band >= max(band.max() // 4, 8))[0] + row - 4
            start, stop = (ruled[0], ruled[-1] + 1) if len(ruled) else (row - 1, row + 2)
            erase_line(view, min(start, row), max(stop, row + 1))

    def blots(self, darkness: float) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Connected ink: a picture of numbers, and for each its left, top, right and bottom.

        These are measured from the frame's top left corner. Remnants of the frame are left out.
        """
        dark = (self.ink >= darkness).view(np.uint8)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(dark)
        numbers, sizes = np.asarray(labels, np.int32), np.asarray(stats, np.int32)
        off_frame = dark.copy()
        off_frame[self.within(3)] = 0
        off_frame[self.within(-4)] = dark[self.within(-4)]
        kept = np.unique(numbers[off_frame > 0])
        renumbered = np.zeros(count, np.int32)
        renumbered[kept] = np.arange(1, len(kept) + 1)
        corners = sizes[kept, :2] - _AROUND
        return renumbered[numbers], np.hstack([corners, corners + sizes[kept, 2:4]])

    def darkness(self) -> float:
        """What counts as ink here: a share of the darkest stroke, well above the paper's grain."""
        inside = self.ink[self.within(-4)]
        grain = np.partition(inside.ravel(), inside.size // 2)[inside.size // 2]
        return max(0.35 * float(cv2.blur(inside, (2, 2)).max()), _FAINTEST + 6.0 * float(grain))

    def runs_on(self, left: int, top: int, right: int, bottom: int) -> bool:
        """Whether a line of writing goes on outside the frame, perhaps in the next box."""
        rows = slice(max(_AROUND + top, 0), _AROUND + bottom)
        columns = slice(max(_AROUND + left - _SPACE, 0), _AROUND + right + _SPACE)
        sideways = self.outside.copy()
        sideways[:, self.within(0)[1]] = 0
        return bool((sideways[rows, columns] > self.darkness()).sum() > _SPECK_AREA)

    def has_writing_beside(
        self, reach: float, spare: float = 0, ticked: Sequence["_Cut"] = ()
    ) -> bool:
        """Whether a stroke lies within `reach` pixels of the frame, and goes past `spare`.

        A check mark's tail may go further, up and to the right of a square that is `ticked`.
        """
        _, blots = self.blots(max(self.darkness(), 50))
        for square in ticked:
            moved = blots + np.tile(self.corner - square.corner, 2)
            starts = (moved[:, :2] > (-spare, -_TAIL)).all(1)
            ends = (moved[:, 2:] < (square.width + _TAIL, square.height + spare)).all(1)
            blots = blots[~(starts & ends)]
        size = np.array([self.width, self.height])
        gaps = np.maximum(-blots[:, 2:], blots[:, :2] - size).max(1)
        overhangs = np.maximum(-blots[:, :2], blots[:, 2:] - size).max(1)
        return bool(((_extents(blots) > 2 * SCALE) & (gaps < reach) & (overhangs > spare)).any())


def _extents(blots: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.asarray((blots[:, 2:] - blots[:, :2]).max(1))


def _writing(cut: _Cut, kind: str | None) -> Seen:
    numbers, blots = cut.blots(cut.darkness())
    left, top, right, bottom = blots.T
    level = (bottom > 3) & (top < cut.height - 3)
    inside = level & (right > 3) & (left < cut.width - 3)
    strokes = _extents(blots) > _SPECK
    if not (inside & strokes).any():
        return Seen(doubt=_doubt_of_empty(cut, blots[inside]))
    if kind not in ("number", "id"):
        return Seen(doubt=NOT_READ)
    start, end = left[inside & strokes].min(), right[inside & strokes].max()
    high, low = top[inside & strokes].min(), bottom[inside & strokes].max()
    # Points, short signs and pieces of broken strokes are near the rest. Dust is anywhere.
    near = (right > start - 3 * SCALE) & (left < end + 1.5 * SCALE)
    near &= (bottom > high - SCALE // 2) & (top < low + SCALE)
    ours = (inside & strokes) | (near & (left >= 0) & (right <= cut.width) & ~strokes)
    writing = np.append(False, ours)[numbers]
    halo = np.asarray(cv2.dilate(writing.view(np.uint8), np.ones((5, 5), np.uint8)), np.uint8)
    read = read_line(as_line(cut.ink * (halo > 0), writing))
    seen = Seen(readings(read.frames), spoilt=round(read.spoilt, 4))
    if kind == "id":
        seen.frames = read.frames.tolist()
    else:
        seen.shapes = shapes(read)
    widest_gap = np.diff(np.nonzero(writing.any(0))[0]).max(initial=0)
    if widest_gap > 1.1 * (low - high) or _is_struck(writing, low - high):
        seen.spoilt = 1.0
    in_line = (bottom > high) & (top < low) & (right > -3 * SCALE) & (left < cut.width + 3 * SCALE)
    overhang = max(-high, low - cut.height)
    if overhang > min(2.5 * SCALE, (low - high) / 2) or cut.runs_on(start, high, end, low):
        seen.doubt = OVERFLOWS
    elif (level & in_line & strokes & ~inside).any():
        seen.doubt = BESIDE
    elif low - high < 2.5 * SCALE or _fades(cut, halo, start, high, end, low):
        seen.doubt = FAINT
    elif seen.spoilt > _SUSPECT and cut.has_writing_beside(3 * SCALE, spare=2.5 * SCALE):
        seen.doubt = BESIDE
    elif kind == "number" and (seen.spoilt > _SPOILT or not spells_a_number(seen.readings)):
        seen.doubt = SPOILT
    return seen


def spells_a_number(fits: Mapping[str, float]) -> bool:
    return sum(fit for text, fit in fits.items() if NUMBER(text)) >= 0.02


def _is_struck(writing: NDArray[np.bool_], height: int) -> bool:
    """Whether a level line is longer than a sign or two digits' tops could make it."""
    thick = cv2.dilate(writing.view(np.uint8), np.ones((2, 1), np.uint8))
    line = np.ones((1, max(round(2.2 * height), 8 * SCALE)), np.uint8)
    return bool(cv2.erode(thick, line).any())


def _fades(cut: _Cut, halo: Picture, left: int, top: int, right: int, bottom: int) -> bool:
    """Whether a stroke too pale to be read stands in line with the writing: a lost digit."""
    rows = slice(_AROUND + max(top, 6), _AROUND + min(bottom, cut.height - 6))
    columns = slice(_AROUND + max(left - 30, 6), _AROUND + min(right + 30, cut.width - 6))
    rest = cut.ink * (cv2.dilate(halo, np.ones((3, 3), np.uint8)) == 0)
    least = min(_FAINT_STROKE, int(cut.ink[halo > 0].max()) // 8)
    return _has_faint_stroke(np.asarray(cv2.GaussianBlur(rest, (0, 0), 1.0))[rows, columns], least)


def _has_faint_stroke(smooth: Picture, least: int = _FAINT_STROKE) -> bool:
    if not smooth.size:
        return False
    faint = (smooth > np.median(smooth) * 2 + least).view(np.uint8)
    return bool((cv2.connectedComponentsWithStats(faint)[2][1:, 2:4] > 2.2 * SCALE).any())


def _doubt_of_empty(cut: _Cut, specks: NDArray[np.int32]) -> str:
    """Pale ink may leave only a faint line, or a cluster of dots."""
    smooth = np.asarray(cv2.GaussianBlur(cut.ink, (0, 0), 1.0), np.uint8)[cut.within(-6)]
    apart = np.abs(specks[:200, None, :2] - specks[:200, :2]).max(2)
    if _has_faint_stroke(smooth) or ((apart < 4 * SCALE).sum(1) > 3).any():
        return FAINT
    return BESIDE if cut.has_writing_beside(4 * SCALE) else ""


def _square(cut: _Cut) -> str:
    inside = cut.unerased[cut.within(-4)]
    dark = (inside >= max(0.4 * float(inside.max()), 1.5 * _FAINTEST)).view(np.uint8)
    gapless = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((4, 4), np.uint8))
    sizes = cv2.connectedComponentsWithStats(dark)[2][1:, 2:4]
    if gapless.mean() > 0.88:
        return "filled"
    if sizes.max(initial=0) <= _SPECK:
        faint = (cv2.blur(inside, (2, 2)) > 16).mean() > 0.15
        return "unclear" if len(sizes) > 2 or faint else "empty"
    spread = min(cv2.boundingRect(dark)[2:]) > 1.6 * SCALE
    return "crossed" if spread and gapless.mean() < 0.74 else "unclear"


def _choice(cuts: Sequence[_Cut], *, multiple: bool) -> Seen:
    squares = [_square(cut) for cut in cuts]
    crossed = [ascii_uppercase[n] for n, square in enumerate(squares) if square == "crossed"]
    filled = [ascii_uppercase[n] for n, square in enumerate(squares) if square == "filled"]
    seen = Seen({", ".join(crossed or filled): 1.0} if crossed or filled else {})
    ticked = [cut for cut, square in zip(cuts, squares, strict=True) if square == "crossed"]
    if "unclear" in squares:
        seen.doubt = UNCLEAR_TICK
    elif filled and not crossed:
        seen.doubt = "A square is filled and none is crossed: it may be chosen or taken back."
    elif len(crossed) > 1 and not multiple:
        seen.doubt = "More than one square is crossed."
    elif any(cut.has_writing_beside(4 * SCALE, 2.2 * SCALE, ticked) for cut in cuts):
        seen.doubt = BESIDE
    return seen
