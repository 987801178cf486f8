"""Puts each sheet's pages together as a script, and hands it to the store."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from examgen.scanning.boxes import NOT_READ, Seen
from examgen.scanning.identity import match_id
from examgen.scanning.pile import Page, Pile
from examgen.scanning.prints import open_prints
from examgen.scanning.weighing import Reading, weigh
from examgen.store.decisions import decisions
from examgen.store.key import Key, KeyPart, Sheet
from examgen.store.submissions import Scan, Status, fields, history, submit_scans

ON_PAPER = "[on paper]"
"""The text of an open answer, which is marked from its picture."""


@dataclass
class ScannedScript:
    sheet: Sheet
    printing: int
    pages: dict[int, Page]
    """The copy that counts, by its number in the sheet."""
    spare: list[Page]
    """Further copies."""
    missing_pages: list[int]
    seen: dict[str, Seen]
    readings: dict[str, Reading] = field(default_factory=dict)
    student: Reading | None = None
    """The written id, if the sheet asks for one."""
    name: str = ""
    """What the roster has for that id."""


def class_list(pile: Pile, key: Key) -> dict[str, str]:
    """Names by id: those that were given to `scan`, and those of the sheets that have one."""
    return {s.student: s.name or "" for s in key.variants if s.student} | pile.roster()


def read_scripts(pile: Pile, key: Key, codes: Collection[str] | None = None) -> list[ScannedScript]:
    prints, placed = open_prints(pile.folder), dict[str, list[Page]]()
    for page in pile.pages():
        if page.state == "placed" and page.printing in prints:
            placed.setdefault(page.code, []).append(page)
    scripts = []
    for sheet in key.variants:
        if pages := placed.get(sheet.code):
            printing = Counter(page.printing for page in pages).most_common(1)[0][0]
            printed = prints[printing]
            due = set(range(1, printed.pages[sheet.code] + 1))
            if key.exam.answer_page:  # students may keep the questions
                due = {place.page for place in printed.places(sheet.code)}
            scripts.append(_gather(sheet, pages, printing, due))
    _identify(scripts, class_list(pile, key))
    scripts = [script for script in scripts if codes is None or script.sheet.code in codes]
    weighed = weigh(key, [(script.sheet, script.seen) for script in scripts])
    for script, readings in zip(scripts, weighed, strict=True):
        script.readings = readings
    return scripts


def store_scripts(
    pile: Pile, key: Key, codes: Collection[str] | None = None
) -> list[ScannedScript]:
    scripts = read_scripts(pile, key, codes)
    if scripts:
        _keep_what_was_retyped(pile, key, scripts)
        submit_scans(pile.folder, [as_scan(key, script) for script in scripts])
    return scripts


def answer(part: KeyPart, reading: Reading | None) -> tuple[str, Status]:
    if reading is None:
        return "", "missing"
    if part.kind == "open":
        return (ON_PAPER, "read") if reading.doubt else ("", "blank")
    return reading.text, "review" if reading.doubt else "read" if reading.text else "blank"


def as_scan(key: Key, script: ScannedScript) -> Scan:
    parts = fields(key, script.sheet)
    answers = {name: answer(part, script.readings.get(part.id)) for name, part in parts.items()}
    doubted = {
        n: script.readings[parts[n].id] for n, (_, status) in answers.items() if status == "review"
    }
    student = script.student
    return Scan(
        script.sheet.code,
        {name: text for name, (text, _) in answers.items()},
        {name: status for name, (_, status) in answers.items()},
        {name: list(filter(None, [box.text, *box.others])) for name, box in doubted.items()},
        script.missing_pages,
        {
            "printing": script.printing,
            "pages": {number: page.id for number, page in script.pages.items()},
            "reasons": {name: box.doubt for name, box in doubted.items()},
            "runs_to": {part: box.runs_to for part, box in script.seen.items() if box.runs_to},
            "asks_id": bool(student and student.doubt),
            "id": student and dataclasses.asdict(student),
        },
        student=student.text if student and not student.doubt else "",
        name=script.name if student and not student.doubt else "",
    )


def _keep_what_was_retyped(pile: Pile, key: Key, scripts: Sequence[ScannedScript]) -> None:
    """A teacher's reading lapses when the text under it changes. Only another picture may do that.

    The teacher then looks again.
    """
    by_code = {script.sheet.code: script for script in scripts}
    retyped: dict[str, dict[str, str]] = {}
    for decision in decisions(pile.folder):
        kind, code, _, name = decision.subject
        if kind == "reading" and code in by_code and not decision.undone:
            retyped.setdefault(code, {})[name] = decision.value["was"]
    for code, texts in retyped.items():
        script, scans = by_code[code], [s for s in history(pile.folder, code) if s.source == "scan"]
        for name, part in fields(key, script.sheet).items():
            reading = script.readings.get(part.id)
            if not reading or texts.get(name, reading.text) == reading.text:
                continue
            page = next(page for page in script.pages.values() if part.id in page.seen)
            if any(
                scan.answers.get(name) == texts[name] and page.id in scan.extra["pages"].values()
                for scan in scans
            ):
                reading.text = texts[name]
            reading.doubt = reading.doubt or "It was corrected by hand, and has been scanned again."


def _gather(sheet: Sheet, pages: Sequence[Page], printing: int, due: set[int]) -> ScannedScript:
    """Of several copies of a page the clearest counts, and a person sees where they differ."""
    chosen: dict[int, Page] = {}
    for page in sorted(
        pages, key=lambda p: (sum(bool(box.doubt) for box in p.seen.values()), p.id)
    ):
        if page.printing == printing:
            chosen.setdefault(page.page, page)
    chosen = dict(sorted(chosen.items()))
    seen = {part: box for page in chosen.values() for part, box in page.seen.items()}
    spare = [page for page in pages if page is not chosen.get(page.page)]
    for page in spare:
        for part, box in page.seen.items():
            if part in seen and not seen[part].doubt and _differs(seen[part], box):
                doubt = f"Its page was scanned twice, and differs in {page.origin}."
                seen[part] = dataclasses.replace(seen[part], doubt=doubt)
    missing = sorted(due - chosen.keys())
    return ScannedScript(sheet, printing, chosen, spare, missing, seen)


def _differs(clear: Seen, other: Seen) -> bool:
    """A worse scan of the same paper is doubtful, but is not sure of something else."""
    if not clear.readings:
        return bool(other.readings or other.doubt == NOT_READ)
    return not other.doubt and other.readings.get(clear.text, 0) < 0.01


def _identify(scripts: Sequence[ScannedScript], roster: Mapping[str, str]) -> None:
    for script in scripts:
        if not script.sheet.student:
            script.student = match_id(script.seen.get("student", Seen()), list(roster))
            script.name = roster.get(script.student.text, "")
    ids = [script.student for script in scripts if script.student and not script.student.doubt]
    claims = Counter(reading.text for reading in ids)
    claims.update(script.sheet.student for script in scripts if script.sheet.student)
    for reading in ids:
        if claims[reading.text] > 1:
            reading.doubt = "Another script has the same id."
