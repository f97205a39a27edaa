import click

from policyengine.cli.commands.validate import is_rule_file
from policyengine.cli.inputs import declarations_in
from policyengine.cli.options import FILE, actions_option, input_format_option, load_engine
from policyengine.cli.terminal import show_diagnostics
from policyengine.preferences.matching.evidence import evidence
from policyengine.preferences.matching.facts import evidence_facts, rule_facts
from policyengine.support.text import plain


@click.command()
@click.argument("file", type=FILE)
@actions_option
@click.option("--url", help="Add the facts of a request for this address.")
@input_format_option
def facts(file: str, actions: str | None, url: str | None, input_format: str | None) -> None:
    """Print a declaration or a rule file as facts for the solver clingo.

    If the file holds several declarations, the first is the base program and the others are named parts.

    \b
    Example:
      policyengine facts policy.xml > policy.lp
    """
    if not input_format and is_rule_file(file):
        lines = list(rule_facts(load_engine(rules=file, actions=actions).matcher))
    else:
        engine, lines = load_engine(actions=actions), []
        for number, policy in enumerate(declarations_in(file, input_format), 1):
            show_diagnostics(engine.faults(policy))
            if number > 1:
                lines.append(f"#program declaration_{number}.")
            tree = evidence(policy, url, enabled=engine.enabled(policy))
            lines += evidence_facts(tree, engine.catalogue.vocabulary)
        if number > 1:
            lines.append("#program base.")
    click.echo("\n".join(map(plain, lines)))
