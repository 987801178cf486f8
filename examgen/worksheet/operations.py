"""The table of operations: how each is computed, printed and handed to SymPy."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from examgen.worksheet.arithmetic import Arithmetic


@dataclass(frozen=True)
class Operation:
    compute: Callable[..., Any]
    """Takes an `Arithmetic`, then the arguments' columns."""
    tex: str = ""
    """`#` stands for the arguments. Operators have none: `printing` sets them by precedence."""
    symbolic: Callable[..., Any] | None = None
    """Takes the sympy module, then the arguments. Without one it cannot be differentiated."""
    rounds: bool = True
    """Whether rounded arguments can give a result that needs rounding again."""
    jumps: bool = False


def _function(name: str, tex: str, sympy_name: str) -> Operation:
    return Operation(lambda m, x: m.function(name, x), tex, lambda s, x: getattr(s, sympy_name)(x))


def _fold(pairwise: Callable[[Any, Any], Any], tex: str = "") -> Operation:
    return Operation(lambda m, *xs: reduce(pairwise, xs), tex, rounds=False)


def _operator(pairwise: Callable[[Any, Any], Any], *, rounds: bool = True) -> Operation:
    def compute(_: object, *xs: Any) -> Any:
        return reduce(pairwise, xs)

    return Operation(compute, symbolic=compute, rounds=rounds)


def _test(holds: Callable[[Arithmetic, Any, Any], Any]) -> Operation:
    return Operation(lambda m, a, b: m.truth(holds(m, a, b)), rounds=False, jumps=True)


def _step(compute: Callable[[Arithmetic, Any], Any], tex: str) -> Operation:
    return Operation(compute, tex, rounds=False, jumps=True)


OPERATIONS: dict[str, Operation] = {
    "add": _operator(operator.add, rounds=False),
    "mul": _operator(operator.mul),
    "div": _operator(operator.truediv),
    "pow": _operator(operator.pow),
    "neg": Operation(lambda m, x: -x, symbolic=lambda s, x: -x, rounds=False),
    "group": Operation(lambda m, x: x, symbolic=lambda s, x: x, rounds=False),
    "abs": Operation(lambda m, x: abs(x), r"\lvert #\rvert ", lambda s, x: s.Abs(x), rounds=False),
    "exp": _function("exp", "e^{#}", "exp"),
    "ln": _function("log", r"\ln(#)", "log"),
    "log10": Operation(
        lambda m, x: m.function("log10", x), r"\log_{10}(#)", lambda s, x: s.log(x, 10)
    ),
    "sqrt": _function("sqrt", r"\sqrt{#}", "sqrt"),
    "sin": _function("sin", r"\sin(#)", "sin"),
    "cos": _function("cos", r"\cos(#)", "cos"),
    "tanh": _function("tanh", r"\tanh(#)", "tanh"),
    "sigmoid": Operation(
        lambda m, x: 1 / (1 + m.function("exp", -x)),
        r"\sigma(#)",
        lambda s, x: s.exp(x) / (1 + s.exp(x)),
    ),
    "relu": Operation(
        lambda m, x: x * m.truth(m.above(x, 0)),
        r"\operatorname{ReLU}(#)",
        lambda s, x: s.Max(0, x),
        rounds=False,
    ),
    "relu_slope": _step(lambda m, x: m.truth(m.above(x, 0)), r"\operatorname{ReLU}'(#)"),
    "sign": _step(
        lambda m, x: m.truth(m.above(x, 0)) - m.truth(m.above(0, x)), r"\operatorname{sgn}(#)"
    ),
    "floor": _step(lambda m, x: m.function("floor", x + m.noise), r"\lfloor #\rfloor "),
    "ceil": _step(lambda m, x: -m.function("floor", m.noise - x), r"\lceil #\rceil "),
    "max": _fold(np.maximum, r"\max(#)"),
    "min": _fold(np.minimum, r"\min(#)"),
    "gt": _test(lambda m, a, b: m.above(a, b)),
    "lt": _test(lambda m, a, b: m.above(b, a)),
    "ge": _test(lambda m, a, b: ~m.above(b, a)),
    "le": _test(lambda m, a, b: ~m.above(a, b)),
    "eq": _test(lambda m, a, b: ~m.above(abs(a - b), 0)),
    "ne": _test(lambda m, a, b: m.above(abs(a - b), 0)),
    "and": _fold(np.minimum),
    "or": _fold(np.maximum),
    "not": Operation(lambda m, x: 1 - x, rounds=False),
    "where": Operation(lambda m, test, a, b: np.where(test != 0, a, b), rounds=False),
}
