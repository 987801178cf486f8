"""Overrides for everyone, for problems and for totals, from a file and from Python."""

from fractions import Fraction

import openpyxl
import pytest
from support.classes import right, save
from support.desk import EXAM, Sat

import examgen
from examgen.api.grading import mark_folder
from examgen.errors import InputError
from examgen.grading.actions import Teacher
from examgen.grading.markbook import Markbook
from examgen.marking.marks import as_points

MARKED = "*,,2a,4"


@pytest.fixture
def sat(tmp_path):
    """Ana's numbers are right. Bor left them all empty."""
    sat = Sat(tmp_path)
    sat.hand_in(0, _2a="It overshoots.")
    sat.hand_in(1, **{f"_{part.id}": "" for part in sat.sheets[1].problems[0].parts})
    return sat


@pytest.mark.parametrize("route", ["file", "python"])
@pytest.mark.parametrize(
    ("rows", "ana", "bor", "most"),
    [
        ([("*", "1", "100%")], 14, 14, 14),
        ([("*", "1", "void")], 4, 4, 4),
        ([("*", "1", "void"), ("102", "1", "7")], 4, 4, 4),
        ([("*", "1", "100%"), ("102", "1", "2.5")], 14, 6.5, 14),
        ([("101", "1", "7"), ("102", "1", "7")], 11, 11, 14),
        ([("*", "total", "+1.5")], 15.5, 5.5, 14),
        ([("*", "total", "+1"), ("101", "total", "-50%")], 8, 5, 14),
        ([("102", "total", "-10")], 14, 0, 14),
        ([("101", "total", "9"), ("*", "total", "+1")], 10, 5, 14),
        ([("101", "total", "exactly 1.5"), ("102", "total", "Exactly 25%")], 1.5, 3.5, 14),
        ([("101", "total", "0"), ("102", "total", "50%")], 0, 7, 14),
        ([("*", "1", "VOID"), ("*", "Total.", "+25%")], 5, 5, 4),
    ],
)
def test_corrections(sat, route, rows, ana, bor, most):
    if route == "file":
        sat.override(MARKED, *(f",{','.join(row)}" for row in rows))
    else:
        desk = examgen.Desk(sat.folder)
        for student, part, points in [("*", "2a", 4), *rows]:
            desk.override(part, points, student=student)
    assert sat.totals() == {"101": (ana, most, True), "102": (bor, most, True)}


def test_a_void_part_leaves_the_marks_the_maximum_and_the_review_list(sat):
    sat.hand_in(2, _1a="0..3")
    sat.override(",*,2a,void", ",*,1a,void,Misprint")
    grading, rest = (
        mark_folder(sat.folder),
        10 - as_points(sat.sheets[0].problems[0].parts[0].points),
    )
    assert [(s.points, s.max_points) for s in grading.students[:2]] == [(rest, rest), (0, rest)]
    assert (grading.review, grading.void) == ([], {"1a", "2a"})
    assert grading.to_json()["students"][0]["parts"][0]["void"]
    assert "Misprint" in str(grading.students[0].parts[0].reason)


def test_a_problems_points_go_where_they_were_lost(sat):
    sat.hand_in(2, _1a="")
    sat.override(",103,1,9.9")
    first, *others = mark_folder(sat.folder).students[2].problems[1]
    assert (first.verdict, first.max_points - first.points) == ("partial", Fraction(1, 10))
    assert {mark.verdict for mark in others} == {"correct"}


@pytest.mark.parametrize(
    ("row", "cause", "held"),
    [
        (",101,9z,1", "no such part", ["101"]),
        (",101,total,void", "cannot be void", ["101"]),
        (",101,total,+99", "at most 14", ["101"]),
        (",101,total,+1,5", "comma", ["101"]),
        (",101,total,1", "dropped a plus", ["101"]),
        (",101,total,1.5", '"exactly 1.5"', ["101"]),
        (",101,total,10%", "'+10%", ["101"]),
        (",102,total,5", "dropped a plus", ["102"]),
        (",101,total,exactly -1", "from 0 to 14", ["101"]),
        (",*,total,1.5", "with its sign", ["101", "102"]),
        (",,1a,1", "neither a code", []),
    ],
)
def test_a_bad_row_holds_only_whom_it_may_mean(sat, row, cause, held):
    sat.override(MARKED, row)
    grading = mark_folder(sat.folder)
    assert [(item.row, cause in item.cause) for item in grading.review] == [(3, True)]
    assert [s.variant.student for s in grading.students if s.provisional] == held


def test_the_later_of_a_row_and_a_decision_counts_and_undo_brings_the_other_back(sat):
    desk = examgen.Desk(sat.folder)
    sat.override(",101,2a,1")
    decision = desk.override("2a", 2, student="101")
    assert sat.totals()["101"][0] == 12
    desk.undo(decision)
    assert sat.totals()["101"][0] == 11
    desk.override("2a", 2, student="101")
    sat.override(",101,2a,3")
    assert sat.totals()["101"][0] == 13
    assert [bool(each.undone) for each in examgen.decisions(sat.folder)] == [True, False]


def test_the_same_points_set_again_outrank_what_came_since(sat):
    desk = examgen.Desk(sat.folder)
    for student, points in (("101", 1), ("*", 4), ("101", 1)):
        desk.override("2a", points, student=student)
    assert sat.totals()["101"][0] == 11


@pytest.mark.parametrize("route", ["file", "python"])
def test_points_given_under_another_worth_are_flagged(sat, route):
    if route == "file":
        sat.override(",101,2a,4", ",102,2a,100%")
    else:
        for student, points in (("101", 4), ("102", "100%")):
            examgen.Desk(sat.folder).override("2a", points, student=student)
    sat.build(EXAM.replace("points = 4", "points = 8"))
    assert sat.totals() == {"101": (14, 18, False), "102": (8, 18, True)}
    assert "worth 4" in mark_folder(sat.folder).review[0].cause
    assert sat.totals(confirm=True)["101"] == sat.totals()["101"] == (14, 18, True)


def test_a_mark_for_an_answer_that_was_then_replaced_is_flagged(sat):
    examgen.Desk(sat.folder).override("2a", 1, student="101")
    sat.hand_in(0, _2a="It overshoots.", _1a="")
    assert sat.totals()["101"][2]
    sat.hand_in(0, _2a="A much better essay.")
    assert sat.totals()["101"] == (11, 14, False)


def test_an_accepted_answer_counts_for_all_who_gave_it(sat):
    last = sat.sheets[0].problems[0].parts[-1].id
    for index, typed in ((2, "77"), (3, "77,0"), (4, "78")):
        sat.hand_in(index, **{last: typed})
    sat.override(MARKED)
    examgen.Desk(sat.folder).accept(last, 77)
    assert [points == 14 for points, *_ in sat.totals().values()] == [
        True,
        False,
        True,
        True,
        False,
    ]


def test_answers_are_retyped_withdrawn_and_restored_from_python(sat):
    desk, first = examgen.Desk(sat.folder), sat.sheets[0].problems[0].parts[0]
    sat.hand_in(0, {"keyed_in": True}, _1a="?", _2a="It overshoots.")
    desk.withdraw(1, student="101")
    assert "the assistant could not read it" in " ".join(map(str, mark_folder(sat.folder).review))
    assert sat.totals()["101"][0] == 10 - as_points(first.points)
    desk.restore(1, code=sat.sheets[0].code)
    assert sat.totals()["101"][0] == 10
    desk.retype("1a", sat.sheets[1].problems[0].parts[0].answer, student="102")
    assert sat.totals()["102"][0] == as_points(first.points)
    with pytest.raises(InputError, match="one student"):
        desk.withdraw(1, student="*")


CHAIN = """
follow_through = 0.5
[[problem]]
type = "calculation"
text = 'Find them from $x = \\var{x}$.'
draw.x = { from = 1.01, to = 2.99, step = 0.01 }
steps = { a = "x * 1.7", b = "a * 1.3", c = "x * 2.9", d = "b * 1.1", e = "d + c" }
points = 10
"""


@pytest.mark.parametrize(
    ("changed", "share", "points"),
    [
        ({}, "100%", [2, 2, 2, 2, 2]),
        ({}, "50%", [1, 1, 2, 1, 1]),
        ({"b": ""}, "100%", [2, 0, 2, 2, 2]),
        # What also follows from an error of the student's own stays a follow-through.
        ({"c": "9.4321", "e": "19.6152"}, "100%", [2, 2, 0, 2, 1]),
        ({"d": "6.5432", "e": ""}, "100%", [2, 2, 2, 0, 0]),
    ],
)
def test_what_follows_from_an_accepted_answer_is_right_too(tmp_path, changed, share, points):
    sat = Sat(tmp_path, CHAIN, ["Ana"])
    c = sat.sheets[0].problems[0].parts[2].value
    typed = {"a": "7.1211", "b": "9.2574", "d": "10.1831", "e": f"{10.1831 + c:.4f}"} | changed
    sat.hand_in(0, **{f"_1{name}": text for name, text in typed.items()})
    desk = examgen.Desk(sat.folder)
    before, decision = sat.totals(), desk.accept("1a", "7.1211", share)
    assert [mark.points for mark in mark_folder(sat.folder).students[0].parts] == points
    desk.undo(decision)
    assert sat.totals() == before


def test_accepting_an_answer_lowers_nobodys_mark(tmp_path):
    sat = Sat(tmp_path, CHAIN, ["Ana"])
    sat.hand_in(0, _1a="7.1211", _1b="9.2574")
    examgen.Desk(sat.folder).accept("1b", "9.2574", "10%")
    assert mark_folder(sat.folder).students[0].parts[1].points == 1


def test_an_accepted_mistake_costs_nothing_in_any_part(tmp_path):
    sat = Sat(tmp_path, 'follow_through = 0.5\n[[problem]]\ntype = "backprop"', ["Ana"])
    parts = sat.sheets[0].problems[0].parts
    rate = sat.sheets[0].problems[0].given["rate"]
    changes = [part for part in parts if part.name.startswith("dw")]
    sat.hand_in(0, **{part.id: f"{part.value / rate:.6f}" for part in changes})
    book = Markbook(sat.folder, sat.key)
    (marked,) = book.marks().scripts
    first, second, *_ = (mark for mark in marked.sheet.parts if mark.points < mark.max_points)
    assert first.mistakes == second.mistakes == ["no-rate"]
    Teacher(book).accept(book.targets.find(first.id), {"mistake": "no-rate"})
    assert sat.totals() == {"101": (10, 10, True)}


@pytest.mark.parametrize(("shift", "kinds"), [(0, []), (1, ["low"])])
def test_choices_that_are_no_better_than_guesses_are_held(tmp_path, shift, kinds):
    choice = '[[problem]]\ntype = "choice"\ntext = "Q%d"\nright = ["w"]\nwrong = ["x", "y", "z"]\n'
    sat = Sat(tmp_path, "".join(choice % n for n in range(20)))
    for index in range(5):
        other = sat.sheets[index - shift]
        sat.hand_in(index, **{p.id: p.answer for q in other.problems for p in q.parts})
    assert [item.kind for item in mark_folder(sat.folder).review] == kinds


def test_points_under_an_open_questions_title_are_marks(sat):
    book = openpyxl.load_workbook(sat.folder / "answers.xlsx")
    column = len(book.active[1])
    for row, typed in ((2, "3,5"), (3, "9")):
        book.active.cell(row, column, typed)
    book.save(sat.folder / "answers.xlsx")
    assert sat.totals() == {"101": (13.5, 14, True), "102": (0, 14, False)}


@pytest.mark.parametrize(
    ("other", "points"), [({}, 14), ({"Timestamp": "today"}, 10), ({"2a": "An essay"}, 10)]
)
def test_a_number_that_a_student_typed_as_an_essay_is_no_mark(sat, other, points):
    rows = [right(sat.sheets[2], _2a="4"), right(sat.sheets[3]) | other]
    assert sat.totals(save(sat.home / "a.csv", rows))["103"][0] == points


@pytest.mark.parametrize(
    ("part", "points", "who", "cause"),
    [("2a", 5, "101", "from 0 to 4"), ("2a", 1, "999", "fits 0"), ("2a", 1, "", "fits 0")],
)
def test_python_refuses_what_it_cannot_apply(sat, part, points, who, cause):
    with pytest.raises(InputError, match=cause):
        examgen.Desk(sat.folder).override(part, points, student=who)
    assert examgen.decisions(sat.folder) == []
