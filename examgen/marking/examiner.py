"""Marks a class: each problem for all students at once.

Each answer is judged against the key. A script that differs from it is worked again with its own
numbers, the fewest errors that explain it are found, and each is charged once. No script's marks
depend on another's.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from examgen.marking.charges import Tariff, charge, charge_formulas
from examgen.marking.doubts import (
    doubt_narrow_tolerances,
    doubt_unseen_slip,
    doubt_unwritten_digits,
    doubt_wide_tolerances,
    far_from_key,
)
from examgen.marking.explainer import Explainer
from examgen.marking.graph import Graph
from examgen.marking.judging import Read, award, read_part
from examgen.marking.marks import Doubt, PartMark, Script, SheetMark, add_points, as_points
from examgen.marking.other_keys import OtherKeys
from examgen.marking.reworking import Answers, within
from examgen.marking.shortcuts import refuse_other_key, refuse_shortcuts
from examgen.marking.witnesses import judge_witness
from examgen.marking.zeros import weigh_zeros
from examgen.store.key import Key, KeyProblem, KeyWorksheet, leaf_columns, leaf_entries
from examgen.store.migration import RELEASE
from examgen.worksheet.arithmetic import Column, quietly
from examgen.worksheet.expr import exact

_AT_ONCE = 2000
"""Students marked together, which bounds the memory."""
_KEPT = 200
"""Worksheets whose analysis is kept, so that marking one more script is quick."""


def mark_scripts(key: Key, scripts: Sequence[Script]) -> list[SheetMark]:
    sheets = [SheetMark(script.sheet, {}) for script in scripts]
    for number, worksheet in enumerate(key.worksheets, 1):
        holders = [
            (sheet, problem, script.answers)
            for sheet, script in zip(sheets, scripts, strict=True)
            for problem in script.sheet.problems
            if problem.number == number
        ]
        others = OtherKeys(key, number)
        for start in range(0, len(holders), _AT_ONCE):
            owners, problems, answers = zip(*holders[start : start + _AT_ONCE], strict=True)
            with quietly():
                examiner = _examiner(worksheet, problems[0])
                marks, doubts = examiner.mark(key, others, problems, answers)
            for sheet, parts in zip(owners, marks, strict=True):
                sheet.problems[number] = parts
            for index, doubt in doubts.items():
                owners[index].doubts.append(doubt)
    return sheets


class _Examiner:
    """Marks one problem."""

    def __init__(
        self, worksheet: KeyWorksheet, givens: Sequence[str], kinds: Sequence[str]
    ) -> None:
        self.worksheet, self._kinds = worksheet, kinds
        self._graph, self._rules = Graph(worksheet), list(worksheet.rules.values())
        self._explainer = Explainer(self._graph, givens)

    def mark(
        self,
        key: Key,
        others: OtherKeys,
        problems: Sequence[KeyProblem],
        answers: Sequence[Mapping[str, str]],
    ) -> tuple[list[list[PartMark]], dict[int, Doubt]]:
        """Each script's marks, and the doubts by the index of their script."""
        exam, graph = key.exam, self._graph
        tariff = Tariff(
            add_points(as_points(part.points) for part in problems[0].parts),
            exam.decimals,
            *map(exact, (exam.follow_through, exam.wrong_rule_cost, exam.few_digits_cost)),
        )
        read = [
            [
                read_part(part, rule, typed.get(part.id, ""), exam.closed_forms)
                for part, typed in zip((p.parts[index] for p in problems), answers, strict=True)
            ]
            for index, rule in enumerate(self._rules)
        ]
        marks = [[mark for mark, _ in script] for script in zip(*read, strict=True)]
        self._judge_witnesses(problems, read, tariff)
        if "formula" in self._kinds:
            for script in marks:
                charge_formulas(script, tariff)
        if not graph.boxes:
            return marks, {}
        typed = np.array([_compare_with_key(read[part]) for part in graph.parts])
        doubts = self._explain(key, others, problems, marks, typed, tariff)
        numbers = [
            index
            for index, part in enumerate(graph.parts)
            if self._kinds[part] == "number" and not self._rules[part].count
        ]
        for row in np.flatnonzero((typed[numbers] == 0).sum(axis=0) > 1).tolist():
            own = [marks[row][graph.parts[index]] for index in numbers]
            if doubt := weigh_zeros(problems[row].number, own):
                doubts.setdefault(row, doubt)
        return marks, doubts

    def _explain(
        self,
        key: Key,
        others: OtherKeys,
        problems: Sequence[KeyProblem],
        marks: Sequence[Sequence[PartMark]],
        typed: Column,
        tariff: Tariff,
    ) -> dict[int, Doubt]:
        parts = self._graph.parts
        keys = np.array([[problem.parts[p].value for problem in problems] for p in parts], float)
        far = far_from_key(typed, keys, tariff.decimals).any(axis=0).tolist()
        differing = [
            n for n, m in enumerate(marks) if far[n] or any(m[p].verdict == "wrong" for p in parts)
        ]
        if not differing:
            return {}
        answers = Answers(
            [[marks[n][part] for n in differing] for part in parts],
            typed[:, differing],
            _leaves([problems[n] for n in differing]),
            tariff.decimals,
        )
        doubts, number = {}, problems[0].number
        for script, (boxes, errors) in zip(
            differing, self._explainer.explain(answers), strict=True
        ):
            charge(boxes, errors, tariff)
            doubt = refuse_other_key(number, marks[script], others) if errors[1:] else None
            doubt = doubt or refuse_shortcuts(number, boxes, errors, tariff)
            doubt = doubt or doubt_unwritten_digits(number, boxes, tariff)
            doubt = doubt or doubt_unseen_slip(number, self._graph, boxes, errors, tariff)
            doubt = doubt or doubt_wide_tolerances(number, boxes, tariff)
            if key.version == RELEASE:
                doubt = doubt or doubt_narrow_tolerances(number, boxes)
            if doubt:
                doubts[script] = doubt
        return doubts

    def _judge_witnesses(
        self, problems: Sequence[KeyProblem], read: Sequence[Sequence[Read]], tariff: Tariff
    ) -> None:
        witnesses: dict[str, list[int]] = {}
        for index, rule in enumerate(self._rules):
            if rule.valid is not None:
                witnesses.setdefault(str(rule.valid), []).append(index)
        boxes = zip(self._graph.boxes, self._graph.parts, strict=True)
        choices = {name: read[part] for name, part in boxes if self._kinds[part] == "choice"}
        for parts in witnesses.values():
            rules, columns = [self._rules[n] for n in parts], [read[n] for n in parts]
            judge_witness(self._graph, rules, _leaves(problems), columns, choices, tariff)


_examiners: dict[Hashable, _Examiner] = {}


def _examiner(worksheet: KeyWorksheet, example: KeyProblem) -> _Examiner:
    """Each practice sheet has a key of its own, but equal worksheets can share their analysis."""
    givens, kinds = tuple(leaf_entries([example.given])), tuple(p.kind for p in example.parts)
    name = worksheet.fingerprint, worksheet.title, tuple(worksheet.rules), givens, kinds
    if not ((examiner := _examiners.get(name)) and examiner.worksheet == worksheet):
        if len(_examiners) >= _KEPT:
            _examiners.clear()
        examiner = _examiners[name] = _Examiner(worksheet, givens, kinds)
    return examiner


def _leaves(problems: Sequence[KeyProblem]) -> dict[str, Column]:
    # A problem without numbers still needs a column that says how many scripts there are.
    givens, computed = leaf_columns(problems)
    return givens | computed or {"": np.zeros(len(problems))}


def _compare_with_key(read: Sequence[Read]) -> Column:
    """Awards the answers that match the stored key, and returns all as numbers."""
    typed = np.array([x if mark.number is None else mark.number for mark, x in read], float)
    values = np.array([mark.key.value for mark, _ in read], dtype=float)
    right = within(typed, values, np.array([mark.key.tolerance for mark, _ in read]))
    for (mark, _), matches in zip(read, right.tolist(), strict=True):
        if matches or (mark.verdict == "wrong" and mark.typed == mark.key.answer):
            award(mark)
    return typed
