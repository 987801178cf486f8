"""A formula given case by case, as one sum of values times conditions."""

import re

from examgen.language import _
from examgen.reading.forms import split_outside_brackets
from examgen.reading.unreadable import UnreadableAnswerError

WHEN, ELSE = "⟜", "⁝"
_ENVIRONMENT = re.compile(r"\\begin ?\{cases\}(.*)\\end ?\{cases\}", re.DOTALL)
_IF = re.compile(r"(?:[,;] ?| )(?:if|for|when|falls|wenn|für|če|если|при) ")
# The `and` of `1 if z > 0 and 0 if z < 0`.
_NEXT_CASE = re.compile(rf" (?:and|und|in|и) (?=(?:(?!\\[lgn]eq?\b)[^<>≤≥=≠])+ {WHEN} )")
_RELATION = re.compile("[<>≤≥=≠]").search
_INDICATOR = re.compile(r"[1I𝟙𝕀]\}? ?_? ?(?:\\left)?\\?[(\[{]")
_ANY_RELATION = re.compile(r"[<>≤≥=≠]|\\[lgn]eq?(?![a-z])").search
_OTHERWISE = re.compile(r"[,;]? ?\b(?:else|otherwise|sonst|sicer|иначе)\b")


def with_case_signs(text: str) -> str:
    """The words as signs, before anything takes them for products of names."""
    for opening in reversed([*_INDICATOR.finditer(text)]):  # 1{a > 0, b > 0}
        start, end = opening.end(), enclosing(text, opening.end() - 1, opening.end())[1]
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
    text = _NEXT_CASE.sub("; ", _IF.sub(f" {WHEN} ", text))
    return _OTHERWISE.sub(f" {ELSE} ", text)


def in_usual_order(text: str) -> str | None:
    """`c ? a : b`, `if c then a else b`, `c: a, d: b` or `a, c; b, d` as `a if c; b if d`."""
    text = text.strip()
    if text[:1] in ("(", "{") and enclosing(text, 0, 1)[1] >= len(text) - 1:
        text = text[1 : enclosing(text, 0, 1)[1]]  # the brace is often left open
    marked = _decimals(re.sub(r"^ ?[Ii]f | then ", ":", text))
    pieces = [*filter(str.strip, split_outside_brackets(marked, f",;:?{WHEN}{ELSE}"))]
    order = "".join("t" if _is_test(piece) else "v" for piece in pieces)
    has_rest = ELSE in text or "?" in text
    if len(pieces) < 3 or (len(pieces) % 2 and not has_rest):
        return None
    if re.fullmatch("(tv)+v?", order):
        cases = zip(pieces[1::2], pieces[::2], strict=False)
    elif re.fullmatch("(vt)+v?", order) and WHEN not in text:
        cases = zip(pieces[::2], pieces[1::2], strict=False)
    else:
        return None
    rest = pieces[-1:] * (len(pieces) % 2)
    return "; ".join([*(f"{value} {WHEN} {test}" for value, test in cases), *rest])


def _is_test(piece: str) -> bool:
    piece = piece.strip()
    if piece[:1] == "(" and enclosing(piece, 0, 1)[1] == len(piece) - 1:
        piece = piece[1:-1]
    return len(split_outside_brackets(piece, "<>≤≥=≠")) > 1


def with_logic_signs(text: str) -> str:
    """`and` and `or`, where there is a condition for them to join."""
    if not _RELATION(text):
        return text
    text = re.sub(r",? (?:and|und|in|и)(?= |\()|&&?", " ∧ ", text)
    return re.sub(r",? (?:or|oder|ali|или)(?= |\()", " ∨ ", text)


def _has_word(test: str) -> bool:
    return bool(_IF.search(f" {test}") or _OTHERWISE.search(test))


def as_sum(text: str, times: str, rest: str) -> str:
    """`a if c else b`, or `a if c, b if d, e otherwise`. The first case that holds counts.

    Where none holds, and the text does not say, the value is `rest`.
    """
    while WHEN in text:
        start, end = enclosing(text, text.index(WHEN), text.index(WHEN))
        inside = _decimals(text[start:end].strip().rstrip(".").removesuffix(ELSE))
        pieces = split_outside_brackets(inside, f",;{ELSE}")
        cases = [split_outside_brackets(piece, WHEN) for piece in pieces]
        formula = cases.pop()[0] if len(cases[-1]) == 1 else rest
        if len(pieces) < 2 and _RELATION(inside.rpartition(WHEN)[2]):
            raise case_missing()
        if len(pieces) < 2 or not all(len(case) == 2 and _RELATION(case[1]) for case in cases):
            raise UnreadableAnswerError(_("The formula ends too early."))
        for value, test in reversed(cases):
            formula = f"({value}){times}({test})+(1-({test})){times}({formula})"
        if formula.count(WHEN) >= inside.count(WHEN):  # a case within a condition
            raise UnreadableAnswerError(_("The formula is too long or too deeply nested."))
        text = f"{text[:start]}{formula}{text[end:]}"
    return text


def case_missing() -> UnreadableAnswerError:
    return UnreadableAnswerError(_("Give the value in all other cases too."))


def _decimals(text: str) -> str:
    """A comma between digits is a decimal mark, unless it may part a function's arguments."""
    pieces = split_outside_brackets(text, ",")
    for piece in pieces[1:]:
        is_mark = pieces[0][-1:].isdigit() and piece[:1].isdigit()
        pieces[0] += ("." if is_mark else ",") + piece
    return pieces[0]


def enclosing(text: str, before: int, after: int) -> tuple[int, int]:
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
