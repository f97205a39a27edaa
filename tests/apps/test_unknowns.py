"""What is not known of an app is never told as nothing."""

import json
import plistlib

import pytest

from tests.apps.projects import CRASHES, gradle, manifest, podfile_lock, store_label
from tests.apps.test_labels import EXPORT
from tests.apps.test_unseen import said

OWN, KIT = "App/PrivacyInfo.xcprivacy", "Pods/Kit/PrivacyInfo.xcprivacy"
LABEL = "fastlane/app_privacy_details.json"
SILENT = plistlib.dumps({"NSPrivacyTracking": False})
COLLECTS = "PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA"
NOT_INSTALLED = {"Podfile.lock": podfile_lock("Maps")}
UNKNOWN = {"build.gradle": gradle("plain:one:1")}
UNRESOLVED = {"build.gradle": "dependencies {\n  implementation pick(1)\n}"}


@pytest.mark.parametrize(
    ("files", "store", "cause"),
    [
        (NOT_INSTALLED, "apple", "pod install"),
        (NOT_INSTALLED | {OWN: manifest()}, "apple-manifest", "pod install"),
        (UNKNOWN, "play", "plain:one"),
        (UNRESOLVED, "play", "build.gradle:2"),
        ({KIT: SILENT}, "apple", "manifest of Kit does not say"),
        ({OWN: SILENT}, "apple", "manifest of App does not say"),
        ({KIT: manifest(domains=["t.example"])}, "apple", "Kit tracks"),
        ({"Pods/Ads-Global/PrivacyInfo.xcprivacy": manifest()}, "apple", "has data for Ads-Global"),
    ],
)
def test_a_draft_says_that_nothing_is_collected_only_if_that_is_known_or_stated(project, run, files, store, cause):
    folder = project(files)
    command = ["label", "draft", folder, "--store", store, "-o", folder / "draft"]
    refused = run(*command)
    assert (refused.exit_code, (folder / "draft").exists()) == (2, False)
    assert cause in refused.stderr and "--nothing-collected" in refused.stderr
    stated = run(*command, "--nothing-collected")
    assert stated.exit_code == 0
    assert "nothing is collected from --nothing-collected" in said(stated)


def test_the_teams_own_answer_states_it_too(project, run):
    kept = run("label", "draft", project(NOT_INSTALLED | {LABEL: store_label()}), "--store", "apple")
    assert "nothing is collected from your label The draft may lack data" in said(kept)
    command = ["label", "draft", project(UNKNOWN, "android"), "--store", "play", "--answer"]
    assert "nothing is collected from --answer" in said(run(*command, f"{COLLECTS}=false"))
    collecting = run(*command, f"{COLLECTS}=true")
    assert (collecting.exit_code, "nothing is collected" in said(collecting)) == (0, False)


def test_nobody_can_state_it_against_a_manifest(project, run):
    result = run("label", "draft", project({KIT: CRASHES}), "--store", "apple", "--nothing-collected")
    assert (result.exit_code, result.stdout, "CRASH_DATA" in result.stderr) == (2, "", True)


def test_a_draft_of_nothing_says_what_it_rests_on(project, run):
    result = run("label", "draft", project({KIT: manifest()}), "--store", "apple")
    assert json.loads(result.stdout) == json.loads(store_label())
    assert "nothing is collected from Kit (its manifest) Nothing tells what your own code collects" in said(result)


@pytest.mark.parametrize(
    ("files", "is_open"),
    [(NOT_INSTALLED, True), ({KIT: SILENT}, True), ({KIT: manifest()}, False), (UNRESOLVED, False)],
)
def test_a_draft_and_its_check_own_up_to_what_they_do_not_cover(project, run, files, is_open):
    folder = project(files | {OWN: CRASHES, LABEL: store_label()})
    drafted = run("label", "draft", folder, "--store", "apple", "-o", folder / LABEL)
    assert ("The draft may lack data" in said(drafted)) == is_open
    checked = run("label", "check", folder)
    outcome = ", but what is collected by 1 dependency on iOS is not known" if is_open else ""
    assert checked.stdout.splitlines()[0].endswith(f"no omission found{outcome}")
    assert checked.exit_code == 0


def test_a_platform_with_no_label_is_named(project, run):
    folder = project(UNKNOWN | {"data_safety.csv": EXPORT})
    assert "was not checked" not in said(run("label", "check", folder))
    project({KIT: CRASHES})
    assert "No App Store label was found, so the iOS app was not checked" in said(run("label", "check", folder))
    assert "No App Store label" in run("label", "check", folder, "--format", "json").stderr
