"""However a build script names a library, it is left out only if it is certain not to ship."""

import pytest

from tests.apps.projects import podfile_lock

ADS = '"com.ads:sdk:1.0"'
CATALOG = {"gradle/libs.versions.toml": f"[libraries]\nads = {ADS}"}


@pytest.fixture
def built(project, run):
    """The names of what ships, and the warnings."""

    def built(files):
        result = run("sdks", project({"settings.gradle": ""} | files), "--format", "json")
        assert result.exit_code == 0, result.stderr
        return [it["name"] for it in result.objects], [it for it in result.stderr.splitlines() if "warning" in it]

    return built


@pytest.mark.parametrize("name", ["build.gradle", "build.gradle.kts"])
@pytest.mark.parametrize(
    "code",
    [
        'project.dependencies.add("implementation", {})',
        'getDependencies().add("implementation", {})',
        'this.dependencies.add("implementation", {})',
        'rootProject.dependencies.add("implementation", {})',
        'project(":app").dependencies.add("implementation", {})',
        'subprojects { it.dependencies.add("implementation", {}) }',
        'subprojects { each -> each.dependencies.add("implementation", {}) }',
        'dependencies.apply { add("implementation", {}) }',
        'dependencies.also { it.add("implementation", {}) }',
        "with(dependencies) { implementation({}) }",
        'dependencies.addProvider("implementation", {})',
        'dependencies.add(flavour + "Implementation", {})',
        "configurations.implementation.dependencies.add(project.dependencies.create({}))",
        'configurations["api"].dependencies.add(dependencies.create({}))',
        "fun DependencyHandler.ads() { implementation({}) }",
        'dependencies { if (free) testImplementation("a:b:1") else implementation({}) }',
        'dependencies { when (kind) { "free" -> implementation({}) } }',
        'listOf("debug", "release").forEach { dependencies.add("${it}Implementation", {}) }',
        "android { buildTypes { debug { dependencies { implementation({}) } } } }",
        "fun setUpTestAndMain() { dependencies { implementation({}) } }",
    ],
)
def test_each_way_to_add_a_library(built, name, code):
    for notation in (ADS, "libs.ads"):
        assert built({name: code.replace("{}", notation)} | CATALOG) == (["com.ads:sdk"], [])


@pytest.mark.parametrize(
    "text",
    [
        r"~/foo\/*/",
        r"name.replaceAll(/\/*'/, '')",
        "$/a/*/b/$",
        '"${folder("lib/*")}"',
        '~/[{\n"]/',
        "a / b /* it's half */",
        '"""a "/*" "b""""',
    ],
)
def test_no_text_is_taken_for_a_comment(built, text):
    script = f"def s = {text}\ndependencies {{ implementation {ADS} }}\n/* implementation 'a:b:1' */"
    assert built({"build.gradle": script}) == (["com.ads:sdk"], [])


@pytest.mark.parametrize("text", ['"""com.ads:sdk:1"""', "/com.ads:sdk:1/"])
def test_a_library_in_other_quotes(built, text):
    assert built({"build.gradle": f"dependencies {{ implementation({text}) }}"}) == (["com.ads:sdk"], [])


def test_a_comment_that_never_ends_is_named(built):
    _, [warning] = built({"build.gradle": "\n/* a\ndependencies { }"})
    assert "build.gradle:2: warning: this block or comment never ends" in warning


@pytest.mark.parametrize(
    "code",
    [
        f"bring({ADS})",
        f"bring(notation: {ADS})",
        "bring('com.ads:sdk')",
        "bring(libs.ads)",
        'bring(libs.findLibrary("ads").get())',
        f"def ads = {ADS}; bring ads",
        f"ext.deps = [ads: {ADS}]; dependencies {{ embed deps.ads }}",
        f"def all = [{ADS}]; bring all",
        f"dependencies {{ implementation platform('a:bom:1'), {ADS} }}",
        f"configurations.api.withDependencies {{ it << make({ADS}) }}",
        f"configurations.all {{ resolutionStrategy.eachDependency {{ it.useTarget {ADS} }} }}",
    ],
)
def test_a_library_that_is_named_in_an_unknown_way_counts_and_is_reported(built, code):
    names, [warning] = built({"build.gradle": f"\n{code}"} | CATALOG)
    assert names == ["com.ads:sdk"]
    assert "build.gradle:2: warning: cannot tell whether 'com.ads:sdk' ships" in warning


@pytest.mark.parametrize(
    "code",
    [
        f"ext.deps = [unused: {ADS}]\ndef spare = {ADS}\nextra.set('more', {ADS})",
        f"def ads = {ADS}\ndependencies {{ testImplementation ads }}",
        f"buildscript {{ dependencies {{ classpath {ADS} }} }}",
        f"configurations.all {{ resolutionStrategy.force {ADS} }}",
        f"dependencies {{ api platform({ADS}) }}",
        f"project.dependencies.add('testImplementation', {ADS})",
        f"configurations.testImplementation.dependencies.add(dependencies.create({ADS}))",
        f"kotlin {{ sourceSets {{ val iosTest by getting {{ dependencies {{ api({ADS}) }} }} }} }}",
        f'kotlin.sourceSets.getByName("commonTest").dependencies {{ api({ADS}) }}',
        "log('12:30:45', 'https://a.example:80', 'a.example:80', ':app:lint')",
    ],
)
def test_what_adds_nothing_to_the_app_is_not_reported(built, code):
    assert built({"build.gradle": code}) == ([], [])


FLAVOURS = 'android { productFlavors { free { }\n create("arm") { } } }'


@pytest.mark.parametrize(
    ("configuration", "code", "ships"),
    [
        ("nonDebugImplementation", "android { buildTypes { nonDebug { initWith release } } }", True),
        ("nonDebugImplementation", "", True),
        ("debugFreeImplementation", "", True),
        ("freeDebugImplementation", FLAVOURS + "\nandroid.buildTypes.create('freeDebug')", True),
        ("iosSpeedTestImplementation", "productFlavors { iosSpeedTest { } }", True),
        ("debugImplementation", "configurations { releaseImplementation.extendsFrom debugImplementation }", True),
        ("debugApi", "configurations { releaseImplementation { extendsFrom(debugImplementation.get()) } }", True),
        ("debugApi", 'configurations["api"].extendsFrom(shared)\nshared.extendsFrom(configurations["debugApi"])', True),
        ("compileOnly", "configurations.implementation.setExtendsFrom([configurations.compileOnly])", True),
        ("debugImplementation", "buildTypes { release { matchingFallbacks = ['debug'] } }", True),
        ("freeDebugImplementation", FLAVOURS, False),
        ("freeArmDebugImplementation", FLAVOURS, False),
        ("debugImplementation", "configurations { testImplementation.extendsFrom debugImplementation }", False),
        ("debugImplementation", "configurations { debugImplementation.extendsFrom releaseImplementation }", False),
        ("testImplementation", "configurations { smokeTestImplementation.extendsFrom testImplementation }", False),
        ("compileOnly", "configurations { compileClasspath.extendsFrom compileOnly }", False),
    ],
)
def test_which_configurations_ship(built, configuration, code, ships):
    names, warnings = built({"app/build.gradle": f"{code}\ndependencies {{ {configuration}({ADS}) }}"})
    assert (bool(names), warnings) == (ships, [])


@pytest.mark.parametrize(("where", "ships"), [("build.gradle", True), ("other/build.gradle", False)])
def test_an_extension_holds_for_its_own_module_or_from_the_root(built, where, ships):
    files = {"app/build.gradle": f"dependencies {{ debugApi {ADS} }}", where: "api.extendsFrom debugApi"}
    assert bool(built(files)[0]) == ships


def test_a_lock_keeps_a_build_type_that_only_sounds_like_debug(built):
    lock = "a:b:1=nonDebugRuntimeClasspath\na:c:1=freeDebugRuntimeClasspath\na:d:1=freeReleaseRuntimeClasspath"
    assert built({"gradle.lockfile": lock})[0] == ["a:b", "a:d"]


@pytest.mark.parametrize(
    ("options", "ships"),
    [
        (":configurations => ['Debug'] + PROD", True),
        (":configurations => ['Debug'].concat(PROD)", True),
        ("configurations: ['Debug'] | PROD, modular_headers: true", True),
        (":configuration => 'Debug' + suffix", True),
        (":configurations => ['Debug', 'Beta']", True),
        (":configurations => ['Debug']\nproject 'App', 'Debug' => :release", True),
        (":configurations => ['Debug']", False),
        (":configurations => %w[Debug], :modular_headers => true", False),
        ("configuration: 'Debug' if wanted", False),
    ],
)
def test_which_pods_are_only_for_debugging(project, sdks, options, ships):
    folder = project({"Podfile": f"pod 'Beacon', {options}", "Podfile.lock": podfile_lock("Beacon")})
    assert ("Beacon" in sdks(folder)) == ships
