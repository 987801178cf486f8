"""Pages as LaTeX for pdflatex."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from examgen.document.figures import Circle, Shape
from examgen.document.inline import Style
from examgen.document.mathml import Figures, Local, stretches
from examgen.language import Language
from examgen.rendering.pdf.layout import STANDARD, Look
from examgen.rendering.pdf.paged import WORD_BREAK, PagedRenderer, code_point
from examgen.rendering.pdf.strokes import Stroke, strokes


def _span(first: int, last: int) -> set[str]:
    return set(map(chr, range(first, last + 1)))


def _plain(small: str) -> str:
    return unicodedata.normalize("NFKC", small).replace("−", "-")


CYRILLIC = frozenset(_span(0x400, 0x45F) - set("ЀЍѐѝ") | set("ҐґҒғҚқҢңҮүҰұҲҳҶҷҺһӘәӨө"))
_LATIN = _span(0x20, 0x7E) | _span(0xA0, 0x17E) - set("ĦħĸĿŀŉŦŧ") | set("ȘșȚț–—‘’‚“”„‹›†‡•…‰€№™")
_GREEK = {
    letter: "\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδζηθικλμνξπρστυχψω"
}
_SYMBOLS = {
    **{letter: f"{name} " for letter, name in _GREEK.items()},
    **{letter.upper(): f"{_GREEK[letter].title()} " for letter in "γδθλξπσψω"},
    "ε": r"\varepsilon ", "φ": r"\varphi ", "Φ": r"\Phi ", "·": r"\cdot ", "•": r"\bullet ",
    "−": "-", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "≈": r"\approx ", "∞": r"\infty ",
    "→": r"\to ", "←": r"\gets ", "⇒": r"\Rightarrow ", "∂": r"\partial ", "∇": r"\nabla ",
    "√": r"\surd ", "∈": r"\in ", "∑": r"\sum ", "⋅": r"\cdot ", "′": "{}'",
    # Signs that students type in formulas, and that their feedback quotes.
    "⊙": r"\odot ", "∘": r"\circ ", "⊗": r"\otimes ", "⊤": r"\top ", "∏": r"\prod ", "∗": "*",
    "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil ", "‖": r"\| ", "∣": "|",
    "⟨": r"\langle ", "⟩": r"\rangle ", "∧": r"\wedge ", "∨": r"\vee ", "∪": r"\cup ",
    "ϵ": r"\epsilon ", "ϕ": r"\phi ", "∆": r"\Delta ", "ℓ": r"\ell ", "∥": r"\| ",
    "𝟙": r"\mathbf{1}", "ℝ": r"\mathbf{R}", "𝒪": r"\mathcal{O}",
    **{small: f"{{}}_{{{_plain(small)}}}" for small in "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₚₛₜₓ"},
    **{small: f"{{}}^{{{_plain(small)}}}" for small in "⁰⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀᵃᵇᶜᵈᵉⁱᵏˡⁿˢᵗʷˣʸᶻ"},
}  # fmt: skip
SETTABLE = frozenset(_LATIN | CYRILLIC | _SYMBOLS.keys())
"""The characters that these pages can show."""

_SPECIAL = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: rf"\char{ord(character)}{{}}" for character in '\\^~"'},
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "\xa0": "~",
    WORD_BREAK: r"\allowbreak{}",
    **{character: rf"\ensuremath{{{tex}}}" for character, tex in _SYMBOLS.items()},
}
_STYLES = {"emphasis": r"\Emphasis", "strong": r"\Strong", "code": r"\Typed"}
_UNUSUAL = re.compile(r"""[#$%&_{}\\^~"'`]|[^ -~]""")
# Pairs that the fonts would join into a dash or a quotation mark.
_LIGATURE = re.compile(r"([-<>,])(?=\1)|[–‘’!?](?=[-‘’])")
_CYRILLIC_RUN = re.compile("[Ѐ-ӿ]+(?:[ ,.:;-]+[Ѐ-ӿ]+)*")
_RARE_CYRILLIC = re.compile("[Ѐ-Џѐ-ӿ]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_POINTS_A_MILLIMETRE = 72 / 25.4
_KAPPA = 0.5523  # Puts a Bézier curve on a quarter circle.


class LatexRenderer(PagedRenderer):
    folder = "latex"

    def __init__(
        self, language: Language, own_templates: Path | None = None, look: Look = STANDARD
    ) -> None:
        super().__init__(language, own_templates, look)
        self.jinja.filters["drawn"] = _drawn
        self.jinja.globals["uses_cyrillic"] = lambda: not CYRILLIC.isdisjoint(self.characters)

    def literal(self, words: str) -> str:
        escaped = _UNUSUAL.sub(lambda match: _character(match[0]), words)
        return _CYRILLIC_RUN.sub(_cyrillic, _LIGATURE.sub(r"\g<0>\\/", escaped))

    def styled(self, style: Style, text: str) -> str:
        return f"{_STYLES[style]}{{{text}}}"

    def math(self, pieces: Sequence[Local]) -> str:
        match pieces:
            case [str(digits)] if digits.isascii() and digits.isdigit():
                return digits  # As text it takes a heading's weight.
        tex, *later = ("".join(map(self._tex, stretch)) for stretch in stretches(pieces))
        tex += "".join((r"\Step" if text.startswith("=") else r"\Or ") + text for text in later)
        return f"${tex or '{}'}$"

    def _tex(self, piece: str | Figures) -> str:
        if isinstance(piece, Figures):
            return piece.text
        tex = _NOT_ASCII.sub(lambda match: _math_character(match[0]), self.noted(piece))
        return _CYRILLIC_RUN.sub(lambda run: rf"\text{{{_cyrillic(run)}}}", tex)

    def number(self, digits: str, bracket: bool) -> str:
        digits = digits.replace(",", "{,}")
        return f"({digits})" if bracket else digits


def _cyrillic(run: re.Match[str]) -> str:
    """TeX sets a run of the usual Russian letters twice as fast."""
    return rf"\{'Cyrillic' if _RARE_CYRILLIC.search(run[0]) else 'Russian'}{{{run[0]}}}"


def _character(character: str) -> str:
    return _SPECIAL.get(character) or (
        character if character in SETTABLE else code_point(character)
    )


def _math_character(character: str) -> str:
    if character in CYRILLIC:
        return character
    return _character(character) if character in _SYMBOLS else rf"\text{{{_character(character)}}}"


def _drawn(shapes: Iterable[Shape]) -> str:
    """A figure's lines and circles as PDF operators, which cost TeX far less than TikZ would."""
    scale = f"{_POINTS_A_MILLIMETRE:.5f} 0 0 {_POINTS_A_MILLIMETRE:.5f} 0 0 cm 1 j"
    return "\n".join([scale, *map(_operators, strokes(shapes))])


@lru_cache(maxsize=4096)
def _operators(stroke: Stroke) -> str:
    if isinstance(stroke, Circle):
        (x, y), outline = stroke.centre, _circle(stroke.radius)
        return f"q 1 0 0 1 {x:.2f} {y:.2f} cm 0 G 0.25 w {stroke.fill:g} g {outline} b Q"
    first = stroke[0]
    lines = "\n".join(
        " ".join(f"{x:.2f} {y:.2f} {'l' if n else 'm'}" for n, (x, y) in enumerate(path.points))
        for path in stroke
    )
    if first.fill is not None:
        lines = f"{first.fill:g} g {lines} {'f' if first.stroke is None else 'b'}"
    else:
        lines += " n" if first.stroke is None else " S"
    lines = f"{first.stroke or 0:g} G {first.thickness:g} w {lines}"
    return f"[1.2 0.8] 0 d {lines} [] 0 d" if first.dashed else lines


@lru_cache(maxsize=64)
def _circle(radius: float) -> str:
    """Around the origin."""

    def at(offset: complex) -> str:
        point = radius * offset
        return f"{point.real:.2f} {point.imag:.2f}"

    quarters = (
        f"{at(turn * (1 + _KAPPA * 1j))} {at(turn * (_KAPPA + 1j))} {at(turn * 1j)} c"
        for turn in (1, 1j, -1, -1j)
    )
    return f"{at(1)} m {' '.join(quarters)}"
