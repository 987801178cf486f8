"""Typed overrides as corrections: whom each row means, and what is wrong with the others."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from examgen.authoring.notation import FIRST_STYLE
from examgen.errors import InputError
from examgen.grading.rules import Correction, check_for_class
from examgen.grading.scripts import Found
from examgen.grading.targets import TOTAL, Targets, check_comment, read_points
from examgen.store.intake import Override, ReviewItem
from examgen.store.key import Key, Sheet
from examgen.store.migration import RELEASE
from examgen.store.records import Sighting
from examgen.store.register import Register, quoted
from examgen.tables.overrides import EVERYONE


@dataclass
class Overrides:
    """Sheets are told apart by their place in the list that was given."""

    for_class: list[Correction] = field(default_factory=list)
    own: dict[int, list[Correction]] = field(default_factory=lambda: defaultdict(list))
    faults: list[tuple[ReviewItem, list[int]]] = field(default_factory=list)
    """Each with the sheets that it may be meant for."""


def is_for_class(override: Override) -> bool:
    return {override.code, override.student.id or ""} - {""} == {EVERYONE}


def sheets_meant(override: Override, register: Register) -> list[Sheet]:
    """Those that fit the code and the student, as far as they are given."""
    theirs = register.with_student(override.student)
    if not override.code:
        return theirs
    if not override.student.id:
        return register.with_code(override.code)
    # Half a class may share the code, so the student's few sheets are searched first.
    fitting = [sheet for sheet in theirs if register.has_code(sheet, override.code)]
    return fitting or [sheet for sheet in register.with_code(override.code) if not sheet.student]


def former_codes(key: Key, scripts: Sequence[Found]) -> list[str]:
    """0.1.0 listed a quiz attempt by the codes that it drew on, and its overrides name it so."""
    if key.version != RELEASE and key.exam.notation.style != FIRST_STYLE:
        return []
    return ["+".join(set(found.drawn.values())) for found in scripts]


def worths(overrides: Sequence[Override], targets: Targets) -> dict[str, str]:
    """For each row that is valid now, what its part is worth."""
    found = {}
    for override in overrides:
        with suppress(InputError):
            target = targets.find(override.part)
            read_points(override.points, target)
            found[_identity(override)] = str(target.worth)
    return found


def resolve(
    overrides: Sequence[Override],
    scripts: Sequence[Found],
    key: Key,
    targets: Targets,
    sightings: Mapping[str, Sighting],
) -> Overrides:
    sheets = [script.sheet for script in scripts]
    resolved, register = Overrides(), Register(sheets, former_codes(key, scripts))
    places = {id(sheet): place for place, sheet in enumerate(sheets)}
    for override in overrides:
        everyone = is_for_class(override)
        found = list(sheets) if everyone else sheets_meant(override, register)
        try:
            if not everyone and len(found) != 1:
                cause = _why_not_one(override, found, register)
                near = [*register.near(override.code), *register.with_student(override.student)]
                found = found or near
                raise InputError(cause)
            correction = _correction(override, targets, sightings.get(_identity(override)))
            if everyone:
                check_for_class(correction.points, correction.target)
            elif correction.target.problem not in (0, *(p.number for p in found[0].problems)):
                raise InputError("the sheet has no such part.")
            _add(correction, resolved.for_class if everyone else resolved.own[places[id(found[0])]])
        except InputError as error:
            whose = (override.code[:60], (override.student.id or "")[:200])
            place, cause = (override.file, override.row), f"not applied: {error}"
            fault = ReviewItem(*place, cause, override.part[:60], *whose, "override")
            resolved.faults.append((fault, [places[id(sheet)] for sheet in found]))
    for corrections in (resolved.for_class, *resolved.own.values()):
        corrections.sort(key=lambda correction: bool(correction.target.kind))
    return resolved


def _identity(override: Override) -> str:
    return json.dumps([override.code, override.student.id, override.part, override.points])


def _correction(override: Override, targets: Targets, seen: Sighting | None) -> Correction:
    if override.overflows:
        raise InputError('a comma seems to have split a cell. Write points like 1.5 or "1,5".')
    check_comment(override.comment)
    target = targets.find(override.part)
    points = read_points(override.points, target)
    order, worth = (seen.after, Fraction(seen.worth)) if seen else (0, None)
    return Correction(target, points, override.comment, order, worth, override=override)


def _add(new: Correction, corrections: list[Correction]) -> None:
    for old in corrections:
        if old.target is not new.target or not old.override:
            continue
        if (old.points, old.comment) == (new.points, new.comment):
            return
        hows = {old.points.how, new.points.how}
        differ = len(hows) > 1 or old.points.of(old.target.worth) != new.points.of(new.target.worth)
        if differ and not (new.target.name == TOTAL and "add" in hows):
            same_file = new.override and new.override.file == old.override.file
            where = "" if same_file else f" of {old.override.file}"
            raise InputError(f"row {old.override.row}{where} gives this part other points.")
    corrections.append(new)


def _why_not_one(override: Override, found: list[Sheet], register: Register) -> str:
    if found:
        return f"it fits {len(found)} scripts. Give the student's id."
    if override.code and not register.with_code(override.code):
        return register.why_unknown(override.code).replace("no sheet", "no marked sheet", 1)
    if override.code:
        return "the code and the student disagree."
    if override.student.id:
        return f"no marked sheet is that of the student {quoted(override.student.id)}."
    return f'the row has neither a code nor a student. Write "{EVERYONE}" for everyone.'
