"""What a release stored must open, whole, in every later one. Never edit `stored/`; add to it."""

import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import examgen


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / "0.1.0", tmp_path / "build")


def test_its_table_is_marked_with_follow_through_diagnosis_and_overrides(folder):
    sheet = examgen.grade(folder, folder / "answers.csv", pdf="typst").students[0]
    backprop = sheet.problems[1]
    assert [mark.verdict for mark in backprop] == ["correct"] * 3 + ["wrong"] + [
        "follow_through"
    ] * 11
    assert backprop[3].mistakes == ["no-output-derivative"]
    assert sheet.points == 240 - Fraction(10, 15) - Fraction(5, 2)
    assert (folder / "results" / "feedback" / f"{sheet.variant.code}.pdf").exists()


def test_its_hand_ins_are_marked(folder):
    sheet = examgen.grade(folder, pdf="none").students[0]
    assert (sheet.variant.student, sheet.points, sheet.provisional) == ("002", 240, False)


def test_its_sheets_can_be_shown_again(folder):
    exported = examgen.export(folder, "moodle").path.read_text("utf-8")
    assert exported.count('<question type="cloze">') == 2 * 23


def test_its_exam_file_rebuilds_to_the_same_numbers(folder):
    shutil.copy(folder / "source" / "23-descent.py", folder / "descent.py")
    before = examgen.grade(folder, pdf="none").key.variants
    after = examgen.build(folder / "exam.toml", pdf="none", out=folder).key.variants
    assert [[p.given for p in v.problems] for v in after] == [
        [p.given for p in v.problems] for v in before
    ]
