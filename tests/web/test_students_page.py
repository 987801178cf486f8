"""The spellings that docs/students.md promises."""

import itertools
import re
from pathlib import Path

from examgen.reading.equivalence import equivalent
from examgen.reading.numbers import read_number

PAGE = (Path(__file__).parents[2] / "docs" / "students.md").read_text(encoding="utf-8")


def rows(section):
    text = PAGE.split(f"## {section}")[1].split("\n## ")[0].split("|\n\n")[0] + "|"
    found = re.findall(r"^\| (`.+`) \| (.+) \|$", text, re.MULTILINE)
    assert found
    return [
        (re.findall("`(.+?)`", alike), meaning)
        for spellings, meaning in found
        for alike in re.split("(?<=`); ", spellings)
    ]


def test_numbers_mean_what_the_page_says():
    for spellings, meaning in rows("Typing numbers"):
        assert set(map(read_number, spellings)) == {float(meaning.replace("−", "-"))}


def test_the_formulas_of_a_row_are_the_same():
    names = ["y", "s", "w_31", "epsilon", "n", "z", "a", "b", "x"]
    for spellings, meaning in rows("Typing formulas"):
        if "such names" in meaning:
            for name, other in itertools.product(spellings, repeat=2):
                assert equivalent(name, other, spellings) == (name == other)
        else:
            assert all(equivalent(spellings[0], other, names) for other in spellings)
