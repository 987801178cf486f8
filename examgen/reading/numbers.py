"""Numbers as people type them: either decimal mark, grouping, fractions and powers of ten."""

import re
from fractions import Fraction

from examgen.language import _
from examgen.reading.characters import plain_characters, undecorated
from examgen.reading.unreadable import UnreadableAnswerError, check_length

MAX_LENGTH = 200
MAX_EXPONENT = 300  # inside a float's range, at both ends

_PLAIN_DECIMAL = re.compile(r"(-?[0-9]{1,30})(?:[.,]([0-9]{1,30}))?").fullmatch
_DECIMAL = re.compile(r"([0-9]*)[.,]?([0-9]*)").fullmatch
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[ ',.])[0-9]{3}(?:(?P=mark)[0-9]{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<decimals>[0-9]*))?"
).fullmatch
_SCIENTIFIC = re.compile(
    r"(?:(?P<digits>[0-9.,' ]+?) ?(?:[eE]|[*xх] ?10 ?(?:\^|\*\*))|10 ?(?:\^|\*\*))"
    r" ?(?P<open>[({])? ?(?P<exponent>[-+]? ?[0-9]+) ?(?(open)[)}])"
).fullmatch
_BRACKETED = re.compile(r"([-+]?) ?\(((?:[^()]|\([^()]*\))*)\)").fullmatch


def read_number(text: str) -> float:
    """The number that `text` spells. Raises `UnreadableError` if there is none, or several."""
    return float(read_exact(text))


def read_exact(text: str, *, count: bool = False) -> Fraction:
    """The exact value of `text`, which always fits a float.

    A lone comma or point is the decimal mark. A `count` is whole, so there `2,375` and `2.375`
    are both 2375.
    """
    if plain := _PLAIN_DECIMAL(text):
        whole, decimals = plain.groups("")
        if not (count and decimals):
            return Fraction(int(whole + decimals), 10 ** len(decimals))
    check_length(text, MAX_LENGTH)
    text = plain_characters(text)
    check_length(text, 2 * MAX_LENGTH)  # one character can stand for many
    value = _quotient(undecorated(text), count)
    if value and not Fraction(1, 10**MAX_EXPONENT) <= abs(value) <= 10**MAX_EXPONENT:
        raise out_of_range()
    return value


def out_of_range() -> UnreadableAnswerError:
    return UnreadableAnswerError(_("A number is too large or too small."))


def power_of_ten(exponent: str) -> Fraction:
    if abs(int(exponent)) > MAX_EXPONENT:
        raise out_of_range()
    return Fraction(10) ** int(exponent)


def _not_a_number() -> UnreadableAnswerError:
    return UnreadableAnswerError(_("Write one number, such as 0.25, -3/8 or 2.5e-3."))


def _quotient(text: str, count: bool) -> Fraction:
    if bracketed := _BRACKETED(text):
        value = _quotient(bracketed[2].strip(), count)
        return -value if bracketed[1] == "-" else value
    if "/" not in text:
        return _signed(text, count)
    # `1 100/200` may be a mixed number, and `1/2*10^3` may be 500 or 0.0005.
    if text.count("/") > 1 or re.search(r"[0-9] [0-9]|/[^(]*[*xх]", text):
        raise _not_a_number()
    above, below = (_quotient(side.strip(), count) for side in text.split("/"))
    if not below:
        raise UnreadableAnswerError(_("The denominator is zero."))
    return above / below


def _signed(text: str, count: bool) -> Fraction:
    digits = text[1:].lstrip() if text.startswith(("-", "+")) else text
    if scientific := _SCIENTIFIC(digits):
        value = _decimal(scientific["digits"] or "1", count=False)
        value *= power_of_ten(scientific["exponent"].replace(" ", ""))
    else:
        value = _decimal(digits, count)
    return -value if text.startswith("-") else value


def _decimal(text: str, count: bool) -> Fraction:
    decimal, grouped = _DECIMAL(text), _GROUPED(text)
    if grouped and (count or not decimal):
        if decimal and text.endswith(".000"):  # both readings are whole
            raise UnreadableAnswerError(_("Write a whole number without points or commas."))
        whole, decimals = grouped["whole"].replace(grouped["mark"], ""), grouped["decimals"] or ""
    elif decimal and any(decimal.groups()):
        whole, decimals = decimal.groups()
    else:
        raise _not_a_number()
    return Fraction(int(whole + decimals), 10 ** len(decimals))
