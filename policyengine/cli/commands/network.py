from pathlib import Path

import click

from policyengine.cli.options import FILE, actions_option, format_option, load_engine, network_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.personal import no_profile_option, personal, service_option
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.consequences.catalogue import Catalogue
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import InputError, error
from policyengine.profile import Answer
from policyengine.profile.exchange import read_export
from policyengine.support.text import counted
from policyengine.utility.answers import applying, reconcile
from policyengine.utility.priors import Prior


@click.group()
def network() -> None:
    """See how much you are taken to mind each action, or learn that from many people.

    \b
    Example:
      policyengine network show
    """


@network.command()
@actions_option
@network_option
@service_option
@no_profile_option
@format_option()
def show(actions: str | None, network: str | None, service: str | None, no_profile: bool, output: str) -> None:
    """Draw how much you are taken to mind each action, before and after your answers.

    \b
    Example:
      policyengine network show --network learnt.xmlbif
    """
    from policyengine.cli.network_drawing import distribution, drawing, parents_among_actions
    from policyengine.utility.belief import Belief

    engine = personal(load_engine(actions=actions, network=network), service, no_profile)
    before, after = Belief(engine.prior.network), engine.belief(engine.service)
    show_diagnostics(after.warnings())
    if output == "text":
        click.echo("\n".join(drawing(before, after, engine.catalogue)))
        return
    for name, parents in parents_among_actions(before).items():
        beliefs = {"before": distribution(before, name), "after": distribution(after, name)}
        show_json({"action": name, "parents": parents, **beliefs})


@network.command()
@click.argument("inputs", nargs=-1, required=True, type=FILE)
@click.option("--output", "-o", "target", type=click.Path(dir_okay=False), help="By default, standard output.")
@click.option(
    "--levels",
    type=click.IntRange(2, 20),
    default=5,
    show_default=True,
    help="The most values that one action's utility can take.",
)
@click.option(
    "--max-parents",
    type=click.IntRange(0, 4),
    default=2,
    show_default=True,
    help="The most other actions that one action depends on.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For the draws that fill gaps.")
@force_option
@actions_option
def learn(
    inputs: tuple[str, ...],
    target: str | None,
    levels: int,
    max_parents: int,
    seed: int,
    force: bool,
    actions: str | None,
) -> None:
    """Learn a file for --network from tables of people's utilities, or from exported profiles.

    A table has a row for each person and a column for each action. Cells may be empty. A folder stands for its files.

    \b
    Example:
      policyengine network learn examples/offers/utilities.csv -o learnt.xmlbif
    """
    from policyengine.utility import samples, xmlbif

    catalogue = Catalogue.load(actions)
    known = catalogue.actions
    files: list[Path] = []
    for path in map(Path, inputs):
        files += sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    network_file = OutputFile(target, force, [*files, actions]) if target else None
    people: list[samples.Person] = []
    for document in map(Document.open, files):
        if document.head.startswith("{"):
            answers = list(map(Answer._make, read_export(document.data, document.source)["answers"]))
            bounds, _ = reconcile(map(Prior(known, losses=catalogue.losses).as_utility, applying(answers, None)))
            people.append(bounds)
        else:
            rows, notes = samples.read_people(document, known)
            people += rows
            show_diagnostics(notes)
    people = [person for person in people if person]
    if len(people) < 2:
        message = f"the inputs hold the utilities of {'only one person' if people else 'nobody'}"
        raise InputError(error("too-few", message, "give a row or an exported profile for each of many people"))
    from policyengine.utility import learning

    learnt = learning.learn(samples.columns(people, levels), max_parents, seed)
    if network_file:
        network_file.write(xmlbif.write(learnt))
    else:
        click.echo(xmlbif.write(learnt), nl=False)
    found = f"{counted(len(learnt.variables), 'action')} and {counted(len(learnt.arcs()), 'arc')}"
    click.echo(f"Learnt {found} from {len(people):,} people.", err=True)
