"""A sample's Lipschitz constant against a network's bound."""

import itertools
import math

CASES = [
    {},
    {"decimals": 3},
    {"activation": "tanh", "samples": 4, "inputs": 3, "neurons": 3},
    {"activation": "relu", "inputs": 1, "neurons": 1},
    {"ask": ["ratio", "sample_constant", "norm", "bound", "verdict"]},
]


def mistakes(options):
    found = ["no-root", "bias-in-norm", "smallest-ratio", "inverted-ratio", "signed-weights"]
    return found + ["no-slope"] * ("activation" not in options)


def solve(given, options, line, mistake=None):
    def length(vector):
        squares = sum(entry**2 for entry in vector)
        return squares if mistake == "no-root" else math.sqrt(squares)

    x, t, ratios = given["inputs"], given["targets"], []
    for i, j in itertools.combinations(range(len(x)), 2):
        rise, run = abs(t[i] - t[j]), length([a - b for a, b in zip(x[i], x[j], strict=True)])
        ratio = run / rise if mistake == "inverted-ratio" else rise / run
        ratios.append(line(f"ratio_{i + 1}_{j + 1}", ratio))
    sample = line("sample_constant", min(ratios) if mistake == "smallest-ratio" else max(ratios))
    bound = 0
    for k, (row, v) in enumerate(zip(given["weights"], given["output_weights"], strict=True), 1):
        norm = line(f"norm_{k}", length(row if mistake == "bias-in-norm" else row[1:]))
        bound += (v if mistake == "signed-weights" else abs(v)) * norm
    sigmoid = options.get("activation", "sigmoid") == "sigmoid"
    bound = line("bound", bound / 4 if sigmoid and mistake != "no-slope" else bound)
    line("verdict", 0 if bound < sample else 1)
