"""A formula given case by case, as one sum of values times conditions."""

import re

from examgen.language import _
from examgen.reading.forms import split_outside_brackets
from examgen.reading.unreadable import UnreadableAnswerError

WHEN, ELSE = "⟜", "⁝"
_ENVIRONMENT = re.compile(r"\\begin ?\{cases\}(.*)\\end ?\{cases\}", re.DOTALL)
_IF = re.compile(r"(?:[,;] ?| )(?:if|for|when|falls|wenn|für|če|если|при) ")
_RELATION = re.compile("[<>≤≥=≠]").search
_INDICATOR = re.compile(r"[1I𝟙𝕀]\}? ?_? ?(?:\\left)?\\?[(\[{]")
_ANY_RELATION = re.compile(r"[<>≤≥=≠]|\\[lgn]eq?(?![a-z])").search
_OTHERWISE = re.compile(r"[,;]? ?\b(?:else|otherwise|sonst|sicer|иначе)\b")


def with_case_signs(text: str) -> str:
    """The words as signs, before anything takes them for products of names."""
    for opening in reversed([*_INDICATOR.finditer(text)]):  # 1{a > 0, b > 0}
        start, end = opening.end(), _enclosing(text, opening.end() - 1, opening.end())[1]
        tests = split_outside_brackets(text[start:end], ",;")
        if all(map(_ANY_RELATION, tests)):
            text = text[:start] + "∧".join(tests) + text[end:]
    if cases := _ENVIRONMENT.search(text):
        rows = re.sub(r"\\(?:text|textrm|mathrm) ?\{([^{}]*)\}", r" \1 ", cases[1]).split(r"\\")
        pairs = (row.partition("&") for row in rows if row.strip())
        said = (
            f"{value.strip().rstrip(',')} {'' if _has_word(test) else 'if'} {test}"
            for value, _sign, test in pairs
        )
        text = f"{text[: cases.start()]}({'; '.join(said)}){text[cases.end() :]}"
    return _OTHERWISE.sub(f" {ELSE} ", _IF.sub(f" {WHEN} ", text))


def with_logic_signs(text: str) -> str:
    """`and` and `or`, where there is a condition for them to join."""
    if not _RELATION(text):
        return text
    text = re.sub(r",? (?:and|und|in|и)(?= |\()|&&?", " ∧ ", text)
    return re.sub(r",? (?:or|oder|ali|или)(?= |\()", " ∨ ", text)


def _has_word(test: str) -> bool:
    return bool(_IF.search(f" {test}") or _OTHERWISE.search(test))


def as_sum(text: str, times: str) -> str:
    """`a if c else b`, or `a if c, b if d, e otherwise`. The first case that holds counts."""
    while WHEN in text:
        start, end = _enclosing(text, text.index(WHEN), text.index(WHEN))
        inside = _decimals(text[start:end].strip().rstrip(".").removesuffix(ELSE))
        pieces = split_outside_brackets(inside, f",;{ELSE}")
        cases = [split_outside_brackets(piece, WHEN) for piece in pieces]
        formula = cases.pop()[0] if len(cases[-1]) == 1 else "0"
        if len(pieces) < 2 or not all(len(case) == 2 and _RELATION(case[1]) for case in cases):
            raise UnreadableAnswerError(_("The formula ends too early."))
        for value, test in reversed(cases):
            formula = f"({value}){times}({test})+(1-({test})){times}({formula})"
        if formula.count(WHEN) >= inside.count(WHEN):  # a case within a condition
            raise UnreadableAnswerError(_("The formula is too long or too deeply nested."))
        text = f"{text[:start]}{formula}{text[end:]}"
    return text


def _decimals(text: str) -> str:
    """A comma between digits is a decimal mark, unless it may part a function's arguments."""
    pieces = split_outside_brackets(text, ",")
    for piece in pieces[1:]:
        is_mark = pieces[0][-1:].isdigit() and piece[:1].isdigit()
        pieces[0] += ("." if is_mark else ",") + piece
    return pieces[0]


def _enclosing(text: str, before: int, after: int) -> tuple[int, int]:
    """What the innermost brackets around a place hold, or else all."""

    def edge(places: range, inwards: str, outwards: str) -> int:
        depth = 0
        for place in places:
            depth += (text[place] in inwards) - (text[place] in outwards)
            if depth < 0:
                return place
        return places.stop

    start = edge(range(before, -1, -1), ")]}", "([{") + 1
    return start, edge(range(after, len(text)), "([{", ")]}")
