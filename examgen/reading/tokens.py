"""Cuts a formula, typed plainly or in LaTeX, into tokens."""

import re

from examgen.language import _
from examgen.reading.calls import without_calls
from examgen.reading.cases import as_sum, in_usual_order, with_case_signs, with_logic_signs
from examgen.reading.characters import CYRILLIC_AS_LATIN, plain_characters, undecorated
from examgen.reading.forms import in_usual_form
from examgen.reading.general_signs import DOT, early_signs, late_signs, with_heads
from examgen.reading.letters import MAX_FIXED_SIZE, Letter
from examgen.reading.names import FUNCTIONS, GREEK_LETTER, LAYER, Token, Vocabulary
from examgen.reading.numbers import power_of_ten
from examgen.reading.sums import written_out
from examgen.reading.symbols import with_multiples, with_names
from examgen.reading.unreadable import UnreadableAnswerError, check_length
from examgen.worksheet.operations import FORMS

MAX_LENGTH = 1000
MAX_TOKENS = 400
BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}

_FONTS = "mathrm|mathit|mathcal|mathbf|mathbb|mathsf|boldsymbol|bm|vec"
_COMMANDS = (
    GREEK_LETTER
    | {word: f" {word}" for word in FUNCTIONS if word not in GREEK_LETTER}
    | dict.fromkeys(("frac", "dfrac", "tfrac"), " frac ")
    | dict.fromkeys(("cdot", "times", "ast"), "*")
    | dict.fromkeys(("left", "right", "big", "Big", "bigl", "bigr", "Bigl", "Bigr"), " ")
    | dict.fromkeys(("bigg", "Bigg", "biggl", "biggr", "Biggl", "Biggr"), " ")
    | dict.fromkeys(("rm", "bf", *_FONTS.split("|")), "")
    | dict.fromkeys(("quad", "qquad", "displaystyle", ",", ";", ":", "!", " "), " ")
    | {"div": "/", "vert": "|", "lvert": " abs(", "rvert": ")", "partial": "∂"}
    | {"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "binom": " binom", "det": " det"}
    | {"sum": "∑", "limits": "", "nolimits": "", "in": "∈", "nabla": "∇", "land": "∧", "wedge": "∧"}
    | {"lor": "∨", "vee": "∨", "lt": "<", "gt": ">", "leqslant": "≤", "geqslant": "≥"}
    | {"{": "(", "}": ")", "(": " ", ")": " ", "[": " ", "]": " ", "_": "_"}
)
_SIDE = r"(?:[^()\[\]{}^]|[_^](?:\[\w+\]|\(\w+\)|\{[\w\[\]()]+\}))*"
_LATEX = (
    (rf"(\\[A-Za-z]+)(?=\\(?:{_FONTS}|text))", r"\1 "),  # or \eta\mathbf{x} becomes \etax
    (rf"\\(?:{_FONTS}|operatorname|textrm|text)(?: ?\{{([^{{}}]*)\}}| )", r"\1"),
    (r"\^(?:\\prime|\{\\prime\})", "'"),
    (r"\b(?:np|numpy|torch|math)\.(?:linalg\.)?", ""),
    (r"\\(?:wide)?(hat|bar|tilde) ?(?:\{ ?(\\?\w+) ?\}|(\w))", r" \2\3{}\1"),
    ("ŷ", "yhat"),
    ("ß", "β"),
    (r"\\left ?\|", " abs("),
    (r"\\right ?\|", ")"),
    (r"(\\[dt]?frac) ?([0-9]) ?([0-9])", r"\1{\2}{\3}"),
    (r"\{,\}", ","),
    (r"\$|^`|`$|(?<=\S)~", " "),
    (r"<=|=<|\\leq?(?![a-z])", "≤"),
    (r">=|\\geq?(?![a-z])", "≥"),
    (r"!=|\\neq?(?![a-z])", "≠"),
    ("==", "="),
    (r"[←⟵≔]|\\(?:(?:long)?leftarrow|gets|coloneqq)(?![a-z])", ":="),
    (rf"(?<![\w.^])(?<![0-9],|\^-)[1I](?: ?_)? ?(?=[(\[{{]{_SIDE}[<>≤≥=≠])", ""),  # 1[z > 0]
    (r"\*\*", "^"),
)
_SUBSCRIPT = re.compile(r" ?_ ?(?:\{([\w ,;]+)\}|\(([\w ,;]+)\))")
_SHIFT = re.compile(r" ?_ ?[{(] ?([a-zA-Z]) ?([-+]) ?([0-9]) ?[})]")
_PARTIAL = re.compile(
    r"frac ?\{ ?[∂d] ?((?:[^{}]|\{[^{}]*\})+)\} ?\{ ?[∂d] ?((?:[^{}]|\{[^{}]*\})+)\}"
)
_INDEX = re.compile(r"(?P<letter>[a-zA-Z])(?P<shift>[-+][0-9](?=[,}]))?|(?P<digit>[0-9])")
_UNIT = re.compile(r"e_\{?([a-z0-9])")
_KRONECKER = re.compile(r"(?:δ|delta|I(?=_))(?=_?([a-z])_?([a-z]))")
_POWER_BEFORE_SUBSCRIPT = re.compile(r"(\^(?:[0-9]+|\{[0-9]+\}))((?:_[0-9]+)+|_[a-zF]\b)")
_LAYER = re.compile(
    r"(?P<letters>[^\W\d_]{1,30})(?P<before>_?[0-9][0-9_]*|_[0-9a-z_]{1,5})? ?\^"
    rf"(?:\{{[(\[<](?P<a>{LAYER})[)\]>]\}}|\(\((?P<b>{LAYER})\)\)|[(\[<](?P<c>{LAYER})[)\]>]"
    r"|\{(?P<d>[a-zA-Z](?:[-+][0-9])?)\}|(?P<e>[a-zA-Z]))"
)
# A name or a derivative, such as `Δw31`, `f'(s)`, `w_{t+1}`, `w*` or `-∂E/∂w`.
_LEFT_SIDE = re.compile(
    r"(?:- ?(?=[^=]*(?:/|frac)))?(?![0-9])"
    r"(?:[\w ∂∇'(){}\[\],/^]|\+(?=1[)}\]])|(?<! )\*(?=\}? ?=))+(?::?=|<- )"
)
_FULL_STOP = re.compile(r"(?<![.\\])(?<!\\right)[.,;] *$")
_NUMBER = re.compile("[0-9]+")
_SHOWN = {DOT: "·", "⊛": ".^", "⫴": "‖", "⊤": "^T"}
_DIGITS = r"(?:[0-9]+,[0-9]++(?!\.)|[0-9]+\.?[0-9]*|\.[0-9]+)"


def tokenize(text: str, vocabulary: Vocabulary, rest: str = "0") -> list[Token]:
    check_length(text, MAX_LENGTH)
    text = _plain_formula(text, vocabulary, rest)
    # Beside a variable E, `2E-3` is 2·E - 3.
    markers = "|".join(letter for letter in "eE" if letter not in vocabulary.variables) or "(?!)"
    markers = "(?!e[0-9])" * ("e" in vocabulary.stems) + f"(?:{markers})"  # `2e1` beside e₁
    number = re.compile(rf"{_DIGITS}(?:{markers}([-+]?[0-9]+))?")
    signs = "+-*/^()[]{}⌊⌋⌈⌉|,;<>≤≥∧∨" + f"@⊙⊗⊛⊤'{DOT}‖⫴!…=≠" * vocabulary.general
    bound = set(re.findall("[⅀⨅]([a-z])", text))
    tokens: list[Token] = []
    at = 0
    while at < len(text):
        sign = text[at]
        if sign == " ":
            at += 1
            continue
        # Right after an array's name, an index needs no underscore.
        is_joined = text[at - 1 : at].isalpha() and _is_index(text, at, bound, vocabulary)
        is_index = sign == "_" or is_joined
        if is_index and (axes := _axes(tokens, vocabulary, sign == "_")):
            token, at = _indices_at(text, at, axes, bound, vocabulary)
        elif digits := number.match(text, at):
            power_of_ten(digits[1] or "0")
            token, at = Token("number", digits[0].lower()), digits.end()
        elif text.startswith("//", at):
            token, at = Token("//", "//"), at + 2
        elif sign == "'" and not _may_be_array(tokens, vocabulary):  # y' is a derivative
            raise misplaced(sign)
        elif sign in signs:
            token, at = Token({";": ",", "'": "⊤"}.get(sign, sign), _SHOWN.get(sign, sign)), at + 1
        elif vocabulary.general and sign in "⅀⨅" and text[at + 1 : at + 2] in bound:
            head = "sum_over" if sign == "⅀" else "prod_over"
            token, at = Token(head, vocabulary.index_name(text[at + 1])), at + 2
        elif sign.isalpha() or sign in "√∑":
            token, at = _word_at(text, at, bound, vocabulary)
        else:
            raise misplaced(sign)
        tokens.append(token)
        if token == ("function", "total") and (sign in "∑Σ" or text.startswith(" (", at)):
            tokens.append(Token("reach", "∑"))  # a sum sign, as against the call sum(…)
        if len(tokens) > MAX_TOKENS:
            raise too_complex()
    return [*_with_argument_commas(tokens), Token("end", "")]


def _is_index(text: str, at: int, bound: set[str], vocabulary: Vocabulary) -> bool:
    sign = text[at]
    if sign.isdigit() or not vocabulary.general:
        return sign.isdigit()
    if any(vocabulary.knows(text[at:end]) for end in range(at + 2, min(at + 12, len(text) + 1))):
        return False  # the i of `inv`
    if not vocabulary.knows(sign):
        return sign in (*bound, *"ijk")
    letter = vocabulary.letters.get(sign, Letter(""))
    return letter.kind == "index" or (sign in bound and not letter.shape)


def _word_at(text: str, at: int, bound: set[str], vocabulary: Vocabulary) -> tuple[Token, int]:
    indices = bound | {name for name, each in vocabulary.letters.items() if each.kind == "index"}
    is_matrix = len(vocabulary.letters.get("delta", Letter("")).sizes) == 2
    has_e = any(name.partition("_")[0] == "e" for name in vocabulary.letters)
    unit = _UNIT.match(text, at) if vocabulary.general and not has_e else None
    if unit and (unit[1] in indices or unit[1].isdigit()):
        return Token("constant", "e"), at + 1
    if (delta := _KRONECKER.match(text, at)) and indices >= {*delta.groups()} and not is_matrix:
        return Token("constant", "kronecker"), delta.end()
    try:
        return vocabulary.word_at(text, at)
    except UnreadableAnswerError:
        if text[at] not in bound:
            raise
        return Token("variable", vocabulary.index_name(text[at])), at + 1


def _may_be_array(tokens: list[Token], vocabulary: Vocabulary) -> bool:
    kind, name = tokens[-1] if tokens else ("", "")
    letters = (
        each for each in vocabulary.letters.values() if kind != "variable" or each.name == name
    )
    return any(letter.shape for letter in letters)


def _axes(tokens: list[Token], vocabulary: Vocabulary, is_below: bool) -> int:
    """How many indices the last token takes."""
    kind, name = tokens[-1] if tokens else ("", "")
    if vocabulary.general and (kind == ")" or (kind, name) == ("constant", "kronecker")):
        return 2
    if (kind, name) == ("constant", "e"):
        return int(vocabulary.general and is_below)
    letter = vocabulary.letters.get(name) if kind == "variable" else None
    return sum(size != "1" for size in letter.shape) if letter else 0


def _indices_at(
    text: str, at: int, most: int, bound: set[str], vocabulary: Vocabulary
) -> tuple[Token, int]:
    """`_ij`, `_i_j` or `_{t-1,j}`, as the indices with spaces between."""
    braced = text.startswith("_{", at)
    found: list[str] = []
    end = at + (text[at] == "_") + braced
    while len(found) < most:
        start = end + (bool(found) and text[end : end + 1] in ("_", ","))
        if not (index := _INDEX.match(text, start)):
            break
        if most == 1 and (number := _NUMBER.match(text, start)) and len(number[0]) > 1:
            if int(number[0]) > MAX_FIXED_SIZE:  # no sample has that entry, so a teacher must judge
                raise misplaced(number[0])
            found, end = [number[0]], number.end()
            break
        name = index["digit"] or vocabulary.index_name(index["letter"])
        # In `X_iw`, w is a factor.
        if found and name.startswith("#") and name[1] not in bound and vocabulary.knows(name[1]):
            break
        shift = (index["shift"] or "") * braced
        found.append(name + shift)
        end = start + 1 + len(shift)
    if (braced and not (found and text.startswith("}", end))) or text.startswith("_(", at):
        return Token("_", "_"), at + 1  # the indices are formulas, as in x_{i+k-1}
    if not found:
        raise misplaced(text[at : end + 1])
    return Token("index", " ".join(found)), end + braced


def misplaced(piece: str) -> UnreadableAnswerError:
    piece = piece if piece.isprintable() else ascii(piece)[1:-1]
    return UnreadableAnswerError(_('"%(piece)s" cannot be read at this place.', piece=piece[:30]))


def too_complex() -> UnreadableAnswerError:
    return UnreadableAnswerError(_("The formula is too long or too deeply nested."))


def _plain_formula(text: str, vocabulary: Vocabulary, rest: str) -> str:
    """Without LaTeX or a left side, with Greek as letters and subscripts as `w_10_2`."""
    text = with_case_signs(without_calls(_FULL_STOP.sub("", text) or text, vocabulary))
    if vocabulary.general:
        text = with_names(_plain_symbol(in_usual_form(text, vocabulary)), vocabulary, _plain_symbol)
        text = with_multiples(with_heads(text, vocabulary), vocabulary)
    else:
        text = _without_latex(text)
    text = _SHIFT.sub(r"_{\1\2\3}", _SUBSCRIPT.sub(_subscript, text)).replace(" '", "'")
    text = undecorated(" ".join(_POWER_BEFORE_SUBSCRIPT.sub(r"\2\1", text).split()))
    text = _LAYER.sub(lambda name: _with_layer(name, vocabulary), text)
    text = re.sub(r"(?<=[^\W\d_]) ?\( ?([\w^\[\]]+) ?\)", r"(\1)", text)  # for names such as f(s_3)
    text = text if vocabulary.general else written_out(text, vocabulary)
    is_test = "<-" in text and not vocabulary.rules.isdisjoint(("condition", "set"))  # w <- 1
    right = text if is_test else _right_side(text)
    # The `i =` of `i = j ? a : b` is no left side.
    text = right if vocabulary.has_form else in_usual_order(right) or in_usual_order(text) or right
    text = as_sum(with_logic_signs(text), "⊙" if vocabulary.general else "*", rest)
    if any("/" in name for name in vocabulary.variables):
        text = _PARTIAL.sub(lambda slope: f"d{slope[1].strip()}/d{slope[2].strip()} ", text)
        text = re.sub(r" ?/ ?d", "/d", re.sub("∂ ?", "d", text))
    return late_signs(text, vocabulary) if vocabulary.general else text


def _right_side(text: str) -> str:
    """The = of `[i = j] x` is within brackets."""
    left = found[0] if (found := _LEFT_SIDE.match(text)) else ""
    is_open = sum(map(left.count, "([{")) > sum(map(left.count, ")]}"))
    return text if is_open else text[len(left) :]


def _plain_symbol(text: str) -> str:
    return _without_latex(early_signs(text))


def _without_latex(text: str) -> str:
    text = plain_characters(text).translate(CYRILLIC_AS_LATIN)
    check_length(text, 2 * MAX_LENGTH)  # one character can stand for many
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\\([A-Za-z]+|.)", _command, text).replace("Δ w", "Δw")
    return re.sub(r"\{\}(?=hat|bar|tilde)", "", text)


def _with_layer(name: re.Match[str], vocabulary: Vocabulary) -> str:
    """`W_11^{(2)}` as `W^[2]_11`, if W has layers. Otherwise it is a power."""
    layer = f"^[{name['a'] or name['b'] or name['c'] or name['d'] or name['e']}]"
    stems = (name["letters"][start:] + layer for start in range(len(name["letters"])))
    if not any(stem in vocabulary.layered for stem in stems):
        return name[0]
    subscripts = f"_{name['before'].removeprefix('_')} " if name["before"] else ""
    return name["letters"] + layer + subscripts


def _command(match: re.Match[str]) -> str:
    if match[1] not in _COMMANDS:
        raise misplaced(match[0])
    return _COMMANDS[match[1]]


def _subscript(match: re.Match[str]) -> str:
    return "_" + "_".join(re.findall(r"\w+", match[1] or match[2])) + " "


def _takes_several(token: Token) -> bool:
    return token.kind == "function" and FORMS[token.text].takes > 1


def _with_argument_commas(tokens: list[Token]) -> list[Token]:
    """`max(0,1-y)` has no other comma, so there `0,1` is two numbers and not a tenth."""
    opened: list[int] = []
    commas: dict[int, list[int]] = {}
    for at, token in enumerate(tokens):
        if token.kind in BRACKETS:
            opened.append(at)
        elif opened and token.kind in BRACKETS.values():
            opened.pop()
        elif opened and (token.kind == "," or "," in token.text):
            commas.setdefault(opened[-1], []).append(at)
    lone = [
        places[0]
        for start, places in commas.items()
        if len(places) == 1 and start and _takes_several(tokens[start - 1])
    ]
    for at in sorted(lone, reverse=True):
        if tokens[at].kind == "number":
            first, second = tokens[at].text.split(",")
            tokens[at : at + 1] = Token("number", first), Token(",", ","), Token("number", second)
    return tokens
