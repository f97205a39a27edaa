"""What a policy says by offering an opt-out, defining a name, or taking back in one sentence what another said."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening


def answer(text, question):
    return next((each for each in overview(policy_in(OPENING + text)) if each.question == question), None)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (
            "You can opt out of having your photos used to train AI models.",
            "photos_videos | ai_training | ours | opt-out",
        ),
        ("You may turn off model training in the settings.", "personal_information | ai_training | ours | opt-out"),
        ("You have the right to object to the use of your messages to train AI.", "messages | ai_training | ours"),
        ("Utah residents can opt out of AI training.", "personal_information | ai_training | ours"),
        ("You can opt out of personalized ads in the menu.", "personal_information | advertising | ours | opt-out"),
        (
            "You can opt out of the sale of your personal data in the menu.",
            "personal_information | company_revenue | other_recipient | opt-out",
        ),
    ],
)
def test_an_opt_out_admits_the_use(text, statement):
    assert read_after_opening(text) == [statement]


@pytest.mark.parametrize(
    "text",
    [
        "You have the right to opt out of targeted advertising and the sale of your personal data.",
        "We do not sell personal data. You can opt out of the sale of your personal data all the same.",
        "If we start to train AI models, you can opt out.",
        "We do not train AI models, so there is nothing to opt out of.",
    ],
)
def test_a_recited_right_or_a_supposed_offer_admits_nothing(text):
    assert read_after_opening(text) == []


@pytest.mark.parametrize(
    "definition",
    ["Our lab works on training language models (“Lab Research”).", '"Lab Research" means training language models.'],
)
def test_a_defined_purpose_stands_for_its_definition(definition):
    text = f"{definition}\n\nWe use your email address to:\n\n- carry out Lab Research\n"
    assert any(each.startswith("email | ") and "ai_training" in each for each in read_after_opening(text))


@pytest.mark.parametrize(
    "text",
    ["Training a language model takes many examples.", "The models behind the assistant are regularly retrained."],
)
def test_talk_of_training_models_is_quoted(text):
    found = answer(text, "Used to train AI?")
    assert (found.answer, found.quotes) == ("It is not clear. Read what it says:", (text,))


def test_a_denial_of_training_and_the_training_of_staff_raise_no_doubt():
    text = "## Training AI models\n\nWe do not use your data to train AI models."
    assert answer(text, "Used to train AI?").answer.startswith("No sign")
    assert answer("We train our staff in privacy.", "Used to train AI?") is None


@pytest.mark.parametrize(
    "relation",
    [
        "Wren LLC is a subsidiary of Heron Holdings, Inc. (“Heron”).",
        "We are wholly owned by Heron Ltd.",
        "Our parent company, Heron, is in Leeds.",
    ],
)
@pytest.mark.parametrize(
    "use", ["Your email address is used by Wren and Heron.", "We share your email address with Heron."]
)
def test_a_parent_company_is_known_by_its_name(relation, use):
    assert any(
        each.startswith("email") and each.endswith("| same") for each in read_after_opening(f"{relation}\n\n{use}")
    )


@pytest.mark.parametrize(
    "relation", ["Heron Games is a subsidiary of Heron Inc.", "We like Chartly, a subsidiary of Heron Inc."]
)
def test_the_service_itself_and_the_parent_of_a_supplier_are_no_affiliates(relation):
    found = read_after_opening(f"{relation}\n\nYour email address is used by Heron.")
    assert not any(each.startswith("email") and each.endswith("| same") for each in found)


@pytest.mark.parametrize(
    "text",
    [
        "All data that we hold is governed by the Heron Privacy Statement.",
        "This notice supplements our Privacy Policy.",
        "This policy should be read together with the privacy notice of Heron.",
        "We handle your data in accordance with our general privacy policy.",
    ],
)
def test_deferring_to_another_notice_is_warned_of(text):
    policy = policy_in(OPENING + text)
    [fault] = policy.diagnostics
    assert (fault.code, fault.severity, fault.line) == ("other-notice", "warning", 5)
    assert text in fault.message
    assert overview(policy)[-1].quotes == (text,)


@pytest.mark.parametrize(
    "text",
    [
        "All data that we hold is governed by this Privacy Policy.",
        "All data that we hold is governed by the Wren Privacy Policy.",
        "This page will show any additions to the privacy policy.",
        "Payments are subject to the Heron Privacy Policy.",
        "This notice supplements the privacy policy above.",
    ],
)
def test_its_own_title_and_a_strangers_notice_are_no_deferral(text):
    assert not policy_in(OPENING.replace("# ", "# Wren ") + text).diagnostics


@pytest.mark.parametrize(
    "promise",
    [
        "This location is never sent to us.",
        "It never leaves your phone.",
        "We have no access to this data.",
        "Your location is not uploaded to our servers.",
        "This information stays on your device.",
    ],
)
def test_data_that_never_reaches_the_service_is_not_collected(promise):
    assert read_after_opening(f"The app asks for permission to access your location. {promise}") == []


@pytest.mark.parametrize(
    "text",
    [
        "The app uses your location. It is not sent to us unless you report a fault.",
        "The app uses your location. Your photos are never sent to us.",
        "The app uses your location. It is never shared with advertisers.",
        "The app uses your location.\n\nBackups are different. They never leave your device.",
        "We collect your location. We never see it.",
    ],
)
def test_a_narrower_promise_takes_nothing_back(text):
    assert any(each.startswith("location") for each in read_after_opening(text))


@pytest.mark.parametrize("kind", ["this non-personal", "anonymous", "aggregated", "this diagnostic"])
def test_a_period_for_other_data_does_not_hold_for_all(kind):
    [statement] = policy_in(f"{OPENING}We keep {kind} information for 45 days.").statements[:1]
    assert not any("45 days" in quote for quote in statement.quotes)


def test_a_period_that_ends_in_anonymising_holds():
    [statement] = policy_in(f"{OPENING}We keep your data for 45 days, and then anonymize it.").statements[:1]
    assert any("45 days" in quote for quote in statement.quotes)


@pytest.mark.parametrize(
    "denial", ["We do not store this data.", "It is never saved.", "We never keep your IP address."]
)
def test_data_that_is_not_kept_escapes_the_general_period(denial):
    text = f"We use your IP address to prevent fraud. {denial}\n\nWe keep your personal data for 45 days."
    assert read_after_opening(text)[0].endswith("ours | no_retention")


def test_a_provider_may_keep_what_the_service_does_not():
    text = "We share your card number with our service providers.\n\nWe do not store your card number."
    assert read_after_opening(text) == ["payment_card | ~ | service_providers"]


def test_an_opt_out_adds_data_to_training_that_is_stated():
    text = "We use your photos to train AI if you agree.\n\nYou can opt out of training AI models on your messages."
    assert read_after_opening(text)[-1] == "messages | ai_training | ours | opt-out"


def test_a_promise_on_location_covers_the_precise_one():
    assert read_after_opening("We use your precise location for maps. Your location never leaves your device.") == []
