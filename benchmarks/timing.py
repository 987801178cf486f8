"""Times a whole command from a cold process, with the memory of all its processes."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path


def seconds(command: Sequence[object], runs: int, prepare: Callable[[], object] = object) -> float:
    """The median wall time. `prepare` runs, untimed, before each run."""
    times = []
    for _ in range(runs):
        prepare()
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return statistics.median(times)


def megabytes(command: Sequence[object]) -> float:
    """The peak of the summed resident memory, sampled in a run of its own. Linux only."""
    peak, quiet = 0, subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            peak = max(peak, _resident_kilobytes(process.pid))
            time.sleep(0.02)
    return peak / 1024


def _resident_kilobytes(pid: int) -> int:
    total = 0
    with suppress(OSError, IndexError):
        # Pss counts a page that processes share once.
        total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                # Until a child has started its own program, it reports its parent's memory.
                if _program(child) != _program(pid):
                    total += _resident_kilobytes(child)
    return total


def _program(pid: int) -> Path:
    return Path(f"/proc/{pid}/exe").readlink()
