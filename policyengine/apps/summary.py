"""What to tell a team about the dependencies that nothing declares, that declare too little, or that are left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from policyengine.apps import apple_list
from policyengine.apps.dependency import INSTALL, Store
from policyengine.apps.inventory import Inventory, Sdk
from policyengine.inputs.names import is_project_file
from policyengine.support.text import listing


def undeclared_notes(sdks: Sequence[Sdk], store: Store = "apple") -> Iterator[str]:
    """For Play, installing brings nothing to read."""
    if absent := [sdk for sdk in sdks if sdk.awaits_install and store == "apple"]:
        note = f"{_subject(absent)} not installed, so what {_they(absent)} is not known ({_names(absent)})."
        if required := sum(bool(apple_list.listed_as(sdk.dependency)) for sdk in absent):
            note += f" Apple requires a manifest of {required:,} of them."
        if commands := listing(INSTALL[it.dependency.ecosystem] for it in absent if it.dependency.ecosystem):
            note += f" Run {commands} in the project, or check the built app."
        yield note
    if unknown := [sdk for sdk in sdks if not sdk.awaits_install or store == "play"]:
        yield (
            f"{_subject(unknown)} declared neither by a manifest nor by the table of SDKs, so what {_they(unknown)} "
            f"is not known ({_names(unknown)}). Describe those that you have reviewed in a file, "
            "and give that to `policyengine check --sdk-table` on the command line."
        )


def _subject(sdks: Sequence[Sdk]) -> str:
    return "1 dependency is" if len(sdks) == 1 else f"{len(sdks):,} dependencies are"


def _they(sdks: Sequence[Sdk]) -> str:
    return "it collects" if len(sdks) == 1 else "they collect"


def _names(sdks: Sequence[Sdk]) -> str:
    """A pod and a Flutter package may share a name, and the total counts both."""
    names = list(dict.fromkeys(sdk.dependency.name for sdk in sdks))
    if len(names) > 4:
        names[3:] = [f"{len(sdks) - 3:,} more"]
    return listing(names)


def empty_manifest_notes(inventory: Inventory) -> Iterator[str]:
    """A manifest replaces the table even if it names no data, which must not pass for a finding that none is taken."""
    for sdk in inventory.sdks:
        firm = [answer for answer in sdk.answers_left_undeclared() if answer.certainty != "optional"]
        if types := listing(answer.type for answer in firm):
            yield (
                f"The manifest of {sdk.dependency.name} names no data, and is taken at its word. "
                f"By the table of SDKs it collects {types}; ask its maker which is right."
            )


def copy_notes(inventory: Inventory) -> Iterator[str]:
    """Two apps that have the same SDK share its row, and so its exception."""
    files: dict[str, list[str]] = defaultdict(list)
    for sdk in inventory.sdks:
        if sdk.manifests and sdk.is_installed:
            files[sdk.dependency.name].append(sdk.dependency.file.within or sdk.dependency.file.source)
    by_files: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, naming in files.items():
        if len(locks := tuple(dict.fromkeys(filter(is_project_file, naming)))) > 1:
            by_files[locks].append(name)
    for locks, names in by_files.items():
        yield f"Copies that declare the same are judged once: {listing(names, 3)}, in {listing(locks, 3)}."


def unresolved_notes(inventory: Inventory) -> Iterator[str]:
    for fault in (unresolved.fault for unresolved in inventory.unresolved):
        yield f"{fault.source}:{fault.line}: {fault.message}; {fault.hint}."


def left_out_notes(inventory: Inventory, store: Store | None = None) -> Iterator[str]:
    """Those that the table knows are named first, since a mistake about them would matter most."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for dependency, reason in sorted(
        inventory.left_out, key=lambda each: not inventory.table.knows_to_collect(each[0])
    ):
        if store is None or dependency.ships_to(store):
            by_reason[reason].append(dependency.name)
    for reason, names in by_reason.items():
        yield f"Left out, as {reason}: {listing(names, 3)}."
