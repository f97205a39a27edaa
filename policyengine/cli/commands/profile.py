import json
import math
import time
from contextlib import suppress
from typing import Any

import click

from policyengine.cli.dialogue import at_terminal, in_verdicts
from policyengine.cli.inputs import declarations_in
from policyengine.cli.options import FILE, actions_option, format_option, load_engine, network_option
from policyengine.cli.outputs import OutputFile, force_option
from policyengine.cli.personal import personal, service_option
from policyengine.cli.profile_report import report, trust_in_words
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.cli.trust_menu import trust_menu
from policyengine.consequences.catalogue import Catalogue
from policyengine.engine.wording import labels, money
from policyengine.model.diagnostics import quote
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, canonical
from policyengine.personal import PersonalEngine
from policyengine.personal.derived import store_derived
from policyengine.personal.names import answered_action, disclosures, known_action, known_retention, known_terms
from policyengine.personal.typical import verdict_changes
from policyengine.profile import ActionPrice, Answer, Profile, Trust, schema, service_named
from policyengine.profile.erasure import Erasure, entries_in_words, erase
from policyengine.support.text import plain
from policyengine.utility.bother import MOST_WILLING
from policyengine.utility.defaults import Rate, default_rate


class _Number(click.FloatRange):
    """click's own range lets NaN through, and its errors do not say what to type."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        with suppress(click.BadParameter):
            if math.isfinite(number := super().convert(value, param, ctx)):
                return number
        raise click.BadParameter(plain(f"{quote(str(value))} will not do; {self.wanted()}."), ctx, param)

    def wanted(self) -> str:
        return f"type a number from {self.min:g} to {self.max:g}"


class _Amount(_Number):
    """A sum of money."""

    def __init__(self) -> None:
        super().__init__(0, 1e12, min_open=True)

    def wanted(self) -> str:
        return "type an amount above 0 and up to a trillion, such as 1000 or 2.50, with no comma or currency sign"


def _one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@click.group()
def profile() -> None:
    """See, change, export or erase what policyengine stores about you.

    \b
    Example:
      policyengine profile show
    """


@profile.command()
@format_option()
def show(output: str) -> None:
    """Show all that the profile holds.

    \b
    Example:
      policyengine profile show
    """
    if output == "json":
        show_json(Profile().export())
    else:
        click.echo("\n".join(report(Profile())))


def _allow(store: Profile, action: str, service: str | None) -> None:
    anywhere = [it for it in store.snapshot().answers if (it.action, it.pick) == (action, "never")]
    if not anywhere:
        raise click.UsageError(f"you have not said `never` of {action}; `profile show` lists your answers")
    if not (refusals := [it for it in anywhere if it.service == service]):
        if said_for := anywhere[-1].service:
            message = f"you said `never` of {action} for {said_for}; take it back with --service {said_for}"
        else:
            message = f"you said `never` of {action} for every service; take it back without --service"
        raise click.UsageError(plain(message))
    for refusal in refusals:
        store.remove_answer(refusal)
    store_derived(store)
    click.echo("That is taken back. Your other answers stay.")


def _refuse_against_price(given: Answer, engine: PersonalEngine, rate: Rate) -> None:
    """A price fixes the action's loss in money, so such an answer would only move the rate for everything else."""
    price = next((it for it in engine.snapshot.prices if it.action == given.action), None)
    if price is None or given.loss is None or engine.service:
        return
    amount = given.loss * rate.amount
    if amount > price.amount if given.pick == "gamble" else amount < price.amount:
        priced = money(price.amount, price.currency)
        raise click.UsageError(plain(f"you have priced {given.action} at {priced}; change that with `profile price`"))


def _replied(action: str, reply: tuple[str, ...], rate: Rate) -> Answer:
    match [word.lower() for word in reply]:
        case ["never"]:
            return Answer(action, 0, "never")
        case ["more" | "less" as side, amount]:
            loss = _Amount().convert(amount, None, None) / rate.amount
            return Answer(action, max(1 - loss, 0), "gamble" if side == "more" else "certain", loss=loss)
        case [split, "certain" | "gamble" as pick]:
            return Answer(action, _Number(0, 1).convert(split, None, None), "gamble" if pick == "gamble" else "certain")
    raise click.UsageError("the reply is `more AMOUNT`, `less AMOUNT`, `never`, `allow`, or a split and a pick")


@profile.command()
@click.argument("action")
@click.argument("reply", nargs=-1, required=True)
@service_option
@actions_option
@network_option
def answer(action: str, reply: tuple[str, ...], service: str | None, actions: str | None, network: str | None) -> None:
    """Say how much you mind an action. The reply is one of these:

    \b
      more AMOUNT    you would pay that much to be spared it for a year
      less AMOUNT    you would not
      never          block whatever enables it
      allow          take `never` back
      SPLIT PICK     a `split` from `ask --format json`, then certain (as less) or gamble (as more)

    \b
    Example:
      policyengine profile answer spam more 20
    """
    engine, store = personal(load_engine(actions=actions, network=network), service), Profile()
    name, rate, before = known_action(engine.catalogue, action), engine.rate() or default_rate(), engine.weights
    if [word.lower() for word in reply] == ["allow"]:
        _allow(store, name, engine.service)
        return
    given = _replied(name, reply, rate)
    _refuse_against_price(given, engine, rate)
    store.add_answer(given._replace(service=engine.service, time=time.time()))
    store_derived(store)
    engine.refresh()
    title = engine.catalogue.actions[name].title or name
    new_rate = engine.rate() or default_rate()
    where = f" at {engine.service}" if engine.service else ""
    if given.pick == "never":
        click.echo(plain(f"Whatever enables {title}{where} is now blocked."))
    else:
        was = money((1 - before.utilities[name]) * rate.amount, rate.currency)
        now = money((1 - engine.weights.utilities[name]) * new_rate.amount, new_rate.currency)
        click.echo(plain(f"The loss from {title}{where} was taken to be {was}, and is now {now}."))
    if money(*new_rate) != money(*rate):
        moved = f"from {money(*rate)} to {money(*new_rate)}"
        click.echo(plain(f"Your prices still hold, so that moves what one unit of cost is worth to you, {moved}."))
    if not engine.service:
        click.echo("\n".join(in_verdicts(verdict_changes(engine, before, engine.weights))))
    show_diagnostics(engine.belief(engine.service).warnings())


@profile.command()
@click.argument("service")
@click.option("--reliable/--not-known", default=None, help="Whether the service is known to be reliable.")
@click.option("--security", type=_one_of("lacking", "secure", "unknown"), help="What you expect of its security.")
@click.option("--misuse", type=_one_of("maybe", "no", "unknown"), help="Whether you expect misuse.")
@click.option("--probability", type=_Number(0, 1), help="The probability of misuse, if you can put a figure on it.")
def trust(service: str, **replies: Any) -> None:
    """Say how far you trust a service, which sets the chance of a leak or a broken promise. With no option, it asks.

    \b
    Example:
      policyengine profile trust shop.example --security lacking
    """
    given = {key: value for key, value in replies.items() if value is not None}
    if given.get("reliable") and len(given) > 1:
        raise click.UsageError("--reliable ends the menu, so it goes with no other option")
    if "probability" in given:
        if given.get("misuse", "maybe") != "maybe":
            raise click.UsageError("--probability goes with --misuse maybe")
        given["misuse"] = "maybe"
    if not given and not at_terminal():
        raise click.UsageError("this is not a terminal; give --reliable, --security, --misuse or --probability")
    chosen = Trust(service_named(service), **given) if given else trust_menu(service_named(service))
    Profile().set_trust(chosen)
    click.echo(plain(trust_in_words(chosen)))


@profile.command()
@click.argument("service")
@click.argument("units", nargs=-1)
@click.option("--purposes", default="", metavar="NAMES", help="What they are held for; any, if left out.")
@click.option("--recipients", default="", metavar="NAMES", help="Who gets them; anyone, if left out.")
@click.option("--retention", default="", metavar="TERM", help="How long they are kept; any time, if left out.")
@click.option("--from", "file", type=FILE, help="A declaration that you agreed to, in place of UNITS.")
@actions_option
def disclose(
    service: str,
    units: tuple[str, ...],
    purposes: str,
    recipients: str,
    retention: str,
    file: str | None,
    actions: str | None,
) -> None:
    """Record what a service already holds, so that later verdicts count it.

    \b
    Example:
      policyengine profile disclose shop.example name email
    """
    vocabulary, service = Catalogue.load(actions).vocabulary, service_named(service)
    data = known_terms(vocabulary, "data", units)
    typed_any = any((data, purposes, recipients, retention))
    if (file and typed_any) or not (file or data):
        raise click.UsageError("give either units and their uses, or --from FILE")
    uses = known_terms(vocabulary, "purpose", [purposes]), known_terms(vocabulary, "recipient", [recipients])
    typed = Policy([Statement.of(data, *uses, known_retention(vocabulary, retention))])
    policies = declarations_in(file, None) if file else [typed]
    store = Profile()
    store.disclose([entry for policy in policies for entry in disclosures(service, policy, vocabulary)])
    held = [
        entry.unit.replace(ANYTHING, "data of every kind")
        for entry in store.snapshot().disclosures
        if entry.service == service
    ]
    click.echo(plain(f"{service} has your {labels(held, 12)}." if held else f"{service} has nothing."))
    if data and not all(uses):
        click.echo("What you left unsaid may be any use, which is costly; --purposes and --recipients narrow it.")


@profile.command()
@click.argument("action")
@click.argument("amount", type=_Amount())
@click.argument("currency", default="")
@actions_option
@network_option
def price(action: str, amount: float, currency: str, actions: str | None, network: str | None) -> None:
    """Set your rate for money, by saying what you would pay to be spared an action.

    \b
    Example:
      policyengine profile price spam 20 EUR
    """
    engine = personal(load_engine(actions=actions, network=network))
    name = known_action(engine.catalogue, action)
    if engine.weights.utilities[name] >= 1:
        raise click.UsageError(f"{name} costs nothing, so its price sets no scale; price an action that you mind")
    other = next((it.currency for it in engine.snapshot.prices if it.action != name), None)
    currency = currency.strip().upper() or other or ""
    if other not in (None, currency):
        message = f"your other prices are in {other or 'no currency'}; `profile forget prices` starts afresh"
        raise click.UsageError(plain(message))
    Profile().set_price(ActionPrice(name, amount, currency))
    engine.refresh()
    if rate := engine.rate():
        click.echo(plain(f"One unit of cost is worth {money(*rate)} to you."))


@profile.command()
@click.argument("level", type=_Number(0, MOST_WILLING))
def willingness(level: float) -> None:
    """Say how willing you are to be asked questions, from 0 to 10. It then adapts as you answer or skip.

    \b
    Example:
      policyengine profile willingness 8
    """
    Profile().set_willingness(level)
    click.echo(f"Your willingness to be asked is {level:g} of {MOST_WILLING}.")


@profile.command()
@click.argument("file", type=click.Path(dir_okay=False), default="-")
@force_option
def export(file: str, force: bool) -> None:
    """Write the whole profile as JSON, to standard output or to a file that only you can read.

    \b
    Example:
      policyengine profile export mine.json
    """
    store = Profile()
    text = json.dumps(store.export(), indent=1) + "\n"
    if file == "-":
        click.echo(text, nl=False)
    else:
        OutputFile(file, force).write(text, private=True)


@profile.command("import")
@click.argument("file", type=FILE)
def import_(file: str) -> None:
    """Merge an exported profile into this one.

    \b
    Example:
      policyengine profile import mine.json
    """
    store = Profile()
    added = store.import_from(file)
    store_derived(store)
    click.echo(f"Imported {entries_in_words(added)}.")


@profile.command()
@click.argument("parts", nargs=-1, type=_one_of(*schema.PARTS), metavar="[PART]...")
@click.option("--service", metavar="NAME", help="Only what is about this service.")
@click.option("--action", metavar="NAME", help="Only the answers about this action.")
@click.option("--yes", is_flag=True, help="Erase the whole profile without asking.")
def forget(parts: tuple[str, ...], service: str | None, action: str | None, yes: bool) -> None:
    """Erase the profile, or parts of it, for good.

    The parts are answers, trust, disclosures, prices, visits, willingness, survey_answers, survey_traits, choices
    and log. With --service, a block on one of its hosts stays, unless you name the part `choices`.

    \b
    Example:
      policyengine profile forget --service shop.example
    """
    store = Profile()
    if action is not None and (service is not None or set(parts) - {"answers"}):
        raise click.UsageError("--action goes with no other part or option")
    if not parts and service is None and action is None and not yes and store.exists():
        if not at_terminal():
            raise click.UsageError("this would erase the whole profile; give --yes, or name a part")
        click.confirm("Erase the whole profile?", abort=True, err=True)
    if action is not None:
        erasure = Erasure(store.forget_answers(answered_action(store, action)))
    else:
        erasure = erase(store, parts or None, service)
    store_derived(store)
    click.echo(plain(erasure))
    if action is not None and any(it.action == canonical(action) for it in store.snapshot().prices):
        click.echo("Your price for it stays; `policyengine profile forget prices` erases your prices.")
    if erasure.still_blocked:
        click.echo("To lift that too, run `policyengine profile forget choices` with the same --service.")
