"""All that a problem type needs. Built-in types and a teacher's own use the same names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic import Field

from examgen.authoring.arrays import Array
from examgen.authoring.builder import Problem
from examgen.authoring.functions import (
    all_of,
    any_of,
    ceil,
    cos,
    determinant,
    distinct,
    equal,
    exp,
    floor,
    group,
    half,
    ln,
    log10,
    maximum,
    minimum,
    norm,
    outer,
    relu,
    sigmoid,
    sin,
    softmax,
    sqrt,
    tanh,
    transpose,
    where,
    with_bias,
)
from examgen.authoring.givens import between, one_hot
from examgen.authoring.options import Options, option, size
from examgen.authoring.parts import Credit, FormulaKey, Mistake
from examgen.authoring.sizes import Size
from examgen.authoring.slips import (
    drop_factor,
    drop_term,
    flip_sign,
    instead,
    log_base_10,
    transposed,
    without,
)
from examgen.authoring.symbols import symbol_for
from examgen.authoring.types import problem_type
from examgen.authoring.wording import columns, either, equation, sentences, series, symbol
from examgen.document.blocks import Block, Heading, Line, Paragraph, Varying, table
from examgen.document.diagrams import Node, Wire, bands, diagram, spread
from examgen.document.figures import Circle, Figure, Label, Path, arrow
from examgen.document.inline import Inline, Math, column, equals, matrix, with_numbers
from examgen.document.plots import Plot
from examgen.document.values import Variant
from examgen.errors import InputError
from examgen.language import Text, _
from examgen.worksheet.derivation import derivative, sweep
from examgen.worksheet.expr import Expr, Ref, Term, as_expr, product, total
from examgen.worksheet.functions import dot
from examgen.worksheet.steps import Step
from examgen.worksheet.typed import typed

if TYPE_CHECKING:
    from examgen.networks import mistakes as mistakes

__all__ = [
    "Array",
    "Block",
    "Circle",
    "Credit",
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
    "Node",
    "Options",
    "Paragraph",
    "Path",
    "Plot",
    "Problem",
    "Ref",
    "Size",
    "Step",
    "Term",
    "Text",
    "Variant",
    "Varying",
    "Wire",
    "_",
    "all_of",
    "any_of",
    "arrow",
    "as_expr",
    "bands",
    "between",
    "ceil",
    "column",
    "columns",
    "cos",
    "derivative",
    "determinant",
    "diagram",
    "distinct",
    "dot",
    "drop_factor",
    "drop_term",
    "either",
    "equal",
    "equals",
    "equation",
    "exp",
    "flip_sign",
    "floor",
    "group",
    "half",
    "instead",
    "ln",
    "log10",
    "log_base_10",
    "matrix",
    "maximum",
    "minimum",
    "norm",
    "one_hot",
    "option",
    "outer",
    "problem_type",
    "product",
    "relu",
    "sentences",
    "series",
    "sigmoid",
    "sin",
    "size",
    "softmax",
    "spread",
    "sqrt",
    "sweep",
    "symbol",
    "symbol_for",
    "table",
    "tanh",
    "total",
    "transpose",
    "transposed",
    "typed",
    "where",
    "with_bias",
    "with_numbers",
    "without",
]

# Networks are written with this package, so their names load on first use.
_NETWORKS = {
    "Mode": "training",
    "Network": "network",
    "Training": "training",
    "describe": "description",
    "find_loss": "losses",
    "forward": "passes",
    "given_inputs": "setting",
    "given_targets": "setting",
    "given_weights": "setting",
    "pinned_topology": "setting",
    "sample_table": "setting",
}


def __getattr__(name: str) -> Any:
    if name == "mistakes":
        return import_module("examgen.networks.mistakes")
    if name not in _NETWORKS:
        raise AttributeError(f"module 'examgen.authoring' has no attribute {name!r}")
    return getattr(import_module(f"examgen.networks.{_NETWORKS[name]}"), name)
