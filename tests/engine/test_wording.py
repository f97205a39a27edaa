"""The words of an explanation."""

from random import Random

from policyengine import Policy, Statement
from policyengine.engine.explanation import Explanation
from policyengine.model.elements import Broad
from tests import generators
from tests.generators import with_rules


def test_the_datum_that_a_harm_turns_on_is_not_cut_off(engine):
    data = ["address", "cookie", "email", "name", "online_handle", "password", "phone"]
    told = str(engine.decide(Policy([Statement.of(data, ["admin"], ["ours"], 30)])).explanation)
    assert "from password or key, postal address" in told


def test_what_a_list_says_is_not_told_as_declared(engine):
    statement = Statement.of(["crash_data"], ["admin"], ["ours"], 30)
    assert "from what is listed of it" in str(engine.decide(Policy([statement], origin="listed")).explanation)


def test_what_to_decline_is_told_by_its_name_if_it_is_named_anywhere(engine):
    """Terms are kept in sets, whose order must not choose between two ways to say one thing."""
    for number in range(12):
        broad = Broad(f"whereabouts {number}", ("precise_location",))
        statements = [Statement.of([said], "current", "ours", 3000, "opt-in") for said in (broad, "precise_location")]
        limited = with_rules(engine, "otherwise limit").decide(Policy(statements))
        assert limited.explanation.advice == "Decline collecting precise location."


def test_the_text_is_the_same_whether_or_not_every_cause_was_worked_out(engine):
    random = Random(0)
    most = 0
    for policy in (generators.policy(random) for _ in range(40)):
        told = engine.decide(policy).explanation
        brief = str(told), told.first_actions(2), told.action_costs()
        assert brief == (str(Explanation(**told.parts())), told.actions[:2], [risk.cost for risk in told.actions])
        most = max(most, len(told.actions))
    assert most > 5
