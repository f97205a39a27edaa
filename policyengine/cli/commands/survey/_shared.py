"""What the `survey` commands have in common."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policyengine.cli.cluster import is_shared
from policyengine.cli.options import FILE, Command
from policyengine.cli.outputs import OutputFile
from policyengine.cli.terminal import progress, show_diagnostics
from policyengine.model.diagnostics import InputError, error
from policyengine.prediction import smart_home
from policyengine.prediction.form import rows_of
from policyengine.prediction.model import Model
from policyengine.prediction.population import Population
from policyengine.profile import Profile
from policyengine.spark.batches import mapper
from policyengine.spark.session import session_on
from policyengine.support.text import plain
from policyengine.support.writing import inert_cell

if TYPE_CHECKING:
    from policyengine.spark.populations import SparkPopulation

_NOT_CSV = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".json", ".gz", ".zip")


class Between(click.FloatRange):
    """A range that NaN does not slip through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _names(_context: click.Context, _parameter: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else [name for name in value.split(",") if name.strip()]


model_option = click.option("--model", type=FILE, default="built-in", show_default=True, help="From `survey train`.")
answers_option = click.option("--answers", type=FILE, help="Answers in the training format, in place of your own.")
spark_option = click.option("--spark", metavar="MASTER", help="Score on Apache Spark, such as local[2].")
file_option = click.option("-o", "--output", "target", type=click.Path(path_type=Path), help="Write to this file.")


def survey_options(command: Command) -> Command:
    """The survey file, and how to read it."""
    for option in (
        click.option(
            "--device-price",
            type=Between(0.01, 1e9),
            default=smart_home.DEVICE_PRICE,
            show_default=True,
            help="Higher answers to the price question count as this.",
        ),
        click.option(
            "--traits",
            metavar="X,Y",
            callback=_names,
            help="The columns with numbers about the person. [default: the iuipc_ columns]",
        ),
        click.option(
            "--factors",
            metavar="A,B,C",
            default=",".join(smart_home.FACTORS),
            show_default=True,
            callback=_names,
            help="The columns that describe a use of data.",
        ),
        click.argument("data", type=FILE),
    ):
        command = option(command)
    return command


def load_model(path: str) -> Model:

    model = Model.load(path)
    if model.origin != "survey":
        click.secho(model.label, fg="yellow", err=True)
    return model


def own_answers() -> list[dict[str, Any]]:

    return rows_of(Profile())


@contextmanager
def population_of(model: Model, answers: Any, master: str | None = None) -> Iterator[Population]:
    """The people in a file or, given None, the user. What had to be filled in is reported at the end."""
    if master and answers and is_shared(answers):
        with partitioned_population(model, answers, master) as (_, on_spark):
            yield on_spark
        return
    if answers is None:
        answers = own_answers() if tuple(model.layout.factors) == smart_home.FACTORS else []
    with mapper(master) as run, Population(model, answers, run, progress) as population:
        yield population
        show_diagnostics(population.diagnostics)


@contextmanager
def partitioned_population(model: Model, answers: str, master: str) -> Iterator[tuple[Any, "SparkPopulation"]]:
    """A Spark session, and the people in files that its executors read."""
    with session_on(master) as session:
        from policyengine.spark.files import read_table
        from policyengine.spark.populations import SparkPopulation

        with SparkPopulation(model, read_table(session, answers), answers) as population:
            yield session, population
            show_diagnostics(population.diagnostics)


def whom(people: int, population: Population) -> str:
    if people > 1:
        return f"{people:,} people"
    return "one person" if population.sample().numbers else "a typical person (`survey take` makes it you)"


def show_rows(header: Sequence[str], rows: Iterable[Sequence[str]], figures: int = 0) -> None:
    """A table whose first columns are figures."""
    cells = [list(map(plain, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [f"{cell:{'>' if at < figures else '<'}{widths[at]}}" for at, cell in enumerate(row)]
        click.secho("  ".join(padded).rstrip(), bold=row is cells[0])


def write_rows(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], target: Path | None, force: bool) -> None:
    file = OutputFile(target, force) if target else None
    if target and target.suffix.lower() in _NOT_CSV:
        raise InputError(error("not-csv", "only CSV is written", "end the name in .csv").at(str(target)))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(inert_cell(row.get(name, "")) for name in columns)
    write_text(text.getvalue(), file)


def write_text(text: str, file: OutputFile | None) -> None:
    """What comes of someone's answers is theirs alone to read."""
    if file:
        file.write(text, private=True)
    else:
        click.echo(text, nl=False)
