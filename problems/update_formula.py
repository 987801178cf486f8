"""Update formulas in symbols, for a network that differs from sheet to sheet."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import Literal

import examgen.authoring as eg
from examgen.authoring import Mistake, Variant, _
from examgen.networks import narration
from examgen.networks.activations import ACTIVATION_LABELS, ACTIVATIONS
from examgen.networks.change_formulas import ChangeFormulas
from examgen.networks.description import describe
from examgen.networks.losses import LOSS_LABELS, LossName, find_loss
from examgen.networks.network import Network

Name = Literal["linear", "sigmoid", "tanh", "relu", "sin", "softsign"]
Output = Literal["linear", "sigmoid", "tanh", "relu", "sin", "softsign", "softmax"]
Formulas = Callable[[Variant], ChangeFormulas]
NO_INNER = Mistake("no-inner-derivative", "You left out the inner derivative of the chain rule.")
NO_FACTOR = Mistake("no-factor", "You left out the constant factor in front.")
CURVES, SHAPES = ["sigmoid", "tanh", "sin", "softsign"], ["2-2-2", "3-2-2", "2-3-2"]


class UpdateFormula(eg.Options):
    topologies: list[str] = eg.option(SHAPES, _("Layer sizes"), min_length=1, max_length=12)
    """The networks to draw from. Those with equally many outputs are equally hard."""
    hidden: list[Name] = eg.option(
        CURVES[:2], _("Activation of the hidden layers"), ACTIVATION_LABELS, min_length=1
    )
    """The hidden activations to draw from."""
    output: list[Output] = eg.option(
        CURVES[:2], _("Activation of the output layer"), ACTIVATION_LABELS, min_length=1
    )
    """The output activations to draw from. Cross-entropy takes only sigmoid and softmax."""
    loss: LossName = eg.option("half-sse", _("Error function"), LOSS_LABELS)
    """The error function."""
    loss_formula: str | None = eg.Field(None, max_length=200)
    """Any other error of one output, such as "abs(t - y)" or "(y - yhat)^4"."""
    quantity: Literal["change", "gradient"] = "change"
    """Ask for a weight's change Δw, or for ∂E/∂w."""


@eg.problem_type("update-formula", _("Update formulas"), topic="networks")
def update_formula(p: eg.Problem, options: UpdateFormula) -> None:
    """Typed formulas: an output weight's change, a hidden weight's, and a derivative."""
    p.uses("coefficient sigmoid", curve="h")
    outputs: list[str] = list(options.output)
    if "entropy" in options.loss and not options.loss_formula:
        outputs = [name for name in outputs if name in ("sigmoid", "softmax")] or outputs
    losses = {name: find_loss(options.loss, name, options.loss_formula) for name in outputs}

    @cache
    def formulas_of(topology: str, hidden: str, output: str) -> ChangeFormulas:
        names = [hidden] * (Network.parse(topology).depth - 1) + [output]
        network = Network.parse(topology, names).written_in(p.notation, "index")
        stem = "dw" if options.quantity == "change" else "gradient_w"
        return ChangeFormulas(network, losses[output], stem, p.symbol)

    for shape in (
        Network.parse(text, name).on(p) for text in options.topologies for name in outputs
    ):
        depths = (2, 3) if p.asks("dw_hidden") else (1, 2, 3)
        if shape.depth not in depths or max(shape.sizes) > 4 or math.prod(shape.sizes[2:]) > 4:
            cause = _(
                "Choose 1 or 2 hidden layers, at most 4 inputs or neurons a layer, and at most 4 "
                "paths from a hidden neuron to the outputs."
            )
            raise eg.InputError(cause, code="option", place="topologies")
    picks = [p.pick("topology", options.topologies), p.pick("hidden", options.hidden)]
    picks.append(p.pick("output", outputs))

    def formulas(v: Variant) -> ChangeFormulas:
        return formulas_of(*(pick(v) for pick in picks))

    shown = cache(lambda chosen: [*describe(chosen.network), chosen.loss.definition])
    if p.asks("dw_output") or p.asks("dw_hidden") or p.asks("dx", default=False):
        p.say(lambda v: shown(formulas(v)), instructions(p, options.quantity == "change"))
    ask_weight(p, "output", formulas, options.quantity == "gradient")
    ask_weight(p, "hidden", formulas, options.quantity == "gradient")
    if p.wants("dx"):
        ask_input(p, formulas)
    ask_derivative(p)


def instructions(p: eg.Problem, change: bool) -> eg.Text:
    examples = [r"\varepsilon"] if change else []
    examples += ["w_{12}^{[1]}" if p.notation.layers else "w_{12}", "y_1"]
    symbols = [eg.Ref(tex, p.symbol(tex)) for tex in examples]
    return eg.sentences(
        _(r"A weight changes by $\Delta w = -\varepsilon\,\partial E/\partial w$.")
        if change
        else None,
        _(
            r"For one sample, write each formula in terms of the inputs $x_j$, the weights, the "
            r"neurons' weighted inputs and outputs, and each output neuron's target $t_k$. Write "
            r"out every derivative, and do not use $\delta$. "
            r"If you type your answer, write %(symbols)s as %(typed)s.",
            symbols=eg.symbol(*(eg.Ref(tex, tex) for tex in examples)),
            typed=", ".join(re.sub(r"\^\[(\d)\]", r"\1", eg.typed(ref)) for ref in symbols),
        ),
    )


def ask_weight(p: eg.Problem, role: str, formulas: Formulas, gradient: bool) -> None:
    """A weight of the last layer or of the first, pinned by its two indices."""

    @cache
    def places(chosen: ChangeFormulas) -> dict[tuple[float, ...], tuple[int, int, int]]:
        network = chosen.network
        layer = network.depth if role == "output" else 1
        before = sum(network.sizes[1:layer])
        return {(before + k, j): (n, k, j) for n, k, j in sorted(network.parameters) if n == layer}

    def place(v: Variant) -> tuple[int, int, int]:
        return places(formulas(v))[tuple(v[weight])]

    def wanted(v: Variant) -> eg.Ref:
        return formulas(v).of_weight(*place(v))

    @cache
    def working(chosen: ChangeFormulas, ref: eg.Ref) -> list[eg.Text | eg.Math]:
        network, loss = chosen.network, chosen.loss
        rules = [*narration.deltas(network, loss, 1), *narration.changes(network, 1, gradient)]
        first = role == "output" or not p.asks("dw_output")
        return [*(rules if first else ()), *chosen.working(ref)]

    # A bias has no input to forget, so it would be the easier question.
    weight = p.given(
        f"{role}_weight",
        ["k", "j"],
        lambda rng, v: rng.choice([at for at in places(formulas(v)) if at[1]]),
    )
    if p.pinned_values(weight):
        exists = p.computed(f"{role}_exists", "", lambda v: tuple(v[weight]) in places(formulas(v)))
        p.insist(exists, f"given.{role}_weight: give the two indices of a weight of that layer.")
    p.ask_formula(
        f"dw_{role}",
        lambda v: formulas(v).label(wanted(v)),
        lambda v: formulas(v).key(wanted(v), place(v)[0]),
        weight=2 if role == "output" else 3,
    )
    if p.asks(f"dw_{role}"):
        p.explain(lambda v: working(formulas(v), wanted(v)))


def ask_input(p: eg.Problem, formulas: Formulas) -> None:
    j = p.given("input", "j", lambda rng, v: rng.choice(formulas(v).network.neurons(0)))
    exists = p.computed("input_exists", "", lambda v: v[j] in formulas(v).network.neurons(0))
    p.insist(exists, "given.input: give the number of an input.")

    def wanted(v: Variant) -> eg.Ref:
        return formulas(v).of_input(int(v[j]))

    p.ask_formula(
        "dx",
        lambda v: formulas(v).label(wanted(v)),
        lambda v: formulas(v).key(wanted(v), 1),
        weight=3,
    )
    p.explain(narration.BY_INPUT, lambda v: formulas(v).working(wanted(v)))


def ask_derivative(p: eg.Problem) -> None:
    curve = p.pick("curve", CURVES)
    a, c = p.given("factor", "c_1", range(2, 10)), p.given("steepness", "c_2", range(2, 8))
    p.insist(abs(a * c) > 0, "given.factor, given.steepness: neither may be 0.")
    p.require(~eg.equal(a, c), "the two constants differ")

    def chosen(v: Variant) -> tuple[eg.Expr, eg.Expr, eg.FormulaKey]:
        return stretched(curve(v), v[a], v[c], p.symbol("s"), p.symbol("y"))

    def question(v: Variant) -> eg.Text:
        said = _(
            "A separate neuron has the activation $y = h(s) = %(g)s$. Write $h'(s)$ in terms of "
            "$s$ or $y$.",
            g=chosen(v)[0],
        )
        sigma = _(r"Here $\sigma(u) = 1/(1 + e^{-u})$, which you may type as sigmoid(u).")
        return eg.sentences(said, sigma if curve(v) == "sigmoid" else None)

    p.ask_formula("derivative", eg.Math("h'(s)"), lambda v: chosen(v)[2])
    if p.asks("derivative"):
        p.say(question)
        p.explain("By the chain rule, multiply the outer derivative by the inner one.")
        p.explain(lambda v: eg.equals("h'(s)", eg.symbol(chosen(v)[1])))


@cache
def stretched(
    curve: str, a: float, c: float, *names: str
) -> tuple[eg.Expr, eg.Expr, eg.FormulaKey]:
    """a·f(cs), its derivative, and the key, in which s and y have these `names`."""
    s, u, f, y = (eg.Ref(letter, letter) for letter in "sufy")
    steps = [eg.Step(u, c * s), eg.Step(f, ACTIVATIONS[curve](u)), eg.Step(y, a * f)]
    adjoints = eg.sweep(steps)
    g, slope, outer = (
        formula.replace({f: steps[1].formula}).replace({u: c * s})
        for formula in (a * f, adjoints[s], adjoints[u])
    )

    def typed(formula: eg.Expr) -> str:
        return eg.typed(formula.replace({s: eg.Ref("s", names[0]), y: eg.Ref("y", names[1])}))

    slips = {NO_INNER: typed(outer), NO_FACTOR: typed(slope / a)}
    return g, slope, eg.FormulaKey(typed(slope), [typed(s)], {typed(y): typed(g)}, slips)
