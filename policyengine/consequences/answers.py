"""Asks clingo whether some inputs make an atom true, and remembers what it said.

More data never undoes an atom, so each answer also settles all larger, or all smaller, sets of inputs.
After a few hundred policies, a new one seldom needs the solver.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from threading import Lock

from policyengine.consequences.grounding import Grounding
from policyengine.support.bits import positions, union
from policyengine.support.interrupts import interrupts_deferred

_REMEMBERED_ANSWERS = 512
"""For each atom."""


class UnsettledError(Exception):
    """Only the solver can tell."""


class Atom:
    """What the solver has said of one atom, by the few inputs that the atom depends on."""

    __slots__ = ("_enough", "_too_few", "last_enough", "literal", "number", "recall", "relevant")

    def __init__(self, number: int, literal: int, relevant: int) -> None:
        self.number = number
        self.literal = literal
        self.relevant = relevant
        self.recall = lru_cache(maxsize=_REMEMBERED_ANSWERS)(self._deduce)
        """Whether some of the relevant inputs make it true. Raises `UnsettledError` if that is not known yet."""
        self.last_enough = 0
        self._enough: list[int] = []
        self._too_few = [0]

    def _deduce(self, inputs: int) -> bool:
        for enough in self._enough:
            if enough & inputs == enough:
                return True
        for too_few in self._too_few:
            if too_few & inputs == inputs:
                return False
        raise UnsettledError

    def learn(self, inputs: int, is_true: bool) -> None:
        if is_true:
            kept = [enough for enough in self._enough if enough & inputs != inputs]
            self._enough = [inputs, *kept[:_REMEMBERED_ANSWERS]]
            self.last_enough = inputs
        else:
            kept = [too_few for too_few in self._too_few if too_few & inputs != too_few]
            self._too_few = [inputs, *kept[:_REMEMBERED_ANSWERS]]


class Answers:
    """A grounded program, solved with its `given` inputs as assumptions. Threads may share it."""

    def __init__(self, grounding: Grounding) -> None:
        self._control = grounding.control
        self.literals = grounding.literals
        self._given = self.literals["given"]
        self._lock = Lock()

    def is_true(self, atom: Atom, inputs: int) -> bool:
        try:
            return atom.recall(inputs & atom.relevant)
        except UnsettledError:
            return bool(self._solve([atom], inputs))

    def true_among(self, atoms: Iterable[Atom], inputs: int) -> list[int]:
        """The numbers of those that these inputs make true, in order. It takes at most one solve."""
        true, unsettled = [], []
        for atom in atoms:
            try:
                # Most atoms depend on one input, and a comparison is quicker than a look-up.
                if (given := inputs & atom.relevant) and (given == atom.last_enough or atom.recall(given)):
                    true.append(atom.number)
            except UnsettledError:
                unsettled.append(atom)
        return sorted(true + self._solve(unsettled, inputs)) if unsettled else true

    def _solve(self, atoms: Sequence[Atom], inputs: int) -> list[int]:
        given, relevant = self._given, union([atom.relevant for atom in atoms])
        assumptions = [given[at] for at in positions(relevant & inputs)]
        assumptions += [-given[at] for at in positions(relevant & ~inputs)]
        true = []
        with self._lock, interrupts_deferred(), self._control.solve(assumptions, yield_=True) as models:
            model = next(iter(models))
            for atom in atoms:
                is_true = model.is_true(atom.literal)
                atom.learn(inputs & atom.relevant, is_true)
                if is_true:
                    true.append(atom.number)
        return true
