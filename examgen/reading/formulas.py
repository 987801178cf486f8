"""Reads a formula, within limits that keep every later step quick."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from examgen.language import _
from examgen.reading.forms import as_steps
from examgen.reading.grammar import parse_tokens
from examgen.reading.indices import check_indices
from examgen.reading.intervals import TooLargeError, UndefinedError, effort, evaluate
from examgen.reading.names import Vocabulary, vocabulary
from examgen.reading.numbers import not_a_number, out_of_range
from examgen.reading.shapes import Fitter, MisfitError
from examgen.reading.tokens import tokenize, too_complex
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.expr import Expr, Op, Ref, exchanged
from examgen.worksheet.printing import INDEX, printed

MAX_EFFORT = 800  # about 30 function calls and the arithmetic between them
MAX_POWER = 10_000
MAX_STOREYS = 2  # e^(-x^2) has two
_FLOAT_BITS, _SURE_BITS = 990, 140


def parse_formula(text: str, variables: Sequence[str]) -> Expr:
    """Raises `UnreadableError` unless `text` is a formula in `variables`."""
    words = vocabulary(tuple(variables), False)
    tree = parse_with(text, words)
    # Sizes that do not fit make a wrong answer, which a preview must not give away.
    with suppress(MisfitError):
        tree = Fitter(words.letters).fit(tree).expr if words.general else tree
    symbols = {name: letter.symbol for name, letter in words.letters.items() if letter.symbol}
    refs = (ref for ref in tree.refs() if ref.name in symbols)
    return exchanged(tree, {r: Ref(r.name, symbols[r.name].replace("#", INDEX)) for r in refs})


def formula_latex(formula: Expr) -> str:
    """How it was read. It is printed from the tree, so nothing typed reaches LaTeX as code."""
    return printed(formula).tex


@lru_cache(maxsize=2048)
def parse_with(text: str, words: Vocabulary, wide: bool = False, rest: str = "0") -> Expr:
    """`rest` is the value where none of its cases holds."""
    tree = parse_tokens(tokenize(text, words, rest), words, wide=wide)
    if effort(tree) > MAX_EFFORT:
        raise too_complex()
    _check_powers(tree, 0)
    check_indices(tree)
    if not _check_constants(valued := as_steps(tree)):
        _check_size(valued)
    return tree


@lru_cache(maxsize=2048)
def closed_form(text: str) -> Fraction:
    """The value of a formula without names, such as e²/(1 + e²), to 40 digits."""
    try:
        value = evaluate(parse_formula(text, ()), {})
    except (UnreadableAnswerError, UndefinedError):
        raise not_a_number() from None
    if value.holds_zero and value.size_bits < -_SURE_BITS:
        return Fraction(0)
    if abs(value.size_bits) > _FLOAT_BITS or value.width_bits > value.size_bits - _SURE_BITS:
        raise out_of_range()
    return value.rounded(40)


def _check_powers(node: Expr, storey: int) -> None:
    for position, arg in enumerate(node.args if isinstance(node, Op) else ()):
        is_exponent = isinstance(node, Op) and node.op == "pow" and position == 1
        _check_powers(arg, storey + is_exponent)
        if is_exponent and (storey == MAX_STOREYS or _is_huge(arg)):
            raise UnreadableAnswerError(_("A power is too large."))


def _is_huge(exponent: Expr) -> bool:
    with suppress(UndefinedError):
        return evaluate(exponent, {}).exceeds(MAX_POWER)
    return False


def _check_constants(node: Expr) -> bool:
    """Checks the size of each largest piece without names. Says whether `node` has a name."""
    if not isinstance(node, Op):
        return bool(node.refs())
    named = [_check_constants(arg) for arg in node.args]
    for arg, has_name in zip(node.args, named, strict=True):
        if any(named) and not has_name and isinstance(arg, Op):
            _check_size(arg)
    return any(named)


def _check_size(constant: Expr) -> None:
    with suppress(UndefinedError):  # `1/0` can be read; it only equals nothing
        try:
            evaluate(constant, {})
        except TooLargeError:
            raise out_of_range() from None
