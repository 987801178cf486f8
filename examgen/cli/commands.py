"""Each command reads its arguments, calls the API and prints the result."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import examgen
from examgen.cli.output import (
    as_argument,
    print_json,
    print_notes,
    print_type,
    print_types,
    progress_bar,
)

app = typer.Typer(
    help="Generate, solve, print and mark exam problems for neural-network courses.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ExamFile = Annotated[Path, Argument(metavar="EXAM.toml", help="The exam file.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that `build` wrote.")]
Json = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Seed = Annotated[
    str | None, Option(help="Whoever knows it can work out the key. [default: secret]")
]
Language = Annotated[str | None, Option(help="en, sl, ru or de. [default: the exam file's]")]
Pdf = Annotated[
    Literal["auto", "latex", "typst", "none"],
    Option(help="auto takes pdflatex if it can set the sheets, and else the bundled Typst."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"examgen {version('examgen')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    out: Annotated[Path, Option(help="Where to write.")] = Path("output/demo"), pdf: Pdf = "auto"
) -> None:
    """Build the sample exam and mark a simulated class."""
    with progress_bar("Printing") as progress:
        result = examgen.demo(out, pdf=pdf, progress=progress)
    print_notes(result.build.notes + result.grading.notes)
    print(result)


@app.command()
def init(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("exam.toml"),
    sample: Annotated[
        str, Option(help="starter, perceptron-course, information-capacity or deep-learning.")
    ] = "starter",
    language: Annotated[str, Option(help="The students' language: en, sl, ru or de.")] = "en",
) -> None:
    """Write a commented exam file."""
    from examgen.api.samples import sample_names

    path = examgen.init(file, sample, language)
    print(f"Wrote {path}. Edit it, then run: examgen build {as_argument(path)} --variants 30")
    print(f"Ready exams for --sample: {', '.join(sample_names())}.")


@app.command("list")
def list_types(
    kind: Annotated[str | None, Argument(metavar="[TYPE]", help="A type or a Python file.")] = None,
    json: Json = False,
) -> None:
    """Show the problem types, or one type's options."""
    types = examgen.list_types(kind)
    if json:
        print_json(types)
    elif kind:
        print_type(types[0])
    else:
        print_types(types)


@app.command()
def build(
    exam: ExamFile,
    variants: Annotated[int | None, Option(help="The number of sheets without names.")] = None,
    roster: Annotated[Path | None, Option(help="A class list: one named sheet each.")] = None,
    seed: Seed = None,
    language: Language = None,
    pdf: Pdf = "auto",
    out: Annotated[Path | None, Option(help="[default: output/<the exam file's name>]")] = None,
    force: Annotated[bool, Option("--force", help="Replace sheets already there.")] = False,
) -> None:
    """Write exam sheets, worked solutions and the key."""
    with progress_bar("Building") as progress:
        built = examgen.build(
            exam,
            variants=variants,
            roster=roster,
            seed=seed,
            language=language,
            pdf=pdf,
            out=out,
            force=force,
            progress=progress,
        )
    print_notes(built.notes)
    ending = "tex" if pdf == "none" else "pdf"
    print(f"Built {len(built.key.variants)} sheet(s) in {built.folder}.")
    print(f"Hand out exams.{ending}. Keep solutions.{ending} and key.json to yourself.")
    print(
        f"Type the answers into answers.xlsx, then run: examgen grade {as_argument(built.folder)}"
    )


@app.command()
def solve(exam: ExamFile, json: Json = False, seed: Seed = None, language: Language = None) -> None:
    """Show one worked solution."""
    solution = examgen.solve(exam, seed=seed, language=language)
    print_notes(solution.notes)
    if json:
        print_json(solution.to_json())
    else:
        print(solution, end="")


@app.command()
def derive(
    topology: Annotated[str, Argument(help="Layer sizes, as in 2-2-1; or streams:INPUTS-STREAMS.")],
    activation: Annotated[
        list[str] | None, Option(help="One, or one a layer: relu,linear. [default: sigmoid]")
    ] = None,
    loss: Annotated[str, Option(help="half-sse, sse, mse or cross-entropy.")] = "half-sse",
    format: Literal["text", "latex", "pdf"] = "text",
    numbering: Annotated[
        Literal["course", "layered"], Option(help="Count neurons throughout, or by layer.")
    ] = "course",
    language: Annotated[str, Option(help="en, sl, ru or de.")] = "en",
    out: Annotated[Path | None, Option(help="A file. [default for a PDF: under output/]")] = None,
) -> None:
    """Derive a network's update formulas."""
    layers = ",".join(activation or ())
    result = examgen.derive(topology, layers, loss, format, numbering=numbering, language=language)
    if isinstance(result, str) and not out:
        print(result, end="")
        return
    out = out or Path("output") / f"formulas-{topology.replace(':', '-')}.pdf"
    suffix = {"text": ".txt", "latex": ".tex", "pdf": ".pdf"}[format]
    if out.is_file() and out.suffix.lower() != suffix:
        raise examgen.InputError(
            f"{out}: this file exists and would be lost. Name a {suffix} file."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(result.encode() if isinstance(result, str) else result)
    print(f"Wrote {out}.")


@app.command()
def grade(
    folder: Folder,
    answers: Annotated[
        Path | None, Argument(help="A table. [default: the hand-ins, and DIR/answers.xlsx]")
    ] = None,
    json: Json = False,
    pdf: Annotated[
        Literal["auto", "latex", "typst", "none"] | None,
        Option(help="The engine for the feedback. [default: auto, or none with --json]"),
    ] = None,
) -> None:
    """Mark answers, and write marks, feedback and a class report."""
    with progress_bar("Marking") as progress:
        engine = pdf or ("none" if json else "auto")
        grading = examgen.grade(folder, answers, pdf=engine, progress=progress)
    print_notes(grading.notes)
    if json:
        print_json(grading.to_json())
    else:
        print(grading.summary())


@app.command()
def export(
    folder: Folder,
    to: Annotated[Literal["moodle", "canvas"], Option()],
    out: Annotated[Path | None, Option(help="The file to write. [default: in DIR]")] = None,
) -> None:
    """Write a build as Moodle XML or as a Canvas QTI package."""
    exported = examgen.export(folder, to, out)
    print_notes(exported.notes)
    print(f"Wrote {exported.path}.")


@app.command()
def serve(
    target: Annotated[
        Path | None,
        Argument(metavar="[EXAM.toml | DIR]", help="An exam to practise, or a build to hand in."),
    ] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    proxy: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Trust the HTTPS proxy that connects from this address."),
    ] = None,
) -> None:
    """Practise, or hand in, through the browser."""
    examgen.serve(target, host, port, proxy)


@app.command()
def close(folder: Folder) -> None:
    """Take no more answers through the browser."""
    examgen.set_stage(folder, "closed")
    print(f"Closed. Mark the answers with: examgen grade {as_argument(folder)}")


@app.command()
def reopen(folder: Folder) -> None:
    """Take answers through the browser again."""
    from examgen.exchange.submissions import stage

    if stage(folder) == "released":
        print_notes(["Students may have seen their solutions, and can now hand those in."])
    examgen.set_stage(folder, "open")
    print("Open for answers.")


@app.command()
def release(folder: Folder) -> None:
    """Show each student their marks and solution in the browser."""
    examgen.set_stage(folder, "released")
    print("Released. Students see their results under their sheet's code.")


@app.command()
def check(
    target: Annotated[
        str | None, Argument(metavar="[TYPE | FILE.py | EXAM.toml]", help="[default: every type]")
    ] = None,
    seeds: Annotated[int, Option(help="How many variants to try.")] = 1000,
) -> None:
    """Try a type or an exam on many draws. Exits 1 if it finds a fault."""
    checks = examgen.check(target, seeds)
    print("\n".join(map(str, checks)))
    raise typer.Exit(0 if all(found.passed for found in checks) else 1)
