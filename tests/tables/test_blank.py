import openpyxl
from support.classes import stored

from examgen.api.grading import mark_folder
from examgen.store.sitting import Student
from examgen.tables.blank import is_blank_for, write_blank_answers


def test_blank_file_is_text_until_filled_in_and_then_marked(tmp_path):
    key = stored(tmp_path, students=[Student("007", "=1+1"), Student("008", "Bor")])
    path = tmp_path / "answers.xlsx"
    write_blank_answers(key, path)
    assert is_blank_for(key, path)
    book = openpyxl.load_workbook(path)
    titles, first, _ = book.active.rows
    assert [cell.value for cell in titles] == ["code", "student", "name", *key.part_ids()]
    assert [(cell.value, cell.data_type) for cell in first[1:3]] == [("007", "s"), ("=1+1", "s")]
    assert {cell.number_format for cell in first[:3]} == {"@"}
    answers = book.active.column_dimensions["D"]
    assert (answers.number_format, answers.max) == ("@", len(titles))
    assert book.active.freeze_panes == "D2"

    first[3].value = key.variants[0].problems[0].parts[0].answer
    book.save(path)
    assert not is_blank_for(key, path)
    grading = mark_folder(tmp_path)
    assert [part.verdict for part in grading.students[0].parts[:2]] == ["correct", "blank"]
    assert ([v.student for v in grading.absent], grading.review) == (["008"], [])


def test_a_damaged_file_may_hold_answers(tmp_path):
    (tmp_path / "answers.xlsx").write_bytes(b"PK\x03\x04")
    assert not is_blank_for(stored(tmp_path), tmp_path / "answers.xlsx")
