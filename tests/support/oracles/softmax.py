"""Softmax with cross-entropy."""

import math

CASES = [{}, {"classes": 5}, {"classes": 2, "decimals": 3}, {"inputs": 2}]


def mistakes(options):
    found = ["no-exponential", "sigmoids", "loss-sign", "log10", "sign", "no-target"]
    return found + ["no-bias", "no-input"] * ("inputs" in options)


def solve(given, options, line, mistake=None):
    targets, scores = given["targets"], given.get("scores")
    if scores is None:
        x = [0 if mistake == "no-bias" else 1, *given["inputs"][0]]
        sums = (sum(w * xj for w, xj in zip(row, x, strict=True)) for row in given["weights"])
        scores = [line(f"s_{k}", s) for k, s in enumerate(sums, 1)]
    powers = [s if mistake == "no-exponential" else math.exp(s) for s in scores]
    powers = [line(f"power_{k}", power) for k, power in enumerate(powers, 1)]
    z = line("Z", sum(powers))
    if mistake == "no-exponential" and abs(z) < 1e-9:
        return  # The student cannot divide.
    shares = [power / (1 + power if mistake == "sigmoids" else z) for power in powers]
    y = [line(f"y_{k}", share) for k, share in enumerate(shares, 1)]
    log, counted = math.log10 if mistake == "log10" else math.log, zip(targets, y, strict=True)
    counted = [(t, share) for t, share in counted if t]
    if mistake != "no-exponential" or all(share > 0 for _, share in counted):
        entropy = -sum(t * log(share) for t, share in counted)
        line("E", -entropy if mistake == "loss-sign" else entropy)
    for k, (t, share) in enumerate(zip(targets, y, strict=True), 1):
        slope = {"sign": t - share, "no-target": share}.get(mistake, share - t)
        slope = line(f"gradient_s_{k}", slope)
        for j, xj in enumerate([1, *given["inputs"][0]] if "inputs" in given else []):
            line(f"gradient_w_{k}_{j}", slope if mistake == "no-input" else slope * xj)
