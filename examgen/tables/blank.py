"""The empty answers file that a build hands the teacher."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from examgen.errors import InputError
from examgen.language import load_language
from examgen.store.key import Key
from examgen.tables.reader import read_tables
from examgen.tables.writer import workbook, write_text

_TITLES = ["code", "student", "name"]


def write_blank_answers(key: Key, path: Path) -> None:
    """A row a sheet. The cells are text, so that a spreadsheet makes no date of `1/2`."""
    parts = key.part_ids()
    with workbook(path) as book:
        sheet = book.add_worksheet("answers")
        text = book.add_format({"num_format": "@"})
        unused = book.add_format({"num_format": "@", "bg_color": "#D9D9D9"})
        title = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
        sheet.set_column(0, len(_TITLES) + len(parts) - 1, 12, text)
        sheet.set_column(2, 2, 24, text)
        sheet.freeze_panes(1, len(_TITLES))
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.write_row(0, 0, _TITLES + parts, title)
        essays = {
            q.id for v in key.variants for p in v.problems for q in p.parts if q.kind == "open"
        }
        for column in (at for at, part in enumerate(parts, len(_TITLES)) if part in essays):
            hint = {"validate": "any", "input_message": "An open question: type its points."}
            sheet.data_validation(1, column, len(key.variants), column, hint)
        for row, variant in enumerate(key.variants, 1):
            for column, cell in enumerate((variant.code, variant.student, variant.name)):
                write_text(sheet, row, column, cell, text)
            own = {part.id for problem in variant.problems for part in problem.parts}
            for column, part in enumerate(parts, len(_TITLES)):
                if part not in own:  # the others take their column's format
                    sheet.write_blank(row, column, None, unused)


def is_blank_for(key: Key, path: Path) -> bool:
    """Whether nothing was typed into the table that was written for this key."""
    try:
        tables = read_tables(path, load_language(key.exam.language))
    except InputError:
        return False
    written = [_TITLES + key.part_ids(), *((s.code, s.student, s.name) for s in key.variants)]
    return _words(row.cells for table in tables for row in table.rows) == _words(written)


def _words(rows: Iterable[Sequence[str | None]]) -> list[list[str]]:
    return [" ".join(filter(None, row)).split() for row in rows]
