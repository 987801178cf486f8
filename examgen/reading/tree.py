"""A formula that has been read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Node(NamedTuple):
    """`kind` is a function's name or one of these:

    - `number`, `variable`, `constant`: leaves, spelled by `text`;
    - `sum`, `product`: of two or more operands;
    - `negative`, `quotient`, `power`.
    """

    kind: str
    operands: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.operands

    def variables(self) -> frozenset[str]:
        return frozenset(node.text for node in self.walk() if node.kind == "variable")


@dataclass(frozen=True)
class Formula:
    tree: Node
    variables: frozenset[str]  # those that occur, under their declared names
