"""A spreadsheet with a row for each declaration."""

import csv
import io
from collections.abc import Iterable, Iterator

from policyengine.audit.findings import Finding
from policyengine.audit.passed_over import PassedOver
from policyengine.engine import wording
from policyengine.reports.report import Report
from policyengine.support.writing import inert_cell

COLUMNS = (
    "source",
    "name",
    "id",
    "verdict",
    "decided_by",
    "cost",
    "why",
    "actions",
    "decline",
    "exception",
    "faults",
    "quotes",
)


def csv_line(values: Iterable[object]) -> str:
    # All text is quoted, so that no separator of another locale can start a cell inside it.
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="").writerow(map(inert_cell, values))
    return line.getvalue()


class CsvReport(Report):
    """Every cell stays text in a spreadsheet."""

    def row(self, finding: Finding) -> str:
        told = finding.explanation
        violations = [" | ".join(map(wording.violation, told.violations))] if self.options.all_rules else []
        return csv_line(
            [
                told.source,
                told.name,
                told.id,
                finding.outcome,
                told.decided_by,
                finding.cost and round(finding.cost, 4),
                finding.why(),
                " ".join(told.costliest),
                " ".join(told.decline),
                str(finding.review or ""),
                " ".join(dict.fromkeys(fault.code for fault in told.diagnostics)),
                " | ".join(dict.fromkeys(quote for statement in told.quoted for quote in statement.quotes)),
                *violations,
            ]
        )

    def lines(self, rows: Iterable[str], passed_over: PassedOver) -> Iterator[str]:
        yield ",".join([*COLUMNS, "violations"] if self.options.all_rules else COLUMNS)
        yield from rows

    def asides(self, passed_over: PassedOver) -> Iterator[str]:
        return passed_over.lines()
