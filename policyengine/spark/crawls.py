"""Decides a DataFrame of records. Each executor does for its rows what `check` does for a crawl."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import Any

from policyengine.audit.findings import Finding
from policyengine.audit.run import Audit
from policyengine.engine import wording
from policyengine.engine.engine import Engine
from policyengine.inputs.crawls import arrow_rows, json_row, record_items
from policyengine.inputs.items import Item, nothing_found
from policyengine.model.diagnostics import InputError, error, quote
from policyengine.reports.json import JsonReport
from policyengine.reports.report import ReportOptions
from policyengine.spark import files
from policyengine.spark.libraries import DataFrame, pyarrow, types

_TEXT, _TEXTS = pyarrow.string(), pyarrow.list_(pyarrow.string())
_COLUMNS = {
    "source": _TEXT,
    "url": _TEXT,
    "name": _TEXT,
    "id": _TEXT,
    "origin": _TEXT,
    "verdict": _TEXT,
    "decided_by": _TEXT,
    "cost": pyarrow.float64(),
    "why": _TEXT,
    "actions": _TEXTS,
    "decline": _TEXTS,
    "exception": _TEXT,
    "excepted": pyarrow.bool_(),
    "faults": _TEXTS,
}
_ROWS_AT_ONCE = 256
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_UNNAMED = "record"


def check(
    records: DataFrame,
    engine: Engine | Audit | None = None,
    *,
    keep: Sequence[str] = (),
    explain: bool = False,
    all_rules: bool = False,
) -> DataFrame:
    """A row for each declaration in a DataFrame that has the columns of a crawl. A bad record gets the verdict `error`.

    `keep` names columns to copy into the result. `explain` adds `explanation`, as JSON; `all_rules` adds `violations`.
    """
    from pyspark.sql.pandas.types import from_arrow_schema

    audit = engine if isinstance(engine, Audit) else Audit(engine or Engine.load())
    columns = dict(_COLUMNS)
    if explain:
        columns["explanation"] = _TEXT
    if all_rules:
        columns["violations"] = _TEXTS
    for name in keep:
        if name.lower() in columns or name not in records.columns:
            message = f"the column {quote(name)} cannot be kept"
            raise InputError(error("bad-columns", message, "name one that the records have, and the result has not"))
    schema = pyarrow.schema(columns)
    whole = types.StructType([*from_arrow_schema(schema), *(records.schema[name] for name in keep)])
    shared = records.sparkSession.sparkContext.broadcast(audit)
    return records.mapInArrow(partial(_decide, shared, schema, list(keep)), whole)


def check_files(
    session: Any, arguments: Sequence[str], audit: Audit, target: str, options: ReportOptions
) -> Counter[str]:
    """Writes the rows to a new folder, and counts their verdicts. `audit.statuses` is brought up to date too."""
    decided = []
    for argument in arguments:
        records = files.read_records(session, argument)
        decided.append(check(records, audit, explain=options.explain, all_rules=options.all_rules))
    written = files.write(reduce(lambda some, more: some.union(more), decided), target)
    verdicts: Counter[str] = Counter()
    for verdict, excepted, count in written.groupBy("verdict", "excepted").count().collect():
        verdicts[verdict] += count
        audit.statuses["accept" if excepted else verdict] += count
    if not verdicts:
        raise InputError(*map(nothing_found, arguments))
    return verdicts


def _decide(shared: Any, schema: Any, keep: list[str], batches: Iterator[Any]) -> Iterator[Any]:
    # As for the command line: deciding makes little garbage to look for. The user's other jobs share this process.
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield from _decided(shared.value, schema, keep, batches)
    finally:
        gc.set_threshold(*usual)


def _decided(audit: Audit, schema: Any, keep: list[str], batches: Iterator[Any]) -> Iterator[Any]:
    for file, run in (run for batch in batches for run in files.by_file(batch)):
        for start in range(0, len(run), _ROWS_AT_ONCE):
            some, rows, positions = run.slice(start, _ROWS_AT_ONCE), [], []
            for position, item in _items(file, some):
                for finding in audit.findings_of(item):
                    rows.append(_row(finding, item.url or audit.url, schema))
                    positions.append(position)
            result = pyarrow.RecordBatch.from_pylist(rows, schema)
            for name in keep:
                result = result.append_column(name, some[name].take(pyarrow.array(positions, pyarrow.int32())))
            yield result


def _items(file: str | None, batch: Any) -> Iterator[tuple[int, Item]]:
    """Each item, with the position of its record in the batch."""
    crawl = Item(file or _UNNAMED, file)
    numbers = batch[files.ROW].to_pylist() if file else [0] * len(batch)
    for position, record in _records(crawl, batch):
        for item in record_items(crawl, numbers[position], record):
            if not file:  # A DataFrame's rows have no numbers.
                item = item._replace(source=item.source.partition(" ")[2] or _UNNAMED)
            yield position, item


def _records(crawl: Item, batch: Any) -> Iterator[tuple[int, Any]]:
    if files.LINE not in batch.schema.names:
        own = [name for name in batch.schema.names if name not in (files.FILE, files.ROW)]
        yield from enumerate(arrow_rows(batch.select(own), crawl.source))
        return
    for position, line in enumerate(batch[files.LINE].to_pylist()):
        if (text := line.decode(errors="surrogateescape")).strip():
            yield position, json_row(text + "\n", crawl.source)


def _row(finding: Finding, url: str | None, schema: Any) -> dict[str, Any]:
    told = finding.explanation
    row: dict[str, Any] = {
        "source": _storable(told.source),
        "url": _storable(url),
        "name": _storable(told.name),
        "id": _storable(told.id),
        "origin": told.origin,
        "verdict": finding.outcome,
        "decided_by": told.decided_by,
        "cost": told.cost,
        "why": _storable(finding.why()),
        "actions": told.costliest,
        "decline": list(map(_storable, told.decline)),
        "exception": _storable(finding.review),
        "excepted": finding.excepted,
        "faults": list(dict.fromkeys(fault.code for fault in told.diagnostics)),
    }
    if "explanation" in schema.names:
        row["explanation"] = JsonReport(ReportOptions(all_rules="violations" in schema.names)).row(finding)
    if "violations" in schema.names:
        row["violations"] = [_storable(wording.violation(violation)) for violation in told.violations]
    return row


def _storable(value: object) -> str | None:
    """JSON can hold half of a surrogate pair, and Parquet cannot."""
    return None if value is None else str(value).encode(errors="replace").decode()
