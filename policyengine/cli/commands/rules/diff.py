from collections.abc import Iterator
from typing import Any

import click

from policyengine.audit.passed_over import PassedOver
from policyengine.audit.projects import is_only_counted, with_sdks
from policyengine.authoring.difference import Comparison
from policyengine.cli.commands.rules._witness import show_witness
from policyengine.cli.inputs import items_of
from policyengine.cli.options import FILE, RULES, actions_option, format_option, load_engine, network_option
from policyengine.cli.terminal import FAILURE, progress, show_diagnostics, show_json
from policyengine.engine.engine import Engine
from policyengine.inputs.captures import no_declaration
from policyengine.inputs.items import Item, nothing_found
from policyengine.model.diagnostics import InputError
from policyengine.support.text import counted, paragraph, plain

_UNDECIDED = 3


@click.command()
@click.argument("old", type=RULES)
@click.argument("new", type=RULES)
@click.option("--on", "folders", multiple=True, type=FILE, help="Compare on these real declarations instead.")
@click.option("--url", help="With --on, the address that rules about hosts and URLs see.")
@actions_option
@network_option
@format_option()
def diff(
    old: str, new: str, folders: tuple[str, ...], url: str | None, actions: str | None, network: str | None, output: str
) -> None:
    """Prove two rule files equivalent, or show each way in which verdicts change.

    Exits with 0 if there is no difference, 1 if there is one, and 3 if none was found but that is no proof.

    \b
    Example:
      policyengine rules diff balanced my.rules
    """
    engines = [load_engine(rules=rules, actions=actions, network=network) for rules in (old, new)]
    status = _on_declarations(engines, folders, url, output) if folders else _on_all_policies(engines, output)
    click.get_current_context().exit(status)


def _on_all_policies(engines: list[Engine], output: str) -> int:
    comparison = Comparison(*engines)
    differences = list(comparison.differences())
    for difference in differences:
        if output == "json":
            show_json(difference.to_dict())
        else:
            click.echo(click.style(f"{difference.old} -> {difference.new}", bold=True) + f": {difference.message}")
            show_witness(difference.witness)
    for doubt in sorted(comparison.doubts):
        opening = "There may be other differences" if differences else "No difference was found, but that is no proof"
        click.echo(f"{opening}: {doubt}.", err=output == "json")
    if output == "text" and not differences and not comparison.doubts:
        click.echo("Equivalent: every policy gets the same verdict.")
    if differences:
        return 1
    return _UNDECIDED if comparison.doubts else 0


def _changes(engines: list[Engine], item: Item, url: str | None, passed_over: PassedOver) -> Iterator[dict[str, Any]]:
    contents = item.read()
    if contents.capture and item.within is None:
        raise no_declaration(item.source)
    if contents.capture:
        passed_over.notes.append(f"{item.source} is a capture, and was not compared; `check` it under each rule file.")
    elif not contents.policies:
        passed_over.add(item.source, contents.unrequested)
    for policy in contents.policies:
        decisions = [engine.decide(policy, item.url or url) for engine in engines]
        if not all(map(is_only_counted, decisions)):
            # A dependency that gets no row from `check` passes it.
            old, new = ("accept" if is_only_counted(decision) else decision.verdict for decision in decisions)
            yield {"old": old, "new": new, "witness": None, "source": policy.source, "name": policy.name}


def _on_declarations(engines: list[Engine], folders: tuple[str, ...], url: str | None, output: str) -> int:
    seen = changed = status = 0
    passed_over = PassedOver()
    items = (item for folder in folders for item in with_sdks(folder, items_of(folder), passed_over, None))
    for item in progress(items, "Comparing"):
        try:
            changes = list(_changes(engines, item, url, passed_over))
        except InputError as failure:
            show_diagnostics(failure.diagnostics)
            changes, status = [], FAILURE
        seen += len(changes)
        for change in (change for change in changes if change["old"] != change["new"]):
            changed += 1
            if output == "json":
                show_json(change)
            else:
                name = f" ({change['name']})" if change["name"] else ""
                click.echo(plain(f"{change['old']:>6} -> {change['new']:6} {change['source']}{name}"))
    if not seen and not status:
        raise InputError(nothing_found(", ".join(folders)))
    if output == "text":
        click.echo(f"{changed:,} of {counted(seen, 'declaration')} would change.")
        if not url and any(engine.matcher.asks_about_requests for engine in engines):
            click.echo(
                "Rules about hosts and URLs were tried only where a crawl gave one; --url gives it for the rest."
            )
    for note in passed_over.notes:
        click.echo(paragraph(note), err=output == "json")
    if passed_over.count:
        click.echo(f"Passed over {counted(passed_over.count, 'file')}, as `check` does.", err=output == "json")
    return status or (1 if changed else 0)
