import click

from policyengine.cli.lazy import LazyGroup


@click.group(cls=LazyGroup, package=__name__)
def rules() -> None:
    """Write, test and compare the rules that decide for you.

    \b
    Example:
      policyengine rules init my.rules && policyengine rules lint my.rules
    """
