"""Reads a formula, within limits that keep every later step quick."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from examgen.language import _
from examgen.reading.grammar import parse_tokens
from examgen.reading.intervals import TooLargeError, UndefinedError, effort, evaluate, exceeds
from examgen.reading.latex import formula_latex
from examgen.reading.names import Vocabulary, vocabulary
from examgen.reading.numbers import out_of_range
from examgen.reading.tokens import tokenize, too_complex
from examgen.reading.tree import Formula, Node
from examgen.reading.unreadable import UnreadableAnswerError

__all__ = ["Formula", "formula_latex", "parse_formula", "parse_with"]

MAX_EFFORT = 800  # about 30 function calls and the arithmetic between them
MAX_POWER = 10_000
MAX_STOREYS = 2  # e^(-x^2) has two


def parse_formula(text: str, variables: Sequence[str]) -> Formula:
    """Raises `UnreadableError` unless `text` is a formula in `variables`."""
    return parse_with(text, vocabulary(tuple(variables), False))


@lru_cache(maxsize=2048)
def parse_with(text: str, words: Vocabulary) -> Formula:
    tree = parse_tokens(tokenize(text, words))
    if effort(tree) > MAX_EFFORT:
        raise too_complex()
    _check_powers(tree, 0)
    _check_constants(tree)
    return Formula(tree, tree.variables())


def _check_powers(node: Node, storey: int) -> None:
    for position, operand in enumerate(node.operands):
        is_exponent = node.kind == "power" and position == 1
        _check_powers(operand, storey + is_exponent)
        if is_exponent and (storey == MAX_STOREYS or _is_huge(operand)):
            raise UnreadableAnswerError(_("A power is too large."))


def _is_huge(exponent: Node) -> bool:
    with suppress(UndefinedError):
        return exceeds(evaluate(exponent, {}), MAX_POWER)
    return False


def _check_constants(node: Node) -> None:
    if node.variables():
        for operand in node.operands:
            _check_constants(operand)
        return
    with suppress(UndefinedError):  # `1/0` can be read; it only equals nothing
        try:
            evaluate(node, {})
        except TooLargeError:
            raise out_of_range() from None
