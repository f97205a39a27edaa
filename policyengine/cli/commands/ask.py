import re

import click

from policyengine.cli.dialogue import at_terminal, converse, drawn, in_verdicts, say
from policyengine.cli.options import actions_option, format_option, load_engine, network_option
from policyengine.cli.personal import personal, service_option
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.personal import Interview
from policyengine.personal.names import known_action
from policyengine.reports.terminal import wrapped
from policyengine.support.text import counted


@click.command()
@click.option("--count", type=click.IntRange(1), default=5, show_default=True, help="The most questions to ask.")
@click.option("--about", metavar="ACTIONS", help="Only about these actions.")
@service_option
@actions_option
@network_option
@format_option()
def ask(
    count: int, about: str | None, service: str | None, actions: str | None, network: str | None, output: str
) -> None:
    """Answer a few questions, so that verdicts reflect what you mind.

    With --service, the answers hold for that service alone. Without a terminal, or as JSON, it only prints the next
    question; `policyengine profile answer` takes the reply.

    \b
    Example:
      policyengine ask --about spam,junk_mail
    """
    engine = personal(load_engine(actions=actions, network=network), service)
    names = [known_action(engine.catalogue, name) for name in re.findall(r"[^,\s]+", about or "")]
    interview = Interview(engine, service=engine.service, about=names or None)
    question = interview.next_question()
    if output == "json":
        show_json({"question": question and question._asdict()})
    elif question is None:
        click.echo("There is nothing left to ask. `policyengine profile forget answers` starts afresh.")
    elif at_terminal():
        converse(interview, most=count)
        if interview.asked:
            say("\n".join(in_verdicts(interview.changes())))
        say(f"Your profile holds {counted(len(engine.snapshot.answers), 'answer')}.")
    else:
        click.echo(drawn(interview, question))
        reply = f"policyengine profile answer {question.action} less {question.amount:g}"
        same = ", with the same options" if service or actions or network else ""
        click.echo("\n" + wrapped(f"This is not a terminal. For 1, run `{reply}`{same}. For 2, say `more` for `less`."))
    show_diagnostics(engine.belief(engine.service).warnings())
