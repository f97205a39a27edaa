"""The inputs that some statements give, as parts of them are struck out. A set of parts is an integer of bits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from policyengine.consequences.inputs import Inputs
from policyengine.model.elements import Term
from policyengine.model.statement import Statement
from policyengine.support.bits import positions, union

FIXED = 0
"""In place of a part's bit, for what cannot be struck out."""

Supply = list[tuple[int, int]]
"""One axis of a statement. For each term: the parts of which any takes it away, and the inputs that it allows."""


class _Row:
    """A statement: the parts that it has, and the inputs that it gives while none of them is struck."""

    __slots__ = ("axes", "given", "parts")

    def __init__(self, axes: list[Supply], retention: int) -> None:
        parts, given = 0, retention
        for supply in axes:
            on_axis = 0
            for part, allowed in supply:
                parts |= part
                on_axis |= allowed
            given &= on_axis
        self.axes, self.parts, self.given = axes, parts, given

    def inputs(self, struck: int) -> int:
        bits = self.given
        if struck & self.parts:
            for supply in self.axes:
                left = 0
                for part, allowed in supply:
                    if not part & struck:
                        left |= allowed
                bits &= left
        return bits


class Supplies:
    """`supply` says how the terms of one axis are struck out."""

    def __init__(
        self, inputs: Inputs, statements: Iterable[Statement], supply: Callable[[Sequence[Term]], Supply]
    ) -> None:
        self._rows: dict[Statement, _Row] = {}
        of_uses = cache(supply)
        for each in statements:
            if each.data:
                axes = [of_uses(each.purposes), of_uses(each.recipients), supply(each.data)]
                self._rows[each] = _Row(axes, union(map(inputs.of_term, each.retention)))

    def inputs(self, struck: int) -> int:
        bits = 0
        for row in self._rows.values():
            bits |= row.inputs(struck) if struck & row.parts else row.given
        return bits

    def parts(self, statements: Iterable[Statement]) -> int:
        return union(self._rows[statement].parts for statement in statements if statement.data)

    def undoing(self, inputs: int, struck: int) -> Iterator[int]:
        """Sets of further parts, one of which must go for any of these inputs to go.

        An input goes only if each statement that supplies it loses, on some axis, all that allows it.
        """
        for row in self._rows.values():
            if inputs & row.given:
                supplied = inputs & row.inputs(struck)
                inputs &= ~supplied
                for position in positions(supplied):
                    bit = 1 << position
                    for supply in row.axes:
                        allowing = [part for part, allowed in supply if allowed & bit and not part & struck]
                        if FIXED not in allowing:
                            yield union(allowing)
