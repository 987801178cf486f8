"""Convolution and pooling by hand."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from examgen.authoring import (
    Block,
    Field,
    InputError,
    Math,
    Mistake,
    Options,
    Problem,
    Ref,
    Term,
    _,
    all_of,
    between,
    dot,
    equal,
    maximum,
    problem_type,
    relu,
    sentences,
    table,
    total,
)

FLIPPED = Mistake(
    "flipped-kernel", _("You flipped the kernel. Cross-correlation takes it as it is.")
)
NO_BIAS = Mistake("no-bias", _("You left out the bias."))
NO_STRIDE = Mistake("no-stride", _("You moved the kernel by one cell instead of by the stride."))
ONE_CHANNEL = Mistake("one-channel", _("You used the first channel only. Sum over all of them."))
OTHER_POOLING = Mistake("other-pooling", _("You mixed up max pooling and average pooling."))
NO_DIVISION = Mistake("no-division", _("You added the window's values but did not divide."))

MOST_CELLS = 12
Cell = TypeVar("Cell")


class Convolution(Options):
    size: int | None = Field(None, ge=2, le=8)
    """The image's side: enough for a 3 × 3 feature map, or as pinned."""
    kernel: int | None = Field(None, ge=1, le=5)
    """The kernel's side: 2, or as pinned."""
    channels: int | None = Field(None, ge=1, le=3)
    """Channels of the image and the kernel: 1, or as many as are pinned."""
    stride: int = Field(1, ge=1, le=3)
    """Cells by which the kernel moves."""
    padding: int = Field(0, ge=0, le=2)
    """Rows and columns of zeros on every side."""
    relu: bool = False
    """Whether a ReLU comes before the pooling."""
    pooling: Literal["max", "average", "none"] = "max"
    """How 2 × 2 windows of the feature map are pooled."""
    pool_stride: int | None = Field(None, ge=1, le=2)
    """Cells by which the pooling window moves: 2 if such windows tile the map, or else 1."""


@problem_type("convolution", _("Convolution and pooling"))
def convolution(p: Problem, options: Convolution) -> None:
    """The feature map of a small image, and its max or average pooling."""
    stride, pad = options.stride, options.padding
    layers, *kernel = pinned_shape(p, "kernel", options.channels, options.kernel, 2)
    side = max(2 * stride + kernel[0] - 2 * pad, 2)
    layers, height, width = pinned_shape(p, "image", options.channels or layers, options.size, side)
    depth = layers or 1
    if max(depth, height, width) > MOST_CELLS:
        raise InputError(f"given.image: the limit is {MOST_CELLS} rows, columns and channels.")
    if not pad < min(kernel) or kernel[0] > height + 2 * pad or kernel[1] > width + 2 * pad:
        raise InputError("kernel: it must be larger than the padding, and fit the padded image.")
    x = p.given("image", symbols("x", depth, height, width), between(0, 6))
    k = p.given("kernel", symbols("k", depth, *kernel), between(-3, 3, zero=False))
    b = p.given("bias", "b", between(-5, 5, zero=False))
    weights = [entry for channel in k for row in channel for entry in row]
    pinned = p.pinned_values([b, *weights, *(e for channel in x for row in channel for e in row)])
    whole = all(value.is_integer() for value in pinned)

    task = _(
        "Slide the kernel $k$ over the image $x$ with stride %(stride)s, without flipping it "
        "(cross-correlation). Drop any window that does not fit. Each window gives one entry "
        "$z_{ij}$ of the feature map: the sum of the products of its cells with the kernel's, "
        "plus the bias $b = %(b)s$. Rows $i$ and columns $j$ are counted from 1 at the top "
        "left.",
        stride=stride,
        b=b,
    )
    border = (
        _("First pad the image on every side with a border of zeros of width %(pad)s.", pad=pad)
        if pad
        else _("The image is not padded.")
    )
    p.say(sentences(border, task), *grids("x", x), *grids("k", k))

    if depth > 1:
        p.say(_("A window covers every channel, each with its own channel of the kernel."))

    padded = [with_border(channel, pad) for channel in x]
    if pad:
        p.explain(
            _(
                "First surround the image with zeros. Below, $x_{ij}$ still refers to the image "
                "without them, and products with the padding are left out."
            ),
            *grids("x", padded),
        )
    p.explain(_("At each position, multiply the cells by the kernel's, add up, and add the bias."))
    flipped = [entry for channel in k for row in channel[::-1] for entry in row[::-1]]

    def response(i: int, j: int, move: int, by: Sequence[Ref], channels: int = depth) -> Term:
        cells = [e for grid in padded[:channels] for e in window(grid, i * move, j * move, *kernel)]
        return dot(cells, by[: len(cells)])

    z: list[list[Ref]] = []
    for i in range((height + 2 * pad - kernel[0]) // stride + 1):
        z.append([])
        for j in range((width + 2 * pad - kernel[1]) // stride + 1):
            slips = {
                FLIPPED: response(i, j, stride, flipped) + b,
                NO_BIAS: response(i, j, stride, weights),
                NO_STRIDE: response(i, j, 1, weights) + b,
                ONE_CHANNEL: response(i, j, stride, weights, channels=1) + b,
            }
            z[i].append(p.step(*place("z", i, j), response(i, j, stride, weights) + b, slips))
        p.ask(*z[i], count=whole)
    p.explain(*grids("z", [z]))
    zeros = total(equal(entry, 0) for row in z for entry in row)
    p.require(zeros <= len(z) * len(z[0]) // 16, "hardly any answer is 0")

    if options.relu:
        p.say(
            _(
                r"Then apply the ReLU, $a_{ij} = \max(0, z_{ij})$, and continue with $a$ as the "
                r"feature map."
            )
        )
        p.explain(_("The ReLU sets the negative values to 0."))
        z = [
            [p.step(*place("a", i, j), relu(entry), shown=False) for j, entry in enumerate(row)]
            for i, row in enumerate(z)
        ]
        p.explain(*grids("a", [z]))
        p.ask(*(entry for row in z for entry in row), count=whole, default=False)
    if options.pooling != "none":
        pool(p, z, options, whole)


def pool(p: Problem, z: list[list[Ref]], options: Convolution, whole: bool) -> None:
    height, width, largest = len(z), len(z[0]), options.pooling == "max"
    if min(height, width) < 2:
        raise InputError('pooling: the feature map is too small to pool. Set pooling = "none".')
    move = options.pool_stride or (1 if height % 2 or width % 2 else 2)
    task = _(
        r"Pool the feature map in $2 \times 2$ windows with stride %(stride)s and no padding.",
        stride=move,
    )
    if largest:
        p.say(sentences(task, _("Each window's maximum is $p_{ij}$.")))
        p.explain(_("Max pooling keeps the largest value of each window."))
    else:
        p.say(sentences(task, _("Each window's average is $p_{ij}$.")))
        p.explain(_("Average pooling takes the mean of each window."))
    pooled: list[list[Ref]] = []
    for i in range((height - 2) // move + 1):
        pooled.append([])
        for j in range((width - 2) // move + 1):
            cells = window(z, i * move, j * move, 2, 2)
            top, mean = maximum(cells), total(cells) / 4
            slips = (
                {OTHER_POOLING: mean}
                if largest
                else {OTHER_POOLING: top, NO_DIVISION: total(cells)}
            )
            pooled[i].append(p.step(*place("p", i, j), top if largest else mean, slips))
    p.explain(*grids("p", [pooled]))
    results = [entry for row in pooled for entry in row]
    p.ask(*results, count=whole and largest)
    p.require(total(equal(e, 0) for e in results) <= len(results) // 8, "hardly any answer is 0")
    if len(results) > 1:
        p.require(~all_of(equal(e, results[0]) for e in results), "the pooled values differ")


def pinned_shape(
    p: Problem, name: str, channels: int | None, side: int | None, default: int
) -> tuple[int | None, int, int]:
    """Channels, rows and columns: from the options, or else from a pinned grid or grids."""
    sizes: list[int] = []
    pin = p.pins.get(name)
    while isinstance(pin, list) and pin:
        sizes, pin = [*sizes, len(pin)], pin[0]
    rows, columns = sizes[-2:] if len(sizes) > 1 else (default, default)
    return channels or (sizes[0] if len(sizes) > 2 else None), side or rows, side or columns


def place(letter: str, i: int, j: int) -> tuple[str, str]:
    """A cell's name and symbol, from its position counted from 0."""
    return f"{letter}_{i + 1}_{j + 1}", f"{letter}_{{{i + 1}{',' * (max(i, j) > 8)}{j + 1}}}"


def symbols(letter: str, depth: int, height: int, width: int) -> list[list[list[str]]]:
    marks = [f"^{{({c})}}" * (depth > 1) for c in range(1, depth + 1)]
    return [
        [[place(letter, i, j)[1] + m for j in range(width)] for i in range(height)] for m in marks
    ]


def with_border(grid: list[list[Ref]], pad: int) -> list[list[Term]]:
    zeros: list[Term] = [0] * pad
    edge: list[list[Term]] = [[0] * (len(grid[0]) + 2 * pad)] * pad
    return [*edge, *([*zeros, *row, *zeros] for row in grid), *edge]


def window(
    grid: Sequence[Sequence[Cell]], top: int, left: int, rows: int, columns: int
) -> list[Cell]:
    return [cell for row in grid[top : top + rows] for cell in row[left : left + columns]]


def grids(letter: str, channels: Sequence[Sequence[Sequence[Term]]]) -> list[Block]:
    if len(channels) == 1:
        return [table([], channels[0], Math(letter))]
    return [
        table([], grid, _("Channel %(c)s of %(grid)s", c=c, grid=Math(letter)))
        for c, grid in enumerate(channels, 1)
    ]
