"""Blocks of every shape, on both engines."""

import unicodedata

import pypdfium2
import pytest
from support.pages import ENGINES, page_texts, pages_that_overflow, squeezed, text_of

from examgen.document.blocks import Line, Paragraph, table
from examgen.document.inline import Mark, Math, equals
from examgen.language import Language, Text
from examgen.rendering.pdf import typesetters
from examgen.rendering.pdf.handout import handout_latex, handout_pdf
from examgen.rendering.pdf.latex import SETTABLE
from examgen.rendering.pdf.typst import TypstRenderer
from examgen.rendering.pdf.typst_math import typst_math

ENGLISH, COMMAS = Language("en", {}), Language("de", {"0.5": "0,5"})
# Each formula, and what must be legible in it.
FORMULAS = {
    r"\hat{w}_{1}^{(2)} + \bar x + \tilde c + \vec v + \overline{AB} + \dot y": "AB",
    r"\frac{\partial E}{\partial w} \times \lceil a/b \rceil \lfloor 0.25 \rfloor": "0,25",
    r"\|x\| + |-4| + \lvert y\rvert + [0, 1) + \{a\} + 5\,\%": "{a}",
    r"\mathrm{ReLU}'(x) + \operatorname{sgn} x + f''(x) + \max_j \tanh x": "ReLU",
    r"\sum_{i=1}^n \prod_k \int_0^1 \sqrt[3]{x} \sqrt{2} \binom{a}{b} \tfrac12": "i=1",
    r"\mathbf{x} \boldsymbol\mu \mathbb{R} \mathcal{L} x^\top \varepsilon \Delta \dots": "R",
    r"\begin{pmatrix}1&0.5\\3&\end{pmatrix} \begin{cases}1&x>0\\0&\text{else}\end{cases}": "else",
    r"\left(\frac{a}{b}\right]^2 \left.a\right|_0 \big(x\big) \underbrace{a+b}_{77}": "77",
    r"\text{if } a \stackrel{!}{=} b; \text{\#1 at 0.5 * @ "
    '"q"'
    r"} \textbf{bold} {}^2": "#1at0,5*@",
    r"x_{\text{вых}} + \text{größer als} \quad e^{-0.5} \Rightarrow a \ne b": "вых",
    r"\frac{0.5}{1.5} x2 \# \& \$ \_ a:b !": "1,5",
}


@pytest.mark.parametrize("engine", ENGINES)
def test_maths_of_many_kinds_is_set(engine):
    text = text_of(handout_pdf("T", [Line(Math(tex)) for tex in FORMULAS], COMMAS, engine))
    assert [tex for tex, legible in FORMULAS.items() if legible not in text] == []


def test_typst_maths_keeps_the_structure():
    assert typst_math([r"\bar x_1 / (a, b)"]) == r'attach(macron(x),b:1)class("normal",\/)\(a\,b\)'
    assert typst_math([r"\frac{a b}{2}"]) == "frac(a b,2)"
    line = equals("a", Math("b + ", Mark.BREAK, "c"), Math("-1 - ", Mark.BREAK, r"2 \cdot (-0.5)"))
    renderer = TypstRenderer(ENGLISH)
    a, sum_, numbers = renderer.inline(line).split(" ", 2)
    assert [renderer._formulas[name.strip("#;")] for name in (a, sum_)] == ["$a$", "$\\=b\\+c$"]
    assert numbers == '#"=\xa0−1\xa0− 2·(−0.5)";'


@pytest.mark.parametrize("engine", ENGINES)
def test_every_character_said_to_be_settable_is(engine):
    # pdflatex is told to stop at a missing character, and the probe makes Typst do so.
    letters = " ".join(sorted(SETTABLE - {"\xad"}))
    text = text_of(handout_pdf("T", [Paragraph(letters)], ENGLISH, engine))
    assert "U+" not in text
    assert all(letter in text for letter in "čšžćđČŠŽäöüßЁёЯяЄї")
    assert typesetters._can_show(letters, system=False)


@pytest.mark.parametrize("engine", ENGINES)
def test_cyrillic_words_keep_every_letter_beside_rare_ones_and_in_maths(engine):
    # Ё and с, and ё and Б, end in the same byte. So do × and З, and ž and о.
    usual = "".join(map(chr, range(ord("А"), ord("я") + 1)))
    words = [usual[:20], usual[20:40], usual[40:], "ЁсёБ", "Їжак", "Ђорђе", "З×ž", "оž"]
    blocks = [*map(Paragraph, words), Paragraph(Math("x + сумма + счёт"))]
    text = "".join(text_of(handout_pdf("T", blocks, ENGLISH, engine)).split())
    assert "".join(words) in text
    assert "сумма+счёт" in unicodedata.normalize("NFKC", text)


@pytest.mark.parametrize("engine", ENGINES)
def test_large_tables_and_long_lines_stay_whole_and_on_the_page(engine):
    wide = [[row * 100 + column + 0.125 for column in range(33)] for row in range(1, 4)]
    long = [[7000 + row, Math(r"\frac{1}{2}")] for row in range(90)]
    grid = [[9000 + row * 40 + column for column in range(30)] for row in range(40)]
    terms = Math(" + ", Mark.BREAK).join(f"w_{{{n}}}" for n in range(120))
    blocks = [
        table([Math(f"w_{{{n}}}") for n in range(33)], wide, "Wide"),
        table(["n", "half"], long),
        table([], grid, "A grid"),
        table(["A", "B", "C"], [["some words " * 30, "more " * 40, "end"]]),
        Line(equals("s", terms, "4242")),
        Paragraph(Text("Unbroken" * 40)),
    ]
    pdf = handout_pdf("T", blocks, ENGLISH, engine)
    text = text_of(pdf)
    cells = [cell for row in wide + grid for cell in row] + [row[0] for row in long]
    assert [cell for cell in [*cells, "end", "=4242"] if str(cell) not in text] == []
    assert pages_that_overflow(pdf) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_very_long_handout_counts_its_pages(engine):
    pages = page_texts(
        handout_pdf("T", [Line(Math(f"x = {n}")) for n in range(1500)], COMMAS, engine)
    )
    assert len(pages) > 30
    assert f"{len(pages)}/{len(pages)}" in squeezed(pages[-1])
    assert "x=1499" in squeezed(pages[-1])


def test_latex_needs_no_engine(monkeypatch):
    monkeypatch.setenv("PATH", "")
    source = handout_latex("50% off", [Line(Math("x = 0.5"))], COMMAS)
    assert r"50\% off" in source
    assert "$x = 0{,}5$" in source
    assert source.endswith("\\end{document}\n")


@pytest.mark.parametrize("engine", ENGINES)
def test_the_fractions_of_a_continued_line_do_not_touch(engine):
    line = Line(equals(rf"\frac{{2}}{{{'7_7 ' * 28}}}", rf"\frac{{{'8^8 ' * 28}}}{{2}}"))
    with pypdfium2.PdfDocument(handout_pdf("", [line], ENGLISH, engine)) as pdf:
        text = pdf[0].get_textpage()
        boxes = [(c, text.get_charbox(n)) for n, c in enumerate(text.get_text_range())]
    assert min(b[1] for c, b in boxes if c == "7") > max(b[3] for c, b in boxes if c == "8") + 1
