import sys
from collections.abc import Iterator

import click

from policyengine.cli.inputs import inputs_of
from policyengine.cli.options import FILE, format_option, input_format_option
from policyengine.cli.terminal import FAILURE, show_diagnostics, show_json
from policyengine.formats.native import writer
from policyengine.inputs.items import nothing_found
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, warning
from policyengine.model.policy import Policy

_REVIEW = "# Correct what follows against its source, then set `reviewed: true`. Until then it gets at best `limit`.\n"
_CAPTURE = error(
    "capture",
    "this is a capture of web traffic: it shows what was sent, and declares nothing to draft from",
    "`policyengine check` judges its hosts; to draft a site's declaration, give its privacy policy",
)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=FILE)
@click.option(
    "--to", type=click.Choice(["policyengine", "p3p"], case_sensitive=False), default="policyengine", show_default=True
)
@click.option("--policy-url", metavar="URL", help="For P3P: where the site's policy in prose is.")
@click.option("--name", help="For P3P: who runs the site.")
@input_format_option
@format_option()
def draft(
    inputs: tuple[str, ...], to: str, policy_url: str | None, name: str | None, input_format: str | None, output: str
) -> None:
    """Convert a privacy policy or another declaration to YAML that you can correct, or to P3P.

    Each statement from a policy in prose quotes its sentences. What could not be read goes to standard
    error. Exits with 2 if an input cannot be read at all.

    \b
    Examples:
      policyengine draft privacy.html > service.yaml
      policyengine draft service.yaml --to p3p --name Acme --policy-url https://acme.example/privacy
    """
    if to == "p3p" and output == "json":
        raise click.UsageError("P3P is XML: drop --format json")
    failures: list[Diagnostic] = []
    policies = _policies(inputs, input_format, failures)
    if to == "p3p":
        _show_p3p(list(policies), policy_url, name)
    else:
        for number, policy in enumerate(policies):
            fields = {"source": policy.source} | writer.as_fields(policy)
            if output == "json":
                show_json(fields)
                continue
            if number:
                sys.stdout.write("---\n")
            if "reviewed" in fields:
                sys.stdout.write(_REVIEW)
            click.echo(writer.as_yaml(fields).encode(), nl=False)
    click.get_current_context().exit(FAILURE if failures else 0)


def _policies(arguments: tuple[str, ...], input_format: str | None, failures: list[Diagnostic]) -> Iterator[Policy]:
    """One input that cannot be read does not keep the others from being written."""

    def fail(*faults: Diagnostic) -> None:
        failures.extend(faults)
        show_diagnostics(faults)

    for argument, items in inputs_of(arguments, input_format):
        is_empty = True
        for item in items:
            try:
                contents = item.read(input_format, requested=["prose"])
            except InputError as failure:
                fail(*failure.diagnostics)
                is_empty = False
                continue
            if contents.capture and item.within is None:
                is_empty = False
                fail(_CAPTURE.at(item.source))
            for policy in contents.policies:
                is_empty = False
                show_diagnostics([*policy.diagnostics, *_left_out(policy)])
                yield policy
        if is_empty:
            fail(nothing_found(argument))


def _left_out(policy: Policy) -> Iterator[Diagnostic]:
    for caution in policy.cautions:
        yield warning("left-out", f"a draft has no place for this: {caution}").at(policy.source)
    for remark in policy.remarks:
        if remark.kind == "unread":
            fault = warning("unread", f"cannot tell which data is meant in {quote(remark.quote)}", "name it by hand")
            yield fault.at(policy.source, remark.line)


def _show_p3p(policies: list[Policy], page: str | None, name: str | None) -> None:
    from policyengine.formats.p3p import writer as p3p

    for policy in policies:
        writer.require_understood(policy)
    if policies:
        text, assumptions = p3p.write(policies, page, name)
        show_diagnostics(assumptions)
        click.echo(text.encode(), nl=False)
