"""One request for one sheet: its form, its receipt and, once released, its marks.

A form says which submission it started from. What was typed but is not stored is never dropped
and never put in place of stored answers: the pages show it beside them, as unsent.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from examgen.errors import InputError
from examgen.language import Text, _
from examgen.marking.judging import is_blank
from examgen.rendering.explanations import Explanation
from examgen.store import queries, schedule, submissions
from examgen.store.submissions import ILLEGIBLE, ConflictError, Submission
from examgen.web.answers import posted_answers, readings, scores
from examgen.web.pages import page
from examgen.web.served import Build, Result, Sheets
from examgen.web.views import ProblemView, all_fields

_IDENTITY = ("name", "student")


@dataclass(frozen=True)
class Refusal:
    reason: Text
    status: int
    anyway: Text | None = None
    """The button that hands in all the same."""


_UNREADABLE = Refusal(
    _("Not handed in yet: the highlighted answers cannot be read. Correct them first."),
    422,
    _("Hand in with the unreadable answers"),
)
_EMPTY = Refusal(
    _("Not handed in yet: every box is empty. Is that what you want to hand in?"),
    422,
    _("Hand in an empty sheet"),
)
_EMPTY_PAPER = Refusal(
    _("Not saved yet: an empty sheet gets 0 points. If the student was absent, save nothing."),
    422,
    _("Save an empty sheet"),
)
_CONFLICT = Refusal(
    _("Not handed in: this sheet was saved from another tab or device after you opened it."), 409
)
_CHANGED = Refusal(_("Not handed in yet: your sheet was changed. Check it and hand in again."), 409)
_TOO_LATE = Refusal(_("Not handed in: hand-in has closed. Show this page to your teacher."), 409)
_NOT_STORED = Refusal(_("Not handed in: the server could not save your answers. Try again."), 503)
_QUERY_REFUSALS = {
    "query-length": _(
        "Write your question in at most %(count)s characters.", count=str(queries.MAX_QUERY_LENGTH)
    ),
    "too-many-queries": _("You cannot ask any more questions here. Speak to your teacher."),
}
_NOT_ASKED = _("Your question was not sent. Try again later.")


@dataclass
class Visit:
    build: Build
    sheets: Sheets
    index: int
    address: str
    """What stands for the sheet in links: a student's pass, or for assistants the code."""
    tag: str

    def __post_init__(self) -> None:
        self.folder, self.sheet = self.build.folder, self.sheets.key.variants[self.index]
        self.code = self.sheet.code
        self.asks_identity = not self.sheet.student
        self.problems = self.sheets.problems(self.index)
        self.fields = all_fields(self.problems)
        worksheets = self.sheets.key.worksheets
        self.layout = " ".join(sorted(worksheets[p.number - 1].fingerprint for p in self.problems))

    @cached_property
    def stage(self) -> schedule.Stage:
        return schedule.sheet_stage(self.folder, self.sheets.key, self.sheet)

    @cached_property
    def window(self) -> schedule.Window:
        return schedule.window(self.folder, self.code)

    @cached_property
    def latest(self) -> Submission | None:
        return submissions.latest(self.folder, self.code)

    @cached_property
    def result(self) -> Result | None:
        return self.build.result(self.sheet) if self.stage == "released" else None

    @cached_property
    def sources(self) -> dict[int, int]:
        """By number, the index of the sheet that has the variant which the student worked on."""
        if self.result and self.result.drawn:
            return {number: self.sheets.indices[code] for number, code in self.result.drawn.items()}
        return {problem.number: self.index for problem in self.problems}

    @cached_property
    def worked_on(self) -> list[ProblemView]:
        if not (self.result and self.result.drawn):
            return self.problems
        return [self.sheets.problem(index, number) for number, index in self.sources.items()]

    @property
    def stored(self) -> dict[str, str]:
        return self._values(self.latest)

    @property
    def may_submit(self) -> bool:
        return self.stage == "open" or (self.stage == "closed" and g.assistant)

    def link(self, endpoint: str = "sheet", **query: Any) -> str:
        return url_for(f".{endpoint}", sheet=self.address, **query)

    def show(self, unsent: Mapping[str, str] | None = None) -> str:
        """The page that suits the stage."""
        if self.may_submit and g.assistant and "another" in request.args:
            return self._form({}, another=True)
        if self.may_submit:
            return self._form(self.stored, unsent=unsent)
        return self._results(unsent) if self.stage == "released" else self.receipt(unsent)

    def receipt(self, unsent: Mapping[str, str] | None = None) -> str:
        return self._page("receipt", self.stored, unsent)

    def hand_in(self) -> ResponseReturnValue:
        values, base = self._posted(), request.form.get("base", 0, type=int)
        another = g.assistant and "another" in request.form
        if self.latest and self.latest.number != base and self.stored == values:
            return self._confirm(self.latest, beside=False)  # sent twice, as after a lost reply
        if not self.may_submit and self.window.is_early:
            return self.receipt(), 409  # the form would show the questions
        if not (refusal := self._refusal(values)):
            try:
                stored = submissions.submit(
                    self.folder,
                    self.code,
                    {field.name: values[field.name] for field in self.fields},
                    keyed_in=g.assistant,
                    started_from=base,
                    rival=another,
                    name=values.get("name", ""),
                    student=values.get("student", ""),
                )
                return self._confirm(stored, bool(self.latest) and stored.line == stored.number)
            except ConflictError as conflict:
                self.latest = conflict.latest
                unsent = self._unsent(values, base)
                return self._form(self.stored, _CONFLICT, unsent), _CONFLICT.status
            except submissions.ClosedError:
                refusal = _TOO_LATE
            except InputError as error:
                current_app.logger.error("%s", error)
                refusal = _NOT_STORED
        return self._form(values, refusal, base=base, another=another), refusal.status

    def compare(self) -> ResponseReturnValue:
        """Shows a browser's draft beside what is stored. No content says that all of it is."""
        values, base = self._posted(), request.form.get("base", 0, type=int)
        if not (unsent := self._unsent(values, base)):
            return "", 204
        if not self.may_submit and self.window.is_early:
            return "", 409
        if self.may_submit and base == (self.latest.number if self.latest else 0):
            return self._form(self.stored)  # which takes the draft up
        return self.receipt(unsent) if request.form.get("page") == "receipt" else self.show(unsent)

    def ask(self) -> ResponseReturnValue:
        fields = all_fields(self.worked_on)
        field = next((f for f in fields if f.name == request.form.get("part")), None)
        if self.stage != "released" or not field:
            return redirect(self.link(), 303)
        text = request.form.get("text", "").replace("\r\n", "\n")
        try:
            queries.ask(self.folder, self.code, field.name, text)
        except InputError as error:
            reason = _QUERY_REFUSALS.get(error.code, _NOT_ASKED)
            return self._results(None, {"field": field, "text": text, "reason": reason}), 422
        return redirect(self.link(_anchor=f"part-{field.id}"), 303)

    def _posted(self) -> dict[str, str]:
        identity = {name: " ".join(request.form.get(name, "").split()) for name in _IDENTITY}
        return posted_answers(self.fields) | (identity if self.asks_identity else {})

    def _values(self, submission: Submission | None) -> dict[str, str]:
        """As its form would post them."""
        if not submission:
            return {}
        identity = {"name": submission.name, "student": submission.student}
        answers = {field.name: submission.answers.get(field.name, "") for field in self.fields}
        return answers | (identity if self.asks_identity else {})

    def _unsent(self, values: Mapping[str, str], base: int) -> dict[str, str]:
        """What was changed since the submission `base`, and is not what counts now."""
        history = submissions.history(self.folder, self.code)
        started = next((each for each in history if each.number == base), None)
        # After a withdrawal, the answers that were left as they were are not stored either.
        earlier = self._values(started if self.latest and self.latest.number >= base else None)
        stored = self.stored
        return {
            name: text
            for name, text in values.items()
            if text not in (earlier.get(name, ""), stored.get(name, ""))
        }

    def _refusal(self, values: Mapping[str, str]) -> Refusal | None:
        # A post without any box of this sheet must not replace earlier answers with blanks.
        boxes = any(field.name in request.form for field in self.fields)
        if request.form.get("layout", self.layout if boxes else None) != self.layout:
            return _CHANGED
        if not self.may_submit:
            return _TOO_LATE
        if all(is_blank(values[field.name]) for field in self.fields):
            confirmed = request.form.get("anyway") == "empty"
            return None if confirmed else _EMPTY_PAPER if g.assistant else _EMPTY
        unreadable = any(each.unreadable for each in readings(self.fields, values).values())
        confirmed = request.form.get("anyway", "empty") != "empty"
        return _UNREADABLE if unreadable and not confirmed else None

    def _confirm(self, stored: Submission, beside: bool) -> ResponseReturnValue:
        if g.assistant:
            link = url_for(".home", saved=self.code, number=stored.number, beside=beside or None)
        else:
            link = self.link("receipt")
        if "scripted" in request.form:
            return {"stored": stored.number, "next": link}
        return redirect(link, 303)

    def _page(
        self, name: str, values: Mapping[str, str], unsent: Mapping[str, str] | None, **context: Any
    ) -> str:
        return page(
            name,
            visit=self,
            problems=self.worked_on,
            answers=values,
            readings=readings(all_fields(self.worked_on), values),
            unsent=unsent or {},
            **context,
        )

    def _form(
        self,
        values: Mapping[str, str],
        refusal: Refusal | None = None,
        unsent: Mapping[str, str] | None = None,
        base: int | None = None,
        another: bool = False,
    ) -> str:
        return self._page(
            "hand_in",
            values,
            unsent,
            base=(self.latest.number if self.latest else 0) if base is None else base,
            refusal=refusal,
            is_empty=refusal in (_EMPTY, _EMPTY_PAPER),
            another=another,
            illegible=ILLEGIBLE,
        )

    def _results(
        self, unsent: Mapping[str, str] | None, refused: Mapping[str, object] | None = None
    ) -> str:
        result, revised, sheets = self.result, self.build.revised(self.sheets), self.sheets
        typed, explanations = dict[str, str](), dict[str, Explanation]()
        for number, marks in result.sheet.problems.items() if result else ():
            typed |= {mark.id: mark.typed for mark in marks}
            # Canvas asks only one part of a problem.
            asked = [m for m in marks if m.max_points or m.overridden or m.verdict != "blank"]
            explanations |= sheets.explanations(self.sources[number], {number: asked})
        return self._page(
            "results",
            {field.name: typed.get(field.id, "") for field in all_fields(self.worked_on)},
            unsent,
            result=result,
            is_waiting=not result and self.build.is_waiting(self.sheet),
            scores=scores(result.sheet) if result else {},
            explanations=explanations,
            solutions={n: sheets.solution(index, n, revised) for n, index in self.sources.items()},
            queries=queries.queries(self.folder, self.code),
            query_length=queries.MAX_QUERY_LENGTH,
            refused=refused,
        )
