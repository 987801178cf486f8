"""Output shapes, parameter counts and the receptive field of a convolutional network."""

from collections.abc import Sequence
from typing import Literal

from examgen.authoring import (
    Expr,
    Field,
    Inline,
    InputError,
    Math,
    Mistake,
    Options,
    Problem,
    Ref,
    Term,
    _,
    between,
    ceil,
    equal,
    floor,
    group,
    problem_type,
    product,
    sentences,
    table,
    total,
    with_numbers,
)

ONE_SIDE = Mistake("one-side-padding", _("You counted the padding once, but both sides have it."))
ROUNDED_UP = Mistake("rounded-up", _("You rounded up, but a window must fit entirely."))
NO_FIRST = Mistake("no-first-window", _("You left out the $+1$ for the window's first position."))
NO_BIAS = Mistake("no-bias", _("You left out the biases: each filter and each unit has one."))
ONE_CHANNEL = Mistake(
    "one-channel",
    _("You left out the number of input channels. Every channel has its own weights."),
)
STATISTICS = Mistake(
    "running-statistics", _("You counted running statistics, which are not learnt.")
)
NO_STRIDE = Mistake("no-stride", _("You left the earlier strides out of the receptive field."))

# Each convention, with the kinds of layer that need it.
RULES = [
    (
        {"conv", "pool"},
        _(
            "Kernels are square, padding is added on every side, and a window that does not fit "
            "is dropped (floor division)."
        ),
    ),
    ({"conv", "dense"}, _("Each filter and each unit has one bias.")),
    ({"dense"}, _("A dense layer flattens its input.")),
    (
        {"batch-norm"},
        _(
            "Batch normalisation learns a scale and a shift for each channel. Its running "
            "statistics are not trainable."
        ),
    ),
]
KINDS = {
    "conv": _("convolution"),
    "pool": _("max pooling"),
    "batch-norm": _("batch normalisation"),
    "dense": _("dense"),
}


class LayerShapes(Options):
    layers: list[Literal["conv", "pool", "batch-norm", "dense"]] = Field(
        ["conv", "batch-norm", "pool", "conv", "dense"], min_length=1, max_length=12
    )
    """The layers in order. Pin layer 1 by kernel_1, stride_1, padding_1, filters_1 or units_1."""
    square: bool = True
    """Whether the image is square, unless a width is pinned. If not, widths are asked too."""


@problem_type("layer-shapes", _("Shapes and parameters of layers"))
def layer_shapes(p: Problem, options: LayerShapes) -> None:
    """Output sizes, parameter counts and the receptive field through a stack of layers."""

    def whole(name: str, tex: str, values: Sequence[float], least: int = 1) -> Ref:
        n = p.given(name, tex, values)
        complaint = f"given.{name}: it must be a whole number, at least {least}."
        p.insist(equal(n, floor(n)) & (n >= least), complaint)
        return n

    windows = [n for n, kind in enumerate(options.layers, 1) if kind in ("conv", "pool")]
    if windows and "dense" in options.layers[: windows[-1]]:
        raise InputError("layers: a convolution or pooling cannot come after a dense layer.")
    deep = len(windows) > 4
    # Each further pooling halves the image again.
    scale = 2 ** max(options.layers.count("pool") - 3, 0)
    lengths = between(96 * scale, 256 * scale, 4) if deep else between(28, 128, 2)
    square = options.square and "width" not in p.pins
    axes = {"height": "H"} if square else {"height": "H", "width": "W"}
    sides = [whole(axis, f"{letter}_0", lengths) for axis, letter in axes.items()]
    channels = whole("channels", "C_0", [2, 3, 4])
    p.say(
        _(
            r"An image of height $H_0$ and width $W_0$ with $C_0$ channels, here $%(h)s \times "
            r"%(w)s \times %(c)s$, passes through these layers.",
            h=sides[0],
            w=sides[-1],
            c=channels,
        )
    )

    rows: list[list[Inline]] = []
    shapes: list[list[Inline]] = []
    counts: list[Ref] = []
    strides: list[Ref] = []
    growth: list[Expr] = []
    for n, kind in enumerate(options.layers, 1):
        row: list[Inline] = ["–"] * 4
        slips: dict[Mistake, Term] = {}
        if kind in ("conv", "pool"):
            conv = kind == "conv"
            k = whole(f"kernel_{n}", f"k_{{{n}}}", [3, 5, 7][: 3 - deep] if conv else [2, 3])
            steps = [1, 2, 3] if conv and not deep else [1] if n > 1 and conv else [2]
            s = whole(f"stride_{n}", f"s_{{{n}}}", steps)
            pad: Term = whole(f"padding_{n}", f"p_{{{n}}}", range(4 - deep), least=0) if conv else 0
            p.require(k > 2 * pad, "the padding is less than half the kernel")
            p.explain(_("Layer %(n)s: count the positions at which its window fits.", n=n))
            sides = [
                positions(p, f"{axis}_{n}", f"{letter}_{{{n}}}", side, k, s, pad)
                for (axis, letter), side in zip(axes.items(), sides, strict=True)
            ]
            growth.append(group(k - 1) * product(strides))
            strides.append(s)
            row[:3] = k, s, pad
        if kind == "conv":
            p.explain(_("Each filter has a weight for each cell and input channel, and a bias."))
            row[3] = out = whole(f"filters_{n}", f"C_{{{n}}}", [6, 8, 10, 12, 16, 20, 24, 32])
            count = (k**2 * channels + 1) * out
            slips = {NO_BIAS: k**2 * channels * out, ONE_CHANNEL: (k**2 + 1) * out}
            channels = out
        elif kind == "dense":
            p.explain(
                _(
                    "Layer %(n)s: each unit has a weight for each value of the flattened input, "
                    "and a bias.",
                    n=n,
                )
            )
            row[3] = out = whole(f"units_{n}", f"C_{{{n}}}", [5, 10, 20, 50, 100])
            area = sides[0] ** 2 if len(sides) == 1 else product(sides)
            count = (area * channels + 1) * out
            slips = {NO_BIAS: area * channels * out, ONE_CHANNEL: (area + 1) * out}
            sides, channels = [], out
        elif kind == "batch-norm":
            p.explain(_("Layer %(n)s keeps the shape. It scales and shifts each channel.", n=n))
            count, slips = 2 * channels, {STATISTICS: 4 * channels}
        if kind != "pool":
            counts.append(p.step(f"parameters_{n}", f"P_{{{n}}}", count, slips))
            p.ask(counts[-1], count=True)
        rows.append([n, KINDS[kind], *row])
        shape = (with_numbers(size).tex for size in [*sides[:1], *sides[-1:], channels])
        shapes.append([n, Math(r" \times ".join(shape)), 0 if kind == "pool" else counts[-1]])

    header = [
        _("Kind"),
        _("Kernel $k$"),
        _("Stride $s$"),
        _("Padding $p$"),
        _("Filters or units $C$"),
    ]
    said = [rule for kinds, rule in RULES if kinds & set(options.layers)]
    said.append(
        _(
            "After layer $l$ the height is $H_l$ and the width $W_l$. The number of trainable "
            "parameters is $P_l$ in layer $l$ and $P$ in the whole network."
        )
    )
    if len(counts) > 1:
        p.explain(_("Add up the layers' parameters. Pooling has none."))
        p.ask(p.step("total", "P", total(counts)), count=True)
    if windows:
        said.append(
            _(
                r"The receptive field $R$ is the height, in image pixels, of the region that one "
                r"value after layer %(n)s depends on, ignoring the image's edges.",
                n=windows[-1],
            )
        )
        p.explain(
            _("Each window widens the field by $k - 1$ times the product of earlier strides.")
        )
        field = 1 + total(growth)
        field = p.step("field", "R", field, {NO_STRIDE: field.replace(dict.fromkeys(strides, 1))})
        p.ask(field, count=True, default=len(windows) > 1)
    p.say(table([_("Layer"), *header], rows), sentences(*said))
    p.explain(table([_("Layer"), _("Output shape"), _("Parameters")], shapes))
    p.require_work()


def positions(p: Problem, name: str, tex: str, side: Ref, k: Ref, s: Ref, pad: Term) -> Ref:
    room = side + 2 * pad - k
    p.insist(room >= 0, f"given.{k.name}: the window is larger than what reaches it.")
    slips = {
        ONE_SIDE: floor((side + pad - k) / s) + 1,
        ROUNDED_UP: ceil(room / s) + 1,
        NO_FIRST: floor(room / s),
    }
    found = p.step(name, tex, floor(room / s) + 1, slips)
    p.ask(found, count=True)
    return found
