"""What an app's label has to say, going by its own manifests, its SDKs' manifests and the table."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from policyengine.apps.answers import TRACKING, Answer, Certainty
from policyengine.apps.dependency import Store
from policyengine.apps.inventory import Inventory, Sdk
from policyengine.apps.labels.label import Label, UnreadEntry
from policyengine.apps.labels.reading import documents_in, read_label
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, InputError, error, raise_errors

OWN = "the app itself"

PLATFORMS = {"apple": "iOS", "play": "Android"}

_PROJECTS = {
    "apple": "the Xcode project, the Podfile or the built app",
    "play": "the Gradle build, or give its bill of materials",
}


class Need(NamedTuple):
    """An answer that the label needs, and the SDK that brings it."""

    sdk: str
    answer: Answer
    declared_by: Literal["manifest", "table"]
    is_assumed: bool = False
    """Nothing tells whether the app links this product of its package."""

    @property
    def certainty(self) -> Certainty:
        return "likely" if self.is_assumed and self.answer.certainty == "sure" else self.answer.certainty

    def __str__(self) -> str:
        if self.declared_by == "manifest":
            basis = ["its manifest"]
        else:
            basis = ["the table" if self.answer.certainty != "likely" else "the table, likely"]
        if self.is_assumed:
            basis.append("if linked")
        return f"{self.sdk} ({', '.join(basis)})"


class Needs:
    """Raises `InputError` if there is no app for the store, or a manifest cannot be read."""

    def __init__(self, inventory: Inventory, store: Store) -> None:
        if not inventory.builds_for(store):
            platform, files = PLATFORMS[store], _PROJECTS[store]
            message = f"there is no {platform} project in it, so what the {platform} app collects is not known"
            fault = error("no-project", message, f"give the folder that has {files}")
            raise InputError(fault.at(inventory.project.argument))
        self.store = store
        self.answers: list[Need] = []
        self.manifests: list[tuple[str, Label]] = []
        """Each that ships, with its SDK's name."""
        self.own = {OWN, *(name for name, _ in inventory.loose_manifests() if name)}
        """The names of those that are in no dependency."""
        self.unread: dict[str, list[UnreadEntry]] = {}
        """By the name of the SDK."""
        self.domains: list[str] = []
        self.shipped: list[Sdk] = [sdk for sdk in inventory.sdks if sdk.dependency.ships_to(store)]
        stand_ins = inventory.stand_ins(store)
        spoken_for = {sdk for stand_in in stand_ins for sdk in stand_in.sdks}
        self.unknown = [
            sdk
            for sdk in self.shipped
            if not (sdk in spoken_for or sdk.entries or (sdk.has_manifest and store == "apple"))
        ]
        self.unresolved = [it for it in inventory.unresolved if it.may_ship_to(store)]
        faults: list[Diagnostic] = []
        for name, file, is_assumed in _manifests(inventory) if store == "apple" else ():
            try:
                self._add_manifest(name, read_label(file), is_assumed)
            except InputError as failure:
                faults += failure.diagnostics
        raise_errors(faults)
        for stand_in in stand_ins:
            disclosure = stand_in.entry.disclosure(store)
            self.answers += [Need(stand_in.name, it, "table", stand_in.is_assumed) for it in disclosure.answers]
            self.domains += disclosure.domains

    def _add_manifest(self, name: str, manifest: Label, is_assumed: bool) -> None:
        self.manifests.append((name, manifest))
        self.domains += manifest.domains
        if manifest.unread_data:
            self.unread.setdefault(name, []).extend(manifest.unread_data)
        for type, claims in manifest.widest_claims().items():
            self.answers.append(Need(name, Answer(type, frozenset(claims)), "manifest", is_assumed))

    @property
    def firm(self) -> list[Need]:
        return list(dict.fromkeys(need for need in self.answers if need.certainty != "optional"))

    def tracking_without_data(self) -> list[str]:
        """The SDKs whose manifests say that they track, but not with what. An unread entry may say it."""
        return [
            name
            for name, manifest in self.manifests
            if (manifest.tracks or manifest.domains)
            and not any(TRACKING in claims for claims in manifest.widest_claims().values())
            and not any(entry.may_track for entry in manifest.unread_data)
        ]


def _manifests(inventory: Inventory) -> Iterator[tuple[str, Item, bool]]:
    for file in documents_in(inventory.project, "expo"):
        yield OWN, file, False
    for name, file in inventory.loose_manifests():
        yield name or OWN, file, False
    for sdk in inventory.sdks:
        for name, files in sdk.manifests_by_name().items():
            yield from ((name, file, sdk.is_assumed) for file in files)
