"""At the edges of each range, a quiz system accepts just the numbers that examgen accepts."""

import re
from decimal import Decimal

import pytest
from support.lms_builds import MATRIX, every_type, stored, variants_of
from support.lms_qti import read_qti, submit
from support.lms_readers import read_canvas, read_moodle

from examgen.api.exporting import export
from examgen.marking.examiner import mark_scripts
from examgen.marking.marks import Script

NEARLY_ROUND = {
    "type": "calculation",
    "text": r"Let $x = \var{x}$.",
    "draw": {"x": [1, 2, 3]},
    "steps": {"above": "x / 4 + exp(-22)", "below": "x / 4 - exp(-22)"},
}


@pytest.fixture(scope="module", params=[2, 4, 6])
def build(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edges")
    problems = [*every_type(), MATRIX] if request.param == 4 else [{"type": "backprop"}, MATRIX]
    return folder, stored(folder, NEARLY_ROUND, *problems, count=1, decimals=request.param)


def edges(part, places):
    """The numbers with so many places just inside the range, and just outside."""
    unit = Decimal(1).scaleb(-places)
    ends = (Decimal(part.value + side * part.tolerance).quantize(unit) for side in (-1, 1))
    return sorted({f"{end + step * unit:f}" for end in ends for step in (-1, 0, 1)})


def variants(key):
    numbers = range(1, len(key.worksheets) + 1)
    return [pair for number in numbers for pair in variants_of(key, number)]


def boxes(key, problem):
    """A few of those that are judged by a range."""
    rules = key.worksheets[problem.number - 1].rules
    found = [p for p in problem.parts if p.kind == "number" and rules[p.name].valid is None]
    return found[:: max(len(found) // 2, 1)]


def disagreements(key, cases):
    """A case is a sheet, a problem, a part, the one number typed, and the system's verdict."""
    scripts = [Script(sheet, {part.id: typed}) for sheet, _, part, typed, _ in cases]
    assert {accepted for *_, accepted in cases} == {True, False}
    return [
        (problem.type, part.id, part.value, part.tolerance, typed, accepted)
        for (_, problem, part, typed, accepted), marked in zip(
            cases, mark_scripts(key, scripts), strict=True
        )
        for mark in marked.problems[problem.number]
        if mark.id == part.id and accepted != (mark.verdict == "correct")
    ]


def places_for(key, problem, part):
    is_count = key.worksheets[problem.number - 1].rules[part.name].count
    return [0] if is_count else [key.exam.decimals, key.exam.decimals + 1]


def test_canvas(build):
    folder, key = build
    items = [item for _, items in read_canvas(export(folder, "canvas").path)[1] for item in items]
    cases = []
    for (sheet, problem), item in zip(variants(key), items, strict=True):
        if item.kind == "numerical_question":
            id, power = re.search(r"\((\w+)(?: e(\d))?\)</small>", item.text).groups("0")
            [part] = (part for part in problem.parts if part.id == id)
            finest = [4 + int(power)] * (part.tolerance > 0)
            for places in {places_for(key, problem, part)[0], *finest}:
                for typed in edges(part, places):
                    accepted = item.score(Decimal(typed).scaleb(int(power))) == 100
                    cases.append((sheet, problem, part, typed, accepted))
    assert disagreements(key, cases) == []


def test_moodle(build):
    folder, key = build
    questions = read_moodle(export(folder, "moodle", solutions=True).path)
    cases = [
        (sheet, problem, part, typed, field.score(typed) == 1)
        for (sheet, problem), question in zip(variants(key), questions, strict=True)
        for part, field in zip(problem.parts, question.fields, strict=False)
        if part in boxes(key, problem)
        for places in places_for(key, problem, part)
        for typed in edges(part, places)
    ]
    assert disagreements(key, cases) == []


def test_qti(build):
    folder, key = build
    items = [item for items in read_qti(export(folder, "qti21").path)[1] for item in items]
    cases = [
        (sheet, problem, part, typed, submit(item, {part.id: typed})[0] > 0)
        for (sheet, problem), item in zip(variants(key), items, strict=True)
        for part in boxes(key, problem)
        for places in places_for(key, problem, part)
        for typed in edges(part, places)
    ]
    assert disagreements(key, cases) == []
