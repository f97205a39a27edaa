"""The engine that `check` and `offers` decide with: the plain one, under the user's profile if there is one."""

from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from policyengine.cli.options import Command, with_engine
from policyengine.cli.terminal import show_diagnostics
from policyengine.engine.engine import Engine
from policyengine.profile.location import profile_path, saved_rules
from policyengine.support.text import plain

if TYPE_CHECKING:
    from policyengine.personal import PersonalEngine

service_option = click.option(
    "--service", metavar="NAME", help="Which service this is about: a domain, or a name of your own."
)
no_profile_option = click.option(
    "--no-profile", is_flag=True, help="Ignore your saved rules, answers, trust and disclosures."
)
ask_option = click.option("--ask", is_flag=True, help="First ask what you mind, if the answer could change the result.")


def will_ask(ask: bool, no_profile: bool) -> bool:
    if not ask:
        return False
    if no_profile:
        raise click.UsageError("--ask keeps your answers in the profile, so it cannot go with --no-profile")
    from policyengine.cli.dialogue import at_terminal

    if not at_terminal():
        click.echo("Nothing is asked, since this is not a terminal.", err=True)
    return at_terminal()


def personal(engine: Engine, service: str | None = None, no_profile: bool = False) -> "PersonalEngine":
    from policyengine.personal import PersonalEngine
    from policyengine.profile import Profile

    engine = PersonalEngine(engine, None if no_profile else Profile(), service)
    show_diagnostics(engine.warnings())
    return engine


def rules_or_saved(rules: str | None) -> str | None:
    """Says so if the saved ones stand in."""
    if rules is None and (rules := saved_rules()):
        click.echo(f"Using your saved rules, {plain(rules)}. For others, give --rules.", err=True)
    return rules


def with_personal_engine(command: Command) -> Command:
    """Adds the options that make an engine and apply the profile to it, and passes it as `engine`, with `ask`."""

    @with_engine
    @service_option
    @no_profile_option
    @ask_option
    @wraps(command)
    def applying(engine: Engine, service: str | None, no_profile: bool, ask: bool, **rest: Any) -> Any:
        ask = will_ask(ask, no_profile)
        if ask or (not no_profile and profile_path().exists()):
            engine = personal(engine, service)
        return command(engine=engine, ask=ask, **rest)

    @wraps(applying)
    def choosing_rules(rules: str | None, no_profile: bool, **rest: Any) -> Any:
        return applying(rules=rules if no_profile else rules_or_saved(rules), no_profile=no_profile, **rest)

    return choosing_rules
