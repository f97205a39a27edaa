"""Widens the items of a folder or archive from its manifests to all the SDKs of the app in it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from policyengine.audit.passed_over import PassedOver
from policyengine.engine.decision import Decision
from policyengine.inputs.items import Item
from policyengine.inputs.names import is_project_file
from policyengine.model.rules import TRUE

if TYPE_CHECKING:
    from policyengine.apps.project import Project

_IN_NAMES = (
    "lock",
    "package",
    "shrinkwrap",
    "podfile",
    "cartfile",
    "pubspec",
    "gradle",
    "pbxproj",
    "bom",
    "dx.",
    "spdx",
)
_ONLY_FOR_LABELS = ("Info.plist", "AndroidManifest.xml")
_DATA = (".json", ".yaml", ".yml", ".xml", ".p3p", ".plist", ".csv", ".tsv", ".xlsx", ".har", ".gz")


def with_sdks(
    argument: str, items: Iterable[Item], passed_over: PassedOver, sdk_table: str | None = None, every: bool = False
) -> Iterator[Item]:
    """Other files stream through. A manifest waits, if there is a sign of an app, until it is known whose it is."""
    project = None
    passed_on = set()
    for item in items:
        if project is None and (item.within is not None or _may_list_dependencies(item)):
            from policyengine.apps.project import Project

            project = Project(argument)
        if project is None or item.url:
            yield item
        elif not project.add(item):
            yield item.passed_over() if project.is_in_package(item) and _is_code(item) else item
        elif item.source.endswith(_ONLY_FOR_LABELS):
            yield item
        elif not (project.files or project.packages):
            passed_on.add(item.source)
            yield item
    if project and (project.files or project.packages):
        waiting = [item for item in _sdk_items(project, passed_over, sdk_table, every) if item.source not in passed_on]
        # What is known of the project is several times their size, and judging them can use that memory.
        del project
        yield from waiting


def _is_code(item: Item) -> bool:
    """An installed package has thousands of files, which are not opened unless a declaration could have their name."""
    name = item.source.rpartition("/")[2].lower()
    may_declare = (name.endswith(_DATA) and name != "package.json") or "priv" in name or "polic" in name
    return not (may_declare or item.faults or item.policies)


def _may_list_dependencies(item: Item) -> bool:
    # Nearly every file that is named is a declaration, and is spared compiling the pattern.
    name = item.source.rpartition("/")[2].lower()
    return any(word in name for word in _IN_NAMES) and item.policies is None and is_project_file(item.source)


def _sdk_items(project: "Project", passed_over: PassedOver, sdk_table: str | None, every: bool) -> Iterator[Item]:
    from policyengine.apps.declarations import sdk_items
    from policyengine.apps.inventory import Inventory
    from policyengine.apps.sdk_table import SdkTable
    from policyengine.apps.summary import (
        copy_notes,
        empty_manifest_notes,
        left_out_notes,
        undeclared_notes,
        unresolved_notes,
    )

    inventory = Inventory(project, SdkTable.load(sdk_table))
    unknown = [sdk for sdk in inventory.sdks if sdk.is_unknown]
    passed_over.not_installed += [sdk.dependency.name for sdk in unknown if sdk.awaits_install]
    passed_over.unknown += [sdk.dependency.name for sdk in unknown if not sdk.awaits_install]
    passed_over.left_out += [dependency.name for dependency, _ in inventory.left_out]
    passed_over.notes += [*empty_manifest_notes(inventory), *undeclared_notes(unknown)]
    passed_over.notes += [*unresolved_notes(inventory), *left_out_notes(inventory), *copy_notes(inventory)]
    yield from sdk_items(inventory, every)


def is_only_counted(decision: Decision | None) -> bool:
    """A dependency that nothing declares gets a row only if a rule fails it, and `otherwise` is no such rule."""
    if not (decision and decision.case.policy and decision.case.policy.format in ("not-installed", "unknown-sdk")):
        return False
    rule = decision.rule
    return rule is None or rule.behaviour not in ("block", "limit") or rule.condition == TRUE
