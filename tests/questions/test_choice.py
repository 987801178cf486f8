import base64
import io
from collections import Counter

import pytest
from PIL import Image
from support.exams import sitting_of
from support.paper import paper, papers

import examgen
from examgen.authoring.written.banks import read_bank
from examgen.authoring.written.banks.aiken import read_aiken
from examgen.document.blocks import Picture, for_variant

DROPOUT = {"text": "Which?", "right": ["Dropout", "Noise"], "wrong": ["Pooling", "ReLU", "Softmax"]}
BANKS = {
    "bank.toml": r"""
[[question]]
text = 'What is $\nabla_x x^2$?'
right = "$2x$"
wrong = ["$x$", "none of these"]

[[question]]
text = "Čista ReLU je linearna."
right = false

[[question]]
text = "Which act in training?"
right = ["Dropout", "Noise"]
wrong = "Pooling"
""",
    "bank.gift": r"""// question: 1
$CATEGORY: $course$/top/Basics

::Slope::What is \(\nabla_x x^2\)? {
    =$$2x$$#Power rule.
    ~$x$
    ~none of these
    ####See the notes\: page 3.
}

Čista ReLU je linearna.{F}

An essay.{}

[html]<p>Which act in training?</p>{~%50%Dropout ~%50%Noise ~%-100%Pooling}
""",
    "bank.xml": r"""<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="category"><category><text>$course$/top/Basics</text></category></question>
<question type="multichoice">
 <questiontext format="html"><text><![CDATA[<p>What is \(\nabla_x x^2\)?<br></p>]]></text>
 </questiontext><single>true</single>
 <answer fraction="100" format="html"><text>&lt;p&gt;\(2x\)&lt;/p&gt;</text></answer>
 <answer fraction="50"><text>\(x\)</text></answer>
 <answer fraction="0"><text>none of these</text></answer>
</question>
<question type="truefalse"><questiontext><text>Čista ReLU je linearna.</text></questiontext>
 <answer fraction="0"><text>true</text></answer><answer fraction="100"><text>false</text></answer>
</question>
<question type="essay"><questiontext><text>An essay.</text></questiontext></question>
<question type="multichoice"><questiontext><text>Which act in training?</text></questiontext>
 <single>false</single><answer fraction="50"><text>Dropout</text></answer>
 <answer fraction="50"><text>Noise</text></answer>
 <answer fraction="-100"><text>Pooling</text></answer>
</question>
</quiz>
""",
    "aiken.txt": r"""What is $\nabla_x x^2$?
A. $2x$
B. $x$
C. none of these
ANSWER: A

Čista ReLU je linearna.
A) true
B) false
ANSWER: B
Which act in training?
A) Dropout
B) Noise
C) Pooling
ANSWER: A, B
""",
}


def ticked(part):
    return {part.options[ord(letter) - ord("A")] for letter in part.answer.split(", ")}


def written(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def test_each_student_has_an_order_of_their_own_and_the_key_follows_it():
    sheets = papers("choice", 40, **DROPOUT)
    assert len({tuple(sheet.parts["answer"].options) for sheet in sheets}) > 25
    for sheet in sheets:
        assert ticked(sheet.parts["answer"]) == {"Dropout", "Noise"}
        assert sheet.verdicts(sheet.answers) == {"answer": "correct"}
        assert sheet.sheet({"answer": "ABCDE"}).points == 0


def test_no_letter_is_a_better_guess_and_a_closing_option_stays_last():
    wrong = ["None of the above", 1, 2, 3, 5, 6]
    sitting = sitting_of({"type": "choice", "text": "2+2?", "right": 4, "wrong": wrong}, count=600)
    parts = [key.parts[0] for key in sitting.problems[1].keys]
    assert {part.options[-1] for part in parts} == {"None of the above"}
    counts = Counter(part.answer for part in parts)
    assert len(counts) == 6 and all(70 < count < 130 for count in counts.values())
    assert not sitting.notes


def test_some_of_the_options_always_hold_a_right_and_a_wrong_one():
    for sheet in papers("choice", 20, **DROPOUT, show=2):
        assert len(ticked(sheet.parts["answer"])) == 1 and len(sheet.parts["answer"].options) == 2
    for sheet in papers("choice", 10, **DROPOUT, multiple=False):
        assert len({"Dropout", "Noise"} & set(sheet.parts["answer"].options)) == 1


@pytest.mark.parametrize(("last", "shuffle"), [("Both A and B", True), ("three", False)])
def test_an_order_that_matters_is_kept(last, shuffle):
    keys = {"text": "?", "options": ["one", "two", last], "right": "two", "shuffle": shuffle}
    assert {sheet.answers["answer"] for sheet in papers("choice", 10, **keys)} == {"B"}


def test_a_statement_is_in_the_exams_language():
    part = paper("choice", {"language": "de"}, text="?", right=False).parts["answer"]
    assert part.answer == "B" and "False." not in part.options


def test_a_typo_keeps_the_identity_and_a_swap_does_not():
    def identity(**keys):
        return sitting_of({"type": "choice", **DROPOUT, **keys}).key.worksheets[0].fingerprint

    assert identity() == identity(text="Which of them?", right=["Drop-out", "Noise"], points=3)
    assert identity() != identity(right=["Dropout", "ReLU"], wrong=["Pooling", "Noise", "Softmax"])


@pytest.mark.parametrize("name", BANKS)
@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\xa0\r\n", "utf-8-sig")])
def test_every_format_gives_the_same_questions(tmp_path, name, ending, encoding):
    bank = read_bank(written(tmp_path, name, BANKS[name].replace("\n", ending), encoding))
    assert [
        (q.text, [option.text for option in q.options], sorted(q.right), q.multiple)
        for _, q in bank.questions
    ] == [
        (r"What is $\nabla_x x^2$?", ["$2x$", "$x$", "none of these"], [0], False),
        ("Čista ReLU je linearna.", ["true", "false"], [1], False),
        ("Which act in training?", ["Dropout", "Noise", "Pooling"], [0, 1], True),
    ]
    assert len(bank.left_out) == (name in ("bank.gift", "bank.xml"))


def test_a_pick_gives_everyone_the_same_mix_and_outlives_its_bank(tmp_path):
    bank = written(tmp_path, "bank.gift", BANKS["bank.gift"])
    text = '[[problem]]\ntype = "choice"\nbank = "bank.gift"\npick = 2\ncategory = "basics"'
    exam = written(tmp_path, "exam.toml", text)
    build = examgen.build(exam, variants=12, out=tmp_path / "out", pdf="none")
    assert any("line 13" in note for note in build.notes)
    pairs = [sheet.problems[0].parts for sheet in build.key.variants]
    assert {frozenset(ticked(single)) for single, _ in pairs} == {
        frozenset(["$2x$"]),
        frozenset(["False."]),
    }
    assert all(ticked(multiple) == {"Dropout", "Noise"} for _, multiple in pairs)
    bank.unlink()
    exported = examgen.export(tmp_path / "out", to="moodle", solutions=True)
    assert "See the notes: page 3." in exported.path.read_text("utf-8")


def test_moodles_html_and_pictures(tmp_path):
    Image.new("RGB", (30, 20)).save(picture := io.BytesIO(), "PNG")
    html = (
        "<p>Is <b>a*b </b>x<sub>1</sub> &lt; 5$?</p><ul><li>one</li><li><code>a_b</code></li></ul>"
        "<table><tr><th>x</th><th>y</th></tr><tr><td>1</td><td></td></tr></table>"
        '<img src="@@PLUGINFILE@@/a%20b.png">'
    )
    file = f'<file name="a b.png">{base64.b64encode(picture.getvalue()).decode()}</file>'
    xml = BANKS["bank.xml"].replace(
        "<text>Čista ReLU je linearna.</text>", f"<text><![CDATA[{html}]]></text>{file}"
    )
    path = written(tmp_path, "bank.xml", xml)
    assert read_bank(path).questions[1][1].text.split("\n\n")[:3] == [
        r"Is **a\*b** x${}_{\text{1}}$ \< 5\$?",
        "- one\n- `a_b`",
        "| x | y |\n|---|---|\n| 1 | |",
    ]
    record = sitting_of({"type": "choice", "bank": str(path)}).problems[1]
    blocks = for_variant(record.question, record.values.variant(0))
    assert any(isinstance(block, Picture) for block in blocks)


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("bank.toml", 'wrong = "Pooling"', "wrng = 1", ["line 11", 'Did you mean "wrong"']),
        ("bank.toml", "[[question]]", "[[problem]]", ["line 2", "[[question]]"]),
        ("bank.toml", '"$x$"', "'$\\nosuch$'", ["line 2", "cannot be set"]),
        ("bank.gift", "~$x$", "~$y = x$", ["line 4", "write \\="]),
        ("bank.gift", "x^2", "x^{2}", ["line 4", "one pair of braces"]),
        ("bank.gift", "=$$2x", "~$$2x", ["line 4", "at least one right"]),
        ("bank.xml", "</quiz>", "", ["line", "not valid XML"]),
        ("bank.xml", "<quiz>", '<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>', ["line 2", "entities"]),
        ("bank.xml", "<br>", '<img src="elsewhere.png">', ["line 4", "not in this file"]),
        ("aiken.txt", "ANSWER: B", "ANSWER: C", ["line 10", "no option C"]),
        ("aiken.txt", "ANSWER: B\n", "", ["line 10", "ANSWER"]),
        ("aiken.txt", "ANSWER: A, B", "", ["line 11", "ANSWER"]),
        ("aiken.txt", "A) true\nB) false", "А) да\nБ) нет", ["line 8", "cyrillic", "Latin"]),
        ("aiken.txt", "C) Pooling", "С) Pooling", ["line 14", "cyrillic"]),
        ("aiken.txt", "ANSWER: B", "ANSWER: В", ["line 10", "cyrillic"]),
        ("aiken.txt", "ANSWER", "ОТВЕТ", ["line 5", "ANSWER"]),
        ("aiken.txt", "Noise", "Noise\0", ["line 13", "control character"]),
        ("aiken.txt", "B) Noise", "B) Dropout", ["line 11", "twice"]),
    ],
)
def test_a_slip_in_a_bank_is_named_with_both_lines(tmp_path, name, old, new, words):
    written(tmp_path, name, BANKS[name].replace(old, new))
    exam = written(tmp_path, "exam.toml", f'[[problem]]\ntype = "choice"\nbank = "{name}"')
    with pytest.raises(examgen.InputError) as error:
        examgen.solve(exam)
    for word in ["exam.toml: line 3", f"{name}: {words[0]}", *words]:
        assert word in str(error.value)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["1. Why?", "2) 0.5 is?", "Q10: How?"], ["Why?", "0.5 is?", "How?"]),
        (["1.\nWhy?", "2.How?", "0.5 is?"], ["Why?", "How?", "0.5 is?"]),
        (["1. Why?"], ["Why?"]),
        (["2. Schicht?", "Wie?"], [r"2\. Schicht?", "Wie?"]),
        (["Кто?\nА. Н. Горбань?"], ["Кто? А. Н. Горбань?"]),
    ],
)
def test_aiken_questions_lose_their_numbers_and_nothing_else(typed, read):
    text = "".join(f"{question}\nA) yes\nB) no\nANSWER: A\n" for question in typed)
    assert [keys["text"] for _line, keys in read_aiken(text)] == read


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"wrong": []}, "at least one wrong"),
        ({"shuffle": False}, "always come first"),
        ({"wrong": ["$b$", "w"]}, "option's letter"),
        ({"show": 6}, "only 5"),
        ({"pick": 2}, "goes with a `bank`"),
        ({"bank": "none.gift"}, "has its own"),
        ({"wrong": [], "options": ["Dropout", "Noize", "x"]}, 'Did you mean "Noize"'),
    ],
)
def test_a_question_that_cannot_be_marked_is_refused(keys, cause):
    with pytest.raises(examgen.InputError, match=cause):
        sitting_of({"type": "choice", **DROPOUT, **keys})
