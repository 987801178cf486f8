"""A course's symbols and conventions, as an exam file gives them."""

import re
import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from examgen.authoring.quantities import INDICES, QUANTITIES
from examgen.authoring.symbols import symbol_for
from examgen.errors import suggest
from examgen.language import Text

STYLES: dict[str, dict[str, Any]] = {
    "course": {
        "input": "x",
        "weight": "w",
        "matrix": "W",
        "bias": "b",
        "sum": "s",
        "activation": "f",
        "hidden": "y",
        "output": "y",
        "target": "t",
        "loss": "E",
        "rate": r"\varepsilon",
        "momentum": r"\alpha",
        "delta": r"\delta",
        "separate_bias": False,
        "delta_sign": "minus",
        "layers": False,
        "matrices": False,
    }
}
STYLES["deep-learning"] = STYLES["course"] | {
    "sum": "z",
    "hidden": "a",
    "output": r"\hat{y}",
    "target": "y",
    "loss": "L",
    "rate": r"\eta",
    "momentum": r"\beta",
    "separate_bias": True,
    "delta_sign": "plus",
    "layers": True,
    "matrices": True,
}
FIRST_STYLE = "0.1.0"
"""Each type keeps its own letters, which are those on the sheets that release printed."""
LETTERS: dict[str, str] = {
    role: letter for role, letter in list(STYLES["course"].items())[:13] if role != "hidden"
} | {"hidden": "a"}
"""The letter in which a type writes each role. Only the hidden outputs' is not the course's."""


def _spelt_out(written: str) -> str:
    r"""`eta`, η and `$\eta$` all mean `\eta`, which would otherwise pass for another symbol."""
    tex = written.strip("$ ") or written
    name = unicodedata.name(tex, "") if len(tex) == 1 else ""
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        word = greek[2].replace("LAMDA", "LAMBDA")
        word = word.lower() if greek[1] == "SMALL" else word.title()
    else:
        word = tex
    spelt = symbol_for(word) if word.isascii() and word.isalpha() else ""
    return spelt if re.fullmatch(r"\\\w+", spelt) else tex


def shape_of(tex: str) -> str:
    """A reader takes the two forms of ε, θ or φ for one letter."""
    return tex.replace(r"\var", "\\")


def _settable(tex: str) -> str:
    from examgen.document.mathml import check_maths

    tex = _spelt_out(tex)
    if set(tex) & set("$%#&_") or tex.count("{") != tex.count("}") or not tex.isprintable():
        raise ValueError(rf"""{tex} should be one symbol with no index, such as 'z' or '\eta'.""")
    if tex in ("e", r"\Delta"):
        raise ValueError(f"{tex} is taken: e is Euler's number, and Δ marks a change.")
    if tex not in (letter for style in STYLES.values() for letter in style.values()):
        check_maths(Text(f"${tex}$"))
    return tex


Symbol = Annotated[str, Field(min_length=1, max_length=40), AfterValidator(_settable)]
_COURSE = STYLES["course"]
_MAY_SHARE = {"hidden", "output"}, {"hidden", "state"}, {"weight", "matrix"}
_MAY_BE_K = ("kernel", "slope")
"""Their problems have no index k."""


def _first_style(table: dict[str, Any]) -> dict[str, Any]:
    """A stored key spells out the course's symbols, which this style does not use."""
    if changed := [key for key in table if key != "style" and table[key] != _COURSE.get(key)]:
        raise ValueError(
            f'the style "{FIRST_STYLE}" is fixed, so it takes no `{changed[0]}`. '
            'Start from "course".'
        )
    return _COURSE | {"style": FIRST_STYLE}


class Notation(BaseModel):
    """A style by name, or a table with a `style` and whatever differs from it."""

    model_config = ConfigDict(extra="allow", frozen=True, str_strip_whitespace=True)
    __pydantic_extra__: dict[str, Symbol] = Field(init=False)
    """The letters that the teacher gives to `QUANTITIES`."""

    style: str = "course"
    input: Symbol = _COURSE["input"]
    weight: Symbol = _COURSE["weight"]
    matrix: Symbol = _COURSE["matrix"]
    """A layer's weights in matrix form."""
    bias: Symbol = _COURSE["bias"]
    sum: Symbol = _COURSE["sum"]
    """A neuron's weighted input."""
    activation: Symbol = _COURSE["activation"]
    hidden: Symbol = _COURSE["hidden"]
    """A hidden neuron's output."""
    output: Symbol = _COURSE["output"]
    target: Symbol = _COURSE["target"]
    loss: Symbol = _COURSE["loss"]
    rate: Symbol = _COURSE["rate"]
    momentum: Symbol = _COURSE["momentum"]
    delta: Symbol = _COURSE["delta"]
    separate_bias: bool = False
    """Whether a bias has its own letter, or is weight 0."""
    delta_sign: Literal["minus", "plus"] = "minus"
    """δ = −∂E/∂s or δ = +∂E/∂s."""
    layers: bool = False
    """Whether neurons count within their layer, which stands in a superscript."""
    matrices: bool = False
    """Whether networks are given, asked and derived in matrix form."""

    @model_validator(mode="before")
    @classmethod
    def _from_style(cls, written: Any) -> Any:
        if not isinstance(written, str | dict):
            raise ValueError('give a style, such as "deep-learning", or a table of symbols.')
        table = {"style": written} if isinstance(written, str) else written
        style = str(table.get("style", "course")).strip().lower()
        if style == FIRST_STYLE:
            return _first_style(table)
        if style not in STYLES:
            raise ValueError(f'there is no style "{style}". {suggest(style, STYLES)}')
        keys = [*cls.model_fields, *QUANTITIES]
        if unknown := [key for key in table if key not in keys]:
            raise ValueError(f'there is no "{unknown[0]}". {suggest(unknown[0], keys)}')
        implied: dict[str, Any] = {}
        if "bias" in table:
            implied["separate_bias"] = True
        if table.get("matrices") is True:
            implied |= {"separate_bias": True, "layers": True}
        elif False in (table.get("separate_bias"), table.get("layers")):
            implied["matrices"] = False
        if "output" in table and STYLES[style]["hidden"] == STYLES[style]["output"]:
            implied["hidden"] = table["output"]
        written = [_spelt_out(tex) for tex in table.values() if isinstance(tex, str)]
        if STYLES[style]["momentum"] in written:
            spare = (r"\beta", r"\gamma", r"\mu", r"\nu")
            implied["momentum"] = next((tex for tex in spare if tex not in written), spare[0])
        return STYLES[style] | implied | table | {"style": style}

    @model_validator(mode="after")
    def _consistent(self) -> "Notation":
        if self.matrices and not (self.separate_bias and self.layers):
            raise ValueError("matrices = true needs separate_bias and layers to be true.")
        taken: dict[str, str] = {}
        for role, tex in self.symbols.items():
            is_usual = tex in QUANTITIES.get(role, ()) or (tex == "k" and role in _MAY_BE_K)
            if tex in INDICES and not is_usual:
                raise ValueError(f"{role} cannot be {tex}: i, j, k, l and n are indices.")
            other = taken.setdefault(shape_of(tex), role)
            if other != role and {role, other} not in _MAY_SHARE:
                raise ValueError(f"{other} and {role} would both be {tex}. Set another for one.")
        return self

    @property
    def symbols(self) -> dict[str, str]:
        """Each role's symbol, and those set for quantities. A bias that is weight 0 has none."""
        roles = [role for role in LETTERS if role != "bias" or self.separate_bias]
        return {role: getattr(self, role) for role in roles} | self.__pydantic_extra__

    @property
    def sign(self) -> int:
        """δ = sign · ∂E/∂s."""
        return 1 if self.delta_sign == "plus" else -1
