"""Settles, from the sizes of its operands, what each product and power in a formula means.

In a fitted formula `mul` has numbers and then at most one array, `matmul` and `hadamard` have
arrays alone, and every other operation on numbers works entry by entry.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from examgen.language import Text, _
from examgen.reading.letters import Letter, Shape, as_shape, joined_size
from examgen.reading.names import name_tex
from examgen.worksheet.expr import ONE, ZERO, Expr, Num, Op, Ref, arguments, as_expr, total
from examgen.worksheet.printing import Math, printed

OPEN = "?"
"""The size of an I or a 1 whose neighbours have not yet told it."""
END = Op("end", ())
"""The upper limit of a sum that states none."""

_OF_ALL_ENTRIES = ("total", "mean", "norm", "norm1", "greatest", "least")


class MisfitError(ValueError):
    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason


class Fitted(NamedTuple):
    expr: Expr
    shape: Shape

    @property
    def is_square(self) -> bool:
        return bool(self.shape) and self.shape[0] == self.shape[1]

    @property
    def is_vector(self) -> bool:
        return "1" in self.shape

    @property
    def transposed(self) -> "Fitted":
        return Fitted(Op("transpose", (self.expr,)), self.shape[::-1]) if self.shape else self

    def settled(self, size: str) -> "Fitted":
        if OPEN not in self.shape or size == OPEN:
            return self
        shape = (size if each == OPEN else each for each in self.shape)
        return Fitted(_with_size(self.expr, size_formula(size)), as_shape(*shape))


def size_formula(size: str) -> Expr:
    return total(int(t) if t.isdigit() else Ref(t, name_tex(t)) for t in size.split("+"))


def shown_shape(shape: Shape) -> Math:
    sizes = [ONE if size == OPEN else size_formula(size) for size in shape or ("1", "1")]
    return Math(r" \times ").join(
        Math("(", printed(size), ")") if isinstance(size, Op) else printed(size) for size in sizes
    )


class Fitter:
    """With `wide`, it takes the second meaning of what has two, such as x·y."""

    def __init__(self, letters: Mapping[str, Letter], wide: bool = False) -> None:
        self.letters, self.wide = letters, wide
        self._known: dict[Expr, Fitted] = {}

    def fit(self, expr: Expr) -> Fitted:
        if not isinstance(expr, Op):
            letter = self.letters.get(expr.name) if isinstance(expr, Ref) else None
            return Fitted(expr, letter.shape if letter else ())
        if expr not in self._known:
            self._known[expr] = self._fit(expr)
        return self._known[expr]

    def _fit(self, node: Op) -> Fitted:
        op = node.op
        try:
            parts = [*map(self.fit, node.args)]
        except MisfitError:
            if op not in ("matmul", "dot") or getattr(node.args[0], "op", "") not in ("mul", "dot"):
                raise
            # In `a * W @ x`, a may fit only the whole product.
            *before, last = arguments(node.args[0], getattr(node.args[0], "op", ""))
            return self.fit(Op("mul", (*before, Op(op, (last, *node.args[1:])))))
        same = Op(op, tuple(part.expr for part in parts))
        if any(len(part.shape) == 3 for part in parts[op == "entry" :]):
            raise _misfit(*parts)
        match op, parts:
            case (("dot" | "matmul"), [x, y]) if x.is_vector and x.shape == y.shape:
                entrywise = self.wide and op == "dot"
                return self._product(parts if entrywise else [_as_row(x), _as_column(y)])
            case (("mul" | "dot" | "matmul"), _):
                return self._product(parts, entrywise=op != "matmul")
            case "outer", [left, right]:
                return self._product([_as_column(left), _as_row(right)])
            case "hadamard", _:
                return _hadamard(parts)
            case "transpose", [only] if only.expr == ONE:
                return _ones(OPEN).transposed
            case "transpose", [only] if not only.shape and "T" in self.letters:
                return _entrywise("pow", [only, self.fit(Ref("T", "T"))])
            case "transpose", [only]:
                return only.transposed
            case (("pow" | "matpow"), [base, power]) if base.is_square and not power.shape:
                if power.expr == -ONE:
                    return Fitted(Op("inverse", (base.expr,)), base.shape)
                return Fitted(Op("matpow", same.args), base.shape)
            case (("pow" | "hadpow"), [base, power]):
                # Typed with ^ alone, an index in the exponent would pick an entry.
                is_marked = base.is_square or (base.shape and self._has_index(power.expr))
                return _entrywise("hadpow" if is_marked else "pow", parts)
            case (("identity" | "ones"), [only]) if only.shape:
                pass
            case "identity", _:
                size = _size_of(parts[0].expr) if parts else OPEN
                return Fitted(same, (size, size)) if size != "1" else Fitted(ONE, ())
            case "ones", _:
                return _ones(_size_of(parts[0].expr) if parts else OPEN)
            case (("total" | "mean"), [only, axis]) if axis.expr in (ZERO, ONE) and only.shape:
                return self._along(op, only, axis.expr == ONE)
            case _, [only] if op in _OF_ALL_ENTRIES and OPEN not in only.shape:
                return Fitted(same, ())
            case "diag", [only] if only.is_vector:
                return Fitted(same, (_as_column(only).shape[0],) * 2)
            case "diag", [only] if only.is_square:
                return Fitted(same, (only.shape[0], "1"))
            case (("trace" | "det" | "inverse"), [only]) if only.is_square:
                return Fitted(same, only.shape if op == "inverse" else ())
            case (("trace" | "det" | "diag"), [only]) if not only.shape:
                return only
            case "inverse", [only] if not only.shape:
                return Fitted(Op("div", (ONE, only.expr)), ())
            case "softmax", [only] if only.shape:
                return Fitted(same, only.shape)
            case "softmax", [Fitted(Op("entry", (array, index)), ())]:  # as lecture notes have it
                return self.fit(Op("entry", (Op(op, (array,)), index)))
            case (("stack" | "shape"), _) if all(part.shape[1:] in ((), ("1",)) for part in parts):
                sizes = ((*part.shape, "1")[0] for part in parts)
                return Fitted(same, as_shape(joined_size(*sizes), "1"))
            case "entry", [array, *indices] if not any(index.shape for index in indices):
                letter = self.letters.get(getattr(indices[0].expr, "name", ""))
                if letter and letter.kind == "index":
                    array = array.settled(letter.sizes[0])
                    same = Op(op, (array.expr, *same.args[1:]))
                axes = [size for size in array.shape if size != "1"]
                if OPEN in axes and len(indices) == 2:
                    return Fitted(Op("kronecker", same.args[1:]), ())
                if 0 < len(indices) <= len(axes):
                    return Fitted(same, as_shape(*(*axes[len(indices) :], "1", "1")[:2]))
            case (("sum_over" | "prod_over" | "prod_back"), [_, low, high, body]):
                if not low.shape and not high.shape:
                    return self._over(same, body)
            case _ if op not in (*_ARRAYS_ONLY, "entry", "sum_over", "prod_over", "prod_back"):
                return _entrywise(op, parts)
        raise _misfit(*parts)

    def _has_index(self, expr: Expr) -> bool:
        letters = (self.letters.get(ref.name, Letter(ref.name)) for ref in expr.refs())
        return any(letter.kind == "index" or letter.name.startswith("#") for letter in letters)

    def _product(self, factors: Sequence[Fitted], *, entrywise: bool = True) -> Fitted:
        """The matrix product wherever it fits. Arrays of one shape multiply entry by entry."""
        numbers: list[Expr] = []
        arrays: list[Fitted] = []
        for factor in factors:
            if factor.expr == ONE and arrays and arrays[-1].shape[1] != "1":
                factor = _ones(arrays[-1].shape[1])
            if self.wide and arrays and _is_row_before(arrays[-1], factor):
                arrays[-1] = arrays[-1].transposed
            while factor.shape and arrays and (both := _times(arrays[-1], factor, entrywise)):
                factor = both
                arrays.pop()
            if factor.shape:
                arrays.append(factor)
            else:
                numbers.append(factor.expr)
        if len(arrays) > 1:
            raise _misfit(*arrays)
        return _scaled(numbers, arrays[0] if arrays else None)

    def _along(self, op: str, array: Fitted, across: bool) -> Fitted:
        rows = array if across else array.transposed
        sums = self._product([rows, _ones(rows.shape[1])])
        if op == "mean":
            sums = Fitted(Op("div", (sums.expr, size_formula(rows.shape[1]))), sums.shape)
        return sums.transposed if self.wide else sums

    def _over(self, node: Op, body: Fitted) -> Fitted:
        """Courses differ on which end of a product of matrices comes first, so both count."""
        op, (index, low, high, _body) = node.op, node.args
        if high == END:
            high = size_formula(self._range_of(index, body.expr))
        sizes = {name for letter in self.letters.values() for name in letter.size_names}
        at_top = [any(ref.name in sizes for ref in limit.refs()) for limit in (low, high)]
        backwards = at_top == [True, False]
        if backwards:
            low, high = high, low
        if op == "prod_over" and body.is_square and backwards != self.wide:
            op = "prod_back"
        return Fitted(Op(op, (index, low, high, body.expr)), body.shape)

    def _range_of(self, index: Expr, body: Expr) -> str:
        for node in body.nodes():
            if isinstance(node, Op) and node.op == "entry" and index in node.args[1:]:
                axes = [size for size in self.fit(node.args[0]).shape if size != "1"]
                return axes[node.args.index(index, 1) - 1]
        raise MisfitError(_("Give the limits of each sum and product."))


_ARRAYS_ONLY = (
    *_OF_ALL_ENTRIES,
    *("diag", "trace", "det", "inverse", "matpow", "softmax", "stack", "shape", "outer"),
)


def _misfit(*parts: Fitted) -> MisfitError:
    sizes = Math(r",\; ").join(shown_shape(part.shape) for part in parts if part.shape)
    return MisfitError(_("The sizes do not fit: %(sizes)s.", sizes=sizes or shown_shape(())))


def _ones(size: str) -> Fitted:
    if size == "1":
        return Fitted(ONE, ())
    return Fitted(Op("ones", () if size == OPEN else (size_formula(size),)), (size, "1"))


def _is_row_before(left: Fitted, right: Fitted) -> bool:
    """Many courses keep the row in `X_i w` a row."""
    is_row = getattr(left.expr, "op", "") == "entry" and left.is_vector
    return is_row and isinstance(right.expr, Ref) and right.shape[:1] == left.shape[:1]


def _as_column(vector: Fitted) -> Fitted:
    return vector.transposed if vector.shape[:1] == ("1",) else vector


def _as_row(vector: Fitted) -> Fitted:
    return vector.transposed if vector.shape[1:] == ("1",) else vector


def _size_of(formula: Expr) -> str:
    terms = arguments(formula, "add")
    if not all(isinstance(t, Ref) or t in map(as_expr, range(1, 13)) for t in terms):
        raise _misfit()
    return joined_size(*(str(t.value) if isinstance(t, Num) else t.refs()[0].name for t in terms))


def _with_size(expr: Expr, size: Expr) -> Expr:
    if not isinstance(expr, Op):
        return expr
    if expr.op in ("identity", "ones") and not expr.args:
        return Op(expr.op, (size,))
    return Op(expr.op, tuple(_with_size(arg, size) for arg in expr.args))


def _times(left: Fitted, right: Fitted, entrywise: bool) -> Fitted | None:
    if left.shape[1] == OPEN and right.shape[0] != "1":
        left = left.settled(right.shape[0])
    if right.shape[0] == OPEN and left.shape[1] != "1":
        right = right.settled(left.shape[1])
    if left.shape[1] == right.shape[0]:
        factors = (*arguments(left.expr, "matmul"), *arguments(right.expr, "matmul"))
        return Fitted(Op("matmul", factors), as_shape(left.shape[0], right.shape[1]))
    return _hadamard([left, right]) if entrywise and left.shape == right.shape else None


def _scaled(numbers: Sequence[Expr], array: Fitted | None) -> Fitted:
    factors = (*numbers, *([array.expr] if array else ()))
    return Fitted(
        Op("mul", factors) if len(factors) > 1 else factors[0], array.shape if array else ()
    )


def _hadamard(parts: Sequence[Fitted]) -> Fitted:
    arrays = [part for part in parts if part.shape]
    if len(arrays) > 1:
        whole = _entrywise("hadamard", arrays)
        factors = (
            f for arg in arguments(whole.expr, "hadamard") for f in arguments(arg, "hadamard")
        )
        arrays = [Fitted(Op("hadamard", tuple(factors)), whole.shape)]
    return _scaled([part.expr for part in parts if not part.shape], arrays[0] if arrays else None)


def _entrywise(op: str, parts: Sequence[Fitted]) -> Fitted:
    """A number is spread over an array, and a row or a column over a matrix."""
    shapes = [part.shape for part in parts if part.shape]
    shape = min(shapes, key=lambda each: (OPEN in each, "1" in each), default=())
    if any(part.shape == (OPEN, OPEN) for part in parts) and shape[0] == "1":  # I − 1 yᵀ
        shape = (shape[1], shape[1])
    spread = []
    for part in parts:
        if OPEN in part.shape:
            part = part.settled(shape[part.shape.index(OPEN)])
        fits = not part.shape or all(a in (b, "1") for a, b in zip(part.shape, shape, strict=True))
        if not fits and ("1" in shape or part.shape != (shape[1], "1")):
            raise _misfit(*parts)
        spread.append(part.expr if fits else part.transposed.expr)
    return Fitted(Op(op, tuple(spread)), shape)
