"""Answers as students type them, each with the verdict that it deserves."""

import pytest
from support.paper import paper

RIDGE = {"X": "N x d", "y": "N", "lambda": "positive"}
COUNTS = {"m": "whole", "n": "whole"}
RATE = {"eta": "positive", "c": "positive"}


def form(formula, answer):
    return {"formula": formula, "answer": answer}


def case(letters, step, right=(), wrong=(), unreadable=()):
    verdicts = {"correct": right, "wrong": wrong, "unreadable": unreadable}
    expected = {typed: verdict for verdict, answers in verdicts.items() for typed in answers}
    return pytest.param(letters, step, expected, id=next(iter(expected)))


AGREEING_IN_PART = [
    case({"x": "number"}, "ln(abs(x))", ["ln(x^2)/2"], ["ln x", "ln(-x)"]),
    case({"z": "number"}, "relu(z)", ["√z^2 if z>0 else 0"], ["z if z>0 else ln z", "exp(ln z)"]),
    case(
        {"z": "number"},
        "where(z > 0, sqrt(z), 0)",
        ["sqrt(z) if z>0 else 0", "sqrt(relu(z))"],
        ["sqrt(z)", "sqrt(z) if z>0 else 1", "sqrt(|z|)"],
    ),
    case(dict.fromkeys("abw", "number"), "ln(a/b) + abs(w)", ["ln a - ln b + |w|"]),
    case({"x": "n"}, "mean(x)", ["1/n Σx_i"], ["(x_1+x_2+x_3+x_4)/4", "sum_{i=1}^4 x_i/n"]),
    case({"W": "m x n"}, "min(m, n)", ["m if m<n else n"], ["m", "n"]),
    case(
        {"W": "m x n"},
        "sum(W^2)",
        [r"\|W\|^2_F", "sum_ij W_ij^2"],
        ["sum_{i=1}^n sum_{j=1}^m W_ij^2", "sum_{i=1}^n sum_{j=1}^n W_ij^2"],
    ),
    case(
        {"W": "m x n", "d": "m", "j": "index n"},
        "sum(W[i, j] * d[i], i = 1:m)",
        ["sum_i W(i,j) d(i)", "sum_i W[i][j] d[i]", "sum(W[i,j]*d[i], i=1:m)"],
        ["sum_{i=1}^n W_ij d_i"],
    ),
    case({"N": "whole"}, "ceil(N / 128)", ["(N+127)//128"], ["N//128+1", "1"]),
    case({"X": "N x d"}, "ceil(N / 32)", ["(N+31)//32"], ["N//32+1", "1"]),
]
TWO_MEANINGS = [
    case(RATE, "eta / (2 * c)", ["eta/(2c)"], ["eta/3c", "eta/2*c"], ["eta/2c"]),
    case(RATE, "eta * c / 2", ["eta/2c", "1/2c eta"]),
    case(RATE, "ln(eta / c)", [], ["ln(eta)/c"], ["ln eta/c"]),
    case(RATE, "sqrt(2 * c)", ["(2c)^(1/2)"], ["√3c"], ["√2c", "(2c)^1/2"]),
    case({"n": "whole"}, "1000 * 4^n", ["1000*2^(2n)"], [], ["1000*2^2n", "1,000*4^n"]),
    case({"w": "n"}, "w / norm(w)", ["w/norm(w,2)"], ["w/norm(w,1)"], ["w/|w|", "w/norm(w,3)"]),
    case({"w": "n"}, "2 * norm(w)", ["2||w||"], [], ["||w||2"]),
    case({"W": "n x n", "T": "whole"}, "power(W, T)", ["W^(T)"], ["W"], ["W^T"]),
    case({"w": "number", "T": "whole"}, "w^T", ["w^T", "wᵀ"], ["w"], ["w'"]),
    case({"x": "number"}, "x / 2", [r"\frac12 x"], [], [r"1\frac12 x"]),
    case({}, form("[0.5, 2]", "set"), ["0,5; 2"], ["0,7, 2"], ["0,5, 2", "0,5 and 2"]),
    case({}, "1 / (2 * pi)", ["1/(2π)"], ["1/2*π"], ["1/2π", "ln 1/2", "0·1592"]),
    case({}, "3 * 1024 + 10", ["3,082", "3*1024+10"], [], ["3*1,024+10"]),
]
SPELLINGS = [
    case({"w": "n", "x": "n"}, "w * x", ["w*x"], ["dot(w,x)"]),
    case({"w": "n", "x": "n"}, "w @ x", ["<w,x>", r"\langle w,x\rangle"], [], ["(w,x)"]),
    case(
        RIDGE,
        "inverse(X.T @ X + lambda * identity(d)) @ X.T @ y",
        [
            r"w^* = (X^\top X+\lambda\mathbf{I})^{-1}X^{\mathrm T}\vec y.",
            r"w_{t+1} = (X^TX+λI_{d\times d})^{-1}X^Ty;",
            "∇_w L = (X´X+λI_d)^-1X´y",
        ],
        ["(X^TX+λI_N)^-1X^Ty"],
        ["(X^TX+λId)^-1X^Ty", "y *= X", "y -= X"],
    ),
    case(RIDGE, "X.T @ y / (2 * N)", ["1/(2N) X^Ty", "1/(2N) sum_i y_i X_i"], [], ["X^T/(2N) y"]),
    case({"x": "n"}, "x @ x", ["sum_i x^2_i", "sum(x_i^2, i=1..n)"]),
    case({"p": "n"}, "sum(p[i] * exp(i), i = 1:n)", ["sum_k exp(k) p(k)"]),
    case({"X": "m x n"}, "softmax(X)", ["torch.softmax(X, dim=-1)"], [], ["softmax(X, dim=0)"]),
    case({"z": "K", "i": "index K"}, "exp(z[i]) / sum(exp(z))", ["softmax(z_i)"], ["σ(z_i)"]),
    case({"e1": "number"}, "e1^2 / 2", ["0.5e1^2", "5e-1 e1^2"]),
    case(
        {"z": "number"},
        "where(z > 0, 1, 0.1)",
        ["0,1(z<=0)+(z>0)", "10^-1(z ⩽ 0)+1(z>0)", r"0.1+0.9[z \gt 0]"],
    ),
    case(
        RATE,
        form("eta < 2 / c", "condition"),
        ["eta ∈ (0, 2/c)", r"\eta \in (-\infty; \frac{2}{c})", "(eta>0) AND (eta<2/c)."],
        ["eta ∈ (0, 1/c)", "eta>0 or eta<2/c"],
        ["(0, 2/c)"],
    ),
    case({"n": "whole"}, form("n < 9", "condition"), ["n ∈ [1, 8]"], ["n ∈ [1, 8)", "n ∈ (1, 9)"]),
    case(
        {"w": "number"},
        form("abs(w) > 1", "condition"),
        ["w>1 or w<-1", "w <- 1 or w>1"],
        ["w>1 or w<-2", "w>1 and w<-1"],
        ["w<-1, w>1"],
    ),
    case(
        {},
        form("[-1, 0, 1]", "set"),
        ["{0, ±1}", "0, +-1", r"x \in \{0, \pm 1\}", "x = 0 ∨ x = 1 ∨ x = -1", "-1;0;1;"],
        ["±1"],
        ["0, ±1±0"],
    ),
]
LOST_BRACKETS = [
    case({"beta": "positive"}, "2 * ln(beta)", ["ln ß²"], ["(ln ß)²"]),
    case(RATE, "sqrt(eta + c)", [], ["√eta*c"], ["√eta+c"]),
    case({"n": "whole"}, "sqrt(2 / n)", ["√2/√n"], ["√3/n"], ["√2/n", "sqrt 2/n"]),
    case({"n": "whole"}, "2^(n - 1)", ["2^n/2"], ["2^n - 1", "2^n-2"], ["2^n-1"]),
    case({"z": "number"}, "sigmoid(z)", [], ["1/1+e^z"], ["1/1+e^-z"]),
    case({"z": "number"}, "tanh(z)^2", [], ["tanh(z^2)"], ["tanh z^2", "tanh2(z)", "tanh(z)2"]),
    case({"n": "whole"}, "floor(n / 3)", [], ["(n/3)"], ["[n/3]"]),
    case(RATE, "log2(c)", ["log2 c", "log(c, 2)"], ["ln c", "log(2, c)"], ["log c", "log2c"]),
    case(
        {"x": "n"},
        "x @ x / (2 * n)",
        ["1/(2n) ||x||^2"],
        ["1/3n ||x||^2"],
        ["1/2n ||x||^2", "1/2n |x|^2", "1/2nΣx_i²", "1/2n x^T x"],
    ),
    case(RATE, "exp(-eta) / (1 + c)", ["1/(1+c) e^(-eta)", "1/(1+c) exp(-eta)"]),
]
ROUNDED = [
    case({"n": "whole"}, "n / 3", [], ["0.3n", "0.34n", "0.333n+1"], ["0.333n", "0,33 n"]),
    case({"x": "n"}, "2 * x / 3", [], ["0.65x"], ["0.66x", "0.67x"]),
    case(RATE, "0.138 * c", ["0.1380c"], ["0.137c", "0.139c"], ["0.14c"]),
    case(RATE, form("eta < 2 / 3", "condition"), [], ["eta<0.65", "eta>0.67"], ["eta<0.67"]),
    case({}, form("[1/3, 2]", "set"), ["0.3333, 2"], ["0.33", "0.33, 3"], ["0.33, 2"]),
]
ARRAYS = [
    case(
        {"W": "m x n", "d": "m", "z": "n"},
        "(W.T @ d) * z",
        ["z * W.T @ d", "z·W.t()·d", "(W^T d) o z", "np.multiply(z, np.matmul(W.T, d))"],
        ["z * W @ d"],
    ),
    case({"A": "n x n", "B": "n x n"}, "A * B", ["A.*B"], ["AB", "A@B"], ["A*B"]),
    case({"A": "n x n"}, "A * A", ["A.^2"], ["AA"], ["A**2"]),
    case({"y": "n"}, "diag(y) - outer(y, y)", ["diag(y)(I-1y^T)"], ["diag(y)(I-y1^T)"]),
    case(
        {"w": "n", "x": "n"},
        "(w @ x)^2",
        ["w.T.dot(x)**2", "pow(np.dot(w, x), 2)", "(sum_i wi*xi)^2", "(Σwixi)^2", "(w+0).dot(x)^2"],
        ["w.dot(x**2)", "Σ wi xi^2"],
        ["(sum_{i=0}^{n-1} w_i x_i)^2", "w[0] x[0]", "(sum_i w x)^2", "w.dot(x", ".dot(x)"],
    ),
    case(
        {"y": "K", "i": "index K", "j": "index K"},
        "y[i] * ((i == j) - y[j])",
        ["yi(δij-yj)", "i=j: y_i(1-y_i), i≠j: -yiyj", "i == j ? yi(1-yi) : -yi*yj"],
        ["yi(1-yj)"],
    ),
    case({"A": "n x n", "i": "index n"}, "A @ inverse(A + identity(n))", ["Ainv(A+I)"]),
    case({"p": "shares n"}, "-sum(p * ln(p))", ["-Σ pk ln pk"], [], ["-Σ pi ln(pi)"]),
]
CASES = [
    case({"z": "number"}, "max(-1, min(1, z))", ["clip(z, -1, 1)"], ["clip(z, 0, 1)"]),
    case(
        {"z": "number"},
        "where(z > 0.5, z, 0)",
        [
            "z>0.5 ? z : 0",
            "if z>0.5 then z else 0",
            "if (z <= 0.5): 0 else: z",
            "f(z) = {z, z>0,5; 0, otherwise",
            "{z, z>0.5; 0, z<0.5}",
            "np.where(z>0.5, z, 0)",
            "z if z>0.5 and 0 if z=<0.5",
        ],
        ["z>0.5 ? 0 : z", "z, z>0.5; 1, z<0.5", "np.maximum(z, 0.5)"],
        ["z if z>0.5", "z if z>0.5, 0 if z<0", "z, z>0.5; 1, z>0.5", "z>0.5 ? z", "z, z>0.5, 0"],
    ),
]
FORMS = [
    case(COUNTS, form("[m, n / m]", "shape"), ["(m, n/m)"], ["(m, m//n)"], ["(m, n//m)"]),
    case(COUNTS, "9 * m * n", ["3x3 x m x n"], ["3 x m x n"]),
    case(RATE, "eta * c", [], [], ["eta x c"]),
    case(COUNTS, form("[2, m * n]", "shape"), ["(2, m×n)", "2 x (m x n)", "2 x m*n"], ["2xmxn"]),
    case(COUNTS, form("[2, m, n]", "shape"), ["2xmxn", "2*m*n"], ["(2, m×n)"]),
    case(COUNTS, form("[n, 1]", "shape"), ["n x 1"], ["1 x n"], ["n", "(n,)"]),
    case(COUNTS, form("[n]", "shape"), ["(n,)"], ["m x 1"], ["n x 1"]),
    case({}, form("[-2, 2]", "set"), ["x_{1,2} = ±2", "x1/2 = ±2"], [], ["[-2, 2)"]),
    case(
        {"w": "number"},
        form("abs(w) > 1", "condition"),
        ["w ∈ (-∞, -1) ∪ (1, ∞)", "w in ]-inf, -1[ U ]1, inf["],
        ["w ∈ ]-1, 1[", "w ∈ (-∞, ∞)"],
        ["1", "w = 1"],
    ),
]
NEAR_MISSES = [
    case(
        RATE,
        form("eta < 2 / c", "condition"),
        ["0 <= eta < 2/c", r"\eta \in \left(0, \frac{2}{c}\right)", "|1 - eta c| < 1"],
        ["eta >= 2/c", "eta <= 1/c"],
        ["0 < η ≤ 2/c", "c eta <= 2", "eta ∈ (0, 2/c]", "|1 - eta c| <= 1"],
    ),
    case(
        {"w": "number"},
        form("abs(w) <= 1", "condition"),
        ["w^2 <= 1", "-1 ≤ w ≤ 1", "w ∈ [-1, 1]", "-1 <= w < 0 or 0 <= w <= 1"],
        ["|w| > 1"],
        ["|w| < 1", "-1 < w <= 1", "-1 <= w < 1", "-1 <= w < 0 or 0 < w <= 1"],
    ),
    case({"w": "number"}, form("w > 0", "condition"), ["0 < 2w"], ["w < 0"], ["w >= 0"]),
    case({"w": "number"}, form("w > 0", "condition") | {"also": ["w >= 0"]}, ["w ≥ 0", "w>0"]),
    case(
        {"x": "number", "a": "probability"},
        "where(x > 0, 1, a)",
        ["1 for x ≥ 0 and a for x < 0", "1 für x>0 und a für x<0", "1 if x>0 and x>-1 else a"],
    ),
]
TRIED = [*NEAR_MISSES, *AGREEING_IN_PART, *TWO_MEANINGS, *SPELLINGS, *LOST_BRACKETS, *ROUNDED]


@pytest.mark.parametrize(("letters", "step", "expected"), TRIED + ARRAYS + CASES + FORMS)
def test_verdicts(letters, step, expected):
    sheet = paper("calculation", letters=letters, steps={"q": step}, ask="q")
    assert not sheet.lost(sheet.answers)
    found = {typed: sheet.verdicts({"q": typed})["q"] for typed in expected}
    assert {typed: v.replace("partial", "wrong") for typed, v in found.items()} == expected


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("sigmoid(z) * (1 - sigmoid(z))", "-e^(-z)/(1+e^(-z))^2", "partial"),
        ("2 * z", "-2z", "partial"),
        ("-z", "z", "wrong"),
    ],
)
def test_a_lost_sign_is_partly_right_in_one_letter_too(key, typed, verdict):
    sheet = paper("calculation", letters={"z": "number"}, steps={"q": key})
    assert sheet.verdicts({"q": typed})["q"] == verdict


@pytest.mark.parametrize(
    "typed",
    [
        "sum_k (yhat_k-y_k) w^[2]_k1 x1 if z^[1]_1 > 0 else 0",
        r"\sum_k (\hat y_k-y_k)w^{[2]}_{k1}\mathbf{1}_{z^{[1]}_1>0}x_1",
        r"(\hat{y_1}-y_1)(w2_11-w2_21) I(z^[1]_1>0) x1.",
        "(y1_hat-y1)(w2_11-w2_21) np.sign(a1_1) x1",
    ],
)
def test_a_hidden_weights_gradient_in_layers(typed):
    network = {"topologies": ["2-2-2"], "hidden": ["relu"], "output": ["softmax"]}
    options = {"loss": "cross-entropy", "quantity": "gradient", "given": {"hidden_weight": [1, 1]}}
    sheet = paper("update-formula", {"notation": "deep-learning"}, **network, **options)
    assert not sheet.lost({"dw_hidden": typed})
    assert sheet.lost({"dw_hidden": typed.replace("x1", "x2").replace("x_1", "x_2")})
