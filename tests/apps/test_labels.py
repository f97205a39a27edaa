import json
import plistlib
import shutil

import pytest

from policyengine.apps.sdk_table import SdkTable
from tests.apps.projects import CASES, CRASHES, TRACKER, entry, gradle, manifest, podfile_lock, store_label

LABEL = "fastlane/app_privacy_details.json"
ADMOB = "com.google.android.gms:play-services-ads:23.0.0"
EXPORT = """\
Question ID (machine readable),Response ID (machine readable),Response value,Answer requirement,Human-friendly question label
PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA,,TRUE,REQUIRED,"Erhebt die App Daten, oder nicht?"
PSL_DATA_DELETION_URL,,https://trail.example/Delete,MAYBE_REQUIRED,
PSL_DATA_TYPES_IDENTIFIERS,PSL_DEVICE_ID,true,MULTIPLE_CHOICE,
PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:PSL_DATA_USAGE_COLLECTION_AND_SHARING,PSL_DATA_USAGE_ONLY_COLLECTED,true,,
PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:DATA_USAGE_USER_CONTROL,PSL_DATA_USAGE_USER_CONTROL_OPTIONAL,true,,
PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:DATA_USAGE_COLLECTION_PURPOSE,PSL_ANALYTICS,true,,
"""


@pytest.fixture
def omitted(run):
    def omitted(folder, *options):
        result = run("label", "check", folder, "--format", "json", *options)
        assert result.exit_code == int(any(not it.get("exception", {}).get("holds") for it in result.objects)), (
            result.stderr
        )
        return {line["type"]: line for line in result.objects}

    return omitted


def test_a_label_that_says_nothing_omits_what_the_manifests_say(omitted):
    found = omitted(CASES / "label-omits")
    assert {kind: line["sdks"] for kind, line in found.items()} == {"CRASH_DATA": ["Crashes"], "DEVICE_ID": ["Beacon"]}
    assert "used for tracking" in found["DEVICE_ID"]["message"]


@pytest.mark.parametrize(
    ("purposes", "protections", "missing"),
    [
        (["ANALYTICS"], ["DATA_LINKED_TO_YOU", "DATA_USED_TO_TRACK_YOU"], "collected for ThirdPartyAdvertising"),
        (["THIRD_PARTY_ADVERTISING"], ["DATA_NOT_LINKED_TO_YOU", "DATA_USED_TO_TRACK_YOU"], "linked"),
        (["THIRD_PARTY_ADVERTISING"], ["DATA_LINKED_TO_YOU"], "tracking"),
    ],
)
def test_each_aspect_is_compared(project, omitted, purposes, protections, missing):
    files = {LABEL: store_label(("DEVICE_ID", purposes, protections)), "Pods/Beacon/PrivacyInfo.xcprivacy": TRACKER}
    assert omitted(project(files))["DEVICE_ID"]["missing"] == [missing]


@pytest.mark.parametrize("separator", ",;\t")
def test_sharing_is_compared_for_play_and_only_android_sdks_count(project, omitted, separator):
    files = {
        "form.csv": EXPORT.replace(",", separator),
        "build.gradle": gradle(ADMOB),
        "ios/Podfile.lock": podfile_lock("Sentry"),
    }
    found = omitted(project(files))
    assert "shared" in found["PSL_DEVICE_ID"]["missing"]
    assert "collected" not in found["PSL_DEVICE_ID"]["missing"]
    assert "PSL_CRASH_LOGS" not in found


def test_an_answer_for_the_other_store_is_likely_and_brings_no_purposes(project, omitted):
    found = omitted(project({"form.csv": EXPORT, "build.gradle": gradle("com.bugsnag:bugsnag-android:6")}))
    assert "PSL_DEVICE_ID" not in found
    assert found["PSL_CRASH_LOGS"]["certainty"] == "likely"


def test_permissions_ask_and_never_fail(project, run):
    android = """<manifest xmlns:android="http://schemas.android.com/apk/res/android"
        xmlns:tools="http://schemas.android.com/tools">
        <uses-permission android:name="android.permission.READ_CONTACTS"/>
        <uses-permission android:name="android.permission.RECORD_AUDIO" tools:node="remove"/></manifest>"""
    info = plistlib.dumps({"NSCameraUsageDescription": "Scan", "NSUserTrackingUsageDescription": "Ads"})
    files = {"form.csv": EXPORT, LABEL: store_label(), "src/main/AndroidManifest.xml": android, "A/Info.plist": info}
    result = run("label", "check", project(files | {"build.gradle": ""}))
    assert result.exit_code == 0
    for words in ("Does PSL_CONTACTS leave", "Does PHOTOS_OR_VIDEOS leave", "Which data is used for tracking?"):
        assert words in result.stdout
    assert "AUDIO" not in result.stdout


def test_a_waiver_holds_until_more_is_omitted(project, run, omitted, tmp_path):
    folder = project({LABEL: store_label(), "Pods/Crashes/PrivacyInfo.xcprivacy": CRASHES})
    baseline = ("--baseline", tmp_path / "baseline.yaml")
    assert run("label", "check", folder, *baseline, "--add-exceptions", 'Off in "release"').exit_code == 0
    assert omitted(folder, *baseline)["CRASH_DATA"]["exception"]["holds"]
    assert run("check", folder, *baseline).exit_code == 0
    project({"Pods/Other/PrivacyInfo.xcprivacy": manifest(entry("CrashData", "AppFunctionality", linked=True))})
    assert omitted(folder, *baseline)["CRASH_DATA"]["exception"]["lapsed"] == ["also by Other", "also linked"]


def test_a_waiver_needs_a_reason(run, write):
    baseline = write("baseline.yaml", "version: 1\nexceptions:\n  - omission: CRASH_DATA\n")
    result = run("label", "check", CASES / "label-omits", "--baseline", baseline)
    assert result.exit_code == 2
    assert "'reason' is missing" in result.stderr


@pytest.mark.parametrize("broken", ["Pods/Beacon/PrivacyInfo.xcprivacy", "Podfile.lock", LABEL])
def test_no_label_is_vouched_for_past_a_broken_file(project, run, broken):
    folder = project({LABEL: store_label(), "Podfile": "", broken: '[{"data_protections": '})
    for command in (["check"], ["draft", "--store", "apple"]):
        result = run("label", *command, folder)
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.count(f"{broken}:") == 1


def test_a_project_without_a_label_says_what_to_do(project, run):
    result = run("label", "check", project({"Podfile.lock": podfile_lock("Sentry")}))
    assert result.exit_code == 2
    assert "label draft" in result.stderr


def test_a_merged_manifest_has_the_union_of_the_reasons(run):
    drafted = plistlib.loads(run("label", "draft", CASES / "api-reasons", "--store", "apple-manifest").stdout_bytes)
    assert [list(api.values()) for api in drafted["NSPrivacyAccessedAPITypes"]] == [
        ["NSPrivacyAccessedAPICategorySystemBootTime", ["35F9.1"]],
        ["NSPrivacyAccessedAPICategoryUserDefaults", ["1C8F.1", "CA92.1"]],
    ]


def test_a_draft_keeps_the_apps_answers_and_names_each_sdk(project, run):
    own = ("NAME", ["APP_FUNCTIONALITY"], ["DATA_LINKED_TO_YOU"])
    folder = project({LABEL: store_label(own), "Pods/Crashes/PrivacyInfo.xcprivacy": CRASHES})
    shutil.copy(CASES / "expo" / "app.json", folder)
    result = run("label", "draft", folder, "--store", "apple", "-o", folder / LABEL)
    drafted = {it["category"]: tuple(it.values()) for it in json.loads((folder / LABEL).read_text())}
    assert list(drafted) == ["CRASH_DATA", "NAME", "PRECISE_LOCATION"]
    assert drafted["NAME"] == own
    assert "CRASH_DATA: collected for APP_FUNCTIONALITY\n    from Crashes (its manifest)" in result.stderr


def test_a_draft_loses_no_answer_that_it_cannot_read(project, run):
    label = store_label(("DREAMS", ["ANALYTICS"], ["DATA_LINKED_TO_YOU"]))
    folder = project({LABEL: label})
    assert run("label", "draft", folder, "--store", "apple", "-o", folder / LABEL).exit_code == 2
    assert (folder / LABEL).read_text() == label


def test_a_draft_replaces_no_other_file(project, run):
    folder = project({"Pods/Crashes/PrivacyInfo.xcprivacy": CRASHES})
    target = folder / "Pods/Crashes/PrivacyInfo.xcprivacy"
    assert run("label", "draft", folder, "--store", "apple-manifest", "-o", target).exit_code == 2


def test_a_play_draft_fills_in_the_teams_export(project, run):
    drafted = run(
        "label", "draft", project({"form.csv": EXPORT, "build.gradle": gradle(ADMOB)}), "--store", "play"
    ).stdout
    assert drafted.startswith(EXPORT.replace("TRUE", "true"))
    assert "PSL_DEVICE_ID:DATA_USAGE_SHARING_PURPOSE,PSL_ADVERTISING,true" in drafted
    assert "PSL_DEVICE_ID:DATA_USAGE_USER_CONTROL,PSL_DATA_USAGE_USER_CONTROL_REQUIRED" not in drafted


def test_a_play_draft_invents_no_answer_about_accounts(project, run):
    result = run("label", "draft", project({"build.gradle": gradle(ADMOB)}), "--store", "play")
    assert len(result.stdout.splitlines()) == 783
    assert "PSL_ACM_NONE,," in result.stdout
    assert "no answer on account creation" in result.stderr


def test_a_play_draft_with_the_teams_answers_is_one_that_play_takes(project, run, write):
    draft = ("label", "draft", project({"build.gradle": gradle(ADMOB)}), "--store", "play")
    result = run(*draft, "--answer", "PSL_ACM_NONE", "--answer", "PSL_DATA_COLLECTION_ENCRYPTED_IN_TRANSIT=yes")
    assert run("validate", "--strict", write("draft.csv", result.stdout)).exit_code == 0
    assert "did you mean 'PSL_ACM_NONE'" in run(*draft, "--answer", "ACM_NONE").stderr


def test_a_manifest_that_tracks_without_a_domain_is_one_that_apple_takes(project, run, write):
    folder = project({"Podfile.lock": podfile_lock("Google-Mobile-Ads-SDK")})
    drafted = run("label", "draft", folder, "--store", "apple-manifest").stdout_bytes
    assert any(
        it["NSPrivacyCollectedDataTypeTracking"] for it in plistlib.loads(drafted)["NSPrivacyCollectedDataTypes"]
    )
    assert run("validate", "--strict", write("PrivacyInfo.xcprivacy", drafted)).exit_code == 0


def test_an_empty_manifest_of_a_known_collector_raises_a_question(project, run):
    result = run(
        "label", "check", project({LABEL: store_label(), "Pods/AppLovinSDK/PrivacyInfo.xcprivacy": manifest()})
    )
    assert result.exit_code == 0
    assert "Does AppLovinSDK collect DEVICE_ID" in result.stdout


def round_trip(run, folder, store, file, *options):
    drafted = run("label", "draft", folder, "--store", store, *options)
    assert drafted.exit_code == 0, drafted.stderr
    file.write_bytes(drafted.stdout_bytes)
    assert run("validate", file).exit_code == 0
    assert run("label", "check", folder, "--label", file).exit_code == 0
    assert run("label", "draft", folder, "--store", store, "--label", file, *options).stdout == drafted.stdout


@pytest.mark.parametrize("store", ["apple", "apple-manifest", "play"])
def test_a_draft_for_every_sdk_of_the_table_validates_and_passes(project, run, tmp_path, store):
    names = [entry.names for entry in SdkTable.load().entries]
    files = {
        "Podfile.lock": podfile_lock(*(it["cocoapods"][0] for it in names)),
        "build.gradle": gradle(*(name.replace("*", "x") for it in names for name in it["maven"])),
    }
    round_trip(run, project(files), store, tmp_path / "draft")
    if store != "play":
        assert run("validate", "--strict", tmp_path / "draft").exit_code == 0


@pytest.mark.parametrize("store", ["apple", "apple-manifest", "play"])
@pytest.mark.parametrize("app", ["kashakeibo", "todolist-app", "sigarasizim", "rocket-meals", "mattermost"])
def test_drafts_for_real_apps_validate_and_pass(corpus, run, tmp_path, app, store):
    # Nothing says what this one's dependencies collect.
    options = ["--nothing-collected"] if app == "rocket-meals" else []
    assert run("label", "draft", corpus / "apps" / app, "--store", store).exit_code == (2 if options else 0)
    round_trip(run, corpus / "apps" / app, store, tmp_path / "draft", *options)


def test_a_real_android_app_gets_only_plays_form(corpus, run, tmp_path):
    round_trip(run, corpus / "apps/opensvpn", "play", tmp_path / "draft")
    assert run("label", "draft", corpus / "apps/opensvpn", "--store", "apple").exit_code == 2


@pytest.mark.parametrize(
    ("app", "types"),
    [
        ("whatthephrase", "CRASH_DATA OTHER_DIAGNOSTIC_DATA PRODUCT_INTERACTION DEVICE_ID COARSE_LOCATION"),
        ("kashakeibo", "OTHER_DIAGNOSTIC_DATA PHONE_NUMBER OTHER_DATA OTHER_USAGE_DATA USER_ID COARSE_LOCATION"),
        ("todolist-app", "PSL_USER_ACCOUNT PSL_EMAIL PSL_NAME PSL_USER_GENERATED_CONTENT PSL_DEVICE_ID"),
    ],
)
def test_the_omissions_of_three_reviewed_apps(corpus, omitted, app, types):
    assert omitted(corpus / "apps" / app).keys() == set(types.split())


def test_a_stored_table_and_stored_waivers_still_open(examples, omitted):
    stored = CASES.parent.parent / "stored"
    options = ("--sdk-table", stored / "sdk-table-1.yaml", "--baseline", stored / "waivers-1.yaml")
    found = omitted(examples / "trail", *options)
    assert list(found) == ["CRASH_DATA", "PRECISE_LOCATION", "USER_ID"]
    assert all(line["exception"]["holds"] for line in found.values())
