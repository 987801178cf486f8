"""Hand-in: from a sheet's code to its pages, for students and for assistants."""

import secrets
from dataclasses import replace
from typing import Any, NoReturn

from flask import Blueprint, Response, abort, g, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from examgen.exam.codes import is_well_formed, tidy_code
from examgen.language import Text, _
from examgen.store import schedule, submissions
from examgen.store.database import assistant_secret
from examgen.web.answers import reading_notes
from examgen.web.downloads import download, pdf_response
from examgen.web.guards import GuessBrake, form_token, is_token
from examgen.web.hand_in.passes import Passes, is_pass
from examgen.web.hand_in.visit import Visit
from examgen.web.pages import page
from examgen.web.served import Build

_OPENED = "opened"
"""The cookie of a browser that has found its sheet, and so need not queue with guessers."""
_WAS_LEFT = _("This sheet was closed in this browser. Type its code to open it.")


class _Door:
    """Finds the sheet that a code or a pass stands for."""

    def __init__(self, build: Build) -> None:
        self._build, self._brake = build, GuessBrake()
        self._passes = Passes(build.current().key)

    @property
    def passes(self) -> Passes:
        if self._passes.key is not g.sheets.key:
            self._passes = Passes(g.sheets.key)
        return self._passes

    def visit(self, shown: str, *, typed_now: bool = False) -> Visit:
        passes = self.passes
        if is_pass(shown):
            code = passes.code(shown) or _ask_for_code(_WAS_LEFT, 403)
        else:
            code = self._find(shown)
            if passes.was_left(code) and not (typed_now or g.assistant):
                _ask_for_code(_WAS_LEFT, 403)
        address = code if g.assistant else shown if is_pass(shown) else passes.issue(code)
        g.opened = form_token(code)
        return Visit(self._build, g.sheets, g.sheets.indices[code], address, passes.tag(code))

    def _find(self, typed: str) -> str:
        code = tidy_code(typed)
        missed = code not in g.sheets.indices
        proofs = request.cookies.get(_OPENED, ""), request.form.get("token", "")
        known = g.assistant or any(is_token(proof, code) for proof in proofs)
        too_many = not known and self._brake.wait(request.remote_addr or "", missed=missed)
        if missed:
            _ask_for_code(_why_unknown(code, too_many), 429 if too_many else 404, typed[:40])
        return code


def routes(build: Build) -> Blueprint:
    """The students' pages, and the same again for assistants under a secret address."""
    site, forms, door = Blueprint("site", __name__), Blueprint("forms", __name__), _Door(build)

    @site.before_app_request
    def open_build() -> None:
        build.requests += 1
        g.sheets = build.current()
        g.pages, g.exam, g.assistant = g.sheets.pages, g.sheets.key.exam, False

    @forms.url_value_preprocessor
    def take_secret(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.secret = (values or {}).pop("secret", None)

    @forms.url_defaults
    def keep_secret(endpoint: str, values: dict[str, Any]) -> None:
        if g.get("assistant"):
            values.setdefault("secret", g.secret)

    @forms.before_request
    def admit_assistant() -> None:
        if g.secret is not None:
            known = assistant_secret(build.folder)
            if not secrets.compare_digest(g.secret.encode(), known.encode()):
                abort(404)
            g.assistant = True

    @forms.after_request
    def remember_sheet(response: Response) -> Response:
        if "opened" in g:
            response.set_cookie(
                _OPENED, g.opened, httponly=True, samesite="Lax", secure=request.is_secure
            )
        return response

    @forms.route("/", methods=["GET", "POST"])
    def home() -> ResponseReturnValue:
        if typed := request.values.get("code"):
            return redirect(door.visit(typed, typed_now=request.method == "POST").link(), 303)
        shown = _progress(build) if g.assistant else {"window": schedule.window(build.folder)}
        return page("code", typed="", trouble=None, **shown)

    @forms.route("/s/<sheet>", methods=["GET", "POST"])
    def sheet(sheet: str) -> ResponseReturnValue:
        visit = door.visit(sheet)
        return visit.hand_in() if request.method == "POST" else visit.show()

    @forms.post("/s/<sheet>/read")
    def read(sheet: str) -> ResponseReturnValue:
        return reading_notes(door.visit(sheet).fields)

    @forms.post("/s/<sheet>/compare")
    def compare(sheet: str) -> ResponseReturnValue:
        return door.visit(sheet).compare()

    @forms.post("/s/<sheet>/ask")
    def ask(sheet: str) -> ResponseReturnValue:
        return abort(404) if g.assistant else door.visit(sheet).ask()

    @forms.get("/s/<sheet>/receipt")
    def receipt(sheet: str) -> ResponseReturnValue:
        visit = door.visit(sheet)
        if visit.stage == "released" or not visit.latest:
            return redirect(visit.link(), 303)
        return visit.receipt()

    @forms.post("/s/<sheet>/leave")
    def leave(sheet: str) -> ResponseReturnValue:
        visit = door.visit(sheet)
        response = make_response(redirect(url_for(".home", left=1), 303))
        door.passes.leave(visit.code, visit.address, response)
        return response

    @forms.post("/s/<sheet>/undo/<int:number>")
    def undo(sheet: str, number: int) -> ResponseReturnValue:
        """An assistant can take back what was keyed in, and nothing else."""
        visit = door.visit(sheet)
        keyed_in = [s.number for s in submissions.history(build.folder, visit.code) if s.keyed_in]
        if not (g.assistant and visit.may_submit and number in keyed_in):
            abort(404)
        submissions.withdraw(build.folder, visit.code, number, author="assistant")
        return redirect(url_for(".home", undone=visit.code), 303)

    @forms.get("/s/<sheet>/solution.pdf")
    def solution(sheet: str) -> ResponseReturnValue:
        visit = door.visit(sheet)
        if visit.stage != "released":
            abort(404)
        sitting = visit.sheets.sitting
        sitting = replace(sitting, problems=sitting.problems | build.revised(visit.sheets))
        if visit.result and visit.result.drawn:
            own = visit.sheets.as_drawn(sitting, visit.sheet, visit.result.drawn)
            return pdf_response(own, 0, "solution", solution=True)
        return pdf_response(sitting, visit.index, "solution", solution=True)

    @forms.get("/s/<sheet>/marked.pdf")
    def marked_pages(sheet: str) -> ResponseReturnValue:
        from examgen.scanning.returned import returned_script

        visit = door.visit(sheet)
        if not ((result := visit.result) and (scan := result.submission)):
            abort(404)
        language = visit.sheets.pages.language
        return download(
            "marked", lambda: returned_script(build.folder, scan, result.sheet, language)
        )

    site.register_blueprint(forms, name="student")
    site.register_blueprint(forms, name="assistant", url_prefix="/assist/<secret>")
    return site


def _progress(build: Build) -> dict[str, object]:
    """What an assistant has just done, and what remains."""
    sheets = {sheet.code: sheet for sheet in g.sheets.key.variants}
    received = submissions.received(build.folder)
    return {
        "saved": sheets.get(request.args.get("saved")),
        "number": request.args.get("number", type=int),
        "undone": sheets.get(request.args.get("undone")),
        "remaining": [sheet for code, sheet in sheets.items() if code not in received],
        "count": len(sheets),
    }


def _ask_for_code(trouble: Text, status: int, typed: str = "") -> NoReturn:
    abort(make_response(page("code", typed=typed, trouble=trouble), status))


def _why_unknown(code: str, too_many: bool) -> Text:
    if too_many:
        return _("Too many wrong codes came from your network. Check yours and try again.")
    if is_well_formed(code):
        return _("No sheet of this exam has that code.")
    return _("That code has a typing error. Compare it with your sheet.")
