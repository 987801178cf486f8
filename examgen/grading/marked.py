"""One student's final marks, and the class's at one moment."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from examgen.grading.automatic import Automatic
from examgen.grading.corrections import Corrected
from examgen.grading.rules import Correction, Rules
from examgen.grading.scripts import Found
from examgen.marking.marks import SheetMark
from examgen.marking.resemblance import Resemblance
from examgen.store.intake import ReviewItem
from examgen.store.key import Sheet


class Case(NamedTuple):
    """All that one script's marks depend on, but for what is decided for the whole class."""

    found: Found
    automatic: Automatic
    corrections: Sequence[Correction]
    resemblances: Sequence[Resemblance]
    settled: Collection[str]
    """The ids of the review items that the teacher has dismissed."""
    is_held: bool
    """A fault that is listed for the class may concern this script."""


class Marked:
    """One student's marks, with all that led to them."""

    def __init__(self, case: Case, rules: Rules, earlier: "Marked | None" = None) -> None:
        """An `earlier` result for the same case lends the problems whose rules are the same."""
        self.case, self.rules, self.found, self.automatic = case, rules, case.found, case.automatic
        before = earlier.corrected if earlier else None
        self.corrected: Corrected = Corrected(
            case.found, case.automatic, rules, case.corrections, before
        )
        self.review: list[ReviewItem] = (
            earlier.review
            if earlier and self.corrected.settles_as(earlier.corrected)
            else self._review()
        )

    @property
    def provisional(self) -> bool:
        return self.case.is_held or any(item.holds for item in self.review)

    @cached_property
    def sheet(self) -> SheetMark:
        return self.corrected.sheet(self.provisional)

    def _review(self) -> list[ReviewItem]:
        found, automatic, is_open = self.found, self.automatic, self._is_open
        review = [item for item in found.doubts if is_open(item.part, automatic.retyped)]
        review += [found.item(*each) for each in automatic.unjudged if is_open(each.part)]
        for each in self.case.resemblances:
            if each.kind == "shared-errors" or is_open(" ".join(each.parts)):
                review.append(found.item(each.kind, each.evidence, " ".join(each.parts)))
        review += self.corrected.outdated
        settled = self.case.settled
        return [item for item in review if item.id not in settled] if settled else review

    def _is_open(self, part: str, answered: Collection[str] = ()) -> bool:
        """A doubt about some parts ends when they all have their points from the teacher."""
        corrected, by_label = self.corrected, self.rules.targets.by_label
        ids = [id for id in part.split() if by_label[id].problem in corrected.problems]
        is_decided = all(id in corrected.decided or id in answered for id in ids)
        return not (ids and (corrected.total_is_set or is_decided))


@dataclass
class Marks:
    scripts: list[Marked]
    rules: Rules
    grades: Mapping[str, float]
    review: list[ReviewItem]
    """What concerns no one script."""
    absent: list[Sheet]
    waiting: list[Sheet]
    notes: list[str]

    @cached_property
    def by_code(self) -> Mapping[str, Sequence[Marked]]:
        scripts = defaultdict(list)
        for marked in self.scripts:
            scripts[marked.found.sheet.code].append(marked)
        return dict(scripts)

    def of_holder(self, sheet: Sheet) -> Marked | None:
        """What the sheet's code may show: one person's answers to it, or its student's quiz."""
        found = [
            marked
            for marked in self.by_code.get(sheet.code, ())
            if not marked.found.drawn or marked.found.sheet.student == sheet.student
        ]
        return found[0] if len(found) == 1 else None

    @cached_property
    def items(self) -> dict[ReviewItem, Marked | None]:
        """The whole review list. An item about a column stands once, without a script."""
        items: dict[ReviewItem, Marked | None] = dict.fromkeys(self.review)
        for marked in self.scripts:
            for item in marked.review:
                items[item] = marked if item.code else None
        return items

    @cached_property
    def counts(self) -> Counter[str]:
        """How many answers to "open" questions, and other items for "review", are waiting."""
        return Counter("open" if item.kind == "open" else "review" for item in self.items)
