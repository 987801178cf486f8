"""One spelling for the many ways in which keyboards and word processors write a sign."""

import re
import unicodedata

from examgen.language import _
from examgen.reading.unreadable import UnreadableAnswerError

_SIGNS = {"-": "‐‑‒–—−", "*": "×·⋅∙•∗", "/": "÷⁄∕", "'": "’‘′ʼ", "^": "ˆ", "|": "∣", "Δ": "∆"}
_SIGNS |= {"ε": "ɛ", "≤": "⩽", "≥": "⩾"}
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\ufeff"
_PLAIN = str.maketrans(
    {variant: sign for sign, variants in _SIGNS.items() for variant in variants}
    | dict.fromkeys(_INVISIBLE, "")
)
_FRACTION = "[¼-¾⅐-⅞]"
_SUPERSCRIPTS = "[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁱⁿˢˣʸᶻᵃᵇᶜᵈᵉᵏᵗʷ]+"
_SUBSCRIPTS = "[₀-₉ₐ-ₜᵢⱼ]+(?:,[₀-₉]+)*"

CYRILLIC_AS_LATIN = str.maketrans("АВСЕНКМОРТХасеорху", "ABCEHKMOPTXaceopxy")


def plain_characters(text: str) -> str:
    """NFKC with ASCII signs and single spaces, keeping what NFKC alone would garble.

    `10⁻³` becomes `10^(-3)`, `w₃₁` becomes `w_{31}` and `¾` becomes `(3/4)`.
    """
    if not text.isascii():
        if re.search(rf"\d\s*{_FRACTION}", text):
            raise UnreadableAnswerError(_("Write a mixed number as a decimal or as one fraction."))
        text = re.sub(_FRACTION, r"(\g<0>)", text.replace("´", "'"))
        text = re.sub(_SUPERSCRIPTS, r"^(\g<0>)", text)
        text = re.sub(_SUBSCRIPTS, r"_{\g<0>}", text)
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return " ".join(text.split())


def undecorated(text: str) -> str:
    """Without the apostrophe that marks a spreadsheet's text cell, or a leading `=` or `≈`."""
    return text.removeprefix("'").lstrip("=≈~ ")
