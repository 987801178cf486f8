import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from support.web import EVERY_KIND, SAME_SITE, SEED, built, right_answers, words

from examgen.api.grading import mark_folder
from examgen.errors import InputError
from examgen.exam.codes import make_code
from examgen.store import submissions
from examgen.store.database import assistant_secret
from examgen.store.folder import open_key
from examgen.store.schedule import set_stage, set_times
from examgen.store.submissions import has_submissions, latest
from examgen.web import create_app, guards


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return built(tmp_path_factory.mktemp("hand-in"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "build")


@pytest.fixture
def client(folder):
    return create_app(folder).test_client()


def hand_in(client, code, answers, prefix="", **more):
    return client.post(f"{prefix}/s/{code}", data=answers | more, headers=SAME_SITE)


def test_a_code_is_found_however_it_is_typed(client, folder):
    code, _ = right_answers(folder)
    for gap in ("-", "\xa0", "–", " ‑ "):
        typed = f" {code[:4].lower()}{gap}{code[4:]} "
        found = client.get("/", query_string={"code": typed}, follow_redirects=True)
        assert (code in found.text, code in found.request.url) == (True, False)
    assert "typing error" in words(client.get(f"/?code={code[:-1]}"))
    assert "No sheet of this exam" in words(client.get(f"/s/{make_code(1)}"))


def test_the_key_typed_in_earns_all_but_the_open_question(client, folder):
    code, answers = right_answers(folder)
    receipt = client.get(hand_in(client, code, answers).location)
    assert "Submission number 1" in words(receipt)
    (sheet,) = mark_folder(folder).students
    assert (sheet.variant.code, sheet.points) == (code, 40)


def test_unreadable_answers_come_back_before_anything_is_stored(client, folder):
    code, answers = right_answers(folder)
    first, second, *_ = answers
    answers[first] = '"><script>0.1.2'
    refused = hand_in(client, code, answers)
    assert refused.status_code == 422
    assert "Write one number" in words(refused)
    assert f'value="{answers[second]}"' in refused.text
    assert "<script>0" not in refused.text
    assert not has_submissions(folder)
    assert hand_in(client, code, answers, anyway="1").status_code == 303
    assert latest(folder, code).answers[first] == answers[first]
    assert "<script>0" not in client.get(f"/s/{code}/receipt").text


def test_the_teachers_title_stays_text(client):
    assert "Quiz &lt;b&gt;&amp; more" in client.get("/").text


@pytest.mark.parametrize("stage", ["open", "closed"])
def test_nothing_gives_the_key_away_before_the_release(client, folder, stage):
    code, answers = right_answers(folder)
    hand_in(client, code, dict.fromkeys(answers, ""), anyway="empty")
    set_stage(folder, stage)
    pages = [client.get(path) for path in ("/", f"/s/{code}", f"/s/{code}/receipt")]
    pages.append(hand_in(client, code, dict.fromkeys(answers, "?"), base=1))
    pages.append(
        client.post(f"/s/{code}/compare", data=dict.fromkeys(answers, "7"), headers=SAME_SITE)
    )
    pages.append(client.post(f"/s/{code}/read", data={}, headers=SAME_SITE))
    text = "".join(str(page.headers) + page.text for page in pages)
    digits = [answer.lstrip("-") for answer in answers.values() if re.search(r"\d{4}|\*", answer)]
    secrets = [SEED, "overshoots", 'class="verdict', assistant_secret(folder), *digits]
    assert [secret for secret in secrets if secret in text] == []
    closed = ["/key.json", "/static/../key.json", "/static/%2e%2e/app.py", "/submissions.sqlite"]
    closed += ["/solve", "/topic/backprop", f"/s/{code}/solution.pdf", f"/solutions/{code}.pdf"]
    assert {client.get(path).status_code for path in closed} == {404}


def test_right_and_wrong_answers_are_read_alike(client, folder):
    code, answers = right_answers(folder)
    parts = submissions.fields(key := open_key(folder), key.variants[0])
    other = {"number": "7", "choice": "A"}
    wrong = {name: other.get(part.kind, part.answer) for name, part in parts.items()}
    replies = [
        client.post(f"/s/{code}/read", data=a, headers=SAME_SITE).json for a in (answers, wrong)
    ]
    assert replies[0] == replies[1]
    assert "Read as <math" in replies[0]["notes"]["2a"]


def test_a_late_submission_is_refused_and_shown_back(client, folder):
    code, answers = right_answers(folder)
    set_stage(folder, "closed")
    late = hand_in(client, code, answers)
    assert late.status_code == 409
    assert f'value="{next(iter(answers.values()))}"' in late.text
    assert not has_submissions(folder)
    set_stage(folder, "open")
    assert hand_in(client, code, answers).status_code == 303


def test_no_receipt_is_shown_when_storing_fails(client, folder, monkeypatch):
    def full_disk(*arguments, **options):
        raise InputError("database or disk is full")

    monkeypatch.setattr(submissions, "submit", full_disk)
    code, answers = right_answers(folder)
    failed = hand_in(client, code, answers)
    assert (failed.status_code, "could not save" in words(failed)) == (503, True)
    assert f'value="{next(iter(answers.values()))}"' in failed.text


def test_released_marks_are_those_of_grade_with_overrides(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    set_stage(folder, "released")
    shown = words(client.get(f"/s/{code}"))
    assert "Points earned: 40 of 50" in shown
    assert "the total may change" in shown
    overrides = f"code,part,points,comment\n{code},5a,7.5,Costs $5 <i>or $6 **so**\n"
    (folder / "overrides.csv").write_text(overrides, encoding="utf-8")
    shown = words(client.get(f"/s/{code}"))
    assert mark_folder(folder).students[0].points == 47.5
    for expected in ("47.5 of 50", "Grade: pass", "Costs $5 <i>or $6 so", "overshoots"):
        assert expected in shown
    assert hand_in(client, code, answers, base=1).status_code == 409
    assert client.get(f"/s/{code}/solution.pdf").data.startswith(b"%PDF")


def test_a_sheet_without_a_submission_shows_its_solution_alone(client, folder):
    set_stage(folder, "released")
    shown = words(client.get(f"/s/{right_answers(folder)[0]}"))
    assert ("Nothing was handed in" in shown, "overshoots" in shown) == (True, True)


def test_a_faulty_overrides_file_leaves_marks_shown_but_not_as_final(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    set_stage(folder, "released")
    settled = f"code,part,points\n{code},5a,10\n"
    for text, total, final in (
        ("what,is\nthis,file\n", 40, False),
        (f"{settled}{right_answers(folder, 1)[0]},9z,1\n", 50, True),
    ):
        (folder / "overrides.csv").write_text(text, encoding="utf-8")
        shown = words(client.get(f"/s/{code}"))
        assert (f"{total} of 50" in shown, "may change" not in shown) == (True, final)


def test_partial_points_a_bonus_and_a_void_part_are_shown_as_such(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    set_stage(folder, "released")
    overrides = (
        f"code,part,points,comment\n{code},5a,3.5,\n{code},total,+1.5,Neat\n{code},2,void,\n"
    )
    (folder / "overrides.csv").write_text(overrides, encoding="utf-8")
    page = client.get(f"/s/{code}")
    assert ("verdict partial" in page.text, "verdict wrong" in page.text) == (True, False)
    assert re.search(r"35 of 40 This includes a bonus of 1.5 ?\. Neat", words(page))


def test_no_address_of_a_student_or_an_assistant_leads_to_the_desk(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    set_stage(folder, "released")
    for prefix in ("", f"/assist/{assistant_secret(folder)}"):
        assert not any("/desk/" in client.get(prefix + path).text for path in ("/", f"/s/{code}"))
        assert client.get(f"{prefix}/s/{code}/marked.pdf").status_code == 404


def test_only_an_assistant_keys_in_after_closing(client, folder):
    code, answers = right_answers(folder)
    set_stage(folder, "closed")
    assert hand_in(client, code, answers, "/assist/guess").status_code == 404
    saved = hand_in(client, code, answers, f"/assist/{assistant_secret(folder)}")
    assert f"Saved: {code}" in words(client.get(saved.location))
    assert latest(folder, code).keyed_in
    assert code not in client.get(f"/?saved={code}").text


def test_a_running_server_follows_a_rebuild(client, folder):
    code, answers = right_answers(folder)
    layout = re.search(r'name="layout" value="([^"]+)"', client.get(f"/s/{code}").text)[1]
    head, *problems = EVERY_KIND.split("[[problem]]")
    built(folder.parent, "[[problem]]".join([head, *problems[::-1]]), variants=4)
    assert "1. Backpropagation" in words(client.get(f"/s/{right_answers(folder, 3)[0]}"))
    assert hand_in(client, code, answers, layout=layout).status_code == 303
    assert mark_folder(folder).students[0].points == 40
    assert hand_in(client, code, answers, layout="other problems", base=1).status_code == 409


def test_a_damaged_key_does_not_stop_a_running_hand_in(client, folder):
    code, answers = right_answers(folder)
    (folder / "key.json").write_text("{", encoding="utf-8")
    assert hand_in(client, code, answers).status_code == 303


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", **SAME_SITE},
    ],
)
def test_posts_from_other_sites_are_refused(client, folder, headers):
    code, answers = right_answers(folder)
    client.get(f"/s/{code}")
    assert client.post(f"/s/{code}", data=answers, headers=headers).status_code == 403
    assert not has_submissions(folder)


def test_a_client_without_origin_or_cookies_passes_by_the_sheets_own_token(folder):
    client = create_app(folder).test_client(use_cookies=False)
    code, answers = right_answers(folder)
    form = client.get(f"/s/{code}").text
    token = re.search(r'name="token" value="(\w+)"', form)[1]
    action = re.search(r'id="answers" method="post" action="(.+?)"', form)[1]
    assert client.post(action, data=answers | {"token": token}).status_code == 303
    other, _ = right_answers(folder, 1)
    assert client.post(f"/s/{other}", data=answers | {"token": token}).status_code == 403


def test_a_post_without_the_sheets_boxes_replaces_nothing(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    assert hand_in(client, code, {"1a": "0.5"}).status_code == 409
    assert latest(folder, code).number == 1


def test_an_oversized_request_is_refused(client, folder):
    code, answers = right_answers(folder)
    assert hand_in(client, code, answers, more="9" * guards.MAX_REQUEST_BYTES).status_code == 413


def test_guessing_is_slowed_and_the_class_still_gets_in(client, folder, monkeypatch):
    clock, waits = [1000.0], []
    monkeypatch.setattr(guards, "monotonic", lambda: clock[0])
    monkeypatch.setattr(guards, "sleep", waits.append)
    code, _ = right_answers(folder)
    statuses = [client.get(f"/s/{make_code(n)}").status_code for n in range(30)]
    assert statuses == [404] * 10 + [429] * 20
    assert [client.get(f"/s/{code}").status_code for _ in range(2)] == [200, 200]
    assert waits[30:] == pytest.approx([20 * guards.SECONDS_A_MISS])
    other, _ = right_answers(folder, 1)
    assert client.get(f"/s/{other}").status_code == 200
    assert len(waits) == 32, "having opened one sheet is no way past the brake for another"
    elsewhere = client.get("/s/WRONG", environ_base={"REMOTE_ADDR": "127.0.0.2"})
    assert (elsewhere.status_code, waits[-1]) == (404, 0)
    clock[0] += 2 * guards.MEMORY_SECONDS
    assert client.get("/s/WRONG").status_code == 404


def test_a_post_that_started_from_an_older_submission_replaces_nothing(client, folder):
    code, answers = right_answers(folder)
    first, *_ = answers
    hand_in(client, code, answers)
    refused = hand_in(client, code, {first: "0.777"}, base=0)
    assert (refused.status_code, latest(folder, code).answers) == (409, answers)
    assert f"Not handed in 0.777 Stored {answers[first]}" in words(refused)
    assert f'value="{answers[first]}"' in refused.text
    assert 'name="base" value="1"' in refused.text


def test_answers_sent_again_after_a_lost_reply_are_confirmed_and_stored_once(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    set_stage(folder, "closed")
    assert (hand_in(client, code, answers).status_code, latest(folder, code).number) == (303, 1)


def test_an_empty_form_is_asked_about(client, folder):
    code, answers = right_answers(folder)
    empty = dict.fromkeys(answers, " ")
    for anyway in ({}, {"anyway": "unreadable"}):
        assert "every box is empty" in words(hand_in(client, code, empty, **anyway))
    assert not has_submissions(folder)
    assert hand_in(client, code, empty, anyway="empty").status_code == 303


def test_a_sheet_without_a_roster_asks_who_it_is(client, folder, tmp_path):
    code, answers = right_answers(folder)
    assert "You gave no name" in words(client.get(hand_in(client, code, answers).location))
    named = hand_in(client, code, answers, base=1, name=" Ana  <Novak>", student="007")
    assert "Ana <Novak> · 007" in words(client.get(named.location))
    assert (latest(folder, code).name, latest(folder, code).student) == ("Ana <Novak>", "007")
    (tmp_path / "own").mkdir()
    (tmp_path / "class.csv").write_text("id,name\n1,Bor", encoding="utf-8")
    listed = built(tmp_path / "own", variants=None, roster=tmp_path / "class.csv")
    form = create_app(listed).test_client().get(f"/s/{right_answers(listed)[0]}")
    assert 'name="student"' not in form.text


def test_before_opening_no_page_shows_a_question_and_times_are_shown(client, folder):
    code, answers = right_answers(folder)
    now, hour = datetime.now(UTC), timedelta(hours=1)
    set_times(folder, now + hour, now + 2 * hour)
    assert "Hand-in opens:" in words(client.get("/"))
    compared = client.post(f"/s/{code}/compare", data=answers, headers=SAME_SITE)
    pages = [client.get(f"/s/{code}"), hand_in(client, code, answers), compared]
    assert "has not opened yet" in words(pages[0])
    assert not any("<math" in page.text or "rate be small" in page.text for page in pages)
    set_times(folder, now - hour, now + hour)
    assert "Hand-in closes:" in words(client.get(f"/s/{code}"))


def test_leaving_ends_a_pass_without_cookies_and_spares_other_devices(folder):
    app, (code, _) = create_app(folder), right_answers(folder)
    lab, phone = app.test_client(use_cookies=False), app.test_client()
    at_home = phone.get(f"/?code={code}").location
    in_lab = lab.post("/", data={"code": code}, headers=SAME_SITE).location
    lab.post(f"{in_lab}/leave", headers=SAME_SITE)
    assert (lab.get(in_lab).status_code, phone.get(at_home).status_code) == (403, 200)
    phone.post(f"{at_home}/leave", headers=SAME_SITE)
    restarted = create_app(folder).test_client()
    restarted.set_cookie("left", phone.get_cookie("left").value)
    assert {restarted.get(link).status_code for link in (at_home, f"/s/{code}")} == {403}
    typed = restarted.post("/", data={"code": code}, headers=SAME_SITE)
    assert restarted.get(typed.location).status_code == 200


def test_a_student_can_take_back_nothing_and_an_assistant_only_a_key_in(client, folder):
    code, answers = right_answers(folder)
    prefix = f"/assist/{assistant_secret(folder)}"
    hand_in(client, code, answers)
    hand_in(client, code, dict.fromkeys(answers, "?"), prefix, base=1)
    for link in (f"{prefix}/s/{code}/undo/1", f"/s/{code}/undo/2"):
        assert client.post(link, headers=SAME_SITE).status_code == 404
    assert client.post(f"{prefix}/s/{code}/undo/2", headers=SAME_SITE).status_code == 303
    assert latest(folder, code).answers == answers


def test_a_query_needs_a_release_and_a_refused_one_keeps_its_text(client, folder):
    code, answers = right_answers(folder)
    hand_in(client, code, answers)
    asked = {"part": next(iter(answers)), "text": "Why? " * 500}
    client.post(f"/s/{code}/ask", data=asked | {"text": "Early"}, headers=SAME_SITE)
    set_stage(folder, "released")
    refused = words(client.post(f"/s/{code}/ask", data=asked, headers=SAME_SITE))
    assert ("at most 2000" in refused, refused.count("Why?"), "Early" in refused) == (
        True,
        500,
        False,
    )


def test_a_long_sub_question_stands_at_its_own_box(tmp_path):
    part = '[[problem.part]]\ntext = "Look:\\n\\n- %s\\n- more"\n'
    folder = built(tmp_path, '[[problem]]\ntype = "open"\n' + part % "apples" + part % "pears")
    code, answers = right_answers(folder)
    shown = create_app(folder).test_client().get(f"/s/{code}", follow_redirects=True).text
    first, second = (f'name="{name}"' for name in answers)
    places = [shown.index(each) for each in ("apples", first, "pears", second)]
    assert (places, shown.count("pears")) == (sorted(places), 1)
