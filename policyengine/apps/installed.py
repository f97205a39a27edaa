"""Joins what the lockfiles name to what is on disk."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from policyengine.apps import apple_list
from policyengine.apps.dependency import Dependency, Listing
from policyengine.apps.layout import Package, is_sample
from policyengine.apps.lockfiles.trees import string
from policyengine.apps.project import Project, ancestors, document_of
from policyengine.apps.stale import Receipts
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import InputError


@dataclass(eq=False, slots=True)
class Installation:
    """A dependency, with what the project holds of it."""

    dependency: Dependency
    left_out: str | None = None
    is_installed: bool = False
    is_stale: bool = False
    """Another version than the pinned one is installed."""
    is_locked: bool = True
    """Some lockfile or build file names it."""
    is_resources: bool = False
    """All that was seen of it is a bundle of resources."""
    has_manifest: bool = False
    manifests: dict[str, Item] = field(default_factory=dict)
    """Those that are judged under its name, by their path in it. One that two dependencies hold is judged once."""


class Disk:
    """Every dependency once, and the manifests that are the app's own, or are a sample's or a stale copy's."""

    def __init__(self, project: Project, listing: Listing) -> None:
        self.installations: list[Installation] = []
        self.loose_manifests: list[Item] = []
        self.unused_manifests: list[Item] = []
        self._by_home: dict[str, list[Installation]] = defaultdict(list)
        self._by_name: dict[tuple[str | None, str], list[Installation]] = defaultdict(list)
        self._by_alias: dict[str, list[Installation]] = defaultdict(list)
        self._add_locked(listing)
        if self._by_home:
            for home in self._by_home.keys() & {above for folder in project.folders for above in ancestors(folder)}:
                for pod in self._by_home[home]:
                    pod.is_installed = not apple_list.is_placeholder(pod.dependency)
        owners = {package: self._owners(package, file) for package, file in project.packages.items()}
        stale = self._find_stale(project, owners, listing)
        for path, manifest in project.manifests.items():
            package = project.folders[posixpath.dirname(path)]
            if package in stale:
                self.unused_manifests.append(manifest)
            else:
                self._assign(path, manifest, package, owners[package] if package else [])

    def _find_stale(
        self, project: Project, owners: dict[Package, list[Installation]], listing: Listing
    ) -> set[Package]:
        """A stale copy counts as not installed. If it has a manifest, that is a fault, or its verdict would be lost."""
        receipts = Receipts(project, listing)
        declaring = {project.folders[posixpath.dirname(path)] for path in project.manifests}
        copies: dict[Installation, list[Package]] = defaultdict(list)
        for package, holders in owners.items():
            for owner in holders:
                # Of the thousands in node_modules, most could not change the result.
                matters = package in declaring or package in project.native_packages or package.ecosystem != "npm"
                if matters and owner.dependency.pins and owner.is_installed and not owner.left_out:
                    copies[owner].append(package)
        stale = set()
        for owner, packages in copies.items():
            found = [receipts.of(package, owner.dependency) for package in packages]
            if any(receipt is None or receipt.matches(owner.dependency) for receipt in found):
                continue
            owner.is_installed, owner.is_stale = False, True
            # Another app in the project may pin the version that is there.
            unwanted = {it for it in packages if not any(other.is_installed for other in owners[it])}
            stale |= unwanted
            if found[0] and not declaring.isdisjoint(unwanted):
                listing.faults.append((found[0].file, found[0].fault(owner.dependency)))
        for package in stale:
            for pod in self._by_home.get(package.folder, ()):
                pod.is_installed, pod.is_stale = False, True
        return stale

    def _add_locked(self, listing: Listing) -> None:
        """A package that several files name is one, unless they pin different versions."""
        shipped = [(dependency, None) for dependency in listing.shipped]
        for dependency, left_out in [*shipped, *listing.left_out]:
            namesakes = self._by_name[dependency.ecosystem, dependency.name.lower()]
            same = next((it for it in namesakes if _is_same(it.dependency, dependency, bool(left_out))), None)
            if same is None:
                same = Installation(dependency, left_out)
                namesakes.append(same)
                self.installations.append(same)
                if dependency.home:
                    self._by_home[dependency.home].append(same)
            elif dependency.products and not left_out:
                products = tuple(dict.fromkeys((same.dependency.products or ()) + dependency.products))
                same.dependency = same.dependency._replace(products=products)
            elif dependency.ecosystem == "npm":
                pins = same.dependency.pins + dependency.pins if same.dependency.pins and dependency.pins else ()
                same.dependency = same.dependency._replace(pins=pins)
            if dependency.alias:
                self._by_alias[dependency.alias.lower()].append(same)

    def _owners(self, package: Package, file: Item) -> list[Installation]:
        """The dependencies that a folder belongs to. One that no file names becomes a dependency here."""
        name = package.name.lower()
        scope = package.app or (package.folder if package.ecosystem == "cocoapods" else package.ecosystem)
        if package.ecosystem == "cocoapods":
            owners = self._by_home.get(package.folder, [])
        elif package.ecosystem == "npm" and name in self._by_alias:
            owners = self._by_alias[name] + self._by_name[scope, name]
        elif package.ecosystem or package.app:
            owners = self._by_name[scope, name]
        else:
            managers = ("carthage", "cocoapods", "swiftpm", None)
            namesakes = (it for manager in managers for it in self._by_name.get((manager, name), ()))
            owners = [it for it in namesakes if not it.left_out][:1]
        if not owners:
            owners = self._by_name[scope, name] = [_unlocked(package, file)]
            self.installations += owners
        for owner in owners:
            owner.is_installed = not apple_list.is_placeholder(owner.dependency) and not package.is_bookkeeping
            owner.is_resources = owner.is_resources and package.folder.endswith(".bundle")
        return owners

    def _assign(self, path: str, manifest: Item, package: Package | None, owners: list[Installation]) -> None:
        home = next((above for above in ancestors(path) if above in self._by_home), None)
        holders = [*self._by_home[home], *owners] if home else owners
        if not holders:
            self.loose_manifests.append(manifest)
            return
        folder = home or (package.folder if package else "")
        if is_sample(path, folder):
            self.unused_manifests.append(manifest)
            return
        for holder in holders:
            holder.has_manifest = True
        owner = next((it for it in holders if it.is_locked and not it.left_out), holders[0])
        owner.manifests[path] = manifest


def _is_same(first: Dependency, second: Dependency, is_left_out: bool) -> bool:
    if first.home and second.home:
        return first.home == second.home
    # Gradle and npm resolve what several modules ask for.
    return is_left_out or first.ecosystem in ("maven", "npm") or second.version in (None, first.version)


def _unlocked(package: Package, file: Item) -> Installation:
    dependency = Dependency(package.name, None, package.ecosystem, file)
    if package.ecosystem is None and file.source.endswith(".framework/Info.plist"):
        dependency = _with_details(dependency)
    if "/Carthage/Build/" in package.folder:
        dependency = dependency._replace(ecosystem="carthage")
    return Installation(dependency, is_locked=False, is_resources=True)


def _with_details(framework: Dependency) -> Dependency:
    from policyengine.formats.apple.plist import parse_plist

    # The framework is listed all the same, without its version.
    with suppress(InputError):
        if isinstance(details := parse_plist(document_of(framework.file)), dict):
            is_pod = str(details.get("CFBundleIdentifier")).startswith("org.cocoapods.")
            version = string(details.get("CFBundleShortVersionString"))
            return framework._replace(version=version, ecosystem="cocoapods" if is_pod else None)
    return framework
