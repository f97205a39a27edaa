import csv
import plistlib
import shutil

import pytest

from policyengine.apps.sdk_table import SdkTable
from tests.apps.projects import CRASHES, FIREBASE, gradle, package_resolved, podfile_lock, xcode_project

OWN_TABLE = """\
sdks:
  - name: Reviewed libraries
    maven: ["androidx.*", "com.google.*"]
    play: {source: our review, collects: []}
  - name: Our Sentry
    maven: ["io.sentry:sentry-android"]
    play:
      source: our settings
      collects:
        - {data: [crash logs, PSL_EMAIL], for: analytics}
"""


def declared(lines):
    return {name: line["declared_by"] for name, line in lines.items()}


def test_the_table_has_sixty_sdks_each_with_a_source_and_a_date():
    entries = SdkTable.load().entries
    assert len(entries) >= 60
    assert {"ads", "analytics", "attribution", "crashes", "sign-in", "payments", "push", "maps"} <= {
        entry.kind for entry in entries
    }
    for entry in entries:
        assert all(it.source and it.read and it.answers for it in entry.disclosures.values()), entry.name


def test_an_ad_network_is_known_by_its_own_name_and_by_its_adapters(project, sdks):
    libraries = "com.pangle.global:pag-sdk", "com.applovin.mediation:bytedance-adapter"
    found = sdks(project({"build.gradle": gradle(*libraries), "Podfile.lock": podfile_lock("Ads-Global")}))
    assert [line["known_as"] for line in found.values()] == [["Pangle"]] * 3


def test_a_manifest_replaces_the_table(project, sdks):
    files = {"Podfile.lock": podfile_lock("Sentry", "Adjust", "Plain"), "Pods/Sentry/R/PrivacyInfo.xcprivacy": CRASHES}
    assert declared(sdks(project(files))) == {"Sentry": "manifest", "Adjust": "table", "Plain": None}


def test_a_pod_is_joined_to_its_folder_in_node_modules(project, sdks):
    lock = podfile_lock("RNMaps") + 'EXTERNAL SOURCES:\n  RNMaps:\n    :path: "../node_modules/@trail/maps"\n'
    files = {
        "ios/Podfile.lock": lock,
        "package.json": '{"dependencies": {"@trail/maps": "1"}}',
        "node_modules/@trail/maps/ios/PrivacyInfo.xcprivacy": CRASHES,
        "node_modules/@trail/maps/example/ios/PrivacyInfo.xcprivacy": CRASHES,
        "node_modules/leftover/package.json": '{"dependencies": {"not-ours": "1"}}',
    }
    found = sdks(project(files))
    assert declared(found) == {"RNMaps": "manifest", "@trail/maps": "manifest"}
    assert len(found["RNMaps"]["manifests"]) == 1


def test_only_the_manifests_of_linked_products_count(project, sdks):
    checkout = "SourcePackages/checkouts/firebase-ios-sdk"
    files = {
        "Package.resolved": package_resolved(FIREBASE),
        "A.xcodeproj/project.pbxproj": xcode_project(app=[(FIREBASE, "FirebaseCrashlytics")]),
        **{
            f"{checkout}/{it}/Resources/PrivacyInfo.xcprivacy": CRASHES
            for it in ("Crashlytics", "FirebaseAuth", "Core")
        },
    }
    paths = sdks(project(files))["firebase-ios-sdk"]["manifests"]
    assert sorted(path.split("/")[-3] for path in paths) == ["Core", "Crashlytics"]


@pytest.mark.parametrize("packed", [None, "zip", "gztar"])
def test_a_built_app_is_read_alike_in_an_archive(project, sdks, tmp_path, packed):
    details = plistlib.dumps({"CFBundleIdentifier": "org.cocoapods.Sentry", "CFBundleShortVersionString": "8.1"})
    files = {
        "Frameworks/Sentry.framework/Info.plist": details,
        "Frameworks/Kingfisher.framework/Kingfisher": "",
        "Kingfisher_Privacy.bundle/PrivacyInfo.xcprivacy": CRASHES,
        "PlugIns/Widget.appex/Frameworks/Kingfisher.framework/Kingfisher": "",
        "Frameworks/SnapKit.framework/SnapKit": "",
        "Frameworks/hermes.framework/hermes": "",
        "Pictures.bundle/a.png": "",
        "PrivacyInfo.xcprivacy": CRASHES,
    }
    folder = project(files, "build/Payload/Trail.app")
    found = sdks(shutil.make_archive(tmp_path / "Trail", packed, tmp_path / "build") if packed else folder)
    assert declared(found) == {"Sentry": "table", "Kingfisher": "manifest", "SnapKit": None, "hermes": None}
    assert (found["Sentry"]["version"], found["Sentry"]["ecosystem"]) == ("8.1", "cocoapods")
    assert [name for name, line in found.items() if line["manifest_missing"]] == ["SnapKit"]


def test_a_team_adds_to_the_table_and_overrides_it(project, sdks, write):
    folder = project(
        {"build.gradle": gradle("androidx.a:b", "io.sentry:sentry-android", "com.google.firebase:firebase-auth")}
    )
    found = sdks(folder, "--sdk-table", write("own.yaml", OWN_TABLE))
    assert [line["known_as"] for line in found.values()] == [
        ["Reviewed libraries"],
        ["Our Sentry"],
        ["Firebase Authentication"],
    ]


def test_a_slip_in_a_teams_table_is_refused_at_its_line(project, run, write):
    own = write("own.yaml", OWN_TABLE.replace("crash logs", "crash_log"))
    result = run("sdks", project({"build.gradle": ""}), "--sdk-table", own)
    assert result.exit_code == 2
    assert "own.yaml:10" in result.stderr
    assert "CRASH_LOGS" in result.stderr


def test_plain_libraries_are_counted_and_not_listed(project, run):
    folder = project({"build.gradle": gradle("io.sentry:sentry-android", *(f"plain:library{n}" for n in range(300)))})
    text = run("sdks", folder).stdout
    assert "300 dependencies" in text
    assert len(text.splitlines()) < 10
    assert "plain:library299" in run("sdks", folder, "--all").stdout


def test_a_folder_without_a_project_is_refused(project, run):
    assert run("sdks", project({"notes.txt": ""})).exit_code == 2


def test_all_that_syft_finds_is_listed_or_left_out_for_tests(corpus, sdks):
    apps = corpus / "apps"
    found = {it.name: sdks(it) for it in apps.iterdir() if it.is_dir() and it.name != "privado-sdks"}
    assert all(found.values())
    with (apps / "syft.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    for row in rows:
        name = row["name"].partition("/")[0]
        if name in found[row["app"]]:
            continue
        if row["type"] == "dart-pub":
            [lock] = (apps / row["app"]).rglob("pubspec.lock")
            is_the_app = lock.with_suffix(".yaml").read_text().startswith(f"name: {name}\n")
            assert is_the_app or f'  {name}:\n    dependency: "direct dev"' in lock.read_text()
        else:
            assert name in ("SnapshotTesting", "Swifter")
    assert "junit:junit" not in found["home-assistant-android"] | found["thunderbird-android"]
