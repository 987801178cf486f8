import pytest

import examgen


def test_the_courses_nine_formulas():
    lines = [line for line in examgen.derive("2-2-1").splitlines() if line.startswith("    Δw")]
    out = "ε (t − y₃) y₃ (1 − y₃)"
    expected = {f"Δw₃{j}": f"{out}{u}" for j, u in zip("₀₁₂", ("", " y₁", " y₂"), strict=True)}
    for k in "₁₂":
        for j, u in zip("₀₁₂", ("", " x₁", " x₂"), strict=True):
            expected[f"Δw{k}{j}"] = f"{out} w₃{k} y{k} (1 − y{k}){u}"
    assert {line.split()[0]: line.split(" = ")[-1] for line in lines} == expected


def test_softmax_with_cross_entropy_leaves_the_plain_difference():
    assert "δ₅ = t₅ − y₅\n" in examgen.derive("2-2-3", ["relu", "softmax"], "cross-entropy")


@pytest.mark.parametrize("numbering", ["course", "layered"])
def test_indices_stay_unambiguous_past_nine(numbering):
    text = examgen.derive("11-11-2", numbering=numbering)
    names = [line.split(" = ")[0] for line in text.splitlines() if line.startswith("    Δw")]
    assert len(set(names)) == len(names) == 12 * 11 + 12 * 2


@pytest.mark.parametrize("topology", ["33-1", "1-" * 9 + "1", "32-32-32", "9" * 5000 + "-1"])
def test_a_network_past_the_limits_is_refused(topology):
    with pytest.raises(examgen.InputError, match="too large"):
        examgen.derive(topology)


def test_latex_and_pdf():
    assert r"\end{document}" in examgen.derive("2-1", format="latex")
    assert examgen.derive("2-1", format="pdf").startswith(b"%PDF")
