"""From the arguments of a command to declarations."""

from collections.abc import Iterable, Iterator

import click

from policyengine.audit.discovery import items_in
from policyengine.inputs.items import Item, nothing_found
from policyengine.inputs.readers import READERS
from policyengine.model.diagnostics import InputError
from policyengine.model.policy import Policy

only_option = click.option(
    "--only", metavar="ID|NAME", multiple=True, help="Only these vendors or SDKs. Repeat it, or use commas or *."
)
passed_over_option = click.option(
    "--list-passed-over", is_flag=True, help="List the files in folders and archives that were not read."
)


def is_url(argument: str) -> bool:
    return argument.lower().startswith(("http://", "https://"))


def items_of(argument: str) -> Iterator[Item]:
    """The work that one argument stands for. A new kind of input starts here."""
    if is_url(argument):
        from policyengine.gateway.lookup_url import visit

        yield visit(argument)
    else:
        yield from items_in(argument)


def inputs_of(arguments: Iterable[str], input_format: str | None) -> Iterator[tuple[str, Iterator[Item]]]:
    if input_format:
        READERS.named(input_format)  # Refuses a wrong name once, and not for every file.
    return ((argument, items_of(argument)) for argument in arguments)


def declarations_in(file: str, input_format: str | None) -> list[Policy]:
    """All the declarations in a file, folder or archive. Raises `InputError` at the first that cannot be read."""
    if not (policies := [policy for item in items_of(file) for policy in item.declarations(input_format)]):
        raise InputError(nothing_found(file))
    return policies
