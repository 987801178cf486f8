import json
import os
import sys
from dataclasses import replace

import openpyxl
import pytest
from support.classes import NEURON, right, save, saved_rows, stored
from support.pages import text_of

import examgen
from examgen.api import grading as module
from examgen.api.grading import grade, mark_folder
from examgen.errors import InputError
from examgen.language import load_language
from examgen.marking.marks import Script
from examgen.store.intake import Intake, ScriptRow
from examgen.store.sitting import Student
from examgen.store.tables import store_tables
from examgen.tables.roster import read_roster


def graded(folder, *rows, pdf="none"):
    return grade(str(folder), str(save(folder / "a.csv", rows)), pdf=pdf)


def test_results_tell_final_provisional_and_absent_apart(tmp_path):
    ana, bor, cene = stored(tmp_path, title="Midterm", grades={"A": 90, "B": 50}).variants
    grading = graded(tmp_path, right(ana), right(bor, _1a="=1+"))
    results = tmp_path / "results"
    marks = saved_rows(results / "marks.csv")
    assert marks[1] == [ana.code, "00101", "Ana Novak", "final", "10", "10", "100", "A", "10"]
    assert (marks[2][3], marks[2][7]) == ("provisional", "")
    assert marks[3][2:5] == ["Cene Žagar", "absent", ""]
    assert saved_rows(results / "review.csv")[1][1:5] == ["3", bor.code, "00102", "1a"]
    assert saved_rows(results / "moodle-import.csv") == [
        ["ID number", "Email address", "Midterm"],
        ["00101", "ana@example.org", "10"],
    ]
    data = json.loads(json.dumps(grading.to_json()))
    assert [(s["grade"], s["provisional"]) for s in data["students"]] == [
        ("A", False),
        (None, True),
    ]
    assert data["students"][1]["parts"][0] == {
        "id": "1a",
        "verdict": "unreadable",
        "points": 0,
        "mistakes": [],
    }
    assert (data["absent"][0]["code"], data["review"][0]["row"]) == (cene.code, 3)
    assert "Absent (1): Cene Žagar" in grading.summary()
    names = ["marks.xlsx", "marks.csv", "review.csv", "moodle-import.csv", "report.html"]
    assert [path.name for path in grading.files] == names


@pytest.mark.parametrize(("points", "expected"), [("0.57", "pass"), ("0.569999", None)])
def test_thresholds_are_exact(tmp_path, points, expected):
    stored(tmp_path, {"type": "open", "text": "Why?", "points": 1}, grades={"pass": 57})
    save(tmp_path / "overrides.csv", [{"student": "101", "part": "1a", "points": points}])
    grading = mark_folder(tmp_path)  # in floats, 0.57 * 100 is below 57
    assert grading.grade_of(grading.students[0]) == expected


def test_no_cell_is_a_formula_and_separators_follow_the_language(tmp_path):
    student = Student("+7", "=1+1", {"ID number": "7"})
    key = stored(tmp_path, NEURON | {"points": 7.5}, students=[student], language="de", title="=X")
    graded(
        tmp_path,
        right(key.variants[0]),
        {"code": "@SUM(1)", "1a": "1"},
        {"code": "<r><</r>", "1a": "1"},
    )
    results = tmp_path / "results"
    assert saved_rows(results / "marks.csv", ";")[1][1:5] == ["'+7", "'=1+1", "final", "7,5"]
    assert saved_rows(results / "review.csv", ";")[1][2] == "'@SUM(1)"
    assert saved_rows(results / "moodle-import.csv") == [["ID number", "X"], ["7", "7.5"]]
    book = openpyxl.load_workbook(results / "marks.xlsx")
    assert book.sheetnames == ["marks", "parts", "review"]
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    assert [cell.value for cell in book["marks"][2]][2:5] == ["=1+1", "final", 7.5]


def test_a_canvas_export_comes_back_as_an_import(tmp_path):
    titles = "Student,ID,SIS User ID,SIS Login ID,Section"
    text = f'{titles},Old (1)\n    Points Possible,,,,,5\n"Novak, Ana",5,007,an,S,EX\n'
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    students = read_roster(tmp_path / "class.csv", load_language("en"))
    graded(tmp_path, right(stored(tmp_path, students=students, title="Midterm").variants[0]))
    assert (tmp_path / "results/canvas-import.csv").read_text(encoding="utf-8") == (
        f'{titles},Midterm\n    Points Possible,,,,,10\n"Novak, Ana",5,007,an,S,10\n'
    )


def test_moodle_gets_a_column_that_every_student_has(tmp_path):
    details = [{"ID number": "1", "Email address": "a@x.org"}, {"Email address": "b@x.org"}]
    key = stored(tmp_path, students=[Student(str(n), None, d) for n, d in enumerate(details)])
    graded(tmp_path, *map(right, key.variants))
    rows = saved_rows(tmp_path / "results/moodle-import.csv")
    assert rows == [["Email address", "Exam"], ["a@x.org", "10"], ["b@x.org", "10"]]


def test_grading_again_keeps_the_teachers_files(tmp_path):
    sheet = stored(tmp_path).variants[0]
    graded(tmp_path, right(sheet))
    assert saved_rows(tmp_path / "overrides.csv") == [
        ["code", "student", "part", "points", "comment"]
    ]
    with (tmp_path / "overrides.csv").open("a", encoding="utf-8") as file:
        file.write(f"{sheet.code},,1a,0,Copied\n")
    (tmp_path / "results/mine.txt").write_text("notes", encoding="utf-8")
    for _ in range(2):
        assert graded(tmp_path, right(sheet)).students[0].parts[0].points == 0
    assert (tmp_path / "results/mine.txt").read_text(encoding="utf-8") == "notes"
    graded(tmp_path, right(sheet, _1b="?"))
    assert not (tmp_path / "results/moodle-import.csv").exists()


def test_a_run_cut_short_leaves_the_earlier_results(tmp_path, monkeypatch):
    sheet = stored(tmp_path).variants[0]
    before = {path: path.read_bytes() for path in graded(tmp_path, right(sheet)).files}

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(module, "write_gradebooks", interrupt)
    with pytest.raises(KeyboardInterrupt):
        graded(tmp_path, right(sheet, _1a="77"))
    assert {path: path.read_bytes() for path in before} == before


def test_a_quizs_feedback_has_no_code_of_the_sheets_that_it_drew_on(tmp_path):
    key = stored(tmp_path, students=None)
    one = key.variants[0]
    drawn = replace(one, student="7", problems=list(one.problems))
    sources = {problem.number: one.code for problem in one.problems}
    row = ScriptRow(Script(drawn, {"1a": "1"}), "quiz.csv", 2, drawn=sources)
    intake = Intake(rows=[row], is_quiz=True)
    store_tables(tmp_path, key, {"quiz.csv": ("", intake)}, asked=True)
    examgen.grade(tmp_path, pdf="typst")
    assert [path.name for path in (tmp_path / "results/feedback").glob("*.pdf")] == ["7.pdf"]
    text = text_of(tmp_path / "results/feedback/7.pdf")
    assert "StudentID" in text
    assert "Sheetcode" not in text
    assert one.code not in text


def test_feedback_is_filed_apart_and_kept_only_while_it_is_true(tmp_path):
    one, two, _ = stored(tmp_path, students=None).variants
    rows = [right(one, id="7"), right(one, id="../8"), right(two, id="9")]
    feedback = tmp_path / "results/feedback"
    expected = {f"{one.code}-7.pdf", f"{one.code}-8.pdf", f"{two.code}.pdf"}
    for pdf in ("typst", "none"):
        graded(tmp_path, *rows, pdf=pdf)
        assert {path.name for path in feedback.glob("*.pdf")} == expected
    notes = graded(tmp_path, *rows[:2], right(two, id="9", _1a="77")).notes
    assert not feedback.exists()
    assert "feedback was removed" in notes[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a path be any bytes")
def test_a_path_in_another_encoding_reaches_the_review_list(tmp_path):
    row = right(stored(tmp_path).variants[0], _1a="?")
    grade(tmp_path, save(tmp_path / os.fsdecode(b"\xe8.csv"), [row]), pdf="none")
    assert saved_rows(tmp_path / "results/review.csv")[1][0].endswith("\ufffd.csv")


def test_a_wrong_folder_is_named_and_not_created(tmp_path):
    with pytest.raises(InputError, match=r"no key\.json"):
        grade(tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()
    stored(tmp_path)
    with pytest.raises(InputError, match="no answers yet"):
        grade(tmp_path)
