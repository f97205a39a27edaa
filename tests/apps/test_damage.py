"""Damaged and outsized project files give a fault with its place, and nothing else."""

import random
import re

import pytest

from policyengine.apps.dependency import MAX_UNRESOLVED
from policyengine.apps.lockfiles.texts import MAX_SCRIPT
from tests.apps import test_lockfiles as samples
from tests.apps.projects import FIREBASE, package_resolved, xcode_project
from tests.fuzz import take_inventory_of

FILES = {
    "Podfile.lock": samples.PODFILE_LOCK,
    "Podfile": samples.PODFILE,
    "Package.resolved": package_resolved(FIREBASE),
    "A.xcodeproj/project.pbxproj": xcode_project(app=[(FIREBASE, "FirebaseAuth")], tests=[(FIREBASE, "X")]),
    "package.json": samples.PACKAGE,
    "build.gradle": "def v = '1'\ndependencies { api \"a:b:$v\"\n api(libs.a) { x }\n api group: 'a', name: 'c' }",
    "gradle/libs.versions.toml": '[versions]\nv = "1"\n[libraries]\na = {module = "a:b", version.ref = "v"}\n'
    '[bundles]\nb = ["a"]',
    "pubspec.lock": 'packages:\n  a:\n    dependency: "direct dev"\n    version: "1"\n',
    "pubspec.yaml": "name: a\ndependencies:\n  b: ^1.0.0\n  c: {git: x}\ndev_dependencies:\n  d: any\n",
    "Package.swift": '.package(url: "https://git.example/a/b", from: "1.0.0"),\n'
    '.testTarget(name: "T", dependencies: [.product(name: "B", package: "b")])',
    "Cartfile.resolved": 'github "a/b" "1.0"\nbinary "https://a.example/c.json" "2.0" # why\n',
    "build.gradle.kts": 'plugins { id("a.b") }\ndependencies {\n implementation(project(":c"))\n api(files("d.aar"))\n}',
    "gradle.lockfile": "# Generated\na:b:1.0=releaseRuntimeClasspath,testRuntimeClasspath\nempty=\n",
    "dependencies/releaseRuntimeClasspath.txt": "a:b:1.0\n:module\nc:d:2.0\n",
    **samples.NPM_LOCKS,
    **{name: bill for name, bill in samples.BILLS.items() if name != "any-name.json"},
    "app.spdx.json": samples.BILLS["any-name.json"],
}


@pytest.mark.parametrize("name", FILES)
def test_shuffled_words_never_crash_a_reader(name):
    chance = random.Random(name)
    for _ in range(150):
        words = re.findall(r'"[^"\n]*"|\{[^{}]*\}|\w+|.', FILES[name], re.DOTALL)
        for _ in range(chance.randint(1, 3)):
            words[chance.randrange(len(words))] = chance.choice([*words, "", "null", "[]", "{}", "3"])
        take_inventory_of({name: "".join(words).encode()})


@pytest.mark.parametrize(
    ("name", "limit", "make"),
    [
        *(
            (name, MAX_SCRIPT, lambda size: " " * size)
            for name in ("Podfile", "Package.swift", "build.gradle", "libs.versions.toml")
        ),
        ("Podfile", MAX_UNRESOLVED, lambda count: "pod name\n" * count),
        ("build.gradle", MAX_UNRESOLVED, lambda count: "dependencies {\n" + "api other\n" * count + "}"),
        ("libs.versions.toml", 64, lambda depth: "a." * (depth - 1) + "a = 1"),
        ("yarn.lock", 30, lambda count: "".join(f'p{n}@1:\n  version "1"\n' for n in range(count))),
        ("a.spdx", 30, lambda count: "SPDXVersion: 2\n" + "".join(f"PackageName: p{n}\n" for n in range(count))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_holds_from_both_sides(project, run, monkeypatch, name, limit, make):
    monkeypatch.setattr("policyengine.apps.dependency.MAX_DEPENDENCIES", 30)
    for size in (limit, limit + 1):
        result = run("sdks", project({name: make(size)}))
        assert ("the limit of" in result.stderr, result.exit_code == 2) == (size > limit, size > limit)


@pytest.mark.parametrize("name", ["gradle.lockfile", "A.xcodeproj/project.pbxproj", "yarn.lock", "pnpm-lock.yaml"])
def test_an_empty_lockfile_does_not_pass_for_an_app_without_dependencies(project, run, name):
    result = run("sdks", project({name: "", "package.json": samples.PACKAGE}))
    assert result.exit_code == 2 and "the file is empty" in result.stderr
