"""A way to refuse counts only for the practices that it reaches."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening

ADS = "We share your email address with advertisers for targeted advertising.\n\n"
FILLER = "The weather is mild today. " * 8 + "\n\n"
GOOGLE = "You can opt out of personalized ads in Google's settings."
UNSUBSCRIBE = "\n\nClick the unsubscribe link in any email to stop our emails."


@pytest.mark.parametrize(
    "offer",
    [
        FILLER + GOOGLE,
        "You can opt out of Google Analytics under Ads Settings.",
        "You can opt out of certain ads in the app.",
        "Depending on where you live, you have more say. This may include rights to:\n\n- Opt out of targeted advertising",
    ],
)
def test_an_offer_that_may_leave_the_ads_going_is_no_choice(offer):
    assert read_after_opening(ADS + offer)[0] == "email | advertising | advertisers"


@pytest.mark.parametrize(
    "text",
    [
        ADS + GOOGLE,
        ADS.replace("advertisers", "advertisers such as Google") + FILLER + GOOGLE,
        ADS + FILLER + "You can opt out of ads from Google and others at the Network Advertising Initiative.",
        ADS + "You can opt out of some or all of these ads in the app.",
        ADS + "We offer settings that control whether we show you personalized ads.",
    ],
)
def test_an_offer_that_reaches_the_ads_is_a_choice(text):
    assert read_after_opening(text)[0] == "email | advertising | advertisers | opt-out"


def test_ads_that_go_on_after_opting_out_cannot_be_refused():
    offer = "You can opt out of targeted ads in the app.\n\n"
    assert "email | advertising | ours" in read_after_opening(offer + "We may still use your email address for ads.")
    untailored = read_after_opening(offer + "We may still use your IP address to show ads, but they are not tailored.")
    assert "ip_address | contextual_advertising | ours" in untailored


@pytest.mark.parametrize(
    ("practice", "statement"),
    [
        (
            "We give your email address to vendors for marketing.",
            "email | marketing_messages | service_providers | opt-out",
        ),
        ("We give your IP address to vendors for marketing.", "ip_address | marketing_messages | service_providers"),
        ("We use cookies to show you marketing.", "cookie | advertising | ours"),
    ],
)
def test_unsubscribing_stops_mail_and_nothing_else(practice, statement):
    assert read_after_opening(practice + UNSUBSCRIBE)[0] == statement


def test_a_way_out_of_other_companies_mail_is_a_choice_of_its_own():
    own = "We use your phone number for marketing.\n\n"
    theirs = "We share your email address with third parties for their marketing.\n\n"
    offer = "To opt out of having us share your data with third parties for their marketing, you can write to us."
    assert read_after_opening(own + theirs + offer)[:2] == [
        "phone | marketing_messages | ours",
        "email | marketing_messages | other_recipient | opt-out",
    ]
    answers = overview(policy_in(OPENING + own + UNSUBSCRIBE + "\n\n" + offer))
    assert len([answer for answer in answers if answer.question == "Opt out where?"]) == 2


def test_consent_in_brackets_is_for_its_own_item_only():
    [statement] = read_after_opening("We collect your photos (if you allow it) and your IP address.")
    assert "ip_address" in statement
    assert "opt-in" not in statement


def test_consent_as_one_exception_of_several_leaves_the_others():
    text = (
        "We do not share your email address with third parties unless (a) it is necessary for your order; "
        "(b) it is permitted by law; or (c) you have given us your consent."
    )
    assert read_after_opening(text) == [
        "email | ~ | other_recipient | opt-in",
        "email | ~ | service_providers",
        "email | ~ | those_concerned_with_safety_or_the_law",
    ]


def test_being_able_to_stop_a_use_is_a_choice():
    text = "We use your email address for marketing. A guest may stop that use by writing to us."
    assert read_after_opening(text) == ["email | marketing_messages | ours | opt-out"]
