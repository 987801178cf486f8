from xml.etree import ElementTree

from support.exams import sitting_of

from examgen.document.blocks import Paragraph
from examgen.document.inline import Math
from examgen.language import load_language
from examgen.rendering.html.renderer import HtmlRenderer
from examgen.rendering.text import TextRenderer


def test_words_are_escaped():
    page = HtmlRenderer(load_language("en")).blocks([Paragraph("<script>&\x01x|(|\x02")])
    assert page.strip() == "<p>&lt;script&gt;&amp;x|(|</p>"


def test_a_page_is_well_formed_and_holds_each_students_numbers():
    sitting = sitting_of({"type": "backprop"}, count=2, language="de")
    solved = sitting.problems[1]
    problem = solved
    page = HtmlRenderer(sitting.language).for_class(
        problem.question + problem.solution, solved.values
    )
    for row in range(2):
        tree = ElementTree.fromstring(f"<div>{page(row).replace('<wbr>', '')}</div>")
        assert solved.keys[row].parts[0].answer.replace(".", ",") in [
            n.text for n in tree.iter("mn")
        ]
        weight = str(solved.keys[row].given["weights"][0][0][1]).replace(".", ",").replace("-", "−")
        assert f"= {weight}" in "".join(tree.find(".//{*}svg").itertext())


def test_vectors_use_semicolons_beside_decimal_commas():
    assert TextRenderer(load_language("sl")).inline((0.5, -2)) == "(0,5; −2)"
    assert TextRenderer(load_language("en")).inline((0.5, -2)) == "(0.5, −2)"


def test_plain_text_keeps_the_grouping_of_fractions_and_powers():
    text = TextRenderer(load_language("en")).inline(Math(r"\frac{a+b}{2c} - e^{-s} \hat{m}_t"))
    assert text == "(a + b)/(2c) − e^(−s)m̂ₜ"
    text = TextRenderer(load_language("en")).inline(Math(r"\frac{c}{2} w^2 + \frac{a}{b}"))
    assert text == "(c/2)w² + a/b"


def test_plain_text_states_the_weights_that_a_drawing_holds():
    solved = sitting_of({"type": "neuron-update", "given": {"weights": [0.1, -2, 3]}}).problems[1]
    page = TextRenderer(load_language("en")).for_class(solved.question, solved.values)
    assert "w₀ = 0.1,  w₁ = −2,  w₂ = 3" in page(0)


def test_a_damaged_template_cache_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr("examgen.rendering.renderer.user_cache_path", lambda name: tmp_path)
    page = HtmlRenderer(load_language("en")).blocks([Paragraph("a")])
    [cached] = tmp_path.glob("templates/*")
    assert b"<p>" in cached.read_bytes()
    cached.write_bytes(cached.read_bytes().replace(b"<p>", b"<q>"))
    assert HtmlRenderer(load_language("en")).blocks([Paragraph("a")]) == page
