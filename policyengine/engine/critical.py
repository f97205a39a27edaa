"""What more data would add, if it were put to every use that the policy declares."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from policyengine.consequences.catalogue import Clause
from policyengine.consequences.derivation import Derivation
from policyengine.engine.arbiter import Case
from policyengine.engine.parts import Completion
from policyengine.model.vocabulary import LINKED
from policyengine.support.bits import union
from policyengine.support.frozen import FrozenMap

_MOST_COMPLETIONS = 2
_WORTH_A_WARNING = 0.1


class Gains:
    """The units that a service does not have yet."""

    def __init__(self, derivation: Derivation, case: Case, clauses: Iterable[Clause], had: Collection[str]) -> None:
        self._derivation = derivation
        self._weights = case.weights
        self._before = case.weights.probabilities(clauses)
        self._inputs = derivation.inputs.of(case.statements + case.weights.held)
        collecting = [statement for statement in case.statements if statement.data]
        self._uses = union(map(derivation.inputs.of_uses, collecting)) if collecting else derivation.inputs.everything
        self._left_out = {LINKED, *had, *derivation.catalogue.only_inferred}

    @cached_property
    def _likelier(self) -> dict[int, float]:
        """The probability of each clause that would make its action more probable, by the clause's number."""
        chances = map(self._weights.probability, clauses := self._derivation.catalogue.clauses)
        before = self._before.get
        return {number: chance for number, chance in enumerate(chances) if chance > before(clauses[number].action, 0)}

    def _reached(self, inputs: int, numbers: Iterable[int]) -> dict[str, dict[str, float]]:
        """For each unit, how probable it makes each action through these clauses, once added to the inputs."""
        clauses = self._derivation.catalogue.clauses
        reached: dict[str, dict[str, float]] = defaultdict(dict)
        for number, units in self._derivation.completed(inputs, self._uses, numbers).items():
            action, probability = clauses[number].action, self._likelier[number]
            for unit in units:
                if probability > (actions := reached[unit]).get(action, 0):
                    actions[action] = probability
        return reached

    @cached_property
    def _together(self) -> dict[str, dict[str, float]]:
        return self._reached(self._inputs, self._likelier)

    @cached_property
    def _added(self) -> dict[str, dict[str, float]]:
        """For each unit, the cost that it adds to each action that it makes more probable."""
        before, utilities = self._before.get, self._weights.utilities
        return {
            unit: {action: (chance - before(action, 0)) * (1 - utilities[action]) for action, chance in actions.items()}
            for unit, actions in sorted(self._together.items())
            if unit not in self._left_out
        }

    def critical(self) -> Mapping[str, tuple[str, ...]]:
        """The costliest unit first, and its worst action first."""
        ranked = sorted(self._added.items(), key=lambda entry: -sum(entry[1].values()))
        return FrozenMap({unit: tuple(sorted(added, key=added.__getitem__, reverse=True)) for unit, added in ranked})

    def completing(self) -> tuple[Completion, ...]:
        """Only what the unit could not bring about by itself, even by a leak: that would merely restate the unit."""
        catalogue, needs = self._derivation.catalogue, self._derivation.inputs.of_clause
        # Only a clause that has some of its inputs already can gain from them.
        begun = {catalogue.clauses[number].action for number in self._likelier if needs[number] & self._inputs}
        alone = self._reached(0, [number for number in self._likelier if catalogue.clauses[number].action in begun])
        found = [
            (cost, unit, action)
            for unit, added in self._added.items()
            for action, cost in added.items()
            if cost >= _WORTH_A_WARNING and action in begun
            if action not in alone[unit]
        ]
        worst: dict[str, Completion] = {}
        # Among equals, the vocabulary lists the more usual unit first.
        usual = list(catalogue.vocabulary.terms["data"]).index
        for _, unit, action in sorted(found, key=lambda entry: (-entry[0], usual(entry[1]))):
            if len(worst) < _MOST_COMPLETIONS and all(unit != other.unit for other in worst.values()):
                worst.setdefault(action, Completion(unit, action, catalogue.actions[action].short))
        return tuple(worst.values())
