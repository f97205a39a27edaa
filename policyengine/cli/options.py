"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from policyengine.cli.terminal import show_diagnostics
from policyengine.engine.engine import Engine
from policyengine.inputs.readers import READERS
from policyengine.preferences import PRESETS

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Command = Callable[..., Any]

FILE = click.Path(readable=False)
"""Completes as a path, and leaves a missing file for the reader to report."""


class _RulesPath(click.Path):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        if not (presets := [name for name in PRESETS if name.startswith(incomplete)]):
            return super().shell_complete(ctx, param, incomplete)
        # Once it is offered a word, bash looks for no files itself.
        paths = [path for path in sorted(Path().glob(f"{incomplete}*")) if not path.name.startswith(".")]
        files = [f"{path}/" if path.is_dir() else str(path) for path in paths]
        return [CompletionItem(name) for name in presets + files]


RULES = _RulesPath(readable=False)
"""Like `FILE`, and completes the names of presets too."""


def _input_formats(_context: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in READERS.names() if name.startswith(incomplete)]


rules_option = click.option(
    "--rules",
    type=RULES,
    help="A rule file (text or APPEL), or a preset: strict, balanced, relaxed, children, no-tracking or eu-publisher. "
    "The default is balanced, or the rules that you saved if this command uses your profile.",
)
actions_option = click.option("--actions", type=FILE, help="Your own list of what could happen, as an .actions file.")
network_option = click.option(
    "--network", type=FILE, help="Your own model of how much people mind each action, as an XMLBIF file."
)
tolerance_option = click.option(
    "--tolerance", type=float, help="The highest cost that a service is worth, where 1 is 100 USD. balanced has 0.5."
)
input_format_option = click.option(
    "--input-format", metavar="NAME", shell_complete=_input_formats, help="The format, if it is not recognised."
)


def format_option(*others: str) -> Callable[[Command], Command]:
    choices = click.Choice(list(dict.fromkeys(["text", "json", *others])), case_sensitive=False)
    return click.option("--format", "output", type=choices, default="text", help="json prints one object a line.")


def load_engine(**files: Any) -> Engine:
    engine = Engine.load(**files)
    show_diagnostics(engine.diagnostics)
    return engine


def with_engine(command: Command) -> Command:
    """Adds the options that make an engine, and passes it as `engine`."""

    @rules_option
    @actions_option
    @network_option
    @tolerance_option
    @wraps(command)
    def loading(
        rules: str | None, actions: str | None, network: str | None, tolerance: float | None, **rest: Any
    ) -> Any:
        return command(engine=load_engine(rules=rules, actions=actions, network=network, tolerance=tolerance), **rest)

    return loading
