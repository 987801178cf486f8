"""What a mark can be set for: a part, a problem or the total, and the points typed for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal
from unicodedata import normalize

from examgen.errors import InputError, UnreadableError
from examgen.marking.graph import Graph
from examgen.marking.marks import add_points, as_points
from examgen.reading.numbers import read_exact
from examgen.store.key import Key
from examgen.store.register import quoted
from examgen.store.submissions import field_name
from examgen.tables.cells import date_cause, is_date
from examgen.tables.writer import decimal

TOTAL, VOID = "total", "void"
EXACTLY = "exactly"
MAX_COMMENT = 2000


@dataclass(frozen=True, eq=False)
class Target:
    label: str
    """As teachers write it: `2b`, `2` or `total`."""
    name: str
    """As it is stored: a field name, a fingerprint or `total`."""
    worth: Fraction
    """For the total, that of the fullest sheet."""
    problem: int = 0
    indices: Sequence[int] = ()
    """Of its parts within the problem."""
    kind: str = ""
    """A part's kind."""


@dataclass(frozen=True)
class Points:
    how: Literal["set", "add", "void", "keep"]
    """`keep` leaves the points as they are, for the sake of a comment."""
    amount: Fraction = Fraction(0)
    is_share: bool = False
    is_exact: bool = False
    """Typed as `exactly 3`, so it is no bonus that has lost its plus."""

    def of(self, worth: Fraction) -> Fraction:
        return self.amount * worth if self.is_share else self.amount


class Targets:
    def __init__(self, key: Key) -> None:
        problems = {p.number: p for sheet in key.variants for p in sheet.problems}
        self._worksheets, self._sources = key.worksheets, dict[int, dict[int, set[int]]]()
        self.parts: list[Target] = []
        self.problems: dict[int, Target] = {}
        for number, problem in sorted(problems.items()):
            fingerprint = key.worksheets[number - 1].fingerprint
            parts = [
                Target(
                    p.id, field_name(fingerprint, p.name), as_points(p.points), number, [n], p.kind
                )
                for n, p in enumerate(problem.parts)
            ]
            worth = add_points(part.worth for part in parts)
            self.problems[number] = Target(
                str(number), fingerprint, worth, number, range(len(parts))
            )
            self.parts += parts
        shapes = {tuple(problem.number for problem in sheet.problems) for sheet in key.variants}
        most = max(add_points(self.problems[n].worth for n in shape) for shape in shapes)
        self.total = Target(TOTAL, TOTAL, most)
        everything = [*self.parts, *self.problems.values(), self.total]
        self.by_label = {target.label: target for target in everything}
        self.by_name = {target.name: target for target in everything}

    def find(self, typed: str) -> Target:
        label = normalize("NFKC", typed).casefold().strip(" .").removesuffix(".0")
        if target := self.by_label.get(label):
            return target
        ids = [part.label for part in self.parts]
        shown = ", ".join(ids if len(ids) < 12 else [*ids[:6], "…", ids[-1]])
        raise InputError(
            f'the exam has no such part. It has {shown}; a problem\'s number or "total" also works.'
        )

    def sources(self, problem: int) -> dict[int, set[int]]:
        """By index and in the order of working, the parts that each is directly worked from."""
        if problem not in self._sources:
            graph = Graph(self._worksheets[problem - 1])
            parts = dict(zip(graph.boxes, graph.parts, strict=True))
            self._sources[problem] = {
                index: {parts[name] for name in graph.sources[box] if name in parts}
                for box, index in parts.items()
            }
        return self._sources[problem]

    def parts_of(self, target: Target) -> list[Target]:
        return [target] if target.kind else [p for p in self.parts if p.problem == target.problem]


def read_points(typed: str, target: Target, worth: Fraction | None = None) -> Points:
    """`worth` is what the target was worth when the points were typed, if not the same as now."""
    most, is_total = target.worth if worth is None else worth, target.name == TOTAL
    if is_date(typed):
        raise InputError(date_cause(typed))
    text = typed.strip().removeprefix("'")
    if normalize("NFKC", text).casefold().rstrip(".") == VOID:
        if is_total:
            raise InputError("a total cannot be void. Withdraw the submission instead.")
        return Points("void")
    if is_exact := text.casefold().startswith(EXACTLY):
        text = text[len(EXACTLY) :].strip()
    is_share = text.endswith("%")
    is_added = is_total and not is_exact and text.startswith(("+", "-", "−", "–"))
    try:
        amount = read_exact(text.removesuffix("%"))
    except UnreadableError:
        raise InputError(f"the points must be a number, not {quoted(typed)}.") from None
    if is_share:
        amount /= 100
    # Two thirds of a point are shown, and so typed, as 0.67 or 0.6667.
    elif amount != most and abs(amount - most) < 0.01:
        amount = most if any(amount == Fraction(decimal(most, n)) for n in range(2, 7)) else amount
    points = Points("add" if is_added else "set", amount, is_share, is_exact)
    if is_added and abs(points.of(most)) > most:
        raise InputError(f"a bonus or penalty may be at most {decimal(most)}, not {quoted(typed)}.")
    if not is_added and not 0 <= points.of(most) <= most:
        raise InputError(f"the points must be from 0 to {decimal(most)}, not {quoted(typed)}.")
    return points


def check_comment(comment: str) -> None:
    if len(comment) > MAX_COMMENT:
        raise InputError(f"a comment may have at most {MAX_COMMENT:,} characters.")
