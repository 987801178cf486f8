"""Scanned answers and the teacher's comments, on the results page and in the feedback PDF."""

import pytest
from support.desk import EXAM, Sat
from support.pages import ENGINES, squeezed, text_of
from support.web import words

from examgen.api.deciding import Desk
from examgen.api.grading import grade
from examgen.scanning.scripts import ON_PAPER
from examgen.store.submissions import Scan, submit_scans
from examgen.web import create_app


@pytest.fixture
def sat(tmp_path):
    sat = Sat(tmp_path, f'language = "ru"\n{EXAM}', names=["Ана"])
    answers = sat.answers(0, _1a="-77.25", _2a=ON_PAPER)
    submit_scans(sat.folder, [Scan(sat.sheets[0].code, answers, {}, extra={"pages": {}})])
    return sat


def page(sat):
    Desk(sat.folder).release()
    client = create_app(sat.folder).test_client()
    return client.get(f"/s/{sat.sheets[0].code}", follow_redirects=True)


def feedback(sat, engine="auto"):
    notes = grade(sat.folder, pdf=engine).notes
    return text_of(sat.folder / "results" / "feedback" / f"{sat.sheets[0].code}.pdf"), notes


def test_a_scanned_script_is_shown_in_the_exams_language(sat):
    for shown in (squeezed(words(page(sat))), feedback(sat)[0]):
        assert "[набумаге]" in shown and "onpaper" not in shown
        assert "77,25" in shown and "77.25" not in shown


@pytest.mark.parametrize("engine", ENGINES)
def test_comments_are_set_as_markdown_on_lines_of_their_own(sat, engine):
    desk = Desk(sat.folder)
    desk.override("2a", "2", r"**Good**, but $\eta < 2$ and 2*x*y <b>", student="101")
    desk.override("1a", "", r"Faulty $\nosuch$", student="101")
    desk.override("total", "+1", "*Well* done", student="101")
    shown = page(sat).text
    assert "<p><strong>Good</strong>, but <math>" in shown and "2*x*y &lt;b&gt;</p>" in shown
    assert "<em>Well</em> done" in shown and r"<p>Faulty $\nosuch$</p>" in shown
    text, _notes = feedback(sat, engine)
    assert all(squeezed(x) in text for x in ("Good, but", "2*x*y <b>", "Well done", r"$\nosuch$"))
    assert r"\eta" not in text and "**" not in text


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("maths", [r"\mathscr{L} \coloneqq \lBrace", "шаг", "漢"])
def test_no_maths_in_a_comment_stops_the_marking(sat, engine, maths):
    Desk(sat.folder).override("2a", "2", f"Look at ${maths}$", student="101")
    assert "Lookat" in feedback(sat, engine)[0]
