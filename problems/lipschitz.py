"""Whether a network is steep enough for a sample, by Lipschitz constants."""

import itertools
from typing import Literal

from examgen.authoring import (
    ACTIVATIONS,
    Field,
    InputError,
    Math,
    Mistake,
    Options,
    Paragraph,
    Problem,
    Ref,
    Varying,
    _,
    as_expr,
    between,
    given_inputs,
    maximum,
    minimum,
    mistakes,
    norm,
    problem_type,
    sample_table,
    table,
    total,
    where,
)

SMALLEST = Mistake("smallest-ratio", _("You took the smallest ratio. The steepest pair counts."))
INVERTED = Mistake(
    "inverted-ratio", _("The ratio is upside down: the targets' distance goes on top.")
)
NO_SLOPE = Mistake("no-slope", _("You left out the steepest slope of the activation."))
SIGNED = Mistake("signed-weights", _("You added the output weights with their signs."))


class Lipschitz(Options):
    samples: int | None = Field(None, ge=2, le=8)
    """Samples: 3, or as many as are pinned."""
    inputs: int | None = Field(None, ge=1, le=4)
    """Inputs: 2, or as many as are pinned."""
    neurons: int | None = Field(None, ge=1, le=6)
    """Hidden neurons: 2, or as many as are pinned."""
    activation: Literal["sigmoid", "tanh", "sin", "softsign", "relu"] = "sigmoid"
    """The hidden neurons' activation."""


@problem_type("lipschitz", _("Lipschitz constants"))
def lipschitz(p: Problem, options: Lipschitz) -> None:
    """The sample's Lipschitz constant, a network's bound, and whether the network can fit."""
    samples = p.count(options.samples, 3, "inputs", "targets")
    size = options.inputs or p.width("inputs") or p.width("weights", less=1) or 2
    neurons = range(1, p.count(options.neurons, 2, "weights", "output_weights") + 1)
    f = ACTIVATIONS[options.activation]
    x = given_inputs(p, size, samples, between(-3, 3))
    t = p.given("targets", [f"t^{{({n})}}" for n in range(1, samples + 1)], between(-6, 6))
    symbols = [[f"w_{{{k}{j}}}" for j in range(size + 1)] for k in neurons]
    w = p.given("weights", symbols, between(-4, 4, zero=False))
    scale = 1 / f.steepest
    v = p.given(
        "output_weights",
        [f"v_{k}" for k in neurons],
        between(-scale * 3 / 4, scale * 3 / 4, 0.5 if scale > 1 else 0.05, zero=False),
    )

    p.say(
        _(
            r"The network $y = \sum_k v_k\, f(w_{k0} + \sum_j w_{kj} x_j)$ should pass exactly "
            r"through the samples below. Its activation is %(f)s.",
            f=f.definition,
        ),
        sample_table(x, [[target] for target in t]),
        table(
            map(Math, ["k", *(f"w_{{k{j}}}" for j in range(size + 1)), "v_k"]),
            ([k, *row, out] for k, row, out in zip(neurons, w, v, strict=True)),
        ),
        _(
            r"In the Euclidean norm, find the sample Lipschitz constant $\Lambda_S$, the norm "
            r"$\|w_k\|$ of each neuron's input weights, and the network's bound "
            r"$\Lambda_N = \max|f'| \sum_k |v_k|\,\|w_k\|$."
        ),
    )

    steepest = sample_constant(p, x, t)
    p.explain(
        _("A bias shifts a neuron's response without making it steeper, so the norms leave it out.")
    )
    norms = [
        p.step(
            f"norm_{k}",
            rf"\|w_{k}\|",
            norm(row[1:]),
            {mistakes.BIAS_IN_NORM: norm(row), mistakes.NO_ROOT: total(e**2 for e in row[1:])},
        )
        for k, row in zip(neurons, w, strict=True)
    ]
    p.explain(_(r"The activation's steepest slope is $\max|f'| = %(slope)s$.", slope=f.steepest))
    reach = total(abs(out) * length for out, length in zip(v, norms, strict=True))
    signed = total(out * length for out, length in zip(v, norms, strict=True))
    slips = {NO_SLOPE: reach, SIGNED: as_expr(f.steepest) * signed}
    bound = p.step("bound", r"\Lambda_N", as_expr(f.steepest) * reach, slips)
    p.ask(*norms)
    p.ask(bound, weight=2)

    verdict = p.step(
        "verdict", "", 0 if steepest is None else where(bound < steepest, 0, 1), shown=False
    )
    reasons = [
        _(
            r"Since $\Lambda_N < \Lambda_S$, the network is nowhere steep enough: a fit is "
            r"impossible."
        ),
        _(
            r"Since $\Lambda_N \ge \Lambda_S$, a fit is not ruled out. The condition is necessary "
            r"but not sufficient, so it proves no more."
        ),
    ]
    p.explain(Varying(lambda variant: [Paragraph(reasons[int(variant[verdict])])]))
    p.ask_choice(
        verdict,
        _("What do the two constants say about an exact fit?"),
        [_("impossible"), _("not ruled out"), _("certainly possible")],
        balanced=True,
    )


def sample_constant(p: Problem, x: list[list[Ref]], t: list[Ref]) -> Ref | None:
    """None if it is infinite, which only pinned samples can make it."""
    points = [p.pinned_values(row) or row for row in x]
    pairs = list(itertools.combinations(range(len(x)), 2))
    twins = [(i, j) for i, j in pairs if points[i] == points[j]]
    for i, j in twins:
        if not p.pinned_values(t) or p.pinned_values([t[i]]) != p.pinned_values([t[j]]):
            p.insist(abs(t[i] - t[j]) > 0, "given.inputs: repeat a row only with pinned targets.")
            p.explain(
                _(
                    r"Samples %(i)s and %(j)s have equal inputs but different targets, so "
                    r"$\Lambda_S = \infty$.",
                    i=i + 1,
                    j=j + 1,
                )
            )
            return None
    if twins == pairs:
        raise InputError("given.inputs: at least two samples must differ.")
    p.explain(_("For each pair of samples, divide the targets' distance by the inputs' distance."))
    ratios = []
    for i, j in (pair for pair in pairs if pair not in twins):
        rise, gaps = abs(t[i] - t[j]), [a - b for a, b in zip(x[i], x[j], strict=True)]
        slips = {
            mistakes.NO_ROOT: rise / total(gap**2 for gap in gaps),
            INVERTED: norm(gaps) / rise,
        }
        ratios.append(
            p.step(f"ratio_{i + 1}_{j + 1}", f"q_{{{i + 1}{j + 1}}}", rise / norm(gaps), slips)
        )
    p.require(minimum(ratios) > 0, "the targets differ")
    p.explain(
        _("Any function through the samples is somewhere at least as steep as the largest ratio.")
    )
    steepest = p.step("sample_constant", r"\Lambda_S", maximum(ratios), {SMALLEST: minimum(ratios)})
    if p.asks("ratio", default=False):
        p.say(_("Here $q_{ij}$ is the ratio for samples $i$ and $j$."))
    p.ask(*ratios, default=False)
    p.ask(steepest, weight=3)
    return steepest
