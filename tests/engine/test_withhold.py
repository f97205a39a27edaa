"""Each shortcut to what to withhold, against the solver with every rule."""

from random import Random

import pytest

from policyengine.consequences.undoing import sole_cheapest
from policyengine.consequences.withholding import cheapest
from policyengine.engine import withhold
from policyengine.engine.openings import Screen
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.preferences.matching.withholding import may_come_true
from policyengine.utility.scoring import Weights
from tests import generators
from tests.generators import declare, with_rules


def test_the_quick_search_gives_the_solver_s_set(engine):
    random, derivation = Random(0), engine.derivation
    names, answers = list(engine.catalogue.vocabulary.terms["data"]), []
    for _ in range(120):
        policy = declare(*(generators.statement(random, names) for _ in range(random.randint(2, 6))))
        never = frozenset(generators.some(random, list(engine.catalogue.actions), 2, least=0))
        weights = Weights(engine.weights.utilities, random.choice([0, 0.1, 0.5, 2]), never=never)
        held = derivation.inputs.of([Statement.of(generators.some(random, names, 1, least=0), "current", "ours")])
        problem = derivation, derivation.inputs.by_unit(policy.statements), held, weights.barrier, weights.tolerance
        if (quick := sole_cheapest(*problem)) is not None:
            assert quick == cheapest(*problem, understood=True)
            answers.append(quick)
    assert len(answers) > 100 and max(map(len, answers)) > 5


@pytest.mark.parametrize("seed", range(12))
def test_withholding_makes_no_other_rule_true_than_those_that_may_come_true(engine, seed):
    random = Random(seed)
    engine = with_rules(engine, generators.any_rules(random, 60))
    steady = {rule.index for rule in engine.ruleset.rules} - may_come_true(engine.matcher)

    def true(policy):
        return {rule.index for rule in engine.matcher.true_rules(engine.evidence(policy))} & steady

    assert steady
    for policy in (generators.policy(random) for _ in range(25)):
        units = list(engine.decide(policy).units)
        for withheld in (units, *(generators.some(random, units, 4, least=0) for _ in range(4))):
            assert true(policy.without(withheld)) <= true(policy)


@pytest.mark.parametrize("seed", range(10))
def test_showing_the_solver_few_rules_at_a_time_loses_nothing(engine, monkeypatch, seed):
    random = Random(seed)
    rules = generators.any_rules(random, 10)
    policies = [generators.policy(random) for _ in range(8)]

    def outcomes(at_first):
        monkeypatch.setattr(withhold, "RULES_AT_FIRST", at_first)
        monkeypatch.setattr(withhold._Search, "_by_openings", lambda search: None)
        decide = with_rules(engine, rules).decide
        sets = [(policy, decide(policy).withhold) for policy in policies]
        return [(len(units), decide(policy.without(units)).cost) for policy, units in sets]

    assert outcomes(1) == outcomes(10)


def _under_rules(engine, seed):
    """A way to decide the same policies afresh, under random rules."""
    random = Random(seed)
    rules = generators.any_rules(random, random.choice([2, 5, 12]))
    policies = [generators.policy(random) for _ in range(8)]
    return lambda: list(map(with_rules(engine, rules).decide, policies))


@pytest.mark.parametrize("seed", range(20))
def test_the_openings_give_as_good_a_set_as_the_solver(engine, monkeypatch, seed):
    decisions = _under_rules(engine, seed)

    def outcomes():
        left = [(it.withhold, it.case.policy.without(it.withhold)) for it in decisions()]
        return [(len(units), engine.decide(policy).cost) for units, policy in left]

    quick = outcomes()
    monkeypatch.setattr(withhold._Search, "_by_openings", lambda search: None)
    assert quick == outcomes()


@pytest.mark.parametrize("seed", range(20))
def test_the_screen_changes_no_advice(engine, monkeypatch, seed):
    decisions = _under_rules(engine, seed)
    screened = [(it.change, it.advice) for it in decisions()]
    monkeypatch.setattr(Screen, "rules_out", lambda screen, struck: False)
    assert screened == [(it.change, it.advice) for it in decisions()]


def test_rules_about_single_units_need_no_solver(engine, monkeypatch):
    monkeypatch.delattr(withhold, "cheapest")
    rules = """
        block if some statement (data in [age, city] and recipient in [public])
        accept if every statement (no data in [interests] unless optional)
        otherwise block
    """
    policy = Policy(
        [
            Statement.of(["age", "city", "crash_data"], "current", "public"),
            Statement.of(["interests", "page_views"], "current", "ours"),
        ]
    )
    assert with_rules(engine, rules).decide(policy).withhold == ("age", "city", "interests")


@pytest.mark.parametrize("by_solver", [False, True])
def test_a_rule_about_linked_data_is_met_by_withholding_that_data(engine, monkeypatch, by_solver):
    if by_solver:
        monkeypatch.setattr(withhold._Search, "_by_openings", lambda search: None)
    policy = Policy(
        [
            Statement.of(["crash_data"], "current", "ours", "no_retention", linked=True),
            Statement.of(["page_views"], "current", "ours", "no_retention"),
        ]
    )
    decision = with_rules(engine, "block if some statement (data in [linked_to_you])").decide(policy)
    assert (decision.verdict, decision.withhold) == ("block", ("crash_data",))
