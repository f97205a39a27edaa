"""The command line."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import click

from policyengine.cli.lazy import LazyGroup
from policyengine.cli.terminal import FAILURE, show_diagnostics
from policyengine.model.diagnostics import InputError

_INTERRUPTED = 130

_SECTIONS = {
    "Try it out": ["examples"],
    "Decide on a service": ["check", "diff", "offers", "negotiate"],
    "Say what matters to you": ["ask", "profile", "rules", "network"],
    "Gate and label an app or a site": ["sdks", "label", "vendors"],
    "Protect browsing": ["proxy", "sources", "serve", "squid-helper"],
    "Write declarations and rules": ["draft", "validate", "vocabulary", "actions", "facts", "lsp"],
    "Predict what people would allow": ["survey"],
}


@contextmanager
def _failures_reported() -> Iterator[None]:
    """Status 1 means `block`, so no failure may end with it, as Python and click would have it."""
    try:
        try:
            yield
            return
        finally:
            sys.stdout.flush()
    except InputError as failure:
        with _last_words():
            show_diagnostics(failure.diagnostics)
    except (KeyboardInterrupt, click.Abort):
        with _last_words():
            click.echo("\nInterrupted.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    except OSError as failure:
        if failure.filename is None and sys.stdout is sys.__stdout__:
            _discard(sys.__stdout__)
        place = f"{failure.filename}: " if failure.filename else "stopped: "
        # As with other tools, a reader that has seen enough, such as `head`, is no cause for a message.
        if not isinstance(failure, BrokenPipeError) or failure.filename:
            with _last_words():
                click.echo(f"error: {place}{failure.strerror or failure}", err=True)
    except click.ClickException as failure:
        with _last_words():
            failure.show()
    except click.exceptions.Exit:
        raise
    except Exception:
        with _last_words():
            sys.excepthook(*sys.exc_info())
            click.echo("error: this is a bug in policyengine; please report it with the lines above", err=True)
    raise click.exceptions.Exit(FAILURE)


@contextmanager
def _last_words() -> Iterator[None]:
    """Standard error may be closed too, as under `2>&1 | head`. Then the status alone tells of the failure."""
    try:
        yield
    except OSError:
        _discard(sys.__stderr__)


def _discard(stream: TextIO | None) -> None:
    """Python would try to flush the same output again as it exits."""
    if stream:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Main(LazyGroup):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_reported():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_reported():
            return super().invoke(ctx)


@click.group(
    cls=_Main,
    package="policyengine.cli.commands",
    sections=_SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="privacy-policyengine")
def main() -> None:
    """Given what a service says it will do with your data, what could happen to you, and is it worth it?

    \b
    Example:
      policyengine examples
      policyengine check examples/p3p/sweepstake.xml
    """
