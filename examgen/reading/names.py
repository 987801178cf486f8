"""The words of a formula, and every spelling of each."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from examgen.language import _
from examgen.reading.letters import SLOPE, WHOLE, Letter, declared
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.operations import FORMS, GENERAL

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK_NAME = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))
GREEK_LETTER = {name: letter for letter, name in GREEK_NAME.items()} | {
    "eps": "ε",
    "varepsilon": "ε",
    "vartheta": "θ",
    "varphi": "φ",
}

_WORDS = {
    spelling: op
    for op, form in FORMS.items()
    for word in form.spellings.split()
    for spelling in (word, word.capitalize(), word.upper())
    if form.takes and (spelling == word or (len(word) > 2 and word != "sigma"))
}
FUNCTIONS = {word: op for word, op in _WORDS.items() if op not in GENERAL}
"""The operation that each typed word stands for."""
LAYER = r"[0-9]+|[a-zA-Z](?:[-+][0-9])?"
"""What stands in a name's superscript, as in W^[2] or h^(t-1)."""
_LOOK_ALIKES = {"e": "ε", "n": "η"}
"""What people type for a letter that their keyboard lacks."""

_SUBSCRIPT = r"(?:_?[0-9]+|_[^\W_]+)?(?:_[0-9]+)*"
_LONG_GREEK = sorted((name for name in GREEK_LETTER if len(name) > 2), key=len, reverse=True)
_ANY_NAME = re.compile(rf"(?:{'|'.join(_LONG_GREEK)}|(?:mu|nu)(?![a-z])|[^\W\d_]){_SUBSCRIPT}")
_WORD = re.compile(rf"[^\W\d_]+{_SUBSCRIPT}")
_APPLIED = re.compile(r"([^\W\d_]+)\(([\w^()\[\]]+)\)").fullmatch
_LAYERED = re.compile(rf"([^\W\d_]+)\^([(\[](?:{LAYER})[)\]])(\w*)").fullmatch
_SHIFTED = re.compile(r"(\w+)_\{([a-zA-Z][-+][0-9])\}").fullmatch
_DERIVATIVE = re.compile(r"d([^/]+)/d([^/]+)").fullmatch
_ACCENTED = re.compile(r"(.+)(hat|bar|tilde)").fullmatch
_LONGER_SUBSCRIPT = re.compile(r"[0-9_]")


class Token(NamedTuple):
    """`kind` is `number`, `variable`, `constant`, `function`, `end`, or the sign itself.

    Formulas in general sizes add `call`, `slope`, `index` and the heads `sum_over`, `prod_over`.
    """

    kind: str
    text: str


def split_name(name: str) -> tuple[str, list[str]]:
    """The stem and subscripts: `w_10_2` has `w` and 10, 2; `x1` has `x` and 1."""
    stem, *subscripts = re.sub(r"^([^\W\d_]+)(?=[0-9])", r"\1_", name).split("_")
    return stem, subscripts


def name_tex(name: str) -> str:
    """A declared name as a symbol. Nothing in it reaches LaTeX as code."""
    if slope := _DERIVATIVE(name):
        return rf"\frac{{\partial {name_tex(slope[1])}}}{{\partial {name_tex(slope[2])}}}"
    if name.endswith("'"):
        return f"{name_tex(name[:-1])}'"
    if shifted := _SHIFTED(name):
        return f"{name_tex(shifted[1])}_{{{shifted[2]}}}"
    if applied := _APPLIED(name):
        return f"{_word_tex(applied[1])}({name_tex(applied[2])})"
    if layered := _LAYERED(name):
        return f"{name_tex(layered[1] + layered[3])}^{{{layered[2]}}}"
    stem, subscripts = split_name(name.removeprefix("#"))
    if stem in ("dw", "Δw"):
        shown = r"\Delta w"
    elif accented := _ACCENTED(stem):
        shown = rf"\{accented[2]}{{{_word_tex(accented[1])}}}"
    else:
        shown = _word_tex(stem)
    return f"{shown}_{{{','.join(map(_word_tex, subscripts))}}}" if subscripts else shown


def _word_tex(word: str) -> str:
    if greek := GREEK_NAME.get(GREEK_LETTER.get(word, word)):
        return r"\varepsilon" if greek == "epsilon" else rf"\{greek}"
    word = re.sub("[^A-Za-z0-9]", "?", word)
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def spellings(name: str) -> set[str]:
    if slope := _DERIVATIVE(name):
        sides = [(of, by) for of in spellings(slope[1]) for by in spellings(slope[2])]
        return {f"d{of}{link}d{by}" for of, by in sides for link in ("/", "_", "")}
    if name.endswith("'"):
        plain = spellings(name[:-1])
        return {f"{word}'" for word in plain} | {
            word.replace("_", "'_", 1) for word in plain
        } - plain
    if shifted := _SHIFTED(name):
        return {f"{stem}_{{{shifted[2]}}}" for stem in spellings(shifted[1])}
    if applied := _APPLIED(name):
        return {f"{applied[1]}({inner})" for inner in spellings(applied[2])}
    if layered := _LAYERED(name):
        stem, layer = layered[1], layered[2][1:-1]
        endings = {word[1:].removeprefix("_") for word in spellings("x" + layered[3])}
        return {
            f"{letter}{above}_{ending}".removesuffix("_")
            for letter in spellings(stem)
            for above in (f"^[{layer}]", *[layer] * layer.isdigit())
            for ending in endings
        }
    stem, subscripts = split_name(name)
    letter = GREEK_LETTER.get(stem, stem)
    stems = {stem, letter} | {word for word, same in GREEK_LETTER.items() if same == letter}
    if letter in ("dw", "Δw"):
        stems |= {"dw", "Δw", "Deltaw"}
    if accented := _ACCENTED(stem):
        stems |= {f"{s}{link}{accented[2]}" for s in spellings(accented[1]) for link in ("", "_")}
    if not subscripts:
        return stems
    joined = "".join(subscripts)
    endings = {"_".join(subscripts), joined}
    if len(subscripts) == 1 and joined.isdigit():
        endings.add("_".join(joined))
    links = ("_", "") if joined[:1].isdigit() else ("_",)
    words = {stem + link + ending for stem in stems for link in links for ending in endings}
    if accented:  # `\hat{y_1}`
        bare = spellings("_".join([accented[1], *subscripts]))
        words |= {word + link + accented[2] for word in bare for link in ("", "_")}
    return words


ANSWER_FORMS = ("shape", "order", "condition", "set")
"""What an answer can be in place of a plain formula."""


class Vocabulary:
    """Finds the longest known word. With `open_ended`, any other letter is a variable too."""

    def __init__(self, declarations: tuple[str, ...], open_ended: bool) -> None:
        self.general = any(":" in each for each in declarations)
        """Whether its formulas may have arrays, and sums of any length."""
        self.rules = {each[1:].strip() for each in declarations if each.startswith(":")}
        """What form the answer has, and what it must do without."""
        self.has_form = not self.rules.isdisjoint(ANSWER_FORMS)
        named = (declared(each) for each in declarations if not each.startswith(":"))
        self.letters = {letter.name: letter for letter in named}
        for size in [size for letter in self.letters.values() for size in letter.size_names]:
            self.letters.setdefault(size, Letter(size, "whole"))
        shown = [letter for letter in self.letters.values() if not letter.hidden]
        self.variables = tuple(letter.name for letter in shown if letter.kind != SLOPE)
        self._open_ended = open_ended
        meanings: dict[str, list[Token]] = {}
        for letter in shown:
            for spelling, token in _tokens_of(letter):
                meanings.setdefault(spelling, []).append(token)
        # `h_t-1` is h_{t-1}, unless there is an h_t to take 1 from.
        for word in [*filter(_SHIFTED, meanings)]:
            if (bare := re.sub("[{}]", "", word))[:-2] not in meanings:
                meanings[bare] = meanings[word]
        functions = {
            word: [Token("function", op)]
            for word, op in (_WORDS if self.general else FUNCTIONS).items()
            if not (len(word) == 2 and set(word) <= meanings.keys())  # `th` may be t·h
            and not (word in ("asin", "acos") and "a" in meanings)
        }
        # `Cin` is C_in, unless it is a word or may be a product.
        for word in [*meanings] if self.general else ():
            joined = word.replace("_", "")
            if joined.isalpha() and joined not in (*_WORDS, "pi") and set(joined) - meanings.keys():
                meanings.setdefault(joined, meanings[word])
        matrices = (each.name for each in shown if len(each.sizes) == 2 and len(each.name) == 1)
        self._rows = {name.lower(): name for name in matrices if name.lower() not in meanings}
        """x_i is a row of X."""
        self.stems = {split_name(word)[0] for word in meanings if split_name(word)[1]}
        """Every spelling of the names that have subscripts, without them."""
        sides = (m.groups() if (m := _DERIVATIVE(each.name)) else [each.name] for each in shown)
        words = (word for names in sides for name in names for word in spellings(name))
        self.layered = {word[: word.index("]") + 1] for word in words if "^[" in word}
        """Every spelling of the names with a layer, such as W^[2], also within a derivative."""
        self._look_alikes = {
            latin: meanings[greek][0]
            for latin, greek in _LOOK_ALIKES.items()
            if greek in meanings and latin not in meanings
        }
        self._meanings = (
            functions
            | {word: [Token("constant", "pi")] for word in ("pi", "π")}
            | {"e": [Token("constant", "e")], "frac": [Token("frac", "frac")]}
            | ({"I": [Token("constant", "identity")]} if self.general else {})
            | {word: [Token("variable", name)] for word, name in self._rows.items()}
            | meanings
            | {t.text: [t] for ts in meanings.values() for t in ts if t.kind == "variable"}
        )
        self._longest = max(map(len, self._meanings))

    def knows(self, word: str) -> bool:
        return word in self._meanings

    def array(self, word: str) -> Letter | None:
        """The letter that this word spells, if it is an array."""
        kind, name = self._meanings.get(word, [Token("", "")])[0]
        return self.letters[name] if kind == "variable" and self.letters[name].shape else None

    def index_name(self, letter: str) -> str:
        """An index that only a sum declares is kept apart from a variable of that name."""
        known = self.letters.get(letter)
        return letter if known and known.kind in WHOLE else f"#{letter}"

    def word_at(self, text: str, start: int) -> tuple[Token, int]:
        """The word that begins at `start`, and where it ends."""
        name = _ANY_NAME.match(text, start)
        look_alike = self._look_alikes.get(text[start])
        if _LONGER_SUBSCRIPT.match(text, start + 1) or text[start + 1 :].lstrip().startswith("^"):
            look_alike = None
        # A Greek letter's name is never a product: `eta` is not e·t·a.
        shortest = len(split_name(name[0])[0]) if name and name[0][:2] not in GREEK_LETTER else 1
        for end in range(min(len(text), start + self._longest), start + shortest - 1, -1):
            word = text[start:end]
            if look_alike and len(word) == 1:
                return look_alike, end
            if word in self._meanings and self._fits(word, text[end : end + 2]):
                return self._only_meaning(word), end
        if self._open_ended and name:
            return Token("variable", _usual_spelling(name[0])), name.end()
        raise self.unknown(text, start)

    def _fits(self, word: str, following: str) -> bool:
        kind = self._meanings[word][0].kind
        is_entry = following.startswith("_") or (following[:1].isdigit() and word.isalpha())
        if is_entry and self.array(word):
            return True
        if word in self._rows:
            return False
        if kind in ("variable", "constant"):
            return word.endswith(")") or not _LONGER_SUBSCRIPT.match(following)
        if self._open_ended and word in ("th", "ch", "sh", "tg"):
            return following.lstrip().startswith(("(", "{", "^"))
        # `log2x` is log(2x), and a lone `H` or `σ` may be a variable.
        if word.lower() in ("log2", "log10"):
            return bool(re.match(r" ?[({]| [^\W\d]", following))
        if self._open_ended and word in ("H", "σ", "sigma"):
            return following.lstrip().startswith(("(", "{"))
        return not (word[-1].isdigit() and following[:1].isdigit())

    def _only_meaning(self, word: str) -> Token:
        first, *others = self._meanings[word]
        if others:
            names = ", ".join(token.text for token in (first, *others))
            raise UnreadableAnswerError(
                _('"%(name)s" is ambiguous. Write one of: %(names)s.', name=word, names=names)
            )
        return first

    def unknown(self, text: str, start: int) -> UnreadableAnswerError:
        name = next((w[0] for w in _WORD.finditer(text) if w.end() > start), text[start])[:30]
        if not self.variables:
            return UnreadableAnswerError(_('The name "%(name)s" is not known here.', name=name))
        return UnreadableAnswerError(
            _(
                'The name "%(name)s" is not known here. You may use: %(names)s.',
                name=name,
                names=", ".join(self.variables),
            )
        )


def _tokens_of(letter: Letter) -> Iterator[tuple[str, Token]]:
    name = letter.name
    if letter.kind == SLOPE:
        yield from ((f"{w}'", Token("slope", name)) for w, op in FUNCTIONS.items() if op == name)
        return
    for word in spellings(name) | {name}:
        yield word, Token("call" if letter.kind == "function" else "variable", name)
        if letter.kind == "function":
            yield f"{word}'", Token("slope", name)


@lru_cache(maxsize=256)
def vocabulary(variables: tuple[str, ...], open_ended: bool) -> Vocabulary:
    return Vocabulary(variables, open_ended)


def _usual_spelling(name: str) -> str:
    stem, subscripts = split_name(name)
    if all(len(subscript) == 1 for subscript in subscripts):
        subscripts = ["".join(subscripts)] if subscripts else []
    return "_".join([GREEK_NAME.get(GREEK_LETTER.get(stem, stem), stem), *subscripts])
