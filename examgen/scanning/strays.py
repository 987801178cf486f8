"""Finds writing away from every box, which may be the answer that an empty box lacks."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from examgen.scanning.boxes import SLACK, Seen, pixels
from examgen.scanning.ink import SCALE, Picture, ink_of
from examgen.scanning.prints import Place

ELSEWHERE = "It is empty, but the answer may be written elsewhere on the page."
ALL_ELSEWHERE = (
    "This problem has writing, but its boxes are empty. Type any other answers on the script."
)

_QUESTION = 14 * SCALE
"""How far above a box its question is."""
_MARGIN = 14 * SCALE
_TAILS = 4 * SCALE
"""What is this near a frame belongs to that box."""
_TILE = 30 * SCALE
_DARK = 50
_SHORTEST = 3 * SCALE


def with_strays(
    seen: Mapping[str, Seen],
    page: Picture,
    printed: Picture,
    places: Sequence[Place],
    kinds: Mapping[str, str],
) -> dict[str, Seen]:
    """An empty box is in doubt if its problem has other writing, and an essay may run on.

    Working is usual beside numbers, so it counts only if none of the problem's is filled in.
    """
    problems: dict[str, list[Place]] = {}
    for place in places:
        if number := re.match(r"\d+", place.id):
            problems.setdefault(number[0], []).append(place)
    found = dict(seen)
    for own in problems.values():
        empty = [p for p in own if not (seen[p.id].readings or seen[p.id].doubt)]
        wanted = {p: ELSEWHERE for p in empty if kinds.get(p.id) != "number"}
        if empty == own:
            wanted.setdefault(own[0], ALL_ELSEWHERE)
        wanted |= {p: seen[p.id].doubt for p in own if kinds.get(p.id) == "open" and p not in empty}
        for place, doubt in wanted.items():
            _, top, _, bottom = pixels(place.box)
            later = (pixels(other.box)[1] for other in places if other not in own)
            end = min((row for row in later if row > bottom), default=len(page) - _MARGIN)
            if lowest := _lowest_stroke(page, printed, places, max(top - _QUESTION, _MARGIN), end):
                found[place.id] = replace(seen[place.id], doubt=doubt, runs_to=lowest)
    return found


def _lowest_stroke(
    page: Picture, printed: Picture, places: Sequence[Place], top: int, end: int
) -> int:
    """The last of these rows that has handwriting away from the boxes, or 0."""
    rows, columns = slice(top - SLACK, end + SLACK), slice(0, printed.shape[1])
    ink = ink_of(page[rows, columns], 31)
    writing = (ink >= _DARK) & ~_printing(ink, np.invert(printed[rows]))
    for place in places:
        for left, high, right, low in map(pixels, place.ticks or [place.box]):
            start, stop = (max(row - rows.start, 0) for row in (high - _TAILS, low + _TAILS))
            writing[start:stop, left - _TAILS : right + _TAILS] = False
    inner = np.ascontiguousarray(writing[SLACK:-SLACK, _MARGIN:-_MARGIN]).view(np.uint8)
    blots = cv2.connectedComponentsWithStats(inner)[2][1:]
    strokes = blots[blots[:, 2:4].max(1) >= _SHORTEST]
    return top + int((strokes[:, 1] + strokes[:, 3]).max()) if len(strokes) else 0


def _printing(ink: Picture, printed: Picture) -> NDArray[np.bool_]:
    """Where the print lies in the scan. Paper curls, so each tile is fitted by itself."""
    padded = np.pad(ink, SLACK)
    moved = np.zeros_like(padded)
    offsets = np.arange(-SLACK, SLACK + 1)
    nearness = 1 - 0.002 * np.hypot(*np.meshgrid(offsets, offsets))
    for top, left in itertools.product(*(range(0, side, _TILE) for side in printed.shape)):
        tile = printed[top : top + _TILE, left : left + _TILE]
        height, width = tile.shape
        if (dark := tile > 40).any():
            around = padded[top : top + height + 2 * SLACK, left : left + width + 2 * SLACK]
            fit = cv2.matchTemplate(around, tile, cv2.TM_CCORR) * nearness
            y, x = np.add(np.unravel_index(fit.argmax(), fit.shape), (top, left))
            moved[y : y + height, x : x + width] |= dark
    return np.asarray(cv2.dilate(moved, np.ones((9, 9), np.uint8))[SLACK:-SLACK, SLACK:-SLACK] > 0)
