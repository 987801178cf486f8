"""A change to a build's folder: staged, committed by one rename, and then moved in.

Moving in can be repeated, so whoever comes next finishes a change that was cut short. It
looks at each file only then, since a teacher may have edited it in between.
"""

import fnmatch
import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from examgen.errors import InputError
from examgen.store.disk import (
    OWNER_ONLY,
    digest,
    digest_in,
    digest_of,
    looks_sealed,
    make_private_folder,
    seal,
    sync_folder,
    write_durably,
)
from examgen.store.names import ANSWERS_AND_DECISIONS, ARCHIVES, DOCUMENTS, KEY, USUAL_OUTPUT

STAGING, READY = ".staging", ".ready"
_WRITTEN, _PLAN, _ARCHIVE = ".written.json", ".plan.json", ".archive"
_UNSURE, _SUPERSEDED = "unsure", "superseded"
"""A file that examgen probably wrote is moved to this folder, in case it was edited."""
_LEADS_OUT = re.compile(r"^(?:[/\\]|\w:)|(?:^|[/\\])\.\.(?:[/\\]|$)").search


@dataclass
class Change:
    folder: Path
    notes: list[str] = field(default_factory=list)
    """Once it is done, which of the teacher's files were spared, and where the new ones went."""
    places: dict[str, str] = field(default_factory=dict)
    """Once it is done, the path that each staged file got."""

    def __post_init__(self) -> None:
        self.staging = self.folder / STAGING
        """Files written here take the same place in the build."""
        self.written = _written_in(self.folder)
        """The seal of each file that examgen wrote, by its path in the build."""
        self._kept: set[str] = set()
        self._archives = False
        self._removed: list[str] = []

    def remove(self, *patterns: str) -> None:
        """Removes the matches that examgen wrote and nobody changed, unless staged or kept."""
        for pattern in patterns:
            found = fnmatch.filter(self.written, pattern.replace("**/", ""))
            self._removed += [
                name for name in found if "**" in pattern or name.count("/") == pattern.count("/")
            ]

    def keep(self, name: str) -> bool:
        """Whether a file is as examgen wrote it. If so, it stays unless another is staged."""
        if self._archives or name not in self.written:
            return False
        if looks_sealed(self.folder / name, self.written[name]) or self.is_untouched(name):
            self._kept.add(name)
        return name in self._kept

    def adopt(self, name: str) -> None:
        """Lets a staged file replace one that is on no list, which is then set aside."""
        self.written.setdefault(name, _UNSURE)

    def staying(self) -> set[str]:
        """The files that are kept, and for which no other has been staged."""
        return self._kept.difference(_files_in(self.staging))

    def is_untouched(self, name: str) -> bool:
        return digest_in(self.written.get(name, "")) == digest(self.folder / name)

    def unused_folder(self, kind: str) -> Path:
        return _first_free(self.folder, f"{kind}-%d")

    def archive(self, kind: str) -> Path:
        """First moves the present build, whole, into a new subfolder such as `replaced-1`."""
        target = self.unused_folder(kind)
        write_durably(self.staging / _ARCHIVE, target.name.encode())
        self._archives = True
        return target

    def commit(self) -> None:
        staged = {}
        for name in _files_in(self.staging):
            (path := self.staging / name).chmod(OWNER_ONLY)
            if name != _ARCHIVE:
                staged[name] = seal(path)
        removed = [name for name in self._removed if name not in staged and name not in self._kept]
        plan = {"staged": staged, "removed": removed}
        _save(self.folder / _WRITTEN, self.written)
        _save(self.staging / _PLAN, plan)
        sync_folder(self.staging)
        self.staging.rename(self.folder / READY)


def is_as_written(folder: Path, name: str, data: bytes) -> bool:
    return digest_in(_written_in(folder).get(name, "")) == digest_of([data])


def move_in(folder: Path, change: Change | None = None) -> None:
    """Finishes the committed change, if there is one. A file in use waits for the next time."""
    ready = folder / READY
    if not (ready / _PLAN).exists():
        shutil.rmtree(ready, ignore_errors=True)
        return
    if (ready / _ARCHIVE).exists():
        _archive(folder, folder / (ready / _ARCHIVE).read_text())
        (ready / _ARCHIVE).unlink()
    plan = json.loads((ready / _PLAN).read_bytes())
    mover, in_use = _Mover(folder), []
    for name, new in [*plan["staged"].items(), *((name, None) for name in plan["removed"])]:
        try:
            if new:
                mover.put(name, new)
            elif name not in mover.places.values():
                mover.remove(name)
        except PermissionError:
            in_use.append(folder / name)
    _save(folder / _WRITTEN, mover.written)
    sync_folder(folder)
    if in_use:
        raise _in_use(in_use[0])
    (ready / _PLAN).unlink()
    shutil.rmtree(ready)
    if change:
        change.notes, change.places = mover.notes, mover.places


class _Mover:
    def __init__(self, folder: Path) -> None:
        self.folder, self.written = folder, _written_in(folder)
        self.notes: list[str] = []
        self.places: dict[str, str] = {}
        self._ready, self._make_folder = folder / READY, cache(make_private_folder)

    def put(self, name: str, sealed: str) -> None:
        source, new = self._ready / name, digest_in(sealed)
        if not source.exists():  # moved in by the run that was cut short
            places = itertools.islice(_places_for(name), 9)
            if place := next((p for p in places if digest(self.folder / p) == new), ""):
                self.written[place], self.places[name] = sealed, place
            return
        place = next(place for place in _places_for(name) if self._make_way(place, new))
        self._make_folder((target := self.folder / place).parent)
        source.replace(target)
        self.written[place], self.places[name] = sealed, place
        if place != name:
            self.notes.append(
                f"{self.folder / name} is yours or has your changes, so it is left as it is. "
                f"The up-to-date file is {self.folder / place}."
            )

    def remove(self, name: str) -> None:
        path = self.folder / name
        if not self._make_way(name, ""):
            self.notes.append(f"{path} is out of date, but has your changes, so it is kept.")
            return
        path.unlink(missing_ok=True)
        self.written.pop(name, None)
        _prune(path.parent, self.folder)

    def _make_way(self, name: str, new: str) -> bool:
        path = self.folder / name
        if not path.exists():
            return True
        if (now := digest(path)) is None:
            return False
        if now in (new, digest_in(self.written.get(name, ""))):
            return True
        # A build is not whole without its own key and documents, which take over any edits.
        if self.written.get(name) != _UNSURE and name not in (KEY, DOCUMENTS):
            return False
        keep = self.folder / _SUPERSEDED / name
        make_private_folder(keep.parent)
        path.chmod(OWNER_ONLY)
        path.rename(_first_free(keep.parent, f"%d-{keep.name}") if keep.exists() else keep)
        note = f"Earlier files that were replaced are kept in {self.folder / _SUPERSEDED}."
        if note not in self.notes:
            self.notes.append(note)
        return True


def _places_for(name: str) -> Iterator[str]:
    yield name
    wanted = Path(name)
    for number in itertools.count():
        yield wanted.with_stem(f"{wanted.stem}.new{number or ''}").as_posix()


def _files_in(folder: Path) -> Iterator[str]:
    for parent, _folders, files in os.walk(folder):
        within = _name(Path(parent), folder)
        yield from (file if within == "." else f"{within}/{file}" for file in files)


def _archive(folder: Path, archive: Path) -> None:
    """If a file is in use, the others move back and the whole change is dropped."""
    own = (name for name in _written_in(folder) if not name.startswith(ARCHIVES))
    names = dict.fromkeys([*ANSWERS_AND_DECISIONS, *own, KEY, _WRITTEN])
    try:
        for name in names:
            _move(name, folder, archive)
    except PermissionError:
        in_use = folder / name
        for name in names:
            _move(name, archive, folder)
        _prune(archive, folder)
        (folder / READY / _PLAN).unlink()
        shutil.rmtree(folder / READY)
        raise _in_use(in_use) from None


def _move(name: str, source: Path, target: Path) -> None:
    if (source / name).exists():
        make_private_folder((target / name).parent)
        (source / name).rename(target / name)
        _prune((source / name).parent, source)


def _prune(emptied: Path, top: Path) -> None:
    with suppress(OSError):
        while emptied != top:
            emptied.rmdir()
            emptied = emptied.parent


def _written_in(folder: Path) -> dict[str, str]:
    with suppress(FileNotFoundError, ValueError, TypeError):
        listed = dict(json.loads((folder / _WRITTEN).read_bytes()))
        return {name: str(sealed) for name, sealed in listed.items() if not _LEADS_OUT(name)}
    patterns = (KEY, *USUAL_OUTPUT) if (folder / KEY).exists() else ()
    found = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {_name(path, folder): _UNSURE for path in found}


def _in_use(path: Path) -> InputError:
    cause = "another program is using this file. Close it, and run the command again."
    return InputError(cause, code="in-use", place=str(path))


def _first_free(folder: Path, pattern: str) -> Path:
    paths = (folder / pattern.replace("%d", str(n), 1) for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()


def _save(path: Path, data: object) -> None:
    write_durably(path, json.dumps(data).encode())
