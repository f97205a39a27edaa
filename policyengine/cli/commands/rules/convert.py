import click

from policyengine.cli.options import RULES, actions_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.terminal import show_diagnostics
from policyengine.consequences.catalogue import Catalogue
from policyengine.preferences import Names, load_rules
from policyengine.preferences.appel import writer as appel_writer
from policyengine.preferences.text import writer as text_writer


@click.command()
@click.argument("file", type=RULES)
@click.option("--to", "language", type=click.Choice(["appel", "text"], case_sensitive=False), required=True)
@click.option("--output", "-o", "target", type=click.Path(dir_okay=False), help="By default, standard output.")
@force_option
@actions_option
def convert(file: str, language: str, target: str | None, force: bool, actions: str | None) -> None:
    """Translate a rule file between the text language and APPEL. Imports and sets are written out.

    \b
    Example:
      policyengine rules convert mine.xml --to text -o mine.rules
    """
    catalogue = Catalogue.load(actions)
    ruleset = load_rules(file, Names(catalogue.vocabulary, catalogue.actions))
    show_diagnostics(ruleset.diagnostics)
    writer = appel_writer.write if language == "appel" else text_writer.write
    if target:
        OutputFile(target, force, [file, *catalogue.sources, *ruleset.sources]).write(writer(ruleset))
    else:
        click.echo(writer(ruleset).encode(), nl=False)
