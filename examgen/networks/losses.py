"""The table of losses. A new one is a row: its gradient is derived."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from examgen.errors import InputError, suggest
from examgen.language import Text, _
from examgen.worksheet.expr import Expr, as_expr
from examgen.worksheet.functions import ln


@dataclass(frozen=True)
class Loss:
    """E = scale · Σ term(t, y), over the samples and outputs."""

    name: str
    term: Callable[[Expr, Expr], Expr]
    scale: Callable[[int], Fraction]
    """Takes the number of terms."""
    definition: Text
    output: str | None = None
    """The only output activation that it goes with, whose derivative it cancels."""

    def factor(self, terms: int) -> Expr:
        scale = self.scale(terms)
        return (
            as_expr(scale.numerator) if scale.denominator == 1 else as_expr(1) / scale.denominator
        )


def _square(t: Expr, y: Expr) -> Expr:
    return (t - y) ** 2


_ROWS = [
    Loss(
        "half-sse",
        _square,
        lambda terms: Fraction(1, 2),
        _(r"The error is $E = \frac{1}{2} \sum (t - y)^2$, summed over samples and outputs."),
    ),
    Loss(
        "sse",
        _square,
        lambda terms: Fraction(1),
        _(
            r"The error is $E = \sum (t - y)^2$, summed over samples and outputs, with no factor "
            r"$\frac{1}{2}$."
        ),
    ),
    Loss(
        "mse",
        _square,
        lambda terms: Fraction(1, terms),
        _("The error $E$ is the mean of $(t - y)^2$ over samples and outputs."),
    ),
    Loss(
        "cross-entropy",
        lambda t, y: t * ln(y) + (1 - t) * ln(1 - y),
        lambda terms: Fraction(-1),
        _(
            r"The error is $E = -\sum (t \ln y + (1 - t) \ln(1 - y))$, summed over samples and "
            r"outputs."
        ),
        "sigmoid",
    ),
    Loss(
        "cross-entropy",
        lambda t, y: t * ln(y),
        lambda terms: Fraction(-1),
        _(r"The error is $E = -\sum t \ln y$, summed over samples and outputs."),
        "softmax",
    ),
]
LOSS_NAMES = list(dict.fromkeys(row.name for row in _ROWS))


def find_loss(name: str, output: str) -> Loss:
    """The loss of that name for a network with this output activation."""
    rows = [row for row in _ROWS if row.name == name.lower()]
    if not rows:
        raise InputError(f'loss: there is no loss "{name}". {suggest(name, LOSS_NAMES)}')
    for row in rows:
        if row.output in (None, output):
            return row
    outputs = " or ".join(str(row.output) for row in rows)
    raise InputError(f"loss: {name} needs {outputs} outputs, not {output}.")
