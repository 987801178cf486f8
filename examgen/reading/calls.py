"""Calls as programs spell them, such as `pow(x, 2)` and `X.dot(w)`, in a formula's own signs."""

import re

from examgen.reading.cases import enclosing
from examgen.reading.forms import split_outside_brackets
from examgen.reading.names import Vocabulary

_MEANINGS = {
    "pow": "(({0})^({1}))",
    "matmul": "(({0})@({1}))",
    "multiply": "(({0}).*({1}))",
    "maximum": "max({0}; {1})",
    "minimum": "min({0}; {1})",
    "clip": "min(max({0}; {1}); {2})",
    "log": "(ln({0})/ln({1}))",
    "where": "(({1}) if {0} else ({2}))",
}
_CALL = re.compile(rf"(?<![\w.\\])(?:(?:np|numpy|torch|math)\.)?({'|'.join(_MEANINGS)})\(")
_METHOD = re.compile(r"(?<!\bnp)(?<!numpy)(?<!torch)\.dot\(")


def without_calls(text: str, vocabulary: Vocabulary) -> str:
    text = re.sub(r"\.(?:transpose|t)\(\)", ".T", text)
    for call in reversed([*_CALL.finditer(text)]):
        end = enclosing(text, call.end() - 1, call.end())[1]
        inside, meaning = text[call.end() : end], _MEANINGS[call[1]]
        given = split_outside_brackets(inside, ";" if ";" in inside else ",")
        is_closed = text.startswith(")", end)
        is_decimal = call[1] == "log" and re.search("[0-9],[0-9]", inside)
        is_name = call[1] in vocabulary.letters
        if is_closed and len(given) == meaning.count("{") and not (is_decimal or is_name):
            text = text[: call.start()] + meaning.format(*given) + text[end + 1 :]
    while method := _METHOD.search(text):
        start = _start_of_operand(text, method.start())
        end = enclosing(text, method.end() - 1, method.end())[1]
        left, right = text[start : method.start()], text[method.end() : end]
        text = f"{text[:start]}(({left})@({right}){text[end:]}"
    return text


def _start_of_operand(text: str, end: int) -> int:
    """Of the `X.T` or `f(x)` that ends there."""
    while end and (text[end - 1].isalnum() or text[end - 1] in "_.)"):
        end = max(enclosing(text, end - 2, end)[0], 1) - 1 if text[end - 1] == ")" else end - 1
    return end
