"""Numbers as people type them: either decimal mark, grouping, fractions and powers of ten."""

import re
from fractions import Fraction
from typing import NamedTuple

from examgen.language import _
from examgen.reading.ambiguity import IN_NUMBERS, THOUSANDS, other_meanings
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
_EQUALS = re.compile(r"[=≈≃≅~]+|\\approx")
# What stands between the equals signs of `y1=0.3, y2=0.5`.
_ANOTHER_ANSWER = re.compile(r";|,(?![0-9])|^ ?-?[0-9.,]+ [^\W\d][\w ]*$").search
_FULL_STOP = re.compile(r"(?<=[^.,;])(?: ?(?:\.{2,4}|\\l?dots)|[.,;])$")
_PERCENT = re.compile(r"(.+?) ?\\?%").fullmatch
_WORKING = re.compile(r"[^\W\d_]|[√^*(]|[0-9.] ?[-+]").search
# A cut-off exponent, ±, a number with another in brackets, a fraction with no clear end, and 0·25.
_DOUBTFUL = re.compile(
    r"[0-9] ?[eE][-+]?$|[-+] ?[-+]|^-?[0-9.,]+ ?\([-0-9.,/ ]+\)$"
    r"|^-?[0-9.,]+/[0-9.,]+ ?[*xх] ?10\^|^-?0\*[0-9]+$"
).search
_BRACKETED = re.compile(r"([-+]?) ?\(((?:[^()]|\([^()]*\))*)\)").fullmatch


class Written(NamedTuple):
    """A student's number, and how it was written."""

    value: Fraction
    decimals: int | None
    """The place of its last digit: 3 for 0.120, 4 for 2.5e-3 and 88.08%, −2 for 6e2.

    None for a closed form, such as 3/8 or 2√2, which is exact.
    """

    @property
    def closed(self) -> bool:
        return self.decimals is None

    @property
    def figures(self) -> int | None:
        """Its significant figures, trailing zeros included. 0.00 has none."""
        if self.decimals is None:
            return None
        return len(str(round(abs(self.value) * Fraction(10) ** self.decimals)).lstrip("0"))


def read_number(text: str) -> float:
    """The number that `text` spells. Raises `UnreadableError` if there is none, or several."""
    return float(read_written(text).value)


def read_written(text: str, *, count: bool = False, closed_forms: bool = True) -> Written:
    """A number as people write it on paper: `y = 0.88…`, `88%`, `2√2` or `√8 ≈ 2.83`.

    Of several sides of an equation, the last is the answer.
    """
    if plain := _PLAIN_DECIMAL(text):
        whole, decimals = plain.groups("")
        if not (count and decimals):
            return Written(Fraction(int(whole + decimals), 10 ** len(decimals)), len(decimals))
    check_length(text, MAX_LENGTH)
    text = plain_characters(text)
    check_length(text, 2 * MAX_LENGTH)
    *working, answer = _EQUALS.split(undecorated(text.strip("$ ")).replace("{,}", ","))
    if any(map(_ANOTHER_ANSWER, working[1:])) or re.search("[<>!]", text):
        raise not_a_number()
    answer = _FULL_STOP.sub("", answer.strip())
    percent = _PERCENT(answer)
    if not answer or (percent and count):
        raise not_a_number()
    value, places = _side(percent[1] if percent else answer, count)
    if places is None and not closed_forms:
        raise UnreadableAnswerError(_("Work it out, and write the result as a decimal number."))
    if percent:
        return Written(value / 100, None if places is None else places + 2)
    return Written(value, places)


def _side(text: str, count: bool) -> Written:
    try:
        value = read_exact(text, count=count)
    except UnreadableAnswerError:
        if not _WORKING(text) or _DOUBTFUL(text):
            raise
        from examgen.reading.formulas import closed_form

        value = closed_form(text)
        for _meant, error in other_meanings(text, *IN_NUMBERS, *[THOUSANDS] * count):
            raise error from None
        return Written(value, None)
    if "/" in text:
        return Written(value, None)
    digits = undecorated(text).strip("+-() ")
    scientific = _SCIENTIFIC(digits) or _SCIENTIFIC(digits + ")")
    shift = int(scientific["exponent"].replace(" ", "")) if scientific else 0
    digits = (scientific["digits"] or "1") if scientific else digits
    grouped = _GROUPED(digits)
    if grouped and (count or not _DECIMAL(digits)):
        return Written(value, len(grouped["decimals"] or "") - shift)
    return Written(value, len(re.sub(r"^[0-9]*[.,]?", "", digits)) - shift)


def read_exact(text: str, *, count: bool = False) -> Fraction:
    """The exact value of a plain number or fraction, which always fits a float.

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


def not_a_number() -> UnreadableAnswerError:
    return UnreadableAnswerError(_("Write one number, such as 0.25, -3/8 or 2.5e-3."))


def _quotient(text: str, count: bool) -> Fraction:
    if bracketed := _BRACKETED(text):
        value = _quotient(bracketed[2].strip(), count)
        return -value if bracketed[1] == "-" else value
    if "/" not in text:
        return _signed(text, count)
    # `1 100/200` may be a mixed number, and `1/2*10^3` may be 500 or 0.0005.
    if text.count("/") > 1 or re.search(r"[0-9] [0-9]|/[^(]*[*xх]", text):
        raise not_a_number()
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
    # A sheet may ask for three decimals, so 17.000 is 17.
    if grouped and (not decimal or (count and not text.endswith(".000"))):
        whole, decimals = grouped["whole"].replace(grouped["mark"], ""), grouped["decimals"] or ""
    elif decimal and any(decimal.groups()):
        whole, decimals = decimal.groups()
    else:
        raise not_a_number()
    return Fraction(int(whole + decimals), 10 ** len(decimals))
