"""Lipschitz bounds, built up from the neurons."""

import itertools
import math

CASES = [
    {},
    {"activation": ["sin", "relu"], "decimals": 3},
    {"topology": "2-2-2"},
    {"topology": "3-2-2-1", "activation": ["softsign", "sigmoid", "linear"]},
]


def mistakes(options):
    found = ["bias-in-norm", "no-root", "no-slope", "added-outputs", "added-stages"]
    return [*found, "no-steepness"] + ["signed-weights"] * ("topology" not in options)


def activations(options):
    names = options.get("activation", ["sigmoid", "tanh", "softsign"])
    return itertools.cycle([names] if isinstance(names, str) else names)


def solve(given, options, line, mistake=None):
    numbers = itertools.count(1)

    def neuron(name, c, weights):
        c = 1 if mistake == "no-steepness" else c
        slope = 1 if mistake == "no-slope" else {"sigmoid": c / 4, "softsign": 1 / c}.get(name, c)
        squares = sum(w * w for w in (weights if mistake == "bias-in-norm" else weights[1:]))
        length = squares if mistake == "no-root" else math.sqrt(squares)
        return line(f"neuron_{next(numbers)}", slope * length)

    def side_by_side(name, parts):
        return line(name, sum(parts) if mistake == "added-outputs" else math.hypot(*parts))

    rows = list(zip(activations(options), given["steepness"], given["weights"], strict=False))
    if "topology" in options:
        stages = []
        for n, (name, c, layer) in enumerate(rows, 1):
            parts = [neuron(name, c, weights) for weights in layer]
            stages.append(side_by_side(f"layer_{n}", parts) if len(parts) > 1 else parts[0])
    else:
        *summed, last = [neuron(*row) for row in rows]
        sizes = [a if mistake == "signed-weights" else abs(a) for a in given["coefficients"]]
        u = line("combination", sum(a * part for a, part in zip(sizes, summed, strict=True)))
        stages = [given["outer_constant"], side_by_side("direct_sum", [u, last])]
    line("bound", sum(stages) if mistake == "added-stages" else math.prod(stages))
