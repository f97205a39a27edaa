import re

import click

from policyengine.cli.options import actions_option, format_option, load_engine, network_option
from policyengine.cli.terminal import show_json, show_table
from policyengine.model.vocabulary import canonical
from policyengine.support.text import plain
from policyengine.utility.defaults import default_rate


@click.command("actions")
@click.option("--affected-by", metavar="UNITS", help="Only the actions that use all these data, such as name,address.")
@actions_option
@network_option
@format_option()
def actions(affected_by: str | None, actions: str | None, network: str | None, output: str) -> None:
    """List what could happen to you, and how bad each thing is taken to be.

    \b
    Example:
      policyengine actions --affected-by name,address
    """
    engine = load_engine(actions=actions, network=network)
    units = map(canonical, re.findall(r"[^,\s]+", affected_by or ""))
    rate = default_rate()
    rows = []
    for name in engine.affected(units):
        action, utility = engine.catalogue.actions[name], engine.weights.utilities[name]
        rows.append((name, f"{1 - utility:.2f}", f"{(1 - utility) * rate.amount:,.0f}", plain(action.sentence)))
        if output == "json":
            show_json(action._asdict() | {"utility": utility, "loss": round(1 - utility, 9)})
    if output == "text" and rows:
        show_table(("action", "loss", rate.currency, "what happens"), rows)
    elif output == "text":
        click.echo("There is no such action.")
