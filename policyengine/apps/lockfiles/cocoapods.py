"""`Podfile.lock`, with the `Podfile` beside it to tell which pods only tests use."""

import posixpath
import re
from collections import defaultdict
from typing import TYPE_CHECKING

from policyengine.apps.dependency import ONLY_TESTS, Dependency, Listing, Unresolved, exact, reachable
from policyengine.apps.lockfiles import xcode
from policyengine.apps.lockfiles.podfile import Mention, Podfile, read_podfile
from policyengine.apps.lockfiles.texts import script_of
from policyengine.apps.lockfiles.trees import REGENERATE, mapping, required, sequence, text, tree_of
from policyengine.apps.project import Project, ancestors
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import quote, warning

if TYPE_CHECKING:
    from policyengine.inputs.records import Record

_SPEC = re.compile(r"([^\s()]+)(?: \((.*)\))?")


def read(project: Project, listing: Listing) -> None:
    for folder in dict.fromkeys(folder for folder, _ in project.named("Podfile.lock", "Podfile")):
        lock, file = project.file(folder, "Podfile.lock"), project.file(folder, "Podfile")
        podfile, locked = Podfile([], [], ""), set[str]()
        if file:
            with listing.reading(file):
                podfile = read_podfile(script_of(file), _test_bundles(project, folder, listing))
        if lock:
            with listing.reading(lock):
                locked = _read_lock(lock, folder, podfile.mentions, listing)
        if file:
            # The lock may be older than the Podfile.
            _add_pods([it for it in podfile.mentions if it.spec not in locked], file, folder, {}, listing)
        if file and not lock:
            with listing.reading(file):
                _note_unresolved(podfile, file, listing)


def _note_unresolved(podfile: Podfile, file: Item, listing: Listing) -> None:
    for line, statement in podfile.unresolved:
        message = f"cannot tell which pods {quote(statement)} brings without running it"
        fault = warning("unresolved", message, "run `pod install`, and keep Podfile.lock")
        listing.add_unresolved(Unresolved(file, fault.at(file.source, line), statement, podfile.other_code))


def _test_bundles(project: Project, folder: str, listing: Listing) -> dict[str, bool]:
    """A name that an app has in any of the Xcode projects is no test's."""
    found: dict[str, bool] = {}
    for place, file in project.named("project.pbxproj"):
        if folder in ancestors(place):
            with listing.reading(file):
                found |= {name: is_test and found.get(name, True) for name, is_test in xcode.targets_in(file).items()}
    return found


def versions_in(lock: Item) -> dict[str, list[str]]:
    """By the name of each pod, in lower case."""
    pods, _ = _locked_pods(tree_of(lock))
    return {pod.spec.partition("/")[0].lower(): [pod.version] for pod in pods if pod.version}


def _locked_pods(root: "Record") -> tuple[list[Mention], dict[str, list[str]]]:
    """With what each needs."""
    pods: list[Mention] = []
    needs: dict[str, list[str]] = defaultdict(list)
    if "PODS" not in mapping(root) and "COCOAPODS" in mapping(root):
        return pods, needs
    for entry in sequence(required(root, "PODS")):
        specs = entry.value if isinstance(entry.value, dict) else {entry.text(): None}
        for spec, children in specs.items():
            name, version = _spec(spec, entry)
            pods.append(Mention(name, version, entry.line, ships=True))
            needs[name] = [_spec(child.text(), child)[0] for child in sequence(children)]
    return pods, needs


def _read_lock(lock: Item, folder: str, mentions: list[Mention], listing: Listing) -> set[str]:
    """Gives the names of the pods and subspecs that it has."""
    root = tree_of(lock)
    sections = mapping(root)
    pods, needs = _locked_pods(root)
    specs = {pod.spec for pod in pods}
    for_tests = {it.spec for it in mentions if not it.ships} - {it.spec for it in mentions if it.ships}
    direct = {_spec(entry.text(), entry)[0] for entry in sequence(sections.get("DEPENDENCIES"))}
    tested = reachable(for_tests, needs.__getitem__)
    shipped = reachable((direct - for_tests) | (specs - tested), needs.__getitem__)
    paths = {
        name: path
        for name, source in mapping(sections.get("EXTERNAL SOURCES")).items()
        if (path := text(mapping(source).get(":path")))
    }
    _add_pods([pod._replace(ships=pod.spec in shipped) for pod in pods], lock, folder, paths, listing)
    return specs | {spec.partition("/")[0] for spec in specs}


def _spec(spec: str, place: "Record") -> tuple[str, str | None]:
    if not (found := _SPEC.fullmatch(spec)):
        raise place.failure("expected a pod, like `Name (1.2.3)`", REGENERATE)
    return found[1], found[2]


def _add_pods(mentions: list[Mention], file: Item, folder: str, paths: dict[str, str], listing: Listing) -> None:
    by_pod: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        by_pod[mention.spec.partition("/")[0]].append(mention)
    for name, specs in by_pod.items():
        version = specs[0].version
        shipped = [it.spec.partition("/")[2] for it in specs if it.ships]
        pod = Dependency(
            name,
            version,
            "cocoapods",
            file,
            specs[0].line,
            products=tuple(filter(None, shipped)),
            home=_home(name, folder, paths.get(name)),
            pins=(version,) if version and file.source.endswith(".lock") else exact(version),
        )
        listing.add(pod, None if shipped else ONLY_TESTS)


def _home(name: str, folder: str, path: str | None) -> str:
    if path:
        home = posixpath.normpath(posixpath.join(folder, re.sub(r"[^/]*\.podspec$", "", path)))
        # A pod whose folder holds the app too must not be given the app's manifest.
        if home not in ancestors(folder):
            return home
    return posixpath.join(folder, "Pods", name)
