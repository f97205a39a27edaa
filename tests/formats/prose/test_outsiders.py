"""What another company takes, or is given, is not put down to the service alone."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening


def answer_to(question, text):
    return next((each for each in overview(policy_in(OPENING + text)) if each.question == question), None)


@pytest.mark.parametrize(
    "text",
    [
        "We and the third parties we work with collect your IP address.",
        "Your IP address may be used by us and others.",
        "Social networks (such as those whose feeds, buttons and comment boxes are on our pages) collect your IP address.",
        "We may provide your personal data that we collect, and the IP address that is noted when you first visit, to partners.",
        "We share your IP address with partner firms, and the vendors that we need.",
        "## Service providers\n\nYouTube stores your IP address for research.",
    ],
)
def test_the_outsider_gets_the_data(text):
    statements = [statement.split(" | ") for statement in read_after_opening(text)]
    assert ["ip_address", "other_recipient"] in [[data, recipient] for data, _, recipient, *_ in statements]


@pytest.mark.parametrize(
    "text",
    [
        "## Google Analytics\n\nGoogle uses your IP address for research.",
        "We collect your name, address, contracts with agents.",
        "It is your responsibility to check how your information is used and shared on social networks.",
    ],
)
def test_no_outsider_is_invented(text):
    assert not [statement for statement in read_after_opening(text) if "other_recipient" in statement]


def test_agreeing_by_use_of_the_site_is_no_choice():
    text = "By use of this site, you opt in to sharing your name with partners."
    assert read_after_opening(text) == ["name | ~ | other_recipient"]


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("We do not sell your data, other than as described below.", "It is not clear"),
        ("We do not sell or share your data, except as described below.", "No sign"),
        ("We do not share your data other than with our staff and do not sell your data.", "No sign"),
    ],
)
def test_a_denial_of_selling_with_an_exception(text, opening):
    assert answer_to("Sold?", text).answer.startswith(opening)


def test_a_bare_right_to_stop_a_sale_that_is_denied_is_no_place_to_opt_out():
    right = "You have the right to opt out of the sale of your personal information."
    assert answer_to("Opt out where?", right)
    assert not answer_to("Opt out where?", "We do not sell your personal information.\n\n" + right)


@pytest.mark.parametrize(
    "sentence",
    [
        "After that use, the data are erased after 14 months.",
        "We retain personal information where we have an ongoing business need.",
    ],
)
def test_a_period_in_other_words_is_quoted(sentence):
    assert answer_to("Kept how long?", sentence).quotes == (sentence,)


def test_items_without_bullets_are_not_run_together():
    items = [
        "With service providers who help us to operate the website and to keep it running",
        "With third parties who sponsor the conferences that are announced on the site",
        "We will not share it for direct marketing unless you consent.",
    ]
    statements = read_after_opening("We may share your name in the following ways:\n\n" + "\n".join(items))
    assert "name | ~ | other_recipient" in statements


def test_a_numbered_section_on_the_next_line_is_no_part_of_the_sentence_before():
    text = "5.3 Complaints. Please tell us if you believe that we have done wrong.\n5.4 We use your age for analytics."
    assert policy_in(OPENING + text, "policy.txt").statements[-1].quotes == ("5.4 We use your age for analytics.",)


def test_a_lesser_heading_keeps_the_recipient_of_the_one_above():
    text = "Use of the Mailchimp service\n\nOnline access\n\n- Your email address"
    assert not [statement for statement in read_after_opening(text) if "other_recipient" in statement]


def test_cookies_that_you_get_from_advertisers_are_theirs():
    assert read_after_opening("You may get cookies from our advertisers.") == ["cookie | advertising | advertisers"]
