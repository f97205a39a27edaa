"""`label check --policy`."""

import pytest

from tests.apps.projects import CRASHES, TRACKER, gradle, store_label
from tests.apps.test_labels import EXPORT

SDKS = {"Pods/Beacon/PrivacyInfo.xcprivacy": TRACKER, "Pods/Crashes/PrivacyInfo.xcprivacy": CRASHES}
LABEL = {
    "fastlane/app_privacy_details.json": store_label(("EMAIL_ADDRESS", ["APP_FUNCTIONALITY"], ["DATA_LINKED_TO_YOU"]))
}


@pytest.fixture
def unmentioned(run, write, project):
    def unmentioned(files, text):
        policy = write("policy.md", f"# Privacy Policy\n\n{text}")
        result = run("label", "check", project(files), "--policy", policy, "--format", "json")
        assert result.exit_code == int(bool(result.objects)), result.stderr
        return {line["type"]: line for line in result.objects if "policy" in line}

    return unmentioned


def test_it_names_what_the_label_and_each_sdk_declare(unmentioned):
    found = unmentioned(SDKS | LABEL, "We collect crash reports. We do not collect your device ID.")
    assert {kind: (line["sdks"], line["on_label"]) for kind, line in found.items()} == {
        "DEVICE_ID": (["Beacon"], False),
        "EMAIL_ADDRESS": ([], True),
    }


def test_broad_words_are_a_mention(unmentioned):
    assert not unmentioned(SDKS | LABEL, "We collect your contact details.").get("EMAIL_ADDRESS")


def test_ads_must_be_mentioned_too_and_no_label_is_needed(unmentioned):
    text = "We collect diagnostics and device identifiers."
    assert "advertising or tracking" in unmentioned(SDKS, text)["DEVICE_ID"]["message"]
    assert not unmentioned(SDKS, text + " We share device identifiers with ad networks.")


def test_the_text_says_that_a_machine_read_it(run, project, examples):
    result = run("label", "check", project(SDKS), "--policy", examples / "prose/larkspur.md")
    assert "(privacy policy): 2 omissions" in result.stdout
    assert "read by machine" in result.stdout


def test_a_store_with_no_label_is_still_held_against_the_policy(unmentioned):
    android = {"android/build.gradle": gradle("com.google.firebase:firebase-crashlytics:19.0.0"), "ios/Podfile": ""}
    text = "We collect your email address, crash reports and diagnostics."
    assert set(unmentioned(android | LABEL, text)) == set(unmentioned(android, text)) == {"PSL_DEVICE_ID"}


def test_so_is_the_store_that_a_named_label_is_not_for(run, write, project):
    folder = project(SDKS | {"android/build.gradle": ""})
    form = write("form.csv", EXPORT)
    policy = write("policy.md", "# Privacy Policy\n\nWe collect device IDs, and share them with ad networks.")
    result = run("label", "check", folder, "--label", form, "--policy", policy, "--format", "json")
    assert [line["type"] for line in result.objects] == ["CRASH_DATA"]


@pytest.mark.parametrize(
    "denial",
    [
        "We never collect your name or device identifiers.",
        "We don't collect device IDs.",
        "We collect no device identifiers.",
        "Your device ID is never collected.",
        "Do we collect your device ID? No.",
    ],
)
@pytest.mark.parametrize("collected", ["crash reports", "crash reports and unique identifiers"])
def test_a_denial_is_quoted_and_outweighs_broad_words(unmentioned, denial, collected):
    line = unmentioned(SDKS, f"We collect {collected} to show ads.\n\n{denial}")["DEVICE_ID"]
    assert line["denial"] == denial
    assert line["message"] == f'The policy says "{denial[:-1]}", yet Beacon declares device or browser ID'


@pytest.mark.parametrize(
    "sentence",
    [
        "We do not store your device ID.",
        "We never sell your device ID.",
        "We do not collect your device ID unless you agree.",
        "We do not knowingly collect device IDs from children.",
        "We collect your device ID. We do not collect your device ID in the background.",
    ],
)
def test_a_narrower_denial_takes_no_mention_away(unmentioned, sentence):
    assert not unmentioned(SDKS, f"We collect crash reports and unique identifiers to show ads.\n\n{sentence}")


def test_a_denial_of_ads_or_of_everything_is_quoted(unmentioned):
    found = unmentioned(SDKS, "We collect crash reports and device IDs. We do not show ads.")
    assert found["DEVICE_ID"]["denial"] == "We do not show ads."
    nothing = "We do not collect any personal information."
    assert unmentioned(SDKS, nothing)["CRASH_DATA"]["denial"] == nothing


def test_a_draft_of_the_policy_keeps_its_denials(run, write, project):
    policy = write("policy.md", "# Privacy Policy\n\nWe collect your email address. We never collect crash reports.")
    drafted = write("policy.yaml", run("draft", policy).stdout)
    assert "1 denial, 1 omission" in run("label", "check", project(SDKS), "--policy", drafted).stdout


def test_data_that_only_a_narrow_denial_names_is_not_called_unmentioned(unmentioned):
    line = unmentioned(SDKS, "We collect crash reports to show ads. We do not store your device ID.")["DEVICE_ID"]
    assert line["denial"] is None
    assert line["message"].startswith('The policy says "We do not store your device ID", but not that it collects')
