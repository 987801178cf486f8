"""A stream network, forwards and backwards."""

import math

CASES = [
    {},
    {"activation": "tanh", "inputs": 3, "streams": 1},
    {"activation": "sigmoid", "inputs": 1, "streams": 3},
    {"activation": "sin", "ask": ["output", "H", "mu"]},
]

# The function, and its derivative from s and y.
CONVERTERS = {
    "softsign": (lambda s: s / (1 + abs(s)), lambda s, y: 1 / (1 + abs(s)) ** 2),
    "sin": (math.sin, lambda s, y: math.cos(s)),
    "tanh": (math.tanh, lambda s, y: 1 - y * y),
    "sigmoid": (lambda s: 1 / (1 + math.exp(-s)), lambda s, y: y * (1 - y)),
}
FORWARD_MISTAKES = ["no-bias", "no-gain", "no-activation"]


def mistakes(options):
    found = ["sign", "half", "no-back-weight", "no-back-gain", "no-input", "no-hidden-derivative"]
    uses_output = options.get("activation") in ("tanh", "sigmoid")
    return FORWARD_MISTAKES + found + ["derivative-of-sum"] * uses_output


def forward(given, options, x, line, mistake, suffix=""):
    """Each stream's u, s and y, and the output."""
    f, streams = CONVERTERS[options.get("activation", "softsign")][0], []
    rows = zip(given["weights"], given["gains"], given["spontaneous"], strict=True)
    for k, (weights, gain, activity) in enumerate(rows, 1):
        u = line(f"u_{k}{suffix}", sum(w * xj for w, xj in zip(weights, x, strict=True)))
        s = (u if mistake == "no-gain" else gain * u) + (0 if mistake == "no-bias" else activity)
        s = line(f"s_{k}{suffix}", s)
        streams.append((u, s, line(f"y_{k}{suffix}", s if mistake == "no-activation" else f(s))))
    output = sum(v * y for v, (_, _, y) in zip(given["output_weights"], streams, strict=True))
    return streams, line(f"output{suffix}", output)


def solve(given, options, line, mistake=None):
    [x], slope = given["inputs"], CONVERTERS[options.get("activation", "softsign")][1]
    streams, output = forward(given, options, x, line, mistake)
    miss = output - given["target"]
    line("H", miss**2 * (1 if mistake == "half" else 0.5))
    dual = line("mu_output", miss * {"sign": -1, "half": 2}.get(mistake, 1))

    def unless(slip, factor):
        return 1 if mistake == slip else factor

    summators = []
    for k, (u, s, y) in enumerate(streams, 1):
        back = line(f"mu_y_{k}", dual * unless("no-back-weight", given["output_weights"][k - 1]))
        steepness = slope(s, s if mistake == "derivative-of-sum" else y)
        inner = line(f"mu_spontaneous_{k}", back * unless("no-hidden-derivative", steepness))
        summators.append(line(f"mu_u_{k}", inner * unless("no-back-gain", given["gains"][k - 1])))
        line(f"mu_alpha_{k}", inner * unless("no-input", u))
        line(f"mu_v_{k}", dual * unless("no-input", y))
        for j, xj in enumerate(x, 1):
            line(f"mu_w_{k}_{j}", summators[-1] * unless("no-input", xj))
    for j, column in enumerate(zip(*given["weights"], strict=True), 1):
        line(f"mu_x_{j}", sum(w * mu for w, mu in zip(column, summators, strict=True)))
