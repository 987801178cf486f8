"""All that a problem type needs. Built-in types and a teacher's own use the same names."""

from pydantic import Field

from examgen.document.blocks import Block, Heading, Line, Paragraph, Varying, table
from examgen.document.diagrams import Node, Wire, diagram, spread
from examgen.document.figures import Circle, Figure, Label, Path, arrow
from examgen.document.inline import Inline, Math, equation, sentences, symbol, with_numbers
from examgen.document.mathml import check_maths
from examgen.document.plots import Plot
from examgen.document.values import Variant
from examgen.errors import InputError
from examgen.language import Text, _
from examgen.networks import mistakes
from examgen.networks.activations import ACTIVATIONS, Activation, linear, slope_rules
from examgen.networks.change_formulas import ChangeFormulas, change_formulas
from examgen.networks.class_plots import LEGEND, mark_classes, show_separation
from examgen.networks.drawing import draw_network
from examgen.networks.formula_sheet import symbolic_training
from examgen.networks.labelling import class_table, given_classes, labelling
from examgen.networks.losses import find_loss
from examgen.networks.network import Network
from examgen.networks.passes import Turn, backward, error, forward
from examgen.networks.separation import separate, spans_space
from examgen.networks.setting import (
    INPUTS,
    WEIGHTS,
    describe,
    given_inputs,
    given_targets,
    given_weights,
    introduce,
    introduce_neuron,
    pinned_topology,
    sample_table,
)
from examgen.networks.steepness import sample_constant
from examgen.networks.streams import (
    STREAM_PINS,
    Characteristic,
    describe_streams,
    given_streams,
    stream_forward,
)
from examgen.networks.streams_duals import DUAL_CONVENTION, stream_duals
from examgen.networks.threshold_logic import STEP, as_gates, lies_along
from examgen.networks.training import Mode, Training
from examgen.problem.builder import Problem
from examgen.problem.givens import between
from examgen.problem.parts import FormulaKey, Mistake
from examgen.problem.types import Options, problem_type
from examgen.worksheet.derivation import cancelled, derivative, sweep
from examgen.worksheet.expr import Expr, Ref, Term, as_expr, product, total
from examgen.worksheet.functions import (
    all_of,
    any_of,
    ceil,
    cos,
    dot,
    equal,
    exp,
    floor,
    group,
    ln,
    log10,
    maximum,
    minimum,
    norm,
    relu,
    sigmoid,
    sin,
    sqrt,
    tanh,
    where,
)
from examgen.worksheet.steps import Step
from examgen.worksheet.typed import typed

__all__ = [
    "ACTIVATIONS",
    "DUAL_CONVENTION",
    "INPUTS",
    "LEGEND",
    "STEP",
    "STREAM_PINS",
    "WEIGHTS",
    "Activation",
    "Block",
    "ChangeFormulas",
    "Characteristic",
    "Circle",
    "Expr",
    "Field",
    "Figure",
    "FormulaKey",
    "Heading",
    "Inline",
    "InputError",
    "Label",
    "Line",
    "Math",
    "Mistake",
    "Mode",
    "Network",
    "Node",
    "Options",
    "Paragraph",
    "Path",
    "Plot",
    "Problem",
    "Ref",
    "Step",
    "Term",
    "Text",
    "Training",
    "Turn",
    "Variant",
    "Varying",
    "Wire",
    "_",
    "all_of",
    "any_of",
    "arrow",
    "as_expr",
    "as_gates",
    "backward",
    "between",
    "cancelled",
    "ceil",
    "change_formulas",
    "check_maths",
    "class_table",
    "cos",
    "derivative",
    "describe",
    "describe_streams",
    "diagram",
    "dot",
    "draw_network",
    "equal",
    "equation",
    "error",
    "exp",
    "find_loss",
    "floor",
    "forward",
    "given_classes",
    "given_inputs",
    "given_streams",
    "given_targets",
    "given_weights",
    "group",
    "introduce",
    "introduce_neuron",
    "labelling",
    "lies_along",
    "linear",
    "ln",
    "log10",
    "mark_classes",
    "maximum",
    "minimum",
    "mistakes",
    "norm",
    "pinned_topology",
    "problem_type",
    "product",
    "relu",
    "sample_constant",
    "sample_table",
    "sentences",
    "separate",
    "show_separation",
    "sigmoid",
    "sin",
    "slope_rules",
    "spans_space",
    "spread",
    "sqrt",
    "stream_duals",
    "stream_forward",
    "sweep",
    "symbol",
    "symbolic_training",
    "table",
    "tanh",
    "total",
    "typed",
    "where",
    "with_numbers",
]
