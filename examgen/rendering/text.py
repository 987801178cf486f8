"""Plain Unicode text, for the terminal."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from examgen.document.inline import Mark
from examgen.document.mathml import Local, math_tree
from examgen.language import Language
from examgen.rendering.renderer import Renderer
from examgen.rendering.stencils import CLOSE, OPEN

_LOW = dict(zip("0123456789+−(),aehijklmnoprstx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", strict=True))
_HIGH = dict(zip("0123456789+−()′,n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾′,ⁿ", strict=True))
_ACCENTS = {"ˆ": "\u0302", "^": "\u0302", "¯": "\u0304", "‾": "\u0304", "˜": "\u0303"}
_SPACED = "=<>≤≥≠≈⇒→+−·⋅×∧∨∘⊕∈"
_FACTOR = re.compile(r"[\w(√∑‖]").match
_SINGLE = re.compile(
    rf"[\d.,]+|{OPEN}[^{CLOSE}]*{CLOSE}|[^\W\d][₀-ₜ′⁽⁾⁰-⁹¹²³]*|\|[^|]*\||√\([^√]*\)"
)


class TextRenderer(Renderer):
    folder = "text"

    def __init__(self, language: Language, own_templates: Path | None = None) -> None:
        super().__init__(language, own_templates)
        self.jinja.tests["stating"] = lambda label: " = " in label

    def escape(self, words: str) -> str:
        return words

    def number(self, digits: str, bracket: bool) -> str:
        return plain_number(digits, bracket)

    def math(self, pieces: Sequence[Local]) -> str:
        unbroken = [piece for piece in pieces if piece is not Mark.BREAK]
        return re.sub(" +", " ", self.linear(math_tree(unbroken))).strip()

    def script(self, text: str, raised: bool) -> str:
        small, text = _HIGH if raised else _LOW, text.replace(" ", "")
        if set(text) <= small.keys():
            return "".join(small[char] for char in text)
        whole = re.fullmatch(r".|\[.*|\([^()]*\)", text)
        return "_^"[raised] + (text if whole else f"({text})")

    def linear(self, node: Element) -> str:
        """A MathML element on one line."""
        parts = [self.linear(child) for child in node]
        for at, child in enumerate(node[:-1] if node.tag in ("math", "mrow") else ()):
            # λ/2w would read as λ/(2w).
            if child.tag == "mfrac" and "/" in parts[at] and _FACTOR(parts[at + 1]):
                parts[at] = f"({parts[at]})"
        match node.tag, parts:
            case (("msub" | "munder"), [base, low]):
                return base.rstrip() + self.script(low, False) + " " * (node.tag == "munder")
            case "mover", [base, accent] if accent in _ACCENTS:
                return unicodedata.normalize("NFC", base + _ACCENTS[accent])
            case (("msup" | "mover"), [base, high]):
                return base.rstrip() + self.script(high, True)
            case (("msubsup" | "munderover"), [base, low, high]):
                return base.rstrip() + self.script(low, False) + self.script(high, True)
            case "mfrac", ["1", "2"]:
                return "½"
            case "mfrac", [above, below]:
                return f"{_enclosed(above)}/{_enclosed(below)}"
            case "msqrt", _:
                return "√" + _enclosed(_joined(parts))
            case "mspace", _:
                return " " * ("width" in node.attrib)
            case "mtable", _:
                return "; ".join(parts)
            case "mtr", _:
                is_matrix = len(parts) > 1 and "style" not in node[0].attrib
                return " ".join(f"({p})" if is_matrix and " " in p.strip() else p for p in parts)
            case "figures", _:
                return node.text or ""
        return _joined(parts) if parts else self.escape(node.text or "")


def plain_number(digits: str, bracket: bool) -> str:
    return ("({})" if bracket else "{}").format(digits.replace("-", "−"))


def _joined(parts: Sequence[str]) -> str:
    """Spaces operators as a typesetter would: a sign that starts an operand gets none."""
    text = ""
    for part in parts:
        unary = part == "−" and text.rstrip()[-1:] in ("", *"([|,;", *_SPACED)
        if part in ("&lt;", "&gt;", *_SPACED) and not unary:
            part = f" {part} "
        elif text.endswith("\u2061") and not part.startswith("("):
            part = f" {part}"
        text = text.rstrip("\u2061") + part + " " * (part in (",", ";"))
    return text


def _enclosed(text: str) -> str:
    text = text.strip()
    return text if _SINGLE.fullmatch(text) else f"({text})"
