"""What the commands that look at an app's project share."""

from typing import TYPE_CHECKING

import click

from policyengine.cli.terminal import show_diagnostics
from policyengine.model.diagnostics import InputError, error, raise_errors

if TYPE_CHECKING:
    from policyengine.apps.inventory import Inventory

PROJECT = click.Path(readable=False)

sdk_table_option = click.option(
    "--sdk-table", type=click.Path(readable=False), help="A file that says what SDKs without a manifest collect."
)


def take_inventory(project: str, sdk_table: str | None, *, whole: bool = True) -> "Inventory":
    """Shows what could not be understood. If it must be `whole`, a file that cannot be read raises `InputError`."""
    from policyengine.apps.inventory import Inventory
    from policyengine.apps.sdk_table import SdkTable

    inventory = Inventory.of(project, SdkTable.load(sdk_table))
    if whole:
        raise_errors(fault for _, fault in inventory.faults)
    show_diagnostics(fault for _, fault in inventory.faults)
    show_diagnostics(unresolved.fault for unresolved in inventory.unresolved)
    if inventory.is_empty:
        hint = "give the folder that has the app's lockfiles or build files, or a built app"
        raise InputError(error("no-project", "there is no app project in it", hint).at(project))
    return inventory
