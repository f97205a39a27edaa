import sys
from collections.abc import Iterable, Iterator
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click

from policyengine.audit.findings import Finding
from policyengine.audit.naming import Selection
from policyengine.audit.run import Audit, Inputs
from policyengine.captures import CaptureJudge
from policyengine.cli.cluster import check_folder, folder_option
from policyengine.cli.exceptions import expires_option, require_baseline
from policyengine.cli.inputs import inputs_of, is_url, only_option, passed_over_option
from policyengine.cli.options import FILE, format_option, input_format_option
from policyengine.cli.personal import with_personal_engine
from policyengine.cli.project import sdk_table_option
from policyengine.cli.terminal import exit_status, progress, show_report
from policyengine.engine.engine import Engine
from policyengine.inputs.items import Item
from policyengine.reports.report import REPORTS, ReportOptions, report_named
from policyengine.support.parallel import cores, in_batches, ordered_map
from policyengine.support.text import counted, plain

_ROWS_WITHOUT_PROGRESS = 1000
_BEARING_ON_VERDICTS = (
    "actions",
    "network",
    "url",
    "third_party",
    "service",
    "only",
    "together",
    "baseline",
    "sdk_table",
    "prose",
)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=FILE)
@with_personal_engine
@click.option("--url", help="The service's address, for rules about hosts and URLs.")
@click.option("--third-party", is_flag=True, help="Judge it as a third party that another site's page calls.")
@only_option
@click.option("--together", is_flag=True, help="Judge the inputs as one company that has all their data.")
@click.option("--baseline", type=FILE, help="A file of reviewed exceptions, which do not fail the check.")
@click.option(
    "--add-exceptions", "reason", metavar="REASON", help="Add what fails now to the baseline, for this reason."
)
@expires_option
@click.option("--explain", is_flag=True, help="Explain each declaration in full, and why earlier rules fail.")
@click.option("--all-rules", is_flag=True, help="Report every rule that blocks or limits, not only the deciding one.")
@click.option("--jobs", type=click.IntRange(min=1), help="The most processes to use. The default is one for each core.")
@click.option("--spark", metavar="MASTER", help="Decide on Apache Spark, such as local[2] or spark://HOST:7077.")
@folder_option
@sdk_table_option
@passed_over_option
@click.option("--prose", is_flag=True, help="In folders and archives, also read privacy policies in prose.")
@input_format_option
@format_option(*REPORTS)
def check(
    inputs: tuple[str, ...],
    engine: Engine,
    ask: bool,
    url: str | None,
    third_party: bool,
    only: tuple[str, ...],
    together: bool,
    baseline: str | None,
    reason: str | None,
    expires: date | None,
    explain: bool,
    all_rules: bool,
    jobs: int | None,
    spark: str | None,
    target: str | None,
    sdk_table: str | None,
    list_passed_over: bool,
    prose: bool,
    input_format: str | None,
    output: str,
) -> None:
    """Say accept, limit or block, and why, for a privacy policy, an app, a vendor list or a browser's capture.

    INPUTS are files, folders, archives, crawls or URLs, or - for standard input.

    Exits with 0 for accept, 3 for limit, 1 for block and 2 for an input that cannot be read.

    \b
    Examples:
      policyengine check policy.xml --rules mine.xml
      policyengine check MyApp.ipa --format html > report.html
      policyengine check site.har --baseline trackers.yaml
      policyengine check vendor-list.json --only 12,755 --together
    """
    require_baseline(reason, baseline, expires)
    if spark and (together or reason or ask):
        raise click.UsageError("--spark decides each declaration alone: drop --together, --add-exceptions and --ask")
    if target:
        check_folder(target, spark, {"--format": output != "text", "--only": bool(only)})
    # A cluster has none of this machine's lists, and a pool is of what is declared.
    captures = None if spark or together else CaptureJudge(engine)
    audit = Audit(
        engine,
        url=url,
        third_party=third_party,
        input_format=input_format,
        only=Selection(only),
        sdk_table=sdk_table,
        captures=captures,
        requested=["prose"] if prose else [],
    )
    if list_passed_over:
        audit.passed_over.files = []
    if ask:
        from policyengine.cli.dialogue import Asker
        from policyengine.personal import PersonalEngine

        assert isinstance(engine, PersonalEngine)
        audit.prepare = Asker(engine, third_party).ask_about
    if baseline and (reason is None or Path(baseline).exists()):
        from policyengine.audit.baseline import Baseline

        audit.baseline = Baseline.load(baseline, engine.catalogue.vocabulary)
    found = inputs_of(inputs, input_format)
    work: Inputs = found
    if third_party and captures:
        work = ((name, captures.visit(name) if is_url(name) else items) for name, items in found)
    grounds = _grounds(inputs, engine) if output == "html" else {}
    report = report_named(output, ReportOptions(explain, together, all_rules, grounds))
    if together or reason:
        findings = audit.together(work, " + ".join(inputs)) if together else list(audit.findings(work))
        if baseline and reason:
            findings = _add_exceptions(audit, findings, Path(baseline), reason, expires)
        show_report(report, map(report.row, findings), audit.passed_over)
    elif ask:
        show_report(report, audit.rows(work, report.row, map, report.lone_row), audit.passed_over)
    elif spark and target:
        _write_on_spark(inputs, audit, ReportOptions(explain=explain, all_rules=all_rules), master=spark, target=target)
    elif spark:
        from policyengine.spark.batches import mapper

        with mapper(spark) as on_spark:
            rows = audit.rows(_with_content(found), report.row, partial(in_batches, on_spark), report.lone_row)
            show_report(report, _with_progress(rows), audit.passed_over)
    else:
        rows = audit.rows(work, report.row, partial(ordered_map, workers=jobs or cores()), report.lone_row)
        show_report(report, _with_progress(rows), audit.passed_over)
    click.get_current_context().exit(exit_status(audit.statuses))


def _write_on_spark(inputs: tuple[str, ...], audit: Audit, options: ReportOptions, *, master: str, target: str) -> None:
    from policyengine.spark.session import session_on

    with session_on(master) as session:
        from policyengine.spark.crawls import check_files

        verdicts = check_files(session, inputs, audit, target, options)
    counts = ", ".join(f"{verdicts[name]:,} {name}" for name in ("accept", "limit", "block", "error") if verdicts[name])
    click.echo(f"Wrote {counted(verdicts.total(), 'row')} to {plain(target)}: {counts}.")


def _with_content(work: Iterable[tuple[str, Iterable[Item]]]) -> Inputs:
    """Executors share no disk with this machine."""
    return ((argument, map(Item.loaded, items)) for argument, items in work)


def _grounds(inputs: tuple[str, ...], engine: Engine) -> dict[str, str]:
    from policyengine.reports.grounds import grounds

    given = click.get_current_context().params
    return grounds(inputs, engine, {name: given[name] for name in _BEARING_ON_VERDICTS})


def _with_progress(rows: Iterable[Any]) -> Iterator[Any]:
    """Rows that stream onto the terminal are their own progress."""
    rows = iter(rows)
    yield from islice(rows, _ROWS_WITHOUT_PROGRESS)
    for first in rows:
        yield first
        yield from rows if sys.stdout.isatty() else progress(rows, "Checking")


def _add_exceptions(
    audit: Audit, findings: list[Finding], path: Path, reason: str, expires: date | None
) -> list[Finding]:
    """The findings under the new baseline. What cannot be read cannot be reviewed, so it still fails."""
    from policyengine.audit.exemptions import Exemption, add_entries
    from policyengine.audit.findings import Review

    vocabulary = audit.engine.catalogue.vocabulary
    entries: dict[Exemption, None] = {}
    reviewed = []
    for finding in findings:
        if finding.policy and finding.outcome != "accept" and not finding.excepted:
            entry = Exemption.of(finding.policy, finding.explanation.verdict, reason, vocabulary, finding.seen)
            entries[entry._replace(expires=expires, rules=finding.objections, members=finding.failing_members)] = None
            finding = finding._replace(review=Review(reason, ()))
        reviewed.append(finding)
    # A run that failed to read its input must not leave a baseline that looks like a clean review.
    if entries or not audit.statuses["error"]:
        add_entries(path, list(entries), vocabulary)
    click.echo(f"Added {counted(len(entries), 'exception')} to {path}.", err=True)
    del audit.statuses["block"], audit.statuses["limit"]
    return reviewed
