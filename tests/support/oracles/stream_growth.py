"""The streams that residuals still need."""

import itertools
import math

from support.oracles.dual_signals import FORWARD_MISTAKES, forward

CASES = [
    {},
    {"activation": "sigmoid", "samples": 4},
    {"activation": "tanh", "inputs": 1, "streams": 2},
    {"activation": "sin", "inputs": 3, "samples": 2},
]


def mistakes(options):
    found = ["sign", "raw-targets", "inverted-ratio", "no-root", "rounded-down"]
    found += ["smallest-ratio"] * (options.get("samples") != 2)
    found += ["one-weight"] * (options.get("inputs") != 1)
    return FORWARD_MISTAKES + found + ["no-slope"] * (options.get("activation") == "sigmoid")


def solve(given, options, line, mistake=None):
    def root(square):
        return square if mistake == "no-root" else math.sqrt(square)

    x, targets, left = given["inputs"], given["targets"], []
    for n, (point, target) in enumerate(zip(x, targets, strict=True), 1):
        _, y = forward(given, options, point, line, mistake, f"_{n}")
        left.append(line(f"residual_{n}", y - target if mistake == "sign" else target - y))
    heights, ratios = targets if mistake == "raw-targets" else left, []
    for i, j in itertools.combinations(range(len(x)), 2):
        rise = abs(heights[i] - heights[j])
        run = root(sum((a - b) ** 2 for a, b in zip(x[i], x[j], strict=True)))
        ratio = run / rise if mistake == "inverted-ratio" else rise / run
        ratios.append(line(f"ratio_{i + 1}_{j + 1}", ratio))
    sample = line("sample_constant", min(ratios) if mistake == "smallest-ratio" else max(ratios))
    one = given["output_limit"] * given["gain_limit"] * given["weight_limit"]
    one *= 1 if mistake == "one-weight" else root(len(x[0]))
    one /= 4 if options.get("activation") == "sigmoid" and mistake != "no-slope" else 1
    share = round(sample / line("stream_bound", one), 10)
    needed = line("needed", math.floor(share) if mistake == "rounded-down" else math.ceil(share))
    line("verdict", 0 if needed > given["budget"] else 1)
