"""Choice questions on the concepts of the perceptron course."""

import math
from collections.abc import Callable
from random import Random
from statistics import linear_regression
from typing import Literal, get_args

from examgen.authoring import (
    Block,
    Field,
    Heading,
    InputError,
    Math,
    Options,
    Paragraph,
    Plot,
    Problem,
    Ref,
    Text,
    Variant,
    Varying,
    _,
    between,
    problem_type,
    sentences,
)

from ._concepts_bank import BANK, FITS, TRUE

Topic = Literal["fitting", "approximation", "descent", "boundary", "labelling", "scaling"]
SHOWN = 4


class Concepts(Options):
    single: int = Field(2, ge=0, le=6)
    """Questions with one true statement among four."""
    multiple: int = Field(2, ge=0, le=6)
    """Questions with one to three true statements among four."""
    plot: bool = True
    """Whether a question shows a curve that underfits, fits or overfits."""
    topics: list[Topic] = Field(list(get_args(Topic)), min_length=1)
    """The topics to draw from. A sheet has at most one question on each."""


@problem_type("concepts", _("Concepts"))
def concepts(p: Problem, options: Concepts) -> None:
    """True and false statements from a bank, shuffled, and a fit to judge from its plot."""
    topics, count = list(dict.fromkeys(options.topics)), options.single + options.multiple
    if not 1 - options.plot <= count <= len(topics):
        raise InputError(
            f"single, multiple: together they should be at least 1 and at most the number of "
            f"topics, {len(topics)}, not {count}."
        )
    p.say(_("These questions need no calculation."))
    if options.plot:
        ask_fit(p)
    if not count:
        return
    words = {name.upper(): n for n, name in enumerate(BANK)}
    numbers = [words[name.upper()] for name in topics]
    chosen = p.given("topics", [""] * count, lambda rng, v: rng.sample(numbers, count), words)
    if not set(p.pinned_values(chosen)) <= set(words.values()):
        raise InputError(f"given.topics: choose from {', '.join(BANK)}.")
    for n, topic in enumerate(chosen, 1):
        ask_statements(p, n, topic, several=n > options.single)


def ask_statements(p: Problem, n: int, topic: Ref, *, several: bool) -> None:
    trues = [1, 2, 3] if several else [1]

    def draw(rng: Random, v: Variant) -> list[int]:
        true = rng.choice(trues)
        picks = rng.sample(range(TRUE), true) + rng.sample(range(TRUE, 2 * TRUE), SHOWN - true)
        return rng.sample(picks, SHOWN)

    def entries(v: Variant) -> list[tuple[Text, Text]]:
        return [list(BANK.values())[int(v[topic])][int(index)] for index in v[shown]]

    def flags(v: Variant) -> list[bool]:
        return [index < TRUE for index in v[shown]]

    shown = p.given(f"statements_{n}", [""] * SHOWN, draw)
    pinned = set(p.pinned_values(shown))
    sound = len(pinned & set(range(2 * TRUE))) == SHOWN and sum(i < TRUE for i in pinned) in trues
    if pinned and not sound:
        raise InputError(
            f"given.statements_{n}: give four different numbers from 0 to 5. Those below 3 are "
            "true, and a single choice takes one of them."
        )
    name = f"question_{n}"
    if several:
        label = _("Which of these statements are true? At least one is.")
        p.ask_choice(p.computed(name, [""] * SHOWN, flags), label, wording(entries))
    else:
        label = _("Which one of these statements is true?")
        p.ask_choice(p.computed(name, "", lambda v: flags(v).index(True)), label, wording(entries))
    if p.asks(name):
        p.explain(Heading(label), Varying(lambda v: reasons(entries(v), flags(v))))


def ask_fit(p: Problem) -> None:
    names, fit = list(FITS), p.pick("fit", list(FITS))
    order = p.given("order", [""] * 3, lambda rng, v: rng.sample(range(3), 3))
    if sorted(p.pinned_values(order)) not in ([], [0, 1, 2]):
        raise InputError("given.order: give 0, 1 and 2 in some order.")
    phase = p.given("phase", "", between(0, 6.2, 0.1))
    noise = p.given("noise", [""] * 17, [-0.2, -0.15, -0.1, 0.1, 0.15, 0.2])

    def entries(v: Variant) -> list[tuple[Text, Text]]:
        return [FITS[names[int(index)]] for index in v[order]]

    def flags(v: Variant) -> list[bool]:
        return [names[int(index)] == fit(v) for index in v[order]]

    label = _("What does the plot say about the network?")
    right = p.computed("plot", "", lambda v: flags(v).index(True))
    p.ask_choice(right, label, wording(entries), balanced=True)
    said = _(
        "The curve is a trained network's output. Black points are its training samples, and "
        "white ones are test samples."
    )
    if p.asks("plot"):
        p.say(said, Varying(lambda v: [fitted(fit(v), v[phase], v[noise]).figure(said)]))
        p.explain(Heading(label), Varying(lambda v: reasons(entries(v), flags(v))))


def fitted(fit: str, phase: float, noise: list[float]) -> Plot:
    """A noisy wave, with training samples at whole x and test samples between them."""
    samples = [(n / 2, math.sin(n / 2 + phase) + error) for n, error in enumerate(noise)]
    slope, intercept = linear_regression(*zip(*samples[::2], strict=True))

    def output(x: float) -> float:
        if fit == "under":
            return slope * x + intercept
        left = min(int(x), 7)
        memorised = noise[2 * left] + (x - left) * (noise[2 * left + 2] - noise[2 * left])
        return math.sin(x + phase) + (memorised + 0.8 * math.sin(math.pi * x)) * (fit == "over")

    # Moved off the axes, where a flat curve could be taken for one of them.
    plot = Plot((0, 10), (0, 5), size=(80, 44), axes=(Math("x"), Math("y")))
    plot.path(((1 + n / 8, 2.5 + output(n / 8)) for n in range(65)), thickness=0.5)
    for n, (x, y) in enumerate(samples):
        plot.mark((1 + x, 2.5 + y), filled=n % 2 == 0)
    return plot


def wording(
    entries: Callable[[Variant], list[tuple[Text, Text]]],
) -> Callable[[Variant], list[Text]]:
    return lambda v: [statement for statement, reason in entries(v)]


def reasons(entries: list[tuple[Text, Text]], flags: list[bool]) -> list[Block]:
    return [
        Paragraph(sentences(f"{letter})", statement, _("True.") if true else _("False."), reason))
        for letter, (statement, reason), true in zip("ABCD", entries, flags, strict=False)
    ]
