"""SymPy's results, kept between runs: loading SymPy takes longer than building a sheet."""

import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from examgen.worksheet.expr import Expr
from examgen.worksheet.stored import from_json, to_json


@cache
def remembered(job: str, *exprs: Expr) -> Expr:
    """What the function of that name in `symbolic` gives."""
    question = json.dumps([_source(), job, *map(to_json, exprs)])
    path = user_cache_path("examgen") / "sympy" / _digest(question)
    with suppress(OSError, ValueError):
        seal, answer = path.read_text(encoding="ascii").split("\n")
        # A damaged or half-written file must never become a wrong key.
        if seal == _digest(question + answer):
            return from_json(json.loads(answer), {r.name: r for e in exprs for r in e.refs()})
    from examgen.worksheet import symbolic

    result: Expr = getattr(symbolic, job)(*exprs)
    answer = json.dumps(to_json(result))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{_digest(question + answer)}\n{answer}", encoding="ascii")
    return result


@cache
def _source() -> str:
    """Stands for the code behind a result, so that a change to it forgets them all."""
    names = ("expr.py", "operations.py", "symbolic.py")
    return _digest("".join(Path(__file__).with_name(n).read_text(encoding="utf-8") for n in names))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
