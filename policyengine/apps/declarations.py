"""An app's SDKs as items of an audit: one policy for each, from its manifests, from the table, or empty."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from policyengine.apps.answers import LINKED, SHARED, TRACKING, Answer, purposes
from policyengine.apps.dependency import Dependency, Store
from policyengine.apps.inventory import Inventory, Sdk, StandIn
from policyengine.apps.project import document_of
from policyengine.apps.sdk_table import Entry
from policyengine.formats import play
from policyengine.formats.apple import terms as apple
from policyengine.formats.apple.sdk_names import sdk_name
from policyengine.formats.reading import covered
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, InputError, error, warning
from policyengine.model.elements import Broad
from policyengine.model.policy import SDK_TABLE, Policy, Undeclared
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import UNREADABLE

_VENDOR = ["sdk_vendor"]
_PERHAPS_TRACKING = Broad("tracking, which the table does not rule out", tuple(apple.APPLE["tracking"]["purposes"]))


def sdk_items(inventory: Inventory, every: bool = False) -> Iterator[Item]:
    """With `every`, also those that another's policy speaks for, so that `diff` sees that they are still there."""
    faults: dict[Item, list[Diagnostic]] = defaultdict(list)
    for file, fault in inventory.faults:
        faults[file].append(fault)
    for file, found in faults.items():
        yield file._replace(faults=tuple(found))
    yield from _manifest_items(inventory)
    yield from (manifest.passed_over() for manifest in inventory.unused_manifests)
    stand_ins: dict[Entry, dict[Store, StandIn]] = defaultdict(dict)
    for store in inventory.stores:
        for stand_in in inventory.stand_ins(store):
            stand_ins[stand_in.entry][store] = stand_in
    judged = {sdk for sdk in inventory.sdks if sdk.manifests}
    for by_store in (row for of_entry in stand_ins.values() for row in _rows(of_entry)):
        lead = next(iter(by_store.values()))
        is_whole = lead.name == lead.sdks[0].dependency.name
        judged.update(lead.sdks[:1] if is_whole else ())
        yield _listed(lead, by_store, _lack(lead.sdks[0]) if is_whole else [])
    for sdk in inventory.sdks:
        if sdk not in judged and (every or sdk.missing_manifest or sdk.is_unknown):
            yield _undeclared(sdk)
    for unresolved in inventory.unresolved:
        unread = Dependency(unresolved.name, None, None, unresolved.file, unresolved.fault.line)
        yield _silent(unread, "unknown-sdk", [unresolved.fault._replace(severity="error")])


def _rows(by_store: Mapping[Store, StandIn]) -> list[Mapping[Store, StandIn]]:
    """An Android package is judged apart from the iOS one, or a rule or exception for either would let both pass."""
    if len(by_store) > 1 and not set(by_store["play"].sdks) <= set(by_store["apple"].sdks):
        return [{store: stand_in} for store, stand_in in by_store.items()]
    return [by_store]


def _manifest_items(inventory: Inventory) -> Iterator[Item]:
    """In the order in which they were found."""
    rows: dict[Item, Item] = {manifest: manifest for manifest in inventory.own_manifests}
    by_name: dict[str, list[list[Item]]] = defaultdict(list)
    packages: dict[str, set[str]] = defaultdict(set)
    for sdk in inventory.sdks:
        for name, manifests in sdk.manifests_by_name().items():
            by_name[name].append(manifests)
            packages[name].add(sdk.dependency.name)
    for name, copies in by_name.items():
        # A build folder holds the same SDK again.
        distinct = (
            {_contents(manifests): manifests for manifests in reversed(copies)}.values() if copies[1:] else copies
        )
        for manifests in distinct:
            first = min(manifests, key=lambda manifest: len(manifest.source))
            is_plain = len(manifests) == 1 and {sdk_name(first.source)} == {name} == packages[name]
            rows[first] = first if is_plain else _merged(name, first, manifests, sorted(packages[name]))
    return (rows[manifest] for manifest in inventory.project.manifests.values() if manifest in rows)


def _contents(manifests: Iterable[Item]) -> frozenset[bytes | Item]:
    contents: set[bytes | Item] = set()
    for manifest in manifests:
        try:
            contents.add(document_of(manifest).data)
        except InputError:
            contents.add(manifest)
    return frozenset(contents)


def _merged(name: str, first: Item, manifests: list[Item], packages: list[str]) -> Item:
    """One policy with all that an SDK's slices and subspecs say. Only the lines of the first are kept."""
    distinct = {_contents([manifest]): manifest for manifest in [*manifests, first]}.values()
    try:
        [policy] = first.declarations()
        others = [other for manifest in distinct if manifest is not first for other in manifest.declarations()]
    except InputError as failure:
        return first._replace(faults=failure.diagnostics)
    statements = {statement.terms: statement for statement in policy.statements}
    for statement in (statement for other in others for statement in other.statements):
        statements.setdefault(statement.terms, Statement(statement.children))
    if len(statements) > 1:
        statements.pop((), None)
    policy = policy.replace(
        statements=statements.values(),
        name=name,
        sdk=name,
        packages=packages,
        apis=dict.fromkeys(api for each in (policy, *others) for api in each.apis),
        api_reasons=dict.fromkeys(code for each in (policy, *others) for code in each.api_reasons),
        hosts=dict.fromkeys(host for each in (policy, *others) for host in each.hosts),
        diagnostics=[fault for each in (policy, *others) for fault in each.diagnostics],
    )
    return first._replace(data=None, policies=(policy,))


def _listed(lead: StandIn, by_store: Mapping[Store, StandIn], faults: list[Diagnostic]) -> Item:
    entry, dependency = lead.entry, lead.sdks[0].dependency
    # An answer is not carried over to the other store here, where the vocabulary holds both.
    stores = [store for store in by_store if store in entry.disclosures] or list(entry.disclosures)
    statements = {}
    for store in stores:
        answers = entry.disclosures[store].answers
        # Of an SDK that is only a means to send data, what it may be given is all that there is to say.
        for answer in [it for it in answers if it.certainty != "optional"] or answers:
            statements.update({it.terms: it for it in _statements(answer, store, dependency.line)})
    for type in _may_track_with(entry, "play" in by_store, is_stated="apple" in stores):
        recipients = apple.APPLE["tracking"]["recipients"]
        statement = Statement.of(apple.TYPES[type], [_PERHAPS_TRACKING], recipients, line=dependency.line)
        statements[statement.terms] = statement
    disclosures = [entry.disclosures[store] for store in stores]
    sources = "; ".join(dict.fromkeys(f"{it.source}, read {it.read}" if it.read else it.source for it in disclosures))
    message = f"this is what the table of SDKs says of {entry.name}, and not the SDK's own word"
    notes = [warning("from-table", message, f"its source: {sources}")]
    if lead.is_assumed:
        hint = "check the folder that has the Xcode project"
        notes.append(warning("assumed-product", "nothing tells whether the app links this product", hint))
    policy = Policy(
        statements.values() or [Statement.of([], line=dependency.line)],
        name=lead.name,
        source=dependency.file.source,
        format=SDK_TABLE,
        origin="listed",
        hosts=dict.fromkeys(domain for it in disclosures for domain in it.domains),
        sdk=lead.name,
        packages=[sdk.dependency.name for stand_in in by_store.values() for sdk in stand_in.sdks],
        diagnostics=[fault.at(dependency.file.source, dependency.line) for fault in faults + notes],
    )
    return _item(dependency, _with_unknown_apis(policy) if "apple" in by_store else policy)


def _with_unknown_apis(policy: Policy) -> Policy:
    """Only a manifest says which of Apple's required-reason APIs an SDK uses."""
    return policy.replace(apis=[UNREADABLE], api_reasons=[UNREADABLE])


def _may_track_with(entry: Entry, is_on_android: bool, is_stated: bool) -> list[str]:
    """Apple's types, less those that its answers for Apple name, if they are stated.

    Play's form does not ask about tracking, so its silence rules nothing out.
    """

    def tracked(answers: Iterable[Answer | None]) -> set[str]:
        return {it.type for it in answers if it and TRACKING in it.claims and it.certainty != "optional"}

    for_apple = entry.disclosure("apple")
    types = tracked(for_apple.answers)
    if is_on_android:
        types |= tracked(answer.carried_to("apple") for answer in entry.disclosure("play").answers)
    if for_apple.domains and not types:
        types = {"DeviceID"}
    return sorted(types - tracked(for_apple.answers) if is_stated else types)


def _statements(answer: Answer, store: Store, line: int | None) -> Iterator[Statement]:
    if store == "apple":
        uses = [apple.APPLE["purposes"][purpose] for purpose in purposes(answer.claims)]
        linked, tracks = LINKED in answer.claims, TRACKING in answer.claims
        yield from apple.statements(apple.TYPES[answer.type], uses, linked, tracks, line, _VENDOR)
        return
    for purpose in purposes(answer.claims):
        use = play.PURPOSES.meanings[f"PSL_{purpose}"]
        # To Play, an SDK's maker that uses the data for itself is sharing it.
        others = use.get("shared_with", []) if SHARED in answer.claims else []
        data, names = play.DATA.meanings[f"PSL_{answer.type}"], covered(use.get("words"), use["purposes"])
        yield Statement.of(data, names, _VENDOR + others, line=line)


def _lack(sdk: Sdk) -> list[Diagnostic]:
    if not sdk.missing_manifest:
        return []
    message = f"Apple requires a privacy manifest of {sdk.dependency.name}, but {sdk.missing_manifest}"
    return [error("missing-manifest", message, "update it to a version that has one")]


def _undeclared(sdk: Sdk) -> Item:
    if sdk.missing_manifest:
        return _silent(sdk.dependency, "missing-manifest", _lack(sdk))
    if sdk.awaits_install:
        fault = error(
            "not-installed", "it is not installed, so its manifest cannot be read", "install the dependencies"
        )
        return _silent(sdk.dependency, "not-installed", [fault])
    hint = "describe it in a file, for `policyengine check --sdk-table` on the command line"
    lack = "has no privacy manifest of its own, and " if sdk.dependency.ships_to("apple") else ""
    fault = error("unknown-sdk", f"it {lack}is not in the table of SDKs", hint)
    return _silent(sdk.dependency, "unknown-sdk", [fault])


def _silent(dependency: Dependency, format: Undeclared, faults: list[Diagnostic]) -> Item:
    name, source = dependency.name, dependency.file.source
    placed = [fault.at(source, dependency.line) for fault in faults]
    policy = Policy([], name=name, source=source, format=format, origin=None, sdk=name, diagnostics=placed)
    return _item(dependency, _with_unknown_apis(policy) if dependency.ships_to("apple") else policy)


def _item(dependency: Dependency, policy: Policy) -> Item:
    file = dependency.file
    return Item(file.source, file.path, within=file.within or "", policies=(policy,))
