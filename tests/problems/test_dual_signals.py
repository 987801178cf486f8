import pytest
from support.oracles.dual_signals import CONVERTERS, forward
from support.pinned import numerical_slope, solved, values_of

import examgen
from examgen.errors import InputError


@pytest.mark.parametrize("activation", CONVERTERS)
def test_duals_are_the_numerical_derivatives(activation):
    options = {"activation": activation, "inputs": 3, "streams": 2}
    [(given, found)] = solved("dual-signals", **options)

    def error():
        _, output = forward(given, options, given["inputs"][0], lambda name, value: value, None)
        return (output - given["target"]) ** 2 / 2

    lists = {"alpha": "gains", "spontaneous": "spontaneous", "v": "output_weights"}
    rows = {name: given[pin] for name, pin in lists.items()} | {"x": given["inputs"][0]}
    rows |= {f"w_{k}": row for k, row in enumerate(given["weights"], 1)}
    assert found["H"] == pytest.approx(error())
    for name, row in rows.items():
        for index in range(len(row)):
            slope = numerical_slope(error, row, index)
            assert found[f"mu_{name}_{index + 1}"] == pytest.approx(slope, abs=1e-7)


def test_softsign_has_slope_one_at_zero():
    given = {"inputs": [2], "weights": [[0.5]], "gains": [3], "spontaneous": [-3], "target": 1}
    found = values_of("dual-signals", given | {"output_weights": [2]})
    assert (found["s_1"], found["mu_spontaneous_1"], found["mu_w_1_1"]) == (0, -2, -12)


def test_derive_takes_stream_networks():
    text = examgen.derive("streams:2-3", "tanh")
    assert "μ(w₃₂) = μ(u₃) x₂" in text
    assert "(1 − y₃²)" in text
    assert "w₁₃" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["streams:2"], "such as streams:2-3"),
        (["streams:2-3-1"], "such as streams:2-3"),
        (["streams:999999999-2"], "too large"),
        (["streams:2-3", "relu"], 'no "relu"'),
        (["streams:2-3", None, "mse"], "half-sse"),
    ],
)
def test_derive_refuses_what_is_no_stream_network(arguments, cause):
    with pytest.raises(InputError, match=cause):
        examgen.derive(*arguments)
