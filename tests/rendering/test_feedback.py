import dataclasses

import pypdfium2
import pytest
from support.exams import sitting_of
from support.pages import ENGINES, pages_that_overflow, squeezed, text_of

from examgen.marking.examiner import mark_scripts
from examgen.marking.marks import Script
from examgen.rendering.pdf.feedback import write_feedback
from examgen.store.sitting import Student

TYPED = [
    "漢 😀",
    r"\input{x} $ #x ]",
    "9" * 100_000,
    "a\x00\x03\x01b\x02\ud800\u202e",
    "%(x)s",
    "W" * 290,
]


@pytest.fixture(scope="module")
def marked():
    sitting = sitting_of(
        {"type": "backprop"},
        {"type": "separability"},
        {"type": "update-formula"},
        students=[Student("1", "Фёдор"), Student("2", "Ann")],
    )
    good, bad = sitting.key.variants
    right = {part.id: part.answer for problem in good.problems for part in problem.parts}
    odd = {part_id: TYPED[n % len(TYPED)] for n, part_id in enumerate(right)}
    scripts = [Script(good, right | {"1a": "7.25", "1b": ""}), Script(bad, odd)]
    return sitting.key, mark_scripts(sitting.key, scripts)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_student_is_told_of_their_own_answers(marked, engine, tmp_path):
    key, marks = marked
    assert write_feedback(key, marks, tmp_path / "feedback", engine) == []
    paths = [tmp_path / "feedback" / f"{mark.variant.code}.pdf" for mark in marks]
    assert set(paths) == set((tmp_path / "feedback").iterdir())
    first, second = map(text_of, paths)
    answer = marks[0].parts[0].key.answer
    for words in ["Фёдор", f"Points: {round(float(marks[0].points), 2):g} / 30", "= 7.25", "wrong"]:
        assert squeezed(words) in first
    assert f"Correctanswer:{answer}" in first
    assert f"={answer}" in first
    assert "notanswered" in first
    for words in ["Ann", "[U+6F22] [U+1F600]", r"\input{x} $ #x ]", "%(x)s", "999…", "unreadable"]:
        assert squeezed(words) in second
        assert squeezed(words) not in first
    assert [pages_that_overflow(path) for path in paths] == [[], []]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_name_that_cannot_be_set_does_not_stop_the_marking(marked, engine, tmp_path):
    key, (mark, _) = marked
    variant = dataclasses.replace(mark.variant, name="A\U0010fff0", code="student_7-x")
    changed = dataclasses.replace(mark, variant=variant, provisional=True)
    notes = write_feedback(key, [changed], tmp_path, engine)
    assert "U+10FFF0" in notes[0]
    assert "A[U+10FFF0]" in text_of(tmp_path / "student_7-x.pdf")
    assert "provisional" in text_of(tmp_path / "student_7-x.pdf")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("ending", ["", "\ny" * 5000])
def test_an_essay_keeps_its_lines(engine, ending, tmp_path):
    key = sitting_of({"type": "open", "text": "Why?", "solution": "So."}).key
    sheet = key.variants[0]
    marks = mark_scripts(key, [Script(sheet, {"1a": "s = 2\r\n\r\n3 s = 6" + ending})])
    write_feedback(key, marks, tmp_path, engine)
    path = tmp_path / f"{sheet.code}.pdf"
    with pypdfium2.PdfDocument(path) as document:
        lines = document[0].get_textpage().get_text_bounded().splitlines()
    assert {"s=2", "3s=6"} <= set(map(squeezed, lines))
    assert (squeezed("y…") in text_of(path)) == bool(ending)
    assert pages_that_overflow(path) == []


def test_no_engine_writes_nothing(marked, tmp_path):
    assert write_feedback(*marked, tmp_path, "none") == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("engine", [*ENGINES, "auto"])
def test_an_exams_text_that_cannot_be_set_does_not_stop_the_marking(engine, tmp_path):
    lone = [chr(0x10FFF0 + n) for n in range(5)]  # In no font.
    question = {
        "type": "choice",
        "title": f"Title {lone[1]}",
        "text": f"Which {lone[2]}?",
        "right": [rf"Yes {lone[3]} $x_{{{lone[4]}}} + \text{{a{lone[4]}}}$"],
        "wrong": ["No"],
    }
    key = sitting_of(question, title=f"Exam {lone[0]}").key
    sheet = key.variants[0]
    notes = write_feedback(key, mark_scripts(key, [Script(sheet, {"1a": "No"})]), tmp_path, engine)
    text = text_of(tmp_path / f"{sheet.code}.pdf")
    for words, number in (("Exam", 0), ("Title", 1), ("Which", 2), ("Yes", 3), ("a", 4)):
        assert f"{words}[U+10FFF{number}]" in text
        assert f"[U+10FFF{number}]" in notes[0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("right", "typed", "shown"),
    [
        (["Dropout"], "b", "B) Pooling"),
        (["Dropout"], "dropout", "A) Dropout"),
        (["Dropout"], "A, B", "A, B"),
        (["Dropout"], "none", "none"),
        (["Dropout", "Noise"], "c b", "B) Pooling; C) Noise"),
    ],
)
def test_a_choice_is_shown_as_it_was_read(engine, right, typed, shown, tmp_path):
    options = {"options": ["Dropout", "Pooling", "Noise"], "right": right, "shuffle": False}
    key = sitting_of({"type": "choice", "text": "Which?", **options}).key
    sheet = key.variants[0]
    write_feedback(key, mark_scripts(key, [Script(sheet, {"1a": typed})]), tmp_path, engine)
    assert squeezed(f"Your answer: {shown}") in text_of(tmp_path / f"{sheet.code}.pdf")
