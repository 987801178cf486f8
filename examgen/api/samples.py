"""The ready exam files, and `init`, which copies one."""

from pathlib import Path

from examgen.errors import InputError, suggest

_SAMPLES = Path(__file__).parents[1] / "samples"
STARTER = "starter"


def sample_names() -> list[str]:
    return sorted(path.stem for path in _SAMPLES.glob("*.toml"))


def sample_path(name: str) -> Path:
    if name not in sample_names():
        raise InputError(f'There is no ready exam "{name}". {suggest(name, sample_names())}')
    return _SAMPLES / f"{name}.toml"


def init(file: str | Path = "exam.toml", sample: str = STARTER) -> Path:
    """Writes a commented exam file, and never over one that exists."""
    path, text = Path(file), sample_path(sample).read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as new:
            new.write(text)
    except FileExistsError:
        raise InputError(f"{path}: this file exists already. Give another name.") from None
    return path
