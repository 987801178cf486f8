"""Teachers' tables as rows of text, whether saved as CSV, TSV, xlsx, xlsb, xls, ods or HTML."""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from examgen.errors import InputError, placed
from examgen.language import Language
from examgen.tables.limits import MAX_BYTES, MAX_CELL_LENGTH, check_size, check_unpacked
from examgen.tables.titles import count_titles
from examgen.tables.web_page import is_web_page, table_rows

HEADER_WITHIN = 30
"""How many rows with text may stand above the titles."""

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCODINGS = ["utf_8", "cp1250", "cp1251", "cp1252"]
_GARBLED = re.compile(r"[A-Za-z][Ѐ-ӿ]|[Ѐ-ӿ][A-Za-z]|[À-ɏ]{4}").findall
"""No name mixes alphabets. The library's own measure of noise needs longer words than names."""
_NO_TABLE = 'this is no table that can be read. Save it as xlsx or "CSV UTF-8".'
_HAS_NUL = (
    "it has NUL bytes, so it is no table, is damaged, or is UTF-16 without a byte order mark. "
    'Save it as xlsx or "CSV UTF-8".'
)
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE).match


class DateCell(str):
    """A cell that the spreadsheet holds as a date or a time."""


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass
class Table:
    name: str
    """The file, and the worksheet if the file has several."""
    rows: list[Row]
    """Those that are not empty."""
    is_web_page: bool = False

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"

    def split(self, likeness: Callable[[list[str]], int]) -> tuple[Row | None, list[Row]]:
        """The row that is most like a header, and the rows below that do not repeat it."""
        header = max(self.rows[:HEADER_WITHIN], key=lambda row: likeness(row.cells))
        if not likeness(header.cells):
            return None, []
        return header, [
            r for r in self.rows if r.number > header.number and r.cells != header.cells
        ]


def read_tables(path: Path, language: Language, encoding: str | None = None) -> list[Table]:
    """A table for each visible worksheet with anything on it, or the one of a text file."""
    with placed(str(path)):
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}.") from None
        if len(data) > MAX_BYTES:
            raise InputError(f"a table may have at most {MAX_BYTES:,} bytes.")
        if not data.startswith((_ZIP, _OLD_EXCEL)):
            text = _decoded(data, encoding or _encoding(data, language))
            web = is_web_page(text)
            rows = _kept(_web_rows(text) if web else _text_rows(text))
            return [Table(str(path), rows, web)] if rows else []
        sheets = {name: rows for name, rows in _worksheets(data) if rows}
    return [
        Table(f'{path}, sheet "{name}"' if len(sheets) > 1 else str(path), rows)
        for name, rows in sheets.items()
    ]


def _kept(rows: Iterable[Row]) -> list[Row]:
    kept, cells = [], 0
    for row in rows:
        cells += len(row.cells) + 1
        if any(row.cells):
            kept.append(row)
        check_size(len(kept), cells)
    return kept


def _decoded(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f'there is no encoding "{encoding}". Try utf-8 or cp1250.') from None
    except UnicodeError:
        raise InputError(f'it is not in {encoding}. Save it as xlsx or "CSV UTF-8".') from None
    if "\0" in text:
        raise InputError(_HAS_NUL)
    return unicodedata.normalize("NFC", text).lstrip("\ufeff")


def _encoding(data: bytes, language: Language) -> str:
    from charset_normalizer import from_bytes

    # Formulas look like noise and a lone σ like two letters, so only decoding may rule one out.
    encodings = ["utf_16"] if b"\0" in data else _ENCODINGS
    fits = from_bytes(data, cp_isolation=encodings, threshold=1e9, preemptive_behaviour=False)
    best = [fit for fit in fits if "utf_8" in fit.could_be_from_charset]
    if not best:
        garbled = [(len(_GARBLED(str(fit)[:1_000_000])), fit) for fit in fits]
        best = [fit for count, fit in garbled if count == min(n for n, _ in garbled)]
    if not best:
        raise InputError(_HAS_NUL if b"\0" in data else _NO_TABLE)
    # English and German exams are sat everywhere, so their code page says nothing of the names.
    if language.code_page != "cp1252":
        best = [fit for fit in best if language.code_page in fit.could_be_from_charset] or best
    if len(best) == 1:
        return best[0].encoding
    words = re.findall(rb"[A-Za-z\x80-\xff]+", data)
    word = next(w for w in words if len({w.decode(fit.encoding) for fit in best}) > 1)
    readings = " or ".join(f'"{word.decode(fit.encoding)[:40]}" ({fit.encoding})' for fit in best)
    raise InputError(
        f'its letters can be read as {readings}. Save it as xlsx or "CSV UTF-8".', code="encoding"
    )


def _web_rows(text: str) -> Iterator[Row]:
    for number, cells in enumerate(table_rows(text), 1):
        yield Row(number, [_plain(cell) for cell in cells])


def _text_rows(text: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    if declared := _SEPARATOR_LINE(text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max("\t;,|", key=lambda candidate: _fit(text, candidate))
    number = 0
    try:
        for number, cells in enumerate(_split(text, delimiter, strict=True), 1):
            yield Row(number, [_plain(cell) for cell in cells])
    except (csv.Error, ValueError):
        cause = "a quotation mark is not closed, or text follows it"
        if len(text) > MAX_CELL_LENGTH:
            cause += f", or a cell has over {MAX_CELL_LENGTH:,} characters"
        raise InputError(f"row {number + 1}: {cause}.") from None


def _split(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _fit(text: str, delimiter: str) -> tuple[int, bool, int, int]:
    """Answers are full of commas and semicolons, so the titles decide, and then even rows."""
    start = _split(text[:200_000], delimiter)
    rows = [[_plain(cell) for cell in row] for row in islice(filter(any, start), HEADER_WITHIN)]
    header = max(rows, key=count_titles, default=[])
    titles, even = count_titles(header), sum(len(row) == len(header) for row in rows)
    return titles, not titles and len(header) > 1, even, len(header)


def _plain(cell: str) -> str:
    """Without padding, or the `="007"` by which exports keep leading zeros."""
    cell = cell.strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).strip("\ufeff\u200b\u200e\u200f ")
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _worksheets(data: bytes) -> list[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(_ZIP):
            check_unpacked(data)
        book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), []
        for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_size(0, sheet.total_height * sheet.total_width)
            values: Sequence[Sequence[object]] = sheet.to_python(
                skip_empty_area=False, preserve_errors=True
            )
            rows = (Row(n, [_as_text(x) for x in row]) for n, row in enumerate(values, 1))
            sheets.append((name, _kept(rows)))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"the workbook is damaged, has a password, or is no spreadsheet ({error}). "
            "Save it again as xlsx or CSV."
        ) from None
    return sheets


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return _plain(value)
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(value)
    return str(getattr(value, "value", value))
