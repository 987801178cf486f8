"""Jobs shared with forked copies of this process, which start at once and need no arguments."""

import os
import pickle
import select
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NoReturn, TypeAlias, TypeVar

_T = TypeVar("_T")
Runner: TypeAlias = Callable[[Sequence[Callable[[], _T]]], Generator[_T, None, None]]

_MOST_COPIES, _MOST_JOBS = 3, 256  # A job's number is sent as one byte.


def in_turn(jobs: Sequence[Callable[[], _T]]) -> Generator[_T, None, None]:
    return (job() for job in jobs)


def on_all_cores(
    jobs: Sequence[Callable[[], _T]], meanwhile: Callable[[], object] = object
) -> Generator[_T, None, None]:
    """The results, in order. Jobs must have no other effect.

    This process calls `meanwhile` and then takes a job whenever it would have to wait. One that
    fails out of turn is run again in its turn, so that errors are just those of `in_turn`.
    """
    copies = min(_spare_cores(), _MOST_COPIES, len(jobs))
    if not copies or len(jobs) > _MOST_JOBS:
        yield from in_turn(jobs)
        return
    with ExitStack() as stack:
        waiting, listing, done, reporting = (
            stack.enter_context(open(end, mode, buffering=0))  # noqa: PTH123
            for end, mode in zip(os.pipe() + os.pipe(), ("rb", "wb") * 2, strict=True)
        )
        files = [stack.enter_context(os.fdopen(os.memfd_create("job"), "w+b")) for _job in jobs]
        listing.write(bytes(range(len(jobs))))
        listing.close()
        with suppress(OSError):  # no room for another process
            for _copy in range(copies):
                if not (pid := os.fork()):
                    done.close()  # so that its next report fails if this process was killed
                    _work(jobs, waiting, files, reporting)
                stack.callback(_stop, pid)
                keep_away(pid)
                let_roam(pid)
        reporting.close()
        meanwhile()
        results: dict[int, list[_T]] = {}
        for index, job in enumerate(jobs):
            while index not in results:
                if not select.select([done], [], [], 0)[0] and (taken := waiting.read(1)):
                    results[taken[0]] = [job()] if taken[0] == index else _tried(jobs[taken[0]])
                elif ready := done.read(1):
                    files[ready[0]].seek(0)
                    results[ready[0]] = pickle.load(files[ready[0]])
                else:  # the copies are gone
                    results[index] = []
            yield found[0] if (found := results.pop(index)) else job()


def keep_away(pid: int) -> None:
    """From this thread's core, which Linux may let a new process share while another idles."""
    with suppress(OSError):
        if sys.platform == "linux":
            own = Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36]
            os.sched_setaffinity(pid, os.sched_getaffinity(0) - {int(own)})


def let_roam(pid: int) -> None:
    """Undoes `keep_away`. The process stays where it is until another core has less to do."""
    with suppress(OSError):
        if sys.platform == "linux":
            os.sched_setaffinity(pid, os.sched_getaffinity(0))


def _spare_cores() -> int:
    """Only a Linux process with a single thread is safe to fork."""
    with suppress(OSError):
        if sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1:  # noqa: PTH208
            return len(os.sched_getaffinity(0)) - 1
    return 0


def _tried(job: Callable[[], _T]) -> list[_T]:
    with suppress(Exception):
        return [job()]
    return []


def _work(
    jobs: Sequence[Callable[[], object]],
    waiting: IO[bytes],
    files: Sequence[IO[bytes]],
    reporting: IO[bytes],
) -> NoReturn:
    try:
        while taken := waiting.read(1):
            pickle.dump(_tried(jobs[taken[0]]), files[taken[0]])
            files[taken[0]].flush()
            reporting.write(taken)
    finally:
        os._exit(0)


def _stop(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
