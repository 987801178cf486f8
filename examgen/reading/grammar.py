"""The grammar of formulas, read by recursive descent in one pass.

members  = test, { ",", test }
condition = test, { ("∧" | "," | "∨"), test }
test     = sum, { ("<" | ">" | "≤" | "≥"), sum }
sum      = signed entrywise, { ("+" | "-"), entrywise }
entrywise = product, { "⊙", product }
product  = signed power, { ("*" | "/" | "//" | "@" | "·" | "⊗"), signed power | power }
power    = atom, { indices | "^T" | "!" | ("^" | ".^"), signed power }
atom     = number | name | brackets | "|" sum "|" | "‖" sum "‖" | "frac" atom atom | call
         | ("∑" | "∏"), limits, entrywise
truth    = test, [ ("=" | "≠"), sum ]
brackets = "(" ( truth, { ("∧" | "∨"), truth }, { ",", sum } ) ")", also with [ { ⌊ ⌈
call     = function, [ "^" atom ], ( bracketed sums | numbers and names side by side )

What a product of arrays means is left to `shapes`.
"""

from fractions import Fraction

from examgen.language import _
from examgen.reading.forms import RELATIONS, as_steps
from examgen.reading.general_signs import DOT
from examgen.reading.letters import WHOLE, Letter
from examgen.reading.names import Token, Vocabulary, name_tex
from examgen.reading.tokens import BRACKETS, misplaced, too_complex
from examgen.reading.unreadable import UnreadableAnswerError
from examgen.worksheet.expr import ONE, Expr, Num, Op, Ref, arguments, as_expr, exchanged
from examgen.worksheet.operations import FORMS, usual_spelling

MAX_DEPTH = 30

_LEAVES = ("number", "variable", "constant")
_ATOMS = (*_LEAVES, *BRACKETS, "function", "frac", "call", "slope", "sum_over", "prod_over")
_PRODUCTS = {"@": "matmul", DOT: "dot", "⊗": "outer"}
_OF_ENTRIES = {"max": "greatest", "min": "least"}
_ROUNDED = {"⌊": "floor", "⌈": "ceil"}
_BANNED = {"entry": "_", "sum_over": "∑", "prod_over": "∏"}
_EXPONENTIALS = (("constant", "e"), ("function", "exp"))
_E = Op("e", ())


def parse_tokens(tokens: list[Token], words: Vocabulary, *, wide: bool = False) -> Expr:
    """The formula as typed, with nothing simplified: 0·ln(−1) has no value.

    `tanh s y` is tanh(s)·y or, if `wide`, tanh(s·y).
    """
    parser = _Parser(tokens, words, wide)
    if "set" in words.rules:
        tree = parser.members()
    else:
        tree = parser.condition() if "condition" in words.rules else parser.sum()
    parser.expect("end")
    for node in (node for node in tree.nodes() if isinstance(node, Op)):
        if f"no {node.op}" in words.rules:
            raise misplaced(_BANNED.get(node.op) or usual_spelling(node.op))
    if unbound := _unbound(tree):
        raise words.unknown(unbound[0].name[1:], 0)
    return Op("order", (tree,)) if "order" in words.rules else tree


def _unbound(expr: Expr) -> list[Ref]:
    """The indices that no sum or product runs over."""
    if not isinstance(expr, Op):
        return [ref for ref in expr.refs() if ref.name.startswith("#")]
    bound = expr.args[0] if expr.op in ("sum_over", "prod_over") else None
    return [ref for arg in expr.args for ref in _unbound(arg) if ref != bound]


def _index(text: str) -> Expr:
    name, shift = (text[:-2], int(text[-2:])) if text[-2:-1] in ("+", "-") else (text, 0)
    return (as_expr(int(name)) if name.isdigit() else Ref(name, name_tex(name))) + shift


def _joined(op: str, args: list[Expr]) -> Expr:
    return args[0] if len(args) == 1 else Op(op, tuple(args))


def _is_call(name: Expr, after: Expr) -> bool:
    """Whoever writes r(x, y) hardly means r times a vector."""
    listed = arguments(after, "stack")
    return len(listed) > 1 and all(isinstance(each, Ref) for each in (name, *listed))


def _is_test(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.op in RELATIONS.values()


def _is_truth(expr: Expr) -> bool:
    """A test in brackets has become steps."""
    return _is_test(expr) or any(getattr(node, "op", "") == "step" for node in expr.nodes())


def _is_mixed_number(whole: Expr, part: Expr) -> bool:
    numbers = [whole, *arguments(part, "div")]
    return len(numbers) == 3 and all(isinstance(n, Num) and n.value % 1 == 0 for n in numbers)


def _leaf(token: Token) -> Expr:
    if token.kind == "variable":
        return Ref(token.text, name_tex(token.text))
    if token.kind == "constant":
        return Op(token.text, ())
    digits, _e, exponent = token.text.replace(",", ".").partition("e")
    if not exponent:
        return Num(Fraction(digits))
    return Op("mul", (Num(Fraction(digits)), Op("pow", (as_expr(10), as_expr(int(exponent))))))


def _with_option(function: str, operands: tuple[Expr, ...]) -> tuple[str, tuple[Expr, ...]]:
    """The number in norm(x, 1) or softmax(X, axis=-1) is no further entry."""
    if len(operands) != 2 or operands[1].refs() or not operands[0].refs():
        return function, (_joined("stack", [*operands]),)
    known = {("norm", 1): "norm1", ("norm", 2): "norm"}
    known |= {("softmax", 1): "softmax", ("softmax", -1): "softmax"}
    for (name, number), meant in known.items():
        if name == function and operands[1] in (as_expr(number), Op("neg", (as_expr(-number),))):
            return meant, operands[:1]
    raise misplaced(",")


class _Parser:
    def __init__(self, tokens: list[Token], words: Vocabulary, wide: bool) -> None:
        self.tokens, self.words, self.wide = tokens, words, wide
        self.at = 0
        self.depth = 0
        self.closer = "end"
        self.bound: list[Expr] = []

    @property
    def next(self) -> str:
        return self.tokens[self.at].kind

    def take(self, *kinds: str) -> Token | None:
        if self.next not in kinds:
            return None
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, kind: str) -> None:
        if self.take(kind):
            return
        if self.next in ("end", *BRACKETS.values()):
            raise UnreadableAnswerError(_("The brackets do not match."))
        raise misplaced(self.tokens[self.at].text)

    def descend(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > MAX_DEPTH:
            raise too_complex()

    def sum(self) -> Expr:
        terms: list[Expr] = []
        while (sign := self.take("+", "-")) or not terms:
            term = self.entrywise()
            terms.append(Op("neg", (term,)) if sign and sign.kind == "-" else term)
        return _joined("add", terms)

    def comparison(self) -> Expr:
        left, tests = self.sum(), list[Expr]()
        while sign := self.take(*RELATIONS):
            right = self.sum()
            tests.append(Op(RELATIONS[sign.kind], (left, right)))
            left = right
        return _joined("and", tests) if tests else left

    def equation(self, left: Expr) -> Expr:
        """`[i = j]` is 1 or 0. Other numbers than indices and labels would never be found equal."""
        if not (sign := self.take("=", "≠")):
            return left
        gap = Op("add", (left, Op("neg", (self.sum(),))))
        letters = (self.words.letters.get(ref.name, Letter("", "index")) for ref in gap.refs())
        if any(letter.kind not in (*WHOLE, "binary", "sign", "onehot") for letter in letters):
            raise misplaced(sign.text)
        differs = Op("step", (Op("abs", (gap,)),))
        return differs if sign.kind == "≠" else Op("add", (ONE, Op("neg", (differs,))))

    def logic(self) -> Expr:
        """Conditions joined by ∧ and, more loosely, by ∨, as 1 or 0. Or else one plain sum."""
        ways, sign = [list[Expr]()], None
        while True:
            left = self.comparison()
            is_test = _is_test(arguments(left, "and")[0]) or self.next in ("=", "≠")
            is_bracketed = self.tokens[self.at - 1].kind in BRACKETS.values()
            ways[-1].append(self.equation(as_steps(left)))
            following = self.take("∧", "∨")
            if (joint := sign or following) and not (is_test or is_bracketed):
                raise misplaced(joint.text)
            if not (sign := following):
                return _joined("max", [_joined("mul", way) for way in ways])
            ways += [[]] * (sign.kind == "∨")

    def condition(self) -> Expr:
        ways = [[*arguments(self.comparison(), "and")]]
        if len(arguments(ways[0][0], "stack")) > 1:  # (0, 2) does not say of what
            raise misplaced(",")
        if self.next == "end" and not _is_truth(ways[0][0]):  # a bound without its direction
            raise UnreadableAnswerError(_("Write an inequality, such as x < 2."))
        while _is_truth(ways[-1][-1]) and (sign := self.take("∧", ",", "∨")):
            ways += [[]] * (sign.kind == "∨")
            ways[-1] += arguments(self.comparison(), "and")
            if not _is_truth(ways[-1][-1]):
                raise UnreadableAnswerError(_("The formula ends too early."))
        return _joined("or", [_joined("and", way) for way in ways])

    def members(self) -> Expr:
        members = [self.comparison()]
        while self.take(","):
            members.append(self.comparison())
        return Op("set", tuple(members))

    def entrywise(self) -> Expr:
        factors = [self.product()]
        while self.take("⊙"):
            factors.append(self.product())
        return _joined("hadamard", factors)

    def product(self) -> Expr:
        factors = [self.signed_power()]
        depth = self.depth
        while True:
            if self.take("*"):
                factors.append(self.signed_power())
            elif sign := self.take("/", "//"):
                self.descend()
                quotient = Op("div", (_joined("mul", factors), self.divisor()))
                factors = [Op("floor", (quotient,)) if sign.kind == "//" else quotient]
            elif sign := self.take(*_PRODUCTS):
                self.descend()
                factors = [Op(_PRODUCTS[sign.kind], (_joined("mul", factors), self.signed_power()))]
            elif self.factor_follows():
                is_frac = self.next == "frac"
                factors.append(self.power())
                if _is_call(*factors[-2:]):
                    raise misplaced(",")
                if _is_mixed_number(*factors[-2:]) and is_frac:
                    raise UnreadableAnswerError(
                        _("Write a mixed number as a decimal or as one fraction.")
                    )
            else:
                self.depth = depth
                return _joined("mul", factors)

    def divisor(self) -> Expr:
        """`1/2x` is half of x, but people mean either thing by `1/y(1-y)`."""
        divisor = self.signed_power()
        sizes = {size for letter in self.words.letters.values() for size in letter.size_names}
        is_size = isinstance(divisor, Ref) and divisor.name in sizes  # as in `1/n X^T y`
        kind, text = self.tokens[self.at]
        is_matrix = kind == "variable" and len(self.words.letters.get(text, Letter("")).sizes) > 1
        is_sum = kind in ("sum_over", "prod_over") or (kind, text) == ("function", "total")
        is_scaled = is_sum or kind == "‖" or (kind, text) in _EXPONENTIALS
        # Nobody divides by a matrix, and the 1/(2N) before a sum, a norm or exp is a factor.
        is_clear = is_matrix or (is_scaled and self.tokens[self.at - 1].kind == ")")
        if not (isinstance(divisor, Num) or is_size or is_clear) and self.factor_follows():
            raise UnreadableAnswerError(_("Use brackets or * to show where the denominator ends."))
        return divisor

    def factor_follows(self) -> bool:
        if self.next == "number" == self.tokens[self.at - 1].kind:
            raise UnreadableAnswerError(
                _("Two numbers follow each other with no operator between them.")
            )
        return self.next in _ATOMS or (self.next in ("|", "‖") and self.next != self.closer)

    def signed_power(self, *, exponent: bool = False) -> Expr:
        sign = self.take("+", "-")
        power = self.power(exponent=exponent)
        return Op("neg", (power,)) if sign and sign.kind == "-" else power

    def power(self, *, exponent: bool = False) -> Expr:
        """In `A^-1^T` the transpose is not the exponent's."""
        depth = self.depth
        self.descend()
        node = self.atom()
        while sign := self.take("^", "⊛", "!", "index", "_", *["⊤"] * (not exponent)):
            if sign.kind in ("^", "⊛"):
                node = self.raised(node, "pow" if sign.kind == "^" else "hadpow")
                continue
            self.descend()
            if sign.kind == "_":
                node = Op("entry", (node, *self.enclosed(several=True)))
            elif sign.kind != "index":
                node = Op("factorial" if sign.kind == "!" else "transpose", (node,))
            elif node == Op("kronecker", ()):
                node = Op("kronecker", (*map(_index, sign.text.split()), ONE)[:2])
            else:
                node = Op("identity", ()) if node == _E else node
                node = Op("entry", (node, *map(_index, sign.text.split())))
        self.depth = depth
        return node

    def raised(self, base: Expr, op: str) -> Expr:
        exponent = self.signed_power(exponent=True)
        bracketed = self.tokens[self.at - 1].kind in BRACKETS.values()
        if base == _E and not bracketed and self.next in _LEAVES:  # `e^-2s`
            raise UnreadableAnswerError(_("Use brackets or * to show where the exponent ends."))
        return Op("exp", (exponent,)) if base == _E else Op(op, (base, exponent))

    def atom(self) -> Expr:
        if leaf := self.take(*_LEAVES):
            return _leaf(leaf)
        if self.next in _ROUNDED:
            return Op(_ROUNDED[self.next], self.enclosed())
        if self.next in BRACKETS:
            return _joined("stack", [*self.enclosed(several=self.words.general)])
        if self.next == "|":
            return Op("abs", self.enclosed())
        if self.next == "‖":
            inside = self.enclosed()
            if self.next == "number":  # ‖w‖2 has lost a ^ or a _
                raise misplaced(self.tokens[self.at].text)
            return Op("norm1" if self.tokens[self.at - 1].kind == "⫴" else "norm", inside)
        if self.take("…"):
            return Op("end", ())
        if head := self.take("sum_over", "prod_over"):
            limits = self.inner_atom(), self.inner_atom()
            # Within the sum, its index hides a letter of the same name.
            index = _index("#" + head.text.removeprefix("#"))
            self.bound.append(index)
            body = exchanged(self.entrywise(), {_index(head.text): index})
            self.bound.pop()
            return Op(head.kind, (index, *limits, body))
        if named := self.take("call", "slope"):
            tex = FORMS[named.text].tex[:-3] if named.text in FORMS else name_tex(named.text)
            return Op(named.kind, (Ref(named.text, tex), self.argument(named.text)))
        if self.take("frac"):
            return Op("div", (self.inner_atom(), self.inner_atom()))
        if function := self.take("function"):
            return self.call(function.text)
        if self.next == "end":
            raise UnreadableAnswerError(_("The formula ends too early."))
        raise misplaced(self.tokens[self.at].text)

    def inner_atom(self) -> Expr:
        if self.next in BRACKETS:
            return self.atom()
        self.descend()
        node = self.atom()
        self.descend(-1)
        return node

    def enclosed(self, *, several: bool = False) -> tuple[Expr, ...]:
        outer, self.closer = self.closer, BRACKETS.get(self.next, self.next)
        self.at += 1
        sums = [self.logic()]
        while several and self.take(","):
            sums.append(self.sum())
        self.expect("⫴" if (self.closer, self.next) == ("‖", "⫴") else self.closer)
        self.closer = outer
        return tuple(sums)

    def call(self, function: str) -> Expr:
        is_sign = bool(self.take("reach"))
        exponent = self.inner_atom() if self.take("^") else None
        if not isinstance(exponent, Num | None):  # `tanh^(-1)` may be the inverse function
            raise misplaced("^")
        name = usual_spelling(function)
        if function == "binom" and self.next == "{":
            operands: tuple[Expr, ...] = (self.atom(), self.inner_atom())
        elif function == "shape" and self.next == "(":
            operands = self.enclosed(several=True)
        elif FORMS[function].takes > 1:
            operands = self.enclosed(several=True) if self.next in BRACKETS else ()
            if len(operands) == 1 and function in _OF_ENTRIES and self.words.general:
                function = _OF_ENTRIES[function]
            elif len(operands) < 2 or (
                len(operands) > 2 and function not in ("max", "min", "stack")
            ):
                raise UnreadableAnswerError(
                    _("%(name)s needs two arguments, as in %(name)s(0, x).", name=name)
                )
        elif function in ("total", "mean") and exponent is None:
            # Over an index, Σ (…)² x reaches as far as Σᵢ does. Over an array it may mean either.
            has_index = any(token.kind in ("index", "_") for token in self.tokens[self.at :])
            is_call = self.next == "(" and not (is_sign and (has_index or self.wide))
            operands = self.enclosed(several=True) if is_call else (self.entrywise(),)
        elif function in ("norm", "softmax") and self.next == "(":
            function, operands = _with_option(function, self.enclosed(several=True))
        else:
            operands = (self.argument(name),)
        # Unlike a raised dot, dot(…) never works entry by entry.
        is_dot = function == "dot" and "no dot" not in self.words.rules
        node = Op("matmul" if is_dot else function, operands)
        if function == "total" and (unbound := [i for i in _unbound(node) if i not in self.bound]):
            node = Op("sum_over", (unbound[0], ONE, Op("end", ()), operands[0]))
        elif is_sign and (own := self.only_index(operands[0])) is not None:
            index = _index(f"#{own.name}")
            body = exchanged(operands[0], {own: index})
            node = Op("sum_over", (index, ONE, Op("end", ()), body))
        if function == "sqrt" and self.tokens[self.at - 1].kind == "]" and self.next == "{":
            node = Op("pow", (self.atom(), Op("div", (ONE, *operands))))
        return Op("pow", (node, exponent)) if exponent is not None else node

    def only_index(self, term: Expr) -> Ref | None:
        """The one declared index of a term that has no whole array to add up."""
        letters = self.words.letters
        named = [
            (n, letters[n.name]) for n in term.nodes() if isinstance(n, Ref) and n.name in letters
        ]
        indices = {ref for ref, letter in named if letter.kind == "index"}
        axes = sum(size != "1" for _ref, letter in named for size in letter.shape)
        taken = sum(len(n.args) - 1 for n in term.nodes() if isinstance(n, Op) and n.op == "entry")
        return indices.pop() if len(indices) == 1 and 0 < axes == taken else None

    def argument(self, function: str) -> Expr:
        if self.next in BRACKETS:
            return self.atom()
        if self.next not in (*_ATOMS, "|"):
            raise UnreadableAnswerError(
                _("%(name)s needs an argument, as in %(name)s(x).", name=function)
            )
        factors = [self.power()]
        # `ln 2x` is ln(2x), but a root sign covers one factor.
        while function != "sqrt" and self.next in _LEAVES and self.factor_follows():
            if factors[-1].refs() and not self.wide:
                break
            factors.append(self.power())
        return _joined("mul", factors)
