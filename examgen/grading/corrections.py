"""The teacher's marks on top of the automatic ones, which are left as they are.

Typed overrides apply from the general to the particular, and then the desk's decisions in their
order. Where both set one part, the later counts. A void part stays void whatever else is set.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import attrgetter

from examgen.grading.acceptance import accepted_parts, following
from examgen.grading.automatic import Automatic
from examgen.grading.rules import Correction, ProblemRules, Rules, answers_digest
from examgen.grading.scripts import Found
from examgen.grading.targets import EXACTLY, Targets
from examgen.language import Text, _
from examgen.marking.marks import NOTHING, PartMark, SheetMark, add_points
from examgen.store.intake import ReviewItem
from examgen.store.key import KeyPart
from examgen.tables.writer import decimal

_VOID = _("This part does not count.")
_NO_RULES = ProblemRules()
# For copies that take a tenth of the time of `replace`, since a change makes one for each student.
_MARK_FIELDS, _KEY_FIELDS = (attrgetter(*(f.name for f in fields(c))) for c in (PartMark, KeyPart))


class _FinalMark(SheetMark):
    """Its parts no longer change, so they are listed and added up at most once."""

    @cached_property
    def parts(self) -> list[PartMark]:
        return super().parts

    @cached_property
    def points(self) -> Fraction:
        return super().points

    @cached_property
    def max_points(self) -> Fraction:
        return super().max_points


@dataclass(slots=True)
class Total:
    points: Fraction
    """With the bonus."""
    max_points: Fraction
    bonus: Fraction = NOTHING
    comments: list[str] = field(default_factory=list)
    outdated: list[ReviewItem] = field(default_factory=list)


class Corrected:
    """One script. `earlier` has the same script and `own` corrections, under other rules."""

    def __init__(
        self,
        found: Found,
        automatic: Automatic,
        rules: Rules,
        own: Sequence[Correction],
        earlier: "Corrected | None" = None,
    ) -> None:
        self._found, self._automatic, self._targets = found, automatic, rules.targets
        self._own: dict[int, list[Correction]] = earlier._own if earlier else _by_problem(own)
        self._changed: dict[int, _Problem] = {}
        self.problems = dict(automatic.mark.problems)
        self.decided: dict[str, Correction | None] = {}
        """By part id, what set its points last. None stands for an accepted answer."""
        self.outdated: list[ReviewItem] = []
        for number, marks in automatic.mark.problems.items():
            if number not in rules.problems and number not in self._own:
                continue
            these = rules.problems.get(number, _NO_RULES)
            problem = earlier._changed.get(number) if earlier else None
            if not problem or problem.rules is not these:
                mine = self._own.get(number, ())
                problem = _Problem(found, marks, these, mine, rules.targets, problem)
            self._changed[number], self.problems[number] = problem, problem.marks
            self.decided |= problem.decided
            self.outdated += problem.outdated
        self._totals = [*rules.problems.get(0, _NO_RULES).corrections, *self._own.get(0, ())]
        self.total_is_set = any(each.points.how == "set" for each in self._totals)
        if self.total_is_set:
            self.outdated += self.total.outdated

    @cached_property
    def total(self) -> Total:
        """Most pages show none, so a change for the class does not wait for a thousand sums."""
        changed, most = self._changed.values(), self._automatic.max_points
        if voided := [points for problem in changed for points in problem.voided]:
            most -= add_points(voided)
        total = Total(self._automatic.points, most)
        if gains := [points for problem in changed for points in problem.gains]:
            total.points = add_points([total.points, *gains])
        if self._totals:
            self._adjust(total, sorted(self._totals, key=_precedence))
        return total

    @property
    def points(self) -> Fraction:
        return self.total.points

    @property
    def max_points(self) -> Fraction:
        return self.total.max_points

    @cached_property
    def percent(self) -> Fraction:
        points, most = self.points, self.max_points or Fraction(1)
        return Fraction(
            100 * points.numerator * most.denominator, points.denominator * most.numerator
        )

    def settles_as(self, other: "Corrected") -> bool:
        mine, theirs = ((c.decided.keys(), c.total_is_set, c.outdated) for c in (self, other))
        return mine == theirs

    def sheet(self, provisional: bool) -> SheetMark:
        doubts = [d for d in self._automatic.mark.doubts if not self.decided.keys() >= {*d.parts}]
        sheet = _FinalMark(
            self._found.sheet,
            self.problems,
            provisional,
            doubts,
            bonus=self.total.bonus,
            comments=self.total.comments,
        )
        sheet.points, sheet.max_points = self.points, self.max_points
        return sheet

    def _adjust(self, total: Total, corrections: Sequence[Correction]) -> None:
        for correction in corrections:
            points, amount = correction.points, correction.points.of(total.max_points)
            if correction.comment:
                total.comments.append(correction.comment)
            if points.how == "add":
                total.bonus = total.bonus + amount if total.bonus else amount
            elif points.how == "set":
                total.bonus = amount - total.points
                total.outdated += _outdated(self._found, correction, self._targets)
                total.outdated += _lost_plus(self._found, correction, total)
        total.points += total.bonus
        if total.points.numerator < 0:
            total.bonus, total.points = total.bonus - total.points, NOTHING


class _Problem:
    """One problem of one script."""

    def __init__(
        self,
        found: Found,
        marks: Sequence[PartMark],
        rules: ProblemRules,
        own: Sequence[Correction],
        targets: Targets,
        earlier: "_Problem | None",
    ) -> None:
        self.rules, self._automatic, self.marks = rules, marks, list(marks)
        self.decided: dict[str, Correction | None] = {}
        self.voided: list[Fraction] = []
        if rules.accepted:
            self._accept(found, targets)
        for correction in sorted([*rules.corrections, *own], key=_precedence):
            self._correct(correction)
        counting = {id(c): c for c in self.decided.values() if c}.values()
        self.outdated: list[ReviewItem] = (
            earlier.outdated
            if earlier and earlier.decided == self.decided
            else [item for each in counting for item in _outdated(found, each, targets)]
        )

    def _accept(self, found: Found, targets: Targets) -> None:
        """It never lowers a mark. What follows from a fully accepted answer is right too."""
        sent, whole = self._automatic, set()
        for part, rule in self.rules.accepted:
            for index in accepted_parts(rule, sent, found.submission, part):
                mark = self.marks[index]
                if (points := Fraction(rule["share"]) * mark.max_points) >= mark.points:
                    self._put(index, points, _said(rule["comment"]), None)
                    whole |= {index} if points == mark.max_points else set()
        for index in following(whole, sent, targets.sources(part.problem)) if whole else ():
            self._put(index, sent[index].max_points, None, None)
            self.marks[index].verdict, self.marks[index].cause = "follow_through", None

    def _correct(self, correction: Correction) -> None:
        target, points, marks = correction.target, correction.points, self.marks
        indices = [index for index in target.indices if self._is_free(marks[index], correction)]
        words: list[Text | str] = [correction.comment]
        if points.how == "void" or not indices:
            for index in indices:
                self._make_void(index, correction)
            return
        given = None if points.how == "keep" else correction.given
        if correction.ticks is not None and (rubric := self.rules.rubrics.get(target.name)):
            words[:0] = [item.shown for item in rubric.ticked(correction.ticks)]
            given = rubric.points(correction.ticks, target.worth) if given is None else given
        said = _said(*words)
        if given is None:
            marks[indices[0]] = replace(
                marks[indices[0]], reason=_said(marks[indices[0]].reason or "", *words)
            )
            return
        if len(target.indices) == 1:
            self._put(indices[0], given, said, correction)
            return
        shares = _spread(given / (target.worth or 1), [marks[index] for index in indices])
        for index, share in zip(indices, shares, strict=True):
            kept = marks[index].reason if share == marks[index].points else None
            self._put(index, share, (said if index == indices[0] else None) or kept, correction)

    def _is_free(self, mark: PartMark, correction: Correction) -> bool:
        if not (earlier := self.decided.get(mark.id)):
            return True
        if "void" in (earlier.points.how, correction.points.how):
            return earlier.points.how != "void"
        is_typed_later = earlier.override and earlier.order >= correction.order
        return bool(correction.override) or not is_typed_later

    def _put(self, index: int, points: Fraction, said: Text | None, by: Correction | None) -> None:
        old = self.marks[index]
        new = self._override(index, points, said, by)
        if points == old.max_points and old.verdict != "follow_through":
            new.verdict, new.mistakes, new.followed, new.cause = "correct", [], None, None
        elif not (points or old.typed) and (old.key.kind != "open" or by is None):
            new.verdict = "blank"
        elif not (old.verdict == "follow_through" if points else old.verdict == "blank"):
            new.verdict = "partial" if points else "wrong"

    def _make_void(self, index: int, by: Correction) -> None:
        mark = self._override(index, NOTHING, _said(_VOID, by.comment), by)
        self.voided.append(mark.max_points)
        mark.key = KeyPart(*_KEY_FIELDS(mark.key))
        mark.key.points = 0
        if mark.verdict == "unmarked":
            mark.verdict = "blank"

    def _override(
        self, index: int, points: Fraction, said: Text | None, by: Correction | None
    ) -> PartMark:
        mark = self.marks[index] = PartMark(*_MARK_FIELDS(self.marks[index]))
        mark.points, mark.reason, mark.overridden = points, said, True
        self.decided[mark.id] = by
        return mark

    @cached_property
    def gains(self) -> list[Fraction]:
        """They add up to the change in its points."""
        pairs = zip(self.marks, self._automatic, strict=True)
        return [new.points - old.points for new, old in pairs if new.points is not old.points]


def _by_problem(corrections: Iterable[Correction]) -> dict[int, list[Correction]]:
    grouped: dict[int, list[Correction]] = {}
    for correction in corrections:
        grouped.setdefault(correction.target.problem, []).append(correction)
    return grouped


def _precedence(correction: Correction) -> tuple[bool, bool, int]:
    """Parts are voided first, and a total is set before anything is added to it."""
    how = correction.points.how
    return how != "void", how == "add", 0 if correction.override else correction.order


def _outdated(found: Found, correction: Correction, targets: Targets) -> Iterator[ReviewItem]:
    target, points = correction.target, correction.points
    is_absolute = points.how == "set" and not points.is_share and points.amount
    if is_absolute and correction.worth not in (None, target.worth):
        cause = (
            f"{decimal(points.amount)} was given when this was worth "
            f"{decimal(correction.worth or 0)}, and it is now worth {decimal(target.worth)}. "
            "Give the points again, as a percentage if they stay the same."
        )
        yield _item(found, correction, cause)
    elif correction.answers and correction.answers != answers_digest(found, target, targets):
        yield _item(
            found, correction, f"this mark was set for another answer than {found.place}'s."
        )


def _lost_plus(found: Found, correction: Correction, total: Total) -> Iterator[ReviewItem]:
    """A spreadsheet saves +1.5 as 1.5, and +10% as 10%. Nobody's bonus is half of the exam."""
    points = correction.points
    could_be_bonus = 0 < 2 * points.of(total.max_points) < total.max_points
    if correction.override and not points.is_exact and could_be_bonus and total.points:
        typed = f"{decimal(100 * points.amount)}%" if points.is_share else decimal(points.amount)
        cause = (
            f"the total was set to {typed}, but a spreadsheet may have dropped a plus. "
            f'Write \'+{typed} for a bonus, or "{EXACTLY} {typed}" for a total.'
        )
        yield _item(found, correction, cause)


def _item(found: Found, correction: Correction, cause: str) -> ReviewItem:
    item, typed = found.item("outdated", cause, correction.target.label), correction.override
    return replace(item, file=typed.file, row=typed.row) if typed else item


def _spread(share: Fraction, marks: Sequence[PartMark]) -> list[Fraction]:
    """A problem's points over its parts: a rise goes where points were lost, a cut where earned."""
    if share == 1:
        return [mark.max_points for mark in marks]
    earned = add_points(mark.points for mark in marks)
    most = add_points(mark.max_points for mark in marks)
    wanted = share * most
    if wanted <= earned:
        return [mark.points * wanted / (earned or 1) for mark in marks]
    regained = (wanted - earned) / (most - earned)
    return [mark.points + (mark.max_points - mark.points) * regained for mark in marks]


@lru_cache(maxsize=1024)
def _said(*words: Text | str) -> Text | None:
    """The teacher's words stay values, so that nothing in them is taken for maths."""
    *first, last = [word for word in words if word] or [""]
    if not last:
        return None
    values = (*((f"item{n}", word) for n, word in enumerate(first)), ("comment", last))
    return Text(" · ".join(f"%({name})s" for name, _word in values), values)
