"""A sigmoid neuron before and after linear scaling."""

from support.oracles.backprop import Working

CASES = [
    {},
    {"decimals": 3},
    {"inputs": 3, "input_interval": [0, 1], "target_interval": [0.2, 0.8]},
]


def mistakes(options):
    forward = ["no-bias", "bias-sign", "exponent-sign", "no-activation"]
    return [*forward, "derivative-of-sum", "no-shift", "unit-interval"]


def solve(given, options, line, mistake=None):
    neuron = Working(given, ["sigmoid"], {}, lambda n, _, t, v: line(f"{n}_{t[0]}", v), mistake)
    into, onto = options.get("input_interval", (-1, 1)), options.get("target_interval", (0.1, 0.9))
    if mistake == "unit-interval":
        into = onto = (0, 1)
    shift = mistake != "no-shift"

    def respond(x, turn):
        [[s]], [_, [y]] = neuron.forward([[given["weights"]]], x, (turn,))
        line(f"slope_{turn}", neuron.slope("sigmoid", s, y, True))
        return y

    def scaled(value, ends, goal):
        share = (value - shift * ends[0]) / (ends[1] - ends[0])
        return (1 - share) * goal[0] + share * goal[1]

    respond(given["inputs"], 1)
    pairs = enumerate(zip(given["inputs"], given["input_ranges"], strict=True), 1)
    x = [line(f"scaled_x_{j}", scaled(value, ends, into)) for j, (value, ends) in pairs]
    line("scaled_t", scaled(given["target"], given["target_range"], onto))
    low, high = given["target_range"]
    line("z", shift * low + (high - low) * (respond(x, 2) - onto[0]) / (onto[1] - onto[0]))
