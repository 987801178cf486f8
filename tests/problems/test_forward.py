import pytest
from support.pinned import Pinned

from examgen.errors import InputError


def test_goodfellows_relu_network_computes_xor():
    """Goodfellow, Bengio and Courville, Deep Learning: the XOR example."""
    given = {
        "weights": [[[0, 1, 1], [-1, 1, 1]], [[0, 1, -2]]],
        "inputs": [[0, 0], [0, 1], [1, 0], [1, 1]],
        "targets": [[0], [1], [1], [0]],
    }
    sheet = Pinned("forward", given, activation=["relu", "linear"], loss="mse")
    assert sheet.values("y_2_1_1", "y_2_1_2", "y_2_1_3", "y_2_1_4", "E") == [0, 1, 1, 0, 0]


def test_cs231ns_sigmoid_circuit_takes_its_topology_from_the_weights():
    """https://cs231n.github.io/optimization-2/ prints 0.73."""
    sheet = Pinned("forward", {"weights": [[[-3, 2, -3]]], "inputs": [[-1, -2]]})
    assert list(sheet.parts) == ["y_1_1", "E"]
    assert sheet.values("y_1_1") == pytest.approx([0.7310585786300049], abs=1e-12)


def test_pinned_samples_set_the_outer_layers():
    sheet = Pinned("forward", {"inputs": [[0.5, 2, -1]], "targets": [[0.1, 0.9]]})
    assert list(sheet.parts) == ["y_1_1", "y_1_2", "y_2_1", "y_2_2", "E"]


@pytest.mark.parametrize("weights", [[[[1, 2, 3]], [[1, 2, 3]]], [], [[]], 3, [1, 2], [[[]]]])
def test_weights_that_are_no_network_are_refused(weights):
    with pytest.raises(InputError, match=r"given\.weights"):
        Pinned("forward", {"weights": weights})
