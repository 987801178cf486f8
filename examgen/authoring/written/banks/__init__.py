"""Banks of choice questions: TOML, GIFT, Aiken and Moodle XML.

Each reader gives a question's line, and its keys as they would stand in TOML, with texts in
Markdown. For a question that is no choice it gives None in place of the keys.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from examgen.authoring.toml_file import read_text, read_toml
from examgen.authoring.validation import validated
from examgen.authoring.written.banks.aiken import is_aiken, read_aiken
from examgen.authoring.written.banks.gift import read_gift
from examgen.authoring.written.banks.moodle import read_moodle
from examgen.authoring.written.choices import Choice, Question
from examgen.errors import InputError, placed, suggest

MAX_QUESTIONS, MAX_BYTES = 2000, 20_000_000


@dataclass(frozen=True)
class Bank:
    questions: list[tuple[int, Choice]]
    """Each with its line."""
    left_out: list[int]
    """The lines of the questions that are no choices."""


def read_bank(path: Path, category: str = "", shuffle: bool = True) -> Bank:
    """A category stands for those within it, too: "CNN" for "top/CNN/Pooling"."""
    bank, categories = Bank([], []), dict[str, None]()
    for line, table in _tables(path):
        if table is None:
            bank.left_out.append(line)
            continue
        own = str(table.get("category", ""))
        categories[own.rpartition("/")[2]] = None
        if category and f"/{category.casefold()}/" not in f"/{own.casefold()}/":
            continue
        if len(bank.questions) == MAX_QUESTIONS:
            raise InputError(f"a bank may have at most {MAX_QUESTIONS:,} questions.")
        with placed(f"line {line}"):
            bank.questions.append(
                (
                    line,
                    Choice.of(
                        validated(Question, table if shuffle else table | {"shuffle": False})
                    ),
                )
            )
    if not bank.questions and categories:
        hint = suggest(category, filter(None, categories))
        raise InputError(f'there is no category "{category}". {hint}')
    if not bank.questions:
        raise InputError("it has no choice questions in TOML, GIFT, Aiken or Moodle XML.")
    return bank


def _tables(path: Path) -> Iterable[tuple[int, dict[str, Any] | None]]:
    if path.suffix.lower() == ".toml":
        return _read_own(path)
    text = read_text(path, MAX_BYTES)
    if path.suffix.lower() == ".xml":
        return read_moodle(text)
    # Moodle gives both formats the ending .txt.
    aiken = path.suffix.lower() != ".gift" and is_aiken(text)
    return read_aiken(text) if aiken else read_gift(text)


def _read_own(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    file = read_toml(path)
    for key, tables in file.data.items():
        listed = isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
        if key != "question" or not listed:
            cause = "start each question with [[question]], in double brackets."
            raise InputError(cause, place=f"line {file.line((key,))}")
        yield from ((file.line((key, n)) or 1, table) for n, table in enumerate(tables))
