"""Advice on a policy in prose names changes that a service could make."""

from policyengine import Engine
from tests.formats.prose.texts import OPENING, policy_in

COLLECTS = "We collect your name, email address, phone number, IP address, search history and purchase history.\n\n"


def test_it_is_not_told_to_collect_nothing():
    uses = ["advertisers for advertising", "data brokers", "business partners for marketing", "social networks"]
    text = "\n\n".join(f"We share your personal information with {use}." for use in uses)
    told = Engine.load().decide(policy_in(OPENING + COLLECTS + text))
    assert told.verdict == "block"
    assert "personal information" not in [item.words for item in told.change]


def test_it_is_not_told_to_refuse_a_court(write):
    engine = Engine.load(write("mine.rules", "block if some statement (recipient in [authorities])"))
    told = engine.decide(policy_in(OPENING + "We disclose your name to law enforcement to comply with the law."))
    assert [item.words for item in told.change] == ["name"]
