"""A decision boundary and the classes of points, in exact fractions."""

from fractions import Fraction

CASES = [{}, {"decimals": 2}, {"vertical": True}, {"inputs": 3, "samples": 6}]


def mistakes(options):
    slanted = [] if options.get("vertical") else ["tie-rule", "inverted-slope"]
    return ["lost-minus", "half-level", *slanted]


def solve(given, options, line, mistake=None):
    bias, *w = (Fraction(str(weight)) for weight in given["weights"])
    *others, last = w[:-1] if options.get("vertical") else w
    sign, level = 1 if mistake == "lost-minus" else -1, Fraction(mistake == "half-level", 2)
    for j, weight in enumerate(others, 1):
        line(f"slope_{j}", sign * (last / weight if mistake == "inverted-slope" else weight / last))
    line("intercept", (level + sign * bias) / last)
    line("side", int(last < 0))
    for n, x in enumerate(given["inputs"], 1):
        s = line(f"s_{n}", bias + sum(a * Fraction(str(b)) for a, b in zip(w, x, strict=True)))
        line(f"class_{n}", int(s < level if mistake == "tie-rule" else s <= level))
