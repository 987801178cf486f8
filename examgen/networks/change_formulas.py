"""A weight's change, or a gradient, as one formula in the signals, for students to type."""

from collections.abc import Callable
from functools import cache, cached_property

from examgen.authoring.parts import FormulaKey
from examgen.authoring.symbols import slashed
from examgen.document.inline import Math, equals, symbol
from examgen.networks.formula_sheet import symbolic_training
from examgen.networks.losses import Loss
from examgen.networks.network import Network
from examgen.networks.training import Training
from examgen.worksheet.expr import Expr, Op, Ref, apply, total
from examgen.worksheet.steps import Step, reported_id
from examgen.worksheet.typed import typed

_UNWRITTEN = ("updated-weights",)
"""In symbols, an updated weight looks just like an old one."""


class ChangeFormulas:
    """`stem` is `dw` or `gradient_w`. `switch` gives a symbol in the sheet's notation."""

    def __init__(
        self, network: Network, loss: Loss, stem: str = "dw", switch: Callable[[str], str] = str
    ) -> None:
        self.network, self.loss, self._stem, self._switch = network, loss, stem, switch
        # Many students share a network, and its formulas share their parts.
        self.key, self.working = cache(self._key), cache(self._working)
        self._defined, self._written_out = cache(self._definitions), cache(self._write_out)
        self._switched = cache(self._in_notation)

    @cached_property
    def _training(self) -> Training:
        """Drawing tries many networks, and needs only their shapes."""
        return symbolic_training(self.network, self.loss, asked=[self._stem, "gradient_x"])

    @cached_property
    def _steps(self) -> dict[str, Step]:
        return {step.name: step for step in self._training.problem.steps}

    def of_weight(self, layer: int, neuron: int, source: int) -> Ref:
        return self._steps[self.network.name(self._stem, layer, neuron, source)].ref

    def of_input(self, index: int) -> Ref:
        return self._steps[f"gradient_x_{index}"].ref

    def label(self, wanted: Ref) -> Math:
        return Math(slashed(wanted.tex))

    def _working(self, wanted: Ref) -> list[Math]:
        """The δ that it needs, from the outputs back, and then its formula written out."""
        needed = {wanted.name}
        for step in reversed(self._steps.values()):
            if step.name in needed:
                needed |= set(filter(_is_backward, step.uses))
        steps = [step for step in self._steps.values() if step.name in needed]
        *deltas, last = (equals(symbol(step.ref), symbol(step.formula)) for step in steps)
        return [*deltas, equals(last, symbol(self._written_out(wanted)))]

    def _key(self, wanted: Ref, layer: int) -> FormulaKey:
        """No δ is among its names, so restating Δw = εδx cannot pass. `u` are `layer`'s inputs."""
        answer = self._typed(self._written_out(wanted))
        problem = self._training.problem
        wrong = {
            problem.mistakes[name]: self._typed(self._written_out(wanted, name))
            for name in self._mistakes_behind(wanted.name)
            if name == reported_id(name) and name not in _UNWRITTEN
        }
        definitions = self._defined(layer)
        givens = (self._typed(ref) for given in problem.givens for ref in given.leaves)
        variables = [name for name in givens if name not in definitions]
        slips = {mistake: text for mistake, text in wrong.items() if text != answer}
        return FormulaKey(answer, variables, definitions, slips)

    def _definitions(self, layer: int) -> dict[str, str]:
        network, done = self.network, self._training.passes[0]
        pairs: list[tuple[Expr, Expr]] = [(ref, step.formula) for ref, step in done.steps.items()]
        pairs = [pair for pair in pairs if not _is_backward(pair[0].refs()[0].name)]
        *others, last = self._training.targets[0]
        if self.loss.output == "softmax":
            pairs.append((last, 1 - total(others)))
        pairs += [(_named(f"u_{j}"), u) for j, u in enumerate(done.signals[layer - 1], 1)]
        if not others:
            pairs.append((_named(f"t_{network.number(network.depth, 1)}"), last))
        if network.notation.hidden != network.notation.output:
            for k, y in enumerate(done.outputs, 1):
                pairs.append((_named(network.tex(network.hidden_letter, network.depth, k)), y))
                pairs.append((_named(f"y_{k}"), y))
        named: dict[str, str] = {}
        for name, formula in pairs:
            named.setdefault(self._typed(name), self._typed(formula))
        for n in network.layers:
            if network.activations[n - 1].name != "softmax":
                applied = (f"{self._typed(_named('f'))}({self._typed(s)})" for s in done.sums[n])
                named |= dict(zip(applied, map(self._typed, done.signals[n]), strict=True))
        return {name: formula for name, formula in named.items() if name != formula}

    def _typed(self, formula: Expr) -> str:
        return typed(self._switched(formula))

    def _in_notation(self, formula: Expr) -> Expr:
        if isinstance(formula, Op):
            return apply(formula.op, *map(self._switched, formula.args))
        return Ref(formula.name, self._switch(formula.tex)) if isinstance(formula, Ref) else formula

    def _mistakes_behind(self, name: str) -> list[str]:
        step = self._steps[name]
        earlier = (
            m for used in filter(_is_backward, step.uses) for m in self._mistakes_behind(used)
        )
        return sorted({*step.mistakes, *earlier})

    def _write_out(self, ref: Ref, mistake: str = "") -> Expr:
        step = self._steps[ref.name]
        formula = step.mistakes.get(mistake, step.formula)
        deltas = [used for used in formula.refs() if _is_backward(used.name)]
        return formula.replace({delta: self._written_out(delta, mistake) for delta in deltas})


def _named(tex: str) -> Ref:
    return Ref(tex, tex)


def _is_backward(name: str) -> bool:
    return name.startswith(("delta_", "g_"))
