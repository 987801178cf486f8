"""A formula's value as a narrow interval, so that lost digits never pass for a difference.

This uses mpmath's stateless low-level functions: they are fast, and safe in threads.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any

from mpmath import libmp
from mpmath.libmp import libmpi

from examgen.reading.tree import Node

BITS = 266  # 80 digits
MAX_BITS_OF_SIZE = 1_000_000  # of a power's value
MAX_ARGUMENT = 1_000_000  # of exp, sin and their kin, which slow down as it grows

Real = Any  # mpmath's raw (sign, mantissa, exponent, bit count)
Interval = tuple[Real, Real]


class UndefinedError(ArithmeticError):
    """The formula has no real value here, or none that can be told."""


class TooLargeError(UndefinedError):
    pass


def exactly(value: float) -> Interval:
    real = libmp.from_float(value)
    return real, real


ZERO, ONE, TWO = exactly(0), exactly(1), exactly(2)

add: Callable[[Interval, Interval], Interval] = partial(libmpi.mpi_add, prec=BITS)
subtract: Callable[[Interval, Interval], Interval] = partial(libmpi.mpi_sub, prec=BITS)
_multiply: Callable[[Interval, Interval], Interval] = partial(libmpi.mpi_mul, prec=BITS)
_negative: Callable[[Interval], Interval] = libmpi.mpi_neg
_absolute: Callable[[Interval], Interval] = libmpi.mpi_abs


def holds_zero(x: Interval) -> bool:
    return bool(libmp.mpf_sign(x[0]) <= 0 <= libmp.mpf_sign(x[1]))


def _bits(real: Real) -> float:
    return float(real[2] + real[3]) if real[1] else float("-inf")


def size_bits(x: Interval) -> float:
    """About log2 of the largest absolute value."""
    return max(_bits(x[0]), _bits(x[1]))


def width_bits(x: Interval) -> float:
    return _bits(libmp.mpf_sub(x[1], x[0], 10))


def exceeds(x: Interval, limit: int) -> bool:
    return bool(libmp.mpf_gt(_absolute(x)[1], libmp.from_int(limit)))


def _moderate(x: Interval) -> Interval:
    if exceeds(x, MAX_ARGUMENT):
        raise TooLargeError
    return x


def _divide(x: Interval, y: Interval) -> Interval:
    if holds_zero(y):
        raise UndefinedError
    return _interval(libmpi.mpi_div(x, y, BITS))


def _interval(ends: Any) -> Interval:
    return ends[0], ends[1]


def _exp(x: Interval) -> Interval:
    return _interval(libmpi.mpi_exp(_moderate(x), BITS))


def _ln(x: Interval) -> Interval:
    if libmp.mpf_sign(x[0]) <= 0:
        raise UndefinedError
    return _interval(libmpi.mpi_log(x, BITS))


def _sqrt(x: Interval) -> Interval:
    if libmp.mpf_sign(x[0]) < 0:
        raise UndefinedError
    return _interval(libmpi.mpi_sqrt(x, BITS))


def _power(base: Interval, exponent: Interval) -> Interval:
    low, high = _moderate(exponent)
    if low != high or low[2] < 0:  # not a whole number
        if base == ZERO and libmp.mpf_sign(low) > 0:
            return ZERO
        return _exp(_multiply(exponent, _ln(base)))
    whole = libmp.to_int(low)
    if any(end[1] and abs(_bits(end) * whole) > MAX_BITS_OF_SIZE for end in base):
        raise TooLargeError
    result = _interval(libmpi.mpi_pow_int(base, abs(whole), BITS))
    return result if whole >= 0 else _divide(ONE, result)


def _cos_sin(x: Interval) -> tuple[Interval, Interval]:
    cos, sin = libmpi.mpi_cos_sin(_moderate(x), BITS)
    return cos, sin


def _hyperbolic(combine: Callable[[Interval, Interval], Interval], x: Interval) -> Interval:
    growth = _exp(x)
    return _divide(combine(growth, _divide(ONE, growth)), TWO)


def _sigmoid(x: Interval) -> Interval:
    return _divide(ONE, add(ONE, _exp(_negative(x))))


def _asinh(x: Interval) -> Interval:
    return _ln(add(x, _sqrt(add(_multiply(x, x), ONE))))


def _max(x: Interval, y: Interval) -> Interval:
    return _interval([a if libmp.mpf_gt(a, b) else b for a, b in zip(x, y, strict=True)])


def _step(x: Interval) -> Interval:
    """0 at 0, as for the slope of a ReLU: so step(relu(s)) is step(s)."""
    return _interval([libmp.fone if libmp.mpf_sign(end) > 0 else libmp.fzero for end in x])


_LN_2, _LN_10 = _ln(TWO), _ln(exactly(10))
_CONSTANTS = {"e": _exp(ONE), "pi": _interval(libmpi.mpi_pi(BITS))}
_OPERATIONS: Mapping[str, Callable[..., Interval]] = {
    "sum": lambda *terms: reduce(add, terms),
    "product": lambda *factors: reduce(_multiply, factors),
    "negative": _negative,
    "quotient": _divide,
    "power": _power,
    "exp": _exp,
    "ln": _ln,
    "log2": lambda x: _divide(_ln(x), _LN_2),
    "log10": lambda x: _divide(_ln(x), _LN_10),
    "sqrt": _sqrt,
    "abs": _absolute,
    "cos": lambda x: _cos_sin(x)[0],
    "sin": lambda x: _cos_sin(x)[1],
    "tan": lambda x: _divide(*reversed(_cos_sin(x))),
    "sinh": partial(_hyperbolic, subtract),
    "cosh": partial(_hyperbolic, add),
    "tanh": lambda x: subtract(_multiply(TWO, _sigmoid(add(x, x))), ONE),
    "sech": lambda x: _divide(ONE, _hyperbolic(add, x)),
    "asinh": _asinh,
    "sigmoid": _sigmoid,
    "relu": partial(_max, ZERO),
    "step": _step,
    "sign": lambda x: subtract(_step(x), _step(_negative(x))),
    "max": _max,
    "min": lambda x, y: _negative(_max(_negative(x), _negative(y))),
}


@lru_cache(maxsize=1024)
def _number(text: str) -> Interval:
    above, below = Fraction(text).as_integer_ratio()
    return _interval([libmp.from_rational(above, below, BITS, way) for way in "fc"])


def evaluate(node: Node, values: Mapping[str, Interval]) -> Interval:
    """Raises `UndefinedError` where there is no value, as when `values` lacks a variable."""
    kind, operands, text = node
    if operands:
        return _OPERATIONS[kind](*[evaluate(operand, values) for operand in operands])
    if kind != "variable":
        return _number(text) if kind == "number" else _CONSTANTS[text]
    if text not in values:
        raise UndefinedError
    return values[text]


_CHEAP = ("sum", "product", "negative", "quotient", "abs", "relu", "step", "sign", "max", "min")


def effort(tree: Node) -> int:
    """The work of one evaluation, in multiplications or so."""
    return sum(map(_own_effort, tree.walk()))


def _own_effort(node: Node) -> int:
    if node.kind in _CHEAP or not node.operands:
        return len(node.operands)
    if node.kind != "power":
        return 20
    exponent = node.operands[1].text
    return 3 * len(exponent) if exponent.isdigit() else 30
