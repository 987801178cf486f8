"""Students without a script: those whom only the teacher marked, who wait, or who are absent."""

from collections.abc import Sequence
from dataclasses import replace

from examgen.grading.overrides import former_codes, is_for_class, sheets_meant
from examgen.grading.scripts import Found, Gathered
from examgen.store.intake import Override, taken_by
from examgen.store.key import Key, Sheet
from examgen.store.names import DATABASE
from examgen.store.records import Records
from examgen.store.register import Register, owner


def codes_marked_alone(records: Records, gathered: Gathered) -> tuple[str, ...]:
    """The codes without a script that were given points at the desk or from Python."""
    codes = records.by_code.keys() - {found.sheet.code for found in gathered.scripts} - {""}
    return tuple(
        code
        for code in sorted(codes)
        if any(decision.value.get("unanswered") for decision in records.about(code).values())
    )


def empty_scripts(
    key: Key, records: Records, gathered: Gathered, overrides: Sequence[Override]
) -> list[Found]:
    """For the sheets that only the teacher marked, as when all questions are open."""
    waiting = [sheet for table in gathered.tables for sheet in table.rest.waiting]
    taken = [*(found.sheet for found in gathered.scripts), *waiting]
    register = Register(taken, former_codes(key, gathered.scripts))
    everyone, wanted = Register(key.variants), []
    for row in overrides:
        is_new = not (is_for_class(row) or sheets_meant(row, register))
        if is_new and len(own := sheets_meant(row, everyone)) == 1:
            wanted.append(Found(taken_by(row.student, own[0]), {}, None, row.file, row.row))
    codes = codes_marked_alone(records, gathered)
    sheets = (sheet for code in codes for sheet in everyone.with_code(code))
    wanted += (Found(sheet, {}, None, str(records.folder / DATABASE)) for sheet in sheets)
    seen, scripts = set(map(owner, taken if wanted else ())), []
    for found in wanted:
        if not found.sheet.student and (named := gathered.names.get(found.sheet.code)):
            found.sheet = replace(named, problems=found.sheet.problems)
        if owner(found.sheet) not in seen:
            seen |= {owner(found.sheet), found.sheet.code}
            asked = [q.id for p in found.sheet.problems for q in p.parts if q.kind != "open"]
            cause = 'the sheet has no answers. If it was left empty, type "-" as one.'
            scripts.append(found.doubting("missing", cause, " ".join(asked)) if asked else found)
    return scripts


def without_marks(
    key: Key, gathered: Gathered, scripts: Sequence[Found], held: Sequence[Sheet]
) -> tuple[list[Sheet], list[Sheet]]:
    """Who is absent, and who waits for the teacher to correct a row."""
    built = {owner(sheet): sheet for sheet in key.variants}
    seen = {owner(found.sheet) for found in scripts} | {found.sheet.code for found in scripts}
    waiting = {owner(s): built.get(owner(s), s) for s in held if owner(s) not in seen}
    seen |= {*waiting, *(sheet.code for sheet in waiting.values())}
    is_quiz = any(table.rest.is_quiz for table in gathered.tables)
    everyone = [
        *(s for name, s in built.items() if name not in seen and (s.student or not is_quiz)),
        *(taken_by(student) for table in gathered.tables for student in table.rest.absent),
    ]
    absent: dict[str, Sheet] = {}
    for listed in everyone:
        sheet = listed if listed.student else gathered.names.get(listed.code, listed)
        if owner(sheet) not in seen:
            absent.setdefault(owner(sheet), sheet)
    return list(absent.values()), list(waiting.values())
