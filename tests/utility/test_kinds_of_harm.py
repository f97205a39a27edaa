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


def lowered(*answers):
    utilities = PRIOR.given(answers).utilities
    return {action for action in HARMS if utilities[action] > PRIOR.utilities[action] + 1e-9}


def test_every_default_harm_has_a_kind():
    assert all(map(kind_of_harm, HARMS))
    assert kind_of_harm("an_action_of_my_own") is None


@pytest.mark.parametrize("seed", range(40))
def test_not_minding_two_things_lowers_no_loss_of_another_kind_whatever_else_is_minded(seed):
    random = Random(seed)
    first, second, *others = random.sample(HARMS, random.randint(2, 6))
    fallen = lowered(not_minding(first), not_minding(second), *map(minding, others))
    assert {first, second} <= fallen
    assert set(map(kind_of_harm, fallen)) == {kind_of_harm(first), kind_of_harm(second)}


def test_many_answers_about_one_kind_stay_within_it():
    mail = ["spam", "marketing_email", "junk_mail", "telemarketing"]
    assert lowered(*map(not_minding, mail)) == {*mail, "sales_visit"}


def test_not_minding_three_kinds_lowers_every_loss():
    assert lowered(*map(not_minding, ["spam", "profiling", "data_brokerage"])) == set(HARMS)


def test_minding_one_thing_raises_losses_of_other_kinds():
    assert PRIOR.given([minding("spam")]).utilities["card_fraud"] < PRIOR.utilities["card_fraud"]
