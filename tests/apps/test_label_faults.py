"""A label passes only for what it clearly says, and a draft loses nothing without a word."""

import csv
import io
import json
import plistlib

import pytest
from openpyxl import Workbook

from tests.apps.projects import CASES, CRASHES, TRACKER, entry, gradle, manifest, podfile_lock, store_label
from tests.apps.test_labels import ADMOB, EXPORT, LABEL
from tests.apps.test_unseen import said

BEACON = "Pods/Beacon/PrivacyInfo.xcprivacy"
OWN = "App/PrivacyInfo.xcprivacy"
CHOSEN = "PSL_DATA_TYPES_IDENTIFIERS,PSL_DEVICE_ID,true,MULTIPLE_CHOICE,\n"
ONLY_TICKED = EXPORT.partition("PSL_DATA_USAGE_RESPONSES")[0]
LINKED, UNLINKED, NOTHING = "DATA_LINKED_TO_YOU", "DATA_NOT_LINKED_TO_YOU", "DATA_NOT_COLLECTED"
NAME = ("NAME", ["ANALYTICS"], [LINKED])
POSTCODE = entry("Postcode", "Analytics", linked=True, tracking=True)


@pytest.mark.parametrize(
    ("name", "label", "why"),
    [
        ("form.csv", EXPORT.replace("TRUE", "false"), "nothing is collected or shared, yet names PSL_DEVICE_ID"),
        ("form.csv", EXPORT.replace("TRUE", ""), "does not say that any data is collected"),
        ("form.csv", EXPORT.replace(CHOSEN, CHOSEN.replace("true", "")), "does not tick it"),
        ("form.csv", EXPORT + CHOSEN.replace("true", "false"), "another answer at line 4"),
        (LABEL, store_label(NAME)[:-1] + ", " + store_label()[1:], "nothing is collected, yet names NAME"),
        (LABEL, store_label(("NAME", ["ANALYTICS"], [LINKED, NOTHING])), "nothing is collected, yet names NAME"),
        (LABEL, store_label(("NAME", ["ANALYTICS"], [LINKED, UNLINKED])), "and that it is not"),
        (LABEL, store_label(NAME, ("NAME", ["ANALYTICS"], [UNLINKED])), "and that it is not"),
    ],
)
def test_a_contradiction_fails_until_a_draft_settles_it(project, run, tmp_path, name, label, why):
    folder = project({name: label, "build.gradle": "", "Podfile": ""})
    result = run("label", "check", folder, "--baseline", tmp_path / "b.yaml", "--add-exceptions", "Fine")
    assert result.exit_code == 1
    assert why in said(result)
    [line] = run("label", "check", folder, "--format", "json").objects
    assert line["type"] == "CONTRADICTION"
    assert line["line"]
    drafted = run("label", "draft", folder, "--store", "apple" if name == LABEL else "play", "-o", folder / name)
    assert "Your label contradicts itself" in said(drafted)
    assert run("label", "check", folder).exit_code == 0


def test_a_flag_that_a_filed_manifest_lacks_is_not_counted_as_said(project, run, write):
    vague = entry("DeviceID", "ThirdPartyAdvertising", linked=True)
    del vague["NSPrivacyCollectedDataTypeTracking"]
    label = ("--label", write("filed.xcprivacy", manifest(vague)))
    [line] = run("label", "check", project({BEACON: TRACKER}), *label, "--format", "json").objects
    assert line["missing"] == ["tracking"]


def test_data_that_is_called_ephemeral_and_goes_to_an_sdk_raises_a_question(project, run):
    export = EXPORT + "PSL_DATA_USAGE_RESPONSES:PSL_DEVICE_ID:PSL_DATA_USAGE_EPHEMERAL,,true,,\n"
    result = run("label", "check", project({"form.csv": export, "build.gradle": gradle(ADMOB)}))
    assert "Is PSL_DEVICE_ID ephemeral" in said(result)


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        (POSTCODE, "DataTypePostcode', for Analytics, linked to the user, used for tracking"),
        (entry("Name", "Analytics", "Resale"), "Name, for Analytics and the unknown purpose"),
        (entry("Name"), "Name, with no purpose given"),
        (entry("Name", "Analytics") | {"NSPrivacyCollectedDataType": ""}, "a blank type"),
    ],
)
def test_what_an_sdk_declares_in_unknown_words_fails(project, run, declared, words):
    folder = project({LABEL: store_label(NAME), BEACON: manifest(declared, domains=["t.example"])})
    drafted = run("label", "draft", folder, "--store", "apple", "-o", folder / LABEL)
    assert "The draft is incomplete" in said(drafted)
    assert words in said(drafted)
    result = run("label", "check", folder)
    assert result.exit_code == 1
    assert words in said(result)
    assert ("tracks, but names none" in said(result)) == (declared is not POSTCODE)
    [line] = run("label", "check", folder, "--format", "json").objects
    assert (line["type"], line["sdks"], line["entries"][0]["line"]) == ("UNREADABLE", ["Beacon"], 7)


def test_a_waiver_of_unreadable_data_is_for_those_entries_of_that_sdk(project, run, tmp_path):
    folder = project({LABEL: store_label(NAME), BEACON: manifest(POSTCODE)})
    check = ("label", "check", folder, "--baseline", tmp_path / "b.yaml")
    assert run(*check, "--add-exceptions", "On the label as a coarse location").exit_code == 0
    project({BEACON: manifest(entry("Name", "Analytics"), POSTCODE)})
    assert run(*check).exit_code == 0
    project(
        {BEACON: manifest(POSTCODE, entry("Town", "Analytics")), "Pods/B/PrivacyInfo.xcprivacy": manifest(POSTCODE)}
    )
    found = {line["sdks"][0]: line for line in run(*check, "--format", "json").objects}
    assert "Town" in found["Beacon"]["exception"]["lapsed"][0]
    assert "exception" not in found["B"]


def test_a_stored_waiver_of_unreadable_data_still_holds(project, run):
    folder = project({LABEL: store_label(NAME), BEACON: manifest(POSTCODE)})
    assert run("label", "check", folder, "--baseline", CASES.parent.parent / "stored/waivers-2.yaml").exit_code == 0


def test_no_policy_is_vouched_for_past_unreadable_data(project, run, examples):
    result = run("label", "check", project({BEACON: manifest(POSTCODE)}), "--policy", examples / "p3p/bookshop.xml")
    assert (result.exit_code, "UNREADABLE" in result.stdout) == (1, True)


def test_no_draft_says_that_nothing_is_collected_past_unreadable_data(project, run):
    result = run("label", "draft", project({BEACON: manifest(POSTCODE)}), "--store", "apple")
    assert (result.exit_code, result.stdout, "Postcode" in result.stderr) == (2, "", True)


def test_a_draft_says_which_answers_were_not_the_teams(project, run):
    result = run("label", "draft", project({"form.csv": ONLY_TICKED, "build.gradle": gradle(ADMOB)}), "--store", "play")
    assert "form.csv:4: warning: your label ticks PSL_DEVICE_ID, but does not say whether" in said(result)
    assert "from your label (only: ticked) and com.google" in said(result)
    assert "as required and not ephemeral" in said(result)


def test_a_label_is_credited_only_with_what_it_says(project, run):
    folder = project({LABEL: store_label(("DEVICE_ID", [], [UNLINKED]), NAME), BEACON: TRACKER})
    result = said(run("label", "draft", folder, "--store", "apple"))
    assert "from your label (only: collected) and Beacon" in result
    assert "linked to the user from your label " in result
    assert "gives no purpose for DEVICE_ID" in result


def test_a_draft_never_turns_the_teams_yes_into_a_no(project, run):
    folder = project({"form.csv": ONLY_TICKED.replace(CHOSEN, ""), "build.gradle": ""})
    result = run("label", "draft", folder, "--store", "play")
    assert "PERSONAL_DATA,,true" in result.stdout
    assert "data is collected, but not which" in said(result)
    project({"build.gradle": gradle(ADMOB)})
    denial = ("--answer", "PSL_DATA_COLLECTION_COLLECTS_PERSONAL_DATA=false")
    assert run("label", "draft", folder, "--store", "play", *denial).exit_code == 2


@pytest.mark.parametrize("target", ["Podfile.lock", BEACON, OWN, "App/Info.plist", "app.json", "table.yaml"])
def test_not_even_force_replaces_an_input(project, run, target):
    files = {"Podfile.lock": podfile_lock("Beacon"), BEACON: TRACKER, OWN: CRASHES, "table.yaml": "sdks: []"}
    folder = project(files | {"App/Info.plist": plistlib.dumps({}), "app.json": '{"expo": {}}'})
    options = ("--sdk-table", folder / "table.yaml", "-o", folder / target, "--force")
    assert "output-is-input" in run("label", "draft", folder, "--store", "apple", *options).stderr


def test_a_label_is_not_replaced_by_another_kind_of_file(project, run):
    folder = project({"app.json": (CASES / "expo/app.json").read_text(), "build.gradle": "", "Podfile": ""})
    book = Workbook()
    for row in csv.reader(io.StringIO(EXPORT)):
        book.active.append(row)
    book.save(folder / "form.xlsx")
    for store, name in (("play", "form.xlsx"), ("apple-manifest", "app.json")):
        result = run("label", "draft", folder, "--store", store, "--label", folder / name, "-o", folder / name)
        assert "output-is-input" in result.stderr


def test_a_play_draft_keeps_the_teams_columns_and_rows(project, run):
    header, first, *others = EXPORT.splitlines()
    lines = ["", f"Notes,{header},", f'"Asked Legal, in May",{first},x', "One,,,,,", "Two,,,,,"]
    folder = project({"form.csv": "\n".join(lines + [f",{it}" for it in others]), "build.gradle": gradle(ADMOB)})
    result = run("label", "draft", folder, "--store", "play", "-o", folder / "form.csv")
    rows = list(csv.reader(io.StringIO((folder / "form.csv").read_text())))
    assert [row[5:] for row in rows[:4]] == [["Notes", ""], ["Asked Legal, in May", "x"], ["One", ""], ["Two", ""]]
    assert {len(row) for row in rows} == {7}
    assert "Your own columns are kept ('Notes'" in said(result)


@pytest.mark.parametrize(
    ("store", "name", "content", "lost"),
    [
        ("play", "form.csv", f"Filed in May\n{EXPORT}", "the title 'Filed in May'"),
        ("apple", LABEL, json.dumps([json.loads(store_label(NAME))[0] | {"why": "Sign-up"}]), "the unknown key 'why'"),
        ("apple-manifest", OWN, CRASHES.decode().replace("<dict>", "<!-- Why --><dict>"), "the comments"),
    ],
)
def test_what_a_draft_cannot_keep_is_lost_only_by_force(project, run, store, name, content, lost):
    folder = project({name: content, "build.gradle": "", "Podfile": ""})
    draft = ("label", "draft", folder, "--store", store, "-o", folder / name)
    assert f"would not keep {lost}" in said(run(*draft))
    assert (folder / name).read_text() == content
    assert run(*draft, "--force").exit_code == 0


def test_a_merged_manifest_names_the_domain_that_it_leaves_off(project, run):
    folder = project({BEACON: manifest(entry("Name", "Analytics"), domains=["our servers"])})
    assert "'our servers' is not a domain" in run("label", "draft", folder, "--store", "apple-manifest").stderr


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
def test_a_redraft_keeps_the_forms_line_ends(run, examples, tmp_path, line_end):
    form = tmp_path / "form.csv"
    run("label", "draft", examples / "trail", "--store", "play", "-o", form)
    written = form.read_bytes().replace(b"\n", line_end)
    form.write_bytes(written)
    assert run("label", "draft", examples / "trail", "--store", "play", "--label", form, "-o", form).exit_code == 0
    assert form.read_bytes() == written
