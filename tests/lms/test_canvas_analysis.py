from decimal import Decimal

import pytest
from support.canvas_reports import LEAD, Quiz
from support.classes import saved_rows
from support.lms_builds import awkward, every_type, stored, wrong_answer
from support.lms_readers import write_csv

import examgen
from examgen.api.grading import mark_folder
from examgen.errors import InputError
from examgen.store.sitting import Student


def right(part):
    return part.answer


def test_every_type_is_marked_out_of_the_points_that_canvas_showed(tmp_path):
    problems = [problem for problem in every_type() if problem["type"] != "open"]
    quiz, numbers = Quiz(tmp_path, *problems, count=2), range(1, len(problems) + 1)
    report = quiz.report(
        ("11", [quiz.cell(n, n, right) for n in numbers]),
        ("12", [quiz.cell(n, n + 1, wrong_answer) for n in numbers]),
    )
    sheets = {
        sheet.variant.student: sheet
        for sheet in examgen.grade(tmp_path, report, pdf="none").students
    }
    good, bad = sheets["11"], sheets["12"]
    assert good.points == good.max_points == bad.max_points == 10 * len(problems)
    assert not good.provisional
    assert not any(mark.verdict == "correct" and mark.key.kind != "number" for mark in bad.parts)
    assert bad.points < bad.max_points / 5
    assert f"Ana 11,11,,,NN,{good.points}" in (tmp_path / "results/canvas-import.csv").read_text()


def test_a_wrong_answer_is_diagnosed_and_stays_so_in_the_store(tmp_path):
    quiz = Quiz(tmp_path, awkward(tmp_path, given={"a": 5}))
    quiz.mark(("11", [quiz.cell(1, 0, lambda part: "-0.7143")]))
    [sheet] = mark_folder(tmp_path).students
    assert (sheet.parts[0].mistakes, sheet.parts[0].max_points) == (["sign"], 10)
    assert sheet.max_points == 10


def test_a_scaled_answer_is_scaled_back(tmp_path):
    quiz = Quiz(tmp_path, awkward(tmp_path, ask=["small"], given={"a": 21}), decimals=7)
    item, text = quiz.cell(1, 0, right)
    assert Decimal(text) > Decimal("0.01")
    assert [sheet.points for sheet in quiz.mark(("11", [(item, text)])).students] == [10]


def test_a_list_that_is_left_empty_does_not_shift_the_next(tmp_path):
    quiz = Quiz(tmp_path, awkward(tmp_path, ask=["pick", "ticks"]))
    cell = quiz.cell(1, 0, lambda part: "" if part.name == "pick" else part.answer)
    [sheet] = quiz.mark(("11", [cell])).students
    assert [mark.verdict for mark in sheet.parts] == ["blank", "correct"]


def test_what_cannot_be_read_for_sure_goes_to_the_teacher(tmp_path):
    quiz = Quiz(tmp_path, awkward(tmp_path, ask=["slope", "why"]), {"type": "lipschitz"})
    cells = [(quiz.groups[0][0], "The slope is 5x."), (quiz.groups[1][0], "1,250")]
    causes = str([item.cause for item in quiz.mark(("11", cells)).review])
    assert "not labelled by part" in causes and "Canvas gave points" in causes


@pytest.mark.parametrize(
    ("ask", "beyond", "listed"),
    [("third", -0.00001, False), ("third", 0.0001, True), ("pick", 0, True)],
)
def test_what_canvas_paid_for_is_never_quietly_wrong(tmp_path, ask, beyond, listed):
    quiz = Quiz(tmp_path, awkward(tmp_path, ask=[ask], given={"a": 5}))
    cell = quiz.cell(1, 0, lambda p: "A" if p.options else f"{p.value + p.tolerance + beyond:.5f}")
    grading = quiz.mark(("11", [cell]), paid=[cell[1]])
    assert [(s.points < 10, s.provisional) for s in grading.students] == [(listed, listed)]
    assert ("Canvas gave points" in str(grading.review)) == listed


def test_students_are_matched_to_the_roster_by_canvas_s_id_and_no_other(tmp_path):
    roster = [
        Student("kos", "Ana Kos", {"Student": "Kos, Ana", "ID": "11", "Section": "NN"}),
        Student("12", "Bor Zor", {"ID number": "12"}),
    ]
    quiz = Quiz(tmp_path, {"type": "lipschitz"}, students=roster)
    grading = quiz.mark(("11", [quiz.cell(1, 1, right)]))
    assert [(sheet.variant.student, sheet.points) for sheet in grading.students] == [("kos", 10)]
    assert [student.student for student in grading.absent] == ["12"]


def test_the_latest_attempt_is_marked(tmp_path):
    quiz = Quiz(tmp_path, {"type": "lipschitz"})
    attempts = [("11", [quiz.cell(1, 0, answer)]) for answer in (right, wrong_answer)]
    assert [(s.points, s.provisional) for s in quiz.mark(*attempts).students] == [(10, True)]


def test_a_changed_report_is_read_or_refused_with_the_cause(tmp_path):
    quiz = Quiz(tmp_path, {"type": "lipschitz"}, {"type": "backprop"})
    path = quiz.report(("11", [quiz.cell(number, 0, right) for number in (1, 2)]))
    rows = saved_rows(path)
    mean = ["Mean", *[""] * 8, "5.0", "", "5.0"]
    for changed in ([*rows, mean, ["```"]], [row[8:] + row[:8] for row in rows]):
        grading = mark_folder(tmp_path, write_csv(path, changed))
        assert [sheet.points for sheet in grading.students] == [20]
        assert not (grading.review or grading.absent)
    for changed, cause in ((rows[:1], "no attempt"), ([r[::-1] for r in rows], "by its points")):
        with pytest.raises(InputError, match=cause):
            mark_folder(tmp_path, write_csv(path, changed))


def test_a_quiz_without_labels_is_refused(tmp_path):
    stored(tmp_path, {"type": "lipschitz"})
    rows = [[*LEAD, "7: What?", "1.0", "score"], ["Ana", "1", *[""] * 6, "2", "1.0", "1.0"]]
    with pytest.raises(InputError, match="variant's label"):
        mark_folder(tmp_path, write_csv(tmp_path / "a.csv", rows))


def test_a_row_that_lacks_a_question_is_not_quietly_marked_out_of_less(tmp_path):
    quiz = Quiz(tmp_path, {"type": "lipschitz"}, {"type": "backprop"})
    cells = [quiz.cell(number, 0, right) for number in (1, 2)]
    sheets = quiz.mark(("11", cells), ("12", cells[:1])).students
    assert {s.variant.student: s.provisional for s in sheets} == {"11": False, "12": True}
