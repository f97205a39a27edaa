"""The gravest data reaches other companies only where the policy ties it to them."""

import pytest

from policyengine import Engine
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening

COLLECTS = "We collect your email address, IP address, search history, GPS location and medical records.\n\n"
GRAVE = {"precise_location", "medical"}
OUTSIDERS = {"advertisers", "data_brokers", "other_recipient", "public"}


def given_to_outsiders(text):
    statements = policy_in(OPENING + text).statements
    outside = [each for each in statements if any(OUTSIDERS & {*term.names} for term in each.recipients)]
    return {name for each in outside for term in each.data for name in term.names}


@pytest.mark.parametrize(
    "text",
    [
        "We share personal information with advertisers.",
        "Our use of analytics may be considered a sale of personal information.",
        "We “sell” personal information, as some states use that word.",
        "We sell personal information. We have sold the following categories of data:\n\n- Email address",
    ],
)
def test_unnamed_data_does_not_stretch_to_the_gravest(text):
    given = given_to_outsiders(COLLECTS + text)
    assert "email" in given
    assert not given & GRAVE


@pytest.mark.parametrize("text", ["We sell your personal information.", "We give personal data to data brokers."])
def test_an_outright_sale_may_include_it(text):
    assert given_to_outsiders(COLLECTS + text) >= GRAVE


@pytest.mark.parametrize(
    "text",
    [
        "We sell your personal information.",
        "Our sharing with advertisers may be considered a sale of personal information.",
        "Right to opt out: we sell personal data to advertisers. You can opt out by writing to us.",
    ],
)
def test_a_seller_stays_blocked(text):
    assert Engine.load().decide(policy_in(OPENING + COLLECTS + text)).verdict == "block"


def test_a_sale_in_the_laws_sense_covers_only_the_listed_categories():
    text = "Sharing data may count as a sale.\n\nWe have sold the following categories of data:\n\n- Identifiers\n- Search history"
    assert given_to_outsiders(COLLECTS + text) == {"user_id", "device_id", "search_history"}


def test_a_list_with_an_unknown_item_narrows_nothing():
    text = "Sharing data may count as a sale.\n\nWe have sold the following categories of data:\n\n- Shoe size\n- Search history"
    assert "email" in given_to_outsiders(COLLECTS + text)


@pytest.mark.parametrize(
    ("elsewhere", "may_be_precise"),
    [
        ("", True),
        ("We collect your GPS location and your approximate location.", True),
        ("We collect your approximate location.", False),
        ("We do not collect your precise location.", False),
        ("We collect your GPS location. We never share your precise location.", False),
    ],
)
def test_plain_location_is_coarse_where_the_policy_shows_that(elsewhere, may_be_precise):
    given = given_to_outsiders(f"{elsewhere}\n\nWe share location data with advertisers.")
    assert "coarse_location" in given
    assert ("precise_location" in given) == may_be_precise


TIED = {
    "We share your name, your age, the town where you grew up and your medical records with advertisers.": "medical",
    "Your GPS location may be shared with our partners.": "precise_location",
    "If you give us your passport number, we share it with third parties.": "government_id",
    "We work with advertisers who collect your GPS location.": "precise_location",
    "We collect your medical records. We share this information with advertisers.": "medical",
    "We collect:\n\n- medical records\n- your age\n\nWe sell this information to advertisers.": "medical",
    "We share the following with advertisers:\n\n- your age\n- your GPS location": "precise_location",
    "We may disclose your medical records.": "medical",
    "We give partners data about you, such as the food that you like and your medical records.": "medical",
    "Advertisers can see your GPS location.": "precise_location",
}


@pytest.mark.parametrize(("text", "unit"), TIED.items())
def test_what_is_tied_to_the_act_counts(text, unit):
    assert unit in given_to_outsiders(text)


ONLY_MENTIONED = {
    "When you add a credit card, we may share personal information with third parties.": "payment_card",
    "We share information with partners who make speakers that react to voice commands.": "audio",
    "To share a recipe on social networks, you may need to enter your password.": "password",
    "We collect your medical records. We collect your age. We share this information with partners.": "medical",
    "Third parties may unlawfully intercept your private messages.": "messages",
    "We disclose your medical records in order to track faults in a drug, recall it, or study how well it has worked "
    "in the years since it was first made available to the public.": "medical",
    "We collect:\n\n- A vendor processes your passport number.\n- A second one processes your age.\n\n"
    "We share this information with social networks.": "government_id",
    "| Data | Shared with |\n|---|---|\n| One firm processes your passport. Another processes your age. "
    "A third processes your gender. | Social networks |": "government_id",
    "Participants may share chat transcripts.": "messages",
    "Anyone with access to your phone may share your photos.": "photos_videos",
    "We share business card data with third parties.": "payment_card",
    "We answer questions via live chat, web forms, social media, post or telephone, and share them with partners.": (
        "phone"
    ),
    "Third parties may collect data through links to shops, locations, games or other things run by someone else.": (
        "precise_location"
    ),
    "We disclose these to third parties: name, signature, social security number, address.": "government_id",
    "We may disclose the following categories of data:\n\n- your age and passport number": "government_id",
    "Account and Login Data: your IP address and browser type.\n\nWe sell Account and Login Data.": "password",
}


@pytest.mark.parametrize(("text", "unit"), ONLY_MENTIONED.items())
def test_what_is_only_mentioned_does_not(text, unit):
    assert unit not in given_to_outsiders(text)


def test_a_list_of_all_that_is_disclosed_keeps_its_grave_data_apart():
    assert read_after_opening(
        "We may disclose the following categories of data:\n\n- your age and passport number"
    ) == [
        "government_id | ~ | recipients_that_it_names_elsewhere",
        "age | ~ | other_recipient",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "- Personal Information We Share With Third Parties",
        "Personal data shared by advertising partners is combined with your age.",
        "We collect your age from the sites and games of advertisers.",
        "We collect information about your dealings with third parties.",
        "We pass the corrected information to third parties that had the old one.",
        "We disclose your age only to staff and third parties who have a need to know.",
        "We share your age with the driver.",
        "We disclose your age to other parties if we believe in good faith that:\n\n- a law has been broken;",
        "We share your age with our other companies.",
        "In a merger, we transfer your age. We may disclose personal data in such circumstances for marketing.",
    ],
)
def test_no_stranger_gets_anything(text):
    assert not given_to_outsiders(text)


def test_items_go_on_from_one_that_breaks_off_above_them():
    text = "- We share your age with our vendors to\n- prevent fraud;\n- process your orders."
    assert "age | security | service_providers" in read_after_opening(text)


@pytest.mark.parametrize(
    "text",
    [
        "Before sharing your medical records with third parties, we will obtain your consent.",
        "We share your GPS location with advertisers when you enable location services.",
        "Your phone number is displayed publicly if you add it to a listing.",
        "We disclose your medical records to companies that you choose, and to other third parties you select.",
    ],
)
def test_what_the_user_must_first_agree_to_is_optional(text):
    statements = read_after_opening(text)
    assert statements
    assert all(each.endswith("opt-in") for each in statements)


def test_a_table_without_its_grid_ties_no_grave_data_to_a_recipient():
    rows = "Medical records Vendors " + "Size of the shoe Cobblers " * 25 + "Your age shared with advertisers"
    assert "medical" not in given_to_outsiders(f"We disclose data as follows:\n\n- {rows}")


@pytest.mark.parametrize(
    ("text", "is_given"),
    [
        ("We share your name with third parties to carry out credit checks.", False),
        ("We disclose your address to our partners for a credit check.", False),
        ("We share the results of credit checks with third parties.", True),
        ("We share your credit score with third parties.", True),
    ],
)
def test_a_credit_check_gives_the_score_to_the_service_alone(text, is_given):
    assert ("credit_score" in given_to_outsiders(text)) == is_given
    assert any("credit_score" in line for line in read_after_opening(text))


@pytest.mark.parametrize(
    ("collects", "contact_details"),
    [
        ("We collect personal information when you register.", {"name", "email", "address", "phone"}),
        ("We collect personal information. We do not collect your phone number.", {"name", "email", "address"}),
        ("We collect personal information when you register. We collect your email address.", {"email"}),
        ("We collect the following personal information:\n\n- IP address", set()),
        ("We do not collect personal information when you register.", set()),
    ],
)
def test_personal_information_that_is_never_named_may_be_contact_details(collects, contact_details):
    given = given_to_outsiders(f"{collects}\n\nWe use cookies. We share personal information with advertisers.")
    assert given & {"name", "email", "address", "phone"} == contact_details
