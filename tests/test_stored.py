"""What a release stored must open, whole, in every later one. Never edit `stored/`; add to it."""

import json
import re
import shutil
import stat
import sys
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

import examgen
from examgen.document.blocks import for_variant
from examgen.document.figures import Figure, Label
from examgen.rendering.text import TextRenderer
from examgen.store.folder import open_key
from examgen.store.stored_sitting import open_sitting
from examgen.tables.blank import write_blank_answers
from examgen.web import create_app

STORED = Path(__file__).with_name("stored")


def page(folder, sheet):
    html = create_app(folder).test_client().get(f"/s/{sheet.code}", follow_redirects=True).text
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def totals(grading):
    return {s.variant.student: (s.points, s.provisional) for s in grading.students}


def printed(key):
    return [(sheet.code, [p.given for p in sheet.problems]) for sheet in key.variants]


class MarkedMaths(TextRenderer):
    def math(self, pieces):
        return f"«{super().math(pieces)}»"


def first_sheet(folder):
    """Each problem's labels, and the letters of its question."""
    sitting = open_sitting(folder)
    renderer = MarkedMaths(sitting.language)
    for record in sitting.problems.values():
        blocks = list(for_variant(record.question, record.values.variant(0)))
        drawn = (shape for block in blocks if isinstance(block, Figure) for shape in block.shapes)
        text = renderer.for_class(blocks, record.values)(0)
        text += "".join(renderer.inline(each.text) for each in drawn if isinstance(each, Label))
        fill = renderer.filler(record.values)
        maths = "".join(re.findall("«(.*?)»", fill(text, 0), re.DOTALL))
        yield {
            "type": record.keys[0].type,
            "letters": "".join(sorted(set(re.findall("[A-Za-zα-ωΑ-Ωŷℓϵ]", maths)))),
            "labels": [fill(renderer.inline(box.label), 0) for box in record.boxes(0)],
        }


def rebuild(folder, late="", **how):
    """From the teacher's own copy of the type."""
    if not (folder / "descent.py").exists():
        shutil.copy(folder / "source" / "23-descent.py", folder / "descent.py")
    roster = folder / "class.csv"
    roster.write_text(roster.read_text("utf-8") + late, "utf-8")
    return examgen.build(folder / "exam.toml", roster=roster, pdf="none", out=folder, **how)


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


class TestRelease010:
    PAPER = json.loads((STORED / "0.1.0-first-sheet.json").read_bytes())
    """What that release itself rendered."""

    @pytest.fixture
    def folder(self, tmp_path):
        return shutil.copytree(STORED / "0.1.0", tmp_path / "build")

    def test_its_table_is_marked_with_follow_through_diagnosis_and_overrides(self, folder):
        sheet = examgen.grade(folder, folder / "answers.csv", pdf="typst").students[0]
        backprop = sheet.problems[1]
        verdicts = ["correct"] * 3 + ["wrong"] + ["follow_through"] * 11
        assert [mark.verdict for mark in backprop] == verdicts
        assert backprop[3].mistakes == ["no-output-derivative"]
        assert sheet.points == 240 - Fraction(10, 15) - Fraction(5, 2)
        assert (folder / "results" / "feedback" / f"{sheet.variant.code}.pdf").exists()

    def test_its_hand_ins_are_marked(self, folder):
        sheet = examgen.grade(folder, pdf="none").students[0]
        assert (sheet.variant.student, sheet.points, sheet.provisional) == ("002", 240, False)

    def test_it_is_served_and_exported_and_becomes_its_owners_alone(self, folder):
        examgen.set_stage(folder, "released")
        assert re.search(r"240 \w+ 240", page(folder, open_key(folder).variants[1]))
        exported = examgen.export(folder, "moodle").path.read_text("utf-8")
        assert exported.count('<question type="cloze">') == 2 * 23
        secrets = ("key.json", "submissions.sqlite", "overrides.csv")
        modes = {stat.S_IMODE((folder / name).stat().st_mode) for name in secrets}
        assert modes == {0o600} or sys.platform == "win32"

    def test_its_own_words_are_not_taken_for_markdown(self, folder):
        key, words = json.loads((folder / "key.json").read_bytes()), "Is *w* 5% of ![a](b)?"
        (essay,) = (each for each in key["exam"]["problem"] if each["type"] == "open")
        essay.update(text=words, title="On *b*")
        (folder / "key.json").write_text(json.dumps(key), "utf-8")
        examgen.set_stage(folder, "open")
        for _upgraded in (False, True):
            shown = page(folder, open_key(folder).variants[0])
            assert words in shown
            assert "On *b*" in shown

    def test_its_exam_file_rebuilds_to_the_same_numbers(self, folder):
        shutil.copy(folder / "source" / "23-descent.py", folder / "descent.py")
        before = examgen.grade(folder, pdf="none")
        after = examgen.build(folder / "exam.toml", pdf="none", out=folder).key
        assert printed(after) == printed(before.key)
        assert totals(examgen.grade(folder, pdf="none")) == totals(before)

    def test_it_is_shown_with_the_labels_and_letters_of_its_paper(self, folder, caplog):
        for _upgraded in (False, True):
            assert list(first_sheet(folder)) == self.PAPER
        assert caplog.text.count("stored no wording") == 1

    def test_rebuilds_keep_those_letters_until_the_exam_names_a_notation(self, folder):
        assert "stored no wording" in " ".join(rebuild(folder).notes)
        rebuild(folder, "003,Late\n")
        for shown, paper in zip(first_sheet(folder), self.PAPER, strict=True):
            assert shown["letters"] == paper["letters"]
            assert shown["labels"] == paper["labels"] or shown["type"] == "stream-growth"
        edit(folder / "exam.toml", "title", 'notation = "course"\ntitle')
        assert "The notation has changed" in " ".join(rebuild(folder).notes)
        assert list(first_sheet(folder))[1]["labels"][0] != "«k»"

    def test_new_sheets_in_its_folder_get_todays_letters(self, folder):
        edit(folder / "exam.toml", 'type = "backprop"', 'type = "backprop"\nsamples = 2')
        assert rebuild(folder, force=True).key.exam.notation.style == "course"

    def test_a_mended_type_replaces_the_builds_copy_and_keeps_the_codes(self, folder):
        shutil.copy(copy := folder / "source" / "23-descent.py", folder / "descent.py")
        edit(copy, "Field,", "Field, as_gates,")
        key = json.loads((folder / "key.json").read_bytes())
        key["variants"][0]["problems"][22]["parts"][0] |= {"answer": "7", "value": 7}
        (folder / "key.json").write_text(json.dumps(key), "utf-8")
        before = examgen.grade(folder, pdf="none")
        with pytest.raises(examgen.InputError, match=r"as_gates.*Mend your own type"):
            examgen.export(folder, "moodle")
        edit(folder / "descent.py", "a * (w - b)", "2 * a * (w - b)")
        with pytest.raises(examgen.InputError, match="problem 23 no longer gives"):
            rebuild(folder)
        edit(folder / "descent.py", "2 * a * (w - b)", "a * (w - b)")
        after = rebuild(folder).key
        assert printed(after) == printed(before.key)
        assert after.variants[0].problems[22].parts[0].answer == "7"
        assert totals(examgen.grade(folder, pdf="none")) == totals(before)
        assert examgen.export(folder, "moodle").path.exists()

    @pytest.mark.parametrize(("cell", "rows"), [(None, 4), ("D2", 3), ("C2", 3)])
    def test_a_late_student_gets_a_row_unless_its_table_was_typed_in(self, folder, cell, rows):
        write_blank_answers(open_key(folder), table := folder / "answers.xlsx")
        if cell:
            book = openpyxl.load_workbook(table)
            book.active[cell] = "1"
            book.save(table)
        notes = " ".join(rebuild(folder, "003,Late\n").notes)
        assert openpyxl.load_workbook(table).active.max_row == rows
        assert ("left as it is" in notes) == bool(cell)

    def test_a_script_hands_in_as_the_changelog_says(self, folder):
        examgen.set_stage(folder, "open")
        key, client = open_key(folder), create_app(folder).test_client(use_cookies=False)
        for answer in ("1", "2"):
            html = client.get(f"/s/{key.variants[0].code}").text
            (action,) = re.findall(r'<form id="answers"[^>]* action="([^"]+)"', html)
            form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html))
            form[f"{key.worksheets[0].fingerprint}.y_1_1"] = answer
            assert client.post(action, data=form).status_code == 303


class TestRelease020:
    """Student 001 is in a table, with one wrong number (2 points) and half of the essay's 6.

    002 handed in twice and has the essay's points from the desk. 003 was keyed in, and the
    overrides give 5 for the essay and take a tenth. 004 is absent. A bonus for all was undone.
    """

    TOTALS = (("001", 45), ("002", 50), ("003", 44))

    @pytest.fixture
    def folder(self, tmp_path):
        return shutil.copytree(STORED / "0.2.0", tmp_path / "build")

    def assert_marks(self, folder):
        grading = examgen.grade(folder, pdf="none")
        assert totals(grading) == {id: (points, False) for id, points in self.TOTALS}

    def test_it_is_marked_from_its_store_alone(self, folder):
        for name in ("answers.csv", "exam.toml", "class.csv"):
            (folder / name).unlink()
        self.assert_marks(folder)
        assert [decision.undone is None for decision in examgen.decisions(folder)] == [True, False]

    def test_it_is_served_with_what_was_handed_in_and_then_with_its_marks(self, folder):
        sheet = open_key(folder).variants[1]
        shown = page(folder, sheet)
        for words in ("Študent 2", "One layer", "Data augmentation", "averages many networks"):
            assert words in shown
        examgen.set_stage(folder, "released")
        shown = page(folder, sheet)
        assert "50 of 50" in shown
        assert "Well put" in shown

    def test_it_is_exported(self, folder):
        exported = examgen.export(folder, "moodle").path.read_text("utf-8")
        assert "Data augmentation" in exported
        for sheet in open_key(folder).variants:
            numbers = map(float, re.findall(r"NUMERICAL:=([-0-9.e]+)", exported))
            assert pytest.approx(sheet.problems[0].parts[0].value, abs=1e-3) in list(numbers)

    def test_it_is_rebuilt_for_a_late_student_with_all_its_marks(self, folder):
        before, roster = printed(open_key(folder)), folder / "class.csv"
        roster.write_text(roster.read_text("utf-8") + "005,Student 5\n", "utf-8")
        after = examgen.build(folder / "exam.toml", roster=roster, pdf="none", out=folder).key
        assert printed(after)[:-1] == before
        self.assert_marks(folder)
