import textwrap
from typing import Any

import click

from policyengine.cli.commands.survey._shared import load_model, model_option
from policyengine.model.diagnostics import InputError
from policyengine.prediction import form as questions
from policyengine.profile import Profile


@click.command()
@click.option(
    "--flows", type=click.IntRange(0, 200), default=4, show_default=True, help="How many uses of data to ask about."
)
@click.option("--random", "at_random", is_flag=True, help="Draw flows at random, not the most informative ones.")
@click.option("--iuipc", metavar="C,A,C", help="Scores for control, awareness and collection, gathered elsewhere.")
@click.option("--price", is_flag=True, help="Also ask what privacy is worth in dollars.")
@click.option("--seed", type=click.IntRange(0), help="Makes the choice of flows repeatable.")
@model_option
def take(flows: int, at_random: bool, iuipc: str | None, price: bool, seed: int | None, model: str) -> None:
    """Answer the short survey. The answers stay in your profile; taking it again adds to them.

    \b
    Example:
      policyengine survey take --iuipc 6,6.5,5.75 --price
    """
    profile = Profile()
    form = questions.Form(profile, None if at_random else load_model(model), seed)
    if iuipc:
        profile.set_survey_traits(questions.checked_traits([click.FLOAT(score) for score in iuipc.split(",")]))
    elif not profile.survey_traits():
        click.echo(f"\n{_wrapped(questions.NOTICE)}\nHow far do you agree?\n")
        form.answer_traits({question.column: _ask(question) for question in questions.TRAIT_QUESTIONS})
    for number in range(1, flows + 1):
        flow = form.random_flow() if at_random else form.informative_flow()
        click.secho("\n" + _wrapped(f"{number} of {flows}. {questions.vignette(flow)}"), bold=True)
        replies = {question.column: _ask(question) for question in questions.FLOW_QUESTIONS}
        form.answer_flow(flow, replies | {"situations": _ask(questions.situation_question(int(replies["comfort"])))})
    if price:
        condition = form.random_condition()
        click.echo()
        form.answer_price(condition, _ask(questions.price_question(condition)))
    click.echo("\nSaved in your profile. Next: policyengine survey rules -o mine.rules")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 79)


def _ask(question: questions.SurveyQuestion) -> Any:
    """Asks until the reply fits."""
    click.echo(_wrapped(question.text))
    if question.kind == "several":
        cells = [f"{number:>4} {words:34}" for number, words in enumerate(question.options.values(), 1)]
        for start in range(0, len(cells), 2):
            click.echo("".join(cells[start : start + 2]).rstrip())
        hint = "their numbers, or Enter for none"
    elif any(question.options.values()):
        hint = ", ".join(f"{key} {words}".strip() for key, words in question.options.items())
    else:
        hint = " or ".join(question.options) or "dollars"
    while True:
        reply = _spelt_out(question, click.prompt(f"  {hint}", default="", show_default=False))
        try:
            question.value(reply)
        except InputError as failure:
            click.secho(f"  Please {failure.diagnostics[0].hint}.", fg="yellow")
        else:
            return reply


def _spelt_out(question: questions.SurveyQuestion, typed: str) -> str:
    """Options may be typed as their numbers or their words, and a decision as a letter, yes or no."""
    typed = " ".join(typed.lower().split())
    if question.kind == "several":
        by_number = {str(number): name for number, name in enumerate(question.options, 1)}
        for name, words in question.options.items():
            typed = typed.replace(words.lower(), name)
        return " ".join(by_number.get(word, word) for word in typed.replace(",", " ").split())
    for key, words in question.options.items():
        if words and typed in (words, f"{key} {words}"):
            return key
    return {"a": "allow", "y": "allow", "yes": "allow", "d": "deny", "n": "deny", "no": "deny"}.get(typed, typed)
