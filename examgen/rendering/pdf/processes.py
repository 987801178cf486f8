"""The engines' processes. pdflatex may start ahead of its source, since it is slow to load."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, TypeAlias, cast

from examgen.rendering.engines import Engine
from examgen.store.cores import keep_away, let_roam

Process: TypeAlias = "subprocess.Popen[bytes]"

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
JOB = "batch"
_PACKAGES = (r"\documentclass{article}", r"\usepackage{amsmath,amssymb}")
OPENING = "\n".join(["% Written by examgen. One run of pdflatex compiles it.", *_PACKAGES])
"""How our `document.j2` starts. A pdflatex that waits has loaded this."""
_waiting: ContextVar[dict[Path, Process] | None] = ContextVar("waiting", default=None)


def started(command: Sequence[str], folder: Path, settings: Mapping[str, str]) -> Process:
    pipe, env = subprocess.PIPE, {**os.environ, **settings}
    return subprocess.Popen(command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe)


def start_pdflatex(folder: Path, *, waits: bool = False) -> Process:
    """With `waits`, it reads its source only after a line on its standard input."""
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-file-line-error"]
    if waits:
        first_line = "".join(_PACKAGES) + r"\def\documentclass#1{}"
        first_line += rf"\begingroup\read-1 to\go\endgroup\batchmode\input {JOB}.tex"
        command += ["-interaction=scrollmode", f"-jobname={JOB}", first_line]
    else:
        command += ["-interaction=batchmode", f"{JOB}.tex"]
    return started(command, folder, {"max_print_line": "1000"})


def release(process: Process) -> None:
    """Lets a waiting pdflatex read its source. If it has ended, its log tells why."""
    with suppress(OSError):
        os.write(cast(IO[bytes], process.stdin).fileno(), b"\n")
    let_roam(process.pid)


@contextmanager
def head_start(engine: Engine, runs: int = 2) -> Iterator[None]:
    """Has pdflatex load on a spare core, for the first batches within the block."""
    waiting: dict[Path, Process] = {}
    with ExitStack() as stack:
        stack.callback(_waiting.reset, _waiting.set(waiting))
        if engine in ("auto", "latex") and CORES > 1 and shutil.which("pdflatex"):
            # Whatever hinders it is reported when a batch needs it.
            with suppress(OSError):
                for _ in range(runs):
                    own = stack.enter_context(tempfile.TemporaryDirectory(prefix="examgen-"))
                    process = stack.enter_context(start_pdflatex(Path(own), waits=True))
                    stack.callback(process.kill)
                    keep_away(process.pid)
                    waiting[Path(own)] = process
        yield


def take_waiting() -> tuple[Path, Process] | None:
    """A pdflatex that has had a head start, after its folder."""
    waiting = _waiting.get()
    return waiting.popitem() if waiting else None
