"""What one more unit would add, against the definition: add it, and derive again."""

from random import Random

import pytest

from policyengine import Engine, Policy, Statement
from policyengine.consequences.derivation import Derivation
from policyengine.model.vocabulary import LINKED
from policyengine.support.bits import union
from tests import generators
from tests.generators import declare


def test_critical_and_completing_units_agree_with_adding_each_in_turn(engine):
    # Its own engine has remembered nothing, so it meets both the solver and its own recall.
    engine, plain = Engine(engine.ruleset, engine.catalogue, engine.weights), Derivation(engine.catalogue)
    random, weights = Random(0), engine.weights
    names, completions = generators.UNITS + generators.PREMISES, 0

    def chances(inputs):
        return weights.probabilities(plain.clauses(inputs))

    for _ in range(40):
        policy = declare(*(generators.statement(random, names) for _ in range(random.randint(1, 3))))
        decision, given = engine.decide(policy), plain.inputs.of(policy.statements)
        uses = union(map(plain.inputs.of_uses, policy.statements))
        before, expected = chances(given), {}
        for unit in plain.inputs.of_unit.keys() - {LINKED, *decision.units, *engine.catalogue.only_inferred}:
            after = chances(given | plain.inputs.of_unit[unit] & uses)
            if likelier := {action for action, chance in after.items() if chance > before.get(action, 0)}:
                expected[unit] = likelier
        assert {unit: set(actions) for unit, actions in decision.critical.items()} == expected
        for unit, action, _ in decision.completing:
            added = plain.inputs.of_unit[unit] & uses
            assert chances(given | added)[action] > before.get(action, 0) and action not in chances(added)
            completions += 1
    assert completions > 10


def test_a_datum_is_not_said_to_risk_a_record_of_itself(engine):
    decision = engine.decide(Policy([Statement.of(["device_id"], ["pseudo_advertising"], ["ours"], "1 year")]))
    assert "location_tracking" in decision.critical["destinations"]
    assert "location_tracking" not in [found.action for found in decision.completing]


@pytest.mark.parametrize(
    ("retention", "is_sure"),
    [("business_practices", False), ("legal_requirement", False), ("5 years", True), ("indefinitely", True)],
)
def test_a_long_stay_is_sure_only_if_it_is_declared(engine, retention, is_sure):
    decision = engine.decide(Policy([Statement.of(["email"], ["current"], ["ours"], retention)]))
    [listing] = [risk for risk in decision.actions if risk.name == "customer_listing"]
    assert listing.sure == is_sure
    assert ("up to 90% likely" in str(decision.explanation)) != is_sure
