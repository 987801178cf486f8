"""Hand-in in headless Chromium and Firefox, against a real server on loopback."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.exams import needs
from support.web import built, cut_off, launched, right_answers, script_held_back, serving

from examgen.api.grading import mark_folder
from examgen.store import queries
from examgen.store.schedule import set_stage
from examgen.store.submissions import history, latest, submit


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=needs(name)) for name in ("chromium", "firefox-esr")],
)
def browser(request):
    with launched(request.param) as started:
        yield started


@dataclass
class Sheet:
    folder: Path
    code: str
    answers: dict
    home: str
    assistants: str

    @property
    def link(self):
        return f"{self.home}/s/{self.code}"

    @property
    def stored(self):
        return list(latest(self.folder, self.code).answers.values())

    @property
    def key(self):
        return list(self.answers.values())

    def mark(self):
        return next(s for s in mark_folder(self.folder).students if s.variant.code == self.code)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = built(tmp_path_factory.mktemp("hand-in"), variants=40)
    with serving(folder) as server:
        yield folder, server, count()


@pytest.fixture
def sheet(served):
    """One that no other test has touched."""
    folder, server, indices = served
    set_stage(folder, "open")
    assistants = server.address + re.search(r"/assist/\w+/", server.printed)[0]
    return Sheet(folder, *right_answers(folder, next(indices)), server.address, assistants)


def ready(page):
    expect(page.locator("[data-count]")).to_contain_text("Answered")
    return page


def opened(page, link):
    page.goto(link)
    return ready(page)


def type_code(page, address, code):
    page.goto(address)
    page.fill("#code", code)
    page.keyboard.press("Enter")
    ready(page)


def press_hand_in(page):
    page.locator(".send .primary").click()


def hand_in(page, number):
    press_hand_in(page)
    expect(page.locator("h1")).to_have_text("Your answers are handed in")
    expect(page.locator("[role=status]")).to_contain_text(f"Submission number {number}")


def expect_drafts(page, number):
    drafts = "Object.keys(localStorage).filter((key) => key.includes('draft')).length"
    expect(page.locator("[data-sheet]")).to_be_visible()
    for _ in range(100):
        if page.evaluate(drafts) == number:
            return
        page.wait_for_timeout(100)
    assert page.evaluate(drafts) == number


def back(page, steps=1):
    page.evaluate(f"setTimeout(() => history.go(-{steps}))")


def test_from_code_to_results_and_a_query(page, sheet):
    type_code(page, sheet.home, sheet.code.lower())
    page.fill("#name", "Ana Novak")
    for name, answer in sheet.answers.items():
        boxes = page.locator(f"[name='{name}']")
        if boxes.count() == 1:
            boxes.fill(answer)
        for letter in answer.split(", ") if boxes.count() > 1 else []:
            page.check(f"[name='{name}'][value={letter}]")
    page.press("#box-1a", "Enter")
    expect(page.locator("#box-1b")).to_be_focused()
    page.reload()
    expect(page.locator("[data-restored]")).to_be_visible()
    expect(page.locator("#note-2a")).to_contain_text("Read as")
    assert cut_off(page) == []
    hand_in(page, 1)
    expect_drafts(page, 0)
    assert (sheet.mark().points, cut_off(page)) == (40, [])
    page.get_by_text("Change my answers").click()
    expect(ready(page).locator("[data-restored]")).to_be_hidden()

    set_stage(sheet.folder, "released")
    page.reload()
    expect(page.locator(".total")).to_contain_text("40 of 50")
    expect(page.locator(".owner")).to_contain_text("Ana Novak")
    page.locator(".ask summary").first.click()
    page.locator(".ask textarea").first.fill("Why <so>?")
    page.locator(".ask button").first.click()
    expect(page.locator("#part-1a .query")).to_contain_text("not answered yet")
    (query,) = queries.queries(sheet.folder, sheet.code)
    queries.reply(sheet.folder, query, "Because <b>.")
    page.reload()
    expect(page.locator("#part-1a .query")).to_contain_text(re.compile("<so>.*Because <b>", re.S))
    assert cut_off(page) == []


def test_back_after_a_hand_in_without_network_shows_the_changes_as_unsent(page, sheet):
    opened(page, sheet.link).fill("#box-1a", "0.1")
    hand_in(page, 1)
    page.get_by_text("Change my answers").click()
    ready(page).fill("#box-1a", "0.2")
    page.context.set_offline(True)
    press_hand_in(page)
    expect(page.locator("[data-offline]")).to_be_visible()
    page.context.set_offline(False)
    back(page)
    expect(page.locator("[data-offline]")).to_be_hidden()
    expect(page.locator("[data-restored]")).to_be_visible()
    expect(page.locator("#box-1a")).to_have_value("0.2")
    assert sheet.stored[0] == "0.1"
    hand_in(page, 2)
    assert sheet.stored[0] == "0.2"


def test_a_draft_whose_confirmation_was_lost_is_dropped_once_the_server_has_it(page, sheet):
    opened(page, sheet.link).fill("#box-1a", "0.1")
    submit(
        sheet.folder,
        sheet.code,
        dict.fromkeys(sheet.answers, "") | {next(iter(sheet.answers)): "0.1"},
    )
    page.reload()
    expect_drafts(page, 0)
    expect(page.locator("#unsent")).to_have_count(0)


def test_a_refusal_names_the_answer_and_what_is_typed_after_it_outlasts_a_reload(page, sheet):
    opened(page, sheet.link).fill("#box-1k", "0..3")
    press_hand_in(page)
    expect(page.locator("[data-refusal]")).to_contain_text(re.compile(r"1k\s+0\.\.3"))
    expect(page.locator("[data-refusal]")).to_be_in_viewport()
    page.fill("#box-1k", "0.3")
    page.fill("#box-1b", "0.4")
    page.reload()
    expect(page.locator("#box-1k")).to_have_value("0.3")
    expect(page.locator("#box-1b")).to_have_value("0.4")
    assert latest(sheet.folder, sheet.code) is None


@pytest.mark.parametrize("old_tab", [False, True])
def test_a_phones_draft_is_offered_beside_a_laptops_hand_in(device, sheet, old_tab):
    phone, laptop = opened(device(), sheet.link), opened(device(), sheet.link)
    phone.fill("#box-1a", "0.777")
    for part, answer in zip("abc", sheet.key, strict=False):
        laptop.fill(f"#box-1{part}", answer)
    hand_in(laptop, 1)
    press_hand_in(phone) if old_tab else phone.reload()
    expect(phone.locator("#unsent .entry")).to_have_count(1)
    expect(phone.locator("#unsent")).to_contain_text("0.777")
    expect(phone.locator("#box-1a")).to_have_value(sheet.key[0])
    assert (sheet.stored[:3], cut_off(phone)) == (sheet.key[:3], [])
    phone.get_by_text("Use this", exact=True).click()
    hand_in(phone, 2)
    assert sheet.stored[:3] == ["0.777", *sheet.key[1:3]]
    expect_drafts(phone, 0)


def test_two_tabs_share_a_draft_and_the_older_replaces_nothing(page, sheet):
    first, second = opened(page, sheet.link), opened(page.context.new_page(), sheet.link)
    first.fill("#box-1a", "0.1")
    expect(second.locator("#box-1a")).to_have_value("0.1")
    second.fill("#box-1b", "0.2")
    expect(first.locator("#box-1b")).to_have_value("0.2")
    hand_in(second, 1)
    first.bring_to_front()
    first.fill("#box-1c", "0.3")
    press_hand_in(first)
    expect(first.locator("[data-refusal]")).to_contain_text("another tab or device")
    assert sheet.stored[:3] == ["0.1", "0.2", ""]
    first.on("dialog", lambda dialog: dialog.accept())
    first.get_by_text("Discard them").click()
    expect(first.locator("#unsent")).to_have_count(0)
    expect_drafts(first, 0)


@pytest.mark.parametrize("by_link", [False, True])
def test_after_leaving_back_and_the_history_open_nothing(page, sheet, by_link):
    opened(page, sheet.link) if by_link else type_code(page, sheet.home, sheet.code)
    other_tab = opened(page.context.new_page(), page.url)
    page.bring_to_front()
    page.fill("#box-1a", "0.777")
    visited = [sheet.link, page.url]
    hand_in(page, 1)
    visited.append(page.url)
    page.get_by_text("Leave this sheet", exact=True).click()
    expect(page.locator("#code")).to_be_visible()
    expect(other_tab.locator("#code")).to_be_visible()
    for address in visited[:0:-1]:
        back(page)
        expect(page).to_have_url(address)
        expect(page.locator("#trouble")).to_contain_text("was closed in this browser")
        assert not re.search(f"{sheet.code}|0\\.777", page.content() + page.url)
    page.goto(sheet.link)
    expect(page.locator("#code")).to_be_visible()
    type_code(page, sheet.home, sheet.code)
    expect(page.locator("#box-1a")).to_have_value("0.777")


@pytest.mark.parametrize("stage", ["closed", "released"])
def test_unsent_answers_are_shown_after_closing(page, sheet, stage):
    opened(page, sheet.link).fill("#box-1a", "0.777")
    set_stage(sheet.folder, stage)
    press_hand_in(page)
    expect(page.locator("[data-refusal]")).to_contain_text("hand-in has closed")
    page.reload()
    expect(page.locator("#unsent")).to_contain_text("0.777")
    expect_drafts(page, 1)


def key_in(page, answers):
    expect(page.locator("#box-1a")).to_be_focused()
    for answer in answers:
        page.keyboard.type(answer)
        page.keyboard.press("Enter")


def test_an_assistant_keys_in_and_corrects_without_the_mouse(page, sheet):
    set_stage(sheet.folder, "closed")
    type_code(page, sheet.assistants, sheet.code)
    key_in(page, ["23", *(answer.lower() for answer in sheet.key[1:-1]), "Essay", "Ana", "7"])
    page.keyboard.press("Enter")
    expect(page.locator("[role=status]")).to_contain_text(f"Saved: {sheet.code}")
    expect(page.locator("#remaining")).not_to_contain_text(sheet.code)
    assert (sheet.stored[-1], latest(sheet.folder, sheet.code).student) == ("Essay", "7")
    type_code(page, sheet.assistants, sheet.code)
    key_in(page, [sheet.key[0], "?"])
    press_hand_in(page)
    expect(page.locator("[role=status]")).to_contain_text("Saved")
    assert sheet.stored[:2] == [sheet.key[0], "?"]


@pytest.mark.parametrize("keyed_in", [False, True])
def test_another_paper_keyed_over_a_sheet_is_kept_beside_it(page, sheet, keyed_in):
    submit(sheet.folder, sheet.code, sheet.answers, keyed_in=keyed_in)
    type_code(page, sheet.assistants, sheet.code)
    if keyed_in:
        page.get_by_text("I have a different paper").click()
        expect(ready(page).locator("#box-1a")).to_have_value("")
    key_in(page, ["1", "2"])
    press_hand_in(page)
    expect(page.locator("[role=status]")).to_contain_text("Both are kept")
    assert [each.line for each in history(sheet.folder, sheet.code)] == [1, 2]


def test_an_abandoned_draft_does_not_cover_a_colleagues_work(page, sheet):
    type_code(page, sheet.assistants, sheet.code)
    key_in(page, ["0.777"])
    submit(sheet.folder, sheet.code, sheet.answers, keyed_in=True)
    type_code(page, sheet.assistants, sheet.code)
    expect(page.locator("#unsent")).to_contain_text("0.777")
    press_hand_in(page)
    expect(page.locator("[role=status]")).to_contain_text("Saved")
    assert sheet.stored == sheet.key


def test_an_empty_key_in_is_asked_about_and_can_be_taken_back(page, sheet):
    type_code(page, sheet.assistants, sheet.code)
    press_hand_in(page)
    expect(page.locator("[data-refusal]")).to_contain_text("If the student was absent")
    page.get_by_text("Save an empty sheet").click()
    page.get_by_text("Take this back").click()
    expect(page.locator("[role=status]")).to_contain_text("Taken back")
    expect(page.locator("#remaining")).to_contain_text(sheet.code)
    assert latest(sheet.folder, sheet.code) is None


def test_hand_in_works_without_storage(page, sheet):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused') }")
    opened(page, sheet.link).fill("#box-1a", "0..3")
    press_hand_in(page)
    page.get_by_text("Hand in with the unreadable answers").click()
    expect(page.locator("[role=status]")).to_contain_text("Submission number 1")
    assert sheet.stored[0] == "0..3"


def test_an_answer_typed_before_the_script_came_joins_the_draft(page, sheet):
    opened(page, sheet.link).fill("#box-1a", "1")
    with script_held_back(page, "hand_in.js"):
        page.fill("#box-1b", "2")
    for _ in range(2):
        expect(ready(page).locator("#box-1a")).to_have_value("1")
        expect(page.locator("#box-1b")).to_have_value("2")
        expect(page.locator("[data-unsent]")).to_be_visible()
        page.reload()
