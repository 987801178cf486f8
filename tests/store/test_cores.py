import os
import subprocess
import sys

import pytest
from support.builds import problem
from support.exams import run_examgen

import examgen
from examgen.store.cores import keep_away, let_roam
from examgen.store.folder import open_key

# A process of its own, since one with several threads is never forked.
JOBS = """
import os, signal, sys, time
from functools import partial
from examgen.store.cores import on_all_cores

parent, trouble = os.getpid(), sys.argv[1]

def job(n):
    time.sleep(0.01)
    if trouble == "raises" and n in (2, 3):
        raise ValueError(n)
    if trouble == "dies" and n > 1 and os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return n, os.getpid(), bytes(100_000)

done = []
try:
    done += on_all_cores([partial(job, n) for n in range(12)], lambda: time.sleep(0.05))
except ValueError as error:
    print("error", error)
print([n for n, _pid, _load in done], len({pid for _n, pid, _load in done}) > 1)
try:
    os.wait()
except ChildProcessError:
    print("none left")
"""
SHARES = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


@pytest.mark.skipif(os.name != "posix", reason="it waits for child processes")
@pytest.mark.parametrize("trouble", ["none", "dies", "raises"])
def test_results_and_the_first_error_come_in_order_whoever_does_the_job(trouble):
    done = subprocess.run([sys.executable, "-c", JOBS, trouble], capture_output=True, check=True)
    *first, last = done.stdout.decode().splitlines()
    assert last == "none left"
    if trouble == "raises":
        assert first[0] == "error 2"
        assert first[1].startswith("[0, 1] ")
    else:
        assert first[0].startswith(f"{list(range(12))} ")
    if trouble == "none":
        assert first[0].endswith(str(SHARES))


@pytest.mark.skipif(sys.platform != "linux", reason="only there are processes moved")
def test_a_process_is_kept_from_one_core_until_it_is_let_go():
    cores = os.sched_getaffinity(0)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        keep_away(process.pid)
        assert len(os.sched_getaffinity(process.pid)) == max(len(cores) - 1, 1)
        let_roam(process.pid)
        assert os.sched_getaffinity(process.pid) == cores == os.sched_getaffinity(0)
        process.communicate(b"\n")
    let_roam(process.pid)  # It has ended.


def test_a_class_gets_the_same_numbers_on_one_core_as_on_all(tmp_path, monkeypatch):
    exam = tmp_path / "exam.toml"
    exam.write_text("".join(map(problem, ("backprop", "separability", "forward", "forward"))))
    options = ["--variants", 20, "--seed", "cores", "--pdf", "none", "--out", tmp_path / "all"]
    assert run_examgen("build", exam, *options).returncode == 0
    monkeypatch.setattr("examgen.store.cores._spare_cores", lambda: 0)
    alone = examgen.build(exam, variants=20, seed="cores", pdf="none", out=tmp_path / "one")
    assert open_key(tmp_path / "all").variants == alone.key.variants


OWN = """
import examgen.authoring as eg

@eg.problem_type("own", eg._("Own"))
def own(p: eg.Problem, options: eg.Options) -> None:
    x = p.given("x", "x", lambda rng, v: print("drawn") or rng.randrange(1, 99))
    p.ask(p.step("y", "y", x / 7))
"""


def test_all_that_an_own_type_prints_while_it_draws_is_shown(tmp_path, capsys):
    (tmp_path / "own.py").write_text(OWN)
    (exam := tmp_path / "exam.toml").write_text(problem("own.py") * 3)
    examgen.build(exam, seed="own", pdf="none", out=tmp_path / "here")
    done = run_examgen("build", exam, "--seed", "own", "--pdf", "none", "--out", tmp_path / "there")
    assert done.stdout.count("drawn") == capsys.readouterr().out.count("drawn") > 0
