"""Answers that are more than a formula: shapes, sets, orders of growth and inequalities."""

import re

from examgen.reading.names import Vocabulary
from examgen.worksheet.expr import ONE, ZERO, Expr, Op

RELATIONS = {"<": "lt", ">": "gt", "≤": "le", "≥": "ge"}

_BEFORE_A_SHAPE = re.compile(
    r"^[^=∈:]*(?:[=∈:]|\\in(?![a-z]))|(?:ℝ|\\mathbb ?\{R\}|\bR) ?\^|torch\.Size|\$"
)
_NAMED = re.compile(r"^ ?[^\W\d](?:[\w{}^*]|(?<=[0-9])[,/](?=[0-9]))* ?=")
_MEMBER = re.compile(r"^([^∈<>≤≥]+?)(?:∈|\\in(?![a-z])| in ) ?([(\[\]].*)")
_INTERVAL = re.compile(r"([(\[\]])([^;]+?)(?:;|,(?!.*;))([^<>≤≥]+)([)\[\]])")
_PLUS_MINUS = re.compile(r"±|\\pm(?![a-z])|\+/?-")
_BIG_O = re.compile(r"(?:\\mathcal ?\{?O\}?|𝒪|\\?Theta|[OΘО])(?= ?(?:\\left)?[(\[])")


def in_usual_form(text: str, vocabulary: Vocabulary) -> str:
    """A shape as the call `shape(m; n)`, an order of growth without its O, and `and` as ∧."""
    if "order" in vocabulary.rules and not vocabulary.knows("O"):
        return _BIG_O.sub("", text)
    if "condition" in vocabulary.rules:
        text = _MEMBER.sub(_within, re.sub(r"\\(?:left|right) ?(?=[()\[\]])", "", text))
        return re.sub(r"(?i),? (?:and|und|in|и) |&&?", " ∧ ", text)
    if "set" in vocabulary.rules:
        return _members(text)
    if "shape" not in vocabulary.rules:
        return text
    text = re.sub(r"×|\\times(?![a-z])| by ", "×", _BEFORE_A_SHAPE.sub("", text)).strip()
    if not vocabulary.knows("x") or vocabulary.array("x"):
        names = sorted({"max", "exp", *vocabulary.variables} - {"x"}, key=len, reverse=True)
        kept = "|".join(re.escape(name) for name in names if "x" in name.lower())
        text = re.sub(rf"({kept})|[xXх]", lambda found: found[1] or "×", text)
    while text[:1] in ("(", "[", "{") and len(_outside_brackets(text)) == 1:
        text = text[1:-1].strip()
    sizes = split_outside_brackets(text, ",;")
    for signs in ("×", "*·"):  # in (B, H × W) and B × H*W, the later sign multiplies
        sizes = sizes if len(sizes) > 1 else split_outside_brackets(text, signs)
    return f"shape({'; '.join(size for size in sizes if size.strip())})".replace("×", "*")


def _within(found: re.Match[str]) -> str:
    pieces = re.split(r"∪|\\cup| [Uu] ", found[2])
    intervals = [each for piece in pieces if (each := _INTERVAL.fullmatch(piece.strip()))]
    if len(intervals) < len(pieces):
        return found[0]
    return " ∨ ".join(_between(found[1], *each.groups()) for each in intervals)


def _between(name: str, opening: str, low: str, high: str, closing: str) -> str:
    """`x ∈ (a, b]` and `x ∈ ]a, b]` as `a < x ≤ b`."""
    tests = ((low, "<≤"[opening == "["], name), (name, "<≤"[closing == "]"], high))
    return " ∧ ".join(t for t in map(" ".join, tests) if not re.search("∞|inf", t)) or "0 < 1"


def _members(text: str) -> str:
    """With semicolons between them. Where there is one already, a comma is a decimal mark."""
    text = re.sub(r"\\?(?:left|right)?\\([{}])", r"\1", text).strip("$ ")
    text = re.sub(r"^[^=∈{<>]*(?:[=∈]|\\in) ?(?=\{)", "", text)
    if text[:1] + text[-1:] in ("()", "[]", "{}") and len(_outside_brackets(text)) == 1:
        text = text[1:-1]
    text = re.sub(r",? (?:and|or|und|oder|in|ali|и|или|∨) ", ";" if ";" in text else ",", text)
    members = split_outside_brackets(text, ";" if ";" in text else ",")
    # With two ± in a member, it is not clear which signs go together.
    signed = (
        _PLUS_MINUS.sub(sign, member) if len(_PLUS_MINUS.findall(member)) == 1 else member
        for member in members
        for sign in ("+-" if _PLUS_MINUS.search(member) else "+")
    )
    return "; ".join(_NAMED.sub("", member) for member in signed)


def _outside_brackets(text: str) -> list[int]:
    """The places after which no bracket is open."""
    depth, places = 0, []
    for at, sign in enumerate(text):
        depth += (sign in "([{") - (sign in ")]}")
        places += [at] * (depth == 0)
    return places


def split_outside_brackets(text: str, signs: str) -> list[str]:
    cuts = [at for at in _outside_brackets(text) if text[at] in signs]
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def as_steps(formula: Expr) -> Expr:
    """An inequality, or several joined by `and` and `or`, as 1 where it holds and else 0."""
    match formula:
        case Op("set", members):
            return Op("stack", tuple(map(as_steps, members)))
        case Op("and", tests):
            return Op("mul", tuple(map(as_steps, tests)))
        case Op("or", ways):
            return Op("max", tuple(map(as_steps, ways)))
        case Op("gt", (large, small)) | Op("lt", (small, large)):
            gap = large if small == ZERO else Op("add", (large, Op("neg", (small,))))
            return Op("step", (gap,))
        case Op("ge", (large, small)) | Op("le", (small, large)):
            return Op("add", (ONE, Op("neg", (as_steps(Op("gt", (small, large))),))))
    return formula
