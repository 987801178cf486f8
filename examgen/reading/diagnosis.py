"""Names what is wrong with a formula in general sizes, by finding one change that mends it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice, product, starmap
from typing import NamedTuple

from examgen.language import Text, _
from examgen.reading.array_values import Evaluator
from examgen.reading.equivalence import agree, same_members
from examgen.reading.formulas import parse_with
from examgen.reading.rounded import rounded_number
from examgen.reading.samples import BUDGET, Samples, Scope, samples_of, scope_of
from examgen.reading.shapes import OPEN, Fitter, MisfitError, shown_shape
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.expr import Expr, Op, Ref, arguments

_MOST_CHANGES = 40
_PRODUCTS = ("mul", "matmul", "dot")
Change = Callable[[Expr], Iterator[Expr]]


class Fault(NamedTuple):
    sentence: Text
    is_near: bool = False
    """Whether one change mends the answer, and it shows more than the names that were given."""


def diagnosis(
    key: str, answer: str, variables: Sequence[str], definitions: Mapping[str, str]
) -> Fault | None:
    """For an answer that can be read and is not the key.

    Raises `UnreadableError` if only rounding is wrong with it, which is for a teacher to judge.
    """
    scope = scope_of(tuple(variables), tuple(definitions.items()))
    if number := _rounded(key, answer, scope):
        raise UnreadableAnswerError(
            _("If %(number)s is rounded, write it exactly, as in 1/3 or sqrt(2).", number=number)
        )
    return _diagnosis(key, answer, scope)


@lru_cache(maxsize=2048)
def _rounded(key: str, answer: str, scope: Scope) -> str | None:
    numbers: list[str] = []

    def is_rounded(exact: Samples, typed: Samples) -> bool:
        if number := rounded_number(exact, typed, answer):
            numbers.append(number)
        return bool(number)

    if "set" in scope.words.rules:
        found = same_members(key, answer, scope, lambda x, y: agree(x, y) or is_rounded(x, y))
    else:
        found = any(starmap(is_rounded, product(samples_of(key, scope), samples_of(answer, scope))))
    return numbers[0] if found and numbers else None


@lru_cache(maxsize=2048)
def _diagnosis(key: str, answer: str, scope: Scope) -> Fault | None:
    if not scope.words.general or scope.words.has_form:
        return None
    if not (keys := samples_of(key, scope)):
        return None
    typed, fitter = parse_with(answer, scope.words), Fitter(scope.words.letters)
    if sentence := _one_change(keys[0], typed, scope, fitter):
        return Fault(sentence, _shows_work(typed))
    try:
        shape = fitter.fit(typed).shape
    except MisfitError as error:
        return Fault(error.reason)
    if shape == keys[0].shape or OPEN in (*shape, *keys[0].shape):
        return None
    found, wanted = shown_shape(shape), shown_shape(keys[0].shape)
    return Fault(
        _(
            "Your answer has the size %(found)s, but it must be %(wanted)s.",
            found=found,
            wanted=wanted,
        )
    )


def _shows_work(typed: Expr) -> bool:
    """More than a constant, a name with a sign or a transpose, or a list of names."""
    if len(typed.refs()) > 1:
        return not all(isinstance(factor, Ref) for factor in arguments(typed, "mul"))
    ops = {node.op for node in typed.nodes() if isinstance(node, Op)}
    return bool(typed.refs() and ops - {"neg", "transpose"})


def _one_change(key: Samples, typed: Expr, scope: Scope, fitter: Fitter) -> Text | None:
    evaluator = Evaluator(BUDGET)

    def mended(formulas: Iterable[Expr], wanted: Samples = key) -> bool:
        tried = (scope.samples(f, evaluator=evaluator) for f in islice(formulas, _MOST_CHANGES))
        return any(each and agree(wanted, each) for each in tried)

    unrounded = scope.samples(_unrounded(key.tree), evaluator=evaluator)
    if unrounded and unrounded.tree != key.tree and mended([typed], unrounded):
        return _("You did not round to a whole number.")
    if mended([Op("neg", (typed,))]):
        return _("The sign is reversed.")
    changes: list[tuple[Change, Text]] = [
        (_reordered, _("The factors of a matrix product are in the wrong order.")),
        (partial(_transposed, fitter), _("A transpose is missing, or stands where none belongs.")),
        (_other_product, _("You mixed up the matrix product and the entrywise one.")),
    ]
    if not any(letter.shape for letter in scope.words.letters.values()):
        return None
    return next((words for change, words in changes if mended(_anywhere(typed, change))), None)


def _anywhere(expr: Expr, change: Change) -> Iterator[Expr]:
    yield from change(expr)
    for at, arg in enumerate(expr.args) if isinstance(expr, Op) else ():
        assert isinstance(expr, Op)
        for changed in _anywhere(arg, change):
            yield Op(expr.op, (*expr.args[:at], changed, *expr.args[at + 1 :]))


def _reordered(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Op) and expr.op in _PRODUCTS:
        yield Op(expr.op, expr.args[::-1])
        for at in range(1, len(expr.args)) if len(expr.args) > 2 else ():
            args = [*expr.args]
            args[at - 1], args[at] = args[at], args[at - 1]
            yield Op(expr.op, tuple(args))


def _transposed(fitter: Fitter, expr: Expr) -> Iterator[Expr]:
    with suppress(MisfitError):
        if fitter.fit(expr).shape:
            yield Op("transpose", (expr,))


def _other_product(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Op) and expr.op in (*_PRODUCTS, "hadamard"):
        yield Op("matmul" if expr.op == "hadamard" else "hadamard", expr.args)


def _unrounded(expr: Expr) -> Expr:
    if not isinstance(expr, Op):
        return expr
    args = tuple(map(_unrounded, expr.args))
    return args[0] if expr.op in ("floor", "ceil") else Op(expr.op, args)
