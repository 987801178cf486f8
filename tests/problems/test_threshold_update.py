import math

import pytest
from support.pinned import Pinned

from examgen.errors import InputError

AT_ONE_HALF = {"rate": 1, "inputs": [[2], [-1]], "weights": [0, 0], "a": 0.7, "b": 0.3}


def test_a_sample_of_class_b_is_pushed_down_and_the_squared_rule_is_named():
    sheet = Pinned("threshold-update", AT_ONE_HALF | {"classes": ["A", "B"]})
    assert sheet.values("delta_1", "delta_2", "dw_0", "dw_1") == [0.05, -0.05, 0, 0.15]
    assert "squared-factor" in sheet.mark(delta_2=0.01)[0].mistakes


def test_rescaling_keeps_the_norm_with_the_bias():
    sheet = Pinned("threshold-update", {"weights": [0.2, -0.4, 0.4]}, labelling="single")
    assert math.hypot(*sheet.values("new_w_0", "new_w_1", "new_w_2")) == pytest.approx(0.6)


def test_an_output_exactly_at_the_threshold_contributes_nothing():
    given = {"inputs": [[1], [3]], "classes": ["A", "B"], "weights": [-0.3, 0.3]}
    assert Pinned("threshold-update", given, labelling="single").values("delta_1") == [0]


def test_zero_weights_cannot_be_rescaled():
    with pytest.raises(InputError, match="no norm"):
        Pinned("threshold-update", {"weights": [0, 0, 0]}, labelling="single")
