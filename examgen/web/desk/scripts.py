"""One script beside its solution, its history, and all that can be changed in it."""

from flask import Blueprint, Response, abort, g, request, url_for
from flask.typing import ResponseReturnValue

from examgen.errors import InputError
from examgen.grading.actions import subject_of
from examgen.grading.marked import Marked
from examgen.grading.results import grade_at
from examgen.marking.marks import add_points
from examgen.store import submissions
from examgen.store.decisions import Decision, Kind
from examgen.store.key import Sheet
from examgen.store.register import loosely, owner
from examgen.store.submissions import Submission
from examgen.web.desk.overview import SOURCES, STATES, rows, state_of
from examgen.web.desk.shown import picture_of, sheet_of, show
from examgen.web.desk.visit import (
    author,
    book,
    desk_page,
    done,
    marks,
    naming,
    seen,
    set_points,
    target,
    teacher,
    whose,
)

pages = Blueprint("scripts", __name__)


@pages.get("/script")
def script() -> str:
    this = whose()
    sheet, marked = sheet_of(this), this if isinstance(this, Marked) else None
    if not marked:  # it may have been given a name
        sheet = next((each for each in marks().absent if each.code == sheet.code), sheet)
    sent = marked.found.submission if marked else None
    records, built = book().records, book().sheets.get(sheet.code)
    standing = records.about(sheet.code)
    decisions = [records.decisions[id] for id in reversed(records.by_code.get(sheet.code, []))]
    if "of" in (named := naming(this)):
        decisions = [each for each in decisions if each.subject.student in ("", named["of"])]

    def decided(kind: Kind, label: str) -> Decision | None:
        return standing.get(subject_of(kind, this, target(label).name))

    final = marked and not marked.provisional
    return desk_page(
        "script",
        this=this,
        sheet=sheet,
        marked=marked,
        state=state_of(marked) if marked else _state_without_marks(sheet),
        state_names=STATES,
        source_names=SOURCES,
        grade=grade_at(marked.corrected.percent, marks().grades) if marked and final else None,
        problems=show(this),
        add=add_points,
        decided=decided,
        versions=_versions(this),
        decisions=decisions,
        can_name=bool(built and not built.student),
        name_pictures=list(filter(None, (picture_of(sent, box) for box in ("name", "student")))),
    )


@pages.get("/script/step")
def step() -> ResponseReturnValue:
    """To the next or previous script in the list of sheets."""
    this, everyone = sheet_of(whose()), [row for row in rows() if row.sheet.code]
    at = next((n for n, row in enumerate(everyone) if row.sheet.code == this.code), 0)
    at = next((n for n, row in enumerate(everyone) if row.sheet is this), at)
    row = everyone[(at + request.args.get("by", 1, type=int)) % len(everyone)]
    return done(then=url_for(".script", **naming(row.marked or row.sheet)))


@pages.get("/script/version/<int:submission>")
def version(submission: int) -> str:
    """One stored version's answers, beside those that count."""
    this, sent = whose(), _submission(submission)
    found = book().gatherer.found(sent) or abort(404)
    (automatic,) = book().automatic([(found, {})])
    counted = this.found.answers if isinstance(this, Marked) else {}
    return desk_page(
        "version",
        this=this,
        sheet=sheet_of(this),
        sent=sent,
        automatic=automatic,
        counted=counted,
        source_names=SOURCES,
    )


@pages.post("/points")
def points() -> ResponseReturnValue:
    """For one script or, without a sheet, for the class."""
    form, script = request.form, whose() if request.form.get("sheet") else None
    typed = form.get("preset") or form.get("points", "").strip()
    if "bonus" in form and typed[:1] in tuple("0123456789.,"):
        typed = f"+{typed}"
    return done(set_points(script, target(), typed, form.get("comment", "")))


@pages.post("/retype")
def retype() -> ResponseReturnValue:
    return done(teacher().retype(whose(), target(), request.form.get("text", ""), after=seen()))


@pages.post("/name")
def name() -> ResponseReturnValue:
    form = request.form
    return done(teacher().name(whose(), form.get("student", ""), form.get("name", "")))


@pages.post("/withdraw")
def withdraw() -> ResponseReturnValue:
    """One version, or all of a script's."""
    if (one := request.form.get("submission", type=int)) is not None:
        chosen = [_submission(one)]
    else:
        chosen = [sent for sent, _ in _versions(whose())]
    if not chosen:
        raise InputError("this sheet has no submission.")
    numbers = [sent.number for sent in chosen if sent.code == chosen[0].code]
    return done(submissions.withdraw(g.build.folder, chosen[0].code, *numbers, author=author()))


@pages.post("/restore")
def restore() -> ResponseReturnValue:
    sent = _submission(request.form.get("submission", 0, type=int))
    among = [other.number for other, _ in _versions(whose()) if other.code == sent.code]
    folder = g.build.folder
    return done(submissions.restore(folder, sent.code, sent.number, among=among, author=author()))


@pages.get("/picture/<int:submission>/<box>")
def picture(submission: int, box: str) -> Response:
    from examgen.scanning.pictures import box_picture, page_picture

    sent = _submission(submission)
    g.held.close()  # nobody should wait for a picture to be cut out
    cut = page_picture if "page" in request.args else box_picture
    data = cut(g.build.folder, sent, box) or abort(404)
    return Response(data, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


def _submission(id: int) -> Submission:
    marks()
    return book().records.submissions.get(id) or abort(404)


def _state_without_marks(sheet: Sheet) -> str:
    if owner(sheet) in map(owner, marks().waiting):
        return "review"
    return "absent" if sheet.student else "unused"


def _versions(script: Marked | Sheet) -> list[tuple[Submission, str]]:
    """Newest first, each with its standing. On a shared sheet, only this student's."""
    records, code = book().records, sheet_of(script).code
    out, found = records.withdrawn(code), script.found if isinstance(script, Marked) else None
    standing = {
        each.submission.id: "rival" for each in (found.rivals if found else ()) if each.submission
    }
    if found and found.submission:
        standing[found.submission.id] = "counts"
    others = {m.found.given_id for m in marks().by_code.get(code, []) if m is not script}
    others -= {found.given_id if found else ""}
    return [
        (sent, "withdrawn" if sent.number in out else standing.get(sent.id, "replaced"))
        for sent in reversed(records.versions.get(code, []))
        if loosely(sent.student) not in others
    ]
