import random

import pytest
from support.classes import saved_rows
from support.lms_builds import awkward, every_type, stored, wrong_answer
from support.lms_readers import write_csv
from support.moodle_reports import FINISHED, WORDING, Quiz

from examgen.api.building import build
from examgen.api.grading import grade, mark_folder
from examgen.errors import InputError
from examgen.language import language_codes
from examgen.lms.labels import LABEL
from examgen.store.sitting import Student


@pytest.fixture
def quiz(tmp_path):
    return Quiz(tmp_path, {"type": "neuron-update"}, {"type": "separability"}, count=3)


def outcome(sheet):
    return [(mark.id, mark.verdict, mark.points, mark.mistakes) for mark in sheet.parts]


def causes(grading):
    return "\n".join(map(str, grading.review))


@pytest.mark.parametrize("wording", WORDING)
def test_a_report_is_marked_as_the_plain_table_is(tmp_path, wording):
    language = wording if wording in language_codes() else "en"
    types = every_type() if wording == "en" else [{"type": "backprop"}, {"type": "separability"}]
    problems = [*types, awkward(tmp_path)]
    quiz, rng = (
        Quiz(tmp_path, *problems, wording=wording, language=language, count=4),
        random.Random(1),
    )

    def answer(part):
        if part.kind == "open":
            return "Because; part of it is 1: so."
        odd = [] if part.options else [part.answer.replace(".", ","), "1/2", "a; b"]
        return rng.choice([part.answer] * 5 + [wrong_answer(part), "", *odd])

    typed = [{p.id: answer(p) for q in v.problems for p in q.parts} for v in quiz.key.variants]
    ids = quiz.key.part_ids()
    rows = [[v.code, *map(t.get, ids)] for v, t in zip(quiz.key.variants, typed, strict=True)]
    plain = mark_folder(tmp_path, write_csv(tmp_path / "plain.csv", [["code", *ids], *rows]))
    attempts = [
        (f"s{row}", [quiz.cells(n, row, typed[row]) for n in reversed(quiz.stock)])
        for row in range(4)
    ]
    for shown, web in (((0, 1), True), ((0, 1, 2), False)):
        marked = quiz.mark(*attempts, shown=shown, web=web)
        assert list(map(outcome, marked.students)) == list(map(outcome, plain.students))
    assert [sheet.variant.student for sheet in marked.students] == [
        f"s{row}@example.org" for row in range(4)
    ]
    verdicts = {mark.verdict for sheet in marked.students for mark in sheet.parts}
    assert verdicts >= {"correct", "wrong", "blank", "unreadable", "unmarked"}


def test_each_problem_may_be_of_another_sheet_and_students_may_share_them(quiz):
    mixed = [quiz.cells(1, 2), quiz.cells(2, 0)]
    grading = quiz.mark(("kos", mixed), ("zor", mixed))
    assert [(sheet.points, sheet.provisional) for sheet in grading.students] == [(20, False)] * 2
    assert not grading.review and not grading.absent


def test_what_moodle_cannot_credit_is_credited(tmp_path):
    neuron = {"type": "backprop", "ask": ["y_2_1", "E"], "given": {"targets": [[0.9]]}}
    quiz = Quiz(tmp_path, neuron, {"type": "separability"}, awkward(tmp_path, given={"a": 5}))
    doubled = {part.id: f"{2 * part.value:g}" for part in quiz.stock[2][0][0].parts[1:]}
    typed = {"1a": "0.2", "1b": "0.245", "3a": "-5/7", "3d": "x + 4x", **doubled}
    [sheet] = quiz.mark(("kos", [quiz.cells(n, 0, typed) for n in (1, 2, 3)])).students
    marks = {mark.id: mark for mark in sheet.parts}
    assert (marks["1b"].verdict, marks["3a"].mistakes) == ("follow_through", ["sign"])
    assert {marks[part].verdict for part in (*doubled, "3d")} == {"correct"}


@pytest.mark.parametrize("wording", WORDING)
@pytest.mark.parametrize(
    ("shown", "box"),
    [((1,), "question text"), ((1, 2), "question text"), ((0,), "response"), ((0, 2), "response")],
)
def test_a_missing_column_names_the_box_to_tick(tmp_path, wording, shown, box):
    quiz = Quiz(tmp_path, {"type": "separability"}, wording=wording)
    with pytest.raises(InputError, match=f'responses.html.*tick "{box}"'):
        quiz.mark(("kos", [quiz.cells(1)]), shown=shown)


def test_the_grades_report_is_told_from_the_responses_report(quiz):
    header = [*quiz.lead.split("|"), "Q. 1 /6.00"]
    path = write_csv(quiz.folder / "grades.csv", [header, ["Kos", "Ana", "a@b.c", *FINISHED, "6"]])
    with pytest.raises(InputError, match="Grades report"):
        mark_folder(quiz.folder, path)


def test_nobody_is_given_zero_for_an_attempt_that_is_missing_or_unfinished(quiz):
    going = ["In progress", "2 May  4:02 PM", "-", "-", "-"]
    unanswered = [[quiz.cells(n)[0], "-", "-"] for n in (1, 2)]
    grading = quiz.mark(
        ("away", [["-"] * 3] * 2, ["-"] * 5),
        ("busy", unanswered, going),
        ("half", [quiz.cells(1), unanswered[1]], going),
        ("idle", unanswered),
    )
    assert [variant.student for variant in grading.absent] == ["away@example.org"]
    assert [(s.variant.student, s.points, s.provisional) for s in grading.students] == [
        ("half@example.org", 10, True),
        ("idle@example.org", 0, False),
    ]
    assert "row 3, busy@example.org: not marked: the attempt was never submitted" in causes(grading)


def test_doubtful_rows_are_listed_and_the_rest_is_marked(quiz):
    good = [quiz.cells(1), quiz.cells(2)]
    stale = good[0][0].replace(LABEL.search(good[0][0])[0][:8], "AAAAAAAA")
    grading = quiz.mark(
        ("good", good),
        ("stale", [[stale, *good[0][1:]], good[1]]),
        ("twin", [good[0], quiz.cells(1, 1)]),
        ("sly", [good[0], quiz.cells(2, 0, {"2b": "1; part 3: 2"})]),
        ("again", good),
        ("again", [quiz.cells(1, 1), good[1]]),
    )
    assert {s.variant.student for s in grading.students if not s.provisional} == {
        "good@example.org"
    }
    for cause in ("variant AAAAAAAA", "repeats problem 1", "does not have the 4 parts", "again@"):
        assert cause in causes(grading)


def test_the_teachers_own_questions_are_left_out_with_a_note(quiz):
    grading = quiz.mark(("kos", [["Your name?", "Ana", ""], quiz.cells(2)]))
    assert [(sheet.points, sheet.max_points) for sheet in grading.students] == [(10, 10)]
    assert "question 1 is not from examgen" in grading.notes[0]
    assert "a sheet has 2 problems" in grading.notes[1]


def test_a_report_of_another_build_is_refused(quiz, tmp_path):
    stored(tmp_path / "other", {"type": "neuron-update"}, {"type": "separability"}, seed="other")
    with pytest.raises(InputError, match=r"none of the variants .* is of this build"):
        mark_folder(tmp_path / "other", quiz.report(("kos", [quiz.cells(1)])))


def test_a_report_survives_a_rebuild_that_reorders_the_problems(quiz, tmp_path):
    report = quiz.report(("kos", [quiz.cells(1), quiz.cells(2, 1)]))
    exam = tmp_path / "exam.toml"
    exam.write_text('[[problem]]\ntype = "separability"\n[[problem]]\ntype = "neuron-update"')
    build(exam, out=quiz.folder, pdf="none")
    assert [sheet.points for sheet in mark_folder(quiz.folder, report).students] == [20]


def test_students_keep_their_rosters_ids_whichever_variant_they_drew(tmp_path):
    roster = [
        Student("007", "Ana Kos", {"ID number": "007", "Email address": "Kos@example.org"}),
        Student("008", "Bor Zor", {"ID number": "008", "Email address": "zor@example.org"}),
    ]
    quiz = Quiz(tmp_path, {"type": "lipschitz"}, students=roster)
    grading = quiz.mark(("kos", [quiz.cells(1, 1)]))
    assert [(sheet.variant.student, sheet.points) for sheet in grading.students] == [("007", 10)]
    assert [variant.student for variant in grading.absent] == ["008"]


def test_a_column_of_the_teachers_own_may_follow_the_report(quiz):
    path = quiz.report(("kos", [quiz.cells(1), quiz.cells(2)]), web=False)
    header, row = saved_rows(path)
    write_csv(path, [[*header, "Notes"], [*row, "late"]])
    assert [sheet.points for sheet in mark_folder(quiz.folder, path).students] == [20]


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: [*rows, ["Overall average", *[""] * 6, "5.00"]],
        lambda rows: [*rows, ["Total", *["-"] * 6, "10.00", *["-"] * 6]],
        lambda rows: [*rows, ["Mean of the class", *[""] * 6, "5.00"]],
        lambda rows: [["```csv"], *rows, ["```"]],
        lambda rows: [row[::-1] for row in rows],
        lambda rows: [row[8:] + row[:8] for row in rows],
        lambda rows: [row[:8] + row[10::3] + row[9::3] + row[8::3] for row in rows],
        lambda rows: [[*row[:3], "Phone 1" if row is rows[0] else "", *row[3:]] for row in rows],
    ],
)
def test_further_rows_and_moved_columns_change_nothing(quiz, change):
    going = ["In progress", "2 May  4:02 PM", "-", "-", "-"]
    path = quiz.report(
        ("Total", [quiz.cells(1, 1, {"1a": "77"}), quiz.cells(2)]),
        ("half", [quiz.cells(1), [quiz.cells(2)[0], "-", "-"]], going),
        ("Summe", [["-"] * 3] * 2, ["-"] * 5),
        web=False,
    )
    plain = mark_folder(quiz.folder, path)
    changed = mark_folder(quiz.folder, write_csv(path, change(saved_rows(path))))
    assert list(map(outcome, changed.students)) == list(map(outcome, plain.students))
    assert [sheet.student for sheet in changed.absent] == ["Summe@example.org"]
    assert [item.cause for item in changed.review] == [item.cause for item in plain.review]
    assert (len(changed.students), changed.notes) == (2, [])


@pytest.mark.parametrize(("rows", "cause"), [(1, "has no finished attempt"), (0, "is empty")])
def test_a_report_without_rows_is_said_to_be_so(quiz, rows, cause):
    path = quiz.report(("kos", [quiz.cells(1), quiz.cells(2)]), web=False)
    with pytest.raises(InputError, match=cause):
        mark_folder(quiz.folder, write_csv(path, saved_rows(path)[:rows]))


def test_a_label_of_0_1_0_with_the_sheets_own_code_is_still_marked(quiz):
    cells = [quiz.cells(1), quiz.cells(2)]
    for question in cells:
        question[0] = question[0].replace(
            LABEL.search(question[0])[0][:8], quiz.key.variants[0].code
        )
    assert [sheet.points for sheet in quiz.mark(("kos", cells)).students] == [20]


@pytest.mark.parametrize("rows", [(0, 0), (0, 1), (1, 0)])
@pytest.mark.parametrize("student", ["", "kos@example.org"])
def test_an_override_of_0_1_0_names_an_attempt_by_the_codes_it_drew_on(tmp_path, rows, student):
    problems = {"type": "neuron-update"}, {"type": "lipschitz"}
    quiz = Quiz(tmp_path, *problems, count=3, notation="0.1.0")
    code = "+".join(dict.fromkeys(quiz.key.variants[row].code for row in rows))
    titles = ["code", "student", "part", "points"]
    write_csv(tmp_path / "overrides.csv", [titles, [code, student, "1", "4"]])
    grading = quiz.mark(
        ("kos", [quiz.cells(1, rows[0]), quiz.cells(2, rows[1])]),
        ("zajc", [quiz.cells(1, 2), quiz.cells(2, 0)]),
    )
    assert ([sheet.points for sheet in grading.students], grading.review) == ([14, 20], [])


def test_a_code_of_0_1_0_that_is_now_another_students_gives_nobody_points(tmp_path):
    students = [Student(f"{name}@example.org") for name in ("kos", "zajc")]
    quiz = Quiz(tmp_path, {"type": "neuron-update"}, students=students, notation="0.1.0")
    code = quiz.key.variants[0].code
    write_csv(tmp_path / "overrides.csv", [["code", "part", "points"], [code, "1", "4"]])
    grading = quiz.mark(("kos", [quiz.cells(1, 1)]), ("zajc", [quiz.cells(1, 0)]))
    assert [(sheet.points, sheet.provisional) for sheet in grading.students] == [(10, True)] * 2
    assert "Give the student's id" in causes(grading)


@pytest.mark.parametrize("web", [True, False])
def test_an_essay_is_whole_or_said_to_be_in_doubt(tmp_path, web):
    quiz, essay = Quiz(tmp_path, {"type": "open", "text": "Why?"}), "If eps<1 & <b>,\nit helps."
    grading = quiz.mark(("kos", [quiz.cells(1, 0, {"1a": essay})]), web=web)
    assert (grading.students[0].parts[0].typed == essay) == web
    assert ("HTML table" in causes(grading)) != web


@pytest.mark.parametrize(
    ("typed", "doubted"),
    [({"1c": "<0.5"}, "1c 1d 1e"), ({"1b": "1<2", "1d": "3>2"}, "1b 1c 1d 1e")],
)
def test_a_cut_in_a_box_puts_it_and_the_later_ones_in_doubt(tmp_path, typed, doubted):
    quiz = Quiz(tmp_path, {"type": "lipschitz"})
    attempt = ("kos", [quiz.cells(1, 0, typed)])
    grading = quiz.mark(attempt, web=False)
    [sheet], [item] = grading.students, [i for i in grading.review if "HTML" in i.cause and i.part]
    assert (item.part, sheet.provisional) == (doubted, True)
    assert {mark.verdict for mark in sheet.parts if mark.id not in doubted} == {"correct"}
    assert {mark.typed for mark in sheet.parts if mark.id in doubted} == {""}
    [whole] = quiz.mark(attempt, web=True).students
    assert {mark.id: mark.typed for mark in whole.parts if mark.id in typed} == typed


@pytest.mark.parametrize(
    "typed", [{"1d": "%s<1"}, {"1d": "<%s"}, {"1b": "%s<b>0"}, {"1b": "<i>%s</i>"}]
)
def test_a_cut_without_a_sign_reaches_no_gradebook_until_the_whole_report_is_graded(
    tmp_path, typed
):
    quiz = Quiz(tmp_path, {"type": "lipschitz", "ask": ["sample_constant", "norm", "bound"]})
    right = {part.id: part.answer for part in quiz.stock[1][0][0].parts}
    typed = {id: text % right[id] for id, text in typed.items()}
    attempts = ("kos", [quiz.cells(1, 0, typed)]), ("zor", [quiz.cells(1)])
    cut = grade(tmp_path, quiz.report(*attempts, web=False), pdf="none")
    assert [sheet.provisional for sheet in cut.students] == [True, True]
    assert [item.kind for item in cut.review] == ["cut"]
    assert not (tmp_path / "results" / "moodle-import.csv").exists()
    grade(tmp_path, quiz.report(*attempts), pdf="none")
    whole = grade(tmp_path, pdf="none")
    assert {mark.id: mark.typed for mark in whole.students[0].parts} == right | typed
    assert "cut" not in [item.kind for item in whole.review]
    assert saved_rows(tmp_path / "results" / "moodle-import.csv")[1:] == [["zor@example.org", "10"]]


@pytest.fixture
def bound_quiz(tmp_path):
    problem = {"type": "lipschitz", "ask": ["sample_constant", "norm", "bound"]}
    return Quiz(tmp_path, problem, {"type": "separability"}, count=3)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("typed", [{}, {"1d": "2<3"}, {"1b": "2<3"}, {"1b": "2<b>3"}])
def test_a_download_that_cuts_never_replaces_the_whole_one(bound_quiz, typed, together):
    quiz = bound_quiz
    kos, zor = ((name, [quiz.cells(1, 0, typed), quiz.cells(2)]) for name in ("kos", "zor"))
    page, table = quiz.report(kos), quiz.report(kos, zor, web=False)
    [whole] = mark_folder(quiz.folder, page).students
    for given in ([page, table] if together else table, None):
        again, late = mark_folder(quiz.folder, given).students
        assert [mark.typed for mark in again.parts] == [mark.typed for mark in whole.parts]
        assert (again.points, again.provisional) == (whole.points, whole.provisional)
        assert late.provisional


@pytest.mark.parametrize(
    ("first", "second", "row", "status"),
    [
        ("2<3", "4", 0, FINISHED),
        ("23", "2", 0, FINISHED),
        ("2", "2", 1, FINISHED),
        ("2", "2", 0, ["In progress", "2 May  4:02 PM", "-", "-", "-"]),
    ],
)
def test_another_attempt_in_a_download_that_cuts_does_count(bound_quiz, first, second, row, status):
    quiz = bound_quiz
    quiz.mark(("kos", [quiz.cells(1, 0, {"1d": first}), quiz.cells(2)], status))
    grading = quiz.mark(("kos", [quiz.cells(1, row, {"1d": second}), quiz.cells(2)]), web=False)
    [sheet] = grading.students
    assert [mark.typed for mark in sheet.parts if mark.id == "1d"] == [second]
    assert "cut" in [item.kind for item in grading.review]


def test_confirming_a_download_that_cuts_holds_for_that_download_alone(quiz):
    attempts = [(name, [quiz.cells(1), quiz.cells(2)]) for name in ("kos", "zor")]
    first = quiz.report(attempts[0], web=False)
    assert not mark_folder(quiz.folder, first, confirm=True).students[0].provisional
    assert not mark_folder(quiz.folder, first).review
    assert all(sheet.provisional for sheet in quiz.mark(*attempts, web=False).students)


def test_a_quiz_of_choices_alone_is_final_from_any_download(tmp_path):
    quiz = Quiz(tmp_path, {"type": "choice", "text": "?", "right": ["yes"], "wrong": ["no"]})
    [sheet] = quiz.mark(("kos", [quiz.cells(1)]), web=False).students
    assert (sheet.points, sheet.provisional) == (10, False)


def test_a_tick_that_was_cut_off_is_not_taken_for_no_tick(tmp_path):
    quiz = Quiz(tmp_path, {"type": "choice", "text": "?", "right": ["a<b", "c<d"], "wrong": ["e"]})
    assert "HTML table" in causes(quiz.mark(("kos", [quiz.cells(1)]), web=False))
    [whole] = quiz.mark(("kos", [quiz.cells(1)]), web=True).students
    assert (whole.points, whole.provisional) == (10, False)


def test_a_web_page_that_breaks_off_is_refused(quiz):
    path = quiz.report(("kos", [quiz.cells(1), quiz.cells(2)]), web=True)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(InputError, match=r"responses\.html.*ends within its table"):
        mark_folder(quiz.folder, path)
