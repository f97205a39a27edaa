from collections.abc import Iterator

import click

from policyengine.apps.inventory import Inventory, Sdk
from policyengine.apps.summary import empty_manifest_notes, left_out_notes, undeclared_notes
from policyengine.cli.project import PROJECT, sdk_table_option, take_inventory
from policyengine.cli.terminal import FAILURE, show_json
from policyengine.support.text import listing, paragraph, plain


@click.command()
@click.argument("project", type=PROJECT)
@click.option("--all", "every", is_flag=True, help="Also list the dependencies that we know nothing of, or left out.")
@sdk_table_option
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="json prints one object a line, for every dependency that ships.",
)
def sdks(project: str, every: bool, sdk_table: str | None, output: str) -> None:
    """List an app's dependencies, and whether we know what each collects.

    PROJECT is a repository, a built app or its archive, a lockfile or a bill of materials. No build script is run.
    Exits with 2 if a file cannot be read.

    \b
    Example:
      policyengine sdks MyApp/
    """
    inventory = take_inventory(project, sdk_table, whole=False)
    if output == "json":
        for sdk in inventory.sdks:
            show_json(sdk.to_dict())
        for note in left_out_notes(inventory):
            click.echo(paragraph(note), err=True)
    else:
        click.echo("\n".join(_lines(inventory, every)))
    if inventory.faults:
        click.get_current_context().exit(FAILURE)


def _lines(inventory: Inventory, every: bool) -> Iterator[str]:
    notable = [sdk for sdk in inventory.sdks if not sdk.is_unknown]
    rest = [sdk for sdk in inventory.sdks if sdk.is_unknown]
    rows = [_row(sdk) for sdk in (notable + rest if every else notable)]
    if every:
        rows += [(it.name, it.version or "", it.ecosystem or "", f"left out: {why}") for it, why in inventory.left_out]
    if rows:
        rows.insert(0, ("Dependency", "Version", "Ecosystem", "Declared by"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            yield plain("  ".join(map(str.ljust, row, widths)).rstrip())
        yield ""
    by_manifest = sum(sdk.declared_by == "manifest" for sdk in inventory.sdks)
    by_table = sum(sdk.declared_by == "table" for sdk in inventory.sdks)
    total = "1 dependency" if len(inventory.sdks) == 1 else f"{len(inventory.sdks):,} dependencies"
    yield f"{total}: {by_manifest:,} declared by a manifest, {by_table:,} by the table of SDKs."
    yield from map(paragraph, empty_manifest_notes(inventory))
    yield from map(paragraph, undeclared_notes([sdk for sdk in inventory.sdks if sdk.is_unknown]))
    yield from map(paragraph, left_out_notes(inventory))
    if not every and (rest or inventory.left_out):
        yield "--all lists every one."


def _row(sdk: Sdk) -> tuple[str, str, str, str]:
    dependency = sdk.dependency
    declared: str = sdk.declared_by or ("nothing; not installed" if sdk.awaits_install else "nothing")
    if sdk.declared_by == "table":
        declared = f"table: {listing((entry.name for entry in sdk.entries), 2)}"
        if sdk.is_assumed:
            declared += ", if linked"
    if sdk.missing_manifest:
        declared += "; lacks the manifest that Apple requires"
    return dependency.name, (dependency.version or "")[:20], dependency.ecosystem or "", declared
