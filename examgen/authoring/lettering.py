"""Shares out a sheet's letters, so that each stands for one thing and each thing has one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase

from examgen.authoring.notation import FIRST_STYLE, LETTERS, Notation, shape_of
from examgen.authoring.quantities import INDICES, QUANTITIES, SIGMOID
from examgen.authoring.switching import Switch
from examgen.errors import InputError, suggest

# Not π, b and E, which suggest a meaning, nor ν, χ, ω and o, which look like v, x, w and 0.
_GREEK = "kappa rho tau psi zeta xi theta lambda mu gamma"
_SMALL = [c for c in ascii_lowercase if c not in {*"beo", *INDICES}] + [
    f"\\{word}" for word in _GREEK.split()
]
_CAPITAL = [
    *ascii_uppercase.replace("E", ""),
    r"\Gamma",
    r"\Theta",
    r"\Xi",
    r"\Phi",
    r"\Psi",
    r"\Omega",
]
_CONSTANTS = {"e", r"\Delta", r"\Sigma", SIGMOID}
"""Euler's number, a change, a sum and the sigmoid."""
_FIRST_PRINTED = {
    "design-network": {r"\ell": "a", "h": "b"},
    "optimizer": {r"\varepsilon": r"\epsilon"},
    "update-formula": {"h": "g"},
}
"""Where a type is no longer written in the letters that 0.1.0 printed."""


@dataclass
class Letters:
    """What the letters in which a problem was written stand for."""

    owner: str = ""
    """The type. Its problems share their letters that are in no table."""
    roles: dict[str, str] = field(default_factory=dict)
    """Each role's letter."""
    meanings: dict[str, str] = field(default_factory=dict)
    """Each letter's quantity."""
    stand_ins: dict[str, str] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    folds_bias: bool = False

    def declare(self, name: str, letter: str | None) -> None:
        if name in LETTERS:
            self.roles[name] = letter or LETTERS[name]
            self.folds_bias |= name == "bias" and letter == "b"
        elif name in QUANTITIES or name == "sigmoid":
            self.meanings[letter or QUANTITIES.get(name, [SIGMOID])[0]] = name
        else:
            hint = suggest(name, [*LETTERS, *QUANTITIES])
            raise ValueError(f'there is no role or quantity "{name}". {hint}')

    @property
    def declared(self) -> bool:
        """A type that says nothing of its letters is printed as it was written."""
        return bool(self.roles or self.meanings or self.stand_ins)

    def named(self, shown: Collection[str], notation: Notation) -> dict[str, str]:
        """What each letter but a role's stands for. One in no table gets a name for this type."""
        set_here = {notation.symbols.get(name) for name in (*self.roles, *self.meanings.values())}
        known = {*self.roles.values(), *self.meanings, *INDICES, *_CONSTANTS}
        known |= self.kept - set_here
        own = sorted({*shown, *self.stand_ins} - known, key=lambda c: (c not in self.stand_ins, c))
        sigmoid = {SIGMOID: "sigmoid"} if SIGMOID in shown and SIGMOID not in self.kept else {}
        return sigmoid | self.meanings | {letter: f"{self.owner} {letter}" for letter in own}

    def switch(self, notation: Notation, moved: Mapping[str, str], lone: bool = False) -> Switch:
        if notation.style == FIRST_STYLE:
            return Switch(notation, {}, moved)
        return Switch(notation, self.roles, moved, lone=lone, fold=self.folds_bias)


def share_out(
    notation: Notation,
    problems: Sequence[tuple[Letters, Collection[str]]],
    has_sigmoid: Callable[[], bool] = bool,
) -> list[dict[str, str]]:
    """For each problem, with the letters that it shows, the new form of those that must move."""
    if notation.style == FIRST_STYLE:
        return [_FIRST_PRINTED.get(letters.owner, {}) for letters, shown in problems]
    named = [letters.named(shown, notation) for letters, shown in problems]
    wishes: dict[str, list[str]] = {}
    seen = set()
    for (letters, shown), names in zip(problems, named, strict=True):
        for old, name in names.items():
            wishes[name] = QUANTITIES.get(name) or [old, letters.stand_ins.get(old, old)]
            seen |= {name} if old in shown or name == "sigmoid" else set()

    given = _reserved(notation, {role for letters, shown in problems for role in letters.roles})
    taken = {shape_of(tex) for tex in given.values()}
    wanted = SIGMOID in taken or any(SIGMOID in wish for wish in wishes.values())
    if wanted and ("sigmoid" in seen or has_sigmoid()):
        if rivals := [name for name, tex in given.items() if tex == SIGMOID != notation.activation]:
            cause = "σ is the sigmoid in this exam. Choose another letter."
            raise InputError(cause, place=f"notation.{rivals[0]}")
        given["sigmoid"] = SIGMOID
        taken.add(SIGMOID)
    taken |= {letter for letters, shown in problems for letter in letters.kept}

    ranked = [name for name in QUANTITIES if name in wishes]
    ranked += [name for name in wishes if name not in QUANTITIES]
    # What no problem shows for certain must not push aside what one does.
    for group in ([n for n in ranked if n in seen], [n for n in ranked if n not in seen]):
        open_names = [name for name in group if name not in given]
        _deal(group, lambda name: wishes[name][:1], given, taken)
        _deal(group, wishes.__getitem__, given, taken)
        _make_way({name: wishes[name] for name in open_names}, given, taken)
        _deal(group, lambda name: _akin(wishes[name]), given, taken)
        _deal(reversed(group), lambda name: _spares(name, wishes[name][0]), given, taken)
    return [{old: given[n] for old, n in names.items() if given[n] != old} for names in named]


def _reserved(notation: Notation, used: Collection[str]) -> dict[str, str]:
    """The notation's own letters, but for two that other quantities need if they lie idle."""
    given = notation.symbols
    if "momentum" not in used:  # Adam's β
        del given["momentum"]
    if "activation" not in used and given["activation"] == QUANTITIES["forget"][0]:
        del given["activation"]
    # A recurrent state is a hidden layer's output, so a course that writes both as h may.
    if notation.hidden == QUANTITIES["state"][0]:
        given.setdefault("state", notation.hidden)
    return given


def _make_way(wishes: Mapping[str, list[str]], given: dict[str, str], taken: set[str]) -> None:
    """A quantity with all its letters taken gets that of the last one that has another left."""
    for name in (name for name in wishes if name not in given):
        for holder in reversed([other for other in wishes if given.get(other) in wishes[name]]):
            if free := [tex for tex in wishes[holder] if shape_of(tex) not in taken]:
                given[name], given[holder] = given[holder], free[0]
                taken.add(shape_of(free[0]))
                break


def _deal(
    names: Iterable[str],
    choices: Callable[[str], Sequence[str]],
    given: dict[str, str],
    taken: set[str],
) -> None:
    for name in (name for name in names if name not in given):
        if free := [tex for tex in choices(name) if shape_of(tex) not in taken]:
            given[name] = free[0]
            taken.add(shape_of(free[0]))


def _akin(wishes: Sequence[str]) -> list[str]:
    """What a reader still knows for the same letter: its other case, or a capital in script."""
    latin = [tex for tex in wishes if len(tex) == 1]
    swapped = [tex.swapcase() for tex in latin if tex.swapcase() in _SMALL + _CAPITAL]
    return [*swapped, rf"\mathcal{{{wishes[0]}}}"] if wishes[0] in ascii_uppercase else swapped


def _spares(name: str, usual: str) -> list[str]:
    """Letters of the usual one's case, then the rest, and at last the name itself."""
    letters = _CAPITAL + _SMALL if usual.lstrip("\\")[0].isupper() else _SMALL + _CAPITAL
    word = "".join(filter(str.isalpha, name))
    return [*letters, rf"\mathrm{{{word}}}"]
