"""A sum over an index, such as Σₖ (tₖ − yₖ) wₖ₂, written out term by term."""

import re

from examgen.language import _
from examgen.reading.cases import ELSE, WHEN
from examgen.reading.names import FUNCTIONS, Vocabulary
from examgen.reading.unreadable import UnreadableAnswerError

_INDICES, _VALUES = "kjimlnpq", range(33)
_SIGN = re.compile(r"∑|Σ|[Ss]um|SUM")
_RANGE = r"(?: ?= ?(?P<low>[0-9]{1,2})(?: ?(?:\.{2,3}|:|,|to) ?(?P<high>[0-9]{1,2}))?)?"
# `_k`, `_{k=3}^{4}`, `_{k∈outputs}` or `(k=3..4)`, before what is added up.
_BELOW = re.compile(
    rf" ?(?P<open>_ ?[{{(]|\((?=. ?=)|_)(?P<index>[a-z]){_RANGE}(?: ?∈[^)}}]*)? ?"
    r"(?:(?<!_[a-z])(?<!_[a-z] )[)}])?(?: ?\^ ?[{(]?(?P<top>[0-9]{1,2}|[A-Za-z])[)}]?)?"
)
_AFTER = re.compile(rf"[,;] ?(?P<index>[a-z]){_RANGE.replace('=', '[=,;]')} ?\)$")


def written_out(text: str, vocabulary: Vocabulary) -> str:
    """Without limits, the index takes every value at which all the names exist."""
    pieces, done = [], 0
    while (sign := _SIGN.search(text, done)) and not vocabulary.knows(sign[0]):
        limits = _BELOW.match(text, sign.end())
        start = limits.end() if limits else sign.end()
        called = not limits and sign[0].isascii() and text.startswith("(", start)
        end = _end_of_term(text, start, called)
        term = text[start:end]
        if called and (limits := _AFTER.search(term)):
            term = term[: limits.start()] + ")"
        terms = [] if _SIGN.search(term) else _terms(term, limits, vocabulary)
        if not terms:
            raise UnreadableAnswerError(_("Write this sum out term by term."))
        pieces += [text[done : sign.start()], "(", "+".join(terms), ")"]
        done = end
    return "".join([*pieces, text[done:]])


def _end_of_term(text: str, start: int, called: bool) -> int:
    """A sum sign reaches to the next +, − or `if`, and `sum(…)` to its bracket."""
    depth, last = 0, "*"
    for at in range(start, len(text)):
        depth += (text[at] in "([{") - (text[at] in ")]}")
        if depth < 0 or (not depth and text[at] in f"+-={WHEN}{ELSE}" and last not in "*/^"):
            return at
        if called and not depth:
            return at + 1
        last = text[at].strip() or last
    return len(text)


def _terms(term: str, limits: re.Match[str] | None, vocabulary: Vocabulary) -> list[str]:
    found = limits.groupdict() if limits else {}
    low, high = found.get("low"), found.get("high") or found.get("top") or ""
    values = range(int(low), int(high) + 1) if low and high.isdigit() else None
    stems = "|".join(sorted(map(re.escape, vocabulary.stems), key=len, reverse=True)) or "(?!)"
    functions = "|".join(sorted((f for f in FUNCTIONS if len(f) > 2), key=len, reverse=True))
    for index in found.get("index") or _INDICES:
        # Functions are matched only so that the s and i of `sin` are left alone.
        indexed = re.compile(
            rf"{functions}|(?P<stem>{stems}|[^\W\d_](?=_))(?P<subscripts>[0-9_]*{index}[0-9_]*)"
        )
        if names := [name for name in indexed.finditer(term) if name["stem"]]:
            known = [n for n in _VALUES if all(vocabulary.knows(_at(x, n)) for x in names)]
            known = [n for n in known if n >= int(low or 0)]
            return [_term_at(term, indexed, n) for n in values or known]
    return []


def _term_at(term: str, indexed: re.Pattern[str], value: int) -> str:
    term = indexed.sub(lambda name: f"{_at(name, value)} " if name["stem"] else name[0], term)
    return term.replace(" )", ")")


def _at(name: re.Match[str], value: int) -> str:
    subscripts = re.findall("[0-9]+|[a-z]", name["subscripts"])
    return "_".join([name["stem"], *(s if s.isdigit() else str(value) for s in subscripts)])
