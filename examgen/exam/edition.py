"""An exam with its numbers for a class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from examgen.errors import InputError
from examgen.exam.codes import make_code
from examgen.exam.drawing import Drawer
from examgen.exam.file import Exam
from examgen.exam.key import FORMAT, Key, KeyProblem, KeyVariant
from examgen.exam.randomness import secret_number
from examgen.exam.solved import Solved
from examgen.exam.tasks import Task
from examgen.exam.tasks import set_out as set_out_tasks
from examgen.language import Language, load_language

MAX_SHEETS = 20_000


@dataclass(frozen=True)
class Student:
    """Without an id, a sheet that anyone may take."""

    id: str | None = None
    name: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    place: str = ""
    """Where the roster lists them, for messages."""


@dataclass(frozen=True)
class Sheet:
    code: str
    student: Student
    rows: dict[int, int]
    """For each problem on this sheet, by number, its row in that problem's `Solved`."""


@dataclass(frozen=True)
class Edition:
    exam: Exam
    folder: Path
    """Where the exam's own types and templates are."""
    language: Language
    problems: dict[int, Solved]
    sheets: list[Sheet]
    key: Key
    notes: list[str]


def anonymous(count: int) -> list[Student]:
    if not 1 <= count <= MAX_SHEETS:
        raise InputError(f"the number of variants must be from 1 to {MAX_SHEETS:,}, not {count}.")
    return [Student()] * count


def students_of(key: Key) -> list[Student]:
    return [Student(v.student, v.name, v.details, f"sheet {v.code}") for v in key.variants]


def make_edition(
    exam: Exam,
    students: Sequence[Student],
    seed: str,
    folder: Path = Path(),
    earlier: Key | None = None,
    tasks: Sequence[Task] | None = None,
    drawer_for: Callable[[Task], Drawer] = Drawer,
) -> Edition:
    """Whoever has a sheet in `earlier` keeps its code and its numbers."""
    tasks = tasks or set_out_tasks(exam, folder)
    names = _identities([student.id for student in students])
    kept: dict[str, KeyVariant] = {}
    if earlier:
        kept = dict(
            zip(_identities([v.student for v in earlier.variants]), earlier.variants, strict=True)
        )
    stored = {
        (name, earlier.worksheets[problem.number - 1].fingerprint): problem.leaves()
        for name, variant in kept.items()
        for problem in variant.problems
        if earlier
    }
    codes = _codes(names, kept, seed, *sorted(task.fingerprint for task in tasks))
    sheets = [Sheet(code, student, {}) for code, student in zip(codes, students, strict=True)]
    chosen = [_problems_for(exam, tasks, seed, name) for name in names]
    language, problems, notes = load_language(exam.language), {}, []
    for task in tasks:
        holders = [index for index, numbers in enumerate(chosen) if task.number in numbers]
        for row, index in enumerate(holders):
            sheets[index].rows[task.number] = row
        # A pooled problem that nobody drew is still checked, and stored, through one spare draw.
        draws = {names[i]: stored.get((names[i], task.fingerprint)) for i in holders} or {"": None}
        # A type whose code was edited since may have other givens than the stored ones.
        symbols = {ref.name for given in task.problem.givens for ref in given.leaves}
        draws = {name: d if d and d.keys() >= symbols else None for name, d in draws.items()}
        with task.named_in_errors():
            if missing := [name for name, leaves in draws.items() if leaves is None]:
                drawer = drawer_for(task)
                secrets = [secret_number(seed, task.fingerprint, name) for name in missing]
                taken = [leaves for leaves in draws.values() if leaves]
                draws.update(zip(missing, drawer.draw_for(secrets, taken), strict=True))
                notes += [f"Problem {task.number} ({task.type.name}): {n}" for n in drawer.notes]
            problems[task.number] = Solved(
                task, [leaves or {} for leaves in draws.values()], language
            )
    variants = [
        KeyVariant(
            sheet.code,
            sheet.student.id,
            sheet.student.name,
            dict(sheet.student.details),
            [problems[number].keys[row] for number, row in sheet.rows.items()],
        )
        for sheet in sheets
    ]
    key = Key(FORMAT, seed, exam, [solved.worksheet() for solved in problems.values()], variants)
    return Edition(exam, folder, language, problems, sheets, key, notes)


def changed_problems(earlier: Key, later: Key) -> list[int]:
    """The problems of `earlier` that are gone, or have other numbers, on a sheet that both have."""

    def contents(key: Key, problem: KeyProblem) -> object:
        fingerprint = key.worksheets[problem.number - 1].fingerprint
        return fingerprint, problem.given, [part.answer for part in problem.parts]

    variants, changed = {variant.code: variant for variant in later.variants}, set[int]()
    for variant in earlier.variants:
        if variant.code in variants:
            now = [contents(later, problem) for problem in variants[variant.code].problems]
            changed.update(p.number for p in variant.problems if contents(earlier, p) not in now)
    return sorted(changed)


def reopen(key: Key, folder: Path) -> Edition:
    """A stored build's documents. Its key stays the stored one."""
    edition = make_edition(key.exam, students_of(key), key.seed, folder, earlier=key)
    if changed := changed_problems(key, edition.key):
        raise InputError(
            f"problem {changed[0]} no longer gives the answers stored in the key, so its sheets "
            "cannot be shown again. The build can still be marked."
        )
    return replace(edition, key=key, notes=[])


def _identities(ids: Sequence[str | None]) -> list[str]:
    return [f"#{index}" if id is None else f"id {id}" for index, id in enumerate(ids)]


def _codes(names: Sequence[str], kept: Mapping[str, KeyVariant], *secret: str) -> list[str]:
    """Other problems give other codes, so that a stale sheet is never marked with a new key."""
    used, codes = {variant.code for variant in kept.values()}, []
    for name in names:
        code = kept[name].code if name in kept else ""
        while not code or (code in used and name not in kept):
            code = make_code(secret_number("code", name, code, *secret))
        used.add(code)
        codes.append(code)
    return codes


def _problems_for(exam: Exam, tasks: Sequence[Task], seed: str, name: str) -> set[int]:
    numbers = {task.number for task in tasks}
    for pool, members in exam.pool_members.items():
        ranked = sorted(
            members, key=lambda n: secret_number("pool", seed, name, tasks[n - 1].fingerprint)
        )
        numbers -= set(ranked[exam.pools.get(pool, 1) :])
    return numbers
