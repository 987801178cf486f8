"""A script is marked alike alone and in any class, in any order."""

from random import Random

import pytest
from support.exams import sitting_of
from support.paper import paper
from support.simulation import oracle_names, oracle_of
from support.simulation_students import SHORT_HABITS, Student

from examgen.marking.examiner import mark_scripts
from examgen.marking.marks import Script


def erring_class(name, options, size, seed):
    """The key, and scripts that mix a known mistake, a misreading, slips, few digits and gaps."""
    entry = {"type": name, **options}
    settings = {key: entry.pop(key) for key in ("decimals", "notation") if key in entry}
    key, rng = sitting_of(entry, count=size, seed=str(seed), **settings).key, Random(seed)
    students = (Student(oracle_of(name), options, key, sheet, rng) for sheet in key.variants)
    return key, [student.script(with_errors(student, rng)) for student in students]


def with_errors(student, rng):
    known = student.oracle.mistakes(student.options)
    mistake = rng.choice(known) if known and rng.random() < 0.6 else None
    lines = [name for name in student.lines if student.truth[name]]
    slipped = rng.sample(lines, min(len(lines), rng.randrange(4)))
    slips = {name: student.slip(name, None) for name in slipped}
    misreads = rng.random() < 0.4 and len(student.boxes) == len(student.parts)
    habit = rng.choice([None] * 6 + list(SHORT_HABITS))
    written = student.work(habit, mistake, slips, student.misread() if misreads else None)
    return student.with_blanks(written) if rng.random() < 0.4 else written


def assert_independent(key, scripts):
    alone = [mark_scripts(key, [script])[0] for script in scripts]
    assert mark_scripts(key, scripts) == alone
    # Another order, and other company.
    assert mark_scripts(key, scripts[::-2]) == alone[::-2]


@pytest.mark.parametrize("name", oracle_names())
def test_scripts_with_several_errors_do_not_affect_each_other(name):
    assert_independent(*erring_class(name, oracle_of(name).CASES[0], size=12, seed=0))


def test_nor_do_they_where_short_numbers_fit_many_mistakes():
    assert_independent(*erring_class("perceptron-rule", {}, size=40, seed=0))


def assert_independent_on_one_sheet(name, given, *scripts):
    """Each script has its answers in the order of the boxes, with a dash for a gap."""
    sheet = paper(name, given=given)
    ids = [part.id for part in sheet.parts.values()]
    answers = (dict(zip(ids, script.split(), strict=True)) for script in scripts)
    assert_independent(sheet.key, [Script(sheet.variant, typed) for typed in answers])


def test_a_classmates_unnamed_rule_is_not_tried_with_a_hidden_misreading():
    # Both halve the gradient. The first also swaps two targets, which hides that.
    assert_independent_on_one_sheet(
        "softmax",
        {"targets": [0, 1, 0], "scores": [0.9, 0.1, 2.5]},
        "15.7473 0.1562 0.0702 0.7736 0.2567 0.0781 0.0351 -0.1132",
        "15.7473 0.1562 0.0702 0.7736 0.5123 -0.3617 -0.4649 0.3868",
    )


def test_a_classmates_gaps_do_not_let_a_mistake_reach_further():
    assert_independent_on_one_sheet(
        "momentum",
        {"rate": 0.05, "momentum": 0.9, "curvatures": [2], "minimum": [1], "weights": [3]},
        "-0.200 2.800 -0.180 0.360 1.000 - -0.162 -",
        "1.080 -1.920 1.476 - - 0.8388 1.724 1.928",
    )


def test_a_classmates_errors_do_not_hide_a_misreading():
    given = {"weights": [-0.8, 0.9, -1.3, 1.7, -0.7], "bias": 1.6, "drop": 0.6}
    assert_independent_on_one_sheet(
        "regularisation",
        given | {"inputs": [-2.6, 3, 1.6, 0.4, 0.2], "mask": [1, 1, 1, 1, 0]},
        "-4.333 5.000 2.667 0.6667 0.3333 6.999 4.840 4.840",
        "-6.500 7.500 4.000 - 0.000 15.150 - 6.880",
    )


def test_keys_that_share_an_analysis_are_marked_as_with_their_own(monkeypatch):
    classes = [erring_class("backprop", {}, size=3, seed=seed) for seed in (1, 2)]
    assert classes[0][0].worksheets == classes[1][0].worksheets
    for key, scripts in classes:
        shared = mark_scripts(key, scripts)
        with monkeypatch.context() as patch:
            patch.setattr("examgen.marking.examiner._examiners", {})
            assert mark_scripts(key, scripts) == shared
