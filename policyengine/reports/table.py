"""Many decisions, a line each."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import click

from policyengine.audit.findings import Finding
from policyengine.engine import wording
from policyengine.model.diagnostics import Diagnostic
from policyengine.reports.terminal import COLOURS
from policyengine.support.text import counted, plain

_WIDEST_NAME = 56
_PAGE = 1000
"""The rows that the columns are fitted to. The rest stream."""


class Line(NamedTuple):
    """One finding's cells, and what it adds to the summary."""

    outcome: str
    cost: float | None
    source: str
    name: str | None
    label: str | None
    why: str
    failures: tuple[Diagnostic, ...]
    tally: dict[str, int]
    violations: tuple[str, ...]


def line(finding: Finding, all_rules: bool = False) -> Line:
    told = finding.explanation
    errors = finding.errors if finding.is_of_a_file else []
    tally = {
        finding.outcome: 1,
        "excepted": finding.excepted,
        "hosts": finding.traffic is not None,
        "personal": told.profile is not None,
        "faulty": bool(errors),
        "errors": len(errors),
        "warnings": len(finding.warnings),
    }
    return Line(
        outcome=finding.outcome,
        cost=finding.cost,
        source=told.source or "",
        name=told.name,
        label=finding.label,
        why=finding.remark(),
        failures=() if finding.decision else told.diagnostics,
        tally=tally,
        violations=tuple(map(wording.violation, told.violations)) if all_rules else (),
    )


def lines(rows: Iterator[Line]) -> Iterator[str | Diagnostic]:
    page = list(islice(rows, _PAGE))
    shared = os.path.commonprefix([row.source for row in page]).rpartition("/")[0] + "/"  # noqa: RUF071
    labels = Counter(row.label for row in page)

    def title(row: Line) -> str:
        place = row.source.removeprefix(shared) if shared != "/" else row.source
        if row.label:
            return plain(row.label if labels[row.label] == 1 else f"{row.label} ({place})")
        return plain(f"{place} ({row.name})" if row.name else place)

    noun = "host" if all(row.tally["hosts"] for row in page) else "declaration"
    width = min(max(len(noun), *(len(title(row)) for row in page)), _WIDEST_NAME)
    verdicts = {outcome: click.style(outcome.ljust(7), fg=colour) for outcome, colour in COLOURS.items()}
    yield click.style(f"{'verdict':7} {'cost':>5}  {noun:{width}}  why", bold=True)
    totals: Counter[str] = Counter()
    failures: list[Diagnostic] = []
    for row in chain(page, rows):
        cost = "" if row.cost is None else f"{row.cost:.2f}"
        yield f"{verdicts[row.outcome]} {cost:>5}  {title(row):{width}}  {plain(row.why)}".rstrip()
        yield from (click.style(f"{'':17}{plain(violation)}", dim=True) for violation in row.violations)
        totals.update(row.tally)
        failures += row.failures
    yield ""
    yield from _summary(totals)
    yield from failures


def _summary(totals: Counter[str]) -> Iterator[str]:
    outcomes = ", ".join(f"{totals[outcome]:,} {outcome}" for outcome in COLOURS if totals[outcome])
    others = sum(totals[outcome] for outcome in COLOURS) - totals["hosts"]
    judged = [counted(count, noun) for noun, count in (("declaration", others), ("host", totals["hosts"])) if count]
    yield f"{' and '.join(judged)}: {outcomes}."
    if totals["excepted"]:
        yield f"The baseline excepts {totals['excepted']:,} of them."
    if totals["personal"]:
        yield f"Your profile shaped {totals['personal']:,} of them; --no-profile ignores it."
    faults = []
    if totals["errors"]:
        faults.append(f"{counted(totals['errors'], 'error')} in {totals['faulty']:,} of them")
    if totals["warnings"]:
        faults.append(counted(totals["warnings"], "warning"))
    if faults:
        yield f"{', and '.join(faults)}; `policyengine validate` lists them."
