import json
import shutil

import pytest

from policyengine import read
from policyengine.reports.report import REPORTS
from tests.apps.projects import CASES, CRASHES, FIREBASE, TRACKER, gradle, manifest, package_resolved, podfile_lock

NO_POLICY = 'block "Declare it" if no policy\n'


@pytest.fixture
def rows(run):
    def rows(*arguments):
        return {it["name"]: it for it in run("check", *arguments, "--format", "json").objects}

    return rows


def test_a_listed_sdk_without_its_manifest_fails(run):
    result = run("check", CASES / "Notes.app")
    assert result.exit_code == 3
    assert "Apple requires a privacy manifest of Alamofire" in result.stdout
    assert "validate" not in result.stdout


def test_a_version_before_the_first_manifest_fails_without_being_installed(project, rows):
    pins = package_resolved(FIREBASE, "https://example.com/google/gtm-session-fetcher", version="3.0.0")
    found = rows(project({"Package.resolved": pins}))
    assert found["firebase-ios-sdk"]["verdict"] == "limit"
    assert "gtm-session-fetcher" not in found


def test_flutters_placeholder_is_not_taken_for_the_framework(project, run):
    lock = podfile_lock("Flutter") + "EXTERNAL SOURCES:\n  Flutter:\n    :path: Flutter\n"
    assert run("check", project({"ios/Podfile.lock": lock, "ios/Flutter/Flutter.podspec": ""})).exit_code == 0


def test_expos_manifest_is_judged(rows):
    assert rows(CASES / "expo")["Trail Log"]["verdict"] == "block"


def test_expos_manifest_is_the_apps_own():
    [policy] = read(CASES / "expo/app.json")
    assert "sdk_vendor" not in {name for it in policy.statements for term in it.recipients for name in term.names}


def test_a_rule_tells_the_kinds_of_dependency_apart(examples, rows, write):
    kinds = ("format is not-installed", "format is unknown-sdk", "format is missing-manifest", 'sdk is "Sentry"')
    rules = write("r.rules", "".join(f"block if {kind}\n" for kind in kinds))
    found = {name: it["rule"]["index"] for name, it in rows(examples / "trail", "--rules", rules).items() if it["rule"]}
    assert found == {"ContourLines": 1, "androidx.core:core-ktx": 2, "Alamofire": 3, "Sentry": 4}


def test_slices_and_subspecs_make_one_row_with_all_that_they_say(project, rows):
    slices = {
        f"Pods/Beacon/Kit.xcframework/{it}/Kit.framework/PrivacyInfo.xcprivacy": CRASHES for it in ("ios", "tvos")
    }
    found = rows(project(slices | {"Pods/Beacon/Sources/Advertising/Resources/More/PrivacyInfo.xcprivacy": TRACKER}))
    assert list(found) == ["Beacon"]
    assert {"crash_data", "device_id"} <= set(found["Beacon"]["units"])
    assert found["Beacon"]["hosts"] == ["t.example"]


def test_a_broken_slice_is_not_hidden_by_a_good_one(project, run):
    files = {"Pods/Beacon/PrivacyInfo.xcprivacy": CRASHES, "Pods/Beacon/tvos/PrivacyInfo.xcprivacy": "<plist"}
    assert run("check", project(files)).exit_code == 2


def test_a_test_pods_manifest_is_passed_over(project, run):
    files = {
        "Podfile": "target 'App' do\n  target 'AppTests' do\n    pod 'Spy'\n  end\nend\n",
        "Podfile.lock": podfile_lock("Spy", "Sentry"),
        "Pods/Spy/PrivacyInfo.xcprivacy": TRACKER,
    }
    result = run("check", project(files), "--list-passed-over")
    assert result.exit_code == 0
    assert "Pods/Spy/PrivacyInfo.xcprivacy" in result.stdout


def test_the_table_stands_in_once_and_only_without_a_manifest(project, rows):
    files = {
        "ios/Podfile.lock": podfile_lock("Sentry"),
        "package.json": '{"dependencies": {"@sentry/react-native": "8"}}',
    }
    assert {name: it["origin"] for name, it in rows(project(files)).items()} == {"Sentry": "listed"}
    found = rows(project({"ios/Pods/Sentry/PrivacyInfo.xcprivacy": manifest()}))
    assert {name: it["origin"] for name, it in found.items()} == {"Sentry": "declared"}
    assert rows(project({"android/build.gradle": ""}))["@sentry/react-native"]["origin"] == "listed"


@pytest.mark.parametrize("output", ["text", "json", "csv", "html", "sarif"])
@pytest.mark.parametrize(
    "libraries", [["io.sentry:sentry-android:8"], ["io.sentry:sentry-android:8", "io.radar:sdk:3"]]
)
def test_every_report_shows_the_table_and_counts_the_rest(project, run, write, output, libraries):
    folder = project({"build.gradle": gradle(*libraries, "plain:one:1", "plain:two:1")})
    rules = write("r.rules", "limit if some statement (data in [crash_data, precise_location])")
    result = run("check", folder, "--format", output, "--rules", rules)
    assert "table of SDKs" in " ".join(result.stdout.split())
    assert "plain:one" in result.stdout + result.stderr


def test_plain_libraries_bury_nothing_until_a_rule_fails_them(project, run, rows, write):
    folder = project(
        {"build.gradle": gradle(*(f"plain:n{n}" for n in range(300))), "Podfile.lock": podfile_lock("Maps")}
    )
    result = run("check", folder)
    assert result.exit_code == 0
    assert len(result.stdout.splitlines()) < 8
    assert "pod install" in result.stdout
    counted = json.loads(run("check", folder, "--format", "json").stderr)
    assert (counted["dependencies_not_installed"], len(counted["dependencies_unknown"])) == (["Maps"], 300)
    assert run("check", folder, "--rules", write("a.rules", "otherwise block")).exit_code == 0
    failed = rows(folder, "--rules", write("b.rules", NO_POLICY))
    assert (len(failed), failed["Maps"]["verdict"], failed["Maps"]["origin"]) == (301, "block", None)


def test_a_gradle_line_that_is_not_understood_is_named_and_can_fail(project, run, write):
    folder = project({"build.gradle": "dependencies {\n  implementation pick(1)\n}"})
    assert "build.gradle:2" in run("check", folder).stdout
    assert run("check", folder, "--rules", write("b.rules", NO_POLICY)).exit_code == 1


def test_a_broken_lockfile_is_an_error_beside_the_other_rows(project, run):
    result = run("check", project({"Podfile.lock": "PODS: [", "Pods/Crashes/PrivacyInfo.xcprivacy": CRASHES}))
    assert result.exit_code == 2
    assert "Crashes" in result.stdout


def test_a_project_gets_the_same_rows_by_every_route(examples, rows, tmp_path):
    def verdicts(*arguments):
        return {name: it["verdict"] for name, it in rows(*arguments).items()}

    expected = verdicts(examples / "trail")
    assert verdicts(shutil.make_archive(tmp_path / "trail", "zip", examples / "trail")) == expected
    assert verdicts(examples / "trail", "--jobs", 2) == expected
    assert verdicts(examples / "trail/ios/Podfile.lock") == {"Sentry": expected["Sentry"]}
    assert list(verdicts(examples / "trail", "--together")) == ["together"]


def test_an_exception_under_a_frameworks_name_still_holds_for_its_pod(project, run, write, tmp_path):
    path = "Pods/Beacon-SDK/Kit.framework/PrivacyInfo.xcprivacy"
    folder = project({path: TRACKER})
    options = ("--rules", write("r.rules", "otherwise block"), "--baseline", tmp_path / "baseline.yaml")
    run("check", folder / path, *options, "--add-exceptions", "Reviewed")
    assert '"Kit"' in (tmp_path / "baseline.yaml").read_text()
    assert run("check", folder, *options).exit_code == 0


def test_an_sdk_that_no_longer_declares_is_worse(run):
    result = run("diff", CASES / "manifest-dropped/old", CASES / "manifest-dropped/new", "--format", "json")
    assert result.exit_code == 1
    [change] = result.objects
    assert change.items() >= {"name": "Beacon", "status": "changed", "worse": True, "undeclared": True}.items()
    assert not any(change["dropped"].values())


@pytest.mark.parametrize(
    ("lock", "folder"),
    [
        ({"Podfile.lock": podfile_lock("Sentry")}, "Pods/Sentry"),
        ({"Podfile.lock": podfile_lock("FirebaseAnalytics", "GoogleAppMeasurement")}, "Pods/GoogleAppMeasurement"),
        ({"Package.resolved": package_resolved("https://example.com/a/kit")}, ".build/checkouts/kit/Sources/Beacon"),
        ({}, "Trail.app/Frameworks/Beacon.framework"),
    ],
)
def test_a_lost_manifest_is_worse_wherever_it_was(project, run, lock, folder):
    files = lock | {f"{folder}/code": ""}
    old, new = project(files | {f"{folder}/PrivacyInfo.xcprivacy": TRACKER}, "old"), project(files, "new")
    result = run("diff", old, new)
    assert result.exit_code == 1
    assert "no longer declares" in result.stdout
    assert "0 removed" in result.stdout


def test_new_plain_libraries_are_counted_and_a_new_sdk_is_worse(project, run, write):
    old = project({"build.gradle": gradle("plain:a", "plain:b")}, "old")
    new = project({"build.gradle": gradle("plain:c", "plain:a")}, "new")
    result = run("diff", old, new)
    assert result.exit_code == 0
    assert "plain:c" in result.stdout
    assert run("diff", old, new, "--rules", write("b.rules", NO_POLICY)).exit_code == 1
    project({"build.gradle": gradle("plain:a", "com.adjust.sdk:adjust-android")}, "new")
    [change] = run("diff", old, new, "--format", "json").objects
    assert (change["status"], change["worse"], change["origin"]) == ("added", True, "listed")


def test_real_projects(corpus, run, rows):
    assert list(rows(corpus / "apps/appsflyer-sample")) == ["AppsFlyerFramework"]
    result = run("check", corpus / "apps/whatthephrase")
    assert result.exit_code != 0
    assert "version 10.9.0 is older than its first one" in result.stdout


def test_translations_in_node_modules_are_no_broken_declaration(project, run):
    words = '{"a.ts | showStatements": "x", "a.ts | metadata": "y", "a.ts | Full": "1", "a.ts | full": "2"}'
    files = {"node_modules/tools/en.json": words, "node_modules/store/PrivacyInfo.xcprivacy": CRASHES}
    assert run("check", project(files)).exit_code == 0


@pytest.mark.parametrize("command", ["check", "sdks"])
@pytest.mark.parametrize("declared, is_noted", [(manifest(), True), (CRASHES, False)], ids=["empty", "with data"])
def test_a_manifest_without_data_is_held_against_the_table(project, run, command, declared, is_noted):
    lock = podfile_lock("Ads-Global")
    app = project({"Podfile.lock": lock, "Pods/Manifest.lock": lock, "Pods/Ads-Global/PrivacyInfo.xcprivacy": declared})
    result = run(command, app)
    said = " ".join(result.output.split())
    assert result.exit_code == 0
    assert ("The manifest of Ads-Global names no data" in said) == is_noted
    assert ("it collects DeviceID, AdvertisingData" in said) == is_noted


def test_an_archive_of_a_project_keeps_its_exceptions(run, examples, tmp_path):
    app = shutil.copytree(examples / "trail", tmp_path / "trail")
    baseline = ["--baseline", app / "baseline.yaml"]
    run("check", app, *baseline, "--add-exceptions", "Fine")
    for name, inside in (("around", "trail"), ("bare", ".")):
        packed = shutil.make_archive(tmp_path / name, "zip", tmp_path if inside == "trail" else app, inside)
        assert run("check", packed, *baseline).exit_code == 0


def test_a_second_app_with_the_same_sdk_is_named(project, run):
    lock = podfile_lock("Kit")
    files = {"Podfile.lock": lock, "Pods/Manifest.lock": lock, "Pods/Kit/PrivacyInfo.xcprivacy": CRASHES}
    both = project({f"{app}/{path}": content for app in ("adults", "kids") for path, content in files.items()})
    assert "Kit, in adults/Podfile.lock and kids/Podfile.lock" in " ".join(run("check", both).stdout.split())


def test_a_change_of_rules_is_tried_on_the_dependencies_too(run, write, examples):
    old = write("old.rules", "otherwise accept")
    new = write("new.rules", 'block if sdk is "Sentry*" or format is not-installed\notherwise accept')
    result = run("rules", "diff", old, new, "--on", examples / "trail", "--format", "json")
    assert {it["name"] for it in result.objects if it["new"] == "block"} == {"Sentry", "ContourLines"}


@pytest.mark.parametrize("options", [["--together"], *(["--format", it] for it in REPORTS)], ids=" ".join)
def test_a_project_in_which_nothing_is_judged_says_so(project, run, options):
    result = run("check", project({"build.gradle": gradle("plain:one:1")}), *options)
    assert "NO VERDICT. Nothing was judged," in result.stdout + result.stderr


def test_among_other_inputs_it_is_named(project, run):
    plain, judged = project({"build.gradle": gradle("plain:one:1")}), project({"PrivacyInfo.xcprivacy": CRASHES}, "b")
    counted = json.loads(run("check", judged, plain, "--format", "json").stderr)
    assert counted["nothing_judged"] == [str(plain)]
    assert counted["notes"][0].startswith(f"NO VERDICT. Nothing was judged in {plain},")
    assert "NO VERDICT" not in run("check", project({"PrivacyInfo.xcprivacy": CRASHES})).output


def test_an_unknown_android_library_has_no_cost_and_owes_no_manifest(project, run, write):
    rules = ["--rules", write("b.rules", NO_POLICY)]
    folder = project({"build.gradle": gradle("plain:one:1", "plain:two:1")})
    row = " ".join(run("check", folder, *rules).stdout.splitlines()[1].split())
    assert row == "block plain:one it is not in the table of SDKs (app/build.gradle:2); Declare it"
    for options in (["--explain"], ["--format", "html"]):
        assert "Nothing of note follows" not in run("check", folder, *rules, *options).stdout
