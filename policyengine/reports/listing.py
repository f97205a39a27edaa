"""The table of verdicts, as the HTML report and the page's Check view both show it."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from policyengine.audit.findings import Finding

_WORST_FIRST = ("error", "block", "limit", "accept")


class Row(NamedTuple):
    """One declaration, host or unreadable input."""

    name: str
    source: str
    outcome: str
    excepted: bool
    cost: float | None
    why: str
    is_host: bool
    warnings: int

    @classmethod
    def of(cls, finding: Finding) -> "Row":
        told = finding.explanation
        return cls(
            name=finding.label or told.name or "/".join(PurePath(told.source or "").parts[-2:]),
            source=told.source or "",
            outcome=finding.outcome,
            excepted=finding.excepted,
            cost=finding.cost,
            why=finding.remark(),
            is_host=finding.traffic is not None,
            warnings=len(finding.warnings),
        )

    @property
    def rank(self) -> int:
        return len(_WORST_FIRST) - _WORST_FIRST.index(self.outcome)


class Entry(NamedTuple):
    """A row in its table."""

    number: int
    """Its place in the order in which the rows were given."""
    row: Row
    place: str
    """Which file it is from, where its name does not tell."""


class Listing:
    """`ranked` has the worst first."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        entries = map(Entry, range(len(rows)), rows, _places(rows))
        self.ranked = sorted(entries, key=lambda it: (it.row.excepted, -it.row.rank, -(it.row.cost or 0)))
        self.noun = "host" if rows and all(row.is_host for row in rows) else "declaration"
        self.excepted = sum(row.excepted for row in rows)
        self.warnings = sum(row.warnings for row in rows)
        counts = Counter(row.outcome for row in rows)
        self.counts = {outcome: counts[outcome] for outcome in _WORST_FIRST if counts[outcome] or outcome != "error"}


def _places(rows: Sequence[Row]) -> list[str]:
    """For rows that share a name or a file, if there are several files: the path, less the folders common to all."""
    names, sources = Counter(row.name for row in rows), Counter(row.source for row in rows)
    if len(sources) < 2:
        return [""] * len(rows)
    shared = posixpath.commonprefix(list(sources)).rfind("/") + 1
    return [row.source[shared:] if names[row.name] > 1 or sources[row.source] > 1 else "" for row in rows]
