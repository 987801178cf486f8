"""A quiz deals variants of any sheet, and each taker must still get their own feedback."""

import pytest
from support import canvas_reports, moodle_reports
from support.lms_builds import wrong_answer
from support.pages import squeezed, text_of
from support.web import SAME_SITE, words

from examgen.api.deciding import Desk
from examgen.api.grading import grade
from examgen.store.schedule import set_stage
from examgen.store.sitting import Student
from examgen.web import create_app
from examgen.web.desk.routes import path

PROBLEMS = [{"type": "neuron-update"}, {"type": "backprop"}]
ROSTER = [
    Student(id, name, {"ID number": id, "Email address": f"{name}@example.org"})
    for id, name in (("101", "kos"), ("102", "zor"), ("103", "mak"))
]


@pytest.fixture
def quiz(tmp_path):
    return moodle_reports.Quiz(tmp_path, *PROBLEMS, students=ROSTER)


def released(folder):
    set_stage(folder, "released")
    return create_app(folder).test_client()


def page(client, sheet):
    return words(client.get(f"/s/{sheet.code}", follow_redirects=True))


def answers(sheet, number):
    return [part.answer for part in sheet.problems[number - 1].parts]


def test_a_students_own_code_shows_the_variants_that_they_drew(quiz):
    kos, zor, mak = quiz.key.variants
    grading = quiz.mark(
        ("kos", [quiz.cells(1, 1), quiz.cells(2, 2)]),
        ("zor", [quiz.cells(1, 0, {"1a": "77.5"}), quiz.cells(2, 0)]),
    )
    listed = [(sheet.variant.student, sheet.variant.code) for sheet in grading.students]
    assert listed == [("101", kos.code), ("102", zor.code)]
    client = released(quiz.folder)
    shown = page(client, kos)
    assert "Points earned: 20 of 20" in shown and "77.5" not in shown
    assert zor.code not in shown and mak.code not in shown
    assert "77.5" in page(client, zor)
    assert "Nothing was handed in" in page(client, mak)
    (quiz.folder / "own.pdf").write_bytes(client.get(f"/s/{kos.code}/solution.pdf").data)
    solution = text_of(quiz.folder / "own.pdf").replace("−", "-")
    assert all(squeezed(x) in solution for x in answers(zor, 1)[-1:] + answers(mak, 2)[-1:])
    assert answers(kos, 2)[-1] not in solution and answers(kos, 2)[-1] not in shown
    assert kos.code in solution and zor.code not in solution


def test_a_query_reaches_the_teacher_beside_the_askers_own_answers(quiz):
    quiz.mark(("kos", [quiz.cells(1, 1, {"1a": "77.5"}), quiz.cells(2, 1)]))
    client, kos = released(quiz.folder), quiz.key.variants[0]
    field = f"{quiz.key.worksheets[0].fingerprint}.{kos.problems[0].parts[0].name}"
    client.post(f"/s/{kos.code}/ask", data={"part": field, "text": "Why?"}, headers=SAME_SITE)
    assert "You asked: Why?" in page(client, kos)
    assert "77.5" in client.get(f"{path(quiz.folder)}queries").text


@pytest.mark.parametrize("sheets", [{"students": ROSTER}, {"count": 3}])
def test_a_taker_without_a_sheet_is_under_nobodys_code(tmp_path, sheets):
    quiz = moodle_reports.Quiz(tmp_path, *PROBLEMS, **sheets)
    attempt = ("guest", [quiz.cells(1, 0, {"1a": "77.5"}), quiz.cells(2, 0)])
    [guest] = quiz.mark(attempt).students
    client = released(tmp_path)
    for sheet in quiz.key.variants:
        assert sheet.code not in guest.variant.code
        assert "77.5" not in page(client, sheet)
    assert client.get(f"/s/{guest.variant.code}").status_code == 404
    assert "77.5" in client.get(f"{path(tmp_path)}script?sheet={guest.variant.code}").text
    Desk(tmp_path).override("total", "3", code=guest.variant.code)
    grading = grade(tmp_path, quiz.report(attempt), pdf="none")
    assert [sheet.points for sheet in grading.students] == [3]


def test_an_attempt_that_waits_shows_no_solution_of_other_numbers(quiz):
    going = ["In progress", "2 May  4:02 PM", "-", "-", "-"]
    quiz.mark(("kos", [[quiz.cells(n, 1)[0], "-", "-"] for n in (1, 2)], going))
    client, kos = released(quiz.folder), quiz.key.variants[0]
    shown = page(client, kos)
    assert "your marks are not ready" in shown and "Solution" not in shown
    advice = words(client.get(f"{path(quiz.folder)}review"))
    assert "Close the quiz" in advice and "Correct the file" not in advice
    script = words(client.get(f"{path(quiz.folder)}script?sheet={kos.code}"))
    assert "To review" in script and "Absent" not in script


def test_a_canvas_taker_sees_only_the_part_that_was_asked(tmp_path):
    roster = [Student(id, "Ana", {"ID": id, "Section": "NN"}) for id in ("11", "12")]
    quiz = canvas_reports.Quiz(tmp_path, PROBLEMS[1], students=roster)
    cell = quiz.cell(1, 1, wrong_answer)
    quiz.mark(("11", [cell]))
    shown = page(released(tmp_path), quiz.key.variants[0])
    assert "0 of 10" in shown and cell[1] in shown and "not answered" not in shown


def test_canvas_s_number_for_a_guest_opens_no_page_of_the_student_with_that_id(tmp_path):
    quiz = canvas_reports.Quiz(tmp_path, PROBLEMS[0], students=ROSTER)
    grading = quiz.mark(("101", [quiz.cell(1, 0, lambda part: "77.5")]))
    assert [sheet.student for sheet in grading.absent] == ["101", "102", "103"]
    assert "77.5" not in page(released(tmp_path), quiz.key.variants[0])
