"""The functions that a formula may use."""

from collections.abc import Iterable, Sequence

from examgen.worksheet.expr import Expr, Term, apply, as_expr, total


def exp(x: Term) -> Expr:
    return apply("exp", x)


def ln(x: Term) -> Expr:
    return apply("ln", x)


def log10(x: Term) -> Expr:
    return apply("log10", x)


def sqrt(x: Term) -> Expr:
    return apply("sqrt", x)


def sin(x: Term) -> Expr:
    return apply("sin", x)


def cos(x: Term) -> Expr:
    return apply("cos", x)


def tanh(x: Term) -> Expr:
    return apply("tanh", x)


def sigmoid(x: Term) -> Expr:
    return apply("sigmoid", x)


def relu(x: Term) -> Expr:
    return apply("relu", x)


def floor(x: Term) -> Expr:
    return apply("floor", x)


def ceil(x: Term) -> Expr:
    return apply("ceil", x)


def maximum(terms: Iterable[Term]) -> Expr:
    return apply("max", *terms)


def minimum(terms: Iterable[Term]) -> Expr:
    return apply("min", *terms)


def equal(left: Term, right: Term) -> Expr:
    return apply("eq", left, right)


def all_of(conditions: Iterable[Term]) -> Expr:
    return apply("and", *(list(conditions) or [1]))


def any_of(conditions: Iterable[Term]) -> Expr:
    return apply("or", *(list(conditions) or [0]))


def where(condition: Term, if_true: Term, if_false: Term) -> Expr:
    """A branch. A solution shows the comparison, then only the branch that was taken."""
    return apply("where", condition, if_true, if_false)


def group(x: Term) -> Expr:
    """A sum or product kept as one unit, which a student may work out and round apart."""
    return apply("group", x)


def dot(left: Sequence[Term], right: Sequence[Term]) -> Expr:
    return total(as_expr(a) * b for a, b in zip(left, right, strict=True))


def norm(vector: Sequence[Term]) -> Expr:
    """The Euclidean norm."""
    if len(vector) == 1:
        return abs(as_expr(vector[0]))
    return sqrt(total(as_expr(entry) ** 2 for entry in vector))
