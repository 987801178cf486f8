"""Shows how a formula was read. Built from the tree, so nothing typed reaches LaTeX as code."""

import re

from examgen.reading.names import GREEK_LETTER, GREEK_NAME, split_name
from examgen.reading.tree import Formula, Node

_COMMANDS = {
    name: rf"\{name}"
    for name in ("exp", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh", "max", "min")
} | {"sigmoid": r"\sigma", "log2": r"\log_{2}", "log10": r"\log_{10}"}
_LABELS = {"relu": "ReLU", "sign": "sgn"}
_SIGNED = ("sum", "negative")


def formula_latex(formula: Formula) -> str:
    return _latex(formula.tree)


def _latex(node: Node) -> str:
    match node.kind, node.operands:
        case "number", _:
            return _number(node.text)
        case (("variable" | "constant"), _):
            return _name(node.text)
        case "sum", (first, *others):
            signs = (" " if term.kind == "negative" else " + " for term in others)
            terms = (_bracketed(term, "sum") for term in others)
            return _bracketed(first, "sum") + "".join(map(str.__add__, signs, terms))
        case "negative", (operand,):
            return "-" + _bracketed(operand, *_SIGNED)
        case "product", factors:
            return r" \cdot ".join(_bracketed(factor, *_SIGNED) for factor in factors)
        case "quotient", (above, below):
            return rf"\frac{{{_latex(above)}}}{{{_latex(below)}}}"
        case "power", (base, exponent):
            bare = not base.operands and not (base.kind == "number" and "e" in base.text)
            return f"{_latex(base) if bare else _round(_latex(base))}^{{{_latex(exponent)}}}"
        case "sqrt", (operand,):
            return rf"\sqrt{{{_latex(operand)}}}"
        case "abs", (operand,):
            return rf"\left|{_latex(operand)}\right|"
    label = _LABELS.get(node.kind, node.kind)
    command = _COMMANDS.get(node.kind, rf"\operatorname{{{label}}}")
    return command + _round(", ".join(map(_latex, node.operands)))


def _round(latex: str) -> str:
    return rf"\left({latex}\right)"


def _bracketed(node: Node, *kinds: str) -> str:
    return _round(_latex(node)) if node.kind in kinds else _latex(node)


def _number(text: str) -> str:
    digits, _, exponent = text.partition("e")
    digits = ("0" + digits if digits.startswith(".") else digits).removesuffix(".")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits


def _name(name: str) -> str:
    stem, subscripts = split_name(name)
    shown = r"\Delta w" if stem in ("dw", "Δw") else _word(stem)
    return f"{shown}_{{{','.join(map(_word, subscripts))}}}" if subscripts else shown


def _word(word: str) -> str:
    if greek := GREEK_NAME.get(GREEK_LETTER.get(word, word)):
        return r"\varepsilon" if greek == "epsilon" else rf"\{greek}"
    word = re.sub("[^A-Za-z0-9]", "?", word)
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
