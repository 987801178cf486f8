"""A script's problems as its student saw them, with the marks explained."""

from collections.abc import Collection
from dataclasses import dataclass

from flask import g, url_for
from markupsafe import Markup

from examgen.grading.marked import Marked
from examgen.rendering.explanations import Explanation
from examgen.store.key import Sheet
from examgen.store.submissions import Submission
from examgen.web.views import Field, ProblemView


@dataclass(frozen=True)
class ShownPart:
    field: Field
    explanation: Explanation | None
    """None on a sheet without a script."""
    picture: str | None
    """The address of the scanned box."""


@dataclass(frozen=True)
class ShownProblem:
    view: ProblemView
    solution: list[Markup]
    parts: list[ShownPart]


def sheet_of(script: Marked | Sheet) -> Sheet:
    return script.found.sheet if isinstance(script, Marked) else script


def show(script: Marked | Sheet, numbers: Collection[int] | None = None) -> list[ShownProblem]:
    sheet, marked = sheet_of(script), script if isinstance(script, Marked) else None
    sent = marked.found.submission if marked else None
    drawn = marked.found.drawn if marked else {}
    problems, revised = [], g.build.revised(g.sheets)
    for number in (p.number for p in sheet.problems if numbers is None or p.number in numbers):
        index = g.sheets.indices[drawn.get(number, sheet.code)]
        view = g.sheets.problem(index, number)
        marks = {number: marked.sheet.problems[number]} if marked else {}
        explained = g.sheets.explanations(index, marks)
        parts = [ShownPart(f, explained.get(f.id), picture_of(sent, f.id)) for f in view.fields]
        problems.append(ShownProblem(view, g.sheets.solution(index, number, revised), parts))
    return problems


def picture_of(sent: Submission | None, box: str) -> str | None:
    if not sent or sent.source != "scan":
        return None
    return url_for("desk.scripts.picture", submission=sent.id, box=box)
