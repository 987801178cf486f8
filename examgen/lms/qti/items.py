"""A problem's variants as QTI 2.1 items, each with all its parts and the rules that mark them."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from examgen.lms.qti.markup import QtiRenderer
from examgen.lms.qti.reworking import Reworking
from examgen.lms.qti.scoring import COUNTS, VERDICT_LISTS, Judged, Scoring, Wrong
from examgen.lms.stock import (
    SPARE_DIGITS,
    Stock,
    decimal,
    part_list,
    written_points,
    wrong_formulas,
)
from examgen.rendering.explanations import VERDICTS, rounding_rule
from examgen.store.key import KeyPart, KeyRule


class Item(NamedTuple):
    identifier: str
    xml: str
    files: dict[str, bytes]


class Items:
    def __init__(
        self, stock: Stock, renderer: QtiRenderer, follow_through: float, *, solutions: bool
    ) -> None:
        record, self._stock, self._renderer = stock.record, stock, renderer
        self._reworking = Reworking(stock, follow_through=follow_through > 0)
        self._scoring = Scoring(float(stock.points), follow_through, record.decimals)
        self._question = renderer.questions(record)
        self._solution = renderer.passages(record.solution if solutions else [], record.values)
        self._diagnosis = lru_cache(maxsize=4096)(lambda ids: renderer.words(stock.diagnosis(ids)))
        self._shared = {
            "points": written_points(stock.points),
            "rounding": renderer.words(rounding_rule(record.decimals)) * stock.has_rounded_numbers,
            "verdicts": {name: renderer.words(text) for name, text in VERDICTS.items()},
            "outcomes": self._reworking.outcomes,
            "counts": COUNTS if self._reworking.followed else (),
            "lists": VERDICT_LISTS if self._reworking.followed else VERDICT_LISTS[:1],
            "formulas": renderer.words(stock.formula_advice),
        }

    def __iter__(self) -> Iterator[Item]:
        stock, template = self._stock, self._renderer.template("item")
        for index, variant in enumerate(stock.variants, 1):
            identifier = f"problem_{stock.number}_{index}"
            shown, solution = self._question(variant), self._solution(variant.row)
            pairs = zip(variant.key.parts, stock.worksheet.rules.values(), strict=True)
            values = {part.id: part.value or 0.0 for part in variant.key.parts}
            parts = [self._judged(part, rule, variant.row, values) for part, rule in pairs]
            xml = template.render(
                self._shared,
                identifier=identifier,
                title=f"{stock.number}. {stock.title}",
                label=variant.label,
                statement=shown.opening,
                solution=solution.html,
                layout=shown.layout,
                parts=parts,
                scoring=self._scoring.rules([parts[n] for n in self._reworking.order]),
                reworking=self._reworking.rules(variant.row),
            )
            yield Item(identifier, xml, shown.files | solution.files)

    def notes(self) -> list[str]:
        said = {
            "formula": "the system credits only the text of the key. Read the other answers.",
            "open": "the system gives an open answer no points. Add them yourself.",
        }
        return [
            f"{self._stock}, {part_list(parts)}: {note}"
            for kind, note in said.items()
            if (parts := [part for part, _ in self._stock.parts if part.kind == kind])
        ]

    def _judged(
        self, part: KeyPart, rule: KeyRule, row: int, values: Mapping[str, float]
    ) -> Judged:
        """`values` are the key's, by part id."""
        stock, unit = self._stock, 10.0**-self._stock.record.decimals
        kind = "ticks" if rule.multiple else part.kind if rule.valid is None else "witness"
        right, wrong = part.answer.split(", "), []
        if part.kind == "number":
            right = [stock.centre(part) if kind == "number" else stock.written(part.value or 0.0)]
        if kind == "number":
            wrong = [
                Wrong(stock.written(value), self._tolerance(tolerance), self._diagnosis(ids))
                for ids, value, tolerance in stock.wrong_numbers(part, row)
            ]
        elif kind == "choice":
            wrong = [
                Wrong(letter, "", self._diagnosis(ids))
                for index, letter in enumerate(ascii_uppercase[: len(part.options or [])])
                if letter != part.answer and (ids := stock.leading_to(part, row, index))
            ]
        elif kind == "formula":
            right = list(dict.fromkeys([part.answer, part.answer.replace(" ", "")]))
            wrong = [Wrong(x, "", self._diagnosis(ids)) for x, ids in wrong_formulas(part).items()]
        followed, own = self._reworking.followed.get(part.id), part.tolerance
        if followed and not rule.count:
            # Near a tie, rounding could tip a comparison, and would excuse any answer.
            most = abs(part.value or 0.0) / 100 + 10 * unit
            own = max(own, min(most, followed.tolerances[row])) + unit
        plain = (0, 1, -1, *map(values.__getitem__, followed.sources if followed else ()))
        return Judged(
            part,
            kind,
            right,
            self._tolerance(part.tolerance),
            self._tolerance(own),
            wrong,
            followed,
            self._reworking.witnesses.get(part.id),
            kind != "number" or any(abs(values[part.id] - other) < unit / 2 for other in plain),
        )

    def _tolerance(self, tolerance: float) -> str:
        """A hair wider, or the engine's floats might put its very edge outside."""
        places = self._stock.record.decimals + SPARE_DIGITS + 1
        return decimal(tolerance + 5 * 10.0**-places, places)
