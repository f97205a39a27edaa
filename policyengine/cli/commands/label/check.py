from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path

import click

from policyengine.apps.dependency import STORES
from policyengine.apps.inventory import Inventory
from policyengine.apps.labels.label import TITLES, Label
from policyengine.apps.labels.needs import PLATFORMS, Needs
from policyengine.apps.labels.omissions import Omission, UnreadData, omissions
from policyengine.apps.labels.reading import documents_in, read_label
from policyengine.apps.labels.unknowns import uncovered
from policyengine.apps.labels.unmentioned import unmentioned
from policyengine.apps.labels.waivers import Waiver
from policyengine.audit.baseline import Baseline
from policyengine.audit.exemptions import add_entries
from policyengine.audit.findings import Review
from policyengine.cli.commands.label._shared import caveats, not_covered
from policyengine.cli.exceptions import expires_option, require_baseline
from policyengine.cli.inputs import declarations_in
from policyengine.cli.options import FILE, format_option
from policyengine.cli.project import sdk_table_option, take_inventory
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, InputError, error
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import VOCABULARY
from policyengine.support.text import counted, listing, paragraph, plain

_CONTRADICTION = "CONTRADICTION"


@click.command()
@click.argument("project", type=FILE)
@click.option("--label", "file", type=FILE, help="The filed label. The default is each one in the project.")
@click.option("--policy", type=FILE, help="The app's privacy policy, which must mention all that is declared.")
@click.option("--baseline", type=FILE, help="A file of reviewed exceptions, which can waive omissions.")
@click.option("--add-exceptions", "reason", metavar="REASON", help="Waive what is omitted now, for this reason.")
@expires_option
@sdk_table_option
@format_option()
def check(
    project: str,
    file: str | None,
    policy: str | None,
    baseline: str | None,
    reason: str | None,
    expires: date | None,
    sdk_table: str | None,
    output: str,
) -> None:
    """Find what a filed label omits, and the SDK behind each omission.

    With --policy, also find what the label or the SDKs declare and that policy denies or never mentions.

    Exits with 1 on an omission or a label that contradicts itself, 0 otherwise, and 2 for an input that cannot be read.

    \b
    Example:
      policyengine label check MyApp/ --label fastlane/app_privacy_details.json
    """
    require_baseline(reason, baseline, expires)
    inventory = take_inventory(project, sdk_table)
    policies = declarations_in(policy, None) if policy else []
    filed = _filed_labels(inventory, file, is_optional=bool(policy))
    labels = [(label, Needs(inventory, label.store)) for label in filed]
    if policy:
        labels += _blank_labels(inventory, filed)
    found = [omissions(label, needs) for label, needs in labels]
    exceptions = _exceptions(baseline, reason, expires, [omission for each in found for omission in each])
    failed = False
    said: list[str] = []
    for (label, needs), omitted in zip(labels, found, strict=True):
        show_diagnostics([*label.unread, *label.gaps])
        reviewed = [(omission, exceptions.review_omission(omission)) for omission in omitted]
        failed |= bool(label.contradictions) or any(not (review and review.holds) for _, review in reviewed)
        if output == "json":
            _show_json(label, reviewed)
        elif label.file or reviewed:
            click.echo("\n".join(_lines(label, needs, reviewed)))
        for line in caveats(label, needs, inventory) if label.file else ():
            click.echo(line, err=output == "json")
            said.append(line)
    if policies:
        failed |= _show_unmentioned(labels, policies, output)
    unfiled = [needs for label, needs in labels if not label.file]
    for line in dict.fromkeys(line for needs in unfiled for line in not_covered(needs, inventory)):
        if line not in said:
            click.echo(line, err=output == "json")
    for line in _unlabelled(inventory, filed, "given" if file else "found"):
        click.echo(paragraph(line), err=output == "json")
    click.get_current_context().exit(int(failed))


def _unlabelled(inventory: Inventory, filed: Sequence[Label], how: str) -> Iterator[str]:
    for store in filter(inventory.builds_for, STORES):
        if all(label.store != store for label in filed):
            yield f"No {TITLES[store]} was {how}, so the {PLATFORMS[store]} app was not checked against one."


def _blank_labels(inventory: Inventory, filed: Sequence[Label]) -> list[tuple[Label, Needs]]:
    """For a store with no label filed, the policy is held against the SDKs alone."""
    stores = list(filter(inventory.builds_for, STORES)) or STORES
    return [(Label(store), Needs(inventory, store)) for store in stores if all(it.store != store for it in filed)]


def _show_unmentioned(labels: list[tuple[Label, Needs]], policies: list[Policy], output: str) -> bool:
    show_diagnostics(fault for policy in policies for fault in policy.diagnostics)
    source = policies[0].source or ""
    found = [each for label, needs in labels for each in unmentioned(label, needs, policies)]
    found.sort(key=lambda each: not each.denial)
    if output == "json":
        for each in found:
            show_json(each.to_dict() | {"policy": source})
        return bool(found)
    denials = sum(bool(each.denial) for each in found)
    outcome = _outcome({"denial": denials, "omission": len(found) - denials}, [needs for _, needs in labels])
    click.echo(click.style(f"{plain(source)} (privacy policy): {outcome}", bold=True))
    for each in found:
        click.echo(paragraph(f"{each.type}: {each.message}.", 4, "  "))
    if found and policies[0].origin == "prose":
        click.echo(paragraph("It was read by machine. If that misread it, correct its `draft` and give that."))
    return bool(found)


def _filed_labels(inventory: Inventory, file: str | None, is_optional: bool) -> list[Label]:
    files = [Item(file, file)] if file else list(documents_in(inventory.project, "app-store", "play"))
    if not files and not is_optional:
        hint = "name it with --label, or start one with `policyengine label draft`"
        raise InputError(error("no-label", "there is no store's label in it", hint).at(inventory.project.argument))
    return list(map(read_label, files))


def _exceptions(path: str | None, reason: str | None, expires: date | None, omitted: Sequence[Omission]) -> Baseline:
    if path is None:
        return Baseline([], VOCABULARY)
    if reason is not None:
        before = _exceptions(path if Path(path).exists() else None, None, None, omitted)
        failing = [it for it in omitted if not ((review := before.review_omission(it)) and review.holds)]
        add_entries(Path(path), [Waiver.of(omission, reason)._replace(expires=expires) for omission in failing])
        click.echo(f"Added {counted(len(failing), 'exception')} to {path}.", err=True)
    return Baseline.load_waivers(path)


def _show_json(label: Label, reviewed: Sequence[tuple[Omission, Review | None]]) -> None:
    for fault in label.contradictions:
        place = {"store": label.store, "label": fault.source, "line": fault.line}
        show_json({"type": _CONTRADICTION, "sdks": [], "message": _explained(fault)} | place)
    for omission, review in reviewed:
        exception = {"exception": review._asdict() | {"holds": review.holds}} if review else {}
        show_json(omission.to_dict() | exception)


def _explained(contradiction: Diagnostic) -> str:
    return f"{contradiction.message}; {contradiction.hint}"


def _outcome(counts: Mapping[str, int], checked: Sequence[Needs]) -> str:
    if any(counts.values()):
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    if unknown := listing(f"{them} on {PLATFORMS[needs.store]}" for needs in checked if (them := uncovered(needs))):
        return f"no omission found, but what is collected by {unknown} is not known"
    return "no omission found"


def _lines(label: Label, needs: Needs, reviewed: Sequence[tuple[Omission, Review | None]]) -> Iterator[str]:
    counts = {
        "contradiction": len(label.contradictions),
        "omission": sum(not isinstance(omission, UnreadData) for omission, _ in reviewed),
        "unreadable declaration": sum(isinstance(omission, UnreadData) for omission, _ in reviewed),
    }
    outcome = _outcome(counts, [needs])
    if waived := sum(bool(review and review.holds) for _, review in reviewed):
        outcome += f", {waived} waived"
    title = f"{plain(label.file.source)} ({TITLES[label.form]})" if label.file else "The manifests"
    yield click.style(f"{title}: {outcome}", bold=True)
    for fault in label.contradictions:
        yield f"  {click.style(_CONTRADICTION, fg='red')}" + (f": at line {fault.line}" if fault.line else "")
        yield paragraph(_explained(fault), 6, "    ")
    for omission, review in reviewed:
        colour = "green" if review and review.holds else "red"
        yield f"  {click.style(omission.name, fg=colour)}: {plain(omission.state)}"
        yield from (paragraph(detail, 6, "    ") for detail in omission.details())
        if review:
            yield paragraph(str(review), 6, "    ")
        elif isinstance(omission, UnreadData):
            yield paragraph("Declare what that stands for, and then waive it with --add-exceptions.", 6, "    ")
