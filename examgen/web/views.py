"""A sitting's sheets as pieces of a web page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from string import ascii_uppercase

from markupsafe import Markup

from examgen.authoring.sections import interleaved
from examgen.document.blocks import Block, Heading, Paragraph, for_variant
from examgen.document.grids import BoxGrid, grouped
from examgen.document.inline import Inline, Math
from examgen.marking.marks import PartMark, add_points, as_points
from examgen.reading.choices import ticked_letters
from examgen.rendering.explanations import Explainer, Explanation, shown_points
from examgen.store.record import ProblemRecord
from examgen.store.sitting import Sitting
from examgen.store.submissions import field_name
from examgen.web.pages import Pages


@dataclass(frozen=True)
class Field:
    """One answer box. It holds nothing of the key, so no template can give that away."""

    name: str
    id: str
    kind: str
    label: Markup
    points: Math
    options: dict[str, Markup]
    """By letter."""
    multiple: bool
    count: bool
    closed_forms: bool
    wordings: tuple[str, ...]
    variables: tuple[str, ...]
    section: Markup
    """Its own stretch of the question, if that is too much for a label."""

    def ticked(self, typed: str) -> list[str]:
        return ticked_letters(typed, self.wordings, multiple=self.multiple)


@dataclass(frozen=True)
class FieldGrid:
    """The boxes of a vector or matrix. An entry that is not asked for is `None`."""

    label: Markup
    rows: list[list[Field | None]]

    @property
    def fields(self) -> list[Field]:
        return [field for row in self.rows for field in row if field]


@dataclass(frozen=True)
class ProblemView:
    number: int
    title: Markup
    points: Math
    question: Markup
    opening: Markup
    """The question without the sections of its fields."""
    fields: list[Field]
    groups: list[Field | FieldGrid]
    """The same fields, as they are laid out."""


class Views:
    """What all sheets share is laid out once."""

    def __init__(self, sitting: Sitting, pages: Pages) -> None:
        self.sitting, self.key, self.pages = sitting, sitting.key, pages
        renderer, problems = pages.renderer, sitting.problems.items()
        self.instructions = Markup(renderer.blocks(sitting.instructions))
        self._fill = {number: renderer.filler(record.values) for number, record in problems}
        self._solution = cache(lambda number: sitting.problems[number].solution)
        self._explainer = lru_cache(maxsize=8)(lambda i: Explainer(self.key, [sitting.sheets[i]]))
        self._questions = {
            number: renderer.for_class(record.question, record.values)
            for number, record in problems
        }

    def problems(self, index: int) -> list[ProblemView]:
        return [self.problem(index, number) for number in self._rows(index)]

    def solution(
        self, index: int, number: int, revised: Mapping[int, ProblemRecord] | None = None
    ) -> list[Markup]:
        """The worked solution, in steps that can be revealed one at a time."""
        record, row = self.sitting.problems[number], self._rows(index)[number]
        whole = (
            revised[number].solution if revised and number in revised else self._solution(number)
        )
        blocks = for_variant(whole, record.values.variant(row))
        steps = map(self.pages.renderer.blocks, _steps(blocks))
        return [Markup(self._fill[number](step, row)) for step in steps]

    def explanations(
        self, index: int, problems: Mapping[int, Sequence[PartMark]]
    ) -> dict[str, Explanation]:
        """By part id, for the marks of some of a sheet's problems."""
        explain = self._explainer(index).explain
        return {
            each.mark.id: each for n, marks in problems.items() for each in explain(0, n, marks)
        }

    def _rows(self, index: int) -> dict[int, int]:
        return self.sitting.rows(self.sitting.sheets[index])

    def problem(self, index: int, number: int) -> ProblemView:
        row = self._rows(index)[number]
        record, worksheet = self.sitting.problems[number], self.key.worksheets[number - 1]
        parts = next(p.parts for p in self.key.variants[index].problems if p.number == number)

        def shown(text: Inline) -> Markup:
            return Markup(self._fill[number](self.pages.renderer.inline(text), row))

        def laid_out(blocks: list[Block]) -> Markup:
            return Markup(self._fill[number](self.pages.renderer.blocks(blocks), row))

        boxes, sections = record.boxes(row), {}
        opening = question = Markup(self._questions[number](row))
        if any(part.kind in ("choice", "open") for part in parts):
            own = for_variant(record.question, record.values.variant(row))
            (first, _boxes), *rest = interleaved(own, boxes)
            opening = laid_out(first) if rest else question
            sections = {held[0].id: laid_out(blocks[1:]) for blocks, held in rest}
        fields = [
            Field(
                name=field_name(worksheet.fingerprint, part.name),
                id=part.id,
                kind=part.kind,
                label=shown(box.label),
                points=shown_points(as_points(part.points)),
                options=dict(zip(ascii_uppercase, map(shown, box.options), strict=False)),
                multiple=box.multiple,
                count=worksheet.rules[part.name].count,
                closed_forms=self.key.exam.closed_forms,
                wordings=tuple(part.options or ()),
                variables=tuple(part.formula.names if part.formula else ()),
                section=sections.get(box.id, Markup()),
            )
            for part, box in zip(parts, boxes, strict=True)
        ]
        of_box = {id(box): field for box, field in zip(boxes, fields, strict=True)}
        groups = [
            FieldGrid(shown(each.label), [[of_box.get(id(box)) for box in r] for r in each.rows])
            if isinstance(each, BoxGrid)
            else of_box[id(each)]
            for each in grouped(boxes)
        ]
        points = shown_points(add_points(as_points(part.points) for part in parts))
        return ProblemView(number, shown(record.title), points, question, opening, fields, groups)


def all_fields(problems: Iterable[ProblemView]) -> list[Field]:
    return [field for problem in problems for field in problem.fields]


def _steps(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """A heading, and one paragraph, go with the working that they introduce."""
    step: list[Block] = []
    for block in blocks:
        if step and not isinstance(step[-1], Heading):
            introduced = isinstance(step[-1], Paragraph)
            if not introduced or isinstance(block, Heading | Paragraph):
                yield step
                step = []
        step.append(block)
    if step:
        yield step
