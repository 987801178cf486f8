"""The commands that start, try and build an exam."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import examgen
from examgen.cli.arguments import ExamFile, Json, Language, Pdf, Seed
from examgen.cli.output import (
    as_argument,
    print_json,
    print_notes,
    progress_bar,
)

_MOST_LISTED = 20
_SAMPLES = (
    "starter, or a ready exam: deep-learning-midterm, deep-learning-final, classical-networks, "
    "deep-learning, perceptron-course or information-capacity."
)


def init(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("exam.toml"),
    sample: Annotated[str, Option(help=_SAMPLES)] = "starter",
    language: Annotated[str, Option(help="The students' language: en, sl, ru or de.")] = "en",
) -> None:
    """Write a commented exam file."""
    from examgen.api.samples import sample_names

    path = examgen.init(file, sample, language)
    print(f"Wrote {path}. Edit it, then run: examgen build {as_argument(path)} --variants 30")
    print(f"Ready exams for --sample: {', '.join(sample_names())}.")


def build(
    exam: ExamFile,
    variants: Annotated[int | None, Option(help="The number of sheets without names.")] = None,
    roster: Annotated[Path | None, Option(help="A class list: one named sheet each.")] = None,
    roster_columns: Annotated[
        str | None, Option(help='Its columns, by title or number: "id=Matric No, name=2".')
    ] = None,
    roster_encoding: Annotated[str | None, Option(help="Its code page, such as cp1250.")] = None,
    seed: Seed = None,
    language: Language = None,
    pdf: Pdf = "auto",
    out: Annotated[Path | None, Option(help="[default: output/<the exam file's name>]")] = None,
    force: Annotated[
        bool, Option("--force", help="Replace the sheets already there, which move to a subfolder.")
    ] = False,
    new_sitting: Annotated[
        bool, Option("--new-sitting", help="Set the exam again, with numbers that nobody has seen.")
    ] = False,
) -> None:
    """Write exam sheets, worked solutions and the key."""
    with progress_bar("Building") as progress:
        built = examgen.build(
            exam,
            variants=variants,
            roster=roster,
            roster_columns=roster_columns,
            roster_encoding=roster_encoding,
            seed=seed,
            language=language,
            pdf=pdf,
            out=out,
            force=force,
            new_sitting=new_sitting,
            progress=progress,
        )
    print_notes(built.notes)
    ending = "tex" if pdf == "none" else "pdf"
    print(f"Built {len(built.key.variants)} sheet(s) in {built.folder}. {built.working_time}")
    if built.added:
        print(f"The earlier sheets keep their numbers and codes. {len(built.added)} new:")
        for sheet in built.added[:_MOST_LISTED]:
            file = sheet.code if pdf == "none" else Path("exams") / f"{sheet.code}.pdf"
            print(" ", file, *filter(None, (sheet.student, sheet.name)))
        if len(built.added) > _MOST_LISTED:
            print("  and others, whose codes are in answers.xlsx")
    print(f"Hand out exams.{ending}. Keep solutions.{ending} and key.json to yourself.")
    folder = as_argument(built.folder)
    print(f"Afterwards scan the papers (examgen scan {folder} FILE…) or fill in answers.xlsx.")
    print(f"Then run: examgen grade {folder}")


def solve(exam: ExamFile, json: Json = False, seed: Seed = None, language: Language = None) -> None:
    """Show one worked solution."""
    solution = examgen.solve(exam, seed=seed, language=language)
    print_notes(solution.notes)
    if json:
        print_json(solution.to_json())
    else:
        print(solution, end="")
