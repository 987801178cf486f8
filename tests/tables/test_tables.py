import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examgen.errors import InputError
from examgen.language import load_language
from examgen.tables.limits import MAX_ROWS
from examgen.tables.reader import DateCell, read_tables


def cells(path, language="en"):
    (table,) = read_tables(path, load_language(language))
    return [row.cells for row in table.rows]


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ('id,name,1a\n007,Žan,"0,5"\n', "utf-8", "en"),
        ("id;name;1a\r\n007;Žan;0,5\r\n", "utf-8-sig", "en"),
        ("id;name;1a\r007;Žan;0,5", "cp1250", "sl"),
        ("id\tname\t1a\n007\tŽan\t0,5\n", "utf-16", "ru"),
        ('sep=;\nid;name;1a\n\n;;\n="007"; Z\u030can\xa0;0,5\n', "utf-8", "de"),
        ('id, name, 1a\n"=""007""", "Žan", "0,5"\n', "utf-8", "en"),
    ],
)
def test_text_files_read_alike(tmp_path, text, encoding, language):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert cells(tmp_path / "t.csv", language) == [["id", "name", "1a"], ["007", "Žan", "0,5"]]


def test_one_column_keeps_its_commas(tmp_path):
    (tmp_path / "t.csv").write_text("name\nNovak, Ana\nKos, Bor\n", encoding="utf-8")
    assert cells(tmp_path / "t.csv") == [["name"], ["Novak, Ana"], ["Kos, Bor"]]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.lists(st.text('01,;."\t\n(^*)−σčШa', max_size=12), min_size=2, max_size=2), max_size=4
    ),
    st.sampled_from(",;\t"),
)
def test_any_answers_survive(tmp_path_factory, rows, delimiter):
    rows = [["code", "1a", "1b"], *(["K", *row] for row in rows)]
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "any.csv"
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path.write_bytes(text.getvalue().encode())
    assert cells(path) == [[cell.strip() for cell in row] for row in rows]


def test_workbook_keeps_row_numbers_dates_and_errors(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([])
    book.active.append([101, 0.1 + 0.2, datetime.date(2027, 5, 1), "#NAME?"])
    book.create_sheet("hidden").append(["x"])
    book["hidden"].sheet_state = "hidden"
    book.save(tmp_path / "named-wrongly.csv")
    (table,) = read_tables(tmp_path / "named-wrongly.csv", load_language("en"))
    assert (table.rows[0].number, table.rows[0].cells) == (
        2,
        ["101", "0.3", "2027-05-01", "#NAME?"],
    )
    assert isinstance(table.rows[0].cells[2], DateCell)


def save_ods(path, rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


ODS_ROW = (
    '<table:table-row><table:table-cell office:value-type="string"><text:p>007</text:p>'
    '</table:table-cell><table:table-cell office:value-type="float" office:value="0.5"/>'
    "</table:table-row>"
)


def test_ods_with_its_trailing_empty_rows(tmp_path):
    rest = (
        '<table:table-row table:number-rows-repeated="1048575">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    save_ods(tmp_path / "t.ods", ODS_ROW + rest)
    assert cells(tmp_path / "t.ods") == [["007", "0.5"]]
    save_ods(tmp_path / "t.ods", ODS_ROW + rest * 3 + ODS_ROW)
    with pytest.raises(InputError, match="stray cells"):
        cells(tmp_path / "t.ods")


@pytest.mark.parametrize("far", [["XFD1048576"], ["A1048576"], ["XFD1", "A999"]])
def test_a_stray_far_cell_is_refused(tmp_path, far):
    book = openpyxl.Workbook()
    for cell in ["A1", *far]:
        book.active[cell] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        cells(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'id,1a\n1,2\n2,"3\n3,4\n', "row 3: a quotation mark"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (bytes(range(256)), "no table"),
        (b"id,name\n1,Ann\n\0\0\0", "NUL bytes"),
        ("id,name\n1,Ann\n".encode("utf-16-le"), "UTF-16 without"),
        (b"1\n" * (MAX_ROWS + 1), "at most 50,000 rows"),
    ],
    ids=range(7),
)
def test_bad_files_name_the_cause(tmp_path, data, cause):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        cells(tmp_path / "t.csv")


@pytest.mark.parametrize("workbook", [b"", b"\x83\x01\x00\x9c\x01\x7f"])
def test_a_damaged_binary_workbook_is_named(tmp_path, workbook):
    with zipfile.ZipFile(tmp_path / "t.xlsb", "w") as archive:
        archive.writestr("xl/workbook.bin", workbook)
        archive.writestr("xl/_rels/workbook.bin.rels", "<Relationships/>")
    with pytest.raises(InputError, match=r"t\.xlsb: the workbook is damaged"):
        cells(tmp_path / "t.xlsb")


def test_the_librarys_own_failure_to_read_is_named(tmp_path, monkeypatch):
    class CutShort:
        def from_filelike(_):
            raise OSError("failed to fill whole buffer")

    monkeypatch.setattr("python_calamine.CalamineWorkbook", CutShort)
    openpyxl.Workbook().save(tmp_path / "t.xlsb")
    with pytest.raises(InputError, match=r"t\.xlsb: the workbook is damaged"):
        cells(tmp_path / "t.xlsb")
