"""A network's shape, and the names and symbols of its quantities."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from examgen.errors import InputError, suggest
from examgen.networks.activations import ACTIVATIONS, Activation

MAX_LAYERS, MAX_WIDTH, MAX_WEIGHTS = 8, 32, 1500

Numbering: TypeAlias = Literal["course", "layered", "single"]
"""Neurons counted through the whole network, or within each layer; or a lone neuron."""


@dataclass(frozen=True)
class Network:
    """Layers and neurons count from 1. Layer 0 is the inputs, and a neuron's input 0 its bias."""

    sizes: tuple[int, ...]
    activations: tuple[Activation, ...]
    numbering: Numbering = "course"

    @classmethod
    def parse(
        cls,
        topology: str,
        activation: str | Sequence[str] = "sigmoid",
        numbering: Numbering = "course",
    ) -> "Network":
        sizes = _sizes(topology)
        names = activation.split(",") if isinstance(activation, str) else list(activation)
        names = [name.strip().lower() for name in names] * (
            len(sizes) - 1 if len(names) == 1 else 1
        )
        if len(names) != len(sizes) - 1:
            raise InputError(
                f"activation: {topology} has {len(sizes) - 1} layers of neurons, "
                f"so give one activation or {len(sizes) - 1}, not {len(names)}."
            )
        for name, size in zip(names, sizes[1:], strict=True):
            if name not in ACTIVATIONS:
                raise InputError(f'activation: there is no "{name}". {suggest(name, ACTIVATIONS)}')
            if name == "softmax" and size == 1:
                raise InputError("activation: a softmax layer needs at least two neurons.")
        return cls(sizes, tuple(ACTIVATIONS[name] for name in names), numbering)

    @property
    def topology(self) -> str:
        return "-".join(map(str, self.sizes))

    @property
    def depth(self) -> int:
        return len(self.activations)

    @property
    def layers(self) -> range:
        return range(1, self.depth + 1)

    def neurons(self, layer: int) -> range:
        return range(1, self.sizes[layer] + 1)

    def number(self, layer: int, neuron: int) -> int:
        """The number by which a sheet calls a neuron."""
        return neuron + sum(self.sizes[1:layer]) * (self.numbering == "course")

    def name(self, stem: str, layer: int, neuron: int, *more: int) -> str:
        """A step's name, such as `dw_2_1_0`."""
        place = [] if self.numbering == "single" else [layer, neuron]
        return "_".join(map(str, [stem, *place, *more]))

    def tex(self, letter: str, layer: int, neuron: int, *source: int, mark: str = "") -> str:
        """A symbol, such as w₃₁ for neuron 3's weight on its input 1. `mark` goes above."""
        indices = [*([] if self.numbering == "single" else [self.number(layer, neuron)]), *source]
        highest = max(self.number(self.depth, self.sizes[-1]), *self.sizes)
        below = ("," if highest > 9 else "").join(map(str, indices))
        above = f"[{layer}]" * (self.numbering == "layered") + mark
        return letter + f"_{{{below}}}" * bool(below) + f"^{{{above}}}" * bool(above)

    def weight_symbols(self, layer: int) -> list[list[str]]:
        inputs = range(self.sizes[layer - 1] + 1)
        return [[self.tex("w", layer, k, j) for j in inputs] for k in self.neurons(layer)]


def _sizes(topology: str) -> tuple[int, ...]:
    entries = re.split(r"\s*[-–x×,]\s*", topology.strip())
    if len(entries) < 2 or not all(re.fullmatch("[1-9][0-9]*", entry) for entry in entries):
        raise InputError(
            f'topology: "{topology[:40]}" should be layer sizes from the inputs on, such as 2-2-1.'
        )
    sizes = tuple(int(entry[:9]) for entry in entries)
    weights = sum((before + 1) * size for before, size in itertools.pairwise(sizes))
    if len(sizes) - 1 > MAX_LAYERS or max(sizes) > MAX_WIDTH or weights > MAX_WEIGHTS:
        raise InputError(
            f'topology: "{topology[:40]}" is too large. The limits are {MAX_LAYERS} layers, '
            f"{MAX_WIDTH} neurons or inputs a layer and {MAX_WEIGHTS} weights."
        )
    return sizes
