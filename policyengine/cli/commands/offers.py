import click

from policyengine.cli.dialogue import converse
from policyengine.cli.offer_report import best_choice_in_words, report
from policyengine.cli.options import FILE, actions_option, format_option, load_engine, network_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.personal import ask_option, no_profile_option, personal, service_option, will_ask
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.offers import Amounts, Appraisal, read_offers
from policyengine.support.text import plain


@click.command()
@click.argument("file", type=FILE)
@actions_option
@network_option
@service_option
@no_profile_option
@ask_option
@click.option("--look-ahead", is_flag=True, help="With --ask, plan two questions at a time.")
@click.option("--counter", metavar="OFFER", help="Print only this offer's counter-offer, as a declaration.")
@click.option("--output", "-o", "target", type=click.Path(dir_okay=False), help="With --counter, write it here.")
@force_option
@format_option()
def offers(
    file: str,
    actions: str | None,
    network: str | None,
    service: str | None,
    no_profile: bool,
    ask: bool,
    look_ahead: bool,
    counter: str | None,
    target: str | None,
    force: bool,
    output: str,
) -> None:
    """Say which offer of a reward for your data to take, or what to ask for instead.

    \b
    Example:
      policyengine offers examples/offers/loyalty.yaml --ask
    """
    if target and counter is None:
        raise click.UsageError("--output needs --counter OFFER")
    if counter is not None and not target and output == "json":
        raise click.UsageError("a counter-offer is written as YAML; give --output, or leave out --format json")
    asking = will_ask(ask, no_profile)
    engine = personal(load_engine(actions=actions, network=network), service, no_profile)
    offered = read_offers(file, engine.catalogue.vocabulary, Amounts(engine.rate()))
    inputs = [file, actions, network, *(offer.policy.source for offer in offered.offers)]
    counter_file = OutputFile(target, force, inputs) if target else None
    show_diagnostics(found for offer in offered.offers for found in engine.faults(offer.policy))
    if asking:
        interview = Appraisal(engine, offered).interview(look_ahead=look_ahead)
        converse(interview, lambda: best_choice_in_words(Appraisal(engine, offered)))
        # An answer may have moved the user's rate for money.
        offered = read_offers(file, engine.catalogue.vocabulary, Amounts(engine.rate()))
    show_diagnostics(engine.belief(engine.service).warnings())
    appraisal = Appraisal(engine, offered)
    if counter is not None:
        declaration = _declaration(appraisal, counter)
        if not counter_file:
            click.echo("\n".join(map(plain, declaration.splitlines())))
            return
        counter_file.write(declaration)
    if output == "json":
        show_json(appraisal.to_dict())
    else:
        click.echo("\n".join(report(appraisal)))


def _declaration(appraisal: Appraisal, name: str) -> str:
    by_name = {valuation.offer.name: valuation for valuation in appraisal.valuations}
    if name not in by_name:
        raise InputError(error("unknown-offer", f"there is no offer {quote(name)}", suggest(name, by_name)))
    if (counter := appraisal.counter_offer(by_name[name])) is None:
        cause = "no change would do" if appraisal.refused(by_name[name]) else "it is acceptable as it is"
        raise InputError(error("no-counter-offer", f"{quote(name)} has no counter-offer: {cause}"))
    return appraisal.declaration(counter)
