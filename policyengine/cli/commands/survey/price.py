import click

from policyengine.cli.commands.survey import _shared as shared
from policyengine.cli.options import format_option
from policyengine.cli.terminal import show_json
from policyengine.prediction.smart_home import CONDITIONS


@click.command()
@shared.model_option
@shared.answers_option
@shared.spark_option
@format_option()
def price(model: str, answers: str | None, spark: str | None, output: str) -> None:
    """Predict what people would pay for privacy protections, or take to give them up.

    \b
    Example:
      policyengine survey price --model model.json --answers customers.csv
    """
    with shared.population_of(shared.load_model(model), answers, spark) as population:
        people, prices = population.prices()
        if output == "json":
            for found in prices:
                show_json(found._asdict() | {"people": people, "model": population.model.origin})
            return
        click.echo(f"For {shared.whom(people, population)}:")
        rows = [
            (f"{zero:.0%}", f"${amount:.2f}", f"${expected:.2f}", CONDITIONS[condition]["label"])
            for condition, zero, amount, expected in prices
        ]
        shared.show_rows(["say $0", "otherwise", "on average", "would"], rows, figures=3)
