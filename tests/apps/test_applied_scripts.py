"""Gradle's `apply from:`."""

import pytest

from tests.apps.projects import gradle
from tests.apps.test_labels import ADMOB
from tests.apps.test_unseen import NO_UNKNOWN, package

ADS = "com.google.android.gms:play-services-ads"
SETTINGS = {"android/settings.gradle": "include ':app', ':base'", "android/base/build.gradle": ""}
APP = "android/app/build.gradle"


@pytest.mark.parametrize(
    ("code", "script"),
    [
        ('apply from: "ads.gradle"', "android/app/ads.gradle"),
        ("apply from: '../../shared/ads.gradle'", "shared/ads.gradle"),
        ('apply from: "$rootDir/../shared/ads.gradle"', "shared/ads.gradle"),
        ('apply from: "${rootProject.projectDir}/ads.gradle", to: project', "android/ads.gradle"),
        ('apply from: "${project.rootDir.parent}/ads.gradle"', "ads.gradle"),
        ('apply from: "$projectDir/ads.gradle"', "android/app/ads.gradle"),
        ('apply(from = rootProject.file("gradle/ads.gradle.kts"))', "android/gradle/ads.gradle.kts"),
        ('apply(from = rootDir.resolve("ads.gradle"))', "android/ads.gradle"),
        ('apply(mapOf("from" to "ads.gradle"))', "android/app/ads.gradle"),
        ('apply { from("ads.gradle") }', "android/app/ads.gradle"),
        ("apply from: new File(rootDir, 'ads.gradle')", "android/ads.gradle"),
        ("apply from: rootDir.path + '/ads.gradle'", "android/ads.gradle"),
        ("apply from: project(':base').file('ads.gradle')", "android/base/ads.gradle"),
        ("if (wanted) apply from: file('ads.gradle')", "android/app/ads.gradle"),
        ('def path = "$rootDir/ads.gradle"; apply from: path', "android/ads.gradle"),
        ("apply from: '../lint/ads.gradle'", "android/lint/ads.gradle"),
        ("apply from: 'settings-ads.gradle'", "android/app/settings-ads.gradle"),
    ],
)
def test_a_script_is_read_or_else_named(project, run, write, sdks, code, script):
    files = SETTINGS | {APP: f"\n{code}\n"}
    whole = project(files | {script: gradle(ADMOB)}, "whole")
    assert ADS in sdks(whole)
    assert "unresolved" not in run("sdks", whole).stderr
    lacking = project(files | {"android/other/ads.gradle": ""}, "lacking")
    assert "build.gradle:2: warning: this script is not among" in run("sdks", lacking).stderr
    assert run("check", lacking, "--rules", write("r.rules", NO_UNKNOWN)).exit_code == 1


def test_one_outside_the_folder_is_named(project, run):
    folder = project(SETTINGS | {APP: "apply from: '../../shared/ads.gradle'", "shared/ads.gradle": gradle(ADMOB)})
    assert "build.gradle:1: warning" in run("sdks", folder / "android").stderr


@pytest.mark.parametrize(
    ("name", "code"),
    [
        (APP, 'apply from: "${flavour()}.gradle"'),
        (APP, "scripts.each { apply from: it }"),
        (APP, "apply from: 'ads.groovy'"),
        (APP, "apply from: '../../node_modules/tidy-ads/ads.gradle'"),
        ("android/settings.gradle", "apply from: 'modules.gradle'"),
    ],
)
def test_so_is_one_that_cannot_be_read(project, run, name, code):
    folder = project(SETTINGS | {name: code, "android/app/ads.groovy": gradle(ADMOB)})
    assert f"{name}:1: warning" in run("sdks", folder).stderr


@pytest.mark.parametrize(
    "code",
    [
        'apply from: "$flutterRoot/packages/flutter_tools/gradle/flutter.gradle"',
        'apply from: file("../../node_modules/@react-native-community/cli-platform-android/native_modules.gradle"); go()',
        'apply from: "../../node_modules/tidy-fonts/fonts.gradle"',
        """apply from: new File(["node", "--print", "require.resolve('tidy-fonts')"].execute().text, "../a.gradle")""",
        'def modules = "$rootDir/../node_modules"\napply from: "$modules/tidy-fonts/fonts.gradle"',
        "apply from: project(':tidy_env').projectDir.getPath() + '/env.gradle'",
        'apply from: "../capacitor-cordova-android-plugins/cordova.variables.gradle"',
        "// apply from: 'old.gradle'\nprintln \"add apply from: 'ads.gradle'\"\nspec.apply { from('assets') }",
    ],
)
def test_a_packages_own_script_raises_nothing(project, run, code):
    files = {APP: code, "android/settings.gradle": code, "package.json": package({"@tidy/env": "1.0.0"})}
    result = run("sdks", project(files))
    assert result.exit_code == 0
    assert "unresolved" not in result.stderr
