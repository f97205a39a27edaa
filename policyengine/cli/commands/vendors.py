import json
from collections.abc import Iterator, Sequence

import click

from policyengine.audit.baseline import Baseline
from policyengine.audit.naming import Selection
from policyengine.audit.run import Audit
from policyengine.audit.vendors import Admission, admissions, consent_settings
from policyengine.cli.inputs import only_option
from policyengine.cli.options import FILE, format_option, with_engine
from policyengine.cli.terminal import show_diagnostics, show_json
from policyengine.engine.engine import Engine
from policyengine.formats import tcf_vendors
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import error
from policyengine.model.rules import Verdict
from policyengine.reports.csv import csv_line
from policyengine.support.text import counted, plain


@click.command()
@click.argument("vendor_list", type=FILE)
@with_engine
@only_option
@click.option("--baseline", type=FILE, help="A file of reviewed exceptions, which are allowed too.")
@click.option("--allow-limited", is_flag=True, help="Also allow those whose verdict is limit.")
@format_option("csv", "tcf")
def vendors(
    vendor_list: str, engine: Engine, only: tuple[str, ...], baseline: str | None, allow_limited: bool, output: str
) -> None:
    """List the advertising vendors (TCF) that your rules allow, and where to require consent.

    The tcf format is one object, with the vendors' ids and the publisher's restrictions. No profile applies.

    \b
    Example:
      policyengine vendors vendor-list.json --rules publisher.rules --format tcf
    """
    document = Document.open(vendor_list)
    if not tcf_vendors.recognises(document):
        raise document.failure(error("unknown-format", "this is not a TCF vendor list", "give a vendor-list.json"))
    audit = Audit(engine, only=Selection(only))
    if baseline:
        audit.baseline = Baseline.load(baseline, engine.catalogue.vocabulary)
    passing: list[Verdict] = ["accept", "limit"] if allow_limited else ["accept"]
    deleted = list(tcf_vendors.deleted(document))
    admitted = list(admissions(tcf_vendors.entries(document), audit, passing, deleted))
    show_diagnostics(fault for admission in admitted for fault in admission.finding.errors)
    if output == "json":
        for admission in admitted:
            show_json(admission.to_dict())
    elif output == "tcf":
        click.echo(
            json.dumps({"vendorListVersion": document.json.get("vendorListVersion")} | consent_settings(admitted))
        )
    else:
        for line in _table(admitted) if output == "text" else _spreadsheet(admitted):
            click.echo(plain(line))
    if deleted and not only:
        click.echo(f"Not judged: {counted(len(deleted), 'vendor')} that the list marks as deleted.", err=True)
    click.echo(_summary(admitted), err=output != "text")


def _table(admitted: Sequence[Admission]) -> Iterator[str]:
    allowed = [admission for admission in admitted if admission.allowed]
    if allowed:
        yield f"verdict  {'require consent for':19}  vendor"
    for admission in allowed:
        finding = admission.finding
        purposes = ", ".join(map(str, admission.require_consent))
        exception = f"; {finding.review}" if finding.excepted else ""
        yield f"{finding.outcome:7}  {purposes:19}  {finding.label}{exception}"


def _spreadsheet(admitted: Sequence[Admission]) -> Iterator[str]:
    yield "id,name,verdict,require_consent"
    for admission in admitted:
        if admission.allowed:
            told = admission.finding.explanation
            yield csv_line([told.id, told.name, told.verdict, " ".join(map(str, admission.require_consent))])


def _summary(admitted: Sequence[Admission]) -> str:
    allowed = sum(admission.allowed for admission in admitted)
    restricted = sum(bool(admission.require_consent) for admission in admitted)
    return (
        f"{counted(len(admitted), 'vendor')}: allow {allowed - restricted:,} as they are, and {restricted:,} if you"
        f" require consent; leave out {len(admitted) - allowed:,}."
    )
