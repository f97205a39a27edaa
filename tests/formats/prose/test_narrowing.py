"""Words nearby that tell who gets the data, and who only gives it."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening

RESTRICTION = " They may not use it for any purpose other than to perform these services."


def recipients(text):
    return {statement.split(" | ")[2] for statement in read_after_opening(text)} - {"ours"}


@pytest.mark.parametrize(
    "text",
    [
        "We share your name with partners." + RESTRICTION,
        "We may disclose your name:\n\n- To our vendors and partners.\n- We give it to firms that host us."
        + RESTRICTION,
        "At times we disclose your personal data to third parties. These cases include:\n\n- to our service providers",
    ],
)
def test_third_parties_that_turn_out_to_be_providers(text):
    assert recipients(text) == {"service_providers"}


@pytest.mark.parametrize(
    "text",
    [
        "We share your name with partners for their own purposes." + RESTRICTION,
        "We share your name with partners. We share your age with vendors." + RESTRICTION,
        "We share your name with partners. Our vendors may use it only to perform their services.",
        "We may disclose your name:\n\n- To our partners.\n- We give it to firms that host us." + RESTRICTION,
        "We share your name with third parties, who may contact you to offer products and services.",
        "We disclose your name, which we get from other sources, to partners.",
    ],
)
def test_third_parties_that_stay_strangers(text):
    assert "other_recipient" in recipients(text)


@pytest.mark.parametrize(
    "text",
    [
        "We use publicly available information.",
        "We receive your name from other sources, such as our affiliates.",
        "This policy describes:\n\n- Personal information we transfer to third parties.",
        "Our reply will give the names and addresses of the third parties with which your data was shared.",
        "After that, our analytics provider will no longer capture your clicks.",
    ],
)
def test_words_that_give_data_to_nobody(text):
    assert recipients(text) == set()


def test_sharing_to_answer_a_request_is_the_users_choice():
    text = "If you ask about an offer, we share your name with that third party to answer your request."
    assert read_after_opening(text)[0].endswith("| opt-in")


def test_an_aside_in_brackets_leaves_the_practice_standing():
    assert recipients("We disclose your name:\n\n- to our affiliates (please see the list below)") == {"same"}


def test_what_the_data_does_not_include_is_not_shared():
    text = "Advertisers collect your page views. Such information does not include your name, address or age."
    assert read_after_opening(text) == ["page_views | advertising | advertisers"]


def test_a_setting_for_ads_does_not_stop_a_referral():
    text = "We share your name with marketing partners.\n\nYou may opt out of interest-based ads by clicking here."
    assert "name | advertising | advertisers" in read_after_opening(text)


def test_what_the_service_selects_is_no_choice_of_the_users():
    text = "We use your age for ads.\n\nTo select which marketing and ads may be of interest to you, we do our best."
    assert read_after_opening(text)[0] == "age | advertising | ours"


@pytest.mark.parametrize(
    "sentence",
    [
        "We will retain your information unless we are asked to delete it.",
        "Personal information is processed for the period necessary for these purposes.",
    ],
)
def test_how_long_it_is_kept_is_quoted(sentence):
    answers = {answer.question: answer.quotes for answer in overview(policy_in(OPENING + sentence))}
    assert answers["Kept how long?"] == (sentence,)


def test_a_consent_dialog_above_the_policy_gives_no_statement():
    dialog = (
        "## Targeting cookies\n\nWe share your page views with advertisers.\n\nAccept all cookies Decline cookies\n\n"
    )
    assert len(policy_in(dialog + OPENING + "It is so.\n\n" * 4).statements) == 1
