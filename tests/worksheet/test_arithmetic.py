from decimal import Decimal
from fractions import Fraction
from random import Random

import mpmath
import numpy as np
import pytest

from examgen.worksheet import functions as f
from examgen.worksheet.arithmetic import EXACT, FLOAT, as_decimals, round_half_away
from examgen.worksheet.expr import Ref, apply
from examgen.worksheet.steps import Step, evaluate, needed_for, with_mistake
from examgen.worksheet.stored import from_json, to_json

a, b, c, y = (Ref(name, name) for name in "abcy")


def value(formula, arithmetic, **numbers):
    columns = {name: np.array([float(x)]) for name, x in numbers.items()}
    if arithmetic is EXACT:
        columns = {name: as_decimals(column) for name, column in columns.items()}
    return evaluate([Step(y, formula)], columns, arithmetic)["y"][0]


@pytest.mark.parametrize(
    ("number", "decimals", "rounded"),
    [
        ("1.005", 2, "1.01"),
        ("0.125", 2, "0.13"),
        ("-0.125", 2, "-0.13"),
        ("2.5", 0, "3"),
        ("-0.00004", 4, "0.0000"),
        ("0.12499999999999999999", 2, "0.12"),
    ],
)
def test_halves_round_away_from_zero(number, decimals, rounded):
    assert f"{round_half_away(Decimal(number), decimals):f}" == rounded


def test_a_half_reached_through_thirds_is_still_a_half():
    assert round_half_away(value(a / 3 * b, EXACT, a=1, b=0.375), 2) == Decimal("0.13")


@pytest.mark.parametrize("arithmetic", [FLOAT, EXACT])
def test_ties_agree_with_fractions(arithmetic):
    rng = Random(0)
    for _ in range(300):
        tenths = {name: Fraction(rng.randint(-4, 4), 10) for name in "abc"}
        s, true = a + b - c, tenths["a"] + tenths["b"] - tenths["c"]
        cases = [(s > 0, true > 0), (s >= 0, true >= 0), (f.equal(s, 0), true == 0)]
        cases += [(f.floor(10 * s), 10 * true), (f.ceil(10 * s), 10 * true)]
        cases += [(apply("relu_slope", s), true > 0)]
        for formula, expected in cases:
            assert value(formula, arithmetic, **tenths) == expected


@pytest.mark.parametrize(
    ("function", "oracle"),
    [
        (f.exp, mpmath.exp),
        (f.ln, mpmath.log),
        (f.log10, mpmath.log10),
        (f.sqrt, mpmath.sqrt),
        (f.tanh, mpmath.tanh),
        (f.sigmoid, mpmath.sigmoid),
        (f.sin, mpmath.sin),
        (f.cos, mpmath.cos),
    ],
)
def test_functions_agree_with_mpmath(function, oracle):
    with mpmath.workdps(60):
        true = oracle(mpmath.mpf("0.7"))
        assert abs(mpmath.mpf(str(value(function(a), EXACT, a=0.7))) - true) < 1e-45
    assert value(function(a), FLOAT, a=0.7) == pytest.approx(float(true))


def test_a_formula_refuses_to_be_a_python_condition():
    with pytest.raises(TypeError, match="where"):
        bool(a > 0)


def test_a_mistake_reaches_only_what_builds_on_it():
    steps = [Step(b, 2 * a, {"half": a}), Step(c, a + 1), Step(y, b * c)]
    assert [step.name for step in with_mistake(steps, "half")] == ["b", "y"]
    assert needed_for(steps, ["c"]) == [steps[1]]


def test_formulas_survive_storage():
    formula = f.where(a > 0.1, f.sigmoid(a * b - 2), -f.norm([a, b]) / 3)
    assert from_json(to_json(formula), {"a": a, "b": b}) == formula
    with pytest.raises(ValueError, match="not a formula"):
        from_json(["system", "a"], {"a": a})
