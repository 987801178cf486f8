"""Neurons that output 0 or 1: logic gates, and the lines that fence a region."""

import itertools
from functools import cache

from examgen.language import _
from examgen.networks.activations import Activation
from examgen.worksheet.expr import Expr
from examgen.worksheet.functions import where

STEP = Activation(
    "step",
    lambda s, layer: where(s > 0, 1, 0),
    _("the step function, $f(s) = 1$ if $s > 0$ and $0$ otherwise"),
    (0, 1),
)

_BITS = list(itertools.product((0, 1), repeat=2))
_GATES = {
    tuple(int(bias + u * i + v * j > 0) for i, j in _BITS): (bias, u, v)
    for u, v in itertools.product((1, -1, 0), repeat=2)
    for bias in (-1.5, 1.5, -0.5, 0.5)
}
"""Weights, bias first, for each of the fourteen truth tables that one neuron can give."""

_SLACK = 200
"""A line may miss an edge by one part in this many of the height, so 0.3333 passes for 1/3."""


@cache
def as_gates(truth: tuple[float, ...]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Two neurons whose AND has this truth table. They are equal if one neuron is enough."""
    wanted = tuple(int(bit > 0) for bit in truth)
    pairs = [*zip(_GATES, _GATES, strict=True), *itertools.combinations(_GATES, 2)]
    first, second = next((a, b) for a, b in pairs if tuple(map(min, a, b)) == wanted)
    return _GATES[first], _GATES[second]


def lies_along(start: Expr, end: Expr, opposite: Expr) -> Expr:
    """Whether a neuron's boundary follows an edge, from its s at a triangle's corners."""
    return _SLACK * (abs(start) + abs(end)) < abs(opposite)
