"""An answer that is written away from its box is not lost."""

import cv2
import numpy as np
import pytest
from support.scans import answers_of, neat_hand

from examgen.scanning.ink import SCALE
from examgen.scanning.pictures import box_picture
from examgen.scanning.pile import Pile
from examgen.scanning.simulation.scanner import Scanner, millimetres
from examgen.scanning.simulation.shapes import path
from examgen.store.submissions import history

PHONE = Scanner(dpi=220, perspective=0.03, curl=1.2, shadow=0.35, noise=4)
COPIER = Scanner(dpi=150, skew=2, shrink=0.95, specks=300, black_and_white=True, stapled=True)


def read(room, traces, scanner=None):
    """Nothing is written but the traces."""
    nothing = dict.fromkeys(room.right(), "")
    pages = room.pages(answers=nothing, traces=traces, scanner=scanner)
    return answers_of(room.scan(room.pdf(pages)))


def below(room, part, gap, text="1 3"):
    x, y, _, height = millimetres(room.place(part).box)
    hand = neat_hand()
    return hand.fit(hand.write(text), (x + 30, y + height + gap, 30, 8))


@pytest.mark.parametrize("scanner", [PHONE, COPIER])
def test_print_dust_and_shadow_are_no_writing(room, scanner):
    read(room, {}, scanner)
    boxes = [box for page in Pile(room.folder).pages() for box in page.seen.values()]
    assert [box.runs_to for box in boxes] == [0] * len(room.parts())


@pytest.mark.parametrize("scanner", [None, PHONE])
@pytest.mark.parametrize("way", ["far right", "underlined", "circled"])
def test_a_choice_that_is_not_made_in_its_squares_goes_to_a_person(room, way, scanner):
    part, hand = room.parts(kind="choice")[-1].id, neat_hand()
    x, y, _, side = millimetres(room.place(part).ticks[1])
    turn = np.linspace(0, 2 * np.pi, 40)
    trace = {
        "far right": hand.fit(hand.write("8"), (186, y, 8, 6)),
        "underlined": path(np.array([(x + 16, y + side + 0.6), (x + 45, y + side + 0.8)]), 0.07),
        "circled": path(np.c_[x + 32 + 15 * np.cos(turn), y + 2 + 3.5 * np.sin(turn)], 0.07),
    }[way]
    assert read(room, {part: trace}, scanner)[part] == ("", "review")


def test_a_formula_or_an_essay_below_its_empty_box_is_looked_at(room):
    formula, essay = room.parts(kind="formula")[-1].id, room.parts(kind="open")[0].id
    found = read(room, {part: below(room, part, 12) for part in (formula, essay)})
    assert (found[formula], found[essay]) == (("", "review"), ("[on paper]", "read"))


def test_working_counts_only_where_no_box_of_its_problem_is_filled(room):
    first, *others = (part.id for part in room.parts(kind="number"))
    working, hand = {others[-1]: below(room, others[-1], 12)}, neat_hand()
    found = read(room, working)
    assert [found[part][1] for part in (first, *others)] == ["review"] + ["blank"] * len(others)
    filled = hand.fit(hand.write("0.25"), millimetres(room.place(first, 1).box))
    traces = {first: filled, others[-1]: working[others[-1]]}
    pages = room.pages(1, dict.fromkeys(room.right(1), ""), traces)
    found = answers_of(room.scan(room.pdf(pages, "second.pdf")), 1)
    assert {found[part][1] for part in others} == {"blank"}


def test_the_marker_sees_all_of_an_essay_that_runs_on(room):
    essay = room.parts(kind="open")[0].id
    height = millimetres(room.place(essay).box)[3]
    read(room, {essay: np.vstack([below(room, essay, -20), below(room, essay, 30)])})
    (scan,) = history(room.folder, room.sheets[0].code)
    picture = cv2.imdecode(np.frombuffer(box_picture(room.folder, scan, essay), np.uint8), 0)
    assert len(picture) > (height + 12 + 36) * SCALE
    assert picture[-12 * SCALE :, 20 * SCALE : 100 * SCALE].min() < 128
