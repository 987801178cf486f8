"""Times whole commands from a cold process, and prints the tables of docs/benchmarks.md.

    python benchmarks/commands.py [--peer FOLDER]
        [targets] [scale] [rebuilds] [types] [others] [api]

FOLDER holds five R/exams exercises (*.Rnw) like our first five types. Without it, or without
R/exams, the baseline is one pdflatex run for each sheet and each solution.
"""

import argparse
import compileall
import csv
import itertools
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from timeit import timeit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.simulation import oracle_of
from support.simulation_students import Student
from timing import megabytes, seconds

import examgen
from examgen.api.samples import sample_path
from examgen.exam.catalogue import built_in_names, find_type
from examgen.rendering.pdf.sheets import engine_seconds
from examgen.store.folder import open_key
from examgen.store.key import Key, Sheet
from examgen.store.stored_sitting import open_sitting

EXAMGEN = Path(sys.executable).with_name("examgen")
FIRST_FIVE = ("neuron-update", "backprop", "threshold-error", "separability", "lipschitz")
COURSE = sample_path("perceptron-course")
OUT = Path("out")
R_JOBS = {
    "pdf": "exams2pdf(files, n = {}, edir = here, dir = tempfile(), "
    'template = c("exam", "solution"))',
    "moodle": "exams2moodle(files, n = {}, edir = here, dir = tempfile())",
}


def write_exam(*names: str) -> None:
    tables = [{"type": name, **find_type(name).example_options()} for name in names]
    toml = partial(json.dumps, separators=(", ", " = "), ensure_ascii=False)
    keys = ("".join(f"{k} = {toml(v)}\n" for k, v in table.items()) for table in tables)
    Path("exam.toml").write_text("".join(f"[[problem]]\n{text}" for text in keys), "utf-8")


def clear() -> None:
    shutil.rmtree(OUT, ignore_errors=True)


def build(variants: int, pdf: str) -> list[object]:
    return [EXAMGEN, "build", "exam.toml", "--variants", variants, "--pdf", pdf, "--out", OUT]


def random_errors(key: Key, sheet: Sheet, rng: Random) -> dict[str, str]:
    """A fifth of the answers are wrong and a twentieth blank."""
    answers = {}
    for part in (part for problem in sheet.problems for part in problem.parts):
        slip = f"{rng.uniform(-1, 1):.4f}" if part.kind == "number" else "A"
        answers[part.id] = rng.choices([part.answer, slip, ""], [15, 4, 1])[0]
    return answers


def worked_errors(key: Key, sheet: Sheet, rng: Random) -> dict[str, str]:
    """Known mistakes, misread givens, slips and short answers, all carried on."""
    answers = {}
    for problem, worksheet in zip(sheet.problems, key.worksheets, strict=True):
        alone = replace(key, worksheets=[worksheet]), replace(sheet, problems=[problem])
        student = Student(oracle_of(problem.type), {}, *alone, rng)
        known = student.oracle.mistakes({})
        mistake = rng.choice(known) if known and rng.random() < 0.35 else None
        misreads = rng.random() < 0.15 and len(student.boxes) == len(student.parts)
        slipped = [name for name in student.boxes if rng.random() < 0.05 and student.truth[name]]
        slips = {name: student.slip(name, None) for name in slipped}
        habit = rng.choice([None] * 8 + ["a decimal fewer", "truncation"])
        written = student.work(habit, mistake, slips, student.misread() if misreads else None)
        answers |= student.script(written).answers
    return answers


def write_answers(errors: Callable[..., dict[str, str]] = random_errors) -> None:
    key, rng = open_key(OUT), Random(0)
    with Path("answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["code", *key.part_ids()])
        writer.writeheader()
        writer.writerows({"code": sheet.code} | errors(key, sheet, rng) for sheet in key.variants)


def peer_seconds(peer: Path | None, job: str, variants: int) -> float | None:
    if peer:
        script = f'library(exams); here <- "{peer}"; files <- list.files(here, "[.]Rnw$"); '
        return seconds(
            ["Rscript", "-e", script + R_JOBS[job].format(variants)], 1 + 4 * (variants < 9)
        )
    if job != "pdf":
        return None
    examgen.build("exam.toml", pdf="none", out="single")
    run = ["pdflatex", "-interaction=batchmode", "-output-directory=single"]
    return variants * sum(seconds([*run, f"single/{n}.tex"], 5) for n in ("exams", "solutions"))


def row(*cells: object) -> None:
    texts = ("" if c is None else f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def head(*titles: str) -> None:
    print("\n| " + " | ".join(titles) + " |\n|---" + "|--:" * (len(titles) - 1) + "|")


def targets(peer: Path | None) -> None:
    head(
        "Job",
        "examgen, s",
        "Engine alone, s",
        "R/exams, s" if peer else "A run a sheet, s",
        "Times faster",
    )
    theirs = {count: peer_seconds(peer, "pdf", count) for count in (1, 30, 300)}
    for count, pdf in ((300, "latex"), (30, "latex"), (1, "latex"), (300, "typst"), (1, "typst")):
        ours = seconds(build(count, pdf), 5, clear)
        floor = engine_seconds(open_sitting(OUT), pdf)
        row(f"Build {count}, {pdf}", ours, floor, theirs[count], f"{theirs[count] / ours:.1f}")
    ours = seconds(build(100, "none"), 5, clear) + seconds(
        [EXAMGEN, "export", OUT, "--to", "moodle", "--solutions"], 5
    )
    other = peer_seconds(peer, "moodle", 100)
    row("Build 100 and export to Moodle", ours, None, other, other and f"{other / ours:.1f}")


def scale() -> None:
    head("Job", "Seconds", "Peak MB")
    for count, pdf in ((300, "latex"), (3000, "latex"), (300, "typst"), (3000, "typst")):
        taken = seconds(build(count, pdf), 1, clear)
        clear()
        row(f"Build {count:,}, {pdf}", taken, round(megabytes(build(count, pdf))))
    for count, errors, options in (
        (300, random_errors, []),
        (1000, random_errors, ["--json"]),
        (1000, worked_errors, ["--json"]),
        (10_000, random_errors, ["--json"]),
    ):
        seconds(build(count, "none"), 1, clear)
        write_answers(errors)
        command = [EXAMGEN, "grade", OUT, "answers.csv", *options]
        how = "`--json`" if options else "with feedback PDFs"
        job = f"Mark {count:,}, {errors.__name__.replace('_', ' ')}, {how}"
        row(job, seconds(command, 3), round(megabytes(command)))


def rebuilds() -> None:
    head("Job", "Seconds", "Adding one student, s", "Share of the first build")
    for name, size in (("class.csv", 300), ("late.csv", 301)):
        rows = "".join(f"{1000 + n},Student {n}\n" for n in range(size))
        Path(name).write_text(f"id,name\n{rows}", "utf-8")
    jobs = {"": ["exam.toml"], "Russian perceptron-course, ": [COURSE, "--language", "ru"]}
    for (name, exam), pdf in itertools.product(jobs.items(), ("latex", "typst")):
        command = [EXAMGEN, "build", *exam, "--pdf", pdf, "--out", OUT, "--roster"]
        pairs = [
            (seconds([*command, "class.csv"], 1, clear), seconds([*command, "late.csv"], 1))
            for _ in range(3)
        ]
        first, late = map(statistics.median, zip(*pairs, strict=True))
        row(f"Build 300, {name}{pdf}", first, late, f"{late / first:.0%}")


def types() -> None:
    head("Type", "Build 1, s", "Build 300, s", "Mark 300, s")
    for name in built_in_names():
        write_exam(name)
        one, many = (seconds(build(count, "latex"), 1, clear) for count in (1, 300))
        write_answers()
        row(name, one, many, seconds([EXAMGEN, "grade", OUT, "answers.csv", "--json"], 1))
    write_exam(*FIRST_FIVE)


def others() -> None:
    head("Command", "Seconds")
    seconds(build(100, "none"), 1, clear)
    for line in (
        "--help",
        "list",
        "solve exam.toml",
        "derive 2-2-1",
        "derive 8-16-16-4",
        "derive 8-16-16-4 --format pdf",
        "export out --to canvas",
        "check backprop",
        "demo",
    ):
        row(f"`{line}`", seconds([EXAMGEN, *line.split()], 5))
    for command in (build(1, "latex"), [EXAMGEN, "derive", "8-16-16-4"]):
        fresh = ["env", f"XDG_CACHE_HOME={OUT.resolve()}", *command]
        row(f"`{' '.join(map(str, command[1:5]))}`, first ever run", seconds(fresh, 5, clear))


def api() -> None:
    head("Call, in a running program", "1 sheet, s", "1,000 sheets, s")
    calls = {
        '`build(pdf="none")`': lambda n: examgen.build(
            "exam.toml", variants=n, pdf="none", out=OUT
        ),
        '`grade(pdf="none")`': lambda n: examgen.grade(OUT, "answers.csv", pdf="none"),
        "`export` to Moodle": lambda n: examgen.export(OUT, "moodle"),
    }
    times = {name: [] for name in calls}
    for count in (2, 1, 1000):  # The first round loads the libraries.
        clear()
        for name, call in calls.items():
            times[name].append(timeit(partial(call, count), number=1))
            write_answers()
    for name, (_, *warm) in times.items():
        row(name, *warm)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=lambda path: Path(path).resolve())
    parser.add_argument("tables", nargs="*", default=[])
    arguments = parser.parse_args()
    tables = {
        "targets": lambda: targets(arguments.peer),
        "scale": scale,
        "rebuilds": rebuilds,
        "types": types,
        "others": others,
        "api": api,
    }
    # An installed copy has its bytecode, and a checkout may not.
    package = Path(examgen.__file__).parent
    for sources in (package, Path(find_spec("examgen.problems").submodule_search_locations[0])):
        compileall.compile_dir(sources, quiet=2)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_exam(*FIRST_FIVE)
        for table in arguments.tables or tables:
            tables[table]()
