from pathlib import Path
from typing import Any

import click

from policyengine.cli.commands.survey import _shared as shared
from policyengine.cli.inputs import declarations_in
from policyengine.cli.options import FILE, format_option, input_format_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.model.vocabulary import ANYTHING, UNREADABLE
from policyengine.prediction import practices
from policyengine.prediction import what_if as analysis
from policyengine.prediction.population import Population
from policyengine.prediction.smart_home import SITUATIONS
from policyengine.support.text import listing, paragraph, plain

_MOVES_SHOWN = 5
_NO_PREDICTION = "Where it never asked about the data or the purpose, a range only spans all that it did ask about."
_IN_WORDS = {ANYTHING: "any", UNREADABLE: "unreadable"}


@click.command("what-if")
@click.argument("declaration", type=FILE, required=False)
@click.option("--data", metavar="NAME", help="What is collected.")
@click.option("--purpose", metavar="NAME", help="What for.")
@click.option("--device", metavar="NAME", help="By which device.")
@click.option("--set", "others", metavar="FACTOR=VALUE", multiple=True, help="Any other factor of the model.")
@shared.model_option
@shared.answers_option
@click.option("--heat-map", type=click.Path(path_type=Path), help="Draw the share that would deny, as PNG, SVG or PDF.")
@force_option
@shared.spark_option
@input_format_option
@format_option()
def what_if(
    declaration: str | None,
    others: tuple[str, ...],
    model: str,
    answers: str | None,
    heat_map: Path | None,
    force: bool,
    spark: str | None,
    input_format: str | None,
    output: str,
    **factors: str | None,
) -> None:
    """See who would allow a practice, and what would change their minds.

    Give a declaration, or values for the factors. A broad or missing term may mean anything, so its least welcome
    reading counts. It is about you, or about everyone in --answers.

    \b
    Example:
      policyengine survey what-if --data indoor_location --purpose advertising
      policyengine survey what-if thermostat.yaml --model model.json --answers customers.csv
    """
    if not all("=" in setting for setting in others):
        raise click.BadParameter("write FACTOR=VALUE", param_hint="--set")
    values = {name: value for name, value in factors.items() if value} | dict(x.split("=", 1) for x in others)
    if declaration and values:
        raise click.UsageError("Give either a declaration or values for the factors, not both.")
    picture = OutputFile(heat_map, force, [declaration, model, answers]) if heat_map else None
    if picture:  # first, so that a missing extra stops the command before its work
        from policyengine.prediction.plots import draw_heat_map
    loaded = shared.load_model(model)
    policies = declarations_in(declaration, input_format) if declaration else []
    show_diagnostics(found for policy in policies for found in policy.diagnostics)
    proposals = [(policy.name, practices.declared(loaded.layout, policy)) for policy in policies]
    proposal = None if declaration else practices.proposed(loaded.layout, values)
    with shared.population_of(loaded, answers, spark) as population:
        for name, proposed in [(None, [proposal])] if proposal else proposals:
            outlook = analysis.what_if(population, proposed)
            if output == "json":
                show_json({"name": name, "model": loaded.origin} | _as_json(outlook, list(loaded.layout.factors)))
            else:
                _show(name, outlook, population)
        if picture:
            heat = analysis.heat_map(loaded, population.sample(), proposal)
            picture.write(draw_heat_map(heat, loaded.label, picture.path))
            click.echo(f"Wrote {plain(str(picture.path))}.", err=output == "json")


def _as_json(outlook: analysis.Outlook, factors: list[str]) -> dict[str, Any]:
    return {
        "people": outlook.people,
        "allow": outlook.allow,
        "at_best": outlook.at_best,
        "practices": [
            {
                "terms": practice.terms,
                "allow": allow,
                "at_best": at_best,
                "least_welcome": dict(zip(factors, flow, strict=True)),
                "unasked": practice.unasked,
                "shared": practice.shared,
                "covered": practice.is_covered,
            }
            for practice, allow, at_best, flow in outlook.outcomes
        ],
        "focus": outlook.focus and dict(zip(factors, outlook.focus.flow, strict=True)),
        "alternatives": [alternative._asdict() for alternative in outlook.alternatives],
        "situations": [move._asdict() for move in outlook.moves],
    }


def _row(outcome: analysis.Reception) -> list[str]:
    practice, least, most = outcome.practice, f"{outcome.allow:.0%}", f"{outcome.at_best:.0%}"
    unasked = [term for term in practice.unasked if term != UNREADABLE]
    notes = [f"{listing(unasked)} not in the survey"] if unasked else []
    if practice.shared:
        notes.append("goes to others too, so may be lower")
    terms = [_IN_WORDS.get(term, term) for term in practice.terms.values()]
    return [least if least == most else f"{least} to {most}", *terms, "; ".join(notes)]


def _show(name: str | None, outlook: analysis.Outlook, population: Population) -> None:
    click.echo(f"{plain(name or 'The practice')}, for {shared.whom(outlook.people, population)}:")
    if not outlook.outcomes:
        click.echo("It collects nothing.")
        return
    shared.show_rows(["would allow", *outlook.outcomes[0].practice.terms, ""], map(_row, outlook.outcomes), figures=1)
    if not (focus := outlook.focus):
        click.echo(paragraph(f"The survey does not cover this, so no change is suggested. {_NO_PREDICTION}"))
        return
    if len(outlook.outcomes) > 1:
        most, least = f"{outlook.at_best:.0%}", f"{outlook.allow:.0%}"
        worst = f"; on the least welcome reading, at most {least}" if least != most else ""
        click.echo(f"At most {most} would allow all of it{worst}.")
    if uncovered := sum(not outcome.practice.is_covered for outcome in outlook.outcomes):
        lines = f"{uncovered:,} of the {len(outlook.outcomes):,} lines"
        click.echo(paragraph(f"The survey does not cover {lines}, so what follows leaves that out. {_NO_PREDICTION}"))
    _show_advice(focus, outlook, population)


def _show_advice(focus: analysis.Reception, outlook: analysis.Outlook, population: Population) -> None:
    subject = plain(" / ".join(_IN_WORDS.get(term, term) for term in focus.practice.terms.values()))
    sampled = population.sample().count_people()
    sample = f", in a sample of {sampled:,}" if sampled < outlook.people else ""
    if focus.allow < 0.5:
        click.echo(f"\nThe smallest changes that get {subject} allowed{sample}:")
        if focus.flow != tuple(focus.practice.terms.values()):
            click.echo(f"  from its least welcome reading, {plain(' / '.join(focus.flow))}")
        for changes, allow in outlook.alternatives:
            click.echo(plain(f"  {allow:4.0%}  with {listing(f'{factor} {new}' for factor, new in changes.items())}"))
        if not outlook.alternatives:
            click.echo("  none found")
    if outlook.moves:
        click.echo(f"\nWhat would most move comfort with {subject}{sample}:")
        rows = [
            (f"{raises:.0%}", f"{lowers:.0%}", f"{situation}: {SITUATIONS[situation][0]}")
            for situation, raises, lowers, _ in outlook.moves[:_MOVES_SHOWN]
        ]
        shared.show_rows(["raises it", "lowers it if not", "if"], rows, figures=2)
