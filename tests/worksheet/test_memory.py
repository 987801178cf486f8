import pytest

from examgen.worksheet import memory, symbolic
from examgen.worksheet.expr import Ref

x = Ref("x", "")


@pytest.fixture
def slope(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "user_cache_path", lambda name: tmp_path)
    return lambda: memory.remembered.__wrapped__("differentiate", x**3, x)


def test_a_later_run_does_without_sympy(slope, monkeypatch):
    assert slope() == 3 * x**2
    monkeypatch.delattr(symbolic, "differentiate")
    assert slope() == 3 * x**2


@pytest.mark.parametrize(
    "damage", [lambda t: t.replace('"3"', '"4"'), lambda t: t[:70], lambda t: ""]
)
def test_a_damaged_result_is_derived_again(slope, tmp_path, damage):
    slope()
    (file,) = tmp_path.glob("*/*")
    file.write_text(damage(file.read_text("ascii")), "ascii")
    assert slope() == 3 * x**2


def test_a_cache_that_cannot_be_written_is_no_error(slope, tmp_path):
    (tmp_path / "sympy").touch()
    assert slope() == 3 * x**2
