"""Shapes, parameters and the receptive field of a stack of layers."""

import math

DEFAULT = ["conv", "batch-norm", "pool", "conv", "dense"]
CASES = [
    {},
    {"square": False},
    {"layers": ["conv", "pool", "conv", "pool", "conv", "pool", "dense", "batch-norm", "dense"]},
    {"layers": ["conv"]},
]


def mistakes(options):
    layers = options.get("layers", DEFAULT)
    found = ["one-side-padding", "rounded-up", "no-first-window", "no-bias", "one-channel"]
    found += ["running-statistics"] * ("batch-norm" in layers)
    return found + ["no-stride"] * ("pool" in layers)


def solve(given, options, line, mistake=None):
    given = {name: int(value) for name, value in given.items()}
    sides = {axis: given[axis] for axis in ("height", "width") if axis in given}
    channels, bias, counts, windows = given["channels"], mistake != "no-bias", [], []
    for n, kind in enumerate(options.get("layers", DEFAULT), 1):
        seen = 1 if mistake == "one-channel" else channels
        if kind in ("conv", "pool"):
            k, s = given[f"kernel_{n}"], given[f"stride_{n}"]
            border = given.get(f"padding_{n}", 0) * (1 if mistake == "one-side-padding" else 2)
            for axis, side in sides.items():
                moves = (math.ceil if mistake == "rounded-up" else math.floor)(
                    (side + border - k) / s
                )
                sides[axis] = line(f"{axis}_{n}", moves + (mistake != "no-first-window"))
            windows.append((k, s))
        if kind == "conv":
            channels = given[f"filters_{n}"]
            count = channels * k * k * seen + channels * bias
        elif kind == "dense":
            values = seen * sides.get("height", 1) * sides.get("width", sides.get("height", 1))
            sides, channels = {}, given[f"units_{n}"]
            count = channels * values + channels * bias
        elif kind == "batch-norm":
            count = channels * (4 if mistake == "running-statistics" else 2)
        if kind != "pool":
            counts.append(line(f"parameters_{n}", count))
    line("total", sum(counts))
    field = 1
    for k, s in reversed(windows):
        field = (field - 1) * (1 if mistake == "no-stride" else s) + k
    line("field", field)
