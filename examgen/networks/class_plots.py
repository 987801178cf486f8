"""Plots of two classes of points, with the line that parts them or the proof that none does."""

from collections.abc import Sequence
from fractions import Fraction

from examgen.document.blocks import Block, Line, Paragraph
from examgen.document.inline import Math, sentences, symbol
from examgen.document.plots import Plot
from examgen.language import _
from examgen.networks.separation import Points, separate
from examgen.worksheet.expr import Ref, exact, total

LEGEND = _("Black points are of class $A$, white ones of class $B$.")


def mark_classes(plot: Plot, points: Points, in_a: Sequence[float]) -> None:
    """Numbered points: black for class A, white for class B."""
    for number, (point, flag) in enumerate(zip(points, in_a, strict=True), 1):
        plot.mark(point, filled=bool(flag), label=number)


def show_separation(points: Points, in_a: Sequence[float]) -> list[Block]:
    found = separate(points, in_a)
    if found.weights:
        return _show_plane(points, in_a, found.weights)
    return _show_crossing(points, in_a, found.shares or ())


def _show_plane(points: Points, in_a: Sequence[float], weights: Sequence[float]) -> list[Block]:
    if len(weights) == 3:
        plot, said = (
            Plot.around(points),
            _("A line separates the classes, so one neuron is enough."),
        )
        plot.boundary(weights, shaded=True)
    else:
        # Against s, the plane is seen edge-on.
        along = min(range(3), key=lambda axis: abs(weights[axis + 1]))
        points = [
            (point[along], sum(w * x for w, x in zip(weights, (1, *point), strict=True)))
            for point in points
        ]
        plot = Plot.around(points, axes=(Math(f"x_{along + 1}"), Math("s")))
        plot.boundary((0, 0, 1), shaded=True)
        said = _(
            "The plane $s = 0$, seen here edge-on, separates the classes, so one neuron is enough."
        )
    mark_classes(plot, points, in_a)
    return [Paragraph(sentences(said, LEGEND)), plot.figure(said)]


def _show_crossing(
    points: Points, in_a: Sequence[float], shares: Sequence[Fraction]
) -> list[Block]:
    plot, mixes = Plot.around(point[:2] for point in points), []
    for side in (True, False):
        members = [n for n, flag in enumerate(in_a) if shares[n] and bool(flag) == side]
        outline = [points[n] for n in members + members[:1] * (len(members) != 2)]
        plot.path(outline, dashed=not side)
        mix = total(shares[n] * Ref("", f"x^{{({n + 1})}}") for n in members)
        mixes.append(symbol(mix))
    crossing = tuple(
        sum((s * exact(x) for s, x in zip(shares, axis, strict=True)), Fraction(0)) / 2
        for axis in zip(*points, strict=True)
    )
    plot.cross([float(x) for x in crossing])
    mark_classes(plot, points, in_a)
    said = _("The convex hulls of the classes share a point, so no single neuron separates them.")
    why = _(
        r"As a weighted mean of samples of class $A$, that point would need $s > 0$. As a "
        r"weighted mean of samples of class $B$, it would need $s \le 0$:"
    )
    view = [_("The plot shows only $x_1$ and $x_2$.")] * (len(crossing) == 3)
    return [
        Paragraph(sentences(said, why)),
        Line(_("$%(a)s = %(b)s = %(point)s$", a=mixes[0], b=mixes[1], point=crossing)),
        plot.figure(said),
        Paragraph(sentences(LEGEND, *view, _("The cross marks the shared point."))),
    ]
