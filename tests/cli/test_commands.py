import json
import re
import subprocess
import sys

import pypdfium2
import pytest
from support.exams import needs, run_examgen

import examgen
from examgen.api.samples import sample_names


@pytest.fixture
def home(tmp_path):
    examgen.init(tmp_path / "exam.toml")
    return tmp_path


def test_help_loads_no_heavy_library():
    code = "import sys, examgen.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "sympy", "pydantic", "jinja2", "rich", "flask"} & set(loaded)


def test_a_late_students_sheet_is_named(home):
    def build(*rows):
        (home / "class.csv").write_text("\n".join(["id,name", *rows]), "utf-8")
        options = ["--roster", "class.csv", "--pdf", "typst", "--out", "out"]
        return run_examgen("build", "exam.toml", *options, cwd=home).stdout

    assert "new:" not in build("1,Ana", "3,Cene")
    ((file, who),) = re.findall(r"^  (\S+) (.*)", build("1,Ana", "2,Bor", "3,Cene"), re.M)
    assert who == "2 Bor"
    assert "Bor" in pypdfium2.PdfDocument(home / "out" / file)[0].get_textpage().get_text_range()
    assert "new:" not in build("1,Ana", "2,Bor", "3,Cene")


def test_json_is_all_that_standard_output_holds(home):
    (home / "pinned.toml").write_text('[[problem]]\ntype = "backprop"\ngiven.rate = 1', "utf-8")
    solved = run_examgen("solve", "pinned.toml", "--json", cwd=home)
    assert "no-rate" in solved.stderr
    assert "new_w_2_1_0" in json.loads(solved.stdout)["problems"][0]["values"]
    assert {"backprop", "open"} < {
        t["type"] for t in json.loads(run_examgen("list", "--json").stdout)
    }


def test_the_key_typed_back_earns_every_point(home):
    assert (
        run_examgen("build", "exam.toml", "--variants", 2, "--pdf", "none", cwd=home).returncode
        == 0
    )
    key = json.loads((home / "output/exam/key.json").read_bytes())
    parts = [[part for p in v["problems"] for part in p["parts"]] for v in key["variants"]]
    rows = [["code", *(part["id"] for part in parts[0])]]
    rows += [
        [v["code"], *(p["answer"] for p in ps)]
        for v, ps in zip(key["variants"], parts, strict=True)
    ]
    (home / "answers.csv").write_text("\n".join(map(",".join, rows)), "utf-8")
    (home / "exam.toml").unlink()
    graded = json.loads(
        run_examgen("grade", "output/exam", "answers.csv", "--json", cwd=home).stdout
    )
    assert [(s["points"], s["max_points"]) for s in graded["students"]] == [(40, 40)] * 2
    assert not list((home / "output/exam").rglob("*.pdf"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("build missing.toml", "missing.toml"),
        ("build .", "cannot read"),
        ("build exam.toml --variants 0", "from 1 to"),
        ("build exam.toml --variants 1000000", "from 1 to"),
        ("build exam.toml --variants 2 --roster exam.toml", "not both"),
        ("build exam.toml --roster missing.csv", "missing.csv"),
        ("build exam.toml --language xx", '"xx"'),
        ("build exam.toml --out exam.toml", "exam.toml"),
        ("build exam.toml --pdf word", "typst"),
        ("init exam.toml", "exists already"),
        ("init new.toml --sample deep-lerning", '"deep-learning"'),
        ("list backprob", '"backprop"'),
        ("derive 2-2-1 --loss hinge", "half-sse"),
        ("derive 500-500-500", "too large"),
        ("grade .", "key.json"),
        ("export . --to moodle", "key.json"),
        ("serve nowhere", "nowhere"),
        ("release .", "key.json"),
        ("check nothing.py", "nothing.py"),
    ],
)
def test_bad_input_exits_2_with_the_cause(home, arguments, words):
    done = run_examgen(*arguments.split(), cwd=home, timeout=60)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("tex", [pytest.param(True, marks=needs("pdflatex")), False])
def test_the_demo_runs_twice_under_an_odd_path_and_locale(tmp_path, tex):
    out = tmp_path / "izpit č 100% #1"
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for _ in range(2):
        done = run_examgen("demo", "--out", out, env=env if tex else env | {"PATH": ""})
        assert done.returncode == 0, done.stderr
    assert len(list(out.glob("exams/*.pdf"))) == len(list(out.glob("solutions/*.pdf"))) == 24
    assert len(list(out.glob("results/feedback/*.pdf"))) == 23
    assert (
        "Student 1" in pypdfium2.PdfDocument(out / "exams.pdf")[0].get_textpage().get_text_range()
    )
    graded = examgen.grade(out, out / "demo-answers.csv", pdf="none").to_json()
    parts = [part for student in graded["students"] for part in student["parts"]]
    verdicts = {"correct", "follow_through", "partial", "wrong", "blank", "unreadable"}
    assert {part["verdict"] for part in parts} == verdicts
    assert len({mistake for part in parts for mistake in part["mistakes"]}) > 5


@pytest.mark.parametrize("maths", [r"\nosuch", r"\frac{1", "x^^2", r"\left( x"])
def test_a_piped_error_from_maths_has_no_colour_codes(home, maths):
    (home / "bad.toml").write_text(f"[[problem]]\ntype = 'open'\ntext = '${maths}$'", "utf-8")
    refused = run_examgen("build", "bad.toml", cwd=home)
    assert (refused.returncode, "\x1b" in refused.stderr) == (2, False)


def test_init_offers_every_ready_exam():
    offered = re.findall(r"[\w-]+", re.sub(r"-\s+", "-", run_examgen("init", "--help").stdout))
    assert set(sample_names()) <= set(offered)


def test_derive_does_not_write_over_another_kind_of_file(home):
    before = (home / "exam.toml").read_bytes()
    refused = run_examgen("derive", "2-1", "--out", "exam.toml", cwd=home)
    assert (refused.returncode, (home / "exam.toml").read_bytes()) == (2, before)
    assert "give another name" in refused.stderr


def test_a_suggested_command_quotes_a_path_with_spaces(home):
    assert 'examgen build "my exam.toml" ' in run_examgen("init", "my exam.toml", cwd=home).stdout


def test_reopening_after_a_release_says_what_students_have_seen(home):
    folder = examgen.build(home / "exam.toml", pdf="none", out=home / "out").folder
    examgen.set_stage(folder, "released")
    assert "seen their solutions" in run_examgen("reopen", folder).stderr
    assert not run_examgen("reopen", folder).stderr
