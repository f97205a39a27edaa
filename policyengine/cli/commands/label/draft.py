import sys
from collections.abc import Iterator
from pathlib import Path

import click

from policyengine.apps.inventory import Inventory
from policyengine.apps.labels.access import files_that_ask
from policyengine.apps.labels.drafts import Draft, NotKnownError, unread_faults
from policyengine.apps.labels.label import TITLES, Form, Label
from policyengine.apps.labels.needs import Needs
from policyengine.apps.labels.reading import documents_in, read_label
from policyengine.apps.labels.unknowns import uncovered
from policyengine.cli.commands.label._shared import caveats, open_questions
from policyengine.cli.options import FILE
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.project import sdk_table_option, take_inventory
from policyengine.cli.terminal import show_diagnostics
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import InputError, error, raise_errors
from policyengine.support.text import listing, paragraph


@click.command()
@click.argument("project", type=FILE)
@click.option(
    "--store",
    "form",
    required=True,
    type=click.Choice(list(TITLES), case_sensitive=False),
    help="apple is fastlane's JSON, apple-manifest a merged PrivacyInfo.xcprivacy, and play the Data safety CSV.",
)
@click.option("--label", "file", type=FILE, help="Your own answers, to keep. The default is the label in the project.")
@click.option(
    "--answer",
    "answers",
    metavar="ID[=VALUE]",
    multiple=True,
    help="For Play, an answer that no file can tell, such as PSL_ACM_NONE. Repeat it.",
)
@click.option(
    "--nothing-collected", is_flag=True, help="State that the app collects nothing, where its files do not show that."
)
@click.option("--output", "-o", type=FILE, help="Write to this file, which may be your label itself.")
@force_option
@sdk_table_option
def draft(
    project: str,
    form: Form,
    file: str | None,
    answers: tuple[str, ...],
    nothing_collected: bool,
    output: str | None,
    force: bool,
    sdk_table: str | None,
) -> None:
    """Write the label to upload to a store, from the app's own answers and what its SDKs collect.

    Standard error says which SDK each line comes from. A draft that would say that nothing is collected is refused
    if that is not known.

    \b
    Example:
      policyengine label draft MyApp/ --store apple -o fastlane/app_privacy_details.json
    """
    if answers and form != "play":
        raise click.UsageError("--answer is for --store play")
    inventory = take_inventory(project, sdk_table)
    needs = Needs(inventory, "play" if form == "play" else "apple")
    filed = _own_label(inventory, form, file)
    try:
        drafted = Draft(form, filed, needs, answers, nothing_collected)
    except NotKnownError:
        # Whoever thinks of stating that nothing is collected should see first what suggests otherwise.
        for line in open_questions(Label(form), needs, inventory):
            click.echo(line, err=True)
        raise
    if output:
        replaced = _replaced_label(Path(output), form, filed, needs, inventory)
        if replaced:
            _refuse_losses(replaced, force)
        inputs = [] if replaced else [project, file, sdk_table, *_files_read(inventory, filed)]
        OutputFile(output, force or bool(replaced), inputs).write(drafted.text)
    else:
        sys.stdout.buffer.write(drafted.text.encode())
        sys.stdout.flush()
    for name, says, origins in drafted.lines():
        click.echo(paragraph(f"{name}: {says}", 4, ""), err=True)
        click.echo(paragraph(f"from {listing(origins, most=len(origins))}", 6, "    "), err=True)
    show_diagnostics(filed.gaps if filed else ())
    for line in [*_left_off(drafted, filed, needs), *caveats(drafted.label, needs, inventory)]:
        click.echo(line, err=True)
    show_diagnostics(faults := drafted.faults())
    if any(fault.code == "unanswered" for fault in faults):
        click.echo("Only you can answer those: with --answer, in the file, or in the Play Console's form.", err=True)


def _left_off(drafted: Draft, filed: Label | None, needs: Needs) -> Iterator[str]:
    if filed and filed.gaps:
        yield paragraph("Your own answers were missing there, so the draft may say less than your app does.")
    if unknown := uncovered(needs):
        yield paragraph(f"The draft may lack data: what is collected by {unknown} is not known.")
    yield from map(paragraph, drafted.notes)
    if filed and filed.extras:
        yield paragraph(f"Of your label, the draft does not keep {listing(filed.extras)}.")
    for sdk, entries in needs.unread.items():
        yield paragraph(
            f"The draft is incomplete. It leaves off what is unknown or not given in these entries of {sdk}. "
            "Add what they stand for; `label check` fails until you have waived them."
        )
        yield from (paragraph(str(entry), 4, "  ") for entry in entries)


def _replaced_label(path: Path, form: Form, filed: Label | None, needs: Needs, inventory: Inventory) -> Label | None:
    """The only inputs that a draft may replace are those of its own kind whose answers it keeps."""
    kept = [filed] if filed else []
    kept += [manifest for _, manifest in needs.manifests if manifest.file in inventory.own_manifests]
    return next((label for label in kept if label.form == form and label.is_rewritable and _is_at(label, path)), None)


def _refuse_losses(label: Label, force: bool) -> None:
    assert label.file
    raise_errors(unread_faults(label))
    if label.extras and not force:
        message = f"the draft would not keep {listing(label.extras)}"
        raise InputError(error("exists", message, "give another name, or --force to replace it").at(label.file.source))


def _files_read(inventory: Inventory, filed: Label | None) -> set[str]:
    project = inventory.project
    items = [*project.files.values(), *project.manifests.values(), *project.java_archives.values()]
    items += [*project.descriptions.values(), *project.packages.values(), *files_that_ask(project)]
    if filed and filed.file:
        items.append(filed.file)
    return {item.path or item.source for item in items}


def _is_at(label: Label, path: Path) -> bool:
    return bool(label.file and label.file.data is None and path.exists() and path.samefile(label.file.source))


def _own_label(inventory: Inventory, form: Form, file: str | None) -> Label | None:
    reader = "play" if form == "play" else "app-store"
    files = [Item(file, file)] if file else list(documents_in(inventory.project, reader))
    if len(files) > 1:
        message = f"there are several labels in it: {listing(item.source for item in files)}"
        raise InputError(error("several-labels", message, "choose one with --label").at(inventory.project.argument))
    label = read_label(files[0]) if files else None
    if label and (label.form == "play") != (form == "play"):
        raise InputError(error("bad-value", "this label is for the other store", "change --store").at(files[0].source))
    return label
