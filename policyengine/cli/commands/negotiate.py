from collections.abc import Iterator, Sequence

import click

from policyengine.cli.dialogue import converse
from policyengine.cli.negotiation_report import Account
from policyengine.cli.options import FILE, actions_option, format_option, load_engine, network_option, rules_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.personal import ask_option, no_profile_option, personal, rules_or_saved, service_option, will_ask
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.cli.typed_site import TypedSite
from policyengine.engine.engine import Engine
from policyengine.formats.native import writer as native_writer
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, warning
from policyengine.offers import (
    Amounts,
    Negotiation,
    Offer,
    Reply,
    Site,
    bargain,
    read_offers,
    read_site,
    simulated_people,
)
from policyengine.offers.site import MOST_ROUNDS
from policyengine.offers.terms import items_of
from policyengine.personal.names import disclosures
from policyengine.profile.services import service_at
from policyengine.support.text import plain


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--site", "site_file", type=FILE, help="A file that describes a simulated site. Without it, you type its replies."
)
@click.option(
    "--rounds", type=click.IntRange(1, MOST_ROUNDS), default=6, show_default=True, help="The most rounds to play."
)
@click.option("--people", type=click.IntRange(1, 10_000), help="Try the site's offers on this many simulated people.")
@rules_option
@actions_option
@network_option
@service_option
@click.option("--url", help="The service's address, for rules about hosts and URLs.")
@no_profile_option
@ask_option
@click.option("--record", is_flag=True, help="Record the deal in your profile, as what the service now holds.")
@click.option("--output", "-o", "target", type=click.Path(dir_okay=False), help="Write the deal's declaration here.")
@force_option
@format_option()
def negotiate(
    file: str,
    site_file: str | None,
    rounds: int,
    people: int | None,
    rules: str | None,
    actions: str | None,
    network: str | None,
    service: str | None,
    url: str | None,
    no_profile: bool,
    ask: bool,
    record: bool,
    target: str | None,
    force: bool,
    output: str,
) -> None:
    """Bargain over a site's offers, round by round. The status is 0 with a deal, and 1 without.

    \b
    Example:
      policyengine negotiate examples/offers/card.yaml --site examples/offers/shop.yaml
    """
    service = service or (service_at(url) if url else None)
    if record and (no_profile or service is None):
        raise click.UsageError("--record needs --service or --url, and cannot go with --no-profile")
    if people and (site_file is None or record or target or ask):
        raise click.UsageError("--people needs --site, and cannot go with --record, --output or --ask")
    asking = will_ask(ask, no_profile)
    impersonal = no_profile or people is not None
    rules = rules if impersonal else rules_or_saved(rules)
    engine = personal(load_engine(rules=rules, actions=actions, network=network), service, impersonal)
    vocabulary, amounts = engine.catalogue.vocabulary, Amounts(engine.rate())
    offered = read_offers(file, vocabulary, amounts)
    if not offered.may_decline:
        message = "`may_decline: false` leaves nothing to bargain with"
        raise InputError(error("bad-value", message, "leave it out, or choose with `policyengine offers`").at(file))
    site = read_site(site_file, vocabulary, amounts) if site_file else None
    inputs = [file, site_file, rules, actions, network, *(offer.policy.source for offer in offered.offers)]
    deal_file = OutputFile(target, force, inputs) if target else None
    show_diagnostics(found for offer in offered.offers for found in engine.faults(offer.policy))
    negotiation = Negotiation(engine, rounds, url=url, rate=amounts.rate)
    account = Account(negotiation, offered.offers, vocabulary, amounts.rate)
    if site:
        show_diagnostics(found.at(site_file) for found in _overpaid(site, offered.offers, account))

    if people and site:
        deals = _tried(engine.plain, site, offered.offers, people, rounds, url)
        if output == "json":
            taken = [{**account.terms_of(offer), "profit": profit} for offer, profit in deals]
            show_json({"people": people, "deals": taken, "rate": amounts.rate and amounts.rate._asdict()})
        else:
            click.echo("\n".join(account.trial(people, deals)))
        return

    def respond(*offers: Offer) -> Reply:
        nonlocal asking
        # Whoever quits the questions is not asked again in the next round.
        asking = asking and converse(negotiation.interview(*offers))
        reply = negotiation.respond(*offers)
        told = "\n".join(account.last_round())
        # Whoever types the replies must see each round, even while the result is JSON.
        if output != "json" or site is None:
            click.echo(told, err=output == "json")
        return reply

    deal = bargain(negotiation, site or TypedSite(vocabulary, amounts, negotiation), offered.offers, respond)
    declaration = deal.offer and native_writer.write(deal.offer.policy, vocabulary)
    if declaration and deal_file:
        deal_file.write(declaration)
    if deal.offer and record and engine.profile and engine.service:
        engine.profile.disclose(disclosures(engine.service, deal.offer.policy, vocabulary))
    if output == "json":
        rate = amounts.rate and amounts.rate._asdict()
        agreed = deal.offer and account.rounds[-1]["offer"]
        show_json({"rounds": account.rounds, "deal": agreed, "declaration": declaration, "rate": rate})
    else:
        click.echo("\n" + account.ending(deal))
        if declaration:
            click.echo("\n".join(["", *map(plain, declaration.splitlines())]))
        if declaration and record:
            click.echo("\n" + plain(f"Recorded as what {engine.service} now holds."))
    if deal.offer is None:
        raise click.exceptions.Exit(1)


def _overpaid(site: Site, offers: Sequence[Offer], account: Account) -> Iterator[Diagnostic]:
    for offer in offers:
        if offer.reward > (most := site.most_for(offer)) or not most:
            message = f"by these values the site pays at most {account.amount(most)} for {quote(offer.name)}"
            yield warning("low-values", message, "give a value to each unit and purpose of the offer that it wants")


def _tried(
    engine: Engine, site: Site, offers: Sequence[Offer], people: int, rounds: int, url: str | None
) -> list[tuple[Offer, float]]:
    """The offers that simulated people took, each with the site's profit."""
    endings = (bargain(Negotiation(it, rounds, url=url), site, offers) for it in simulated_people(engine, people))
    taken = [ending.offer for ending in endings if ending.offer]
    return [(offer, site.value(items_of(offer.policy, site.vocabulary)) - offer.reward) for offer in taken]
