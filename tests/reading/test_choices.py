from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examgen.errors import UnreadableError
from examgen.reading.choices import read_choice

OPTIONS = ["Overfitting", "No; it is too small", "Lower $E$.", "bad"]


@pytest.mark.parametrize(
    "typed",
    ["b", "B", "(b)", "B)", " B. ", "В", "Ｂ", "no; IT is  too small", "B) No; it is too small"],
)
def test_single(typed):
    assert read_choice(typed, OPTIONS, multiple=False) == {1}


@pytest.mark.parametrize(
    "typed",
    ["A, C", "AC", "a c", "c;a", "А,С", "A and C", "(a) (c)", "overfitting; lower E", "A+C"],
)
def test_multiple(typed):
    assert read_choice(typed, OPTIONS, multiple=True) == {0, 2}


def test_full_text_wins_over_letters():
    assert read_choice("BAD", OPTIONS, multiple=True) == {3}


def test_full_texts_may_hold_the_separator():
    assert read_choice("No; it is too small; bad", OPTIONS, multiple=True) == {1, 3}


def test_case_tells_options_apart_when_nothing_else_does():
    assert read_choice("δ", ["Δ", "δ"], multiple=False) == {1}


@pytest.mark.parametrize("typed", ["", ",", "E", "1", "Б", "add", "A, B", "A) bad", "A" * 9999])
def test_refuses(typed):
    with pytest.raises(UnreadableError):
        read_choice(typed, OPTIONS, multiple=False)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("abcdeABС ,;()"))
def test_any_text_is_a_choice_or_unreadable(text):
    with suppress(UnreadableError):
        chosen = read_choice(text, OPTIONS, multiple=True)
        assert chosen and chosen <= {0, 1, 2, 3}
