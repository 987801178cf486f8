"""One spelling for the signs of formulas in general sizes: ⊙, ⊤, ‖, dots, sums and products."""

import re

from examgen.reading.letters import SIZES
from examgen.reading.names import GREEK_NAME, Vocabulary
from examgen.reading.symbols import with_indices_below

DOT = "⦁"
"""Unlike `*`, a raised dot may be the dot product."""

_EARLY = (
    (r"[·⋅∙•]|\\cdot(?![a-z])", DOT),
    (r"\.\*|[∘○◦⨀⊚]|\\(?:odot|circ)(?![a-z])", "⊙"),
    (r"\./|⊘|\\oslash", "/"),
    (r"\.\^|\.\*\*", "⊛"),
    (r"⊗|\\otimes", "⊗"),
    (r"\^?ᵀ|\\(?:top|intercal)(?![a-z])", "⊤"),
    (r"\^(?:\{ ?([(\[][\w+-]+[)\]]) ?[T⊤] ?\}|(\[[\w+-]+\])T)", r"^{\1\2}^T"),  # W^{[l]T}
    (r"(?:\\left|\\right)? ?(?:\\\||\\[lr]?Vert|\|\||∥)", "‖"),
    (r"(?:⟨|\\langle)([^⟨⟩,]+),([^⟨⟩,]+?)(?:⟩|\\rangle)", r" dot(\1; \2)"),
    (r"(^|[-+*/(=] ?)<([^<>,=]+),([^<>,=]+)>", r"\1 dot(\2; \3)"),
    (r"\\prod(?![a-z])", "∏"),
    (r", ?keepdims? ?= ?[Tt]rue", ""),
    (r"[,;] ?(?:axis|dim) ?= ?", "; "),
)
_LIMIT = r"\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|[0-9]+|[^\W\d_]"
_HEAD = re.compile(
    r"(?P<sign>∑|Σ|[Ss]um|∏|Π|[Pp]rod) ?_ ?(?:"
    r"[{(] ?(?P<indices>[a-z](?: ?,? ?[a-z])?) ?(?:=(?P<low>[^{}()]+?)"
    r"(?:(?:\.{2,3}|:)(?P<high>[^{}()]+))?)?[})]"
    rf"|(?P<index>ij\b|[a-z])(?:=(?P<start>[0-9]+))?)(?: ?\^ ?(?P<top>{_LIMIT}))?"
)

_LIMITS_LAST = re.compile(  # sum(x_i, i = 1..n)
    r"(sum|prod)\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))+?)"
    r"[,;] ?([a-z]) ?=([\w +-]+)(?:\.{2,3}|:)([\w +-]+)\)"
)


def early_signs(text: str) -> str:
    """Those that the usual clean-up would lose."""
    for pattern, replacement in _EARLY:
        text = re.sub(pattern, replacement, text)
    return text


def with_heads(text: str, vocabulary: Vocabulary) -> str:
    """`sum_{i=1}^n` as `⅀i{1}{n}`, and a product with `⨅`. A limit left out is `…`."""

    def head(match: re.Match[str]) -> str:
        if match["sign"] in ("Σ", "Π") and GREEK_NAME[match["sign"]] in vocabulary.letters:
            return match[0]
        sign = "⅀" if match["sign"] in ("∑", "Σ", "sum", "Sum") else "⨅"
        low, high = match["low"] or match["start"] or "1", match["high"] or match["top"] or "…"
        indices = re.findall("[a-z]", match["indices"] or match["index"])
        return "".join(f" {sign}{index}{{{low}}}{{{high}}} " for index in indices)

    return _HEAD.sub(head, _LIMITS_LAST.sub(r"(\1_{\3=\4}^{\5} (\2))", text))


def _only_counts(vocabulary: Vocabulary) -> bool:
    """Among these, an x is a times sign and not a mistaken name."""
    letters = vocabulary.letters.values()
    return all(each.kind in SIZES and "x" not in each.name.lower() for each in letters)


def late_signs(text: str, vocabulary: Vocabulary) -> str:
    """Those that could be taken for part of a name, so that names must be settled first."""
    indices = {name for name, each in vocabulary.letters.items() if each.kind == "index"}
    indices |= set(re.findall("[⅀⨅]([a-z])", text))
    if any(letter.shape for letter in vocabulary.letters.values()):
        text = with_indices_below(text, vocabulary, indices)
        marks = "T⊤" + "t" * (not vocabulary.knows("t") and "⅀t" not in text and "⨅t" not in text)
        bracketed = "" if vocabulary.knows("T") else r"|\(T\)"
        text = re.sub(r"\^ ?(?:- ?[T⊤]|[{(] ?- ?[T⊤] ?[})])", "^(-1)⊤", text)
        text = re.sub(rf"\^ ?(?:[{marks}]|\{{ ?[{marks}] ?\}}{bracketed})|\.T", "⊤", text)
        text = text if vocabulary.knows("o") else text.replace(" o ", " ⊙ ")
    elif _only_counts(vocabulary) and "shape" not in vocabulary.rules:
        text = re.sub(r"(?<=[\w)] )x(?= [\w(])|(?<=[0-9])x(?=[\w(])", "*", text)
    arrays = tuple(name[-1] for name, each in vocabulary.letters.items() if each.shape)

    def identity(match: re.Match[str]) -> str:
        sizes = {size for each in vocabulary.letters.values() for size in each.size_names}
        return f" eye({size})" if (size := match[1] or match[2]) in sizes else "I"

    def subscript(match: re.Match[str]) -> str:
        """x[i], if only indices stand in the brackets."""
        is_entry = match[1] in arrays and indices >= set(re.findall("[a-zA-Z]", match[2]))
        return f"{match[1]}_{{{match[2].replace(' ', '')}}}" if is_entry else match[0]

    def called(match: re.Match[str]) -> str:
        """x(i), which nobody writes for i times x."""
        is_entry = vocabulary.array(match[1]) and indices >= set(re.findall("[a-z]", match[2]))
        is_name = vocabulary.knows(match[0])
        return (
            f"{match[1]}_{{{match[2].replace(' ', '')}}}" if is_entry and not is_name else match[0]
        )

    for array in arrays:
        text = re.sub(rf"(?<={re.escape(array)})\[(\w)\]\[(\w)\]", r"[\1,\2]", text)
    text = re.sub(r"(\w)\[([a-zA-Z0-9+\-, ]+)\]", subscript, text)
    text = re.sub(r"([^\W\d_]+)\(([a-z](?:, ?[a-z])?)\)", called, text)
    if not any("I" in name for name in vocabulary.letters):
        text = re.sub(r"I_(?:([a-zA-Z])\b|\{([a-zA-Z]) ?\* ?\2\})", identity, text)
    return re.sub(r"‖_(?:2|F)", "‖", text).replace("‖_1", "⫴")
