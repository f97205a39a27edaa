"""Sentences that look like practices and are not, and practices that hide in other sentences."""

import pytest

from policyengine import InputError
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening, spelt

SENTENCES = {
    # Other people's practices.
    "Unlike other companies that sell your personal data, we charge a subscription.": [],
    "Many apps sell your location to data brokers. We don't.": [],
    "Your bank may collect your credit score.": [],
    "Phishing emails may ask for your password or credit card number.": [],
    "The CCPA requires businesses that sell personal information to say so.": [],
    "A business that sells personal information must provide a link.": [],
    "When you leave our site, other websites may collect your IP address.": [],
    "Google uses your IP address for advertising; see Google's privacy policy.": [
        "ip_address | advertising | other_recipient"
    ],
    "You may not sell or share other users' personal information.": [],
    "You agree not to:\n\n- collect email addresses of other users\n- sell personal information": [],
    "If you are a vendor or a partner of ours, you may give us your phone number.": ["phone | ~ | ours"],
    "We may ask for your date of birth before we disclose personal data to you.": ["birthdate | ~ | ours"],
    "Personal data does not include:\n\n- health information collected by a hospital": [],
    "We share your gender with vendors. Examples include analyzing data.": [
        "gender | ~ | service_providers",
        "gender | analytics | service_providers",
    ],
    # Denials in other words than "do not".
    "In the past 12 months we have not, to our knowledge, and as those terms are defined under the law of California, sold personal information.": [],
    "We prohibit our service providers from selling your personal information.": [],
    "Our vendors are prohibited from using your email address for marketing.": [],
    "We no longer sell your precise location.": [],
    "It is against our policy to sell your email address.": [],
    "We are unable to access your messages or collect your contacts list.": [],
    "We dont sell your email address.": [],
    "Nobody gets your email address, and nothing is sold.": [],
    "Should we ever sell your data, we will ask first.": [],
    "Previously, we shared your email address with advertisers.": [],
    "These cookies are only used to improve our site; they do not track your browsing activity on other websites.": [
        "cookie | develop | ours"
    ],
    "Your photos stay on your device and are processed locally.": [],
    "**Sold:** No\n\n**Shared with advertisers:** No": [],
    "Sale of personal information. We do not do this.": [],
    "Things we never do:\n\n- Sell your personal data\n- Share your email address with advertisers": [],
    "We will not:\n\n- sell your personal data\n- use your photos to train AI models": [],
    "## What we don't do\n\n- Sell your personal data\n- Track your location": [],
    "We collect your gender, as provided by advertising partners.": ["gender | ~ | ours"],
    "We use cookies for ads.\n\nA way to opt out of targeted ads is not offered.": ["cookie | advertising | ours"],
    # Questions.
    "Do we sell your personal information? No.": [],
    "Do we sell your personal information? Yes.": ["personal_information | company_revenue | other_recipient"],
    # What is left out, and what is excepted.
    "We collect your email address rather than your phone number.": ["email | ~ | ours"],
    "We share all data other than your health data with advertisers.": [
        "personal_information | advertising | advertisers"
    ],
    "We share your email address with vendors but not with advertisers.": ["email | ~ | service_providers"],
    "We share your email address with vendors, never with advertisers.": ["email | ~ | service_providers"],
    "We do not collect your name and only store your IP address.": ["ip_address | ~ | ours"],
    "We do not collect precise location, only your approximate location.": ["coarse_location | ~ | ours"],
    "Except for our advertising partners, we do not share your email address with anyone.": [
        "email | advertising | advertisers"
    ],
    "Unless you give us permission, we will not sell your phone number.": [
        "phone | company_revenue | other_recipient | opt-in"
    ],
    "We do not sell your email address to anyone except data brokers.": ["email | company_revenue | data_brokers"],
    "We don't keep your IP address for more than 7 days.": ["ip_address | ~ | ours | 7 days"],
    # Practices beside rights, security or advice.
    "We encrypt your email address and sell it to data brokers.": ["email | company_revenue | data_brokers"],
    "California residents have the right to opt out, and we sell their email address to data brokers.": [
        "email | company_revenue | data_brokers"
    ],
    "To learn more about you, we buy your income and interests from data brokers.": ["financial_status | ~ | ours"],
    "Your content may be used to train our models unless you opt out.": ["user_content | ai_training | ours | opt-out"],
    "When you sign up, you are required to provide a username and password.": ["password user_id | ~ | ours"],
    "Acme is a garden app.\n\nAcme keeps your phone number. Acme may contact partners. Facebook may share your gender with Acme.": [
        "phone | ~ | ours",
        "gender | ~ | ours",
    ],
    "Advertisers can see your IP address.": ["ip_address | advertising | advertisers"],
    "## Information you give us\n\nYour name, age and phone number.": ["age name phone | ~ | ours"],
    "## Types of personal data\n\n- Phone number": ["phone | ~ | ours"],
    "We ask for certain information. It may include, but is not limited to:\n\n- Gender": ["gender | ~ | ours"],
    # Sales.
    "We buy your gender from firms who are in the business of selling data.": ["gender | ~ | ours"],
    "Our vendors are forbidden to sell your email address.": [],
    "Here is an overview of our practices on the use and sale of personal data.": [],
    "The business purpose for collecting or selling personal information": [],
    "You will not have your email address sold.": [],
    "We do not do any selling of your email address.": [],
    "We trade your email address with other retailers.": ["email | company_revenue | other_recipient"],
    "We provide your phone number to lenders in exchange for a fee.": ["phone | company_revenue | other_recipient"],
    "Your data is not only used for analytics but also sold to data brokers.": [
        "personal_information | analytics company_revenue | data_brokers"
    ],
    "We sell shoes and collect your email address.": ["email | ~ | ours"],
    "We may sell or transfer your information in connection with a financing or restructuring.": [
        "personal_information | admin | ours"
    ],
    # Consent that nobody is asked for, and a way out that is none.
    "By using the site you consent to our sharing your email address with advertisers.": [
        "email | advertising | advertisers"
    ],
    "We may share your email address with advertisers without your consent.": ["email | advertising | advertisers"],
    "We do not need your consent to share your email address with advertisers.": ["email | advertising | advertisers"],
    "We share your email address with advertisers. You cannot opt out.": ["email | advertising | advertisers"],
    "We cannot sell your email address.": [],
    "We use your IP address to prevent fraud and to send newsletters. You can unsubscribe at any time.": [
        "ip_address | marketing_messages | ours | opt-out",
        "ip_address | security | ours",
    ],
    # Each datum has its own purpose, recipient and choice.
    "We collect your name to create your account, your IP address to prevent fraud, and your email address to send newsletters.": [
        "name | account_management | ours",
        "ip_address | security | ours",
        "email | marketing_messages | ours",
    ],
    "We share your email address with vendors and your device ID with advertisers.": [
        "email | ~ | service_providers",
        "device_id | advertising | advertisers",
    ],
    "We share your email address with vendors that fight spam, and advertisers who show you ads.": [
        "email | security | service_providers",
        "email | advertising | advertisers",
    ],
    "We share your IP address with vendors who perform advertising services for us.": [
        "ip_address | current | service_providers"
    ],
    "We collect your phone number and, with your consent, your precise location.": [
        "phone | ~ | ours",
        "precise_location | ~ | ours | opt-in",
    ],
    "We use your email address to provide the service and, if you opt in, to send newsletters.": [
        "email | current | ours",
        "email | marketing_messages | ours | opt-in",
    ],
    "If you agree to give us your age, we receive your GPS location.": [
        "age | ~ | ours | opt-in",
        "precise_location | ~ | ours | opt-in",
    ],
    "We collect the gender that you provide when using our service.": ["gender | ~ | ours"],
    "We log your IP address, and whether you used a promotional code.": ["ip_address | ~ | ours"],
    "Your friends can see some of your photos.": ["photos_videos | current | same | opt-in"],
    "## Cookies\n\nOne.\n\nTwo.\n\nThree.\n\nWe give information to the police.": [
        "personal_information | legal_actions | authorities"
    ],
    "## Vendors and advertisers\n\nWe share your gender with third parties.": ["gender | ~ | other_recipient"],
    # Tables.
    "| Data | Sold? |\n|-|-|\n| Email address | ✗ |\n| Precise location | ✓ |": [
        "email | ~ | ours",
        "precise_location | ~ | ours",
        "precise_location | company_revenue | other_recipient",
    ],
    "| Category | Do we collect it? | Do we sell it? |\n|-|-|-|\n| Email address | Yes | We do not sell |\n| Biometric data | We do not collect this | N/A |": [
        "email | ~ | ours"
    ],
    "| Purpose | Data | Legal basis |\n|-|-|-|\n| Marketing | Email address | Consent |\n| Fraud prevention | IP address | Legitimate interests |": [
        "email | marketing_messages | ours | opt-in",
        "ip_address | security | ours",
    ],
}


@pytest.mark.parametrize(("text", "statements"), SENTENCES.items())
def test_only_what_the_service_asserts_of_itself_is_a_statement(text, statements):
    assert read_after_opening(text) == statements


def test_an_item_under_what_we_never_do_is_quoted_as_a_denial():
    [remark] = policy_in(OPENING + "## What we never do\n\n- Show ads").remarks
    assert (remark.kind, remark.quote) == ("denial", "What we never do … Show ads")


def test_data_with_no_purpose_takes_those_of_the_services_providers():
    text = (
        "# Privacy Policy\n\nWe keep your email address.\n\nWe share your email address with vendors to send receipts."
    )
    [purposes] = policy_in(text).statements[0].purposes
    assert purposes.names == ("service_messages",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# How to write a privacy policy\n\nTry this. We collect your email address for marketing.", "its title"),
        ("# Terms of Service\n\nWe use your content to operate the service.", "its title"),
        ("# Supplier Code of Conduct\n\nWe collect your name to answer a report.", "its title"),
        ("# Refund Policy\n\nWe use your email address to send the refund.", "its title"),
        ('# Leaks\n\nData brokers sell your location. "We sell your personal data," one said.', "nobody in it"),
    ],
)
def test_a_text_about_privacy_is_no_policy(text, cause):
    with pytest.raises(InputError, match=cause):
        policy_in(text)


def test_a_period_for_some_data_is_not_that_of_all():
    of_some, of_all = (policy_in(f"{OPENING}We keep {which} personal data for 6 days.") for which in ("some", "your"))
    assert spelt(of_some)[0] == "postcode | current | ours"
    assert spelt(of_all)[0] == "postcode | current | ours | 6 days"


def test_quotes_do_not_pile_up_under_a_run_of_lead_ins():
    policy = policy_in(
        OPENING
        + "We collect your gender.\n\n"
        + "".join(f"Example {number}:\n\n" for number in range(200))
        + "- your age"
    )
    assert [len(statement.quotes) < 20 for statement in policy.statements] == [True] * 3
