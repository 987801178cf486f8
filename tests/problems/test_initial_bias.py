from support.pinned import Pinned


def test_the_boundary_passes_through_the_centroid():
    given = {"inputs": [[1, 2], [3, 8], [5, 2]], "weights": [0.5, -0.2]}
    sheet = Pinned("initial-bias", given)
    assert sheet.values(*sheet.parts) == [3, 4, -0.7]
    assert sheet.mark(bias_1=0.7)[0].mistakes == ["bias-sign"]


def test_centred_inputs_need_no_bias():
    given = {"inputs": [[-2, 1, 3], [2, -1, -3]], "weights": [[1, 2, 3]] * 3}
    assert Pinned("initial-bias", given).answers("bias_1", "bias_3") == ["0.0000"] * 2
