"""Evaluates any number of core conditions in one pass over a tree, with one bit of an integer for each.

Every condition gets a bit position, after those of its parts. For each element, a `_Level` ors together what
its children report and the tests that it passes, then evaluates all the and-gates of one height with a single
addition: the gate's span is filled with ones except where an input is false, so adding one at its start carries
into the gate's own bit exactly when all its inputs hold. Or-gates are and-gates with everything negated.
The work therefore depends on the size of the policy, and hardly on the number of rules.

Most rules are about some data, and most statements have none of those. Such a statement is passed over at once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policyengine.model.elements import Element
from policyengine.model.rules import AllOf, AnyOf, Condition, Not
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Vocabulary
from policyengine.preferences.matching.core import DATA_GROUPS, Some, Test, needs_a_datum
from policyengine.preferences.matching.element_tests import ElementTests
from policyengine.support.bits import at_positions, positions

_REMEMBERED_ELEMENTS = 8192


class _Wire(NamedTuple):
    place: int
    negated: bool = False
    height: int = 0


class _Gates:
    """Those of one height at one depth."""

    def __init__(self) -> None:
        self.inputs: list[int] = []
        self.true_when_set: list[int] = []
        self.starts: list[int] = []
        self.ends: list[int] = []

    def masks(self) -> tuple[int, int, int, int]:
        starts, ends = at_positions(self.starts), at_positions(self.ends)
        return at_positions(self.inputs), (ends - starts) ^ at_positions(self.true_when_set), starts, ends


class _Plan:
    """What must be worked out for the elements at one depth, by the positions of bits."""

    def __init__(self) -> None:
        self.tests: dict[Test, list[int]] = defaultdict(list)
        self.gates: dict[int, _Gates] = defaultdict(_Gates)
        self.invert: list[int] = []
        self.for_any_tag: list[int] = []
        self.by_tag: dict[str, list[int]] = defaultdict(list)
        """Outputs to add for a tag or, if they are in `for_any_tag`, to leave out."""
        self.needs_data = True
        """A statement here meets nothing unless one of its data does."""
        self.about_data: list[int] = []
        """The bits that data groups ask their children for."""


class _Level:
    """Gives the bits of the conditions that an element meets, as far as its parent asks."""

    __slots__ = (
        "about_data",
        "below",
        "for_any_tag",
        "gates",
        "idle",
        "idle_data",
        "invert",
        "known",
        "outputs",
        "tests",
    )

    def __init__(self, plan: _Plan, below: "_Level | None", vocabulary: Vocabulary) -> None:
        self.below = below
        self.tests = ElementTests(plan.tests, vocabulary).passed_by if plan.tests else None
        self.gates = [plan.gates[height].masks() for height in sorted(plan.gates)]
        self.invert = at_positions(plan.invert)
        self.about_data = at_positions(plan.about_data)
        self.for_any_tag = at_positions(plan.for_any_tag)
        self.outputs = {tag: self.for_any_tag ^ at_positions(places) for tag, places in plan.by_tag.items()}
        self.known: dict[Element, int] = {}
        """The bits of shared elements. A match is mostly such look-ups, and takes longer with `lru_cache`."""
        self.idle: set[Element] = set()
        """Those of them that meet nothing that a data group asks."""
        self.idle_data = below.below.idle if plan.needs_data and below and below.below else None

    def bits(self, element: Element) -> int:
        if type(element) is Statement and self.idle_data and self.idle_data.issuperset(element.data):
            return 0
        bits = 0
        if outputs := self.outputs.get(element.tag, self.for_any_tag):
            if self.tests:
                bits = self.tests(element)
            if below := self.below:
                known = below.known
                for child in element.children:
                    if (reported := known.get(child)) is None:
                        reported = below.bits(child)
                    # Most children report nothing, and even a trivial operation copies a wide integer.
                    if reported:
                        bits = bits | reported if bits else reported
            for inputs, flips, starts, ends in self.gates:
                bits |= (((bits & inputs) ^ flips) + starts) & ends
            if self.invert:
                bits ^= self.invert
            bits &= outputs
        if element.shared:
            self._remember(element, bits)
        return bits

    def _remember(self, element: Element, bits: int) -> None:
        if len(self.known) >= _REMEMBERED_ELEMENTS:
            self.known.clear()
            self.idle.clear()
        self.known[element] = bits
        if not bits & self.about_data:
            self.idle.add(element)


class Circuit:
    """Core conditions, compiled. Threads may share it."""

    def __init__(self, conditions: Iterable[Condition], vocabulary: Vocabulary) -> None:
        self._plans: dict[int, _Plan] = defaultdict(_Plan)
        self._width = 0
        self._index_of: dict[int, int] = {}
        self._plans[0].needs_data = False
        for index, condition in enumerate(conditions):
            self._plans[0].for_any_tag.append(self._output(condition, 0))
            self._index_of[self._width] = index
        level = None
        for depth in range(len(self._plans) - 1, 0, -1):
            level = _Level(self._plans[depth], level, vocabulary)
        self._top = _Level(self._plans[0], level, vocabulary)
        self._plans.clear()

    def first(self, element: Element) -> int | None:
        """The index of the first condition that the element meets."""
        bits = self._top.bits(element)
        return self._index_of[(bits ^ (bits - 1)).bit_length()] if bits else None

    def met(self, element: Element) -> Iterator[int]:
        """The indexes of all the conditions that the element meets, in order."""
        return (self._index_of[position + 1] for position in positions(self._top.bits(element)))

    def _fresh_place(self) -> int:
        self._width += 1
        return self._width - 1

    def _output(self, condition: Condition, depth: int) -> int:
        wire = self._wire(condition, depth)
        if wire.negated:
            self._plans[depth].invert.append(wire.place)
        return wire.place

    def _wire(self, condition: Condition, depth: int) -> _Wire:
        """Lays a condition out. Its bit is always the last one taken."""
        plan = self._plans[depth]
        match condition:
            case Not(part):
                wire = self._wire(part, depth)
                return _Wire(wire.place, not wire.negated, wire.height)
            case Some(tags, part, excluded):
                start = self._width
                place = self._output(part, depth + 1)
                if tags <= DATA_GROUPS:
                    self._plans[depth + 2].about_data += range(start, self._width)
                below = self._plans[depth + 1]
                if below.needs_data and ("STATEMENT" in tags) != excluded:
                    below.needs_data = needs_a_datum(part)
                if excluded:
                    below.for_any_tag.append(place)
                for tag in tags:
                    below.by_tag[tag].append(place)
                return _Wire(place)
            case AllOf(()):
                return _Wire(self._fresh_place(), negated=True)
            case AllOf(parts):
                return self._gate(parts, depth, is_or=False)
        parts = condition.parts if isinstance(condition, AnyOf) else (condition,)
        tests = [part for part in parts if isinstance(part, Test)]
        rest = [part for part in parts if not isinstance(part, Test)]
        if len(rest) > 1 or (rest and not isinstance(rest[0], Some)):
            return self._gate([*rest, AnyOf(tuple(tests))] if tests else rest, depth, is_or=True)
        # Tests and a child's report are ored together anyway, so they can share a bit and need no gate.
        place = self._wire(rest[0], depth).place if rest else self._fresh_place()
        for test in tests:
            plan.tests[test].append(place)
        return _Wire(place)

    def _gate(self, parts: Iterable[Condition], depth: int, is_or: bool) -> _Wire:
        start = self._width
        wires = [self._wire(part, depth) for part in parts]
        end = self._fresh_place()
        height = 1 + max(wire.height for wire in wires)
        gates = self._plans[depth].gates[height]
        gates.inputs += [wire.place for wire in wires]
        gates.true_when_set += [wire.place for wire in wires if wire.negated == is_or]
        gates.starts.append(start)
        gates.ends.append(end)
        return _Wire(end, is_or, height)
