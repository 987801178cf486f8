"""The ready exam files, and `init`, which copies one."""

import re
from pathlib import Path

from examgen.errors import InputError, suggest
from examgen.language import load_language

_SAMPLES = Path(__file__).parents[1] / "samples"
STARTER = "starter"
HEADINGS = re.compile(r'^(title|course|instructions) = "(.*)"', re.MULTILINE)
"""The words of a ready exam that students read, which the catalogues translate."""


def sample_names() -> list[str]:
    return sorted(path.stem for path in _SAMPLES.glob("*.toml"))


def sample_path(name: str) -> Path:
    if name not in sample_names():
        raise InputError(f'There is no ready exam "{name}". {suggest(name, sample_names())}')
    return _SAMPLES / f"{name}.toml"


def init(file: str | Path = "exam.toml", sample: str = STARTER, language: str = "en") -> Path:
    """Writes a commented exam file for students of this language, and never over another file."""
    path, words = Path(file), load_language(language.lower())
    text = sample_path(sample).read_text(encoding="utf-8")
    text = HEADINGS.sub(lambda found: f'{found[1]} = "{words.gettext(found[2])}"', text)
    if path.exists() and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path}: this file exists already. Give another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace('language = "en"', f'language = "{words.code}"'), encoding="utf-8")
    return path
