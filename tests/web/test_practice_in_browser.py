"""Practice in headless Chromium, against a real server on loopback."""

import re

import pytest
from playwright.sync_api import expect
from support.exams import needs
from support.web import cut_off, script_held_back, serving

from examgen.web.practice.offers import Offers

pytestmark = needs("chromium")
OFFERS = Offers(None)


@pytest.fixture(scope="module")
def practice():
    with serving() as server:
        yield server.address


def key_of(topic, seed):
    return OFFERS.sheet(OFFERS.topics[topic].exam, seed, "en").key


def backprop_key(seed):
    return key_of("backprop", seed).variants[0].problems[0].parts


def check_by_keyboard(page, answers):
    page.focus("#box-1a")
    for answer in answers:
        page.keyboard.type(answer)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#score-1")).to_contain_text("Points earned")


def test_practice_shows_verdicts_progress_and_recurring_mistakes(page, practice):
    for seed in "ab":
        page.goto(f"{practice}/topic/backprop/{seed}")
        parts = backprop_key(seed)
        check_by_keyboard(page, [f"{-p.value if p.name[0] == 'd' else p.value:.6f}" for p in parts])
        expect(page.locator("#note-1d")).to_contain_text("The sign is reversed")
        expect(page.locator(".verdict.follow_through")).to_have_count(11)
    assert cut_off(page) == []
    page.reload()
    expect(page.locator("#box-1a")).to_have_value(f"{parts[0].value:.6f}")
    for seed, peek in (("c", False), ("d", True)):
        page.goto(f"{practice}/topic/backprop/{seed}")
        if peek:
            page.get_by_text("Show the next step").click()
        check_by_keyboard(page, [part.answer for part in backprop_key(seed)])
        expect(page.locator("#score-1")).to_have_text("Points earned: 10 of 10")
    page.goto(practice)
    expect(page.locator("[data-topic=backprop]").first).to_contain_text("1 of 4")
    expect(page.locator("#mistakes li")).to_have_text(re.compile("2×The sign is reversed"))


def test_options_steps_downloads_and_another_variant(page, practice):
    page.goto(practice)
    page.locator("[data-topic=backprop]").click()
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Layer sizes").fill("3-2-1")
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_contain_text("3-2-1")
    shown = page.locator(".step:visible")
    for count in range(3):
        expect(shown).to_have_count(count)
        page.get_by_text("Show the next step").press("Enter")
    page.get_by_text("Show the whole solution").click()
    expect(shown).to_have_count(page.locator(".step").count())
    assert cut_off(page) == []
    with page.expect_download() as download:
        page.get_by_text("Sheet as PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
    before = page.url
    page.get_by_text("New numbers").first.click()
    expect(page).not_to_have_url(before)
    assert page.url.endswith("?topology=3-2-1")
    page.locator(".languages [lang=de]").click()
    expect(page.locator("html")).to_have_attribute("lang", "de")


def test_a_formula_is_shown_as_it_is_typed(page, practice):
    page.goto(f"{practice}/topic/update-formula/a")
    page.locator("#box-1a").press_sequentially("eps/(1+x1)")
    expect(page.locator("#note-1a mfrac")).to_be_visible()


def test_subscripts_are_lowered_without_a_maths_font(page, practice):
    def plain_font(route):
        style = route.fetch().text() + "math { font-family: monospace }"
        route.fulfill(body=style, content_type="text/css")

    page.route("**/style.css", plain_font)
    page.goto(f"{practice}/topic/neuron-update/a")
    base, index = (page.locator("msub > *").nth(n).bounding_box() for n in (0, 1))
    assert index["y"] + index["height"] > base["y"] + base["height"] + 2


def test_an_exam_is_checked_by_problem_or_whole(page, practice):
    page.goto(f"{practice}/exam/perceptron-course/a")
    page.locator("[data-problem='2'] .number input").first.press("Enter")
    expect(page.locator("#score-2")).to_contain_text("0 of")
    expect(page.locator("#score-1")).to_be_empty()
    expect(page.locator("main")).to_contain_text("keeps their numbers")
    page.get_by_text("Check the whole exam").click()
    expect(page.locator("#score-total")).to_contain_text("0 of")
    assert cut_off(page) == []


def test_an_own_exercise_keeps_its_numbers_as_the_network_changes(page, practice):
    page.goto(f"{practice}/solve")
    page.fill("[name=rate]", "0,5")
    page.get_by_label("Layer sizes").fill("1-1")
    page.get_by_text("Update the boxes below").click()
    expect(page.locator(".numbers input")).to_have_count(5)
    for name, number in (("inputs[0][0]", "2"), ("targets[0][0]", "1")):
        page.fill(f"[name='{name}']", number)
    for source in "01":
        page.fill(f"[name='weights[0][0][{source}]']", "0")
    page.keyboard.press("Enter")
    expect(page.locator("#solution")).to_contain_text("0.0625")  # ε(t − y)y(1 − y) with y = ½


def test_practice_works_without_scripts(device, practice):
    page = device(java_script_enabled=False)
    page.goto(f"{practice}/topic/backprop/a")
    page.fill("#box-1a", backprop_key("a")[0].answer)
    page.keyboard.press("Enter")
    expect(page.locator("#note-1a")).to_contain_text("correct")


def test_verdicts_and_steps_outlast_a_reload_but_not_an_edit_that_they_rest_on(page, practice):
    page.goto(f"{practice}/topic/backprop/a")
    answers = [part.answer for part in backprop_key("a")]
    check_by_keyboard(page, answers)
    expect(page.locator("#score-1")).to_be_in_viewport()
    page.get_by_text("Show the next step").click()
    page.reload()
    expect(page.locator(".verdict")).to_have_count(len(answers))
    expect(page.locator("#score-1")).to_contain_text("10 of 10")
    page.fill("#box-1c", "7")
    expect(page.locator(".verdict")).to_have_count(2)
    page.locator(".languages [lang=de]").click()
    expect(page.locator(".verdict")).to_have_text(["richtig"] * 2)
    expect(page.locator("#score-1")).to_be_empty()
    expect(page.locator(".step:visible")).to_have_count(1)


def test_check_shows_that_it_waits_and_that_it_failed(page, practice):
    page.goto(f"{practice}/topic/backprop/a")
    held = []
    page.route("**/topic/backprop/a", lambda route: held.append(route))
    with page.expect_request("**/topic/backprop/a"):
        page.press("#box-1a", "Enter")
    expect(page.locator("button[aria-busy]")).to_have_text("Checking…")
    held[0].abort()
    expect(page.locator("[data-offline]")).to_be_in_viewport()
    page.unroute("**/topic/backprop/a")
    page.press("#box-1a", "Enter")
    expect(page.locator("#score-1")).to_contain_text("0 of 10")
    expect(page.locator("#score-1")).to_be_in_viewport()


def test_a_middle_click_on_the_solution_counts_as_help(page, practice):
    page.goto(f"{practice}/topic/backprop/a")
    page.get_by_text("Solution as PDF").dispatch_event("auxclick", {"button": 1})
    check_by_keyboard(page, [part.answer for part in backprop_key("a")])
    page.goto(practice)
    expect(page.locator("[data-topic=backprop]")).to_contain_text("0 of 1")


def test_a_link_is_offered_where_there_is_no_clipboard(page, practice):
    page.add_init_script("delete Navigator.prototype.clipboard")  # as over plain HTTP
    page.goto(f"{practice}/topic/softmax/a")
    page.get_by_text("Link to these numbers").click()
    expect(page.get_by_label("Copy this link")).to_have_value(page.url)
    expect(page.get_by_label("Copy this link")).to_be_focused()


def test_a_sign_error_in_another_topic_keeps_its_own_advice(page, practice):
    sentences = set()
    for topic in ("backprop", "softmax"):
        for seed in "ab":
            page.goto(f"{practice}/topic/{topic}/{seed}")
            key = key_of(topic, seed)
            turned = ("d", "gradient")
            parts = key.variants[0].problems[0].parts
            check_by_keyboard(
                page, [f"{-p.value if p.name.startswith(turned) else p.value:.6f}" for p in parts]
            )
            sentences.add(key.worksheets[0].mistakes["sign"])
    page.goto(practice)
    english = page.locator("#mistakes li span").first.inner_text()
    expect(page.locator("#mistakes li b")).to_have_text(["2×"] * 2)
    page.locator(".languages [lang=de]").click()
    expect(page.locator("#mistakes li")).to_have_count(len(sentences))
    assert english not in page.locator("#mistakes").inner_text()


def test_an_own_exercise_loses_no_number_and_shows_no_stale_solution(page, practice):
    page.goto(f"{practice}/solve")
    boxes = page.locator(".numbers input")
    numbers = [f"0.{n + 1}" for n in range(boxes.count())]
    for box, number in zip(boxes.all(), numbers, strict=True):
        box.fill(number)
    for sizes in ("2-8-2", "1-1", "2-2-1"):
        page.get_by_label("Layer sizes").fill(sizes)
        with page.expect_navigation():
            page.get_by_text("Update the boxes below").click()
    page.get_by_text("Work it out").click()
    expect(page.locator("#solution")).to_be_visible()
    numbers[0] = "0.75"
    boxes.first.fill(numbers[0])
    expect(page.locator("#solution")).to_be_hidden()
    page.reload()
    page.locator(".languages [lang=sl]").click()
    expect(page.locator("html")).to_have_attribute("lang", "sl")
    assert [box.input_value() for box in boxes.all()] == numbers
    expect(page.locator("#solution")).to_be_hidden()


def test_on_a_phone_nothing_of_any_topic_is_cut_off(page, practice):
    found = {}
    for topic in OFFERS.topics:
        page.goto(f"{practice}/topic/{topic}/a")
        page.get_by_text("Show the whole solution").click()
        found[topic] = cut_off(page)
    assert {topic: what for topic, what in found.items() if what} == {}


def test_on_a_phone_a_networks_labels_can_be_read(page, practice):
    page.goto(f"{practice}/topic/backprop/a")
    pixels = page.locator("svg.figure text").first.evaluate(
        "(text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
    )
    assert pixels >= 11
    expect(page.locator(".figure-values")).to_be_hidden()


def test_on_a_phone_a_wide_networks_weights_are_repeated_in_large(page, practice):
    page.goto(f"{practice}/topic/backprop/a?topology=2-2-2-1")
    figure = page.locator(".question")
    labels = figure.locator("svg text:not([aria-hidden])", has_text="=").all_text_contents()
    expect(figure.locator(".figure-values li:visible")).to_have_count(15)
    assert sorted(figure.locator(".figure-values li").all_text_contents()) == sorted(labels)
    assert not cut_off(page)


def test_a_preview_follows_the_file_and_shows_its_errors(page, tmp_path):
    exam = tmp_path / "exam.toml"
    matrix = (
        '[[problem]]\ntype = "calculation"\ntext = "Double it."\n'
        "draw.W = { from = 1, to = 9, step = 0.1, shape = [2, 3] }\nsteps.V = '2 * W'\n"
    )
    exam.write_text('[[problem]]\ntype = "open"\ntext = "First wording"', encoding="utf-8")
    with serving(exam) as server:
        page.goto(re.search(r"http\S+/preview/\S+", server.printed)[0])
        expect(page.locator(".question")).to_contain_text("First wording")
        exam.write_text('[[problem]]\ntype = "opne"', encoding="utf-8")
        expect(page.get_by_role("alert")).to_contain_text(re.compile('line 2.*mean "open"'))
        exam.write_text(matrix, encoding="utf-8")
        expect(page.locator(".question")).to_contain_text("Double it")
        expect(page.get_by_role("alert")).to_have_count(0)
        places = [box.bounding_box() for box in page.locator(".matrix input").all()]
        assert [len({place[axis] for place in places}) for axis in "yx"] == [2, 3]
        assert (page.locator(".matrix .worth").count(), cut_off(page)) == (6, [])


def test_a_number_changed_before_the_script_came_hides_the_solution(page, practice):
    page.goto(f"{practice}/solve")
    boxes = page.locator(".numbers input")
    for box in boxes.all():
        box.fill("0.5")
    with page.expect_navigation():
        page.get_by_text("Work it out").click()
    with script_held_back(page, "own_exercise.js"):
        expect(page.locator("#solution")).to_be_visible()
        boxes.first.fill("0.75")
    expect(page.locator("#solution")).to_be_hidden()
    page.reload()
    expect(boxes.first).to_have_value("0.75")


def test_an_answer_typed_before_the_script_came_joins_the_kept_ones(page, practice):
    page.goto(f"{practice}/topic/backprop/a")
    page.fill("#box-1a", "1")
    with script_held_back(page, "practice.js"):
        page.fill("#box-1b", "2")
    for _ in range(2):
        expect(page.locator("#box-1a")).to_have_value("1")
        expect(page.locator("#box-1b")).to_have_value("2")
        page.reload()
