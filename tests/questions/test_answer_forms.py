"""Answers that are no plain number or formula, and names typed as the sheet prints them."""

import math
from statistics import NormalDist

import pytest
from support.paper import paper, papers

import examgen


def verdicts(letters, step, answers, before=None, **more):
    steps = (before or {}) | {"q": step}
    sheet = paper("calculation", letters=letters, steps=steps, ask="q", **more)
    assert sheet.verdicts(sheet.answers) == {"q": "correct"}
    return {typed: sheet.verdicts({"q": typed})["q"] for typed in answers}


def judged(letters, step, right, wrong=(), unreadable=(), **more):
    expected = dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "wrong")
    expected |= dict.fromkeys(unreadable, "unreadable")
    assert verdicts(letters, step, expected, **more) == expected


WHOLE = dict.fromkeys("nd", "whole")


def test_a_shape_is_read_in_every_usual_way():
    right = ["n × 2d", "n x 2d", "nx2d", "(n, 2*d)", "[n,d+d]", r"W \in \mathbb{R}^{n \times 2d}"]
    wrong = ["2d × n", "2nd", "n × 2d × 1", "n × d", "0"]
    judged(WHOLE, {"formula": "[n, 2 * d]", "answer": "shape"}, right, wrong, ["n × q", "×"])
    right, wrong = ["3,1,4", "(3, 1, 4)", "3*1*4", "3X1X4"], ["3,4", "12", "0"]
    judged({}, {"formula": [3, 1, 4], "answer": "shape"}, right, wrong)
    judged({}, {"formula": 0, "answer": "shape"}, ["0"], ["(3, 1)"])


def test_a_drawn_shape_must_be_worked_out():
    steps = {"m": "n - 2", "q": {"formula": "[m, m, 8]", "answer": "shape"}}
    for sheet in papers("calculation", 3, draw={"n": [12, 28, 32]}, steps=steps, ask="q"):
        m = int(sheet.given["n"]) - 2
        assert not sheet.lost({"q": f"{m} x {m} x 8"})
        assert sheet.lost({"q": "m x m x 8"}) == sheet.lost({"q": f"{m + 2}x{m}x8"}) == {"q"}


def test_an_order_of_growth_ignores_only_factors_and_smaller_terms():
    right = [
        "O(n^2 d + n d^2)",
        r"\mathcal{O}(nd(n+d))",
        "Θ(n d max(n, d))",
        "4nd^2 + 2c n^2 d + n",
    ]
    wrong = ["O(n^2 d)", "O(n^2 d^2)", "O((n+d)^3)", "O(nd(n+d) log n)", "O(2^n)", "-nd(n+d)"]
    step = {"formula": "n^2 * d + n * d^2", "answer": "order"}
    judged(WHOLE | {"c": "positive"}, step, right, wrong)
    step = {"formula": "a*b*c + n + d", "answer": "order"}
    judged(dict.fromkeys("abcnd", "whole"), step, ["2abc + n + d"], ["ab + bc + ac + n + d"])
    step = {"formula": "n * log2(n)", "answer": "order"}
    judged(WHOLE, step, ["O(n log n)", "n ln(n^2) + n"], ["O(n)", "n log(n)^2", "n^1.1"])


def test_a_condition_must_have_the_same_boundary():
    letters = dict.fromkeys(("eta", "c"), "positive")
    right = [
        "eta < 2/c",
        "0 < η < 2/c",
        "c eta - 2 < 0",
        "eta > 0 and 2 > eta c",
        "|1 - eta c| < 1",
    ]
    wrong = ["eta < 1.999/c", "eta > 2/c", "eta < 2/c + 0.001", "0.01 < eta < 2/c", "1 <= 2"]
    step = {"formula": "eta < 2 / c", "answer": "condition"}
    judged(letters, step, right, wrong, ["eta <", "2/c"])
    step = {"formula": "n > 300 * d", "answer": "condition"}
    judged(WHOLE, step, ["n >= 300 d + 1"], ["n >= 300 d", "n > 301 d"])


def test_a_threshold_within_a_formula_must_be_the_same():
    step = {"formula": "where(z > 1, 1, z)", "variables": ["z"]}
    judged({}, step, ["min(z, 1)"], ["step(z - 1.001) + z step(1.001 - z)"])


def test_a_name_may_be_typed_as_it_is_printed():
    letters = {"A": "m x n", "mu": {"is": "n", "symbol": "E(x)"}}
    letters |= {"g": {"is": "m", "symbol": r"\nabla L(w(t-1))"}}
    right = ["A E(x) + ∇L(w(t-1))", r"AE[x] + \nabla L\left(w(t - 1)\right)", "A mu + g"]
    judged(letters, "A @ mu + g", right, ["A E(x)"], ["A E(x) + ∇L(w(t-2))"])
    letters = {"x": "number", "q0": {"is": "number", "symbol": "p(x)"}}
    judged(letters, "q0 * exp(x)", ["p(x) exp(x)", "exp(x)p(x)"], ["p(x)^2"])


def test_symbols_that_look_alike_go_by_their_names():
    letters = {"x": "number", "v": {"is": "n", "symbol": r"\mathbf{x}"}}
    judged(letters, "x * v", ["x v"], ["v"])


def test_a_symbol_may_place_its_index():
    letters = {"eta": {"is": "T", "symbol": r"\eta_{t-#}"}}
    right = ["sum_{k=1}^T k η_{t-k}", "sum_j j eta_j"]
    judged(letters, "sum(k * eta[k], k = 1:T)", right, ["sum_{k=1}^T k eta_{t-1}"], ["1 <= 2"])


def test_a_condition_with_options_ends_in_the_option(tmp_path):
    (tmp_path / "q.toml").write_text(
        "given.x = 2\nsteps.q = {formula = 'x > 1', options = ['0', '1']}"
    )
    assert "yes ⇒ q: 0" in " ".join(str(examgen.solve(tmp_path / "q.toml")).split())


def test_a_name_with_arguments_is_never_taken_for_a_product():
    letters = dict.fromkeys("rxy", "number")
    judged(letters, "r * x * y", ["r x y"], unreadable=["r(x, y) x y"])


def test_an_index_may_stand_above():
    letters = {"w": "L", "X": "L x n", "W": "L x n x n", "A": "n x n"}
    right = ["sum_k w^(k) x^(k)", r"\sum_{i=1}^L w^{(i)} x^{(i)}", "sum_k w^[k] X_k"]
    judged(letters, "sum(w[k] * X[k], k = 1:L)", right, ["sum_k x^(k)"])
    judged(letters, "sum(w^k, k = 1:3)", ["w + w^2 + w^3", "sum_{k=1}^3 w^k"])
    judged(letters, "sum(power(A, k), k = 1:2)", ["sum_{k=1}^2 A^(k)"])
    right = ["prod_l W^(l)", "prod_{l=1}^L W_l"]
    judged(letters, "prod(W[l], l = 1:L)", right, ["W^(1)", "W", "W_1^L", "sum_l W_l"])
    judged({"w": 2}, "w[1] * w[2]", ["w1 w2"], ["2 w1"])


def test_a_derivative_in_the_function_itself_may_name_the_function():
    step = {"formula": "gradient(y, z)", "variables": ["y"]}
    right = ["1 - y^2", "1 - y(z)^2", r"1 - \tanh^2(z)"]
    judged({"z": "number"}, step, right, ["y(z)"], ["1/cosh(z)^2"], before={"y": "tanh(z)"})
    judged({"z": "number"}, step, ["σ(z)(1 - σ(z))"], before={"y": "1 / (1 + exp(-z))"})


def test_copying_the_question_earns_nothing():
    letters, before = {"x": "n", "v": "n"}, {"s": "sum(x[i] * v[i], i = 1:n)"}
    more = {"before": before, "text": r"Rewrite $\formula{s}$."}
    step = {"formula": "s", "key": "x^T v", "variables": ["x", "v"]}
    with pytest.raises(examgen.InputError, match="without"):
        verdicts(letters, step, [], **more)
    judged(letters, step | {"without": "indices"}, ["v·x"], (), ["sum_i x_i v_i"], **more)


def test_a_key_builds_on_an_error_signal_of_either_sign():
    steps = {"z": "W @ x", "L": "sum(z^4)", "delta": "-gradient(L, z)"}
    steps["q"] = {"formula": "gradient(L, W)", "variables": ["delta", "x"]}
    sheet = paper("calculation", letters={"W": "m x n", "x": "n"}, steps=steps)
    assert sheet.answers["q"] == "-delta x^T"


def test_a_constant_derivative_keeps_its_box_for_a_formula():
    steps = {"f": "[x, y]", "q": {"formula": "trace(gradient(f, [x, y]))", "variables": ["x", "y"]}}
    part = paper("calculation", steps=steps).parts["q"]
    assert (part.kind, part.answer) == ("formula", "2")


def test_gelu_and_the_inverse_sines():
    steps = {"y": "gelu(x)", "d": "gradient(y, x)", "a": "acos(x)", "b": "asin(x)"}
    normal = NormalDist()
    for sheet in papers("calculation", 3, draw={"x": [-0.7, 0.3, 0.9]}, steps=steps):
        x = sheet.given["x"]
        expected = {"y": x * normal.cdf(x), "d": normal.cdf(x) + x * normal.pdf(x)}
        assert sheet.values == pytest.approx(expected | {"a": math.acos(x), "b": math.asin(x)})
        assert not sheet.lost({"a": f"arccos({x})", "b": f"asin({x})"})
    judged({"a": "number", "x": "number"}, "a * cos(x)", ["acos(x)"], ["arccos(x)"])


ORTHOGONAL = {
    "free": "A",
    "accept": ["P == identity(2)", "abs(A[1, 2]) > 0"],
    "steps": {"A": [[0, 1], [1, 0]], "P": "A @ A.T"},
}


@pytest.mark.parametrize(
    ("entries", "points"),
    [
        ("0.7071 -0.7071 0.7071 0.7071", 10),
        ("3/5 4/5 4/5 -3/5", 10),
        ("1 0 0 1", 0),
        ("1 1 1 -1", 0),
    ],
)
def test_any_free_values_that_work_are_right(entries, points):
    sheet = paper("calculation", **ORTHOGONAL)
    assert [*sheet.parts] == ["A_1_1", "A_1_2", "A_2_1", "A_2_2"]
    assert sheet.sheet(dict(zip(sheet.parts, entries.split(), strict=True))).points == points


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"accept": []}, "go together"),
        ({"free": "B"}, 'no step "B"'),
        ({"accept": "A[1, 2] > 0"}, "depends on A_1_1"),
        ({"accept": "P == 2 * identity(2)"}, "are accepted"),
        ({"text": r"$\var{A}$"}, "shows the example"),
    ],
)
def test_a_slip_in_free_steps_is_named(change, words):
    with pytest.raises(examgen.InputError, match=words):
        paper("calculation", **ORTHOGONAL | change)


def test_a_formula_may_be_given_case_by_case():
    right = [
        "z if z > 0 else 0.1z",
        "q = 0,1 z if z <= 0, z otherwise",
        "z, for z > 0; z/10, for z <= 0",
        "z (1 if z > 0, else 0.1)",
        "z if z > 1 else (z if z > 0 else z/10)",
        r"\begin{cases} z, & \text{if } z > 0 \\ 0.1 z & \text{otherwise} \end{cases}",
        r"q = \begin{cases} z & z > 0 \\ 0.1 z & z \le 0 \end{cases}",
    ]
    wrong = ["z if z < 0 else 0.1z", "z if z > 0.01 else 0.1z", "z if z > 0 else 0"]
    unreadable = ["z if z > 0", "z if z else 0", "z else 0", "z if (z if z > 0 else 1) > 0 else 0"]
    judged({"z": "number"}, "leaky_relu(z, 0.1)", right, wrong, unreadable)
    judged({}, {"formula": "leaky_relu(z, 0.1)", "variables": ["z"]}, right, wrong, unreadable)
    judged({"A": "n x n"}, "relu(A)", ["A if A > 0 else 0"], ["A if A < 0 else 0"])


def test_a_probability_lies_between_0_and_1():
    letters = dict.fromkeys("gp", "probability")
    right = ["2 if g > 1/(8(1-p)) else 3 - 8g(1-p)"]
    wrong = ["2 if g > 1/(9(1-p)) else 3 - 8g(1-p)", "2", "3 - 8g(1-p)"]
    judged(letters, "max(2, 3 - 8*g*(1-p))", right, wrong)
    judged(letters, {"formula": "p > 0.75", "answer": "condition"}, ["3/4 < p < 1"], ["p > 0.76"])


def test_a_size_may_be_even_and_an_index_a_multiple():
    right = ["sum_i (-1)^i x_i", "sum_{i=1}^{n/2} (x_{2i} - x_{2i-1})"]
    wrong = ["sum_{i=1}^{n/2} x_{2i}", "sum_{i=1}^{n/2} (x_{2i} - x_i)"]
    for letters in ({"n": "even", "x": "n"}, {"x": "n", "n": "even"}):
        judged(letters, "sum((-1)^(n-i) * x[i], i = 1:n)", right, wrong)
    judged({"W": "3 x n", "i": "index n"}, "W[2, i]", ["W_{2i}"], ["W_{1i}"])
    judged({"c": 4, "j": "index 3"}, "c[j]", ["c_j"], ["c_4"])


def test_a_row_may_stay_a_row():
    right = ["sum_i |y_i - X_i w|", "sum_i |y_i - x_i^T w|"]
    letters = {"X": "n x d", "y": "n", "w": "d"}
    judged(letters, "norm(y - X @ w, 1)", right, ["sum_i |y_i + X_i w|"])


def test_an_equation_in_brackets_is_1_or_0():
    letters = {"x": "n", "i": "index n", "k": "index n", "y": "binary", "c": "number"}
    right = ["[k=i] x_k + [y=1]", "q = 1[i == k] x_i + [y != 0]", "x_i + y if i = k else y"]
    wrong = ["[k=i] x_k + [y=0]", "[k ≠ i] x_k + y"]
    judged(letters, "(i == k) * x[i] + y", right, wrong, ["[c = 1] x_i"])


def test_other_formulas_may_be_right_too():
    step = {"formula": "N / (2 * ln(N))", "also": ["0.138 * N", "N / (4 * ln(N))"]}
    judged({"N": "whole"}, step, ["0.138N", "N/(4 ln N)", "N/ln(N^2)"], ["N", "N/ln(N)"])
    with pytest.raises(examgen.InputError, match=r"also.*no letter"):
        verdicts({"N": "whole"}, {"formula": "N", "also": "M"}, [])


def test_steps_beside_vectors_keep_their_symbols_and_shapes():
    letters = {"W": "m x n", "x": "n", "t": "m", "i": "index m", "j": "index n"}
    before = {
        "h": "W @ x",
        "hi": {"formula": "h[i]", "symbol": "h_i"},
        "size": {"formula": "[m]", "answer": "shape"},
        "best": {"formula": "x @ x", "symbol": "c^*"},
        "L": "t @ h",
    }
    judged(letters, "gradient(h[i], x[j])", ["W_ij"], ["h_i"], before=before)
    judged(letters, "gradient(L, W[i])", ["t_i x"], ["t_i W_i"], before=before)
    judged(letters, {"formula": 0, "answer": "formula"}, ["0"], ["m"], before=before)
    judged(letters, "2 * best", ["2 c^*", "2c^{*}"], before=before)
    judged(letters, {"formula": "[m, n]", "answer": "shape"}, ["m x n"], ["n x m"], before=before)


GAN = {
    "f": "g * z",
    "L": "-ln(sigmoid(d)) - ln(1 - sigmoid(d * f))",
    "dd": "gradient(L, d)",
    "new_d": "d - dd",
    "J": "ln(1 - sigmoid(new_d * f))",
    "dg": "gradient(J, g)",
}


def test_a_gradient_passes_through_another_networks_update_only_if_told():
    def sigmoid(x):
        return 1 / (1 + math.exp(-x))

    def new_d(g):
        return 0.5 + 1 - sigmoid(0.5) - sigmoid(0.5 * g * 0.7) * g * 0.7

    def loss(g, updated_at):
        return math.log(1 - sigmoid(new_d(updated_at) * g * 0.7))

    given, h = {"g": 2, "z": 0.7, "d": 0.5}, 1e-6
    with pytest.raises(examgen.InputError, match="Give new_d `constant = true`"):
        paper("calculation", given=given, steps=GAN)
    for constant, moved in ((True, 0), (False, h)):
        steps = GAN | {"new_d": {"formula": "d - dd", "constant": constant}}
        sheet = paper("calculation", given=given, steps=steps, ask="dg")
        slope = (loss(2 + h, 2 + moved) - loss(2 - h, 2 - moved)) / (2 * h)
        assert sheet.parts["dg"].value == pytest.approx(slope)


def test_networks_that_take_turns_are_held_fixed_in_every_round():
    def steps(**more):
        turns = {"L": "d * g", "d": {"formula": "d + gradient(L, d) / 2", **more}}
        turns |= {"J": "d * g", "g": {"formula": "g - gradient(J, g) / 2", **more}}
        return {"turns": {"repeat": 2, **turns}}

    given = {"d": 1, "g": 3}
    with pytest.raises(examgen.InputError, match="Give d `constant"):
        paper("calculation", given=given, steps=steps())
    sheet = paper("calculation", given=given, steps=steps(constant=True), ask=["d", "g"])
    assert [part.value for part in sheet.parts.values()] == [2.5, 1.75, 3.375, 0.0625]


def test_boxes_keep_the_order_of_the_steps_and_the_sheet_says_what_it_means(tmp_path):
    exam = tmp_path / "exam.toml"
    exam.write_text("""
        [[problem]]
        type = "calculation"
        text = "Go."
        given.A = [[3, 1], [1, 2]]
        free = "w"
        accept = "w > u[1]"
        [problem.steps]
        u = "eigenvectors(A)[1]"
        w = 2
        big = { formula = "u[1] > u[2]", question = "Does the first entry lead?" }
    """)
    built = examgen.build(exam, variants=1, pdf="none", out=tmp_path / "out")
    assert [p.name for p in built.key.variants[0].problems[0].parts] == ["u_1", "u_2", "w", "big"]
    text = str(examgen.solve(exam))
    for words in ("positive first entry", "w: Any values", "Does the first entry lead?"):
        assert words in text


def test_a_set_has_all_its_members_in_any_order():
    step = {"formula": "[0, sqrt(2), -1/2]", "answer": "set"}
    right = ["0, √2, -1/2", "{1,4142; -0,5; 0}", r"w = \{-0.5, 0, \sqrt{2}\}", "w=0,w=-.5 and w=√2"]
    wrong = ["0, √2", "0, √2, -1/2, 1", "0, 1.43, -0.5", "0, 0, 0", "1/0, √2, -1/2"]
    judged({}, step, right, wrong, ["0, , 1", "{}", "0, 1.41, -0.5"])
    judged({}, {"formula": "[0, 1, 2]", "answer": "set"}, ["2,1,0"], ["1,2", "0"])
    step = {"formula": "[a, -a]", "answer": "set"}
    judged({"a": "number"}, step, ["-a, a"], ["a", "a, -2a"])
    step = {"formula": "[x1 < -0.5, x1 > 0.5, x2 > 0.5]", "answer": "set"}
    right = ["x2 > 1/2, x1 < -0.5, 0.5 < x_1"]
    wrong = [
        "x1 < -0.5, x1 > 0.5",
        "x1 < -0.5, x1 > 0.5, x2 < 0.5",
        "x1 < -0.5, x1 > 0.5, x2 > 0.6",
    ]
    judged(dict.fromkeys(("x1", "x2"), "number"), step, right, wrong)


def test_a_drawn_set_must_be_worked_out():
    steps = {"r": "sqrt(c)", "q": {"formula": "[r, -r]", "answer": "set"}}
    for sheet in papers("calculation", 3, draw={"c": [2, 3, 5, 7]}, steps=steps, ask="q"):
        root = math.sqrt(sheet.given["c"])
        assert not sheet.lost({"q": f"{-root:.4f}, {root:.4f}"})
        assert sheet.lost({"q": "r, -r"}) == sheet.lost({"q": f"{root:.4f}"}) == {"q"}


def test_a_far_constant_is_met_exactly():
    right, wrong = ["[i = 1031]", "[1030 < i < 1032]"], ["0", "[i = 1030]", "[i >= 1031]"]
    for letters in ({"i": "whole"}, {"i": "odd"}, {"n": "whole", "i": "index n"}):
        judged(letters, "i == 1031", right, wrong)
    judged(WHOLE, "n == 700 and d == 900", ["[d = 900][n = 700]"], ["0"])
    judged(WHOLE, "min(n, 50000)", ["n if n < 50000 else 50000"], ["n", "min(n, 50001)"])
    judged({"i": "whole", "x": "n"}, "x * (i == 1031)", ["[i = 1031] x"], ["0"])
    judged({"V": "whole", "k": "index V"}, "onehot(k, V)", ["e_k"], ["e_1"], ["e_1031"])


@pytest.mark.parametrize("h", ["max(z, 0)", "max(0, z)", "relu(z)", "-min(-z, 0)"])
def test_either_side_may_own_a_tie(h):
    step = {"formula": "gradient(h, z)", "variables": ["z"]}
    judged({"z": "number"}, step, ["1{z > 0}", "1{z >= 0}"], ["1{z > 0.001}"], before={"h": h})


def test_conditions_are_joined_by_words_and_commas():
    letters = dict.fromkeys(("z1", "z2", "delta1"), "number")
    right = [
        "δ1 if z1 > z2 and z1 > 0, else 0",
        "0 if z1 < z2 or z1 < 0 else δ1",
        "δ1 1{z1 > z2, z1 > 0}",
        r"\delta_1 \mathbb{1}\{z_1 \ge z_2, z_1 > 0\}",
        "δ1 ((z1 > z2) and (z1 > 0))",
    ]
    wrong = ["δ1 if z1 > z2 or z1 > 0, else 0", "δ1 1{z1 > z2, z2 > 0}"]
    before = {"L": "delta1 * max(z1, z2, 0)"}
    judged(letters, "gradient(L, z1)", right, wrong, ["δ1 (z1 > z2 and z1)"], before=before)


@pytest.mark.parametrize("index", [{}, {"i": "index N"}])
def test_a_bare_sum_sign_reaches_over_its_term(index):
    letters = {"x": "N", "y": "N", "w": "number", "alpha": "positive"} | index
    loss = "sum((y - x * w)^2) / 2"
    right = [f"1/2 {sign} (y_i - x_i w)^2" for sign in ("Σ", "sum", r"\sum")]
    wrong = ["1/2 (Σ (y_i - x_i w))^2", "1/2 Σ (y_i + x_i w)^2"]
    judged(letters, loss, [*right, "1/2 Σ (y - x w)^2"], wrong)
    starts = ("", "w ← ", "w := ", "w <- ", r"w \leftarrow ")
    right = [f"{start}w + α Σ (y_i - x_i w) x_i" for start in starts]
    judged(letters, "w - alpha * gradient(E, w)", right, before={"E": loss})


def test_a_derivative_with_a_superscript_is_typed_as_printed():
    letters = {
        name: {"is": "number", "symbol": rf"\frac{{\partial {of}}}{{\partial U^c}}"}
        for name, of in (("A", "c_t"), ("B", "c_{t-1}"))
    }
    right = [
        "∂c_t/∂U^c + 2 ∂c_{t-1}/∂U^c",
        r"\frac{\partial c_t}{\partial U^{c}} + 2 \frac{\partial c_{t-1}}{\partial U^c}",
    ]
    judged(letters, "A + 2 * B", right, ["∂c_t/∂U^c"])


def test_a_one_hot_vector_is_answered_in_numbers():
    sheet = paper("calculation", given={"a": [2.3, 2.7, 1.9]}, steps={"q": "onehot(argmax(a), 3)"})
    assert not sheet.lost({"q_1": "0", "q_2": "1", "q_3": "0"})
    assert sheet.lost({"q_1": "1", "q_2": "1", "q_3": "0"}) == {"q_1"}


def test_a_shape_in_numbers_is_worked_out():
    step = {"formula": "[floor((28 - 3) / 2) + 1, 6]", "answer": "shape"}
    assert paper("calculation", steps={"q": step}).answers == {"q": "13 × 6"}


@pytest.mark.parametrize(
    ("letters", "formula", "cause"),
    [({"x": "m + d - 1"}, "2 * x", "can only add"), ({"V": "whole"}, "onehot(1031, V)", "far")],
)
def test_a_size_that_cannot_be_sampled_is_explained(letters, formula, cause):
    with pytest.raises(examgen.InputError, match=cause):
        paper("calculation", letters=letters, steps={"q": formula})


def test_a_large_count_must_be_exact():
    sheet = paper("calculation", steps={"q": "2^40"})
    typed = (2**40, 2**40 - 1, 2**40 + 1)
    assert [not sheet.lost({"q": str(count)}) for count in typed] == [True, False, False]
