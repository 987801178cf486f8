"""Formulas as the plain text that a student would type."""

import re
from functools import lru_cache

from examgen.worksheet.expr import ONE, Expr, Num, Op, Ref, apply, arguments, product, split_sign
from examgen.worksheet.operations import usual_spelling
from examgen.worksheet.printing import constant

_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_GENERAL_PRODUCTS = ("matmul", "hadamard", "sum_over", "prod_over", "prod_back")


@lru_cache(maxsize=4096)
def typed_name(ref: Ref) -> str:
    r"""A symbol without its markup: `w_{10,2}` is w_10_2, and `\varepsilon` is epsilon.

    A layer comes before the subscripts: `W_{11}^{[2]}` is W^[2]_11.
    """
    tex = re.sub(r"\\(?:mathrm|mathbf|mathit|operatorname|boldsymbol)", "", ref.tex)
    tex = re.sub(r"\\frac\{\\partial (.*)\}\{\\partial (.*)\}", r"d\1/d\2", tex)
    tex = re.sub(r"\\(hat|bar|tilde) ?\{?(\\[a-z]+|\w)", r"\2\1", tex)
    tex = re.sub(r"\^\{([a-zA-Z](?: ?[-+] ?[0-9])?)\}|\^([a-zA-Z])", r"^(\1\2)", tex)
    name = re.sub(r"\\(?:var)?|[{} ]", "", tex).replace(",", "_")
    name = re.sub(r"_([a-zA-Z][-+][0-9])(?=$|/d)", r"_{\1}", name)
    return re.sub(r"(_\w+)(\^[(\[][\w+-]+[)\]])$", r"\2\1", name)


@lru_cache(maxsize=4096, typed=True)
def typed(expr: Expr) -> str:
    """The formula in its author's order, with `*`, `/` and `^`."""
    match expr := with_steps(expr):
        case Ref():
            return typed_name(expr)
        case Num(value):
            return str(value) if _is_fraction(expr) else constant(value)
        case Op("group", (inner,)):
            return typed(inner)
        case Op("add", (first, *rest)):
            signed = map(split_sign, rest)
            return typed(first) + "".join(f" {'+-'[minus]} {_factor(t)}" for minus, t in signed)
        case Op("neg", (inner,)):
            return "-" + _factor(inner)
        case Op("mul", factors):
            return "*".join(map(_in_product, factors))
        case Op("div", (above, below)):
            return (
                f"{_bracketed(above, 'add', 'neg', 'div', *_GENERAL_PRODUCTS[1:])}/{_atom(below)}"
            )
        case Op("pow", (base, exponent)):
            power = _atom(exponent)
            return f"{_atom(base)}^{f'({power})' if power[0] in 'Tt' else power}"
        case Op("matmul" | "hadamard" as op, factors):
            return (" " if op == "matmul" else " .* ").join(map(_operand, factors))
        case Op("matpow" | "hadpow" as op, (base, exponent)):
            return f"{_atom(base)}{'^' if op == 'matpow' else '.^'}({typed(exponent)})"
        case Op("transpose", (inner,)):
            return f"{_atom(inner)}^T"
        case Op("shape", sizes):
            return " × ".join(map(_factor, sizes))
        case Op("order", (inner,)):
            return f"O({typed(inner)})"
        case Op("identity", _):
            return "I"
        case Op("call" | "slope" as op, (Ref(name), inner)):
            return name + "'" * (op == "slope") + f"({typed(inner)})"
        case Op("entry", (array, *indices)):
            name = typed(array) if isinstance(array, Ref) else f"({typed(array)})"
            if isinstance(array, Op) and array.op == "identity":
                # Only a declared index lets a reader tell the size of a unit vector.
                declared = isinstance(indices[0], Ref) and not indices[0].name.startswith("#")
                name = f"eye({typed(array.args[0])})" if array.args and not declared else "e"
            return f"{name}_{{{','.join(map(typed, indices)).replace(' ', '')}}}"
        case Op("sum_over" | "prod_over" | "prod_back" as op, (index, *limits, body)):
            low, high = map(typed, reversed(limits) if op == "prod_back" else limits)
            return f"{op.partition('_')[0]}_{{{typed(index)}={low}}}^{{{high}}} {_factor(body)}"
        case Op(op, ()):
            return "exp(1)" if op == "e" else op  # a bare e may be read as ε
        case Op(op, args):
            name = usual_spelling("step" if op == "relu_slope" else op)
            return f"{name}({'; '.join(map(typed, args))})"
    raise TypeError(f"not a formula: {expr!r}")


def typed_answer(expr: Expr) -> str:
    """As a whole answer, an inequality is typed as one."""
    match expr:
        case Op("set", members):
            return "; ".join(map(typed_answer, members))
        case Op("and", tests):
            return " and ".join(map(typed_answer, tests))
        case Op(op, (left, right)) if op in _RELATIONS:
            return f"{typed(left)} {_RELATIONS[op]} {typed(right)}"
    return typed(expr)


def with_steps(expr: Expr) -> Expr:
    """Nobody can type a condition, but each is a formula in step()."""
    match expr:
        case Op("gt", (large, small)) | Op("lt", (small, large)):
            return apply("step", large - small)
        case Op("ge", (large, small)) | Op("le", (small, large)):
            return ONE - (small > large)
        case Op("ne", (left, right)):
            return apply("step", abs(left - right))
        case Op("eq", args):
            return ONE - Op("ne", args)
        case Op("not", (inner,)):
            return ONE - inner
        case Op("and", args):
            return with_steps(product(args))
        case Op("or", args):
            return Op("max", args)
        case Op("where", (test, yes, no)):
            return with_steps(test * yes + (ONE - test) * no)
    return expr


def _is_fraction(expr: Expr) -> bool:
    return isinstance(expr, Num) and "frac" in constant(expr.value)


def _factor(expr: Expr) -> str:
    return _bracketed(expr, "add", "neg", "div")


def _in_product(expr: Expr) -> str:
    return _bracketed(expr, "add", "neg", "div", *_GENERAL_PRODUCTS)


def _operand(expr: Expr) -> str:
    return _bracketed(expr, "add", "neg", "div", "mul", *_GENERAL_PRODUCTS)


def _atom(expr: Expr) -> str:
    powers = ("pow", "matpow", "hadpow", "transpose")
    return _bracketed(expr, "add", "neg", "div", "mul", *powers, *_GENERAL_PRODUCTS)


def _bracketed(expr: Expr, *loose: str) -> str:
    bare = with_steps(arguments(expr, "group")[0])
    fraction = _is_fraction(bare)
    return f"({typed(bare)})" if fraction or getattr(bare, "op", "") in loose else typed(bare)
