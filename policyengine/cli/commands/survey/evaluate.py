from itertools import groupby
from pathlib import Path
from typing import Any

import click

from policyengine.cli.commands.survey._shared import show_rows, survey_options
from policyengine.cli.options import format_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.terminal import progress, show_diagnostics, show_json
from policyengine.prediction.reading import Survey
from policyengine.support.text import plain

_PROTOCOLS = {
    "leak-free": "Leak-free: people unseen in training answer up to {known} scenarios and are scored on their others "
    "({folds} folds by person, {repeats} draws)",
    "leak-free-split": "Leak-free, on the test part of the paper's 60/30/10 split (few people, so noisy)",
    "paper": "The paper's protocol, which LEAKS: a person's averages include the answer being predicted, and $0 "
    "answers are dropped",
}
_TASKS = {"allow": "allow or deny", "picks": "situational factors picked", "direction": "more or less comfortable"}
_FIGURES = {"validation": "validation", "auc": "AUC", "calibration_error": "calibration error", "rmse": "RMSE"}


@click.command()
@survey_options
@click.option("--folds", type=click.IntRange(2, 100), default=10, show_default=True)
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    default=3,
    show_default=True,
    help="How often to draw each person's known scenarios anew.",
)
@click.option(
    "--known",
    type=click.IntRange(0),
    default=4,
    show_default=True,
    help="How many of a person's scenarios the model sees before it predicts the rest.",
)
@click.option("--every-algorithm", is_flag=True, help="All the paper's classifiers and regressors, not just its best.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="A folder to draw plots in.")
@force_option
@format_option()
def evaluate(
    data: str,
    factors: list[str],
    traits: list[str] | None,
    plots: Path | None,
    force: bool,
    output: str,
    **settings: Any,
) -> None:
    """Measure the models on a survey, beside the paper's method and trivial baselines.

    \b
    Example:
      policyengine survey evaluate answers.csv --folds 5 --plots plots
    """
    from policyengine.prediction.evaluation import Evaluation

    if plots:
        from policyengine.prediction.plots import EVALUATION_PLOTS, draw_evaluation

        files = {name: OutputFile(plots / f"{name}.png", force, [data]) for name in EVALUATION_PLOTS}
    survey = Survey.read(data, factors, traits)
    show_diagnostics(survey.diagnostics)
    results = Evaluation(survey, **settings).results(progress)
    note = "A synthetic survey: these figures say nothing about real people." if survey.synthetic else ""
    if output == "json":
        for result in results:
            show_json(result.figures() | {"synthetic": survey.synthetic})
    else:
        if note:
            click.echo(f"{note}\n")
        _show([result.figures() for result in results], settings)
    if plots:
        drawn = draw_evaluation(results, note or Path(data).name)
        plots.mkdir(parents=True, exist_ok=True)
        for name, picture in drawn.items():
            files[name].write(picture)
        click.echo(plain(f"Drew {', '.join(str(files[name].path) for name in drawn)}."), err=True)


def _show(results: list[dict[str, Any]], settings: dict[str, Any]) -> None:
    for protocol, tasks in groupby(results, lambda result: result["protocol"]):
        click.secho(_PROTOCOLS[protocol].format_map(settings) + "\n", bold=True)
        for task, group in groupby(tasks, lambda result: result["task"]):
            rows = list(group)
            shown = [name for name in _FIGURES if name in rows[0]]
            cells = [
                [*("-" if row[name] is None else f"{row[name]:.3f}" for name in shown), row["model"]] for row in rows
            ]
            show_rows([*map(_FIGURES.__getitem__, shown), _TASKS.get(task, task)], cells, len(shown))
            click.echo()
