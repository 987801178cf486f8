"""The review list, one item at a time, with the evidence and the marks that each choice gives."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from examgen.errors import InputError
from examgen.grading.actions import subject_of
from examgen.grading.automatic import doubt_cause
from examgen.grading.marked import Marked
from examgen.grading.scripts import ASKS_ID, Found
from examgen.marking.marks import Doubt, add_points
from examgen.store.intake import ReviewItem, ReviewKind
from examgen.store.register import quoted
from examgen.web.desk.overview import SOURCES
from examgen.web.desk.shown import picture_of, show
from examgen.web.desk.visit import (
    as_seen,
    book,
    decision_on,
    desk_page,
    done,
    marks,
    naming,
    teacher,
)
from examgen.web.desk.wording import capitalised

pages = Blueprint("review", __name__)

TITLES: dict[ReviewKind, str] = {
    "file": "A file cannot be read",
    "cut": "Answers may have been cut short",
    "unfinished": "An attempt is still open",
    "low": "Hardly an answer is right",
    "table": "A fault in a table",
    "override": "An override cannot be applied",
    "rivals": "Two scripts for one student",
    "person": "Whose script is this?",
    "other-key": "Answers that fit another sheet",
    "missing": "Answers that never arrived",
    "scan": "What does this box say?",
    "unreadable": "An answer cannot be read",
    "doubt": "A slip, or a short cut?",
    "outdated": "A mark may be out of date",
    "shared-errors": "The same wrong numbers twice",
    "repeat": "The same answers twice",
}
"""In the order in which they are shown: what can change the later ones comes first."""
_RANKS = {kind: rank for rank, kind in enumerate(TITLES)}
_KEEP = {
    "cut": "Mark the answers as they stand",
    "unfinished": "Go without the answers that the report lacks",
    "low": "The marks are true",
    "unreadable": "It cannot be read, and earns nothing",
    "missing": "Count them as not answered",
    "outdated": "The mark still holds",
    "other-key": "Mark it against its own sheet",
    "person": "The name is right",
}


@dataclass(frozen=True)
class Choice:
    label: str
    action: str
    values: dict[str, Any] = field(default_factory=dict)
    total: Fraction | None = None
    """The script's total if this is chosen."""
    detail: str = ""


def waiting() -> list[tuple[ReviewItem, Marked | None]]:
    items = [(item, marked) for item, marked in marks().items.items() if item.kind != "open"]
    return sorted(items, key=lambda pair: _RANKS[pair[0].kind])


@pages.get("/review")
def item() -> str:
    items = waiting()
    if not items:
        return desk_page("review", item=None)
    ids = (n for n, (each, _) in enumerate(items) if each.id == request.args["item"])
    at = (
        next(ids, 0) if "item" in request.args else request.args.get("at", 0, type=int) % len(items)
    )
    this, marked = items[at]
    by_label = book().targets.by_label
    targets = [by_label[id] for id in this.part.split() if marked and id in by_label]
    ids_in_doubt = {part.label for each in targets for part in book().targets.parts_of(each)}
    sent = marked.found.submission if marked else None
    one = targets[0] if marked and len(targets) == 1 and this.kind != "rivals" else None
    return desk_page(
        "review",
        item=this,
        title=TITLES[this.kind],
        evidence=doubt.evidence if (doubt := _doubt(this, marked)) else capitalised(this.cause),
        at=at,
        count=len(items),
        marked=marked,
        choices=_choices(this, marked),
        problems=show(marked, {each.problem for each in targets}) if marked and targets else [],
        in_doubt=ids_in_doubt,
        one=one,
        decided=lambda kind: one and decision_on(subject_of(kind, marked, one.name)),
        rivals=[*marked.found.rivals, marked.found] if marked and this.kind == "rivals" else [],
        name_pictures=list(filter(None, (picture_of(sent, box) for box in ("name", "student")))),
        source_names=SOURCES,
    )


@pages.post("/review/settle")
def settle() -> ResponseReturnValue:
    found = (pair for pair in waiting() if pair[0].id == request.form.get("item"))
    if not (pair := next(found, None)):
        raise InputError("this item was settled or changed meanwhile. Reload to see the next one.")
    this, marked = pair
    doubt, choice = _doubt(this, marked), request.form.get("reading")
    reading = (doubt.other if choice == "other" else doubt.applied) if doubt else None
    return done(teacher().settle(this, marked, reading))


def _doubt(this: ReviewItem, marked: Marked | None) -> Doubt | None:
    doubts = marked.automatic.mark.doubts if marked else []
    return next((doubt for doubt in doubts if doubt_cause(doubt) == this.cause), None)


def _choices(this: ReviewItem, marked: Marked | None) -> list[Choice]:
    settle_at, total = url_for(".settle"), marked.corrected.points if marked else None
    if marked and (doubt := _doubt(this, marked)):
        rest = marked.corrected.points - add_points(
            mark.points for mark in marked.sheet.parts if mark.id in doubt.parts
        )
        return [
            Choice(
                capitalised(reading.account),
                settle_at,
                {"item": this.id, "reading": name},
                rest + reading.total,
                "as marked now" if name == "applied" else "",
            )
            for name, reading in (("applied", doubt.applied), ("other", doubt.other))
        ]
    if marked and this.kind == "rivals":
        return [_keeping(each, marked) for each in (*marked.found.rivals, marked.found)]
    if marked and this.kind == "scan" and (sent := marked.found.submission):
        part = book().targets.by_label[this.part]
        texts = [marked.found.answers.get(this.part, ""), *sent.readings.get(part.name, ())]
        return [
            Choice(
                f"It says {quoted(text)}" if text else "It is empty",
                url_for("desk.scripts.retype"),
                {**as_seen(marked), "part": this.part, "text": text},
                book().total_if(marked, marked.found, {this.part: text}),
            )
            for text in [*list(dict.fromkeys(filter(None, texts)))[:4], ""]
        ]
    if this.kind == "file" or this.cause == ASKS_ID:
        return []
    label = _KEEP.get(this.kind, "Leave the marks as they are")
    return [Choice(label, settle_at, {"item": this.id}, total)]


def _keeping(kept: Found, marked: Marked) -> Choice:
    """Under one code that restores it. Under two, it withdraws the other."""
    other = marked.found if kept is not marked.found else marked.found.rivals[-1]
    is_same = kept.sheet.code == other.sheet.code
    sent = (kept if is_same else other).submission
    return Choice(
        f"Count {kept.place}",
        url_for("desk.scripts.restore" if is_same else "desk.scripts.withdraw"),
        {**naming(marked), "submission": sent.id if sent else 0},
        book().total_if(marked, kept, {}),
        "as marked now" if kept is marked.found else "",
    )
