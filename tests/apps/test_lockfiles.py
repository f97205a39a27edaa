import json
import re

import pytest

from tests.apps.projects import FIREBASE, package_resolved, xcode_project

RESOLVED = "Trail.xcodeproj/project.xcworkspace/xcshareddata/swiftpm/Package.resolved"
PODFILE_LOCK = """\
PODS:
  - Beacon (1.2.0):
    - Beacon/Core (= 1.2.0)
  - Beacon/Core (1.2.0):
    - "Glue/Text+Data (~> 3.0)"
  - "Glue/Text+Data (3.1.0)"
  - Inspector (0.9.0)
  - Mocks (2.0.0):
    - Glue/Text+Data
    - Stubs
  - Stubs (1.0.0)

DEPENDENCIES:
  - Beacon (~> 1.2)
  - Inspector
  - Mocks
"""
PODFILE = """\
def for_tests
  pod 'Mocks' # not in the app
end

target 'Trail' do
  pod 'Beacon', '~> 1.2'
  pod 'Inspector', :configurations => ['Debug']
  if ENV['X']
    puts 'x'
  end
  target 'TrailTests' do
    for_tests
  end
end
"""
PACKAGE = json.dumps({"dependencies": {"@trail/maps": "^1.0.0"}, "devDependencies": {"checker": "^3.0.0"}})
NPM_LOCKS = {
    "package-lock.json": json.dumps(
        {
            "packages": {
                "": {},
                "node_modules/@trail/maps": {"version": "1.4.0", "dependencies": {"tiles": "^2"}},
                "node_modules/tiles": {"version": "2.1.0"},
                "node_modules/checker": {"version": "3.0.0", "dev": True},
                "node_modules/colours": {"version": "1.0.0", "dev": True},
                "node_modules/checker/node_modules/tiles": {"version": "1.0.0", "dev": True},
            }
        }
    ),
    "npm-shrinkwrap.json": json.dumps(
        {
            "dependencies": {
                "@trail/maps": {"version": "1.4.0", "dependencies": {"tiles": {"version": "2.1.0"}}},
                "checker": {"version": "3.0.0", "dev": True},
            }
        }
    ),
    "yarn.lock": '# yarn lockfile v1\n\n"@trail/maps@^1.0.0":\n  version "1.4.0"\n  dependencies:\n    tiles "^2"\n\n'
    'checker@^3.0.0:\n  version "3.0.0"\n  dependencies:\n    colours "1"\n    tiles "^2.1"\n\n'
    'colours@1:\n  version "1.0.0"\n\ntiles@^2, tiles@^2.1:\n  version "2.1.0"\n',
    "berry/yarn.lock": '__metadata:\n  version: 8\n\n"@trail/maps@npm:^1.0.0":\n  version: 1.4.0\n  dependencies:\n'
    '    tiles: "npm:^2"\n\n"checker@npm:^3.0.0":\n  version: 3.0.0\n\n"tiles@npm:^2":\n  version: 2.1.0\n\n'
    '"trail@workspace:.":\n  version: 0.0.0\n  dependencies:\n    checker: "npm:^3.0.0"\n',
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nsnapshots:\n  '@trail/maps@1.4.0(tiles@2.1.0)':\n    dependencies:\n"
    "      tiles: 2.1.0\n  checker@3.0.0:\n    dependencies:\n      colours: 1.0.0\n  colours@1.0.0: {}\n"
    "  tiles@2.1.0: {}\n",
    "bun.lock": '{"packages": {\n"@trail/maps": ["@trail/maps@1.4.0", "", {"dependencies": {"tiles": "^2"}}, "x"],\n'
    '"checker": ["checker@3.0.0", "", {}, "x"],\n"tiles": ["tiles@2.1.0", "", {}, "x"],\n}}',
}


def versions(lines):
    return {name: line["version"] for name, line in lines.items()}


def test_subspecs_are_one_pod_and_test_pods_are_left_out(project, sdks):
    found = sdks(project({"Podfile.lock": PODFILE_LOCK, "Podfile": PODFILE}))
    assert versions(found) == {"Beacon": "1.2.0", "Glue": "3.1.0"}
    assert found["Beacon"].items() >= {"ecosystem": "cocoapods", "declared_by": None, "line": 2}.items()


@pytest.mark.parametrize(
    "podfile", [None, PODFILE.removesuffix("end\n"), PODFILE.replace("  if ENV", "for_tests\nif ENV")]
)
def test_a_pod_ships_unless_the_podfile_clearly_says_otherwise(project, sdks, podfile):
    assert "Stubs" in sdks(project({"Podfile.lock": PODFILE_LOCK} | ({"Podfile": podfile} if podfile else {})))


def test_a_podfile_alone_names_the_sdk_by_its_subspec(project, sdks):
    found = sdks(project({"Podfile": "target 'A' do\n  pod 'Firebase/Crashlytics'\nend\n"}))
    assert found["Firebase"]["known_as"] == ["Firebase Crashlytics"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_of_package_resolved(project, sdks, version):
    state = {"branch": None, "revision": "abc", "version": "1.0.2"}
    address = "git@example.com:trail/Tiles.git"
    if version == 1:
        root = {"object": {"pins": [{"package": "TileKit", "repositoryURL": address, "state": state}]}}
    else:
        root = {"pins": [{"identity": "tiles", "location": address, "state": state}]}
    assert versions(sdks(project({RESOLVED: json.dumps(root | {"version": version})}))) == {"tiles": "1.0.2"}


def test_pins_are_narrowed_to_the_linked_products(project, sdks):
    snapshots, spare = "https://example.com/t/snapshots", "https://example.com/t/spare"
    pins = [FIREBASE, snapshots, spare, "https://example.com/g/grpc-binary", "https://example.com/g/nanopb"]
    xcode = xcode_project(app=[(FIREBASE, "FirebaseAuth")], tests=[(snapshots, "Snapshots")], unlinked=[spare])
    found = sdks(project({RESOLVED: package_resolved(*pins), "Trail.xcodeproj/project.pbxproj": xcode}))
    assert list(found) == ["firebase-ios-sdk", "nanopb"]
    assert found["firebase-ios-sdk"]["known_as"] == ["Firebase Authentication"]


def test_what_a_local_package_links_counts_too(project, sdks):
    local = """let package = Package(targets: [
        // .product(name: "FirebaseFunctions", package: "firebase-ios-sdk"),
        .target(name: "A", dependencies: [.product(name: "FirebaseStorage", package: "firebase-ios-sdk")]),
        .testTarget(name: "T", dependencies: [.product(name: "FirebaseFirestore", package: "firebase-ios-sdk")])])"""
    xcode = xcode_project(app=[(FIREBASE, "FirebaseAuth")])
    files = {RESOLVED: package_resolved(FIREBASE), "Trail.xcodeproj/project.pbxproj": xcode, "Kit/Package.swift": local}
    assert sdks(project(files))["firebase-ios-sdk"]["products"] == ["FirebaseAuth", "FirebaseStorage"]


def test_carthage(project, sdks):
    resolved = 'github "trail/Tiles" "v2.0"\nbinary "https://example.com/Beacon.json" "1.1"\ngit "x:t/Mocks.git" "1"\n'
    found = sdks(project({"Cartfile.resolved": resolved, "Cartfile.private": 'git "x:t/Mocks.git" ~> 1.0\n'}))
    assert versions(found) == {"Tiles": "v2.0", "Beacon": "1.1"}


def test_pub_leaves_out_more_with_the_graph(project, sdks):
    kinds = {"maps": '"direct main"', "checker": '"direct dev"', "_tiles": "transitive", "colours": "transitive"}
    lock = "packages:\n" + "".join(f'  {it}:\n    dependency: {kinds[it]}\n    version: "1.0.0"\n' for it in kinds)
    assert list(sdks(project({"pubspec.lock": lock}))) == ["maps", "_tiles", "colours"]
    needs = [{"name": "maps", "dependencies": ["_tiles"]}, {"name": "checker", "dependencies": ["colours", "_tiles"]}]
    assert list(sdks(project({".dart_tool/package_graph.json": json.dumps({"packages": needs})}))) == ["maps", "_tiles"]


@pytest.mark.parametrize("name", NPM_LOCKS)
def test_each_javascript_lockfile(project, sdks, name):
    found = sdks(project({"package.json": PACKAGE, name.removeprefix("berry/"): NPM_LOCKS[name]}))
    assert versions(found) == {"@trail/maps": "1.4.0", "tiles": "2.1.0"}


def test_gradle_notations(project, sdks):
    script = """
    buildscript { dependencies { classpath 'tools:plugin:1' } }
    ext.tilesVersion = '2.1'
    def bom = platform('trail:bom:1')
    dependencies {
        implementation "trail:tiles:$tilesVersion" // implementation 'trail:comment:1'
        /* implementation 'trail:comment:2' */
        implementation bom
        api group: 'trail', name: 'named', version: '3'
        "fullImplementation"(libs.trail.maps) { exclude(group = "x", module = "y") }
        implementation(
            libs.bundles.ads
        )
        runtimeOnly 'trail:first:1',
                    'trail:second:' + tilesVersion
        latestImplementation(Libraries.beacon)
        if (!debug) { implementation('trail:conditional:1@aar') }
        constraints { implementation 'trail:constraint:1' }
        testImplementation 'trail:tests:1'
        androidTestImplementation 'trail:tests:1'
        debugImplementation 'trail:leaks:1'
        compileOnly 'trail:annotations:1'
    }
    kotlin { sourceSets { commonTest.dependencies { implementation("trail:tests:1") } } }
    """
    catalog = """
    [versions]
    maps = { strictly = "4.0" }
    [libraries]
    trail-maps = { group = "trail", name = "maps", version.ref = "maps" }
    trail_ads = "trail:ads:5"
    unused = { module = "trail:unused" }
    [bundles]
    ads = ["trail-ads"]
    """
    files = {
        "settings.gradle": "",
        "app/build.gradle": script,
        "app/libs/local.aar": "",
        "gradle/libs.versions.toml": catalog,
        "buildSrc/build.gradle.kts": 'dependencies { implementation("tools:build:1") }',
        "buildSrc/src/main/kotlin/L.kt": 'object Libraries { const val beacon = "trail:beacon:${V.tilesVersion}" }',
    }
    expected = {"tiles": "2.1", "named": "3", "maps": "4.0", "ads": "5", "first": "1", "second": "2.1"}
    expected |= {"beacon": "2.1", "conditional": "1"}
    assert versions(sdks(project(files))) == {f"trail:{name}": it for name, it in expected.items()} | {
        "local.aar": None
    }


def test_gradle_modules_and_locks(project, sdks):
    files = {
        "settings.gradle.kts": "",
        "app/build.gradle.kts": 'dependencies {\n api(projects.core.mapKit)\n testApi(project(":fakes"))\n'
        ' api("a:tiles:+")\n}',
        "app/gradle.lockfile": "a:tiles:2=fullReleaseRuntimeClasspath\na:junit:4=releaseUnitTestRuntimeClasspath\nempty=x",
        "core/map-kit/build.gradle.kts": 'dependencies { api("a:maps:1") }',
        "fakes/build.gradle.kts": 'dependencies { api("a:mocks:1") }',
    }
    assert versions(sdks(project(files))) == {"a:tiles": "2", "a:maps": "1"}


def test_a_gradle_line_that_takes_running_is_named(project, run):
    result = run("sdks", project({"build.gradle": "dependencies {\n\n  implementation pick(1)\n}"}))
    assert "build.gradle:3: warning: cannot tell which library" in result.stderr
    result = run("sdks", project({"build.gradle": "task x { '''{\n''' }\ndependencies {\n  implementation 'a:b"}))
    assert "build.gradle:3: warning: this block or comment never ends" in result.stderr


PURLS = ["pkg:maven/com.adjust.sdk/adjust-android@5.0", "pkg:npm/%40trail/maps@1.4", "pkg:cocoapods/Glue/Text@3"]
BILLS = {
    "bom.json": json.dumps(
        {
            "bomFormat": "CycloneDX",
            "components": [{"components": [{"purl": it} for it in PURLS]}, {"purl": "pkg:npm/t", "scope": "excluded"}],
        }
    ),
    "bom.xml": '<bom xmlns="http://cyclonedx.org/schema/bom/1.6"><components>'
    + "".join(f"<component><purl>{it}</purl></component>" for it in PURLS)
    + "</components></bom>",
    "any-name.json": json.dumps(
        {
            "spdxVersion": "SPDX-2.3",
            "packages": [
                {"SPDXID": it, "externalRefs": [{"referenceType": "purl", "referenceLocator": it}]}
                for it in [*PURLS, "pkg:npm/t"]
            ],
            "relationships": [{"spdxElementId": "pkg:npm/t", "relationshipType": "DEV_DEPENDENCY_OF"}],
        }
    ),
    "app.spdx": "SPDXVersion: SPDX-2.3\n"
    + "".join(f"PackageName: x\nExternalRef: PACKAGE-MANAGER purl {it}\n" for it in PURLS),
}


@pytest.mark.parametrize("name", BILLS)
def test_bills_of_materials(write, sdks, name):
    found = sdks(write(name, BILLS[name]))
    assert versions(found) == {"com.adjust.sdk:adjust-android": "5.0", "@trail/maps": "1.4", "Glue": "3"}
    assert found["com.adjust.sdk:adjust-android"]["declared_by"] == "table"


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("Podfile.lock", "PODS:\n  - A (1)\n<<<<<<< HEAD\n  - B (1)\n", 3),
        ("Podfile.lock", "PODS:\n  - A (1)\n  - B is (1\n", 3),
        ("Podfile.lock", "", 1),
        ("Package.resolved", '{"pins": [],\n"version": 9}', 2),
        ("Package.resolved", '{"version": 2,\n"pins": [\n{"state": {}}]}', 3),
        ("A.xcodeproj/project.pbxproj", "{\nobjects = {\nXCRemoteSwiftPackageReference;", 3),
        ("Cartfile.resolved", 'github "a/b" "1"\nsvn b\n', 2),
        ("pubspec.lock", "packages:\n  a: 3\n", 2),
        ("package.json", '{\n"dependencies": []}', 2),
        ("yarn.lock", 'a@1:\n  version "1"\n=======\n', 3),
        ("gradle.lockfile", "# locked\nnonsense\n", 2),
        ("gradle/libs.versions.toml", "[libraries]\na = = 1\n", 2),
        ("gradle/libs.versions.toml", "[libraries]\n\nmaps = { name = 'x' }\n", 3),
        ("bom.json", "{}", 1),
    ],
)
def test_a_file_that_is_not_understood_is_named_with_its_line(project, run, name, content, line):
    folder = project({name: content, "ios/Podfile.lock": "PODS:\n  - Beacon (1)\n"})
    result = run("sdks", folder, "--format", "json")
    assert result.exit_code == 2
    assert re.search(rf"app/{name}:{line}\b.*error", result.stderr)
    assert "Beacon" in [it["name"] for it in result.objects]


def test_an_expo_manifest_in_code_is_named_and_not_run(project, run):
    result = run("sdks", project({"app.config.js": "throw 1;\nexport default {ios: {privacyManifests: {}}}"}))
    assert "app.config.js:2: warning: privacyManifests is set in code" in result.stderr
