"""Refuses indices that no sample could judge, so that their writer is told or a teacher decides."""

from contextlib import suppress

from examgen.language import _
from examgen.reading.intervals import UndefinedError, evaluate
from examgen.reading.shapes import END
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.expr import Expr, Op, exchanged


def check_indices(formula: Expr) -> None:
    _check_start(formula, {})
    for node in formula.nodes():
        match node:
            case Op("sum_over" | "prod_over", (index, _low, high, body)) if high == END:
                if not any(index in entry.args[1:] for entry in _entries(body)):
                    raise UnreadableAnswerError(_("Give the limits of each sum and product."))


def _entries(formula: Expr) -> list[Op]:
    return [node for node in formula.nodes() if isinstance(node, Op) and node.op == "entry"]


def _check_start(node: Expr, firsts: dict[Expr, Expr]) -> None:
    """Programmers count from 0, and a recurrence starts at h₀."""
    match node:
        case Op("sum_over" | "prod_over", (index, low, _high, _body)) if not low.refs():
            firsts = firsts | {index: low}
        case Op("entry", (_array, *indices)):
            for index in indices:
                with suppress(UndefinedError):
                    if not evaluate(exchanged(index, firsts), {}).is_positive:
                        raise UnreadableAnswerError(_("Entries are counted from 1."))
    for arg in node.args if isinstance(node, Op) else ():
        _check_start(arg, firsts)
