"""The centroid rule."""

from support.oracles.backprop import dot

CASES = [{}, {"decimals": 2, "samples": 3}, {"inputs": 3, "samples": 7, "neurons": 1}]


def mistakes(options):
    return ["mean", "bias-sign"]


def solve(given, options, line, mistake=None):
    count = 1 if mistake == "mean" else len(given["inputs"])
    columns = enumerate(zip(*given["inputs"], strict=True), 1)
    centroid = [line(f"c_{j}", sum(column) / count) for j, column in columns]
    for k, row in enumerate(given["weights"], 1):
        line(f"bias_{k}", dot(row, centroid) * (1 if mistake == "bias-sign" else -1))
