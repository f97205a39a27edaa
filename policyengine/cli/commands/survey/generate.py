from pathlib import Path

import click

from policyengine.cli.commands.survey._shared import file_option, write_rows
from policyengine.cli.outputs import force_option
from policyengine.prediction.synthetic import COLUMNS, synthetic_survey


@click.command()
@click.option("--people", type=click.IntRange(1, 100_000), default=300, show_default=True)
@click.option(
    "--scenarios", type=click.IntRange(1, 100), default=8, show_default=True, help="Scenarios for each person."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@file_option
@force_option
def generate(people: int, scenarios: int, seed: int, target: Path | None, force: bool) -> None:
    """Make up a synthetic survey, to try the other commands on. It says nothing about real people.

    \b
    Example:
      policyengine survey generate -o synthetic.csv
    """
    write_rows(COLUMNS, synthetic_survey(people, scenarios, seed), target, force)
