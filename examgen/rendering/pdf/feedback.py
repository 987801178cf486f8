"""A PDF for each student that says how each of their answers was marked."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

from examgen.document.inline import Inline, Math, plain_runs, sentences
from examgen.document.markdown import heading_text
from examgen.errors import InputError
from examgen.language import Text, _, load_language
from examgen.marking.marks import SheetMark, Verdict, add_points, as_points
from examgen.rendering.engines import Engine, Progress
from examgen.rendering.explanations import (
    VERDICTS,
    Explainer,
    Explanation,
    shown_choice,
    shown_points,
)
from examgen.rendering.given import comment_lines, shown_typed, teachers_words
from examgen.rendering.pdf.latex import SETTABLE, LatexRenderer
from examgen.rendering.pdf.layout import Identity, Item, Piece, Remark, Section, Total
from examgen.rendering.pdf.paged import PagedRenderer, Printout, code_point, tidy
from examgen.rendering.pdf.press import separate_pdfs
from examgen.rendering.pdf.printouts import joined, labelled, problem_title, running_title
from examgen.rendering.pdf.typesetters import Pdflatex, Typst
from examgen.store.key import Key, KeyRule

_MOST_SHOWN, _MOST_SHOWN_OF_PROSE = 300, 3000


def write_feedback(
    key: Key,
    marks: Sequence[SheetMark],
    folder: Path,
    engine: Engine = "auto",
    own_templates: Path | None = None,
    progress: Progress | None = None,
    files: Sequence[str] = (),
) -> list[str]:
    """Writes a PDF for each mark, named as in `files` or by its code. Returns notes."""
    if engine == "none" or not marks:
        return []
    latex = LatexRenderer(load_language(key.exam.language), own_templates)
    # Names may come from a web form, and an online exam's text has never been through an engine.
    latex.lacking = lacking = _Lacking(Pdflatex if engine == "latex" else Typst)
    # One question about all the names is quicker than one for each.
    lacking(tidy(" ".join(f"{m.variant.name} {m.variant.student}" for m in marks)))
    files = files or [mark.variant.code for mark in marks]

    def receive(index: int, pdf: bytes) -> None:
        (folder / f"{files[index]}.pdf").write_bytes(pdf)
        if progress:
            progress(index + 1, len(marks))

    folder.mkdir(parents=True, exist_ok=True)

    def typeset(*, markdown: bool) -> None:
        feedback = _Feedback(key, marks, markdown)
        printouts = [partial(feedback.printout, index, file) for index, file in enumerate(files)]
        separate_pdfs(printouts, latex, engine, key.exam.paper, receive)

    notes = []
    try:
        typeset(markdown=True)
    except InputError as error:
        # Nor must a comment's maths, which no engine has seen before.
        if not any(_has_maths(comment) for sheet in marks for comment in _comments(sheet)):
            raise
        typeset(markdown=False)
        notes.append(f"The feedback shows your comments as they were typed, since {error}")
    if lacking.found:
        shown = ", ".join(map(code_point, sorted(lacking.found)))
        notes.append(f"The feedback shows these characters by their codes: {shown}.")
    return notes


class _Lacking:
    """The characters of a text that an engine cannot set. Asking is slow, so each is asked once."""

    def __init__(self, engine: type[Pdflatex | Typst]) -> None:
        self._engine, self._asked = engine, {*SETTABLE, *map(chr, range(128))}
        self.found: set[str] = set()

    def __call__(self, text: str) -> set[str]:
        if new := set(text) - self._asked:
            self._asked |= new
            self.found |= self._engine.unsettable(new)
        return self.found.intersection(text)


class _Feedback:
    def __init__(self, key: Key, marks: Sequence[SheetMark], markdown: bool) -> None:
        self._exam, self._marks = key.exam, marks
        self._explainer = Explainer(key, [sheet.variant for sheet in marks])
        self._worksheets, self._markdown = key.worksheets, markdown
        self._language = load_language(key.exam.language)
        self._mark = self._language.decimal_mark

    def printout(self, index: int, file: str, renderer: PagedRenderer) -> Printout:
        exam, variant = self._exam, self._marks[index].variant
        name, student, code = (
            _shortened(text or "") for text in (variant.name, variant.student, variant.code)
        )
        title = joined(heading_text(exam.title), _("Feedback"))
        text = renderer.header(
            title, course=heading_text(exam.course), date=heading_text(exam.date), code=code
        )
        text += renderer.pieces([Identity(name, student, code), *self._pieces(index)])
        return Printout(file, renderer.inline(running_title(exam, _("Feedback"))), text)

    def _pieces(self, index: int) -> Iterator[Piece]:
        sheet = self._marks[index]
        total = _out_of(sheet.points, sheet.max_points, self._mark)
        yield Total(_("Points: %(points)s", points=total))
        if sheet.provisional:
            yield Remark(_("This total is provisional: your teacher has something to check."))
        if sheet.bonus:
            sign = "+" if sheet.bonus > 0 else "−"
            change = sign + shown_points(abs(sheet.bonus)).tex.replace(".", self._mark)
            yield Remark(_("Your teacher changed the total by %(points)s.", points=change))
        for comment in sheet.comments:
            yield from map(Remark, self._lines(comment))
        for number, parts in sheet.problems.items():
            points = _out_of(
                add_points(part.points for part in parts),
                add_points(part.max_points for part in parts),
                self._mark,
            )
            yield Section(problem_title(number, self._explainer.title(number)), points)
            rules = self._worksheets[number - 1].rules
            for explanation in self._explainer.explain(index, number, parts):
                if explanation.mark.max_points or explanation.mark.verdict != "blank":
                    yield from self._part(explanation, rules[explanation.mark.key.name])

    def _part(self, told: Explanation, rule: KeyRule) -> Iterator[Item]:
        mark = told.mark
        given = shown_typed(mark.typed, mark.key.kind, rule.count, self._language)
        first, *further = _essay_lines(given) if mark.key.kind == "open" else [_shown(given)]
        # Options are shuffled, so a letter alone says nothing to a student without the sheet.
        typed = (mark.key.options and shown_choice(mark, multiple=rule.multiple)) or first
        more: list[Inline] = [*further]
        if mark.verdict != "correct" and mark.key.kind != "open":
            more.append(_("Correct answer: %(answer)s", answer=told.answer))
        if told.reasons:
            more.append(sentences(*map(_with_shown_values, told.reasons)))
        more += (line for remark in told.remarks for line in self._lines(remark))
        if told.working:
            more.append(told.working.text)
        said = labelled(told.label, typed) if typed else told.label
        if typed and not isinstance(told.label, Text | str):
            said = sentences(told.label, "=", typed)
        elif typed and mark.key.kind != "number":
            said = told.label
            is_titled = said == _("Your answer")
            more.insert(0, typed if is_titled else _("Your answer: %(answer)s", answer=typed))
        verdict, lost = _verdict(
            mark.verdict, mark.points.as_integer_ratio(), mark.key.points, self._mark
        )
        yield Item(mark.id, said, verdict, continued=bool(more), stressed=lost)
        for position, text in enumerate(more, 1):
            # A page may end within an essay.
            yield Item("", text, continued=len(further) < position < len(more))

    def _lines(self, remark: Text | str) -> list[Inline]:
        if isinstance(remark, Text):
            return [_with_shown_values(remark)]
        lines = [_shown(line, most=_MOST_SHOWN_OF_PROSE) for line in remark.splitlines()]
        return comment_lines("\n".join(lines)) if self._markdown else [x for x in lines if x]


def _comments(sheet: SheetMark) -> list[str]:
    said = (words for mark in sheet.parts if mark.reason for words in teachers_words(mark.reason))
    return [*sheet.comments, *(words for words in said if isinstance(words, str))]


def _has_maths(comment: str) -> bool:
    runs = (run for line in comment_lines(comment) for run in plain_runs(line, load_language("en")))
    return any(isinstance(run, Math) for run in runs)


@lru_cache(maxsize=4096)
def _verdict(
    verdict: Verdict, ratio: tuple[int, int], worth: float, decimal_mark: str
) -> tuple[Text, bool]:
    """With its points, and whether any were lost. A class has few, and fractions hash slowly."""
    points, most = Fraction(*ratio), as_points(worth)
    return joined(VERDICTS[verdict], _out_of(points, most, decimal_mark)), points < most


def _out_of(points: Fraction, most: Fraction, mark: str) -> str:
    """As words with this decimal mark, so that it takes a heading's weight."""
    return f"{shown_points(points).tex} / {shown_points(most).tex}".replace(".", mark)


def _shortened(typed: str, most: int = _MOST_SHOWN) -> str:
    return tidy(typed[:most]).strip() + "…" * (len(typed) > most)


def _shown(typed: str, most: int = _MOST_SHOWN) -> str:
    """A student's text, with codes where pdflatex lacks a character: it must not slow the class."""
    text = "".join(c if c in SETTABLE else code_point(c) for c in _shortened(typed, most))
    return text[:most] + "…" if len(text) > most else text


def _essay_lines(essay: str) -> list[str]:
    """At least one. They are kept apart, since two lines of working would read as one."""
    lines = [text for line in essay[:_MOST_SHOWN_OF_PROSE].splitlines() if (text := line.strip())]
    shown = [_shown(line, most=_MOST_SHOWN_OF_PROSE) for line in lines] or [""]
    shown[-1] += "…" * (len(essay) > _MOST_SHOWN_OF_PROSE)
    return shown


def _with_shown_values(note: Inline) -> Inline:
    """A reason for a mark may quote the student."""
    if isinstance(note, str):
        return _shown(note, most=_MOST_SHOWN_OF_PROSE)
    if isinstance(note, Text):
        values = (
            (name, _with_shown_values(value) if isinstance(value, str | Text) else value)
            for name, value in note.values
        )
        return Text(note.message, tuple(values))
    return note
