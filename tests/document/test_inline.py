import pytest

from examgen.document.inline import Math, runs
from examgen.document.mathml import check_maths
from examgen.document.plots import Plot
from examgen.errors import InputError
from examgen.language import Text, load_language

ENGLISH = load_language("en")


def test_a_value_that_looks_like_markup_stays_text():
    text = Text("Hello %(name)s, $x$ costs \\$5.", (("name", "$y$ %(name)s"),))
    assert runs(text, ENGLISH) == ["Hello ", "$y$ %(name)s", ", ", Math("x"), " costs $5."]


@pytest.mark.parametrize("tex", [r"\input{secret}", r"\frac{1}{2", r"\def\x{1}", r"\alhpa"])
def test_only_plain_maths_passes(tex):
    with pytest.raises(InputError, match="cannot be set"):
        check_maths(Text(f"${tex}$"))


@pytest.mark.parametrize(
    "points", [[(0, 0), (1, 1)], [(-9, 2), (30, 2.5)], [(0.01, 5)], [(1e6, 0), (0, 1)]]
)
def test_a_plot_holds_its_points_and_clips_its_boundary(points):
    plot = Plot.around(points)
    plot.boundary((-points[0][0], 1, 0.3), shaded=True)
    figure = plot.figure("")
    drawn = [point for shape in figure.shapes for point in getattr(shape, "points", ())]
    for x, y in drawn + [plot.place(point) for point in points]:
        assert 0 <= x <= figure.width
        assert 0 <= y <= figure.height
