"""What more data would add, if it were put to every use that the policy declares."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from policyengine.consequences.catalogue import Clause
from policyengine.consequences.derivation import Derivation
from policyengine.engine.additions import Additions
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
        self._catalogue = derivation.catalogue
        self._additions = derivation.kept(Additions)
        self._weights = case.weights
        self._before = case.weights.probabilities(clauses)
        self._inputs = derivation.inputs.of(case.statements + case.weights.held)
        collecting = [statement for statement in case.statements if statement.data]
        self._uses = union(map(derivation.inputs.of_uses, collecting)) if collecting else derivation.inputs.everything
        self._left_out = {LINKED, *had, *derivation.catalogue.only_inferred}
        self._added = self._additions.of(self._additions.actions, self._weights, self._before, self._inputs, self._uses)

    def critical(self) -> Mapping[str, tuple[str, ...]]:
        """The costliest unit first, and its worst action first."""
        by_unit: dict[str, dict[str, float]] = defaultdict(dict)
        for action, addition in self._added.items():
            for unit, cost in addition.costs.items():
                by_unit[unit][action] = cost
        ranked = sorted([(-sum(by_unit[unit].values()), unit) for unit in by_unit.keys() - self._left_out])
        return FrozenMap({unit: _worst_first(by_unit[unit]) for _, unit in ranked})

    def completing(self) -> tuple[Completion, ...]:
        """Only what the unit could not bring about by itself, even by a leak: that would merely restate the unit."""
        begun = [action for action, addition in self._added.items() if addition.is_begun]
        alone = self._additions.of(begun, self._weights, self._before, inputs=0, uses=self._uses)
        found = [
            (cost, unit, action)
            for action in begun
            for unit, cost in self._added[action].costs.items()
            if cost >= _WORTH_A_WARNING and unit not in self._left_out and unit not in alone[action].costs
        ]
        worst: dict[str, Completion] = {}
        # Among equals, the vocabulary lists the more usual unit first.
        usual = list(self._catalogue.vocabulary.terms["data"]).index
        for _, unit, action in sorted(found, key=lambda entry: (-entry[0], usual(entry[1]))):
            if len(worst) < _MOST_COMPLETIONS and all(unit != other.unit for other in worst.values()):
                worst.setdefault(action, Completion(unit, action, self._catalogue.actions[action].short))
        return tuple(worst.values())


def _worst_first(costs: dict[str, float]) -> tuple[str, ...]:
    return tuple(costs if len(costs) == 1 else sorted(costs, key=costs.__getitem__, reverse=True))
