"""How far an exception, a consent or a disclaimer reaches, and words that only look like a practice."""

import pytest

from tests.formats.prose.texts import OPENING, policy_in, read_after_opening, spelt

COURTS = "personal_information | legal_actions | authorities"
ERRANDS = "personal_information | current | service_providers"
SHARED_FOR_ADS = "email | advertising | advertisers"


@pytest.mark.parametrize(
    "text",
    [
        "We never disclose your personal data, except to fulfil your order or as required by law.",
        "We never disclose your personal data. Unless it is needed to fulfil your order or is required by law.",
        "- We will not disclose your personal data unless needed for:\n- Fulfilling your order\n- A court order",
        "- We do not share your personal data, unless:\n- it is needed to fulfil your order;\n- the law requires it.",
        "- We do not share your personal data, unless:\n\nit is needed to fulfil your order;\n\nthe law requires it.",
    ],
)
def test_each_exception_to_a_denial_is_sharing(text):
    assert sorted(read_after_opening(text)) == [ERRANDS, COURTS]


@pytest.mark.parametrize(
    ("text", "recipient"),
    [
        ("We disclose your email address to our subsidiaries and others for any lawful purpose.", "other_recipient"),
        ("We use and may disclose your data to others to:\n\n- let advertisers show you ads", "advertisers"),
        ("We may provide your email address to the authorized distributors in your area.", "other_recipient"),
        ("We disclose your name to the police and to consumer reporting agencies.", "other_recipient"),
    ],
)
def test_an_outside_recipient_is_kept(text, recipient):
    assert any(line.endswith(recipient) for line in read_after_opening(text))


def test_a_credit_bureau_that_checks_for_fraud_is_no_stranger():
    [line] = read_after_opening("We disclose your name to credit bureaus to prevent fraud.")
    assert line == "name | security | those_concerned_with_safety_or_the_law"


def test_the_banks_form_names_courts_and_credit_bureaus():
    row = "For our everyday business purposes, such as to answer a court or report to credit bureaus Yes No"
    found = read_after_opening(f"Reasons we can share your personal information\n\n{row}")
    assert {line.split(" | ")[2] for line in found} == {"service_providers", "authorities", "other_recipient"}


@pytest.mark.parametrize(
    "text",
    [
        "We collect your job title if you make it publicly available, as on your publicly available profile.",
        "We may learn information about you that you make publicly available on a social network.",
        "Any information you share with third parties may be copied, and is not our responsibility.",
        "Nothing in this notice is meant to limit your objections to a third party's demand to disclose your data.",
        "We keep your personal data as set out in our contracts with partners, unless the law requires more.",
        "We use your personal data to provide support to you and other users.",
    ],
)
def test_what_the_service_does_not_pass_on(text):
    assert all(line.split(" | ")[2] == "ours" for line in read_after_opening(text))


@pytest.mark.parametrize(
    "text",
    [
        "We collect the data you share with us and share your email address with advertisers.",
        "We share your email address, which you make publicly available, with advertisers.",
        "Your email address, which you share with the app, is sent to advertisers.",
    ],
)
def test_the_services_own_sharing_stands_beside_the_users(text):
    assert SHARED_FOR_ADS in read_after_opening(text)


@pytest.mark.parametrize(
    "text",
    [
        "We share personal data with the kinds of third parties set out in part 4.\n\nWe disclose your age to courts.",
        "We must report accidents to the authorities. In such cases, your age is shared.",
    ],
)
def test_a_recipient_that_is_named_elsewhere_is_no_stranger(text):
    assert read_after_opening(text) == ["age | legal_actions | authorities"]


@pytest.mark.parametrize(
    ("text", "stray"),
    [
        ("We disclose your data to courts to defend our property, health or safety.", "medical"),
        ("We process your data where that is not outweighed by your rights and interests.", "interests"),
        ("Use our office address: 12 Mill Lane, Dover.", "address"),
        ("We store your data in places whose laws differ from those of your country.", "region"),
        ("We may disclose your personal data to defend other users' rights.", "what_you_post"),
        ("## What we collect\n\nThis page has the following topics:\n\n- Contact details", "contact_details"),
        ("We use your name to personalize the site (with your consent, where required by law).", "legal_actions"),
    ],
)
def test_stray_words(text, stray):
    assert stray not in " ".join(read_after_opening(text))


@pytest.mark.parametrize(
    "text",
    [
        "In Europe, we share your email address with advertisers only with your consent.",
        "If you live in the EEA, we share your email address with advertisers if you agree.",
        "## European users\n\nWith your consent, we share your email address with advertisers for advertising.",
    ],
)
def test_consent_in_europe_is_not_everyones(text):
    assert read_after_opening(text) == [SHARED_FOR_ADS]


def test_consent_for_partners_in_europe_is_everyones():
    text = "With your consent, we share your email address with advertisers in the EU."
    assert read_after_opening(text) == [f"{SHARED_FOR_ADS} | opt-in"]


def test_a_flat_list_of_exceptions_ends_at_a_whole_sentence():
    text = "- We do not share your personal data, except:\n- With the police.\n- We log your age."
    assert read_after_opening(text) == [COURTS, "age | ~ | ours"]


def test_what_others_get_unless_you_object():
    text = "We do not sell your data. Unless you object, advertisers receive your email address."
    assert read_after_opening(text) == [f"{SHARED_FOR_ADS} | opt-out"]


def test_a_promise_to_europeans_admits_no_sale():
    assert not read_after_opening("We do not sell the personal data of EU residents without their consent.")


def test_consent_to_some_cookies_holds_for_their_paragraph():
    text = (
        "We use cookies to show you ads. Advertising cookies are stored only with your consent. "
        "We use cookies to prevent fraud."
    )
    assert read_after_opening(text) == ["cookie | advertising | ours | opt-in", "cookie | security | ours"]


def test_a_choice_for_that_purpose_holds_throughout():
    text = (
        "We use your age to show ads. You can choose whether to have it used for that purpose in your settings.\n\n"
        "We share your email address with advertisers."
    )
    assert f"{SHARED_FOR_ADS} | opt-out" in read_after_opening(text)


@pytest.mark.parametrize(
    "whom",
    [
        "partners or providers who work for us",
        "our partners, or providers, who work for us",
        "business partners or other providers who work on our behalf",
        "trusted partners, contractors or providers that work for us",
        "our partners, suppliers, consultants or other third-party service providers who work for us",
        "partners and providers working for us",
    ],
)
def test_partners_who_work_for_the_service_are_providers(whom):
    assert read_after_opening(f"We share your email address with {whom}.") == ["email | ~ | service_providers"]


def test_partners_beside_providers_are_not():
    found = read_after_opening("We share your email address with partners, and with providers who work for us.")
    assert "email | ~ | other_recipient" in found


@pytest.mark.parametrize(
    ("heading", "button"),
    [("This website uses cookies", "Powered by Cookiebot"), ("Privacy Preference Center", "Confirm My Choices")],
)
@pytest.mark.parametrize("name", ["policy.md", "policy.txt"])
def test_a_consent_tools_settings_are_not_the_policy(heading, button, name):
    section = f"{heading}\n\nThese cookies collect your precise location.\n\n"
    policy = OPENING.removeprefix("# ")
    panel = f"{section}{button}\n\n"
    for page in (panel + policy, policy + panel):
        assert spelt(policy_in(page, name)) == ["postcode | current | ours"]
    assert "precise_location" in " ".join(spelt(policy_in(policy + section, name)))


LAW = "State law gives residents certain rights, and requires us to give them the facts below.\n\n"
SOLD = "Depending on your plan, we have sold the following categories of your personal information:"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (f"{OPENING}{LAW}1. {SOLD}\n\n   - Geolocation data\n", "policy.md"),
        (f"<h1>Privacy Policy</h1><p>{LAW}</p><p>4. {SOLD}</p><ul><li>Geolocation data</li></ul>", "policy.html"),
        (
            f"<h1>Privacy Policy</h1><h2>What we collect</h2><p>See below.</p><p>4. {SOLD}</p><ul><li>Geolocation data</li></ul>",
            "policy.html",
        ),
    ],
)
def test_a_numbered_paragraph_opens_its_own_list_of_what_is_sold(content, name):
    assert "location | company_revenue | other_recipient" in spelt(policy_in(content, name))


def test_a_list_of_what_is_sold_that_is_not_found_leaves_the_sale_unclear():
    remarks = policy_in(f"{OPENING}{SOLD}\n\n## Changes\n\nThis page may change.").remarks
    assert [(remark.kind, remark.quote) for remark in remarks] == [("unclear", SOLD)]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("We share your data as below:\n\n**Usage data.** We share only aggregate statistics with advertisers.", []),
        ("We also collect aggregated data, such as demographic data.", []),
        (
            "We collect the shows you have watched, ads viewed and search queries.",
            ["advertising_data media_use search_history | ~ | ours"],
        ),
        (
            "We use the data that we collect in order to:\n\n- Comply with federal, state, or local laws",
            ["personal_information | legal_actions | ours"],
        ),
        (
            "We may disclose your email address to enforce our terms.",
            ["email | legal_actions | those_concerned_with_safety_or_the_law"],
        ),
        ("We may disclose your email address to comply with the law.", ["email | legal_actions | authorities"]),
        ("Customers/Shippers Provide requested information.", []),
    ],
)
def test_nothing_is_added_to_what_the_words_say(text, statements):
    assert read_after_opening(text) == statements


def test_sharing_that_may_be_a_sale_keeps_its_recipient_through_the_paragraph():
    text = (
        "We share your email address with our affiliates. They have the same owner. You can read more on our site. "
        "Under some laws, this type of data sharing may be considered a “sale”."
    )
    assert read_after_opening(text)[-1] == "email | company_revenue | same"


def test_a_policys_own_name_for_data_is_not_said_twice():
    text = "Location Data: your GPS location and your city.\n\nWe share Location Data with advertisers."
    shared = policy_in(OPENING + text).statements[-1]
    assert {name.words for term in shared.data for name in term.broad} == {"Location Data"}
