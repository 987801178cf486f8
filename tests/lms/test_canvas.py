import re
from decimal import Decimal

import pytest
from support.lms_builds import awkward, every_type, stored, variants_of, wrong_answer
from support.lms_readers import as_text, read_canvas

from examgen.api.exporting import export
from examgen.errors import InputError
from examgen.language import language_codes


def exported(folder, *problems, **settings):
    key = stored(folder, *problems, **settings)
    result = export(folder, "canvas")
    return key, *read_canvas(result.path), "\n".join(result.notes)


def asked(problem, notes):
    """The part that the notes say is kept."""
    ids = re.findall(r"asks only (\w+)", notes)
    return next((part for part in problem.parts if part.id in ids), problem.parts[0])


def entered(number, item):
    """What a student types, having read the question."""
    power = re.search(r"\\\(10\^\{(\d+)\} \\times \{\}\\\)", item.text)
    return f"{Decimal(number).scaleb(int(power[1]) if power else 0):f}"


@pytest.mark.parametrize("language", language_codes())
def test_the_key_earns_full_marks_and_a_wrong_answer_none(tmp_path, language):
    key, _, groups, notes = exported(tmp_path, *every_type(), count=3, language=language)
    assert [points for points, _ in groups] == [10] * len(key.worksheets)
    for number, (_, items) in enumerate(groups, 1):
        for (_, problem), item in zip(variants_of(key, number), items, strict=True):
            part = asked(problem, notes)
            assert len(item.node.findtext("{*}itemfeedback//{*}mattext") or "") < 5120
            assert not re.search("QZ\\d|%\\(\\w+\\)s", item.text)
            if item.kind == "essay_question":
                assert re.search(f"Problem {number} .* is an essay question", notes)
                continue
            if item.kind == "multiple_dropdowns_question":
                assert item.score_lists(p.answer for p in problem.parts) == pytest.approx(100)
                assert item.score_lists(wrong_answer(p) or "A" for p in problem.parts) == 0
                continue
            answers = [part.answer, wrong_answer(part)]
            if part.kind == "number":
                answers = [entered(answer, item) for answer in answers]
            assert list(map(item.score, answers)) == [100, 0]
            assert len(item.node.findall(".//{*}setvar")) == 1


@pytest.mark.parametrize("decimals", [3, 4, 5, 6, 8])
@pytest.mark.parametrize("kind", ["backprop", "neuron-update"])
def test_four_decimals_cost_no_honest_answer_and_admit_no_zero(tmp_path, kind, decimals):
    key, _, [(_, items)], notes = exported(tmp_path, {"type": kind}, count=20, decimals=decimals)
    for (_, problem), item in zip(variants_of(key, 1), items, strict=True):
        part = asked(problem, notes)
        for number in (part.answer, f"{part.value:.12f}"):
            assert item.score(entered(number, item)) == 100
        assert item.score("0") == 100 * (abs(part.value) <= part.tolerance)
        bounds = [Decimal(item.node.findtext(f".//{{*}}{tag}")) for tag in ("vargte", "varlte")]
        assert all(bound == round(bound, 4) for bound in bounds)


def test_a_tiny_result_is_asked_for_scaled_up(tmp_path):
    entry = awkward(tmp_path, ask=["small"], given={"a": 21})
    _, _, [(_, [item])], notes = exported(tmp_path, entry, decimals=7)
    factor = int(re.search(r"Multiply your rounded result by (\d+)", item.text)[1])
    assert f"times {factor:,}" in notes
    typed = [Decimal(x) * factor for x in ("0.00003", "0", "-0.00003")]
    assert [item.score(x) for x in typed] == [100, 0, 0]


def test_each_question_holds_its_own_numbers_and_no_mistake_scores(tmp_path):
    key, _, [(_, items)], notes = exported(tmp_path, awkward(tmp_path), count=6)
    assert "asks only 1a (third), for all its points, and drops 1b, 1c, 1d, 1e" in notes
    for (_, problem), item in zip(variants_of(key, 1), items, strict=True):
        a = problem.given["a"]
        assert rf"\(a = {a:g}\)" in item.text and "<script>" not in item.text
        assert (item.score(f"{a / 7:.4f}"), item.score(f"{-a / 7:.4f}")) == (100, 0)


@pytest.mark.parametrize(
    ("ask", "kind", "right", "wrong"),
    [("pick", "multiple_choice", "B", "ACD"), ("ticks", "multiple_answers", "AD", ["A", "ABD"])],
)
def test_choices(tmp_path, ask, kind, right, wrong):
    _, _, [(_, [item])], _ = exported(tmp_path, awkward(tmp_path, ask=[ask]))
    assert item.kind == f"{kind}_question"
    assert as_text(item.options[0]) == r"(A) \(a <  \frac{1}{2}\); B) ~"
    assert item.score(right) == 100
    assert not any(map(item.score, wrong))


def test_a_problem_of_choices_alone_keeps_them_all(tmp_path):
    _, _, [(_, [item])], notes = exported(tmp_path, awkward(tmp_path, ask=["pick", "ticks"]))
    assert as_text(item.text).count("(B) =50% #1 & }") == 2
    picks = (["B", "A, D"], ["B", "A"], ["C", "A, B, C, D"])
    assert [item.score_lists(answers) for answers in picks] == [100, 50, 0]
    assert "equally weighted" in notes


def test_what_canvas_cannot_judge_is_left_to_the_teacher(tmp_path):
    problems = awkward(tmp_path, ask=["slope", "why"]), {"type": "separability", "ask": ["w"]}
    _, _, groups, notes = exported(tmp_path, *problems)
    assert [items[0].kind for _, items in groups] == ["essay_question"] * 2
    assert "f'(x)" in groups[0][1][0].text and "Why?" in groups[0][1][0].text
    assert notes.count("is an essay question") == 2


def test_solutions_stay_hidden_until_the_teacher_shows_them(tmp_path):
    entry = {"type": "lipschitz", "points": 2.5}
    _, settings, [(points, [item])], _ = exported(tmp_path, entry, title='A "B" & <C>')
    assert item.node.findtext("{*}itemfeedback//{*}mattext")
    assert (settings["title"], points, settings["points_possible"]) == ('A "B" & <C>', 2.5, "2.5")
    assert (settings["hide_results"], settings["show_correct_answers"]) == ("always", "false")
    assert (settings["available"], settings["allowed_attempts"]) == ("false", "1")


def test_a_pool_makes_a_group_for_each_draw(tmp_path):
    pooled = [{"type": t, "pool": "p"} for t in ("lipschitz", "threshold-error", "neuron-update")]
    _, settings, groups, _ = exported(tmp_path, *pooled, count=9, pools={"p": 2})
    numbers = [{item.node.get("title")[0] for item in items} for _, items in groups]
    assert (numbers, settings["points_possible"]) == ([{"1", "3"}, {"2"}], "20")


def test_a_question_that_canvas_would_drop_is_refused(tmp_path):
    stored(tmp_path, {"type": "open", "text": "<" * 4900})
    with pytest.raises(InputError, match=r"problem 1 .* characters"):
        export(tmp_path, "canvas")
    assert not list(tmp_path.glob("*.zip"))
