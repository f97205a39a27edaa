import json
import sys
from collections.abc import Iterator

import click

from policyengine.cli.cluster import check_folder, folder_option, is_shared
from policyengine.cli.commands.survey import _shared as shared
from policyengine.cli.options import FILE, format_option
from policyengine.prediction.model import Model
from policyengine.prediction.population import Predictions
from policyengine.support.text import counted, plain


@click.command()
@click.argument("model", type=FILE)
@click.argument("flows", type=FILE)
@shared.answers_option
@shared.spark_option
@folder_option
@format_option()
def predict(model: str, flows: str, answers: str | None, spark: str | None, target: str | None, output: str) -> None:
    """Give the chance that each use of data (a flow) is allowed, and the main reasons.

    MODEL is a file from `survey train`, or `built-in`. FLOWS has a column for each factor, and `participant` to match
    it with the answers. Without that column, the flows are asked of one person: by default, you.

    \b
    Example:
      policyengine survey predict model.json flows.csv --answers answers.csv
    """
    loaded = shared.load_model(model)
    if target:
        master = check_folder(target, spark, {"--format": output != "text"})
        if not answers:
            raise click.UsageError("--output needs --answers")
        _write_predictions(loaded, flows, answers, master=master, target=target)
        return
    if spark and answers and is_shared(answers):
        raise click.UsageError("executors read a folder or an address, and write what they predict: add --output")
    with shared.population_of(loaded, answers, spark) as population:
        for number, predictions in enumerate(population.predict(flows)):
            if output == "text" and not number:
                click.secho("allow  participant, flow, and main reasons (in log-odds)", bold=True)
            sys.stdout.writelines((_json_lines if output == "json" else _text_lines)(loaded, predictions))


def _write_predictions(model: Model, flows: str, answers: str, *, master: str, target: str) -> None:
    with shared.partitioned_population(model, answers, master) as (session, population):
        from policyengine.spark.files import read_table, write

        written = write(population.predictions(read_table(session, flows), flows), target)
        click.echo(f"Wrote {counted(written.count(), 'prediction')} to {plain(target)}.")


def _json_lines(model: Model, predictions: Predictions) -> Iterator[str]:
    """Written by hand, since `json.dumps` would take most of the time for millions of rows."""
    causes = [f'{{"cause": {json.dumps(name)}, "effect": ' for name in (*model.layout.factors, "traits", "answers")]
    names, end = list(map(json.dumps, predictions.participants.values)), f'], "model": "{model.origin}"}}\n'
    for name, allow, reasons in zip(
        predictions.participants.codes.tolist(), predictions.allow.tolist(), predictions.main_reasons(), strict=True
    ):
        listed = ", ".join([f"{causes[cause]}{effect:.2f}}}" for cause, effect in reasons])
        yield f'{{"participant": {names[name]}, "allow": {allow:.6f}, "reasons": [{listed}{end}'


def _text_lines(model: Model, predictions: Predictions) -> Iterator[str]:
    causes = [*map(plain, model.layout.factors), "traits", "own answers"]
    columns = [
        column._replace(values=[plain(value) or "-" for value in column.values])
        for column in (predictions.participants, *predictions.levels)
    ]
    width = min(24, max(map(len, columns[0].values)))
    rows = zip(*(column.cells() for column in columns), strict=True)
    for (name, *flow), allow, reasons in zip(rows, predictions.allow.tolist(), predictions.main_reasons(), strict=True):
        listed = ", ".join([f"{causes[cause]} {effect:+.1f}" for cause, effect in reasons])
        yield f"{min(max(allow, 0.01), 0.99):5.0%}  {name:{width}}  {' / '.join(flow)}  ({listed or 'average'})\n"
