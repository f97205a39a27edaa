"""Every SDK of an app, with whatever says what it collects: its manifest, the table, or nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from policyengine.apps import apple_list
from policyengine.apps.answers import Answer
from policyengine.apps.dependency import STORES, Dependency, Ecosystem, Listing, Store, Unresolved
from policyengine.apps.installed import Disk, Installation
from policyengine.apps.lockfiles import list_dependencies, sbom
from policyengine.apps.lockfiles.autolinking import builds_an_app
from policyengine.apps.lockfiles.swiftpm import may_be_unlinked
from policyengine.apps.project import Project
from policyengine.apps.sdk_table import Entry, SdkTable
from policyengine.formats.apple.sdk_names import sdk_name
from policyengine.inputs.folders import items_at
from policyengine.inputs.items import Item
from policyengine.inputs.names import is_archive, is_expo_configuration
from policyengine.model.diagnostics import Diagnostic, InputError

_SIGNS: dict[Store, tuple[str, ...]] = {
    "apple": ("Info.plist", ".pbxproj", "Podfile", "Podfile.lock", "Package.resolved", "Cartfile", "Cartfile.resolved"),
    "play": (".gradle", ".gradle.kts", "gradle.lockfile"),
}


@dataclass(eq=False, slots=True)
class Sdk:
    """A dependency that ships."""

    dependency: Dependency
    is_installed: bool
    manifests: list[Item]
    entries: list[Entry]
    """The table's entries for it."""
    own_entries: list[Entry]
    """Those of them that its own manifests replace."""
    has_products: bool = False
    """It is one package for several SDKs of the table."""
    has_manifest: bool = False
    awaits_install: bool = False
    """Installing it might bring a manifest."""
    declared_by: Literal["manifest", "table"] | None = None

    @property
    def is_assumed(self) -> bool:
        """Nothing tells which of its products the app links."""
        return self.has_products and self.dependency.products is None

    @property
    def missing_manifest(self) -> str | None:
        """Why it is known to lack a manifest that Apple requires."""
        if self.has_manifest or not apple_list.listed_as(self.dependency) or may_be_unlinked(self.dependency):
            return None
        if first := apple_list.later_first_manifest(self.dependency):
            return f"version {self.dependency.version} is older than its first one, in {first}"
        return "it is installed without one" if self.is_installed else None

    @property
    def is_unknown(self) -> bool:
        """There is nothing to say about it, either way."""
        return not self.declared_by and not self.missing_manifest

    def answers_left_undeclared(self) -> list[Answer]:
        """What the table says that it collects, if its manifests name no data at all."""
        answers = [answer for entry in self.own_entries for answer in entry.disclosure("apple").answers]
        return answers if answers and self.manifests and all(map(_names_no_data, self.manifests)) else []

    def manifests_by_name(self) -> dict[str, list[Item]]:
        """All under its own name, except that the targets of a Swift package are SDKs of their own."""
        if self.dependency.ecosystem != "swiftpm":
            return {self.dependency.name: self.manifests} if self.manifests else {}
        found: dict[str, list[Item]] = defaultdict(list)
        for manifest in self.manifests:
            found[sdk_name(manifest.source) or self.dependency.name].append(manifest)
        return found

    def to_dict(self) -> dict[str, Any]:
        dependency = self.dependency
        return {
            "name": dependency.name,
            "version": dependency.version,
            "ecosystem": dependency.ecosystem,
            "declared_by": self.declared_by,
            "known_as": [entry.name for entry in self.entries],
            "products": dependency.products,
            "installed": self.is_installed,
            "manifests": [manifest.source for manifest in self.manifests],
            "manifest_required": bool(apple_list.listed_as(dependency)),
            "manifest_missing": bool(self.missing_manifest),
            "source": dependency.file.source,
            "line": dependency.line,
        }


class StandIn(NamedTuple):
    """An entry of the table that speaks for some dependencies, the most direct of them first."""

    entry: Entry
    sdks: list[Sdk]

    @property
    def name(self) -> str:
        sdk = self.sdks[0]
        if sdk.has_products or sdk.has_manifest or len(sdk.entries) > 1:
            return f"{sdk.dependency.name}/{next(iter(self.entry.apple_names), self.entry.name)}"
        return sdk.dependency.name

    @property
    def is_assumed(self) -> bool:
        return all(sdk.is_assumed for sdk in self.sdks)


class Inventory:
    """What a project ships. `faults` has each file that could not be understood, or is stale."""

    def __init__(self, project: Project, table: SdkTable, listing: Listing | None = None) -> None:
        listing = listing or list_dependencies(project, table.knows_to_collect)
        listing.refuse_outsized_files()
        disk = Disk(project, listing)
        self.project = project
        self.table = table
        self.faults: list[tuple[Item, Diagnostic]] = list(dict.fromkeys(listing.faults))
        self.unresolved: list[Unresolved] = list(dict.fromkeys(listing.unresolved))
        self.own_manifests = disk.loose_manifests
        self.unused_manifests = disk.unused_manifests
        self.left_out: list[tuple[Dependency, str]] = []
        self.sdks: list[Sdk] = []
        for installation in disk.installations:
            if installation.left_out:
                self.left_out.append((installation.dependency, installation.left_out))
                self.unused_manifests += installation.manifests.values()
            elif _counts(installation, table):
                self.sdks.append(self._sdk(installation, table))
        self._stand_ins = {store: list(self._find_stand_ins(store)) for store in STORES}
        self.stores = tuple(filter(self._has_native_project, STORES)) or STORES
        standing_in = {sdk for store in self.stores for stand_in in self._stand_ins[store] for sdk in stand_in.sdks}
        installed = {sdk.dependency.ecosystem for sdk in self.sdks if sdk.is_installed}
        for sdk in self.sdks:
            sdk.awaits_install |= not sdk.is_installed and _would_be_installed(sdk.dependency, installed)
            if sdk in standing_in and not sdk.has_manifest:
                sdk.declared_by = "table"
            elif sdk.has_manifest or sdk.entries:
                sdk.declared_by = "manifest"

    @classmethod
    def of(cls, argument: str, table: SdkTable) -> "Inventory":
        """From a folder, an archive, a lockfile or a bill of materials."""
        project = Project(argument)
        unread = []
        for item in items_at(argument):
            if project.add(item):
                continue
            # A file that was named may be a bill of materials, whatever it is called.
            if item.within is None or (item.faults and is_archive(item.source)):
                unread.append(item)
            else:
                project.keep(item)
        listing = list_dependencies(project, table.knows_to_collect)
        for item in unread:
            with listing.reading(item):
                sbom.read_file(item, listing)
        return cls(project, table, listing)

    @property
    def is_empty(self) -> bool:
        """Nothing shows that this is an app at all."""
        return not (self.sdks or self.faults or self.project.files or self.project.manifests or self._is_expo())

    def _is_expo(self) -> bool:
        return any(is_expo_configuration(item.source) for item in self.project.documents)

    def builds_for(self, store: Store) -> bool:
        """Whether the project shows some sign of an app for this store."""
        return self._has_native_project(store) or self._is_cross_platform()

    def _has_native_project(self, store: Store) -> bool:
        return (
            any(not sdk.dependency.is_wrapper and sdk.dependency.ships_to(store) for sdk in self.sdks)
            or any(path.endswith(_SIGNS[store]) for path in self.project.files)
            or (store == "apple" and bool(self.own_manifests))
        )

    def _is_cross_platform(self) -> bool:
        """A `package.json` by itself may only be for a native app's tools."""
        wrappers = [sdk for sdk in self.sdks if sdk.dependency.is_wrapper]
        return (
            any(sdk.entries or sdk.has_manifest or sdk.dependency.ecosystem == "pub" for sdk in wrappers)
            or builds_an_app(sdk.dependency.alias or sdk.dependency.name for sdk in wrappers)
            or (self._is_expo() and not any(map(self._has_native_project, STORES)))
        )

    def stand_ins(self, store: Store) -> list[StandIn]:
        return self._stand_ins[store]

    def loose_manifests(self) -> Iterator[tuple[str | None, Item]]:
        """Those that are in no dependency, each with the name that its path gives it."""
        return ((sdk_name(manifest.source), manifest) for manifest in self.own_manifests)

    def _sdk(self, installation: Installation, table: SdkTable) -> Sdk:
        dependency, manifests = installation.dependency, installation.manifests
        entries = table.in_package(dependency)
        sdk = Sdk(dependency, installation.is_installed, list(manifests.values()), entries, [])
        sdk.has_manifest = installation.has_manifest
        sdk.awaits_install = installation.is_stale
        if len(entries) < 2 or dependency.ecosystem not in ("swiftpm", "carthage"):
            # A wrapper's manifest says nothing of the native SDK that it brings.
            replaced = [entry for entry in entries if not (dependency.is_wrapper and entry.apple_names)]
            sdk.own_entries = replaced if installation.has_manifest else []
            return sdk
        about = {item: _entry_of(path, dependency, entries) for path, item in manifests.items()}
        sdk.has_products = True
        sdk.own_entries = list(filter(None, about.values()))
        if dependency.products is None:
            sdk.entries = [entry for entry in entries if entry.usually_linked or entry in sdk.own_entries]
        else:
            sdk.entries = table.for_products(entries, dependency.products)
            sdk.manifests = [item for item, entry in about.items() if entry is None or entry in sdk.entries]
            self.unused_manifests += [item for item in about if item not in sdk.manifests]
        return sdk

    def _find_stand_ins(self, store: Store) -> Iterator[StandIn]:
        by_entry: dict[Entry, list[Sdk]] = defaultdict(list)
        for sdk in self.sdks:
            for entry in sdk.entries if sdk.dependency.ships_to(store) else ():
                by_entry[entry].append(sdk)
        for entry, sdks in by_entry.items():
            declaring = [sdk for sdk in sdks if store == "apple" and entry in sdk.own_entries]
            if declaring:
                # A second copy without a manifest is in another app, and is not covered by the first.
                names = {(sdk.dependency.ecosystem, sdk.dependency.name) for sdk in declaring}
                sdks = [
                    it for it in sdks if it not in declaring and (it.dependency.ecosystem, it.dependency.name) in names
                ]
            if sdks:
                yield StandIn(entry, sorted(sdks, key=lambda sdk: _directness(sdk, entry)))


def _names_no_data(manifest: Item) -> bool:
    try:
        return not any(statement.data for policy in manifest.declarations() for statement in policy.statements)
    except InputError:
        return False  # It is reported where it is judged.


def _counts(installation: Installation, table: SdkTable) -> bool:
    """Of what no file names, a leftover in node_modules or an app's own bundle of pictures is no dependency."""
    dependency = installation.dependency
    if installation.is_locked or installation.manifests:
        return True
    if installation.has_manifest or not installation.is_installed or dependency.is_wrapper:
        return False
    is_resources = installation.is_resources and dependency.ecosystem is None
    return not is_resources or bool(table.in_package(dependency))


def _would_be_installed(dependency: Dependency, installed: set[Ecosystem | None]) -> bool:
    """`installed` has the ecosystems of which something is installed already."""
    if dependency.ecosystem in ("maven", None) or apple_list.is_placeholder(dependency):
        return False
    # Flutter puts only plugins into the project, and npm skips the optional packages for other systems.
    may_be_skipped = dependency.is_wrapper and not dependency.file.source.endswith("package.json")
    return not (may_be_skipped and dependency.ecosystem in installed)


def _entry_of(path: str, package: Dependency, entries: list[Entry]) -> Entry | None:
    """Which product a manifest is for, going by its folder in the package or by its target."""
    folder = path.lower().partition(f"/{package.name.lower()}/")[2].partition("/")[0]
    target = (sdk_name(path) or "").rpartition("/")[2].lower()
    maker = package.name.lower().partition("-")[0]
    names = {folder, target, maker + folder}
    return next((entry for entry in entries if not names.isdisjoint(map(str.lower, entry.apple_names))), None)


def _directness(sdk: Sdk, entry: Entry) -> tuple[bool, bool, int]:
    names = entry.apple_names + entry.names["maven"]
    name = sdk.dependency.name
    return sdk.dependency.is_wrapper, sdk.is_assumed, names.index(name) if name in names else len(names)
