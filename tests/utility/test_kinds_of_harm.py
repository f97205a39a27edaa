from random import Random

import pytest

from policyengine import Engine
from policyengine.utility.answers import Answer
from policyengine.utility.defaults import kind_of_harm

PRIOR = Engine.load().prior
HARMS = [action for action, utility in PRIOR.utilities.items() if utility < 1]


def not_minding(action):
    return Answer(action, 0, "certain", loss=(1 - PRIOR.utilities[action]) / 5)


def minding(action):
    return Answer(action, 0, "gamble", loss=(1 - PRIOR.utilities[action]) * 2)


def lowered(answers, after=()):
    before, now = PRIOR.given(after).utilities, PRIOR.given([*answers, *after]).utilities
    return {action for action in HARMS if now[action] > before[action] + 1e-9}


def test_every_default_harm_has_a_kind():
    assert all(map(kind_of_harm, HARMS))
    assert kind_of_harm("an_action_of_my_own") is None


@pytest.mark.parametrize("seed", range(40))
def test_not_minding_two_things_lowers_no_other_loss_whatever_else_is_minded(seed):
    random = Random(seed)
    first, second, *others = random.sample(HARMS, random.randint(2, 6))
    assert lowered([not_minding(first), not_minding(second)], after=list(map(minding, others))) == {first, second}


def test_many_answers_about_one_kind_lower_no_other_loss():
    mail = {"spam", "marketing_email", "junk_mail", "telemarketing"}
    assert lowered(map(not_minding, mail), after=[minding("stalking")]) == mail


def test_not_minding_three_kinds_lowers_every_loss():
    assert lowered(map(not_minding, ["spam", "profiling", "data_brokerage"])) == set(HARMS)


def test_to_decline_a_sum_above_the_usual_loss_is_not_to_be_easy_going():
    dear = minding("identity_theft")._replace(pick="certain")
    assert lowered([not_minding("spam"), not_minding("profiling"), dear]) == {"spam", "profiling", "identity_theft"}


def test_minding_one_thing_raises_losses_of_other_kinds():
    assert PRIOR.given([minding("spam")]).utilities["card_fraud"] < PRIOR.utilities["card_fraud"]
