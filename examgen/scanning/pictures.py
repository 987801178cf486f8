"""Pictures of scanned boxes and pages, as JPEG, for the desk."""

from pathlib import Path

import cv2
import numpy as np

from examgen.scanning.ink import SCALE, Picture
from examgen.scanning.pile import Pile
from examgen.scanning.prints import PIXELS, Place, open_prints
from examgen.store.submissions import Submission

_QUALITY = 80
_ABOVE = 12 * SCALE
_OUTLINE = (200, 90, 20)


def jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()


def stored_picture(pile: Pile, page_id: str) -> Picture | None:
    try:
        data = np.fromfile(pile.picture(page_id), np.uint8)
    except OSError:
        return None
    picture = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if len(data) else None
    return None if picture is None else np.asarray(picture)


def box_picture(folder: Path, submission: Submission, part_id: str) -> bytes | None:
    """The box with room for a correction beside it, and any writing that may be its answer.

    `part_id` may be "student" or "name".
    """
    if not (found := _outlined(folder, submission, part_id)):
        return None
    page, place = found
    x, y, width, height = (round(side * PIXELS) for side in place.box)
    before, after = (12, 70) if place.ticks else (36, 36) if width < 80 * SCALE else (4, 4)
    left, top = x - before * SCALE, y - _ABOVE
    size = width + (before + after) * SCALE, height + 2 * _ABOVE
    if last := submission.extra.get("runs_to", {}).get(part_id):
        left, top = 0, top - _ABOVE // 2
        size = page.shape[1], max(last, y + height) + _ABOVE // 2 - top
    shift = np.array([[1.0, 0, -left], [0, 1, -top]])
    return jpeg(np.asarray(cv2.warpAffine(page, shift, size, borderValue=(255, 255, 255))))


def page_picture(folder: Path, submission: Submission, part_id: str) -> bytes | None:
    """The whole page on which the box lies."""
    found = _outlined(folder, submission, part_id)
    return jpeg(found[0]) if found else None


def _outlined(folder: Path, submission: Submission, part_id: str) -> tuple[Picture, Place] | None:
    if submission.source != "scan":
        return None
    printed = open_prints(folder).get(submission.extra.get("printing", 0))
    for place in printed.places(submission.code) if printed else ():
        page_id = submission.extra["pages"].get(str(place.page))
        if place.id == part_id and page_id:
            if (grey := stored_picture(Pile(folder), page_id)) is None:
                return None
            page = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
            corners = (np.reshape(place.box, (2, 2)).cumsum(0) * PIXELS).astype(int)
            tinted = page.copy()
            cv2.rectangle(tinted, corners[0] - SCALE, corners[1] + SCALE, _OUTLINE, 3)
            # Half clear, so that it hides no stroke.
            return np.asarray(cv2.addWeighted(page, 0.6, tinted, 0.4, 0)), place
    return None
