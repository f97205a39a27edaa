"""Who acts, which way the data goes, and what a table's row or a bank's form says."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, pdf_of, policy_in, read_after_opening, spelt

WHO_ACTS = {
    "A street sign can reveal your location.": [],
    "You may want to share your phone number with other users.": [],
    "The app allows members to share their gender.": [],
    "The personal data that is shared depends on your settings.": [],
    "Note that your gender is shared for marketing.": ["gender | marketing_messages | other_recipient"],
    "We share your gender internally with our staff.": ["gender | ~ | ours"],
    "The purposes for which we collect or disclose personal data are:\n\n- improving our services": [
        "personal_information | develop | ours"
    ],
    "Advertisers collect your age. This helps us to improve the site.": ["age | advertising | advertisers"],
    "Your gender is needed to process your order.": ["gender | current | ours"],
    "Check your email address to complete your order.": [],
    "We give you the option to comment on or share your gender with other retailers.": [],
    "We log your IP address, which may disclose your gender.": ["gender ip_address | ~ | ours"],
    "We use Matomo. It stores your IP address.": ["ip_address | ~ | service_providers"],
    "Advertisers may set cookies, which fall under their own privacy policies.": ["cookie | advertising | advertisers"],
    "If you do not want us to share your postal address with other retailers, call us.": [
        "address | ~ | other_recipient | opt-out"
    ],
}

WHICH_WAY = {
    "Data brokers sell us your gender.": ["gender | ~ | ours"],
    "Your gender is given to us by our business partners.": ["gender | ~ | ours"],
    "## Sources\n\nWe work with partners that may provide information about you. Such information could "
    "include your gender.": [],
    "Ads are provided by AdMob, which may use your advertising ID.": ["device_id | advertising | advertisers"],
    "We record your keystrokes using software provided by FullStory.": [
        "product_interaction | ~ | ours",
        "product_interaction | ~ | service_providers",
    ],
    "We match your email address with social networks to show you ads there.": [
        "email | advertising | other_recipient"
    ],
    "Advertisers can associate your gender with a visit.": ["gender | advertising | advertisers"],
    "Your IP address is stored by Google.": ["ip_address | ~ | other_recipient"],
    "We upload your email address to Google so that we can show you ads there.": [
        "email | advertising | other_recipient"
    ],
    "We give publishers reports containing your job title.": ["occupation | ~ | other_recipient"],
    "We send your gender to the company that sponsored the talk.": ["gender | ~ | other_recipient"],
    "We provide postal addresses to our clients for marketing.": ["address | marketing_messages | other_recipient"],
    "We provide information to our customers about outages.": [],
    "Our site has pixels from Meta.": ["cookie | ~ | other_recipient"],
    "We provide the merchant with your gender.": ["gender | ~ | other_recipient"],
    "Your gender is collected by both us and our partner.": ["gender | ~ | ours", "gender | ~ | other_recipient"],
    "We are sometimes required to give your IP address to the police.": ["ip_address | legal_actions | authorities"],
    "If you win, your name may be posted on our site.": ["name | current | public"],
}

WHICH_RECIPIENT = {
    "We hire other companies to answer the phone, and give them your gender.": ["gender | ~ | service_providers"],
    "We use a third-party chat service that records your IP address.": [
        "ip_address | ~ | ours",
        "ip_address | ~ | service_providers",
    ],
    "We use a third-party service that collects your IP address for targeted ads.": [
        "ip_address | advertising | other_recipient"
    ],
    "We share your gender with our vendors and other third parties for marketing.": [
        "gender | marketing_messages | service_providers",
        "gender | marketing_messages | other_recipient",
    ],
    "We share your gender with our vendors and other third parties that work for us.": [
        "gender | ~ | service_providers"
    ],
    "We share your gender with partners, vendors and couriers.": [
        "gender | ~ | other_recipient",
        "gender | ~ | service_providers",
        "gender | current | delivery",
    ],
    "We share your gender with analytics providers and social networks.": [
        "gender | analytics | service_providers",
        "gender | ~ | service_providers",
        "gender | ~ | other_recipient",
    ],
    "We may disclose your gender in an emergency.": ["gender | ~ | those_concerned_with_safety_or_the_law"],
    "Your gender may be sent to our map provider.": ["gender | ~ | service_providers"],
    "We use cookies to provide social media features.": ["cookie | current | ours"],
    "The recipients of your data are our hosting provider and our lawyers.": [
        "personal_information | ~ | service_providers"
    ],
}

NO_PRACTICE = {
    "You have the right, with some exceptions, to a list of third parties to which we disclosed personal data.": [],
    "Customers may request, once a year, the third parties with whom we have shared personal data for marketing.": [],
    "The law gives you the right to limit\n\n- sharing of your gender with advertisers": [],
    'In this notice, "share" means disclosing personal data to a third party for targeted ads.': [],
    "We do not sell the personal data of people under 16 without their consent.": [],
    "We honor that signal as a request to stop the sale of personal data.": [],
    "It is unsettled whether a discount constitutes a sale of personal data.": [],
    "A transfer of your gender to third parties does not take place.": [],
    "We reveal your gender to no one.": [],
    "A business that collects personal data must disclose the third parties that get it.": [],
    "We share with advertisers data that does not personally identify you.": [],
    "We share your gender with no third party.": [],
}

DENIALS_AND_CHOICES = {
    "We share your age, but not your gender, with advertisers.": ["age | advertising | advertisers"],
    "We do not share your gender with advertisers, only your age.": ["age | advertising | advertisers"],
    "We use cookies in ways that some laws treat as selling.": [
        "cookie | ~ | ours",
        "cookie | company_revenue | other_recipient",
    ],
    "We license location data to our customers.": ["location | company_revenue | other_recipient"],
    "Unless you tell us otherwise, we share your gender with other retailers.": [
        "gender | ~ | other_recipient | opt-out"
    ],
    "On the basis of your consent, we send your gender to our partners.": ["gender | ~ | other_recipient | opt-in"],
    "We use your gender for ads.\n\n## California residents\n\nYou can opt out of targeted ads.": [
        "gender | advertising | ours"
    ],
    "We use your gender for ads.\n\nYou have the right to:\n\n- Opt out of targeted ads": [
        "gender | advertising | ours"
    ],
    "We use your gender for marketing.\n\nIf you do not want to receive emails from us, change your settings.": [
        "gender | marketing_messages | ours | opt-out"
    ],
}

TABLES = {
    "| Recipient | Purpose | Data |\n|-|-|-|\n| Stripe | Payments | Card number |\n| Meta | Ads | Gender |": [
        "payment_card | current | service_providers",
        "gender | advertising | other_recipient",
    ],
    "| Name | Provider | Purpose | Expiry |\n|-|-|-|-|\n| _a | Google | Ads | 2 years |\n| _b | Acme | "
    "Statistics | 1 day |": ["cookie | advertising | other_recipient", "cookie | analytics | ours"],
    "| Service | Data |\n|-|-|\n| Sentry | IP address |\n| Chat | Gender |": [
        "ip_address | ~ | service_providers",
        "gender | ~ | ours",
    ],
    "Data we collect: gender\nPurpose: marketing\nShared with: vendors\n\nData we collect: your age\nPurpose: "
    "security": ["gender | marketing_messages | ours", "gender | ~ | service_providers", "age | security | ours"],
    "**What we collect:**\n\n- your age\n- gender\n\n**Why:** to prevent fraud.": ["age gender | security | ours"],
    "We keep server logs. These are:\n\n- IP address": ["page_views | ~ | ours", "ip_address | ~ | ours"],
    "We collect:\n\n- Your age.\n- Your gender. We use this information for marketing.": [
        "age | ~ | ours",
        "gender | marketing_messages | ours",
    ],
}

CASES = WHO_ACTS | WHICH_WAY | WHICH_RECIPIENT | NO_PRACTICE | DENIALS_AND_CHOICES | TABLES


@pytest.mark.parametrize(("text", "statements"), CASES.items())
def test_a_flow_is_read_as_it_is_written(text, statements):
    assert read_after_opening(text) == statements


BANK_ROWS = [
    ("Reasons we can share your personal information", "Does Fern Bank share?", "Can you limit this sharing?"),
    ("For our everyday business purposes, such as to report to credit bureaus", "Yes", "No"),
    ("For joint marketing with other financial companies", "No", "We don't share"),
    ("For our affiliates' everyday business purposes: your creditworthiness", "Yes", "Yes"),
    ("For nonaffiliates to market to you", "Yes", "No"),
]
BANK_LINES = ["Privacy Notice", "We collect your postcode to provide the service.", *map(" ".join, BANK_ROWS)]
BANK_GRID = "".join(f"<tr><td>{'<td>'.join(row)}" for row in BANK_ROWS)
BANK_FORMS = {
    "form.html": f"<h1>{BANK_LINES[0]}</h1><p>{BANK_LINES[1]}<table>{BANK_GRID}</table>",
    "form.txt": "\n\n".join(BANK_LINES),
    "form.pdf": pdf_of([BANK_LINES]),
}


@pytest.mark.parametrize("name", BANK_FORMS)
def test_a_banks_form_gives_the_rows_that_say_yes(name):
    assert spelt(policy_in(BANK_FORMS[name], name)) == [
        "postcode | current | ours",
        "personal_information | account_management current | service_providers",
        "personal_information_2 | account_management current | other_recipient",
        "credit_score | admin | same | opt-out",
        "personal_information_2 | marketing_messages | other_recipient",
    ]


def answer_to(question, text):
    return next(answer for answer in overview(policy_in(OPENING + text)) if answer.question == question)


def test_the_general_rule_on_keeping_is_quoted_before_a_special_case():
    rule = "As a rule, we keep information for as long as we need it."
    case = "We keep your personal data for one year after a survey."
    assert answer_to("Kept how long?", f"{case} {rule}").quotes == (rule, case)


def test_the_services_own_general_denial_is_quoted():
    denial = "We do not sell your personal information to anyone at all."
    text = f"Vendors may not sell your data.\n\nWe do not sell your age.\n\n{denial}"
    assert answer_to("Sold?", text).quotes == (denial,)


def test_an_answer_shows_what_goes_to_outsiders_and_says_if_there_is_more():
    text = "We give your age to vendors for ads.\n\nWe give your gender to ad networks."
    told = answer_to("Used for ads?", text).answer
    assert told == "Yes: gender; to advertising companies. Other sentences add more data."


def test_a_sale_that_the_policy_leaves_open_is_not_clear():
    text = "It is not yet settled whether our cookies constitute a sale of personal data."
    assert answer_to("Sold?", text).answer.startswith("It is not clear.")


def test_to_license_a_named_datum_is_to_sell_it():
    sold = read_after_opening("We do license your email address and precise location to data brokers for a fee.")
    assert sold == ["email precise_location | company_revenue | data_brokers"]
    assert read_after_opening("We do not license your email address to anyone.") == []
