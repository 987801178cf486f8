"""The grammar of formulas, read by recursive descent in one pass.

sum      = signed product, { ("+" | "-"), product }
product  = signed power, { ("*" | "/"), signed power | power }
power    = atom, [ "^", signed power ]
atom     = number | name | bracketed sum | "|" sum "|" | "frac" atom atom | call
call     = function, [ "^" atom ], ( bracketed sums | numbers and names side by side )
"""

from examgen.language import _
from examgen.reading.names import TWO_ARGUMENTS, Token
from examgen.reading.tokens import BRACKETS, misplaced, too_complex
from examgen.reading.tree import Node
from examgen.reading.unreadable import UnreadableAnswerError

MAX_DEPTH = 30

_LEAVES = ("number", "variable", "constant")
_ATOMS = (*_LEAVES, *BRACKETS, "function", "frac")
_E = Node("constant", text="e")
_ONE = Node("number", text="1")


def parse_tokens(tokens: list[Token]) -> Node:
    parser = _Parser(tokens)
    tree = parser.sum()
    parser.expect("end")
    return tree


def _joined(kind: str, operands: list[Node]) -> Node:
    return operands[0] if len(operands) == 1 else Node(kind, tuple(operands))


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0
        self.depth = 0
        self.closer = "end"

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

    def sum(self) -> Node:
        terms: list[Node] = []
        while (sign := self.take("+", "-")) or not terms:
            term = self.product()
            terms.append(Node("negative", (term,)) if sign and sign.kind == "-" else term)
        return _joined("sum", terms)

    def product(self) -> Node:
        factors = [self.signed_power()]
        depth = self.depth
        while True:
            if self.take("*"):
                factors.append(self.signed_power())
            elif self.take("/"):
                self.descend()
                factors = [Node("quotient", (_joined("product", factors), self.divisor()))]
            elif self.factor_follows():
                factors.append(self.power())
            else:
                self.depth = depth
                return _joined("product", factors)

    def divisor(self) -> Node:
        """`1/2x` is half of x, but people mean either thing by `1/y(1-y)`."""
        divisor = self.signed_power()
        if divisor.kind != "number" and self.factor_follows():
            raise UnreadableAnswerError(_("Use brackets or * to show where the denominator ends."))
        return divisor

    def factor_follows(self) -> bool:
        if self.next == "number" == self.tokens[self.at - 1].kind:
            raise UnreadableAnswerError(
                _("Two numbers follow each other with no operator between them.")
            )
        return self.next in _ATOMS or (self.next == "|" != self.closer)

    def signed_power(self) -> Node:
        sign = self.take("+", "-")
        power = self.power()
        return Node("negative", (power,)) if sign and sign.kind == "-" else power

    def power(self) -> Node:
        self.descend()
        node = self.atom()
        if self.take("^"):
            exponent = self.signed_power()
            bracketed = self.tokens[self.at - 1].kind in BRACKETS.values()
            if node == _E and not bracketed and self.next in _LEAVES:  # `e^-2s`
                raise UnreadableAnswerError(_("Use brackets or * to show where the exponent ends."))
            node = Node("power", (node, exponent))
        self.descend(-1)
        return node

    def atom(self) -> Node:
        if leaf := self.take(*_LEAVES):
            return Node(leaf.kind, text=leaf.text.replace(",", "."))
        if self.next in BRACKETS:
            return self.enclosed(1)[0]
        if self.next == "|":
            return Node("abs", self.enclosed(1))
        if self.take("frac"):
            return Node("quotient", (self.inner_atom(), self.inner_atom()))
        if function := self.take("function"):
            return self.call(function.text)
        if self.next == "end":
            raise UnreadableAnswerError(_("The formula ends too early."))
        raise misplaced(self.tokens[self.at].text)

    def inner_atom(self) -> Node:
        if self.next in BRACKETS:
            return self.atom()
        self.descend()
        node = self.atom()
        self.descend(-1)
        return node

    def enclosed(self, count: int) -> tuple[Node, ...]:
        outer, self.closer = self.closer, BRACKETS.get(self.next, "|")
        self.at += 1
        sums = [self.sum()]
        while len(sums) < count and self.take(","):
            sums.append(self.sum())
        self.expect(self.closer)
        self.closer = outer
        return tuple(sums)

    def call(self, function: str) -> Node:
        exponent = self.inner_atom() if self.take("^") else None
        if exponent and exponent.kind != "number":  # `tanh^(-1)` may be the inverse function
            raise misplaced("^")
        if function in TWO_ARGUMENTS:
            arguments = self.enclosed(2) if self.next in BRACKETS else ()
            if len(arguments) != 2:
                raise UnreadableAnswerError(
                    _("%(name)s needs two arguments, as in %(name)s(0, x).", name=function)
                )
        else:
            arguments = (self.argument(function),)
        node = Node(function, arguments)
        if function == "sqrt" and self.tokens[self.at - 1].kind == "]" and self.next == "{":
            node = Node("power", (self.atom(), Node("quotient", (_ONE, *arguments))))
        return Node("power", (node, exponent)) if exponent else node

    def argument(self, function: str) -> Node:
        if self.next in BRACKETS:
            return self.atom()
        if self.next not in (*_ATOMS, "|"):
            raise UnreadableAnswerError(
                _("%(name)s needs an argument, as in %(name)s(x).", name=function)
            )
        factors = [self.power()]
        # `ln 2x` is ln(2x), but a root sign covers one factor.
        while function != "sqrt" and self.next in _LEAVES and self.factor_follows():
            factors.append(self.power())
        return _joined("product", factors)
