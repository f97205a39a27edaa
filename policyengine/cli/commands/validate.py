import json
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from policyengine.audit.passed_over import PassedOver
from policyengine.cli.inputs import inputs_of, passed_over_option
from policyengine.cli.options import FILE, actions_option, format_option, input_format_option
from policyengine.cli.terminal import FAILURE, show_diagnostics, show_json
from policyengine.engine.engine import Engine
from policyengine.inputs.document import Document
from policyengine.inputs.items import Item, nothing_found
from policyengine.model.diagnostics import Diagnostic, InputError
from policyengine.model.knowledge import table
from policyengine.preferences import PRESETS, RULE_READERS
from policyengine.support.text import counted

_RULE_SUFFIXES = (".rules", ".xml")


class _Result(NamedTuple):
    """The faults of a file that is ours."""

    source: str
    faults: Sequence[Diagnostic]
    readable: bool = True
    taken: Collection[Diagnostic] = ()
    """The warnings that are no reason for a store to refuse it."""


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@actions_option
@click.option("--strict", is_flag=True, help="Fail on warnings too, unless the store would accept the file.")
@passed_over_option
@input_format_option
@format_option()
def validate(
    files: tuple[str, ...],
    actions: str | None,
    strict: bool,
    list_passed_over: bool,
    input_format: str | None,
    output: str,
) -> None:
    """List the faults in declarations, rule files, actions files and networks.

    Exits with 0 if there is no error, 1 if a declaration has one, and 2 if a file cannot be read at all.

    \b
    Example:
      policyengine validate --strict PrivacyInfo.xcprivacy
    """
    engine = Engine.load(actions=actions)
    passed_over = PassedOver(files=[] if list_passed_over else None)
    status = errors = warnings = harmless = checked = 0
    for source, faults, readable, taken in _results(files, engine, actions, input_format, passed_over):
        status = status if readable else FAILURE
        checked += 1
        errors += sum(fault.severity == "error" for fault in faults)
        warnings += sum(fault.severity == "warning" for fault in faults)
        harmless += len(taken)
        if output == "json":
            found = [fault.to_dict() | {"store_takes_it": fault in taken} for fault in faults]
            show_json({"source": source, "diagnostics": found})
        else:
            show_diagnostics(faults, err=False)
    if output == "text":
        click.echo(f"{counted(checked, 'file')}: {counted(errors, 'error')}, {counted(warnings, 'warning')}.")
        if strict and harmless:
            click.echo(f"Not held against it: {counted(harmless, 'warning')} that a store would not refuse it for.")
        for line in passed_over.lines():
            click.echo(line)
    elif passed_over.count:
        click.echo(json.dumps(passed_over.to_dict()), err=True)
    click.get_current_context().exit(status or int(bool(errors or (strict and warnings > harmless))))


def is_rule_file(file: str) -> bool:
    try:
        return file in PRESETS or (file != "-" and bool(RULE_READERS.recognising(Document.open(file))))
    except InputError:
        return False


def _results(
    arguments: Iterable[str], engine: Engine, actions: str | None, input_format: str | None, passed_over: PassedOver
) -> Iterator[_Result]:
    for argument, items in inputs_of(arguments, input_format):
        found = False
        for item in items:
            try:
                if (result := _result(item, engine, actions, input_format)) is None:
                    passed_over.add(item.source)
                    continue
                yield result
            except InputError as failure:
                yield _Result(item.source, failure.diagnostics, readable=False)
            found = True
        if not found:
            yield _Result(argument, [nothing_found(argument)], readable=False)


def _result(item: Item, engine: Engine, actions: str | None, input_format: str | None) -> _Result | None:
    """None for an unrelated file in a folder or archive."""
    file, suffix = item.source, Path(item.source).suffix.lower()
    if file == item.path and not item.faults:
        if suffix == ".actions":
            return _Result(file, Engine.load(actions=file).catalogue.diagnostics)
        if suffix in (".xmlbif", ".bif"):
            return _Result(file, Engine.load(actions=actions, network=file).diagnostics)
        # Looking into a pipe would use it up.
        may_be_rules = Path(file).is_file() and (item.within is None or suffix in _RULE_SUFFIXES)
        if may_be_rules and not input_format and is_rule_file(file):
            return _Result(file, Engine.load(rules=file, actions=actions).ruleset.diagnostics)
    contents = item.read(input_format)
    if contents.capture:
        from policyengine.formats.har import exchanges

        with contents.capture.open() as stream:
            deque(exchanges(stream, file), maxlen=0)
        return _Result(file, [])
    if not (policies := contents.policies):
        return None
    faults = list(dict.fromkeys(fault for policy in policies for fault in engine.faults(policy)))
    codes = table("formats/stores")["taken"].get(policies[0].format, ())
    return _Result(file, faults, taken={it for it in faults if it.severity == "warning" and it.code in codes})
