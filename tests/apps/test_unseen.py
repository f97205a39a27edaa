"""What ships is never lost, and what is left out is said."""

import json
import shutil

import pytest

from policyengine.apps.sdk_table import SdkTable
from tests.apps.projects import CRASHES, TRACKER, gradle, package_resolved, podfile_lock, store_label, xcode_project

LABEL = "fastlane/app_privacy_details.json"
NO_TRACKING = 'block "No tracking" if some statement (purpose in [tracking])\notherwise accept\n'
NO_UNKNOWN = "block if format in [not-installed, unknown-sdk]\notherwise accept\n"


def package(dependencies, **sections):
    return json.dumps({"dependencies": dependencies, **sections})


def said(result):
    return " ".join((result.stdout + result.stderr).split())


@pytest.mark.parametrize("platform", ["cocoapods", "maven"])
def test_check_finds_tracking_wherever_a_label_would(project, run, write, platform):
    tracking = [
        entry.names[platform][0].replace("*", "x")
        for entry in SdkTable.load().entries
        for disclosure in [entry.disclosure("apple")]
        if entry.names[platform]
        and (disclosure.domains or any("tracking" in map(str, it.claims) for it in disclosure.answers))
    ]
    assert len(tracking) > 15
    files = {"build.gradle": gradle(*tracking)} if platform == "maven" else {"Podfile.lock": podfile_lock(*tracking)}
    rows = run("check", project(files), "--rules", write("r.rules", NO_TRACKING), "--format", "json").objects
    assert set(tracking) <= {it["name"].partition("/")[0] for it in rows if it["verdict"] == "block"}


def test_tracking_that_is_inferred_is_not_stated_as_fact(project, run, write):
    rules = write("r.rules", NO_TRACKING)
    result = run("check", project({"build.gradle": gradle("com.unity3d.ads:unity-ads")}), "--rules", rules)
    assert (result.exit_code, "does not rule out" in said(result)) == (1, True)
    assert run("check", project({"build.gradle": gradle("io.sentry:sentry-android")}), "--rules", rules).exit_code == 0


def target(name, body=""):
    return f"target '{name}' do\n{body}\nend\n"


def xcode_targets(**kinds):
    objects = "".join(
        f'{name} = {{name = {name}; productType = "com.apple.product-type.{kinds[name]}"; }};' for name in kinds
    )
    return {"A.xcodeproj/project.pbxproj": f"{{objects = {{{objects}}};}}"}


SPY = "pod 'Spy'"
SEARCHES = "inherit! :search_paths\n"


@pytest.mark.parametrize(
    ("podfile", "more", "ships"),
    [
        (target("SpeedTest", SPY), {}, True),
        (target("AppTests", SEARCHES + SPY), {}, True),
        (target("App") + target("SpeedTests", SPY), {}, True),
        (target("App", target("AppTest", SPY)), {}, True),
        (target("App", target("Widget", SEARCHES + SPY)), {}, True),
        ("abstract_target 'All' do\n" + target("App") + target("IqTests", SPY) + "end", {}, True),
        (target("App") + target("AppTests", f"{SPY}\n" + target("Clip")), {}, True),
        (target("App", "pod name") + target("AppTests", SPY), {}, True),
        (target("App", target("AppTests", SPY)), xcode_targets(AppTests="application"), True),
        (target("App", target("Checks", SPY)), xcode_targets(Checks="bundle.unit-test"), False),
        (target("SpeedTest", target("SpeedTestTests", SPY)), {}, False),
        (target("App") + target("UnitTest", SEARCHES + SPY), {}, False),
        (target("App") + target("AppUITests", SPY), {}, False),
    ],
)
def test_a_target_is_a_tests_only_on_evidence(project, sdks, podfile, more, ships):
    assert ("Spy" in sdks(project({"Podfile": podfile, "Podfile.lock": podfile_lock("Spy")} | more))) == ships


@pytest.mark.parametrize(
    "command",
    [
        "sdks {0}",
        "sdks {0} --format json",
        "check {0}",
        "check {0} --format json",
        "check {0} --format sarif",
        "diff {0} {0}",
        "label check {0}",
        "label draft {0} --store apple",
    ],
)
def test_every_command_says_what_is_left_out(project, run, command):
    podfile = target("App", "pod 'Sentry'\n" + target("AppTests", "pod 'A'\npod 'B'\npod 'C'\npod 'D'\npod 'Adjust'"))
    folder = project({"Podfile": podfile, LABEL: store_label()})
    result = run(*(word.format(folder) for word in command.split()))
    assert "Left out, as only for tests or development: Adjust" in said(result)


@pytest.mark.parametrize(
    "files",
    [
        {"speed-test/build.gradle": gradle("a:b")},
        {"speed-test/build.gradle": "plugins { id 'com.android.application' }\n" + gradle("a:b"), "x/build.gradle": ""},
        {"build.gradle": "dependencies { speedTestImplementation 'a:b:1' }"},
        {"build.gradle": "dependencies { embed 'a:b:1' }"},
        {"gradle.lockfile": "a:b:1=latestReleaseRuntimeClasspath"},
    ],
)
def test_a_name_alone_drops_nothing_from_gradle(project, sdks, files):
    assert list(sdks(project({"settings.gradle": ""} | files))) == ["a:b"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("implementation files('libs/Absent.jar', \"x/Other.aar\")", ["Absent.jar", "Other.aar"]),
        ("implementation fileTree(dir: 'libs', include: ['*.jar'])", ["Beacon.jar"]),
        ('api(fileTree(mapOf("dir" to "$rootDir/vendor", "include" to listOf("*.aar"))))', ["Ads.aar"]),
        ('api(fileTree("../vendor") { include("*.aar") })', ["Ads.aar"]),
        ("implementation(name: 'vendor-ads', ext: 'aar')", ["vendor-ads.aar"]),
        ('implementation(group = "", name = "vendor-ads", ext = "aar")', ["vendor-ads.aar"]),
        ("}\nartifacts.add('default', file('wrapped.aar'))\nx {", ["wrapped.aar"]),
        ("implementation fileTree(dir: 'empty')", []),
        ("testImplementation files('libs/Beacon.jar')", []),
    ],
)
def test_local_android_libraries_are_unknown(project, run, sdks, write, line, names):
    files = {"settings.gradle": "", "a/libs/Beacon.jar": "", "vendor/Ads.aar": "", "a/build/libs/own.jar": ""}
    folder = project(files | {"a/build.gradle": f"dependencies {{\n{line}\n}}"})
    assert list(sdks(folder)) == names
    if names:
        assert run("check", folder, "--rules", write("r.rules", NO_UNKNOWN)).exit_code == 1
        old = project({"a/build.gradle": gradle("x:y")}, "old")
        assert names[0] in run("diff", old, folder).stdout


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("build.gradle", "dependencies { api files(jars) }"),
        ("build.gradle", "dependencies { api fileTree(dir: '../../elsewhere') }"),
        ("build.gradle", "apply from: 'https://example.com/ads.gradle'"),
        ("build.gradle", "dependencies { api project(':not-checked-out') }"),
        ("build.gradle.kts", "kotlin { cocoapods { pod(name) } }"),
        ("Podfile", "ADS.each { |name| pod name }"),
        ("Podfile", "pod 'Firebase', :subspecs => PARTS"),
        ("Podfile", 'pod "Firebase/#{part}"'),
        ("Podfile", "pod 'Fire' + 'base'"),
        ("Podfile", "eval(File.read('Pods.rb'))"),
        ("Podfile", "podspec"),
    ],
)
def test_what_takes_running_is_named_and_can_fail(project, run, write, name, code):
    folder = project({name: f"\n{code}\n"})
    assert f"{name}:2: warning" in run("sdks", folder).stderr
    assert run("check", folder, "--rules", write("r.rules", NO_UNKNOWN)).exit_code == 1


def test_a_podfile_without_a_lock(project, run, sdks):
    podfile = """
    target 'A' do
      %w[Branch Adjust].each { |p| pod p }
      ['Auth', 'Storage'].each do |part|
        pod "Firebase/#{part}"
      end
      pod 'Firebase',
          :subspecs => ['Crashlytics'] # pod 'Comment'
      pod('One'); pod 'Two', '~> 2' if wanted
      puts "run pod install"
    end
    post_install { |installer| installer.pods.each { |pod| puts pod.name } }
    """
    folder = project({"Podfile": podfile})
    found = sdks(folder)
    assert list(found) == ["Branch", "Adjust", "Firebase", "One", "Two"]
    assert found["Firebase"]["products"] == ["Auth", "Storage", "Crashlytics"]
    assert "warning" not in run("sdks", folder).stderr


@pytest.mark.parametrize(
    "files",
    [
        {"Podfile.lock": podfile_lock("Old"), "Podfile": "pod 'fresh'"},
        {"pubspec.lock": "packages: {}", "pubspec.yaml": "dependencies: {fresh: ^1.0.0}"},
        {"Cartfile.resolved": "", "Cartfile": 'github "a/fresh"'},
        {"Package.resolved": package_resolved(), "A.xcodeproj/project.pbxproj": xcode_project([("x:a/fresh", "F")])},
    ],
)
def test_what_was_added_after_the_lock_was_written_counts(project, sdks, files):
    assert "fresh" in sdks(project(files))


@pytest.mark.parametrize(
    ("files", "store"),
    [
        ({"Cartfile.resolved": 'github "a/b" "1"'}, "play"),
        ({"Podfile.lock": podfile_lock("Sentry"), "package.json": package({"danger": "1"})}, "play"),
        ({"build.gradle": gradle("a:b"), "package.json": package({"prettier": "1"})}, "apple"),
        ({"build.gradle": gradle("a:b")}, "apple-manifest"),
    ],
)
def test_no_label_for_a_platform_without_a_project(project, run, tmp_path, files, store):
    label = tmp_path / "label"
    both = project({"package.json": package({"@sentry/react-native": "8"})}, "both")
    assert run("label", "draft", both, "--store", store, "-o", label).exit_code == 0
    for command in (["draft", "--store", store], ["check", "--label", label]):
        result = run("label", *command, project(files))
        assert (result.exit_code, result.stdout, "no-project" in result.stderr) == (2, "", True)


def installed(ecosystem, version):
    """A project that pins Beacon at 20.0.0, and the folder of its copy."""
    if ecosystem == "cocoapods":
        files = {"Podfile.lock": podfile_lock("Beacon"), "Pods/Manifest.lock": podfile_lock(f"Beacon ({version})")}
        return files, "Pods/Beacon"
    if ecosystem == "npm":
        files = {"package.json": package({"beacon": "^20"}), "yarn.lock": 'beacon@^20:\n  version "20.0.0"\n'}
        return files | {"node_modules/beacon/package.json": json.dumps({"version": version})}, "node_modules/beacon"
    if ecosystem == "pub":
        files = {"pubspec.lock": 'packages: {beacon: {version: "20.0.0"}}'}
        return files | {
            "ios/.symlinks/plugins/beacon/pubspec.yaml": f"version: {version}"
        }, "ios/.symlinks/plugins/beacon"
    if ecosystem == "carthage":
        files = {"Cartfile.resolved": 'github "a/Beacon" "20.0.0"'}
        return files | {
            "Carthage/Build/.Beacon.version": json.dumps({"commitish": version})
        }, "Carthage/Build/Beacon.framework"
    checkout = {"packageRef": {"identity": "beacon"}, "state": {"checkoutState": {"version": version}}}
    files = {"SourcePackages/workspace-state.json": json.dumps({"object": {"dependencies": [checkout]}})}
    return files | {
        "Package.resolved": package_resolved("https://example.com/a/beacon")
    }, "SourcePackages/checkouts/beacon"


@pytest.mark.parametrize("ecosystem", ["cocoapods", "npm", "pub", "carthage", "swiftpm"])
def test_the_manifest_of_a_stale_copy_is_not_trusted(project, run, tmp_path, ecosystem):
    files, copy = installed(ecosystem, "20.0.0")
    folder = project(files | {f"{copy}/PrivacyInfo.xcprivacy": CRASHES})
    assert run("check", folder).exit_code == 0
    project(installed(ecosystem, "3.1.0")[0])
    packed = shutil.make_archive(tmp_path / "packed", "zip", folder)
    for command in (
        ["check", folder],
        ["check", packed],
        ["sdks", folder],
        ["label", "draft", folder, "--store", "apple"],
    ):
        result = run(*command)
        assert (result.exit_code, "pinned at 20.0.0, but 3.1.0 is installed" in said(result)) == (2, True)
        assert "accept " not in result.stdout


def test_a_stale_copy_without_a_manifest_is_not_installed(project, sdks):
    files = {"Podfile.lock": podfile_lock("Alamofire"), "Pods/Manifest.lock": podfile_lock("Alamofire (4.0.0)")}
    line = sdks(project(files | {"Pods/Alamofire/code": ""}))["Alamofire"]
    assert (line["installed"], line["manifest_missing"]) == (False, False)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("build.gradle", "dependencies { ['a:first:1'].each { implementation it } }"),
        ("build.gradle", "ext.ads = ['a:first:1']\ndependencies { implementation ads.values() }"),
        ("build.gradle", "dependencies { implementation pick('first') }"),
        ("Podfile", "ADS = %w[first]\nADS.each { |it| pod it }"),
    ],
)
def test_an_exception_for_an_unresolved_line_is_for_what_was_there(project, run, write, tmp_path, name, code):
    check = ("check", project({name: code}), "--rules", write("r.rules", NO_UNKNOWN), "--baseline", tmp_path / "b.yaml")
    run(*check, "--add-exceptions", "Reviewed")
    project({name: f"\n\n{code}"})
    assert run(*check).exit_code == 0
    project({name: code.replace("first", "second")})
    assert run(*check).exit_code == 1


def test_native_modules_ship_from_dev_dependencies(project, sdks):
    names = ["ironsource-mediation", "react-native-beacon", "camera", "react-native-fake", "jest-expo", "prettier"]
    wanted = dict.fromkeys(names, "1")
    files = {"node_modules/camera/Camera.podspec": "", "node_modules/react-native-fake/index.js": ""}
    found = sdks(project(files | {"package.json": package({"react-native": "1"}, devDependencies=wanted)}))
    assert list(found) == ["react-native", *names[:3]]
    assert not sdks(project({"package.json": package({}, devDependencies=wanted)}))


@pytest.mark.parametrize(
    "lock",
    [
        {},
        {
            "package-lock.json": '{"packages": {"node_modules/ads": {"name": "react-native-adjust", "version": "5.0.0"}}}'
        },
        {"package-lock.json": '{"dependencies": {"ads": {"version": "npm:react-native-adjust@5.0.0"}}}'},
        {"yarn.lock": '"ads@npm:react-native-adjust@5.0.0":\n  version "5.0.0"\n'},
        {"pnpm-lock.yaml": "lockfileVersion: '9.0'\nsnapshots:\n  react-native-adjust@5.0.0: {}\n"},
        {"bun.lock": '{"packages": {"ads": ["react-native-adjust@5.0.0", "", {}, "x"]}}'},
    ],
)
def test_an_npm_alias_is_the_package_that_it_stands_for(project, sdks, lock):
    files = {"package.json": package({"ads": "npm:react-native-adjust@5.0.0"}), "node_modules/ads/a.xcprivacy": TRACKER}
    [(name, line)] = sdks(project(files | lock)).items()
    assert (name, line["version"], line["known_as"]) == ("react-native-adjust", "5.0.0", ["Adjust"])
    assert line["manifests"]


@pytest.mark.parametrize(
    ("script", "ships"),
    [
        ('plugins { id("io.sentry.android.gradle") version "4.0.0" }', True),
        ("apply plugin: 'io.sentry.android.gradle'", True),
        ("plugins { alias(libs.plugins.crash.reports) }", True),
        ("plugins { alias(libs.plugins.crash.reports) apply false }", False),
        ("apply plugin: 'io.sentry.android.gradle'\nsentry { autoInstallation {\n enabled = false } }", False),
    ],
)
def test_sentrys_plugin_brings_its_sdk(project, sdks, script, ships):
    catalog = '[plugins]\ncrash-reports = { id = "io.sentry.android.gradle", version = "4" }'
    found = sdks(project({"build.gradle": script, "gradle/libs.versions.toml": catalog}))
    assert ("io.sentry:sentry-android" in found) == ships


def test_pods_of_kotlin_multiplatform(project, sdks):
    script = 'kotlin { cocoapods {\n pod("Firebase/Auth")\n pod("Adjust") { version = "5" } } }'
    found = sdks(project({"build.gradle.kts": script}))
    assert [line["known_as"] for line in found.values()] == [["Firebase Authentication"], ["Adjust"]]


EXPO = {
    "ios": {"infoPlist": {"NSUserTrackingUsageDescription": "Ads"}},
    "plugins": ["expo-font", ["expo-camera", {"cameraPermission": "Scan", "microphonePermission": False}]],
    "android": {"permissions": ["READ_CONTACTS", "android.permission.CAMERA"]},
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", ["app.json", "app.config.js"])
def test_expos_configuration_raises_questions(project, run, tmp_path, name, packed):
    folder = project({name: json.dumps({"expo": EXPO}), "package.json": package({"expo": "51"}), LABEL: store_label()})
    folder = shutil.make_archive(tmp_path / "packed", "zip", folder) if packed else folder
    asked = said(run("label", "check", folder))
    assert "used for tracking?" in asked
    assert "Does PHOTOS_OR_VIDEOS leave" in asked
    assert "AUDIO" not in asked
    asked = said(run("label", "draft", folder, "--store", "play"))
    assert "Does PSL_CONTACTS leave" in asked
    assert "Does PSL_PHOTOS leave" in asked


def test_the_code_of_installed_packages_is_counted_and_not_opened(project, run):
    files = {f"node_modules/beacon/{name}": store_label() for name in ("index.js", "label.json")}
    result = run("check", project(files), "--format", "json")
    assert [it["source"].rpartition("/")[2] for it in result.objects] == ["label.json"]
    assert json.loads(result.stderr)["files_passed_over"] == 1


def test_the_names_and_the_rest_add_up_where_a_pod_and_a_package_share_a_name(project, run):
    files = {
        "ios/Podfile.lock": podfile_lock("a", "b", "c", "d", "e"),
        "package.json": package({"react-native": "0.80.0", "e": "1.0.0"}),
    }
    assert "7 dependencies are not installed, so what they collect is not known (a, b, c and 4 more)" in said(
        run("sdks", project(files))
    )


def test_a_rule_for_an_ios_package_does_not_pass_its_android_twin(project, run, write):
    android = "com.google.android.gms:play-services-ads"
    app = project({"Podfile.lock": podfile_lock("Google-Mobile-Ads-SDK"), "build.gradle": gradle(android)})
    rules = write("r.rules", 'accept if sdk is "Google-Mobile-Ads-SDK"\notherwise block\n')
    rows = run("check", app, "--rules", rules, "--format", "json").objects
    assert {row["name"]: row["verdict"] for row in rows} == {"Google-Mobile-Ads-SDK": "accept", android: "block"}
