"""Who gets the data, and how far a word reaches across a sentence, a paragraph or a list."""

from random import Random

import pytest

from policyengine import InputError
from policyengine.model.knowledge import table
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening

WHO_GETS_IT = {
    "We share your gender with vendors that provide services to us.": ["gender | current | service_providers"],
    "We may share your gender where that is needed to process your order.": ["gender | current | service_providers"],
    "We pass your phone number to carefully chosen firms.": ["phone | ~ | other_recipient"],
    "We send company news to your email address.": ["email | ~ | ours"],
    "We use third-party cookies for analytics.": ["cookie | analytics | other_recipient"],
    "Cookies may be set through our site by advertisers.": ["cookie | advertising | advertisers"],
    "Your IP address is stored with our hosting provider.": [
        "ip_address | ~ | ours",
        "ip_address | ~ | service_providers",
    ],
    "Advertisers choose what you see here. They automatically receive your IP address.": [
        "ip_address | advertising | advertisers"
    ],
    "Our pages have social media buttons. These buttons may collect your IP address.": [
        "ip_address | ~ | other_recipient"
    ],
    "When you log in with Facebook, we get your gender.": ["gender | ~ | ours"],
    "We keep your gender to provide our service to other users.": ["gender | current | ours"],
    "We collect your gender, by itself or through third parties.": [
        "gender | ~ | ours",
        "gender | ~ | service_providers",
    ],
    "Our vendors collect data, including but not limited to:\n\n- IP address": [
        "ip_address | ~ | ours",
        "ip_address | ~ | service_providers",
    ],
    "| Who we share with | What we share |\n|-|-|\n| Moderators | Photos |": ["photos_videos | ~ | service_providers"],
    "Some of our shops rent or exchange your postal address.": ["address | company_revenue | other_recipient"],
    "We may sell or share, as we have done in the twelve months before the date on which this notice last changed,"
    " your gender.": ["gender | company_revenue | other_recipient"],
    "If we decide some day to sell personal data, give your email address to be told.": [],
    "Residents of Ohio may request a list of the third parties to whom we disclosed personal data.": [],
}

REACH_OF_NOT = {
    "We share your gender with advertisers that do not belong to our group.": ["gender | advertising | advertisers"],
    "We use vendors who will not sell, rent or share your gender.": [],
    "Your gender (but not your phone number) is used for ads.": ["gender | advertising | ours"],
    "We use your gender, aggregated or not, to prevent fraud.": ["gender | security | ours"],
    "Ads are not targeted based on your GPS location, but we show ads based on your gender.": [
        "gender | advertising | ours"
    ],
    "These cookies do not remember your language.": [],
    "We collect no sensitive data. This includes your religion and data that you submit on your health.": [],
}

LISTS_AND_PURPOSES = {
    "## Notes\n\nFirst name, phone number, gender and IP address.": ["gender ip_address name phone | ~ | ours"],
    "## Security\n\nThe following is collected:\n\n- IP address": ["ip_address | ~ | ours"],
    "We collect:\n\n1.\n\nYour gender\n\n2.\n\nThe browser type used": [
        "gender | ~ | ours",
        "device_characteristics | ~ | ours",
    ],
    "We collect:\n\n- your gender\n- to greet you": ["gender | ~ | ours"],
    "## Notes\n\n### Identity, such as your gender, phone number and date of birth;": [
        "birthdate gender phone | ~ | ours"
    ],
    "We log your gender, where you go when you leave our site, your IP address and your search history.": [
        "gender ip_address search_history | ~ | ours"
    ],
    "Session Data means your IP address, browser type and search history.": [
        "device_characteristics ip_address search_history | ~ | ours"
    ],
    "Personal data means your IP address, browser type and search history.": [],
    "Personal data includes names, IP addresses and search history.": [],
    "Cookies are small files that we set to count visits.": ["cookie | analytics | ours"],
    "These cookies remember your language.": ["cookie | personalization | ours"],
    "We glance at your IP address.": ["ip_address | ~ | ours"],
    "When you order, write or join our newsletter, we collect your email address and phone number.": [
        "email | marketing_messages | ours",
        "phone | ~ | ours",
    ],
    "We hire vendors to process credit card payments.": [],
    "We may send you special offers.": ["data_that_it_does_not_name | marketing_messages | ours"],
}


@pytest.mark.parametrize(("text", "statements"), (WHO_GETS_IT | REACH_OF_NOT | LISTS_AND_PURPOSES).items())
def test_a_sentence_is_read_with_what_stands_around_it(text, statements):
    assert read_after_opening(text) == statements


def test_the_way_out_that_is_quoted_tells_what_to_do():
    offers = "Opting out of targeted ads takes a day.\n\nYou can opt out of targeted ads in the settings."
    policy = policy_in(f"{OPENING}We use your gender for ads.\n\n{offers}")
    assert policy.statements[-1].quotes[-1] == "You can opt out of targeted ads in the settings."


def _pieces():
    """One spelling of each phrase that the reader knows, and the marks that divide a text."""
    lexicon, grammar = table("prose/lexicon"), table("prose/grammar")
    tables = (lexicon["data"], lexicon["purpose"], grammar["act"], grammar["cue"])
    phrases = [phrase for entries in tables for spellings in entries.values() for phrase in spellings]
    phrases += [phrase for entry in lexicon["recipient"].values() for phrase in entry["phrases"]]
    words = [" ".join(slot.split("|")[0].strip("($.") for slot in phrase.split()) for phrase in phrases]
    common = ["we", "you", "they", "not", "that do not", "to", "(", ")", ",", ":", "?", "*", ". We", ". This includes"]
    return words, [*common, ".\n\n", ":\n\n- ", "\n- ", "\n\n## ", "\n\n| Data | Shared with |\n|-|-|\n|", " | "]


@pytest.mark.parametrize("seed", range(4))
def test_in_any_jumble_of_known_phrases_each_statement_has_its_quotes(seed):
    random, (words, joints) = Random(seed), _pieces()
    statements = []
    for _ in range(25):
        text = " ".join(random.choice(random.choice([words, joints])) for _ in range(400))
        try:
            statements += policy_in(OPENING + text).statements
        except InputError as failure:
            assert failure.diagnostics[0].code in ("unrecognised", "not-english")
    assert len(statements) > 100
    assert all(statement.quotes for statement in statements)
