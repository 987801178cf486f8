"""An open question's rubric: the exam file's, until the teacher changes it at the desk."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from examgen.document.blocks import Table, table
from examgen.document.markdown import heading_text
from examgen.document.stored import freeze_inline, thaw_inline
from examgen.grading.targets import Target
from examgen.language import Language, Text, _
from examgen.marking.marks import as_points
from examgen.store.key import Key
from examgen.store.record import ProblemRecord

MAX_ITEMS = 40
_HEADER = (_("Criterion"), _("Points"))


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    share: Fraction
    """Of the part's points, so that it follows a change of them. A deduction is negative."""
    is_markup: bool = False
    """The exam file's words are stored as a `Text`. Those typed at the desk are Markdown."""

    @property
    def shown(self) -> Text | str:
        return Text(self.text) if self.is_markup else self.text


@dataclass
class Rubric:
    items: Sequence[Item]
    from_full: bool
    """Whether a script starts with all the points, and the items take some away."""
    _points: dict[Collection[str], Fraction] = field(default_factory=dict, compare=False)

    def ticked(self, ids: Collection[str]) -> list[Item]:
        return [item for item in self.items if item.id in ids]

    def points(self, ids: tuple[str, ...], worth: Fraction) -> Fraction:
        """`worth` is that of the rubric's own part."""
        if ids not in self._points:
            total = sum((item.share for item in self.ticked(ids)), Fraction(self.from_full))
            self._points[ids] = worth * min(max(total, Fraction(0)), Fraction(1))
        return self._points[ids]

    def to_json(self) -> dict[str, Any]:
        items = [[item.id, item.text, str(item.share), item.is_markup] for item in self.items]
        return {"items": items, "from_full": self.from_full}


def rubric_of(key: Key, part: Target, decided: Mapping[str, Any] | None) -> Rubric:
    if decided:
        items = [
            Item(id, text, Fraction(share), flag) for id, text, share, flag in decided["items"]
        ]
        return Rubric(items, decided["from_full"])
    rule = list(key.worksheets[part.problem - 1].rules.values())[part.indices[0]]
    written = enumerate(rule.rubric, 1)
    items = [Item(f"k{n}", text, as_points(share), True) for n, (text, share) in written]
    return Rubric(items, bool(items) and all(item.share <= 0 for item in items))


def with_rubrics(
    record: ProblemRecord, rubrics: Mapping[Target, Rubric], language: Language
) -> ProblemRecord:
    """Its solution has these rubrics in place of the exam file's. Mere comments are left out."""
    stored = tuple(thaw_inline(freeze_inline(title, language)) for title in _HEADER)
    working = [b for b in record.working if not (isinstance(b, Table) and b.header == stored)]
    for part, rubric in rubrics.items():
        rows = [
            (
                i.shown if i.is_markup else heading_text(i.text),
                round(float(i.share * part.worth), 2),
            )
            for i in rubric.items
            if i.share
        ]
        if rows:
            working.append(table(_HEADER, rows, part.label if len(rubrics) > 1 else None))
    return replace(record, working=working)
