"""On one sheet with every built-in type and each of its choices, a letter is one thing."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from examgen.authoring.builder import switch_sheet
from examgen.authoring.notation import LETTERS, Notation, shape_of
from examgen.authoring.quantities import INDICES, QUANTITIES
from examgen.authoring.switching import letters_in, maths_in
from examgen.document.blocks import Varying
from examgen.document.values import Variant
from examgen.errors import InputError
from examgen.exam.catalogue import built_in_names, find_type
from examgen.exam.file import parse_exam
from examgen.exam.posed import set_out
from examgen.language import load_language
from examgen.store.sitting import anonymous, make_sitting

TYPES = [name for name in built_in_names() if name not in ("calculation", "choice", "open")]
SAMPLES = Path(__file__).parents[2] / "examgen/samples"
LOCAL = dict(zip(LETTERS, [*"cuvhgmpqKrd", r"\gamma", r"\lambda"], strict=True))
NOTATIONS = {
    "course": Notation(),
    "deep-learning": Notation.model_validate("deep-learning"),
    "local letters": Notation.model_validate(LOCAL | {"cell": "x", "kernel": "Q", "tiny": "mu"}),
}
# No type has these letters, so each shows where a role is, whatever the type declares.
RARE = r"\aleph \beth \gimel \daleth \wp \Re \Im \hbar \mho \eth \Xi \Pi \Upsilon"
DYES = dict(zip(LETTERS, RARE.split(), strict=True))
NAMES = {
    "input": "x|inputs?|image",
    "weight matrix bias": "w|W|weights",
    "bias": "b_[a-z]|bias|biases",
    "sum": "s|s_[a-z]",
    "hidden output": "outputs?",
    "target": "targets?",
    "loss": "loss",
    "rate": "rate",
    "momentum": "momentum",
    "delta": "delta",
}
NAMESAKES = {
    ("design-network", "output"),  # the weights on the gates
    ("graph", "w"),  # a fourth variable
    ("initialisation", "inputs"),  # how many
    ("initialisation", "outputs"),
    ("normalisation", "momentum"),  # of running statistics
}


def choices(annotation):
    if annotation is bool or get_origin(annotation) is Literal:
        return get_args(annotation) or (True, False)
    return [choice for inner in get_args(annotation) for choice in choices(inner)]


@cache
def settings_of(name):
    """The example, and each choice that brings new quantities, with all that can be asked."""
    kind, seen, found = find_type(name), set(), []
    fields = kind.options.model_fields.items()
    for change in [{}, *({key: c} for key, field in fields for c in choices(field.annotation))]:
        try:
            options = kind.read_options(kind.example_options() | change)
            problem = kind.set_out(options)
        except InputError:
            continue
        new = {(stem(ref.name), *sorted(letters_in([ref.tex]))) for ref in refs_of(problem)}
        if not found or new - seen:
            found.append(options)
        seen |= new
    return found


def stem(name):
    return re.sub(r"(_\d+|\[\d+\])+$", "", name)


def refs_of(problem):
    return [ref for g in problem.givens for ref in g.leaves] + [s.ref for s in problem.steps]


def letters(tex):
    """With the w of a bias w₀."""
    return letters_in([tex.replace("w_", "w{}_")])


def written(problem):
    return list(maths_in([refs_of(problem), problem.question, problem.solution, problem.parts]))


def dyes_in(tex):
    """Those that are no subscript."""
    return re.findall(r"\\[a-zA-Z]+", re.sub(r"_\{[^{}]*\}", "", tex))


def dyed(notation):
    dyes = DYES | ({"hidden": DYES["output"]} if notation.hidden == notation.output else {})
    return notation.model_copy(update=dyes)


def lacks_its_letter(ref, notation, options):
    """Where a bias is not separate it is a weight, unless the teacher asks for matrices."""
    in_matrices = getattr(options, "form", None) == "matrix"
    symbols = {"bias": notation.bias if in_matrices else notation.weight} | notation.symbols
    return any(
        re.fullmatch(names, stem(ref.name))
        and not {symbols[role] for role in roles.split()} & letters(ref.tex)
        for roles, names in NAMES.items()
    )


@pytest.mark.parametrize("style", NOTATIONS)
@pytest.mark.parametrize("name", TYPES)
def test_a_reserved_letter_stands_for_its_role_and_nothing_else(name, style):
    notation, kind = NOTATIONS[style], find_type(name)
    marked, wrong = dyed(notation), set()
    for options in settings_of(name):
        real, shown = (kind.set_out(options, notation=each) for each in (notation, marked))
        for tex, dye in zip(written(real), written(shown), strict=True):
            roles = [role for role in LETTERS if marked.symbols.get(role, "?") in dyes_in(dye)]
            reserved = letters(tex) & {notation.symbols.get(role) for role in LETTERS}
            idle = {"momentum", "activation"} - real.letters.roles.keys()
            reserved -= {notation.symbols[role] for role in idle}
            if reserved != {notation.symbols[role] for role in roles}:
                wrong.add(tex)
        for ref in refs_of(real):
            named = ref.tex and (name, stem(ref.name)) not in NAMESAKES
            if named and lacks_its_letter(ref, notation, options):
                wrong.add(f"{ref.name} is {ref.tex}")
    assert not sorted(wrong)[:6]


# Quantities that several types have, known by their steps' names and not by what types declare.
SHARED = {
    "kernel": "convolution:kernel convolution-backward:kernel",
    "window": "layer-shapes:kernel initialisation:kernel",
    "channels": "layer-shapes:filters initialisation:outputs",
    "pooled": "convolution:p convolution-backward:p",
    "state": "rnn:h gated-cell:h",
    "recurrent": "rnn:W_h gated-cell:U_g backprop:recurrent_weights",
    "normaliser": "softmax:Z losses:Z attention:Z",
    "term": "losses:e threshold-error:e",
    "gradient": "optimizer:g regularisation:gradient normalisation:upstream "
    "convolution-backward:gradient",
    "strength": "optimizer:decay regularisation:strength",
    "tiny": "optimizer:epsilon normalisation:epsilon",
    "minimum": "optimizer:minimum momentum:minimum",
    "coefficient": "optimizer:curvature momentum:curvatures descent:a lipschitz-bound:coefficients",
    "variance": "normalisation:variance initialisation:variance",
    "deviation": "normalisation:sigma initialisation:deviation",
    "distance": "rbf:d competitive:d",
    "spread": "rbf:width competitive:width",
    "readout": "lipschitz:output_weights dual-signals:output_weights design-network:output",
}
FURTHER = [
    ("backprop", {"topology": "2-2-2-1", "recurrent": 1, "skip": ["x1-5"], "form": "index"}),
    ("backprop", {"skip": ["x1-3"], "form": "matrix"}),
    ("rbf", {"task": "fit", "samples": 3}),
]
CONSTANTS = {"e", r"\Delta", r"\Sigma"}


@cache
def whole_sheet(style):
    """Each problem's type, its letters as it wrote them, and the problem as the sheet has it."""
    # As for any exam that has a problem in matrix form.
    notation = NOTATIONS[style].model_copy(update={"separate_bias": True})
    chosen = [(name, options) for name in TYPES for options in settings_of(name)]
    chosen += [(name, find_type(name).read_options(table)) for name, table in FURTHER]
    problems = [find_type(name).draft(options, notation=notation) for name, options in chosen]
    before = [letters_in(written(problem)) for problem in problems]
    switch_sheet(problems, notation, load_language("en"))
    return list(zip((name for name, options in chosen), before, problems, strict=True))


def meanings_of(name, before, p):
    """Each letter of the problem on the sheet, with what the type says that it stands for."""
    said = {old: role for role, old in p.letters.roles.items()} | p.letters.meanings
    said = {r"\sigma": "sigmoid", "b": "bias"} | said
    for old in before - (INDICES | CONSTANTS) | before & said.keys():
        assert old in said or old in p.letters.stand_ins, f"{name} does not say what {old} is"
        if old in said:
            yield p.symbol(old), said[old]


@pytest.mark.parametrize("style", NOTATIONS)
def test_no_letter_has_two_meanings_and_no_meaning_two_letters(style):
    by_letter, by_meaning = defaultdict(set), defaultdict(set)
    for name, before, problem in whole_sheet(style):
        found = set(meanings_of(name, before, problem))
        for letter, meaning in found:
            by_letter[shape_of(letter)].add(meaning)
            by_meaning[meaning].add(letter)
        # A bias w₀ becomes a letter of its own.
        explained = {letter for letter, meaning in found} | {problem.notation.bias}
        assert letters_in(written(problem)) <= explained | INDICES | CONSTANTS, name
    if NOTATIONS[style].hidden == NOTATIONS[style].output:
        by_letter[NOTATIONS[style].output].remove("hidden")
    assert not {letter: found for letter, found in by_letter.items() if len(found) > 1}
    assert not {meaning: found for meaning, found in by_meaning.items() if len(found) > 1}
    assert len(QUANTITIES.keys() - by_meaning.keys()) < 12, "only a few need `ask` or a `function`"
    assert all(by_meaning[name] == {tex} for name, tex in NOTATIONS[style].symbols.items())


@pytest.mark.parametrize("style", NOTATIONS)
@pytest.mark.parametrize("quantity", SHARED)
def test_types_agree_on_the_letter_of_a_quantity_that_they_share(quantity, style):
    heads = defaultdict(set)
    for name, _before, problem in whole_sheet(style):
        for ref in refs_of(problem):
            if (place := f"{name}:{stem(ref.name)}") in SHARED[quantity].split():
                heads[re.split(r"[_^]", ref.tex)[0]].add(place)
    assert list(heads.values()) == [set(SHARED[quantity].split())]


def test_what_differs_between_students_has_no_further_letters():
    entries = [{"type": name} for name in TYPES]
    entries += [{"type": "update-formula", "output": ["softmax"], "ask": ["dx", "dw_hidden"]}]
    entries += [{"type": "hopfield", "task": "states"}, {"type": "concepts", "rare": True}]
    exam = parse_exam({"notation": LOCAL, "problem": entries})
    posed = set_out(exam)
    sitting = make_sitting(exam, anonymous(4), "seed", posed_problems=posed)
    for each in posed:
        p, values = each.problem, sitting.problems[each.number].values
        declared = [*p.letters.roles.values(), *p.letters.meanings, r"\sigma", "w_0"]
        known = letters_in([*map(p.symbol, declared), *written(p)]) | INDICES | CONSTANTS
        for row in range(4):
            variant = Variant(values.floats, row, {})
            shown = [b.blocks(variant) for b in p.question + p.solution if isinstance(b, Varying)]
            shown += [part.box("", variant) for part in p.parts]
            assert letters_in(maths_in(shown)) <= known, each.type.name


def symbols_on(notation, *entries):
    tables = [{"type": entry} if isinstance(entry, str) else entry for entry in entries]
    posed = set_out(parse_exam({"notation": notation, "problem": tables}))
    refs = ((each.number, ref) for each in posed for ref in refs_of(each.problem))
    return {f"{number}:{stem(ref.name)}": re.split("[_^]", ref.tex)[0] for number, ref in refs}


@pytest.mark.parametrize(
    ("notation", "entries", "expected"),
    [
        ("deep-learning", ["optimizer"], {"1:beta1": r"\beta"}),
        ("deep-learning", ["optimizer", "momentum"], {"1:beta1": r"\rho", "2:momentum": r"\beta"}),
        ("course", ["gated-cell", "attention"], {"1:f": "f"}),
        ("course", ["gated-cell", "rnn"], {"1:f": r"\varphi"}),
        ({"activation": "phi"}, ["gated-cell", "rnn"], {"1:f": "f"}),
        ({"hidden": "h"}, ["rnn", "backprop"], {"1:h": "h"}),
        (
            "deep-learning",
            ["regularisation", "layer-shapes"],
            {"1:drop": "p", "2:padding": "P", "2:parameters": "N"},
        ),
        ("course", ["rbf"], {"1:width": r"\sigma"}),
        ("course", ["rbf", "backprop"], {"1:width": r"\rho"}),
        ("course", ["convolution"], {"1:kernel": "K"}),
        ("course", ["convolution", "attention"], {"1:kernel": "F", "2:K": "K"}),
        ({"kernel": "K"}, ["convolution", "attention"], {"1:kernel": "K", "2:K": "M"}),
        ({"kernel": "k"}, ["convolution", "layer-shapes"], {"1:kernel": "k"}),
        ("0.1.0", ["convolution", "optimizer"], {"1:kernel": "k", "2:rate": r"\eta"}),
        ({"centroid": "gamma"}, ["initial-bias", "dual-signals"], {"2:gains": r"\alpha"}),
        ("course", ["rnn", {"type": "forward", "form": "matrix"}], {"1:b_h": "b"}),
        ("course", ["gated-cell", {"type": "graph", "function": "c*x"}], {"1:c": "C", "2:c": "c"}),
    ],
)
def test_a_quantity_keeps_its_usual_letter_unless_the_sheet_needs_it(notation, entries, expected):
    assert symbols_on(notation, *entries).items() >= expected.items()


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ({"spread": "sigma"}, "notation.spread: σ is the sigmoid"),
        ({"centre": "x"}, "input and centre would both be x"),
        ({"centre": r"\phi", "basis": r"\varphi"}, "centre and basis would both be"),
        ({"centre": "n"}, "are indices"),
        ({"style": "0.1.0", "loss": "H"}, "takes no `loss`"),
        ({"center": "m"}, 'Did you mean "centre"'),
    ],
)
def test_a_letter_that_cannot_be_freed_is_refused(notation, cause):
    with pytest.raises(InputError, match=cause):
        symbols_on(notation, "rbf", "backprop")


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.toml")), ids=lambda file: file.stem)
def test_a_ready_exam_gives_each_quantity_one_of_its_own_letters(sample):
    for each in set_out(parse_exam(tomllib.loads(sample.read_text("utf-8")))):
        p = each.problem
        shown = letters_in(written(p))
        assert not [tex for tex in written(p) if "mathcal" in tex]
        for old, name in p.letters.meanings.items():
            if name in QUANTITIES and p.symbol(old) in shown:
                assert p.symbol(old) in QUANTITIES[name], f"{each.type.name}: {name}"


def test_the_teacher_hears_of_a_letter_in_their_words_that_has_moved():
    entries = [{"type": "rbf", "introduction": r"Mind $\sigma$."}, {"type": "backprop"}]
    (note,) = set_out(parse_exam({"problem": entries}))[0].problem.notes
    assert r"writes as $\rho$" in note
    assert "notation.spread" in note


def test_the_docs_list_every_quantity_in_its_order():
    page = (Path(__file__).parents[2] / "docs/notation.md").read_text("utf-8")
    assert re.findall(r"^\| `(\w+)`", page.split("## Quantities")[1], re.M) == list(QUANTITIES)
