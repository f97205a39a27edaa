"""The headline answers, and what the reason says of choices."""

import pytest

from policyengine import Engine
from policyengine.engine.overview import overview
from policyengine.engine.wording import CHOICES_IN_DOUBT, NO_CHOICE_FOUND
from tests.formats.prose.texts import OPENING, policy_in

ADS = "We share your browsing history and email address with advertisers.\n\n"


def answers(text):
    return overview(policy_in(OPENING + text))


def answer_to(question, text):
    return next(answer for answer in answers(text) if answer.question == question)


@pytest.mark.parametrize(
    "offer",
    [
        "You can change your advertising settings at any time.",
        "You can exercise your right to opt out of ads in the app's settings.",
        "To opt out, visit the Digital Advertising Alliance.",
    ],
)
def test_a_setting_for_everyone_makes_ads_optional(offer):
    assert answer_to("Used for ads?", ADS + offer).answer.startswith("Yes, unless you opt out")
    assert answer_to("Opt out where?", ADS + offer).quotes == (offer,)


def test_a_way_out_that_does_not_count_is_not_left_to_contradict_the_verdict():
    text = ADS + "California residents can opt out of targeted advertising in their settings."
    assert any("so the verdict does not rely on it" in answer.answer for answer in answers(text))
    assert Engine.load().decide(policy_in(OPENING + text)).explanation.reason.endswith(CHOICES_IN_DOUBT)


def test_a_rule_on_choices_says_that_none_was_found():
    explanation = Engine.load().decide(policy_in(OPENING + "We sell your medical records.")).explanation
    assert explanation.decided_by == "rule"
    assert explanation.reason.endswith(NO_CHOICE_FOUND)


def test_the_offer_that_tells_how_comes_first():
    how = "You can opt out of marketing in your account settings."
    assert answer_to("Opt out where?", f"You may opt out of marketing.\n\n{how}").quotes == (how,)


def test_the_link_is_the_one_that_opts_out():
    text = (
        "You can opt out of ads in the footer of [our site](https://a.example) or at [this page](https://a.example/x)."
    )
    assert answer_to("Opt out where?", text).link == "https://a.example/x"


def test_an_offer_that_ends_in_a_colon_has_its_steps():
    [quote] = answer_to(
        "Opt out where?", "You can opt out of advertising by:\n\n- opening the app\n- choosing No ads"
    ).quotes
    assert quote == "You can opt out of advertising by: … opening the app … choosing No ads"


@pytest.mark.parametrize(
    "sentence",
    [
        "We may retain information as permitted by law.",
        "We keep your data for the duration of your use of the shop.",
        "We do not automatically delete your drawings when your account is closed.",
        "We will not retain your data longer than its purpose demands.",
        "Uploaded data is retained only for the period of the job.",
    ],
)
def test_a_sentence_on_keeping_needs_no_figure(sentence):
    assert answer_to("Kept how long?", sentence).quotes == (sentence,)


@pytest.mark.parametrize(
    "text",
    [
        "Right to opt out of sales: In some cases we may sell your personal data.",
        "You have the right to:\n\n- Opt out. We sell personal data to advertisers.",
        "We use cookies for ads. This activity may be considered “selling” personal data.",
    ],
)
def test_an_admission_of_sale_is_found(text):
    assert answer_to("Sold?", text).answer.startswith("Yes:")


def test_a_denial_among_rights_is_shown():
    denial = "We do not sell personal data."
    assert answer_to("Sold?", f"You have the right to:\n\n- Opt out. {denial}").quotes == (denial,)


def test_a_sentence_that_denies_and_admits_is_quoted_once():
    text = "We do not sell personal data for money, but our sharing of personal data may be considered a sale."
    assert [answer.quotes for answer in answers(text)].count((text,)) == 1


def test_a_denial_of_some_ads_stands_beside_the_yes():
    denial = "We do not use your messages for targeted advertising."
    assert ("", "It also says:", (denial,), None) in answers(ADS + denial)


def test_the_ads_that_are_tailored_are_no_data():
    assert "ads that" not in answer_to("Used for ads?", "We use your age to personalize the ads you see.").answer


@pytest.mark.parametrize(
    "sentence",
    [
        "If you opt out, we will not use your data for targeted ads.",
        "We do not control how others use your data for targeted ads.",
        "Some people do not want their data collected over time and across sites.",
    ],
)
def test_a_not_that_promises_nothing_does_not_stand_beside_the_yes(sentence):
    assert "It also says:" not in [answer.answer for answer in answers(ADS + sentence)]


@pytest.mark.parametrize(
    "text",
    [
        "We do not sell personal data, nor do we knowingly sell that of children.",
        "We do not sell or share personal data except in these cases:\n\n- to comply with the law",
    ],
)
def test_a_denial_of_sale_is_found(text):
    assert answer_to("Sold?", text).answer.startswith("No sign")


def test_consent_as_one_legal_basis_leaves_a_sale_unclear():
    text = "We do not sell your personal data except where we have a lawful basis, such as with your consent."
    assert answer_to("Sold?", text).answer.startswith("It is not clear")


def test_a_sentence_on_other_goods_promises_nothing():
    text = "There is no guarantee that our flats will be leased, whatever information we give."
    assert "selling" in answer_to("Left unsaid", text).answer


def test_tracking_alone_is_not_called_ads():
    text = "Third parties collect your browsing history over time and across other sites."
    assert answer_to("Used for ads?", text).answer.startswith("No use for ads was found, but you are tracked:")
    wider = "We share your browsing history for cross-context behavioral advertising."
    assert answer_to("Used for ads?", wider).answer.startswith("Yes")


def test_targeted_offers_are_ads():
    assert answer_to("Used for ads?", "We use your age for targeted offers.").answer.startswith("Yes")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Used for ads?", "We give anonymous information to other companies for advertising."),
        ("Kept how long?", "Your information is retained under the retention laws of our state."),
        ("Opt out where?", "You may ask us to stop using your details for marketing."),
    ],
)
def test_a_sentence_that_makes_no_statement_is_still_quoted(question, text):
    assert answer_to(question, text).quotes == (text,)


def test_to_owe_no_opt_out_is_to_offer_none():
    text = "We are not obliged to post a notice of your right to opt out of a sale."
    assert "opting out" in answer_to("Left unsaid", text).answer


def test_the_rule_for_users_is_quoted_before_that_for_applicants():
    rule = "We keep your personal data as long as we need it."
    text = f"We keep the personal data of job applicants as long as necessary.\n\n{rule}"
    assert answer_to("Kept how long?", text).quotes == (rule,)


def test_partners_in_joint_marketing_are_no_advertising_companies():
    text = "We share your email address with our joint marketing partners."
    assert answer_to("Shared with?", text).answer == "Business partners."
