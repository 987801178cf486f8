import numpy as np
import pytest
from support.pinned import solved, values_of

from examgen.errors import InputError

FUNCTIONS = {
    "sigmoid": lambda c, s: 1 / (1 + np.exp(-c * s)),
    "tanh": lambda c, s: np.tanh(c * s),
    "sin": lambda c, s: np.sin(c * s),
    "softsign": lambda c, s: s / (c + abs(s)),
    "relu": lambda c, s: c * np.maximum(s, 0),
    "linear": lambda c, s: c * s,
}


def neuron(name, c, weights, x):
    return FUNCTIONS[name](c, weights[0] + np.array(weights[1:]) @ x)


def steepest(function):
    """The largest slope between many close points of the plane."""
    rng = np.random.default_rng(0)
    points, moves = rng.uniform(-3, 3, (2, 40_000)), rng.normal(0, 1e-5, (2, 40_000))
    rises = np.atleast_2d(function(points + moves) - function(points))
    return (np.linalg.norm(rises, axis=0) / np.linalg.norm(moves, axis=0)).max()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_neurons_reach_their_constants_and_the_rest_stay_below(name):
    [(given, found)] = solved("lipschitz-bound", activation=name)

    def y(k, x):
        return neuron(name, given["steepness"][k], given["weights"][k], x)

    def u(x):
        return sum(a * y(k, x) for k, a in enumerate(given["coefficients"]))

    def v(x):
        return np.array([u(x), y(2, x)])

    assert 0.9 < steepest(lambda x: y(0, x)) / found["neuron_1"] < 1 + 1e-6
    assert steepest(u) <= found["combination"] * (1 + 1e-6)
    assert steepest(v) <= found["direct_sum"] * (1 + 1e-6)
    assert steepest(lambda x: given["outer_constant"] * np.sin(v(x))) <= found["bound"] * (1 + 1e-6)


def test_a_layered_network_stays_below_its_bound():
    names = ["tanh", "softsign", "sigmoid"]
    for given, found in solved("lipschitz-bound", count=5, topology="2-3-2-2", activation=names):

        def network(x, given=given):
            for name, c, layer in zip(names, given["steepness"], given["weights"], strict=True):
                x = np.array([neuron(name, c, weights, x) for weights in layer])
            return x

        assert 0 < steepest(network) <= found["bound"]


def test_pins_set_the_sizes_and_biases_do_not_count():
    given = {
        "weights": [[9, 2], [-9, -1], [0, 1], [5, 12]],
        "steepness": [1, 1, 1, 1],
        "coefficients": [1, -2, 1],
        "outer_constant": 2,
    }
    found = values_of("lipschitz-bound", given, activation="tanh")
    assert (found["combination"], found["direct_sum"], found["bound"]) == (5, 13, 26)


def test_weights_pinned_by_layer_make_a_layered_network():
    given = {"weights": [[[7, 3], [7, -4]], [[7, 6, 8]]], "steepness": [2, 4]}
    found = values_of("lipschitz-bound", given, activation=["sigmoid", "softsign"])
    assert (found["layer_1"], found["neuron_3"], found["bound"]) == (2.5, 2.5, 6.25)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"activation": "softmax"}, "activation: choose from"),
        ({"given": {"steepness": [1, -1, 1]}}, "above 0"),
        ({"given": {"weights": [[0, 1]]}}, "3 to 6 neurons"),
    ],
)
def test_senseless_entries_are_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        solved("lipschitz-bound", **entry)
