"""Who gets the data, and how far a word reaches across a sentence, a paragraph or a list."""

from random import Random

import pytest

from policyengine import InputError
from policyengine.model.knowledge import table
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening, spelt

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
    "A cookie is set whenever a shared password is requested.": ["cookie password | ~ | ours"],
    "We work with resellers. Such third parties will provide us with your gender.": ["gender | ~ | ours"],
    "Third-party data collection: we may receive your gender from third parties.": ["gender | ~ | ours"],
    "We give your age to vendors.\n\nYour gender may be shared with these parties.": [
        "age | ~ | service_providers",
        "gender | ~ | service_providers",
    ],
    "Acme IT runs this. Acme IT may call. Acme IT will write.\n\n"
    "You may allow social networks to make your gender available to Acme IT.": ["gender | ~ | ours"],
    "If you buy from other users, we disclose your gender to these users to help them improve their business.": [
        "gender | current | same"
    ],
    "We use cookies and ad serving technology from Google.": [
        "cookie | advertising | ours",
        "cookie | advertising | advertisers",
    ],
    "We use your photos to create systems and models.": ["photos_videos | ai_training | ours"],
    "We hire third parties to give us reports. They record your IP address.": ["ip_address | ~ | service_providers"],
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

SALES = {
    "Advertisers can buy your gender from us.": ["gender | company_revenue | advertisers"],
    "We never sell your name. Everything else may be sold to insurers.": [
        "personal_information | company_revenue | other_recipient"
    ],
    "We give your gender to retailers who pay us.": ["gender | company_revenue | other_recipient"],
    "Selling your gender is something we would never do.": [],
    "Vendors are restricted from selling your gender.": [],
    "We may give your gender to firms to whom we sell or transfer parts of our business.": ["gender | admin | ours"],
    "Your gender is shared with partners who sell such products.": ["gender | ~ | other_recipient"],
    "We may use, sell or disclose your gender in these cases:\n\n- When a court asks": [
        "gender | ~ | ours",
        "gender | legal_actions | authorities",
    ],
    "Our sharing with advertisers may be considered a sale.": ["personal_information | company_revenue | advertisers"],
    "While we do not sell data for money, our use of cookies constitutes a sale.": [
        "cookie | company_revenue | other_recipient"
    ],
    "Your gender may be licensed to third parties.": ["gender | company_revenue | other_recipient"],
    "We receive a fee from lenders when we pass your gender to them.": [
        "gender | ~ | ours",
        "gender | company_revenue | other_recipient",
    ],
    "Your gender may be sold or transferred as part of that transaction.": ["gender | admin | ours"],
    "We ask for your driver's license information.": ["government_id | ~ | ours"],
    "We get your gender from partners that buy or sell data.": ["gender | ~ | ours"],
    "We forbid our partners to sell your gender.": [],
    "We license consumer data to our clients.": ["personal_information | company_revenue | other_recipient"],
    "We may send you a copy of your personal data for a fee.": [],
    "We may sell your sensitive personal data.": ["sensitive | company_revenue | other_recipient"],
    "- Sale of personal information": [],
    "- The categories of third parties to whom personal data was sold.": [],
    "We get your gender from brokers who supply or resell data.": ["gender | ~ | ours"],
    "We keep your gender for as long as you work for one of the many large firms that we hope to sell to.": [
        "gender | ~ | ours"
    ],
}

CHOICES_AND_PERIODS = {
    "Where required by law, we ask for your consent before we use cookies for ads.": ["cookie | advertising | ours"],
    "We log your IP address, your gender and any other data you choose to share.": ["gender ip_address | ~ | ours"],
    "With your consent (for offers). We ask first. We share your gender with partners.": [
        "gender | ~ | other_recipient | opt-in"
    ],
    "We log your gender. The cookie on your system expires after 24 months.": ["gender | ~ | ours"],
    "We share your gender with your consent; with vendors.": ["gender | ~ | service_providers"],
    "We will still use cookies to count visits. You can opt out.": ["cookie | analytics | ours"],
    "We keep your gender for thirty days.": ["gender | ~ | ours | 30 days"],
    "We keep your gender for twenty-four days.": ["gender | ~ | ours | 24 days"],
    "We keep your gender until the limitation period of three years ends.": ["gender | ~ | ours"],
}

REACH_OF_NOT = {
    "We share your gender with advertisers that do not belong to our group.": ["gender | advertising | advertisers"],
    "We use vendors who will not sell, rent or share your gender.": [],
    "Your gender (but not your phone number) is used for ads.": ["gender | advertising | ours"],
    "We use your gender, aggregated or not, to prevent fraud.": ["gender | security | ours"],
    "Ads are not targeted based on your GPS location, but we show ads based on your gender.": [
        "gender | advertising | ours"
    ],
    "Your card number never touches our servers.": [],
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
    "Your notes are used to teach our models.": ["data_that_it_does_not_name | ai_training | ours"],
    "We give your gender to advertisers to\n\n- prevent fraud": [
        "gender | advertising | advertisers",
        "gender | advertising security | advertisers",
    ],
    "We glance at your IP address.": ["ip_address | ~ | ours"],
    "When you order, write or join our newsletter, we collect your email address and phone number.": [
        "email | marketing_messages | ours",
        "phone | ~ | ours",
    ],
    "We hire vendors to process credit card payments.": [],
    "We may send you special offers.": ["data_that_it_does_not_name | marketing_messages | ours"],
}


CASES = WHO_GETS_IT | SALES | CHOICES_AND_PERIODS | REACH_OF_NOT | LISTS_AND_PURPOSES


@pytest.mark.parametrize(("text", "statements"), CASES.items())
def test_a_sentence_is_read_with_what_stands_around_it(text, statements):
    assert read_after_opening(text) == statements


def test_the_way_out_that_is_quoted_tells_what_to_do():
    offers = "Opting out of targeted ads takes a day.\n\nYou can opt out of targeted ads in the settings."
    policy = policy_in(f"{OPENING}We use your gender for ads.\n\n{offers}")
    assert policy.statements[-1].quotes[-1] == "You can opt out of targeted ads in the settings."


def test_a_bullet_on_a_line_of_its_own_opens_an_item():
    text = "Privacy Policy\n\nWe log your IP address.\n\nYou have the right to know:\n•\nWhich of your data we sold to advertisers."
    assert spelt(policy_in(text, "policy.txt")) == ["ip_address | * | ours"]


UNCLEAR_SALE = "Some states call this selling, for targeted ads."


def test_a_sale_that_was_not_understood_is_never_answered_with_no_sign(run, write):
    denial = "We do not sell your name.\n\n"
    old, new = write("old.md", OPENING + denial), write("new.md", OPENING + denial + UNCLEAR_SALE)
    assert "No sign of it" in run("check", old).stdout
    told = run("check", new).stdout
    assert "It is not clear." in told
    assert UNCLEAR_SALE in told
    changes = run("diff", old, new)
    assert (changes.exit_code, UNCLEAR_SALE in changes.stdout) == (1, True)


def test_an_admitted_sale_is_shown_with_its_denial_and_its_way_out(run, write):
    text = (
        "We do not sell data for money. We may sell or share your gender.\n\nYou can opt out of the sale of your data."
    )
    told = " ".join(run("check", write("policy.md", OPENING + text)).stdout.split())
    assert "It also says: “We do not sell data for money.”" in told
    assert "may hold only in some places" in told


def test_a_period_that_a_policy_never_wrote_is_not_put_in_its_mouth(run, write):
    old = write("old.md", f"{OPENING}We keep your personal data for 30 days.")
    new = write("new.md", f"{OPENING}We keep your personal data as long as necessary.")
    assert "30 days → a period that counts as 400 days" in run("diff", old, new).stdout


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
