"""What one more unit would add to the cost of each action. An action depends on few inputs, so answers recur."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from policyengine.consequences.answers import UnsettledError
from policyengine.consequences.derivation import Derivation
from policyengine.support.bits import union
from policyengine.utility.scoring import Weights

_REMEMBERED_ADDITIONS = 8192


class Addition(NamedTuple):
    """About one action."""

    costs: Mapping[str, float]
    """For each unit that would make it more probable, the cost that this adds."""
    is_begun: bool
    """A clause that would do so has some of its inputs already."""


class Additions:
    """Those of one catalogue. Threads may share it."""

    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        self.actions: dict[str, list[int]] = defaultdict(list)
        """The numbers of each action's clauses."""
        for number, clause in enumerate(derivation.catalogue.clauses):
            self.actions[clause.action].append(number)
        needs = derivation.inputs.of_clause
        self._relevant = {action: union(needs[it] for it in numbers) for action, numbers in self.actions.items()}
        self._recall = lru_cache(_REMEMBERED_ADDITIONS)(partial(self._addition, derivation.recall_completing))

    def of(
        self, actions: Iterable[str], weights: Weights, before: Mapping[str, float], inputs: int, uses: int
    ) -> dict[str, Addition]:
        """For a unit that is added to some inputs, under some uses. `before` has the probabilities to exceed."""
        found = {}
        for action in actions:
            relevant, probability = self._relevant[action], before.get(action, 0)
            try:
                found[action] = self._recall(action, weights, probability, inputs & relevant, uses & relevant)
            except UnsettledError:
                # Given all of the inputs, the solver answers for the other actions too.
                found[action] = self._addition(self._derivation.completing, action, weights, probability, inputs, uses)
        return found

    def _addition(
        self,
        completing: Callable[[int, int, int], Iterable[str]],
        action: str,
        weights: Weights,
        before: float,
        inputs: int,
        uses: int,
    ) -> Addition:
        clauses, needs = self._derivation.catalogue.clauses, self._derivation.inputs.of_clause
        reached: dict[str, float] = {}
        is_begun = False
        for number in self.actions[action]:
            if (probability := weights.probability(clauses[number])) > before:
                is_begun = is_begun or bool(needs[number] & inputs)
                for unit in completing(number, inputs, uses):
                    if probability > reached.get(unit, 0):
                        reached[unit] = probability
        loss = 1 - weights.utilities[action]
        return Addition({unit: (probability - before) * loss for unit, probability in reached.items()}, is_begun)
